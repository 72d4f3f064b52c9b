import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { Batch, Failures } from '../../vector/batch.js';
import { NO_ROWS, nonNullRows, rowsWhere, type Selection } from '../../vector/selection.js';
import type { NumericVector, Vector } from '../../vector/vector.js';

/**
 * Computes one expression over batches. What it gives lives in its own buffers, and is good until its next call. A row
 * that it cannot compute is added to `failures`; nothing is thrown, because another term may yet decide that row.
 */
export abstract class ExprNodeEvaluator {
  protected readonly selected: Scratch<Int32Array>;

  constructor(memory?: Allocator) {
    this.selected = new Scratch(Int32Array, memory);
  }

  /** Whether it only looked the last batch's results up, by a dictionary's codes. */
  get isLookup(): boolean {
    return false;
  }

  /** A vector that holds the expression's value for each of the rows, which must not be empty. */
  abstract evaluate(batch: Batch, rows: Selection, failures: Failures): Vector;

  /** The rows for which a predicate is TRUE. */
  select(batch: Batch, rows: Selection, failures: Failures): Selection {
    return trueRows(this.evaluate(batch, rows, failures), rows, this.selected.take(rows.length));
  }
}

export function trueRows(vector: Vector, rows: Selection, out: Int32Array): Selection {
  if (vector.kind === 'constant') return vector.value === true ? rows : NO_ROWS;
  return rowsWhere((vector as NumericVector).values as Uint8Array, 1, nonNullRows(vector.nulls, rows, out), out);
}

/** Throws the failure of the first row that has one. Only here does a failure become an exception. */
export function raise(failures: Failures): void {
  if (failures.size === 0) return;
  const [, failure] = [...failures].reduce((first, entry) => (entry[0] < first[0] ? entry : first));
  failures.clear();
  throw failure.toError();
}
