import type { Stream } from '../../common/work.js';
import type { Allocator } from '../../memory/allocator.js';
import type { ExchangeDesc, SinkDesc } from '../../physical/pipeline.js';
import type { Batch } from '../../vector/batch.js';
import { batchOf } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import type { Vector } from '../../vector/vector.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { ExprNodeEvaluatorFactory } from '../evaluators/factory.js';
import type { Partitioning } from '../exchange/partitioner.js';
import type { Segment } from '../exchange/reduce-sink.js';
import { ReduceSinkOperator } from '../exchange/reduce-sink.js';
import type { Sink, SinkPart } from '../operator.js';
import type { Groups } from '../operators/group-by.js';
import { GroupByOperator } from '../operators/group-by.js';
import { isFull } from './collect.js';

/** One thread's groups. Where there are many, `order` lists them by partition, and `starts` says where each begins. */
export interface GroupsPart extends SinkPart {
  readonly groups: Groups;
  readonly order?: Int32Array;
  readonly starts?: Int32Array;
}

export const GROUP_PARTITIONING: Partitioning = { bits: 6 };

/** Fewer groups are soon dealt to partitions by the calling thread, if it comes to that. */
const MANY_GROUPS = 8192;
/** A hash table has outgrown the cache at about this many groups. */
const CACHED_GROUPS = 1 << 17;
/** Aggregating before the exchange pays if the rows to come are expected to repeat each key this often. */
const MIN_REDUCTION = 3;
/** The groups so far will be merged again, which pays only if there may be this many times more rows. */
const MIN_GROWTH = 8;

/** Merging by direct indexing is several times as quick as by partitions, which a few threads cannot make up for. */
const MAX_DIRECT_MERGES = 4;

export function mergesDirectly(parts: readonly (GroupsPart | Segment)[]): boolean {
  return parts.length <= MAX_DIRECT_MERGES && parts.every((part) => 'groups' in part && part.groups.isDirect);
}

/** The partitions were fixed before the groups were known. So few rows are not worth a reducer for each. */
export function partitionsPerReducer(rowCount: number, threadCount: number): number {
  const reducers = Math.max(rowCount / (2 * MANY_GROUPS), 2 * threadCount);
  return 2 ** Math.max(0, GROUP_PARTITIONING.bits - Math.ceil(Math.log2(reducers)));
}

export function withPartitions(part: GroupsPart, { keys }: ExchangeDesc, memory: Allocator): GroupsPart {
  if (part.order) return part;
  return {
    ...part,
    ...new ReduceSinkOperator(GROUP_PARTITIONING, keys, memory).order(part.groups.keys, part.groups.size, memory),
  };
}

/**
 * Hive's map-side aggregation: each thread aggregates its own rows, and the reducers merge the groups. If a table outgrows
 * the cache while few rows repeat a key, the rest of the rows go to the exchange as they are, as far as memory allows.
 */
export class PartialAggregateSink implements Sink<GroupsPart | Segment> {
  private readonly parts: (GroupsPart | Segment)[] = [];
  private open: { readonly split: number; readonly groupBy: GroupByOperator } | undefined;
  private passed:
    | { split: number; readonly buffer: ChunkBuilder; readonly compute: (batch: Batch) => Vector[] }
    | undefined;
  private mayPassRows: boolean;
  /** Since the table was half as large as the cache holds. */
  private recent = { rows: 0, newGroups: 0 };

  /** `expectedRows` is this thread's share of the source. */
  constructor(
    private readonly desc: Extract<SinkDesc, { kind: 'partialAggregate' }>,
    private readonly context: OperatorContext,
    private readonly memory: Allocator,
    private readonly expectedRows: number,
  ) {
    this.mayPassRows = desc.exchange.keys.length > 0;
  }

  consume(batch: Batch, split: number): void {
    if (this.passed) {
      this.pass(batch, split, this.passed);
      return;
    }
    const { aggregate, layout } = this.desc;
    this.open ??= { split, groupBy: new GroupByOperator(aggregate, layout, { ...this.context, memory: this.memory }) };
    const { groupBy } = this.open;
    const known = groupBy.groupCount;
    groupBy.consume(batch);
    if (!this.mayPassRows || known < CACHED_GROUPS / 2) return;
    this.recent.rows += batch.rows.length;
    this.recent.newGroups += groupBy.groupCount - known;
    if (groupBy.groupCount >= CACHED_GROUPS) this.judgeReduction(groupBy.groupCount);
  }

  skipSplits(): void {
    if (!this.desc.aggregate.calls.some((call) => call.fn.orderMatters)) return;
    this.endGroups();
    this.endRows();
  }

  flush(): (GroupsPart | Segment)[] {
    this.endGroups();
    this.endRows();
    return this.parts.splice(0);
  }

  /** The results, if this sink has aggregated all its rows in one table. They are final if no other has seen a row. */
  results(): Stream<Batch> | undefined {
    return this.parts.length === 0 ? this.open?.groupBy.results() : undefined;
  }

  private judgeReduction(groupCount: number): void {
    const { exchange, layout } = this.desc;
    const repeatedShare = 1 - this.recent.newGroups / this.recent.rows;
    this.mayPassRows = false;
    if ((groupCount / repeatedShare) * MIN_REDUCTION < this.expectedRows || this.expectedRows < MIN_GROWTH * groupCount)
      return;
    this.endGroups();
    const buffer = new ChunkBuilder(
      exchange.exprs.map(({ type }) => type),
      this.context.memory,
    );
    this.passed = {
      split: 0,
      buffer,
      compute: new ExprNodeEvaluatorFactory(layout, exchange.exprs, this.context).values(exchange.exprs),
    };
  }

  private pass(batch: Batch, split: number, passed: NonNullable<typeof this.passed>): void {
    if (passed.buffer.size === 0) passed.split = split;
    passed.buffer.append(batchOf(passed.compute(batch), batch.size, batch.rows));
    if (!isFull(passed.buffer)) return;
    this.endRows();
    if (this.memory.used > this.memory.available / 4) this.passed = undefined;
  }

  private endRows(): void {
    const { passed } = this;
    if (!passed?.buffer.size) return;
    const reduceSink = new ReduceSinkOperator(GROUP_PARTITIONING, this.desc.exchange.keys, this.memory);
    this.parts.push(reduceSink.deal({ split: passed.split, chunk: passed.buffer.finish() }));
    passed.buffer.clear();
  }

  private endGroups(): void {
    if (!this.open) return;
    const { exchange } = this.desc;
    const part = { split: this.open.split, groups: this.open.groupBy.handOver() };
    const isWorthDealing = part.groups.size >= MANY_GROUPS && !part.groups.isDirect && exchange.keys.length > 0;
    this.parts.push(isWorthDealing ? withPartitions(part, exchange, this.memory) : part);
    this.open = undefined;
  }
}
