import type { Allocator } from '../../../core/memory/allocator.js';
import { MAX_INT32 } from '../../../core/types/exact.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import type { Selection } from '../../../core/vector/selection.js';
import type { Nulls } from '../../../core/vector/vector.js';
import { wordsToDouble } from '../../../core/vector/words.js';
import { bytesOf, type Decoding, expandBits, expect, viewAs } from '../columnar/decoding.js';
import type { PackedNumbers } from '../columnar/numbers.js';
import { type ArrowArray, type ArrowBuffer, bufferOf } from './array.js';
import { nameOf, widthOf } from './types.js';

/** Some rows of an array, and the type to read them as. */
export interface Slice extends Decoding {
  readonly array: ArrowArray;
  readonly type: SqlType;
  readonly from: number;
  readonly count: number;
  readonly nulls: Nulls;
}

export const BAD_OFFSETS = 'its offsets are out of order or out of bounds';
export const TOO_LARGE = 'one batch holds over 2 GB of text or elements in a column';

/** A byte for each of `count` bits from bit `first`. `flip` is 1 to invert them. */
export function bitsOf(buffer: ArrowBuffer, first: number, count: number, flip: 0 | 1, memory: Allocator): Uint8Array {
  const shift = first % 8;
  return expandBits(buffer.read((first - shift) / 8, Math.ceil((shift + count) / 8)), shift, count, flip, memory);
}

/** The values of a type that has a `widthOf`. */
export function packed({ array, from, count, nulls }: Slice): PackedNumbers {
  const width = widthOf(array.type) as number;
  return { bytes: array.buffers[0].read(from * width, count * width), width, count, nulls };
}

/** A copy of only the given rows, for a type whose width is whole words. */
export function take(slice: Slice, rows: Selection): Slice {
  const { array, memory } = slice;
  const { bytes, width, count } = packed(slice);
  const stride = width / 4;
  const words = viewAs(Int32Array, bytes, count * stride);
  const taken = memory.allocate(Int32Array, rows.length * stride);
  for (let k = 0, to = 0; k < rows.length; k++) {
    for (let at = rows[k] * stride, end = at + stride; at < end; at++) taken[to++] = words[at];
  }
  const all = slice.nulls;
  const nulls = all && memory.allocate(Uint8Array, rows.length);
  if (all && nulls) for (let k = 0; k < rows.length; k++) nulls[k] = all[rows[k]];
  const buffers = [bufferOf(bytesOf(taken)), ...array.buffers.slice(1)];
  return { ...slice, array: { ...array, buffers }, from: 0, count: rows.length, nulls };
}

function isAscending(offsets: Int32Array): boolean {
  let faults = 0;
  for (let i = 1; i < offsets.length; i++) faults |= offsets[i] | (offsets[i] - offsets[i - 1]);
  return faults >= 0;
}

function rebased(words: Int32Array, base: number, offsets: Int32Array): Int32Array {
  for (let i = 0; i < offsets.length; i++) offsets[i] = words[i] - base;
  return offsets;
}

function rebasedLarge(words: Int32Array, base: number, offsets: Int32Array): Int32Array {
  for (let i = 0; i < offsets.length; i++) {
    const offset = wordsToDouble(words, 2 * i, 2) - base;
    if (offset !== (offset | 0)) expect(false, offset > MAX_INT32 ? TOO_LARGE : BAD_OFFSETS);
    offsets[i] = offset;
  }
  return offsets;
}

/** The slice's offsets into its bytes or its items, counted from `base`, where its first row starts. */
export function offsetsOf({ array, from, count, memory }: Slice): { offsets: Int32Array; base: number } {
  const stride = nameOf(array.type).startsWith('Large') ? 2 : 1;
  const length = (count + 1) * stride;
  const words = viewAs(Int32Array, array.buffers[0].read(4 * from * stride, 4 * length), length);
  const base = wordsToDouble(words, 0, stride);
  const rebase = stride === 2 ? rebasedLarge : rebased;
  const offsets = stride === 1 && base === 0 ? words : rebase(words, base, memory.allocate(Int32Array, count + 1));
  expect(base >= 0 && isAscending(offsets), BAD_OFFSETS);
  return { offsets, base };
}
