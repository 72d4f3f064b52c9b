import type { Allocator } from '../memory/allocator.js';
import type { JoinSpec } from '../physical/join-spec.js';
import type { OperatorDesc, SinkDesc } from '../physical/pipeline.js';
import type { Column } from '../plan/expr.js';
import type { TaskContext } from './context.js';
import { stepContext } from './context.js';
import type { OperatorContext } from './evaluators/factory.js';
import type { Operator, Sink } from './operator.js';
import { ChunkFilterOperator } from './operators/chunk-filter.js';
import { HashJoinOperator } from './operators/join/hash-join.js';
import type { BuiltJoin } from './operators/join/join.js';
import { NestedLoopJoinOperator } from './operators/join/nested-loop-join.js';
import { RangeJoinOperator } from './operators/join/range-join.js';
import { PartitionTopNOperator } from './operators/partition-top-n.js';
import type { RuntimeFilter } from './operators/runtime-filter.js';
import { appliedFilters } from './operators/runtime-filter.js';
import { DistinctOperator, IntersectExceptOperator } from './operators/set-operations.js';
import { FilterOperator, LimitOperator, SelectOperator } from './operators/streaming.js';
import { UnnestOperator } from './operators/unnest.js';
import { CollectSink } from './sinks/collect.js';
import { PartialAggregateSink } from './sinks/partial-aggregate.js';
import { TableSink } from './sinks/table.js';
import { TopNSink } from './sinks/top-n.js';

// Makes a pipeline's operators and its sink from their descs, on whichever thread.

/** What earlier pipelines have left for a job's operators, by id. */
export interface JobInputs {
  readonly joins: ReadonlyMap<number, BuiltJoin>;
  readonly filters: ReadonlyMap<number, RuntimeFilter>;
}

const OPERATOR_OWNERS: Record<OperatorDesc['kind'], string> = {
  filter: 'a filter',
  select: 'a select list',
  join: 'a join',
  unnest: 'UNNEST',
  partitionTopN: 'a window',
  limit: 'a limit',
  distinct: 'an aggregation',
  intersectExcept: 'a set operation',
};

function joinOperator(spec: JoinSpec, layout: readonly Column[], built: BuiltJoin, context: OperatorContext): Operator {
  if (built.ranges) return new RangeJoinOperator(spec, layout, built, context);
  return new (spec.keys.length > 0 ? HashJoinOperator : NestedLoopJoinOperator)(spec, layout, built, context);
}

export function operatorFor(
  desc: OperatorDesc,
  inputs: JobInputs,
  parent: Omit<TaskContext, 'warn' | 'progress'>,
): Operator {
  const context = stepContext(desc, OPERATOR_OWNERS[desc.kind], parent);
  const { layout } = desc;
  switch (desc.kind) {
    case 'filter': {
      const filter = new FilterOperator(desc.predicate, layout, context, appliedFilters(desc.filters, inputs.filters));
      return new ChunkFilterOperator(filter, desc.spent ?? [], context);
    }
    case 'select':
      return new SelectOperator(desc.exprs, layout, context);
    case 'join':
      return joinOperator(desc.spec, layout, inputs.joins.get(desc.spec.id) as BuiltJoin, context);
    case 'unnest':
      return new UnnestOperator(desc, layout, context);
    case 'partitionTopN':
      return new PartitionTopNOperator(desc, layout, context);
    case 'limit':
      return new LimitOperator(desc.offset, desc.fetch);
    case 'distinct':
      return new DistinctOperator(layout, context.memory);
    case 'intersectExcept':
      return new IntersectExceptOperator(layout, desc.keepsCancelled, context.memory);
  }
}

/** What it gathers comes from `memory`. */
export function sinkFor(
  desc: SinkDesc,
  parent: Omit<TaskContext, 'warn' | 'progress'>,
  memory: Allocator,
  expectedRows: number,
): Sink {
  const context = stepContext(desc, memory.owner, parent);
  parent.profile?.watch(desc, memory);
  switch (desc.kind) {
    case 'collect':
      return new CollectSink(desc, context, memory);
    case 'partialAggregate':
      return new PartialAggregateSink(desc, context, memory, expectedRows);
    case 'topN':
      return new TopNSink(desc, context, memory);
    case 'table':
      return new TableSink(desc.layout, memory);
  }
}
