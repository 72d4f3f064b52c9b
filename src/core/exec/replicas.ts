import type { Column, ExprNodeDesc } from '../plan/expr.js';
import type { GroupByDesc, SortLimitDesc, WindowDesc } from '../plan/plan.js';
import type { BuildRows } from './operators/join-build.js';
import type { JoinSpec } from './operators/join-spec.js';
import type { PendingFilter } from './operators/runtime-filter.js';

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
