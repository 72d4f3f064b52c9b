import type { Allocator, Scratch } from '../memory/allocator.js';
import { NO_OUTPUT, rowLoop } from './loops.js';
import type { Selection } from './selection.js';
import { slotsFor } from './selection.js';
import type { IntegralVector, WideVector } from './vector.js';
import { laneFor, numericVector, wideVector, widthFor } from './vector.js';
import type { Width } from './words.js';
import { compareWords, nearestDouble, resizeWords, wordsToDouble, writeNumber } from './words.js';

const widenNumbers = rowLoop(
  'none',
  ['slot', 'whole', 'int', 'row'],
  (value: number, words: Int32Array, width: number, row: number) => writeNumber(words, row * width, width, value),
  2,
);

/** The rows of an integral vector as words of a width that holds them. */
export function wordsOf(
  vector: IntegralVector,
  rows: Selection,
  width: Width,
  scratch: Scratch<Int32Array>,
): Int32Array {
  if (vector.kind === 'wide' && vector.width === width) return vector.words;
  const words = scratch.take(slotsFor(rows) * width);
  if (vector.kind === 'numeric') widenNumbers(rows, NO_OUTPUT, vector.values, words, width);
  else for (const row of rows) resizeWords(vector.words, row * vector.width, vector.width, words, row * width, width);
  return words;
}

/** The rows as doubles, which are exact up to 2^53. */
export function doublesOf({ words, width }: WideVector, rows: Selection, target: Float64Array): Float64Array {
  for (let k = 0; k < rows.length; k++) target[rows[k]] = wordsToDouble(words, rows[k] * width, width);
  return target;
}

/** The smallest and the largest of the rows, of which there must be one, each as its nearest double. */
export function wideRange({ words, width }: WideVector, rows: Selection): { min: number; max: number } {
  let min = rows[0] * width;
  let max = min;
  for (let k = 1; k < rows.length; k++) {
    const at = rows[k] * width;
    if (compareWords(words, at, words, min, width) < 0) min = at;
    else if (compareWords(words, at, words, max, width) > 0) max = at;
  }
  return { min: nearestDouble(words, min, width), max: nearestDouble(words, max, width) };
}

/** A copy of the first `size` rows in the narrowest lane for values that are no larger than `bound`. */
export function narrowWide(vector: WideVector, size: number, bound: number, memory: Allocator): IntegralVector {
  const { type, nulls, words, width } = vector;
  const lane = laneFor(type, bound);
  if (lane !== 'wide') {
    const values = memory.allocate<Int32Array | Float64Array>(lane === 'int32' ? Int32Array : Float64Array, size);
    for (let row = 0; row < size; row++) values[row] = wordsToDouble(words, row * width, 2);
    return numericVector(type, values, nulls, bound);
  }
  const least = Math.min(width, widthFor(type, bound)) as Width;
  const copy = memory.allocate(Int32Array, size * least);
  if (least === width) copy.set(words.subarray(0, copy.length));
  else for (let row = 0; row < size; row++) resizeWords(words, row * width, width, copy, row * least, least);
  return wideVector(type, copy, least, nulls, bound);
}
