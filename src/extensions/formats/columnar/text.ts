import type { Allocator } from '../../../core/memory/allocator.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import { type Nulls, offsetTextVector, type TextVector } from '../../../core/vector/vector.js';
import { checkUtf8 } from '../text/utf8-check.js';
import { bytesAt, expect } from './decoding.js';

/** One check for all the values: their whole range is UTF-8, and none begins or ends inside a character. */
function isUtf8Range(bytes: Uint8Array, { starts, ends }: TextVector): boolean {
  const last = ends[ends.length - 1];
  const validity = checkUtf8(bytes.subarray(starts[0], last));
  if (validity !== 'utf-8') return validity === 'ascii';
  const isInsideCharacter = (at: number) => at < last && (bytes[at] & 0xc0) === 0x80;
  for (let row = 0; row < starts.length; row++) {
    if (isInsideCharacter(starts[row]) || isInsideCharacter(ends[row])) return false;
  }
  return true;
}

/** A copy of the bytes with zeros for what is not text: Parquet's length prefixes, and whatever lies under a NULL. */
function withoutGaps({ bytes, starts, ends, nulls }: TextVector): Uint8Array {
  const copy = new Uint8Array(bytes.subarray(0, ends[ends.length - 1]));
  for (let row = 0, at = starts[0]; row < starts.length; at = ends[row++]) {
    const gapEnd = nulls !== null && nulls[row] !== 0 ? ends[row] : starts[row];
    while (at < gapEnd) copy[at++] = 0;
  }
  return copy;
}

/** Gives back a vector whose values lie in ascending order in its bytes, once its VARCHARs are known to be UTF-8. */
export function checkedText(vector: TextVector): TextVector {
  if (vector.type.id !== 'VARCHAR' || vector.starts.length === 0) return vector;
  expect(isUtf8Range(vector.bytes, vector) || isUtf8Range(withoutGaps(vector), vector), 'it holds invalid UTF-8');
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
