import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { SqlType } from '../../types/sql-type.js';
import type { Batch, Failures } from '../../vector/batch.js';
import { markRows, rowsWhere, type Selection } from '../../vector/selection.js';
import type { Vector } from '../../vector/vector.js';
import { VectorWriter } from '../../vector/writer.js';
import { ExprNodeEvaluator } from './evaluator.js';

/**
 * A subexpression that occurs more than once. Each occurrence may ask for different rows, so it remembers which rows of
 * the batch it has computed, and computes only the others.
 */
export class SharedExpression {
  private batch: Batch | undefined;
  private result: Vector | undefined;
  /** Whether `result` is the writer's, put together from several calls. */
  private merged = false;
  /** Whether `result` covers all the batch's live rows, which makes the mask needless. */
  private complete = false;
  private readonly computed = new Scratch(Uint8Array);
  private readonly rowBuffer = new Scratch(Int32Array);
  private readonly failed: Failures = new Map();
  private readonly writer: VectorWriter;

  constructor(
    private readonly inner: ExprNodeEvaluator,
    type: SqlType,
    memory: Allocator,
  ) {
    this.writer = new VectorWriter(type, memory);
  }

  evaluate(batch: Batch, rows: Selection, failures: Failures): Vector {
    if (!this.result || this.batch !== batch) this.result = this.start(batch, rows);
    else if (!this.complete) this.result = this.extend(this.result, batch, rows);
    if (this.failed.size > 0) {
      for (const row of rows) {
        const failure = this.failed.get(row);
        if (failure && !failures.has(row)) failures.set(row, failure);
      }
    }
    return this.result;
  }

  private start(batch: Batch, rows: Selection): Vector {
    this.batch = batch;
    this.merged = false;
    this.complete = rows.length === batch.rows.length;
    if (this.failed.size > 0) this.failed.clear();
    if (!this.complete) markRows(this.computed.takeZeroed(batch.size), rows, 1);
    return this.inner.evaluate(batch, rows, this.failed);
  }

  private extend(known: Vector, batch: Batch, rows: Selection): Vector {
    const computed = this.computed.take(batch.size);
    const missing = rowsWhere(computed, 0, rows, this.rowBuffer.take(batch.size));
    if (missing.length === 0) return known;
    if (!this.merged) {
      this.writer.start(batch.size);
      this.writer.copy(
        known,
        batch.rows.filter((row) => computed[row] === 1),
      );
      this.merged = true;
    }
    this.writer.copy(this.inner.evaluate(batch, missing, this.failed), missing);
    markRows(computed, missing, 1);
    return this.writer.finish();
  }
}

/** One occurrence of a shared subexpression. Each has its own buffer for the rows that it selects. */
export class ExprNodeEvaluatorRef extends ExprNodeEvaluator {
  constructor(private readonly shared: SharedExpression) {
    super();
  }

  evaluate(batch: Batch, rows: Selection, failures: Failures): Vector {
    return this.shared.evaluate(batch, rows, failures);
  }
}
