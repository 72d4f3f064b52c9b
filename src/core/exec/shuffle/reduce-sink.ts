import type { Work } from '../../common/work.js';
import { Scratch } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import { INTEGER } from '../../types/sql-type.js';
import type { Batch, Chunk } from '../../vector/batch.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { sortById } from '../../vector/counting-sort.js';
import { allRows } from '../../vector/selection.js';
import { type NumericVector, numericVector, type Vector } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { MorselSink } from '../parallel/morsels.js';
import type { ReduceSinkDesc } from '../replicas.js';
import { ExchangeMemory } from './exchange.js';
import { Partitioner } from './partitioner.js';

/** One morsel's rows, by partition and otherwise in their order. */
export interface Segment {
  readonly morsel: number;
  readonly chunk: Chunk;
  /** Where each partition starts, and then the number of rows. */
  readonly starts: Int32Array;
}

/** The end of a shuffle's map side. It puts each morsel's rows where every thread can read them, by partition. */
export class ReduceSinkOperator implements MorselSink {
  readonly segments: Segment[] = [];
  private readonly computeKeys: (batch: Batch) => Vector[];
  private readonly computeColumns: (batch: Batch) => Vector[];
  private readonly partitioner = new Partitioner();
  private readonly exchange: ExchangeMemory;
  private readonly buffered: readonly ColumnBuilder[];
  private readonly partitions: ColumnBuilder;
  private readonly order = new Scratch(Int32Array);

  constructor(
    private readonly desc: ReduceSinkDesc,
    layout: readonly Column[],
    context: OperatorContext,
  ) {
    const factory = new ExprNodeEvaluatorFactory(layout, desc.keys, context);
    this.computeKeys = factory.values(desc.keys);
    this.computeColumns = factory.values(desc.columns);
    this.exchange = new ExchangeMemory(desc.exchange, context.memory);
    this.buffered = desc.columns.map(({ type }) => new ColumnBuilder(type, context.memory));
    this.partitions = new ColumnBuilder(INTEGER, context.memory);
  }

  consume(batch: Batch): void {
    const { partitioning } = this.desc;
    const { rows, size } = batch;
    const partitions = this.partitioner.partitionsOf(partitioning, this.computeKeys(batch), rows, size);
    this.partitions.append(numericVector(INTEGER, partitions, null, 2 ** partitioning.bits), rows);
    for (const [index, column] of this.computeColumns(batch).entries()) this.buffered[index].append(column, rows);
  }

  *endMorsel(morsel: number): Work {
    const size = this.partitions.length;
    if (size === 0) return;
    const order = this.order.take(size).subarray(0, size);
    const starts = new Int32Array(2 ** this.desc.partitioning.bits + 1);
    sortById(allRows(size), (this.partitions.finish() as NumericVector).values as Int32Array, starts, order);
    const columns: Vector[] = [];
    for (const buffer of this.buffered) {
      yield;
      const ordered = new ColumnBuilder(buffer.type, this.exchange);
      ordered.appendAt(buffer.finish(), order);
      columns.push(ordered.finish());
      buffer.clear();
    }
    this.partitions.clear();
    this.segments.push({ morsel, chunk: { columns, size }, starts });
  }

  partial(): Segment[] {
    return this.segments;
  }

  *absorb(partial: unknown): Work {
    for (const segment of partial as Segment[]) this.segments.push(segment);
    yield;
  }
}
