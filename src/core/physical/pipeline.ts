import type { Column, ExprNodeDesc } from '../plan/expr.js';
import type { GroupByDesc, Plan, SortKey, TableScanDesc, UnnestDesc, ValuesDesc, WindowDesc } from '../plan/plan.js';
import type { SortOrder } from '../vector/sort.js';
import type { JoinSpec } from './join-spec.js';

/*
 * The physical plan: a graph of pipelines. A pipeline is a source and the operators that its batches stream through. It
 * ends where the result does, or in a sink that feeds the source or a join of another. All of it is plain data.
 */

/** Ties a step to the logical operator that it works for, for EXPLAIN. */
export interface Step {
  readonly node: number;
  /** Its rows are not yet those of the logical operator. */
  readonly isInner?: boolean;
}

/** A join's run-time filter on its way down the plan, with the column that it applies to at this level. */
export interface FilterTarget {
  readonly filter: number;
  readonly column: Column;
}

export type OperatorDesc = Step & {
  /** The columns of the batches that come in. */
  readonly layout: readonly Column[];
} & (
    | {
        readonly kind: 'filter';
        readonly predicate: ExprNodeDesc;
        readonly filters: readonly FilterTarget[];
        /** The positions of the columns that nothing reads after it. */
        readonly spent?: readonly number[];
      }
    | { readonly kind: 'select'; readonly exprs: readonly ExprNodeDesc[] }
    | { readonly kind: 'join'; readonly spec: JoinSpec }
    | ({ readonly kind: 'unnest' } & Pick<UnnestDesc, 'arrays' | 'outer'>)
    | ({ readonly kind: 'partitionTopN' } & PartitionLimit)
    | { readonly kind: 'limit'; readonly offset: number; readonly fetch: number }
    | { readonly kind: 'distinct' }
    | { readonly kind: 'intersectExcept'; readonly id: number; readonly keepsCancelled: boolean }
  );

/** Only the first `count` rows of each of a window's partitions are wanted. */
export interface PartitionLimit extends Pick<WindowDesc, 'partitionBy' | 'orderBy'> {
  readonly count: number;
  /** As under `rank()`, all rows that tie with the last are wanted too. */
  readonly keepsTies: boolean;
}

export type AggregateSpec = Pick<GroupByDesc, 'keys' | 'calls' | 'grouping'>;

export interface SortColumn extends SortOrder {
  readonly position: number;
}

/** Turns all the rows of one partition into results. Its input's columns are the `exprs` of its exchange. */
export type ReducerDesc = Step &
  (
    | {
        readonly kind: 'sort';
        readonly keys: readonly SortColumn[];
        readonly width: number;
        readonly offset: number;
        readonly fetch: number;
      }
    | ({ readonly kind: 'window'; readonly width: number } & Pick<WindowDesc, 'partitionBy' | 'orderBy' | 'calls'>)
    | { readonly kind: 'aggregate'; readonly aggregate: AggregateSpec; readonly layout: readonly Column[] }
  );

export type SortReducerDesc = Extract<ReducerDesc, { kind: 'sort' }>;

/** Hive's shuffle: rows are dealt to partitions by their keys, and each partition goes to a reducer of its own. */
export interface ExchangeDesc {
  /** What is sent of each row. */
  readonly exprs: readonly ExprNodeDesc[];
  /** Positions among those. A sort goes by ranges of its first key, all else by a hash. With no keys there is one partition. */
  readonly keys: readonly number[];
  readonly reducer: ReducerDesc;
}

/** Each thread has a sink of its own, and hands over what that has gathered. */
export type SinkDesc = Step & { readonly layout: readonly Column[] } & (
    | {
        readonly kind: 'collect';
        readonly exprs: readonly ExprNodeDesc[];
        /** A row for which an expression fails is no error: one more column says which those are. */
        readonly marksFailures?: boolean;
      }
    | { readonly kind: 'partialAggregate'; readonly aggregate: AggregateSpec; readonly exchange: ExchangeDesc }
    | { readonly kind: 'topN'; readonly exprs: readonly ExprNodeDesc[]; readonly sort: SortReducerDesc }
    | { readonly kind: 'table' }
  );

export interface ScanSpec {
  readonly scan: TableScanDesc;
  /** For zone maps to rule splits out by. A filter above tests the rows. */
  readonly predicate: ExprNodeDesc;
  readonly filters: readonly FilterTarget[];
}

/**
 * For a top-N on a file that decodes on demand. The side input finds, from the key's column alone, the last key that can
 * make the cut. The scan then filters by that, and so decodes the other columns for the winners only.
 */
export interface Threshold {
  readonly sideInput: number;
  readonly key: SortKey;
}

export type SourceDesc = Step &
  (
    | ({ readonly kind: 'scan'; readonly threshold?: Threshold } & ScanSpec)
    | { readonly kind: 'values'; readonly values: ValuesDesc }
    | { readonly kind: 'cte'; readonly cte: number; readonly positions: readonly number[] }
    /** Each input runs on through this pipeline's operators, one after another. */
    | { readonly kind: 'union'; readonly inputs: readonly Pipeline[] }
    /** Brings the input's rows to the calling thread, in order. */
    | { readonly kind: 'gather'; readonly input: Pipeline }
    /** Reduces what the input has left in its sink. */
    | { readonly kind: 'reduce'; readonly input: Pipeline; readonly sink: SinkDesc; readonly exchange: ExchangeDesc }
    | {
        readonly kind: 'recursion';
        readonly cte: number;
        readonly all: boolean;
        readonly anchor: Pipeline;
        readonly step: Pipeline;
        /** The CTEs that are defined in the step, and so computed in each round. */
        readonly innerCtes: readonly number[];
      }
  );

export interface Pipeline {
  readonly source: SourceDesc;
  readonly operators: readonly OperatorDesc[];
  /** The columns of the batches that come out. */
  readonly layout: readonly Column[];
  /** Why it runs on the calling thread alone, if it must. */
  readonly serial?: string;
}

export interface PhysicalPlan {
  readonly root: Pipeline;
  /** By id, the pipelines that others read in full first: joins' build sides, CTEs, the right of INTERSECT and EXCEPT. */
  readonly sideInputs: ReadonlyMap<number, Pipeline>;
  /** The logical operator of each `Step.node`. */
  readonly nodes: readonly Plan[];
}
