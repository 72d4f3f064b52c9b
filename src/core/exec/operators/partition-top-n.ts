import { NO_NUMBERS } from '../../functions/aggregates/state.js';
import type { PartitionLimit } from '../../physical/pipeline.js';
import type { Column } from '../../plan/expr.js';
import type { SortKey } from '../../plan/plan.js';
import { MAX_SAFE } from '../../types/exact.js';
import { isFloating, isIntegral } from '../../types/sql-type.js';
import type { Batch } from '../../vector/batch.js';
import { withRows } from '../../vector/batch.js';
import { flatten } from '../../vector/builder.js';
import { asText, VectorScratch } from '../../vector/gather.js';
import { KeyNormalizer } from '../../vector/normalize.js';
import type { Selection } from '../../vector/selection.js';
import { narrowed, nonNullRows } from '../../vector/selection.js';
import { integerCoder, textCoder } from '../../vector/sort-codes.js';
import { NO_INTS } from '../../vector/storage/storage.js';
import type { FlatVector, Vector } from '../../vector/vector.js';
import { nearestDouble } from '../../vector/words.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { ExprNodeEvaluatorFactory } from '../evaluators/factory.js';
import type { Operator } from '../operator.js';
import { GroupTable } from './group-table.js';

/**
 * Drops, before a window, rows that cannot be among the first `count` of their partition. For each partition it keeps
 * the best codes that it has seen in a heap, the worst on top. A code is a number that never falls as the order goes on.
 */
export class PartitionTopNOperator implements Operator {
  private readonly compute: (batch: Batch) => Vector[];
  private readonly partitions: GroupTable | undefined;
  private readonly normalizer: KeyNormalizer;
  private readonly scratch: VectorScratch;
  /** Each heap lies in `codes` from its start on. One that outgrows its room, a power of two, moves to the end. */
  private codes: Float64Array = NO_NUMBERS;
  private codeCount = 0;
  private starts: Int32Array = NO_INTS;
  private sizes: Int32Array = NO_INTS;
  /** Whether rows with one code tie, so that all but the earliest can go. */
  private readonly dropsTies: boolean;

  constructor(
    private readonly limit: PartitionLimit,
    layout: readonly Column[],
    private readonly context: OperatorContext,
  ) {
    const { partitionBy, orderBy, keepsTies } = limit;
    const exprs = [...partitionBy, ...orderBy.slice(0, 1).map((key) => key.expr)];
    this.compute = new ExprNodeEvaluatorFactory(layout, exprs, context).values(exprs);
    if (partitionBy.length > 0)
      this.partitions = new GroupTable(
        partitionBy.map(({ type }) => type),
        context.memory,
      );
    this.normalizer = new KeyNormalizer(context.memory);
    this.scratch = new VectorScratch(context.memory);
    const isNumeric = ({ expr }: SortKey): boolean => isIntegral(expr.type) || isFloating(expr.type);
    this.dropsTies = !keepsTies && orderBy.length <= 1 && orderBy.every(isNumeric);
  }

  process(batch: Batch): Batch {
    const { partitions, scratch } = this;
    const { rows, size } = batch;
    const vectors = this.compute(batch);
    const keyCount = this.limit.partitionBy.length;
    partitions?.add(vectors.slice(0, keyCount), rows, size);
    const ids = partitions?.ids ?? scratch.ends.takeZeroed(size);
    this.starts = this.context.memory.grow(this.starts, partitions?.size ?? 1);
    this.sizes = this.context.memory.grow(this.sizes, partitions?.size ?? 1);
    const codes = scratch.float64.takeZeroed(size);
    if (vectors.length > keyCount) this.encode(flatten(vectors[keyCount], size), rows, codes);

    const out = scratch.int32.take(rows.length);
    let offered = 0;
    for (let k = 0; k < rows.length; k++) if (this.offer(ids[rows[k]], codes[rows[k]])) out[offered++] = rows[k];
    // Later rows of the batch may have pushed earlier ones out.
    let kept = 0;
    for (let k = 0; k < offered; k++) if (codes[out[k]] <= this.codes[this.starts[ids[out[k]]]]) out[kept++] = out[k];
    return withRows(batch, narrowed(rows, out, kept));
  }

  private encode(vector: FlatVector, allLive: Selection, codes: Float64Array): void {
    const [{ descending, nullsFirst }] = this.limit.orderBy;
    const scratch = this.scratch.field(0);
    const rows = nonNullRows(vector.nulls, allLive, scratch.field(0).int32.take(allLive.length));
    if (rows !== allLive) codes.fill(nullsFirst ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY);
    const keys = this.normalizer.normalize(vector, rows);
    const values = scratch.float64.take(rows.length);
    if (keys.kind === 'numeric') integerCoder(keys.values).write(rows, 0, rows.length, 0, 1, values);
    else if (keys.kind !== 'wide') textCoder(asText(keys, rows, scratch)).write(rows, 0, rows.length, 0, 1, values);
    else for (let k = 0; k < rows.length; k++) values[k] = nearestDouble(keys.words, rows[k] * keys.width, keys.width);
    const sign = descending ? -1 : 1;
    for (let k = 0; k < rows.length; k++)
      codes[rows[k]] = (Number.isNaN(values[k]) ? Number.POSITIVE_INFINITY : values[k]) * sign;
  }

  /** Puts the code into the partition's heap if it belongs there, and says whether its row may be wanted. */
  private offer(partition: number, code: number): boolean {
    const size = this.sizes[partition];
    if (size < this.limit.count) {
      this.add(partition, size, code);
      return true;
    }
    const { codes } = this;
    const start = this.starts[partition];
    // Past 2^53, and for NULL and NaN, different values have one code.
    if (code >= codes[start]) return code === codes[start] && !(this.dropsTies && Math.abs(code) <= MAX_SAFE);
    let place = 0;
    for (let child = 1; child < size; place = child, child = 2 * child + 1) {
      if (child + 1 < size && codes[start + child + 1] > codes[start + child]) child++;
      if (codes[start + child] <= code) break;
      codes[start + place] = codes[start + child];
    }
    codes[start + place] = code;
    return true;
  }

  private add(partition: number, size: number, code: number): void {
    if ((size & (size - 1)) === 0) {
      const old = this.starts[partition];
      this.starts[partition] = this.codeCount;
      this.codeCount += Math.min(this.limit.count, Math.max(1, 2 * size));
      this.codes = this.context.memory.grow(this.codes, this.codeCount);
      if (size > 0) this.codes.copyWithin(this.starts[partition], old, old + size);
    }
    const { codes } = this;
    const start = this.starts[partition];
    let place = size;
    for (; place > 0 && codes[start + ((place - 1) >> 1)] < code; place = (place - 1) >> 1) {
      codes[start + place] = codes[start + ((place - 1) >> 1)];
    }
    codes[start + place] = code;
    this.sizes[partition]++;
  }
}
