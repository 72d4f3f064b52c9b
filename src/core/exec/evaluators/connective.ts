import { type Allocator, Scratch } from '../../memory/allocator.js';
import { LOOKUP_COST } from '../../plan/expr-cost.js';
import { BOOLEAN } from '../../types/sql-type.js';
import type { Batch, Failures } from '../../vector/batch.js';
import { flatten } from '../../vector/builder.js';
import { markRows, NO_ROWS, narrowed, rowsWhere, type Selection } from '../../vector/selection.js';
import { type NumericVector, numericVector, type Vector } from '../../vector/vector.js';
import { ExprNodeEvaluator } from './evaluator.js';
import { SAMPLE_ROWS, type TermOrder } from './term-order.js';

/** Runs one term and gives the rows that it leaves undecided. */
type Step = (term: ExprNodeEvaluator, batch: Batch, rows: Selection, failures: Failures) => Selection;

/**
 * AND and OR. Each term sees only the rows that no earlier term has decided. A row on which a term fails stays
 * undecided, and its failure is dropped if a later term decides it, so the order never shows in the result.
 */
export class ConnectiveEvaluator extends ExprNodeEvaluator {
  private readonly isAnd: boolean;
  /** For each term, the rows of this batch on which it failed. */
  private readonly termFailures: readonly Failures[];
  private readonly open: Scratch<Int32Array>;
  private readonly sampled = new Scratch(Int32Array);
  private readonly mask: Scratch<Uint8Array>;
  private readonly unknown = new Scratch(Uint8Array);
  private readonly values = new Scratch(Uint8Array);

  /** `nullDecides`: when selecting, a NULL term may decide an AND. That spares errors, as it does atop a filter. */
  constructor(
    private readonly evaluators: readonly ExprNodeEvaluator[],
    private readonly ordering: TermOrder,
    private readonly nullDecides: boolean,
    memory: Allocator,
  ) {
    super(memory);
    this.open = new Scratch(Int32Array, memory);
    this.mask = new Scratch(Uint8Array, memory);
    this.isAnd = ordering.name === 'and';
    this.termFailures = evaluators.map(() => new Map());
  }

  evaluate(batch: Batch, rows: Selection, failures: Failures): Vector {
    const open = this.run(this.threeValuedStep, batch, rows, failures);
    const unknown = this.unknown.take(batch.size);
    const values = this.values.take(batch.size).fill(this.isAnd ? 0 : 1, 0, batch.size);
    const nulls = this.mask.takeZeroed(batch.size);
    let anyNull = 0;
    for (let k = 0; k < open.length; k++) {
      const row = open[k];
      values[row] ^= 1;
      nulls[row] = unknown[row];
      anyNull |= unknown[row];
    }
    return numericVector(BOOLEAN, values, anyNull === 0 ? null : nulls, 1);
  }

  override select(batch: Batch, rows: Selection, failures: Failures): Selection {
    if (this.isAnd)
      return this.nullDecides ? this.run(this.whileTrue, batch, rows, failures) : super.select(batch, rows, failures);
    return this.without(rows, this.run(this.untilTrue, batch, rows, failures), batch, this.selected);
  }

  private readonly whileTrue: Step = (term, batch, rows, failures) => term.select(batch, rows, failures);

  private readonly untilTrue: Step = (term, batch, rows, failures) =>
    this.without(rows, term.select(batch, rows, failures), batch, this.open);

  private readonly threeValuedStep: Step = (term, batch, rows, failures) => {
    const { values, nulls } = flatten(term.evaluate(batch, rows, failures), batch.size) as NumericVector;
    const unknown = this.unknown.take(batch.size);
    const out = this.open.take(batch.size);
    const deciding = this.isAnd ? 0 : 1;
    let count = 0;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const isNull = nulls === null ? 0 : nulls[row];
      unknown[row] |= isNull;
      out[count] = row;
      count += (values[row] ^ deciding) | isNull;
    }
    return narrowed(rows, out, count);
  };

  /** Gives the rows that no term decided. Those among them on which a term failed are added to `failures`. */
  private run(step: Step, batch: Batch, rows: Selection, failures: Failures): Selection {
    const { ordering } = this;
    if (ordering.startBatch(rows.length)) this.sample(step, batch, rows);
    if (step === this.threeValuedStep) this.unknown.takeZeroed(batch.size);
    let open = rows;
    let work = 0;
    let clock = ordering.timing ? performance.now() : 0;
    for (const index of ordering.order) {
      const term = ordering.terms[index];
      const rowsIn = open.length;
      open = this.runTerm(step, index, batch, open, rows);
      term.rowsIn += rowsIn;
      term.rowsOut += open.length;
      work += rowsIn * term.cost;
      if (ordering.timing) {
        const started = clock;
        clock = performance.now();
        term.recordTime(rowsIn, clock - started, this.isCheap(index, batch));
      }
      if (open.length === 0) break;
    }
    ordering.endBatch(rows.length, work);
    this.settleFailures(open, failures);
    return open;
  }

  private isCheap(index: number, { load }: Batch): boolean {
    return !load && (this.ordering.terms[index].guessedCost <= LOOKUP_COST || this.evaluators[index].isLookup);
  }

  /** Gives those of `open` that the term leaves undecided or fails on. `open` is part of `rows`. */
  private runTerm(step: Step, index: number, batch: Batch, open: Selection, rows: Selection): Selection {
    const failed = this.termFailures[index];
    const undecided = step(this.evaluators[index], batch, open, failed);
    if (failed.size === 0) return undecided;
    const mask = this.mask.takeZeroed(batch.size);
    markRows(mask, undecided, 1);
    for (const row of failed.keys()) mask[row] = 1;
    return rowsWhere(mask, 1, rows, this.open.take(batch.size));
  }

  /** Hands on the failures of the rows that are still open, and drops the others. */
  private settleFailures(open: Selection, failures: Failures): void {
    for (const failed of this.termFailures) {
      if (failed.size === 0) continue;
      for (const row of open) {
        const failure = failed.get(row);
        if (failure && !failures.has(row)) failures.set(row, failure);
      }
      failed.clear();
    }
  }

  private without(rows: Selection, removed: Selection, batch: Batch, out: Scratch<Int32Array>): Selection {
    if (removed.length === 0) return rows;
    if (removed.length === rows.length) return NO_ROWS;
    const mask = this.mask.takeZeroed(batch.size);
    markRows(mask, removed, 1);
    return rowsWhere(mask, 0, rows, out.take(batch.size));
  }

  /** Tries every term on rows from all over the batch, and has the order chosen again. */
  private sample(step: Step, batch: Batch, rows: Selection): void {
    const size = Math.min(rows.length, SAMPLE_ROWS);
    const sample = this.sampled.take(size).subarray(0, size);
    const stride = Math.floor(rows.length / size);
    // The offset within each stride varies, so that data with a period does not look uniform.
    for (let k = 0; k < size; k++) sample[k] = rows[k * stride + ((Math.imul(k, 0x9e3779b1) >>> 16) % stride)];

    for (const [index, term] of this.ordering.terms.entries()) {
      const started = performance.now();
      const open = this.runTerm(step, index, batch, sample, sample);
      term.recordTime(size, performance.now() - started, this.isCheap(index, batch));
      const mask = this.mask.takeZeroed(batch.size);
      markRows(mask, open, 1);
      this.termFailures[index].clear();
      term.undecided.fill(0);
      for (let k = 0; k < size; k++) term.undecided[k >> 5] |= mask[sample[k]] << (k & 31);
    }
    this.ordering.reorder(size);
  }
}
