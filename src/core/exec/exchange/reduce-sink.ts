import { samplePosition } from '../../catalog/statistics.js';
import type { Allocator } from '../../memory/allocator.js';
import type { ExchangeDesc } from '../../physical/pipeline.js';
import { CHUNK_SIZE } from '../../vector/batch.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { sortById } from '../../vector/counting-sort.js';
import type { KeyVector } from '../../vector/normalize.js';
import { KeyNormalizer } from '../../vector/normalize.js';
import { allRows } from '../../vector/selection.js';
import type { StoredVector } from '../../vector/stored.js';
import { storedBatches } from '../../vector/stored.js';
import { bytesOfVector } from '../../vector/vector.js';
import type { RowsPart } from '../operator.js';
import type { Partitioning } from './partitioner.js';
import { Partitioner, rangesFor } from './partitioner.js';

/** Some of a sink's rows. Once they have been through a `ReduceSinkOperator` they lie by partition, otherwise in order. */
export interface Segment extends RowsPart {
  /** Where each partition starts, and then the number of rows. */
  readonly starts?: Int32Array;
}

/** The map side of an exchange. It deals rows to partitions, in memory that every thread can read. */
export class ReduceSinkOperator {
  private readonly partitioner = new Partitioner();

  /** `keys` are positions of columns. */
  constructor(
    private readonly partitioning: Partitioning,
    private readonly keys: readonly number[],
    private readonly memory: Allocator,
  ) {}

  /** Lists the rows of some stored columns by partition, and otherwise in their order. */
  order(columns: readonly StoredVector[], size: number, memory: Allocator): { order: Int32Array; starts: Int32Array } {
    const partitions = memory.newArray(Int32Array, size);
    let from = 0;
    for (const batch of storedBatches(
      this.keys.map((position) => columns[position]),
      size,
      CHUNK_SIZE,
    )) {
      partitions.set(
        this.partitioner.partitionsOf(this.partitioning, batch.columns, batch.rows, batch.size).subarray(0, batch.size),
        from,
      );
      from += batch.size;
    }
    const [order, starts] = [memory.allocate(Int32Array, size), new Int32Array(2 ** this.partitioning.bits + 1)];
    sortById(allRows(size), partitions, starts, order);
    return { order, starts };
  }

  /** A copy of the rows, by partition. */
  deal({ split, chunk: { columns, size } }: RowsPart): Segment {
    const scratch = this.memory.child(undefined, { pooled: true, shared: false });
    const { order, starts } = this.order(columns, size, scratch);
    const dealt = columns.map((column) => {
      const builder = new ColumnBuilder(column.type, this.memory);
      builder.appendAt(column, order);
      return builder.finish();
    });
    scratch.close();
    return { split, chunk: { columns: dealt, size }, starts };
  }
}

/** A partition of this many rows sorts within the processor's cache. */
const PARTITION_ROWS = 32_768;
const MIN_BITS = 2;
const MAX_BITS = 7;
const SAMPLED_ROWS = 8192;

/** The first key of rows from all over the parts. */
function sampleOf(parts: readonly RowsPart[], rowCount: number, position: number): [sample: KeyVector, size: number] {
  const builder = new ColumnBuilder(parts[0].chunk.columns[position].type);
  const bytes = parts.reduce((sum, { chunk }) => sum + bytesOfVector(chunk.columns[position]), 0);
  // Long values make do with a smaller sample.
  const share = Math.min(1, SAMPLED_ROWS / rowCount, 2 ** 24 / bytes);
  for (const { chunk } of parts) {
    const count = Math.ceil(chunk.size * share);
    builder.appendAt(
      chunk.columns[position],
      allRows(count).map((index) => samplePosition(index, count, chunk.size)),
    );
  }
  return [new KeyNormalizer().normalize(builder.finish(), allRows(builder.length)), builder.length];
}

/** How to deal collected rows to partitions that each fit in the cache. */
export function partitioningFor(
  { keys, reducer }: ExchangeDesc,
  parts: readonly RowsPart[],
  rowCount: number,
): Partitioning {
  const bits = Math.min(MAX_BITS, Math.max(MIN_BITS, Math.floor(Math.log2(rowCount / PARTITION_ROWS))));
  if (reducer.kind !== 'sort') return { bits };
  return { bits, ranges: rangesFor(...sampleOf(parts, rowCount, keys[0]), reducer.keys[0], bits) };
}
