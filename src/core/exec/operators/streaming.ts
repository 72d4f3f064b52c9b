import { conjunctsOf } from '../../plan/build.js';
import { type Column, type ExprNodeDesc, isCall } from '../../plan/expr.js';
import { type Batch, batchOf, withRows } from '../../vector/batch.js';
import type { Selection } from '../../vector/selection.js';
import { relabel, type Vector } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { Operator } from '../pipeline.js';
import type { OperatorReplica } from '../replicas.js';
import { type PendingFilter, runtimeTerms } from './runtime-filter.js';

/** Forwards the rows for which the predicate is TRUE. It narrows the selection and copies nothing. */
export class FilterOperator implements Operator {
  private readonly select: (batch: Batch) => Selection;
  /** The positions of the columns that it tests for NULL. They go on without their masks, so that nothing tests again. */
  private readonly notNull: readonly number[];

  constructor(
    private readonly predicate: ExprNodeDesc,
    private readonly layout: readonly Column[],
    context: OperatorContext,
    private readonly filters: readonly PendingFilter[] = [],
  ) {
    this.select = new ExprNodeEvaluatorFactory(layout, [predicate], context).predicate(
      predicate,
      runtimeTerms(filters, layout),
    );
    this.notNull = conjunctsOf(predicate)
      .map((term) => (isCall(term, 'is not null') ? layout.findIndex(({ key }) => key === term.args[0].key) : -1))
      .filter((position) => position >= 0);
  }

  replica(): OperatorReplica {
    return { kind: 'filter', predicate: this.predicate, layout: this.layout, filters: this.filters };
  }

  process(batch: Batch): Batch {
    const rows = this.select(batch);
    let { columns } = batch;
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

  constructor(
    private readonly exprs: readonly ExprNodeDesc[],
    private readonly layout: readonly Column[],
    context: OperatorContext,
  ) {
    this.compute = new ExprNodeEvaluatorFactory(layout, exprs, context).values(exprs);
  }

  replica(): OperatorReplica {
    return { kind: 'select', exprs: this.exprs, layout: this.layout };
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
