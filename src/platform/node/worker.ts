import { setImmediate } from 'node:timers/promises';
import { threadId, workerData } from 'node:worker_threads';
import type { FileLocation, InputFile } from '../../core/catalog/file-format.js';
import type { RemoteSplits, ScanContext, SplitReader } from '../../core/catalog/table-provider.js';
import type { Work } from '../../core/common/work.js';
import type { Job, Reply } from '../../core/exec/scheduler/protocol.js';
import { WorkerJob } from '../../core/exec/scheduler/worker-job.js';
import type { JobWork } from '../../core/exec/tasks.js';
import { noteSharedBytes } from '../../core/memory/buffer-pool.js';
import type { Vector } from '../../core/vector/vector.js';
import { numberDictionariesFor } from '../../core/vector/vector.js';
import { memoryFile } from '../../extensions/formats/io/bytes.js';
import { WORKER_EXTENSIONS } from './extensions.js';
import { regularFile } from './file-system.js';
import { unpack } from './resident-vectors.js';
import type { FromWorker, ToWorker, WorkerData } from './worker-messages.js';

/** How long one job runs before the thread's other jobs, and new messages, get a turn. */
const SLICE_MILLISECONDS = 10;

const { port, isReady } = workerData as WorkerData;
/** Each job's `done` resolves once this thread has left it. */
const jobs = new Map<number, { readonly job: WorkerJob; readonly done: Promise<void> }>();
const residentVectors: Vector[] = [];

function openFile(location: FileLocation): InputFile {
  return 'path' in location ? regularFile(location) : memoryFile(location.name, location.content);
}

function openSplits({ reader, data }: RemoteSplits, context: ScanContext): Work<SplitReader> {
  const open = WORKER_EXTENSIONS.ask(({ splitReaders }) => splitReaders?.[reader]);
  if (!open) throw new Error(`A worker thread has no reader named ${reader}`);
  return open(data as never, { ...context, openFile, openSplits });
}

async function waitForChange(counters: Int32Array, slot: number, value: number): Promise<unknown> {
  return Atomics.waitAsync(counters, slot, value).value;
}

async function drive(work: Work): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MILLISECONDS;
  for (const pause of work) {
    if (!pause && performance.now() < sliceEnd) continue;
    await (pause ?? setImmediate());
    sliceEnd = performance.now() + SLICE_MILLISECONDS;
  }
}

function start({ id, worker, packed }: Extract<ToWorker, { kind: 'job' }>): void {
  const send = (reply: Reply): void => port.postMessage({ id, reply } satisfies FromWorker);
  const job = new WorkerJob(unpack(packed, residentVectors) as Job<JobWork>, worker, {
    functions: WORKER_EXTENSIONS.functions,
    openSplits,
    send,
    waitForChange,
  });
  jobs.set(id, { job, done: drive(job.run()) });
}

async function release({ id, mayReuse }: Extract<ToWorker, { kind: 'release' }>): Promise<void> {
  const entry = jobs.get(id);
  jobs.delete(id);
  await entry?.done;
  entry?.job.release(mayReuse);
}

function forget(bytes: number): void {
  residentVectors.length = 0;
  noteSharedBytes(bytes);
}

numberDictionariesFor(threadId);
port.on('message', (message: ToWorker) => {
  if (message.kind === 'job') start(message);
  else if (message.kind === 'release') void release(message);
  else forget(message.bytes);
});
Atomics.store(isReady, 0, 1);
