import { NO_NUMBERS, valueResult } from '../../../core/functions/aggregates/state.js';
import type { Accumulator, AggregateFunction, AggregateOverload } from '../../../core/functions/definition.js';
import { overloads } from '../../../core/functions/definition.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import { DOUBLE } from '../../../core/types/sql-type.js';
import type { Selection } from '../../../core/vector/selection.js';
import type { FlatVector, NumericVector, Vector } from '../../../core/vector/vector.js';

/** A statistic whose state is a few numbers, of which the first counts the rows. */
export interface Summary {
  readonly width: number;
  /** Writes the state of one row, after its count. */
  seed(state: Float64Array, x: number, y: number): void;
  /** Adds another state to the one at `at`, whose count is still the old one. Without it, the numbers are summed. */
  combine?(state: Float64Array, at: number, other: Float64Array, otherAt: number): void;
}

export type SummaryResult = (state: Float64Array) => number | null;

class Summaries implements Accumulator {
  private state = NO_NUMBERS;

  constructor(
    private readonly summary: Summary,
    private readonly result: SummaryResult,
    private readonly memory: Allocator,
  ) {}

  resize(groupCount: number): void {
    this.state = this.memory.grow(this.state, groupCount * this.summary.width);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const xs = (args[0] as NumericVector).values;
    const ys = (args.at(-1) as NumericVector).values;
    const one = new Float64Array(this.summary.width).fill(1, 0, 1);
    for (let k = 0; k < rows.length; k++) {
      this.summary.seed(one, xs[rows[k]], ys[rows[k]]);
      this.add(groups === null ? 0 : groups[rows[k]], one, 0);
    }
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    for (let k = 0; k < from.length; k++) this.add(into[k], source.state, from[k] * this.summary.width);
  }

  share(): object {
    return { state: this.state };
  }

  finish(from: number, to: number): Vector {
    const {
      state,
      summary: { width },
    } = this;
    return valueResult(DOUBLE, from, to, (group) =>
      state[group * width] === 0 ? null : this.result(state.subarray(group * width, (group + 1) * width)),
    );
  }

  private add(group: number, other: Float64Array, otherAt: number): void {
    const {
      state,
      summary: { width, combine },
    } = this;
    const at = group * width;
    if (other[otherAt] === 0) return;
    if (combine && state[at] > 0) combine(state, at, other, otherAt);
    else for (let i = 1; i < width; i++) state[at + i] += other[otherAt + i];
    state[at] += other[otherAt];
  }
}

export function summarizing(
  summary: Summary,
  result: SummaryResult,
  args: readonly SqlType[] = [DOUBLE],
): AggregateFunction['resolve'] {
  return overloads<AggregateOverload>({
    args,
    returns: DOUBLE,
    canFail: true,
    create: (memory) => new Summaries(summary, result, memory),
  });
}
