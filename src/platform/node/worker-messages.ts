import type { MessagePort } from 'node:worker_threads';
import type { Job, Reply } from '../../core/exec/scheduler/protocol.js';

export type ToWorker =
  | { readonly kind: 'job'; readonly id: number; readonly worker: number; readonly job: Job }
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
