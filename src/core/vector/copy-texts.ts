import { rowLoop } from './loops.js';
import { copyBytes, copyWords, viewOf } from './utf8.js';
import type { ListVector, Nulls, TextVector } from './vector.js';

/** From this many bytes on, one call into the platform copies faster than a loop. */
const LONG_TEXT = 96;
const SHARED_ROWS = 1 << 18;
let shared = new Int32Array(0);

const valuesAt = rowLoop('append', ['slot'], (value: number) => value);
const lengthsAt = rowLoop('append', ['slot', 'slot'], (start: number, end: number) => end - start);

/** Where some texts lie in their bytes, or some lists in their elements. It is good until the next call. */
export interface Locations {
  readonly starts: Int32Array;
  readonly lengths: Int32Array;
  readonly total: number;
  /** Each starts where the one before it ends. */
  readonly isOneRun: boolean;
}

function roomFor(count: number): Int32Array {
  if (2 * count <= shared.length) return shared;
  const room = new Int32Array(4 * count);
  if (count <= SHARED_ROWS) shared = room;
  return room;
}

/** The values at `indices`, which with `codes` are rows of a dictionary over `source`. A NULL is empty. */
export function locateRanges(
  source: TextVector | ListVector,
  indices: Int32Array,
  codes: Int32Array | null,
  nulls: Nulls,
): Locations {
  const count = indices.length;
  const room = roomFor(count);
  const [starts, lengths] = [room.subarray(0, count), room.subarray(count, 2 * count)];
  if (codes) valuesAt(indices, starts, codes);
  // The code under a NULL may be anything.
  if (codes && nulls) for (let k = 0; k < count; k++) starts[k] &= nulls[indices[k]] - 1;
  const places = codes ? starts : indices;
  lengthsAt(places, lengths, source.starts, source.ends);
  valuesAt(places, starts, source.starts);
  if (nulls) for (let k = 0; k < count; k++) lengths[k] &= nulls[indices[k]] - 1;
  let total = 0;
  let gaps = 0;
  for (let k = 0, first = starts[0]; k < count; k++) {
    gaps |= (starts[k] - first) ^ total;
    total += lengths[k];
  }
  return { starts, lengths, total, isOneRun: gaps === 0 && total > 0 };
}

/** Copies the value at each of `starts` to its place between two of `offsets`. */
export function copyTexts(source: Uint8Array, starts: Int32Array, target: Uint8Array, offsets: Int32Array): void {
  const [from, to] = [viewOf(source), viewOf(target)];
  for (let k = 0; k < starts.length; k++) {
    const start = starts[k];
    const length = offsets[k + 1] - offsets[k];
    if (length > LONG_TEXT) copyBytes(source, start, start + length, target, offsets[k]);
    else copyWords(from, start, start + length, to, offsets[k]);
  }
}
