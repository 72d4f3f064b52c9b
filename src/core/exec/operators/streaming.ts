import { conjunctsOf } from '../../plan/build.js';
import { type Column, type ExprNodeDesc, isCall } from '../../plan/expr.js';
import { type Batch, batchOf, withRows } from '../../vector/batch.js';
import type { Selection } from '../../vector/selection.js';
import { relabel, type Vector } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { Operator } from '../operator.js';
import type { AppliedFilter } from './runtime-filter.js';
import { runtimeTerms } from './runtime-filter.js';

/**
 * Forwards the rows for which the predicate is TRUE. It narrows the selection and copies nothing.
 * Of a file's columns it decodes those that its terms read as they need them, and the others for the rows that are left.
 */
export class FilterOperator implements Operator {
  readonly select: (batch: Batch) => Selection;
  /** The positions of the columns that it tests for NULL. They go on without their masks, so that nothing tests again. */
  private readonly notNull: readonly number[];

  constructor(
    predicate: ExprNodeDesc,
    private readonly layout: readonly Column[],
    context: OperatorContext,
    filters: readonly AppliedFilter[] = [],
  ) {
    this.select = new ExprNodeEvaluatorFactory(layout, [predicate], context).predicate(
      predicate,
      runtimeTerms(filters, layout, context.memory),
    );
    this.notNull = conjunctsOf(predicate)
      .map((term) => (isCall(term, 'is not null') ? layout.findIndex(({ key }) => key === term.args[0].key) : -1))
      .filter((position) => position >= 0);
  }

  process(batch: Batch): Batch {
    return this.forward(batch, this.select(batch));
  }

  /** The batch with only these rows, which have passed. */
  forward(batch: Batch, rows: Selection): Batch {
    if (rows.length === 0) return withRows(batch, rows);
    const { load } = batch;
    let columns = load ? this.layout.map((_, position) => load(position, rows)) : batch.columns;
    for (const position of this.notNull) {
      const column = columns[position];
      if (column.nulls) columns = columns.with(position, relabel(column, column.type, null));
    }
    return columns === batch.columns ? withRows(batch, rows) : batchOf(columns, batch.size, rows);
  }
}

/** Replaces a batch's columns with the values of expressions. */
export class SelectOperator implements Operator {
  private readonly compute: (batch: Batch) => Vector[];

  constructor(exprs: readonly ExprNodeDesc[], layout: readonly Column[], context: OperatorContext) {
    this.compute = new ExprNodeEvaluatorFactory(layout, exprs, context).values(exprs);
  }

  process(batch: Batch): Batch {
    return batchOf(this.compute(batch), batch.size, batch.rows);
  }
}

export class LimitOperator implements Operator {
  private seen = 0;

  constructor(
    private readonly offset: number,
    private readonly fetch: number,
  ) {}

  get done(): boolean {
    return this.fetch === 0 || this.seen >= this.offset + this.fetch;
  }

  process(batch: Batch): Batch {
    const from = Math.max(0, this.offset - this.seen);
    const to = Math.min(batch.rows.length, this.offset + this.fetch - this.seen);
    this.seen += batch.rows.length;
    return withRows(batch, batch.rows.subarray(from, Math.max(from, to)));
  }
}
