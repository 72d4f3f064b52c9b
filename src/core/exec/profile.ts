import type { Allocator } from '../memory/allocator.js';
import type { Plan } from '../plan/plan.js';
import type { TermOrder } from './evaluators/term-order.js';
import type { Operator, Pipeline } from './pipeline.js';

/** What one operator of the plan did. */
export interface OperatorProfile {
  rows: number;
  /** Its own time, without that of its inputs. */
  milliseconds: number;
  readonly memory: Allocator[];
  /** The ANDs and ORs in its expressions. */
  readonly connectives: TermOrder[];
}

/** Measures a run for EXPLAIN ANALYZE. Time is charged to whichever operator was entered last. */
export class Profile {
  private readonly operators = new Map<Plan, OperatorProfile>();
  private running: OperatorProfile | undefined;
  private since = 0;

  of(plan: Plan): OperatorProfile {
    const profile = this.operators.get(plan) ?? { rows: 0, milliseconds: 0, memory: [], connectives: [] };
    this.operators.set(plan, profile);
    return profile;
  }

  /** Times what the plan's operator added to the pipelines of its inputs, and counts the rows that come out. */
  watch(plan: Plan, pipeline: Pipeline, inputs: readonly Pipeline[]): Pipeline {
    const profile = this.of(plan);
    const inherited = inputs.find((input) => input.source === pipeline.source);
    const source = inherited ? pipeline.source : () => this.timeSteps(profile, pipeline.source());
    const operators = pipeline.operators.map((operator) =>
      inherited?.operators.includes(operator) ? operator : this.timeOperator(profile, operator),
    );
    const counter: Operator = {
      process(batch) {
        profile.rows += batch.rows.length;
        return batch;
      },
    };
    return { layout: pipeline.layout, source, operators: [...operators, counter] };
  }

  private timeOperator(profile: OperatorProfile, operator: Operator): Operator {
    const { open, prepare, finish } = operator;
    return {
      open: open && (() => this.timeSteps(profile, open.call(operator))),
      prepare: prepare && (() => this.timeSteps(profile, prepare.call(operator))),
      finish: finish && (() => this.timeSteps(profile, finish.call(operator))),
      process: (batch) => {
        const output = this.time(profile, () => operator.process(batch));
        return 'rows' in output ? output : this.timeSteps(profile, output);
      },
      get done() {
        return operator.done;
      },
    };
  }

  private *timeSteps<Step>(profile: OperatorProfile, steps: Generator<Step, void>): Generator<Step, void> {
    try {
      for (;;) {
        const step = this.time(profile, () => steps.next());
        if (step.done) return;
        yield step.value;
      }
    } finally {
      steps.return();
    }
  }

  private time<Result>(profile: OperatorProfile, action: () => Result): Result {
    const outer = this.running;
    this.switchTo(profile);
    try {
      return action();
    } finally {
      this.switchTo(outer);
    }
  }

  private switchTo(profile: OperatorProfile | undefined): void {
    const now = performance.now();
    if (this.running) this.running.milliseconds += now - this.since;
    this.running = profile;
    this.since = now;
  }
}
