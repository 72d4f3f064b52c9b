import { selectByRange } from '../kernels/select.js';
import type { Allocator } from '../memory/allocator.js';
import { NO_OUTPUT, rowLoop } from './loops.js';
import { narrowed, type Selection } from './selection.js';
import type { NumericArray } from './vector.js';
import { countBits } from './words.js';
import { type NumberRange, rangeOf } from './zone-map.js';

/** A set of whole numbers, indexed by their low bits. A number that shares those with a member passes for one. */
export interface KeyBitmap {
  readonly bits: Int32Array;
  readonly range: NumberRange;
  /** Whether every number in the range is a member, as the keys of a stretch of days are. */
  readonly isFull: boolean;
}

const setMembers = rowLoop('none', ['slot', 'whole'], (key: number, bits: Int32Array) => {
  bits[(key >> 5) & (bits.length - 1)] |= 1 << key;
});

const testMembers = rowLoop(
  'select',
  ['slot', 'whole', 'int'],
  (key: number, bits: Int32Array, wordMask: number) => (bits[(key >> 5) & wordMask] >> key) & 1,
);

function countMembers(bits: Int32Array): number {
  let count = 0;
  for (let word = 0; word < bits.length; word++) count += countBits(bits[word]);
  return count;
}

/** It has at least `bitCount` bits. */
export function bitmapOf(keys: NumericArray, rows: Selection, bitCount: number, memory: Allocator): KeyBitmap {
  const bits = memory.allocate(Int32Array, 2 ** Math.ceil(Math.log2(Math.max(1, bitCount / 32))));
  setMembers(rows, NO_OUTPUT, keys, bits);
  const range = rangeOf(keys, rows);
  const width = range.max - range.min + 1;
  return { bits, range, isFull: width > 0 && width <= rows.length && countMembers(bits) === width };
}

/** The rows whose key is in the bitmap. */
export function selectMembers(bitmap: KeyBitmap, keys: NumericArray, rows: Selection, out: Int32Array): Selection {
  const { bits, range, isFull } = bitmap;
  const count = isFull ? selectByRange(keys, rows, out, range.min, range.max, [0, 1, 0]) : undefined;
  return narrowed(rows, out, count ?? testMembers(rows, out, keys, bits, bits.length - 1));
}
