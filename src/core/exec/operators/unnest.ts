import type { Stream } from '../../common/work.js';
import type { Column } from '../../plan/expr.js';
import type { UnnestDesc } from '../../plan/plan.js';
import type { Value } from '../../types/value.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import { vectorOf } from '../../vector/builder.js';
import { gather } from '../../vector/gather.js';
import { allRows } from '../../vector/selection.js';
import { type Vector, valueAt } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { Operator } from '../pipeline.js';

/** Gives a row for each element: the input's columns, an element of each array, and the position. */
export class UnnestOperator implements Operator {
  private readonly computeArrays: (batch: Batch) => Vector[];
  private sourceRows: number[] = [];
  /** For each added column, its values so far. */
  private added: Value[][];

  constructor(
    private readonly desc: UnnestDesc,
    layout: readonly Column[],
    private readonly context: OperatorContext,
  ) {
    const exprs = desc.arrays.map((array) => array.expr);
    this.computeArrays = new ExprNodeEvaluatorFactory(layout, exprs, context).values(exprs);
    this.added = [...exprs, desc.ordinal].map(() => []);
  }

  *process(batch: Batch): Stream<Batch> {
    const vectors = this.computeArrays(batch);
    for (const row of batch.rows) {
      const arrays = vectors.map((vector) => (valueAt(vector, row) ?? []) as readonly Value[]);
      const longest = Math.max(...arrays.map((array) => array.length));
      for (let position = 0; position < Math.max(longest, this.desc.outer ? 1 : 0); position++) {
        this.sourceRows.push(row);
        for (const [index, array] of arrays.entries()) this.added[index].push(array[position] ?? null);
        this.added[arrays.length].push(longest === 0 ? null : position + 1);
        if (this.sourceRows.length === this.context.batchSize) yield this.take(batch);
      }
    }
    if (this.sourceRows.length > 0) yield this.take(batch);
  }

  private take(batch: Batch): Batch {
    const indices = Int32Array.from(this.sourceRows);
    const columns = [...this.desc.arrays.map((array) => array.column), this.desc.ordinal];
    const added = columns.map((column, index) => vectorOf(column.type, this.added[index]));
    this.sourceRows = [];
    this.added = columns.map(() => []);
    const repeated = batch.columns.map((column) => gather(column, indices, allRows(indices.length)));
    return batchOf([...repeated, ...added], indices.length);
  }
}
