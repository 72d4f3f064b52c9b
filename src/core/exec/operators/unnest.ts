import type { Stream } from '../../common/work.js';
import { Scratch } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import type { UnnestDesc } from '../../plan/plan.js';
import { MAX_INT32 } from '../../types/exact.js';
import { BIGINT } from '../../types/sql-type.js';
import type { Batch } from '../../vector/batch.js';
import { batchOf } from '../../vector/batch.js';
import { flatten } from '../../vector/builder.js';
import { gather, gatherOrNull, VectorScratch } from '../../vector/gather.js';
import type { Selection } from '../../vector/selection.js';
import { allRows } from '../../vector/selection.js';
import type { ListVector, Vector } from '../../vector/vector.js';
import { numericVector } from '../../vector/vector.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { ExprNodeEvaluatorFactory } from '../evaluators/factory.js';
import type { Operator } from '../operator.js';

/** Gives a row for each element: the input's columns, an element of each array, and the position. */
export class UnnestOperator implements Operator {
  private readonly computeArrays: (batch: Batch) => Vector[];
  /** For each row that goes out, the row that it comes from and its position in the arrays, counted from 1. */
  private readonly sourceRows: Scratch<Int32Array>;
  private readonly ordinals: Scratch<Int32Array>;
  private readonly counts: Scratch<Int32Array>;
  private readonly scratch: VectorScratch;

  constructor(
    private readonly desc: Pick<UnnestDesc, 'arrays' | 'outer'>,
    layout: readonly Column[],
    private readonly context: OperatorContext,
  ) {
    const exprs = desc.arrays.map((array) => array.expr);
    this.computeArrays = new ExprNodeEvaluatorFactory(layout, exprs, context).values(exprs);
    this.sourceRows = new Scratch(Int32Array, context.memory);
    this.ordinals = new Scratch(Int32Array, context.memory);
    this.counts = new Scratch(Int32Array, context.memory);
    this.scratch = new VectorScratch(context.memory);
  }

  *process(batch: Batch): Stream<Batch> {
    const lists = this.computeArrays(batch).map((vector) => flatten(vector, batch.size) as ListVector);
    const counts = longestOf(lists, batch.rows, this.counts.takeZeroed(batch.size));
    const { batchSize } = this.context;
    const cursor = { k: 0, position: 0 };
    while (cursor.k < batch.rows.length) {
      const size = this.fill(
        cursor,
        batch.rows,
        counts,
        this.sourceRows.take(batchSize),
        this.ordinals.take(batchSize),
      );
      if (size > 0) yield this.output(batch, lists, size);
    }
  }

  /** Lists a batch's worth of rows and ordinals. An empty row that an outer UNNEST keeps has the ordinal 0. */
  private fill(
    cursor: { k: number; position: number },
    rows: Selection,
    counts: Int32Array,
    sourceRows: Int32Array,
    ordinals: Int32Array,
  ): number {
    const { batchSize } = this.context;
    let { k, position } = cursor;
    let size = 0;
    while (k < rows.length && size < batchSize) {
      const row = rows[k];
      if (counts[row] === 0 && this.desc.outer) position = -1;
      for (; position < counts[row] && size < batchSize; size++) {
        sourceRows[size] = row;
        ordinals[size] = ++position;
      }
      if (position < counts[row]) break;
      k++;
      position = 0;
    }
    Object.assign(cursor, { k, position });
    return size;
  }

  private output(batch: Batch, lists: readonly ListVector[], size: number): Batch {
    const rows = allRows(size);
    const [sourceRows, ordinals] = [this.sourceRows.take(size), this.ordinals.take(size)];
    const repeated = batch.columns.map((column, index) => gather(column, sourceRows, rows, this.scratch.field(index)));
    const elements = lists.map((list, index) => {
      const scratch = this.scratch.field(repeated.length + index);
      const positions = scratch.int32.take(size);
      locateElements(list, sourceRows, ordinals, size, positions);
      return gatherOrNull(list.elements, positions, rows, scratch.field(0));
    });
    const nulls = this.desc.outer ? this.scratch.nulls.take(size) : null;
    for (let row = 0; nulls && row < size; row++) nulls[row] = +(ordinals[row] === 0);
    return batchOf([...repeated, ...elements, numericVector(BIGINT, ordinals, nulls, MAX_INT32)], size);
  }
}

/** For each row, the length of its longest list. */
function longestOf(lists: readonly ListVector[], rows: Selection, counts: Int32Array): Int32Array {
  for (const { starts, ends, nulls } of lists) {
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      if (nulls === null || nulls[row] === 0) counts[row] = Math.max(counts[row], ends[row] - starts[row]);
    }
  }
  return counts;
}

/** Where each element lies, or -1 where the list is too short. */
function locateElements(
  { starts, ends, nulls }: ListVector,
  sourceRows: Int32Array,
  ordinals: Int32Array,
  size: number,
  positions: Int32Array,
): void {
  for (let k = 0; k < size; k++) {
    const row = sourceRows[k];
    const position = starts[row] + ordinals[k] - 1;
    positions[k] = ordinals[k] > 0 && position < ends[row] && (nulls === null || nulls[row] === 0) ? position : -1;
  }
}
