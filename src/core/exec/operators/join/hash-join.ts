import type { Stream } from '../../../common/work.js';
import { Scratch } from '../../../memory/allocator.js';
import type { JoinSpec } from '../../../physical/join-spec.js';
import type { Column } from '../../../plan/expr.js';
import { TRUE } from '../../../plan/expr.js';
import type { Batch, Failures } from '../../../vector/batch.js';
import type { Selection } from '../../../vector/selection.js';
import { allRows, markRows, NO_ROWS, nonNullRows, rowsExcept } from '../../../vector/selection.js';
import type { Vector } from '../../../vector/vector.js';
import type { ExprNodeEvaluator } from '../../evaluators/evaluator.js';
import type { OperatorContext } from '../../evaluators/factory.js';
import { ExprNodeEvaluatorFactory } from '../../evaluators/factory.js';
import type { BuiltJoin, ProbeState } from './join.js';
import { JoinOperator } from './join.js';
import type { JoinTable } from './join-table.js';
import { rowsForLookup, TableProber } from './join-table.js';
import type { Candidates, PairTest } from './pairs.js';

/** Looks each probe row's key up in a table of the build rows, and tests only the pairs that it finds there. */
export class HashJoinOperator extends JoinOperator {
  /** Of the keys, and then of a range join's bounds. */
  private readonly keyEvaluators: readonly ExprNodeEvaluator[];
  private readonly keyFailures: Failures = new Map();
  private readonly nullsMatch = this.spec.keys.map((key) => key.nullsMatch);
  private readonly probers = this.built.tables.map((table) => new TableProber(table, this.context.memory));
  private readonly tests = this.spec.lookups.map((lookup) => this.pairTest(lookup));
  private readonly ids = new Scratch(Int32Array, this.context.memory);
  private readonly eligible = new Scratch(Int32Array, this.context.memory);
  private wholeCondition: PairTest | undefined;

  constructor(spec: JoinSpec, layout: readonly Column[], built: BuiltJoin, context: OperatorContext) {
    super(spec, layout, built, context);
    const exprs = [...spec.keys, ...spec.bounds].map((key) => key.probe);
    const factory = new ExprNodeEvaluatorFactory(layout, exprs, context);
    this.keyEvaluators = exprs.map((expr) => factory.get(expr));
  }

  *process(batch: Batch): Stream<Batch> {
    const { built, keyFailures } = this;
    const keys = this.keyEvaluators.map((evaluator) => evaluator.evaluate(batch, batch.rows, keyFailures));
    const failed = keyFailures.size > 0 ? batch.rows.filter((row) => keyFailures.has(row)) : NO_ROWS;
    const sound = failed.length > 0 ? rowsExcept(batch.rows, failed, batch.size) : batch.rows;
    const hasFailures = failed.length + built.failedRows.length > 0;
    keyFailures.clear();
    const state = this.startBatch(batch, !hasFailures && built.tables.length === 1 && built.tables[0].longestRun <= 1);
    for (const index of this.probers.keys()) yield* this.lookUp(index, keys, sound, state);
    if (hasFailures) yield* this.joinFailedRows(failed, sound, state);
    yield this.endBatch(state);
  }

  /** Lets a range join drop some of the candidates. */
  protected narrow(candidates: Candidates, _bounds: readonly Vector[], _size: number): Candidates {
    return candidates;
  }

  private *lookUp(index: number, values: readonly Vector[], sound: Selection, state: ProbeState): Stream<Batch> {
    const { batch } = state;
    const { roles } = this.spec.lookups[index];
    const allKeys = values.slice(0, roles.length);
    const [prober, test] = [this.probers[index], this.tests[index]];
    if (prober.table.longestRun === 0) return;
    // A pair with a NULL key is at best unknown, so one such pair settles its row.
    const isNullLookup = roles.includes('probeNull') || roles.includes('buildNull');
    const out = this.eligible.take(sound.length);
    let rows = rowsForLookup(roles, 'probe', this.nullsMatch, allKeys, sound, out);
    if (index > 0) rows = nonNullRows(state.settled, rows, out);
    const ids = this.ids.take(batch.size);
    const found = prober.find(
      allKeys.filter((_, key) => roles[key] === 'equal'),
      rows,
      ids,
    );
    if (found.length === 0) return;
    if (test.isTrivial && !this.givesPairs) {
      this.markFound(prober.table, found, ids, state);
    } else if (prober.table.index && !prober.table.runs) {
      yield this.match({ size: batch.size, rows: found, probeRows: null, buildRows: ids }, test, state);
    } else {
      const candidates = this.narrow(prober.candidates(found, ids), values.slice(roles.length), batch.size);
      for (const pairs of this.buffer.ofCandidates(candidates, isNullLookup ? state.unknown : state.settled)) {
        yield this.match(pairs, test, state);
      }
    }
  }

  /** Where equal keys are all that a semi, anti or mark join asks, no pair need be made. */
  private markFound({ runs, rows }: JoinTable, found: Selection, ids: Int32Array, state: ProbeState): void {
    const { matched } = this.built;
    if (!matched) markRows(state.matched, found, 1);
    for (let k = 0; matched && k < found.length; k++) {
      const id = ids[found[k]];
      if (matched[id] !== 0) continue;
      matched[id] = 1;
      if (runs) for (let place = runs[2 * id]; place < runs[2 * id + 1]; place++) matched[rows[place]] = 1;
    }
  }

  /** A row whose key or bound fails goes through a nested loop, so that the method neither adds an error nor hides one. */
  private *joinFailedRows(failed: Selection, sound: Selection, state: ProbeState): Stream<Batch> {
    const { spec, built } = this;
    this.wholeCondition ??= this.pairTest({ residual: spec.condition, residualTest: spec.mark?.test ?? TRUE });
    for (const [probeRows, buildRows] of [
      [failed, failed.length > 0 ? allRows(built.size) : NO_ROWS],
      [sound, built.failedRows],
    ]) {
      for (const pairs of this.buffer.ofAll(state.batch.size, probeRows, buildRows, state.settled)) {
        yield this.match(pairs, this.wholeCondition, state);
      }
    }
  }
}
