import type { ErrorCode, Span } from '../../common/errors.js';
import type { PredicateOrder } from '../../common/settings.js';
import type { Column } from '../../plan/expr.js';
import type { Chunk } from '../../vector/batch.js';
import type { TextVector } from '../../vector/vector.js';
import type { OperatorReplica, ReduceSinkDesc, SinkReplica } from '../replicas.js';
import type { ExchangeBuffer } from '../shuffle/exchange.js';

/**
 * How a scan is shared out. The calling thread and its helpers each run their own copy of the pipeline's operators, and
 * take morsels of the table from one counter until none are left. Helpers send back either each morsel's rows, which
 * the caller puts in order, or at the end their part of an aggregation or a shuffle.
 *
 * Tests force threads on for small tables with `engineOf(db).sharing = EAGER_SHARING`.
 */
export interface Sharing {
  /** A smaller scan stays on the calling thread, and fewer rows or groups are not shuffled. */
  readonly minRows: number;
  readonly morselRows: number;
  /** Whether to wait for the helpers and leave them the first morsel, where normally whoever is ready takes the work. */
  readonly isEager: boolean;
}

export const DEFAULT_SHARING: Sharing = { minRows: 250_000, morselRows: 32_768, isEager: false };
export const EAGER_SHARING: Sharing = { minRows: 1, morselRows: 3, isEager: true };

/** The slots of a job's shared counters. Two more follow for each helper: its state, and the kilobytes that it holds. */
export const NEXT_MORSEL = 0;
/** Helpers take no morsel from this one on, so that a slow reader does not make results pile up. */
export const MORSEL_LIMIT = 1;
export const STOPPED = 2;

export function stateSlot(helper: number): number {
  return 3 + 2 * helper;
}

export function memorySlot(helper: number): number {
  return 4 + 2 * helper;
}

/** A helper joins once it is ready. One that is not ready when the work runs out is dismissed, and never waited for. */
export const INVITED = 0;
export const JOINED = 1;
export const DISMISSED = 2;

export interface Slice {
  readonly chunk: number;
  readonly from: number;
  readonly to: number;
}

/** The rows that a thread takes at a time. */
export type Morsel = readonly Slice[];

export interface Task {
  readonly chunks: readonly Chunk[];
  readonly morsels: readonly Morsel[];
  readonly operators: readonly OperatorReplica[];
  /** Each thread puts all its morsels into one copy of this, which it hands over at the end. */
  readonly sink?: SinkReplica | { readonly desc: ReduceSinkDesc; readonly layout: readonly Column[] };
  /** Each morsel goes into a copy of its own, whose results are sent in its place. */
  readonly reducer?: SinkReplica;
  /** The buffer that the task reads or writes. */
  readonly exchange?: ExchangeBuffer;
}

export interface Job extends Task {
  readonly helper: number;
  readonly counters: Int32Array;
  /** The dictionaries in all of the above. Replies refer to them by position, so the caller gets its own objects back. */
  readonly dictionaries: readonly TextVector[];
  readonly batchSize: number;
  readonly predicateOrder: PredicateOrder;
  readonly memoryLimit: number;
  /** Whether the statement has a timeout. */
  readonly isTimed: boolean;
}

export interface SentError {
  readonly code: ErrorCode;
  readonly message: string;
  readonly span?: Span;
}

export type Reply =
  | { readonly kind: 'rows'; readonly morsel: number; readonly chunk: Chunk }
  | { readonly kind: 'error'; readonly morsel: number; readonly error: SentError }
  /** What each operator, and then the sink, has to hand over. */
  | { readonly kind: 'end'; readonly partials: readonly unknown[] };

/** The caller's end of one helper thread, for one job or for the errands of one scan. */
export interface Helper {
  activity(): Promise<unknown>;
  release(): void;
  start(job: Job): void;
  /** The job's next reply, if one has come. It throws if the thread has died. */
  poll(): Reply | undefined;
}

export interface ThreadPool {
  /** Up to `count` idle helpers. Threads that are missing are started, and are included only if `evenStarting`. */
  lease(count: number, evenStarting: boolean): Helper[];
  /** Notes that so many bytes of tables are gone. A thread holds on to shared memory that it has seen until it ends. */
  forget(bytes: number): void;
}
