import type { Allocator } from '../../../core/memory/allocator.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import { viewOf } from '../../../core/vector/utf8.js';
import { type Nulls, offsetTextVector, type TextVector } from '../../../core/vector/vector.js';
import { bytesAt, expect } from './decoding.js';

/** The position of the first byte past ASCII, or `end`. */
function skipAscii(view: DataView, start: number, end: number): number {
  let at = start;
  while (at + 8 <= end && ((view.getInt32(at, true) | view.getInt32(at + 4, true)) & 0x80808080) === 0) at += 8;
  while (at < end && view.getUint8(at) < 0x80) at++;
  return at;
}

/** The least code point that needs one, two or three continuation bytes. */
const LEAST_CODE_POINT = [0, 0x80, 0x800, 0x10000];

function isUtf8(view: DataView, start: number, end: number): boolean {
  for (let at = skipAscii(view, start, end); at < end; at = skipAscii(view, at, end)) {
    const lead = view.getUint8(at++);
    const following = Math.clz32(~lead << 24) - 1;
    if (following < 1 || following > 3 || at + following > end) return false;
    let codePoint = lead & (0x3f >> following);
    for (let k = 0; k < following; k++) {
      const byte = view.getUint8(at++);
      if ((byte & 0xc0) !== 0x80) return false;
      codePoint = (codePoint << 6) | (byte & 0x3f);
    }
    if (codePoint < LEAST_CODE_POINT[following] || codePoint > 0x10ffff || codePoint >> 11 === 0x1b) return false;
  }
  return true;
}

/** Gives back a vector whose values lie in ascending order in its bytes, once its VARCHARs are known to be UTF-8. */
export function checkedText(vector: TextVector): TextVector {
  const { type, bytes, starts, ends, nulls } = vector;
  if (type.id !== 'VARCHAR' || starts.length === 0) return vector;
  const view = viewOf(bytes);
  const last = ends[ends.length - 1];
  if (skipAscii(view, starts[0], last) === last) return vector;
  for (let row = 0; row < starts.length; row++) {
    if (nulls === null || nulls[row] === 0) expect(isUtf8(view, starts[row], ends[row]), 'it holds invalid UTF-8');
  }
  return vector;
}

/** `count` values of `width` bytes each, side by side. */
export function fixedWidthText(
  type: SqlType,
  bytes: Uint8Array,
  width: number,
  count: number,
  nulls: Nulls,
  memory: Allocator,
): TextVector {
  const used = bytesAt(bytes, 0, width * count);
  const offsets = memory.allocate(Int32Array, count + 1);
  for (let i = 0; i <= count; i++) offsets[i] = i * width;
  return offsetTextVector(type, used, offsets, nulls);
}
