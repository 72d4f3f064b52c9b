import { MAX_INT32 } from '../../../core/types/exact.js';
import { copyBytes } from '../../../core/vector/utf8.js';
import { offsetTextVector, type TextVector } from '../../../core/vector/vector.js';
import { expect, viewAs } from '../columnar/decoding.js';
import { BAD_OFFSETS, offsetsOf, packed, type Slice, TOO_LARGE } from './slice.js';

export function offsetText(slice: Slice): TextVector {
  const { offsets, base } = offsetsOf(slice);
  return offsetTextVector(slice.type, slice.array.buffers[1].read(base, offsets[slice.count]), offsets, slice.nulls);
}

/** A value of up to this many bytes lies in its view, after the length. */
const INLINE_BYTES = 12;

/** Views point into several buffers, so their values are copied into one. */
export function viewText(slice: Slice): TextVector {
  const { array, count, nulls, memory } = slice;
  const { bytes: views, width } = packed(slice);
  const words = viewAs(Int32Array, views, count * 4);
  const offsets = memory.allocate(Int32Array, count + 1);
  const sources = new Array<Uint8Array>(array.buffers.length - 1);
  for (let i = 0; i < count; i++) {
    const length = nulls !== null && nulls[i] !== 0 ? 0 : words[4 * i];
    if (length > INLINE_BYTES || length < 0) {
      const index = words[4 * i + 2];
      const start = words[4 * i + 3];
      expect(index >= 0 && index < sources.length, BAD_OFFSETS);
      sources[index] ??= array.buffers[1 + index].read(0);
      expect(length > 0 && start >= 0 && start + length <= sources[index].length, BAD_OFFSETS);
    }
    expect(offsets[i] + length <= MAX_INT32, TOO_LARGE);
    offsets[i + 1] = offsets[i] + length;
  }
  const bytes = memory.allocate(Uint8Array, offsets[count]);
  for (let i = 0; i < count; i++) {
    const length = offsets[i + 1] - offsets[i];
    const source = length > INLINE_BYTES ? sources[words[4 * i + 2]] : views;
    const start = length > INLINE_BYTES ? words[4 * i + 3] : i * width + 4;
    copyBytes(source, start, start + length, bytes, offsets[i]);
  }
  return offsetTextVector(slice.type, bytes, offsets, nulls);
}
