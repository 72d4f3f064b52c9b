import type { MessagePort } from 'node:worker_threads';
import type { Reply } from '../../core/exec/scheduler/protocol.js';
import type { PackedJob } from './resident-vectors.js';

export type ToWorker =
  | { readonly kind: 'job'; readonly id: number; readonly worker: number; readonly packed: PackedJob }
  | { readonly kind: 'release'; readonly id: number; readonly mayReuse: boolean }
  | { readonly kind: 'forget'; readonly bytes: number };

export interface FromWorker {
  readonly id: number;
  readonly reply: Reply;
}

export interface WorkerData {
  readonly port: MessagePort;
  /** The worker sets it to 1 once it has loaded. */
  readonly isReady: Int32Array;
}
