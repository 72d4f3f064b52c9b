import { SkepError } from './errors.js';
import type { Stream, Work } from './work.js';

/** A heap that overflows ends the process, so a statement fails when it has filled this share. */
const FULL_HEAP = 0.8;
/** A statement that has added less than this share is not to blame, and the rest may be garbage. */
const SIGNIFICANT_GROWTH = 0.05;
const HEAP_CHECK_MILLISECONDS = 5;
/** The heap is looked at sooner when the bytes asked for have grown by this factor. */
const REQUEST_GROWTH = 1.25;
/** Less than this fits in what a full heap has spare. */
const SMALL_REQUEST = 1_000_000;
/** A timer may fire a little early. */
const TIMER_SLACK_MILLISECONDS = 5;
const MAX_TIMER_MILLISECONDS = 2 ** 31 - 1;

/** How full the JavaScript heap would be with so many more bytes in it, where 1 is full. */
export type HeapShare = (moreBytes: number) => number;

/** Decides at each check whether work may go on. */
export interface Guard {
  /** Whether there is a timeout, and so a reason to pay for more checkpoints. */
  readonly isTimed: boolean;
  /** Throws if the work must stop, or if the heap has no room for the bytes that it is about to need. */
  check(bytes?: number): void;
}

function heapIsFull(): SkepError {
  return new SkepError('MEMORY', 'Out of memory: the JavaScript heap is nearly full. See --max-old-space-size.');
}

/** Stops work that is about to fill the JavaScript heap. It measures the heap at every check. */
export class HeapGuard implements Guard {
  readonly isTimed = false;
  private emptiest = 1;

  constructor(private readonly heapShare?: HeapShare) {}

  check(bytes = 0): void {
    if (!this.heapShare) return;
    const share = this.heapShare(0);
    const coming = bytes > 0 ? this.heapShare(bytes) : share;
    this.emptiest = Math.min(this.emptiest, share);
    const grew = share - this.emptiest > SIGNIFICANT_GROWTH || coming - share > 1 - FULL_HEAP;
    if (coming > FULL_HEAP && grew) throw heapIsFull();
  }

  /** Throws if not even an empty heap would hold the bytes. */
  checkTotal(bytes: number): void {
    if (bytes > SMALL_REQUEST && this.heapShare && this.heapShare(bytes) - this.heapShare(0) > FULL_HEAP)
      throw heapIsFull();
  }
}

/** Stops a statement that runs out of time, or that is about to fill the JavaScript heap. */
export class QueryGuard implements Guard {
  private timeout = Number.POSITIVE_INFINITY;
  private deadline = Number.POSITIVE_INFINITY;
  private nextHeapCheck = 0;
  private heap = new HeapGuard();
  private grantedBytes = 0;

  constructor(private readonly heapShare?: HeapShare) {}

  get isTimed(): boolean {
    return Number.isFinite(this.timeout);
  }

  /** Begins to watch the next statement. */
  restart(timeout: number): void {
    const now = performance.now();
    this.timeout = timeout;
    this.deadline = now + timeout;
    this.nextHeapCheck = now + HEAP_CHECK_MILLISECONDS;
    this.heap = new HeapGuard(this.heapShare);
    this.grantedBytes = 0;
  }

  /** Gives back time that was not the statement's. */
  extend(milliseconds: number): void {
    this.deadline += milliseconds;
  }

  /** Waits for the promise, or until the deadline has passed. */
  *waitFor(promise: Promise<unknown>): Work {
    const wait = this.deadline - performance.now() + TIMER_SLACK_MILLISECONDS;
    if (wait > MAX_TIMER_MILLISECONDS) {
      yield promise;
      return;
    }
    let timer: ReturnType<typeof setTimeout> | undefined;
    const alarm = new Promise((resolve) => {
      timer = setTimeout(resolve, wait);
    });
    try {
      yield Promise.race([promise, alarm]);
    } finally {
      clearTimeout(timer);
    }
  }

  check(bytes = 0): void {
    const now = performance.now();
    if (now > this.deadline)
      throw new SkepError('TIMEOUT', `The statement ran past its timeout of ${this.timeout} ms.`);
    if (!this.heapShare || (now < this.nextHeapCheck && bytes <= this.grantedBytes * REQUEST_GROWTH)) return;
    this.nextHeapCheck = now + HEAP_CHECK_MILLISECONDS;
    this.grantedBytes = bytes;
    this.heap.check(bytes);
  }
}

/** The watch of the statement whose code is running. A parameter would have to reach every function's logic. */
let current: Guard | undefined;

/** For long work that cannot pause, such as planning or one call of a function: throws if the statement must stop. */
export function checkInterrupt(): void {
  current?.check();
}

let uncheckedBytes = 0;

/** Before a value is made that may need so many bytes of the heap: throws if there is no room for them. */
export function needHeap(bytes: number): void {
  if (bytes > 0) uncheckedBytes += bytes;
  if (uncheckedBytes <= SMALL_REQUEST) return;
  uncheckedBytes = 0;
  current?.check(bytes);
}

export function hasTimeout(): boolean {
  return current?.isTimed ?? false;
}

/** Runs a function with its checkpoints under the watch. */
export function guarded<Result>(watch: Guard, run: () => Result): Result {
  const outer = current;
  current = watch;
  try {
    return run();
  } finally {
    current = outer;
  }
}

/** The same for a stream. */
export function* underGuard<Item>(stream: Stream<Item>, watch: Guard): Stream<Item> {
  const resume = () => guarded(watch, () => stream.next());
  try {
    for (let step = resume(); !step.done; step = resume()) yield step.value;
  } finally {
    stream.return();
  }
}
