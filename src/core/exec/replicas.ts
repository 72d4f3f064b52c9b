import type { Column, ExprNodeDesc } from '../plan/expr.js';
import type { GroupByDesc, SortLimitDesc, WindowDesc } from '../plan/plan.js';
import type { BuildRows, JoinSpec } from './operators/join-spec.js';
import type { PendingFilter } from './operators/runtime-filter.js';
import type { ExchangeBuffer } from './shuffle/exchange.js';
import type { Partitioning } from './shuffle/partitioner.js';

/** What another thread needs to make its own copy of an operator that has been opened. */
export type OperatorReplica = { readonly layout: readonly Column[] } & (
  | { readonly kind: 'filter'; readonly predicate: ExprNodeDesc; readonly filters: readonly PendingFilter[] }
  | { readonly kind: 'select'; readonly exprs: readonly ExprNodeDesc[] }
  | { readonly kind: 'join'; readonly spec: JoinSpec; readonly stored: readonly Column[]; readonly rows: BuildRows }
);

export interface SinkReplica {
  readonly layout: readonly Column[];
  readonly desc: GroupByDesc | SortLimitDesc | WindowDesc;
  /** Whether copies that have each seen any of the rows can be put together. Others can only take whole partitions. */
  readonly merges?: boolean;
}

export interface ReduceSinkDesc {
  readonly kind: 'reduceSink';
  readonly keys: readonly ExprNodeDesc[];
  readonly partitioning: Partitioning;
  /** What the reducers need of each row. */
  readonly columns: readonly Column[];
  readonly exchange: ExchangeBuffer;
}
