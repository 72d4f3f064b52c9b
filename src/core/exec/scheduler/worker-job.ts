import type { Warn } from '../../common/errors.js';
import { SkepError } from '../../common/errors.js';
import { underGuard } from '../../common/guard.js';
import type { Work } from '../../common/work.js';
import { isPause } from '../../common/work.js';
import { Allocator } from '../../memory/allocator.js';
import { bytesOfChunk, MAX_CHUNK_BYTES } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import type { TaskContext } from '../context.js';
import { Profile } from '../profile.js';
import type { JobWork } from '../tasks.js';
import { createTask } from '../tasks.js';
import type { Job, Reply, SplitEvent, Task } from './protocol.js';
import {
  INVITED,
  JOINED,
  KILOBYTES,
  MAX_EVENTS_AHEAD,
  NEXT_SPLIT,
  STATE,
  STOPPED,
  sendableError,
  slotOf,
  TAKEN,
} from './protocol.js';

/** What a worker thread has for its jobs. */
export interface WorkerEnvironment extends Pick<TaskContext, 'functions' | 'openSplits'> {
  send(reply: Reply): void;
  /** Resolves once the counter is no longer `value`, and lets the thread's other jobs run meanwhile. */
  waitForChange(counters: Int32Array, slot: number, value: number): Promise<unknown>;
}

/** A worker thread's side of a job. */
export class WorkerJob {
  private readonly memory = new Allocator('a worker thread', undefined, { pooled: true, hasThreads: true });
  private split: number | undefined;
  private sent = 0;
  private idle = 0;

  constructor(
    private readonly job: Job<JobWork>,
    private readonly worker: number,
    private readonly environment: WorkerEnvironment,
  ) {}

  *run(): Work {
    const { counters, settings } = this.job;
    if (Atomics.load(counters, NEXT_SPLIT) >= this.job.splitCount || Atomics.load(counters, STOPPED) !== 0) return;
    const check = (): void => {
      if (Atomics.load(counters, STOPPED) !== 0) throw new SkepError('ABORTED', 'The query has ended.');
    };
    try {
      this.shareMemoryLimit();
      for (const pause of underGuard<never>(this.work(), { isTimed: Number.isFinite(settings.timeout), check })) {
        this.shareMemoryLimit();
        yield pause;
        check();
      }
    } catch (thrown) {
      const error = sendableError(thrown);
      this.environment.send(
        this.split === undefined ? { kind: 'failed', error } : { kind: 'error', split: this.split, error },
      );
    }
  }

  /** After the statement. Until then other threads may read what this one has gathered. */
  release(mayReuse: boolean): void {
    if (!mayReuse) this.memory.abandonBuffers();
    this.memory.close();
  }

  private *work(): Work {
    const { job, environment } = this;
    const started = performance.now();
    const profile = job.isProfiled ? new Profile() : undefined;
    const scratch = this.memory.child();
    const warn: Warn = (message, quota) => {
      if (this.split !== undefined) this.send({ kind: 'warning', split: this.split, message, quota });
    };
    const context = { ...environment, ...job.settings, memory: scratch, profile, warn, progress() {} };
    const task = yield* createTask(job.work, context, this.memory.child(undefined, { shared: true }));
    if (Atomics.compareExchange(job.counters, slotOf(this.worker, STATE), INVITED, JOINED) !== INVITED) return;
    for (;;) {
      yield* this.waitForReader();
      const split = Atomics.add(job.counters, NEXT_SPLIT, 1);
      if (split >= job.splitCount) break;
      this.split = split;
      yield* this.runSplit(task, split);
      this.split = undefined;
      yield;
    }
    const result = task.finish(false);
    const report = profile?.report();
    scratch.close();
    this.shareMemoryLimit();
    environment.send({
      kind: 'finished',
      result,
      milliseconds: performance.now() - started - this.idle,
      profile: report,
    });
  }

  /** Sparse batches are put together, as each message has its price. */
  private *runSplit(task: Task, split: number): Work {
    let builder: ChunkBuilder | undefined;
    const sendRows = (): void => {
      if (builder) this.send({ kind: 'rows', split, chunk: builder.finish() });
      builder = undefined;
    };
    try {
      for (const step of task.run(split)) {
        if (isPause(step)) {
          yield step;
          continue;
        }
        builder ??= new ChunkBuilder(step.columns.map(({ type }) => type));
        builder.append(step);
        if (builder.size >= this.job.settings.batchSize || bytesOfChunk(builder.finish()) > MAX_CHUNK_BYTES) sendRows();
        yield* this.waitForReader();
        yield;
      }
    } finally {
      // The rows before an error may be all that a LIMIT wants.
      sendRows();
    }
    this.send({ kind: 'end', split });
  }

  private send(event: SplitEvent): void {
    this.sent++;
    this.environment.send(event);
  }

  private *waitForReader(): Work {
    const { counters, givesRows } = this.job;
    const slot = slotOf(this.worker, TAKEN);
    for (
      let taken = Atomics.load(counters, slot);
      givesRows && this.sent - taken >= MAX_EVENTS_AHEAD;
      taken = Atomics.load(counters, slot)
    ) {
      if (Atomics.load(counters, STOPPED) !== 0) return;
      this.idle -= performance.now();
      yield this.environment.waitForChange(counters, slot, taken);
      this.idle += performance.now();
    }
  }

  /** Tells the others what this worker holds, and takes as its own limit what they have left. */
  private shareMemoryLimit(): void {
    const { counters, workerCount, memoryLimit } = this.job;
    Atomics.store(counters, slotOf(this.worker, KILOBYTES), this.memory.used / 1024);
    let others = 0;
    for (let worker = 0; worker < workerCount; worker++) {
      if (worker !== this.worker) others += 1024 * Atomics.load(counters, slotOf(worker, KILOBYTES));
    }
    this.memory.limit = memoryLimit - others;
  }
}
