/*
 * Sending a large table's vectors to a worker takes longer than many a scan of them, although their memory is shared. So
 * a worker keeps those that it has been sent, and later jobs name them by number.
 */
import type { Job } from '../../core/exec/scheduler/protocol.js';
import type { JobWork } from '../../core/exec/tasks.js';
import type { Vector } from '../../core/vector/vector.js';

/** A database that is never closed tells no one that its tables have gone. */
const KEPT_MILLISECONDS = 10_000;

/** A job whose resident chunks have numbers in place of their vectors. */
export interface PackedJob {
  readonly job: Job;
  /** The vectors that take the numbers from `firstNumber` on. */
  readonly added: readonly Vector[];
  readonly firstNumber: number;
}

function mapColumns(job: Job, map: (column: never) => unknown): Job {
  const work = job.work as JobWork;
  if (work.kind !== 'pipeline' || work.data.kind !== 'chunks' || !work.data.isResident) return job;
  const chunks = work.data.chunks.map(({ columns, size }) => ({ columns: (columns as never[]).map(map), size }));
  return { ...job, work: { ...work, data: { ...work.data, chunks } } };
}

/** The calling thread's record of what one worker keeps. */
export class SentVectors {
  private numbers = new WeakMap<Vector, number>();
  private count = 0;
  private since = 0;

  pack(whole: Job): PackedJob {
    if (performance.now() > this.since + KEPT_MILLISECONDS) this.clear();
    const added: Vector[] = [];
    const firstNumber = this.count;
    const job = mapColumns(whole, (vector: Vector) => {
      if (!this.numbers.has(vector)) {
        this.numbers.set(vector, this.count++);
        added.push(vector);
      }
      return this.numbers.get(vector);
    });
    return { job, added, firstNumber };
  }

  clear(): void {
    this.numbers = new WeakMap();
    this.count = 0;
    this.since = performance.now();
  }
}

/** On the worker, which keeps the vectors in `kept`. */
export function unpack({ job, added, firstNumber }: PackedJob, kept: Vector[]): Job {
  kept.length = firstNumber;
  for (const vector of added) kept.push(vector);
  return mapColumns(job, (number: number) => kept[number]);
}
