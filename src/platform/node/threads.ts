import { createRequire } from 'node:module';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { SkepError } from '../../core/common/errors.js';
import type { Threads } from '../../core/exec/context.js';
import type { Helper, Job, Reply, ThreadPool } from '../../core/exec/parallel/protocol.js';
import { shareScan } from '../../core/exec/parallel/share-scan.js';
import { WORKER_EXTENSIONS } from './worker-functions.js';

/** An idle thread is let go after this long. Until then it keeps its compiled code, and the shared buffers it has seen. */
const IDLE_MILLISECONDS = 20_000;

/** Threads are replaced once tables of this size have been dropped, so that their memory can be collected. */
const MAX_DROPPED_BYTES = 64e6;

/** A worker thread. It never keeps the process alive by itself. */
class Thread {
  isLeased = false;
  isStale = false;
  /** Only a thread that has been sent a table's columns can keep them from being collected. */
  hasSeenColumns = false;
  private readonly worker: Worker;
  private readonly readyFlag = new Int32Array(new SharedArrayBuffer(4));
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly onExit: (thread: Thread) => void) {
    // The package's own name for the file holds wherever this module has been put, as in the command's bundle.
    const file = createRequire(import.meta.url).resolve('#worker');
    this.worker = new Worker(file, { workerData: this.readyFlag, execArgv: [] });
    // A job learns of the thread's death through its own port.
    this.worker.on('error', () => {});
    this.worker.on('exit', () => onExit(this));
    this.worker.unref();
    this.rest();
  }

  get isReady(): boolean {
    return Atomics.load(this.readyFlag, 0) === 1;
  }

  /** Without a job, errands will come through the port. */
  post(job: Job | undefined, port: MessagePort): void {
    if (job?.chunks.some((chunk) => chunk.columns.length > 0)) this.hasSeenColumns = true;
    this.worker.postMessage({ job, port }, [port]);
  }

  rest(): void {
    this.isLeased = false;
    clearTimeout(this.idleTimer);
    if (this.isStale) this.retire();
    else this.idleTimer = setTimeout(() => this.retire(), IDLE_MILLISECONDS).unref();
  }

  retire(): void {
    this.isStale = true;
    if (this.isLeased) return;
    this.onExit(this);
    void this.worker.terminate();
  }
}

class Lease implements Helper {
  private readonly channel = new MessageChannel();
  private readonly inbox: unknown[] = [];
  private runsErrands = false;
  private isClosed = false;
  private wake: (() => void) | undefined;

  constructor(private readonly thread: Thread) {
    thread.isLeased = true;
    const { port1 } = this.channel;
    port1.on('message', (reply: unknown) => {
      this.inbox.push(reply);
      this.wake?.();
    });
    port1.on('close', () => {
      this.isClosed = true;
      this.wake?.();
    });
    port1.unref();
  }

  start(job: Job): void {
    this.thread.post(job, this.channel.port2);
  }

  send(format: string, input: unknown): void {
    if (!this.runsErrands) this.thread.post(undefined, this.channel.port2);
    this.runsErrands = true;
    this.channel.port1.postMessage({ format, input });
  }

  poll(): Reply | undefined {
    return this.next() as Reply | undefined;
  }

  receive(): { output: unknown } | undefined {
    return this.next() as { output: unknown } | undefined;
  }

  private next(): unknown {
    // The wait is over, even if it was another thread's reply that ended it.
    this.channel.port1.unref();
    const reply = this.inbox.shift() ?? (this.isClosed ? undefined : receiveMessageOnPort(this.channel.port1)?.message);
    if (reply || !this.isClosed) return reply;
    this.thread.retire();
    throw new SkepError('INTERNAL', 'A worker thread stopped in the middle of the query.');
  }

  async activity(): Promise<void> {
    if (this.inbox.length > 0 || this.isClosed) return;
    // Only while a query waits for it does a thread keep the process alive.
    this.channel.port1.ref();
    await new Promise<void>((resolve) => {
      this.wake = resolve;
    });
  }

  release(): void {
    this.channel.port1.close();
    this.thread.rest();
  }
}

class NodeThreadPool implements ThreadPool {
  private readonly threads = new Set<Thread>();
  private canStart = true;
  private droppedBytes = 0;

  lease(count: number, evenStarting: boolean): Helper[] {
    while (this.canStart && this.threads.size < count) this.startThread();
    const idle = [...this.threads].filter((thread) => !thread.isLeased && (evenStarting || thread.isReady));
    return idle.slice(0, count).map((thread) => new Lease(thread));
  }

  forget(bytes: number): void {
    this.droppedBytes += bytes;
    if (this.droppedBytes < MAX_DROPPED_BYTES) return;
    this.droppedBytes = 0;
    for (const thread of this.threads) if (thread.hasSeenColumns) thread.retire();
  }

  /** Where a thread cannot start, queries carry on with the calling one. */
  private startThread(): void {
    const onExit = (thread: Thread): void => {
      if (!thread.isReady && !thread.isStale) this.canStart = false;
      this.threads.delete(thread);
    };
    try {
      this.threads.add(new Thread(onExit));
    } catch {
      this.canStart = false;
    }
  }
}

/** One pool serves every database of the process. */
export const NODE_THREADS: Threads = {
  pool: new NodeThreadPool(),
  functions: () => WORKER_EXTENSIONS.functions,
  shareScan,
};
