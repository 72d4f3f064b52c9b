import { inSlices, type Work } from '../../../common/work.js';
import type { Frames } from '../../../functions/windows/frames.js';
import type { Allocator } from '../../../memory/allocator.js';
import { INTEGER } from '../../../types/sql-type.js';
import { ASCENDING, sortRows } from '../../../vector/sort.js';
import { numericVector } from '../../../vector/vector.js';

/** Follows a stretch of members as it moves from frame to frame. Members come and go only at its two ends. */
export interface Slider {
  enter(member: number, atStart: boolean): void;
  leave(member: number, atStart: boolean): void;
  /** The stretch is now the next frame. */
  arrive(): void;
}

const STEPS_PER_PAUSE = 16_384;

export function* slide({ starts, ends }: Frames, slider: Slider): Work {
  let start = 0;
  let end = 0;
  let frame = 0;
  function step(): void {
    if (start === end) start = end = starts[frame];
    const apart = starts[frame] >= end || ends[frame] <= start;
    if (start < end && (apart || start < starts[frame])) slider.leave(start++, true);
    else if (end > ends[frame]) slider.leave(--end, false);
    else if (start > starts[frame]) slider.enter(--start, true);
    else if (end < ends[frame]) slider.enter(end++, false);
    else {
      slider.arrive();
      frame++;
    }
  }
  while (frame < starts.length) {
    for (let steps = 0; steps < STEPS_PER_PAUSE && frame < starts.length; steps++) step();
    yield;
  }
}

/**
 * The frames in an order that is cheap to slide through. Offsets that vary by row can make the edges jump to and fro.
 * Going by blocks of starts, and by ends within each (Mo's order), then caps the steps at rows times their square root.
 * `frameOfRow` is renumbered in place.
 */
export function* inSlidingOrder(frames: Frames, memberCount: number, memory: Allocator): Work<Frames> {
  const { starts, ends, frameOfRow } = frames;
  const count = starts.length;
  const blockSize = Math.ceil((memberCount + 1) / Math.sqrt(count));
  let steps = 0;
  for (let i = 1; i < count; i++) steps += Math.abs(starts[i] - starts[i - 1]) + Math.abs(ends[i] - ends[i - 1]);
  if (steps <= 2 * memberCount + count * blockSize) return frames;

  const blocks = memory.allocate(Int32Array, count);
  for (let i = 0; i < count; i++) blocks[i] = starts[i] / blockSize;
  const keys = [blocks, ends].map((values) => numericVector(INTEGER, values, null, memberCount));
  const order = yield* sortRows(keys, [ASCENDING, ASCENDING], count, memory);
  const placeOf = memory.allocate(Int32Array, count);
  const sorted = { starts: memory.allocate(Int32Array, count), ends: memory.allocate(Int32Array, count), frameOfRow };
  yield* inSlices(0, count, (from, to) => {
    for (let place = from; place < to; place++) {
      placeOf[order[place]] = place;
      sorted.starts[place] = starts[order[place]];
      sorted.ends[place] = ends[order[place]];
    }
  });
  yield* inSlices(0, frameOfRow.length, (from, to) => {
    for (let row = from; row < to; row++) frameOfRow[row] = placeOf[frameOfRow[row]];
  });
  return sorted;
}
