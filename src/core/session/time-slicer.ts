import { cached } from '../common/collections.js';
import type { Platform } from './platform.js';

/** How long queries run, all together, before the event loop gets a turn. */
export const SLICE_MILLISECONDS = 10;
/** A shorter slice would mostly be spent on switching. */
const MIN_SLICE_MILLISECONDS = 2;

/** Shares a thread among all running queries: each turn of the event loop has one slice, and they take those in turn. */
export class TimeSlicer {
  /** Undefined until a query runs in this turn. */
  private sliceEnd: number | undefined;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly nextTurn: () => Promise<unknown>) {}

  get hasWaiting(): boolean {
    return this.waiting.length > 0;
  }

  isOver(now: number): boolean {
    return now > (this.sliceEnd ?? this.startSlice(now));
  }

  /** For a query that has found the slice over: resolves when it has one again. */
  nextSlice(): Promise<void> {
    return new Promise((resume) => this.waiting.push(resume));
  }

  private startSlice(now: number): number {
    this.sliceEnd = now + Math.max(MIN_SLICE_MILLISECONDS, SLICE_MILLISECONDS / (this.waiting.length + 1));
    void this.nextTurn().then(() => {
      const resume = this.waiting.shift();
      this.sliceEnd = undefined;
      if (resume) this.startSlice(performance.now());
      resume?.();
    });
    return this.sliceEnd;
  }
}

const slicers = new WeakMap<Platform['nextTurn'], TimeSlicer>();

export function timeSlicerOf({ nextTurn }: Platform): TimeSlicer {
  return cached(slicers, nextTurn, () => new TimeSlicer(nextTurn));
}
