import { needHeap } from '../common/guard.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

/** Below this many bytes a plain loop beats a call into the platform. */
const SHORT = 24;

export function encodeText(text: string): Uint8Array {
  return encoder.encode(text);
}

export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  if (end - start <= SHORT) {
    let text = '';
    let i = start;
    while (i < end && bytes[i] < 0x80) text += String.fromCharCode(bytes[i++]);
    if (i === end) return text;
  }
  // A string can take two bytes for each, and whoever asks for it usually makes another.
  needHeap(4 * (end - start));
  return decoder.decode(bytes.subarray(start, end));
}

/** Writes a value at `offset`, where `maxEncodedLength` bytes must be free, and gives the offset after it. */
export function writeText(value: string | Uint8Array, target: Uint8Array, offset: number): number {
  if (typeof value !== 'string') return copyBytes(value, 0, value.length, target, offset);
  if (value.length <= SHORT) {
    let i = 0;
    for (; i < value.length && value.charCodeAt(i) < 0x80; i++) target[offset + i] = value.charCodeAt(i);
    if (i === value.length) return offset + i;
  }
  return offset + encoder.encodeInto(value, target.subarray(offset)).written;
}

export function maxEncodedLength(value: string | Uint8Array): number {
  return typeof value === 'string' ? value.length * 3 : value.length;
}

/** Gives the offset after the copy. */
export function copyBytes(source: Uint8Array, start: number, end: number, target: Uint8Array, offset: number): number {
  if (end - start > 2 * SHORT) target.set(source.subarray(start, end), offset);
  else for (let i = start, j = offset; i < end; i++, j++) target[j] = source[i];
  return offset + end - start;
}

export const WORD = 4;
/** Four words, which may overlap, cover any text from one word up to this long, with no loop whose end is hard to predict. */
export const FOUR_WORDS = 4 * WORD;

/** Where the second of the four starts. The third is as far before the last. */
export function secondWord(length: number): number {
  return (length >> 3) << 2;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** `copyBytes` for a loop over many short texts, which makes its views once. The two ranges must not overlap. */
export function copyWords(source: DataView, start: number, end: number, target: DataView, offset: number): number {
  const length = end - start;
  const last = length - WORD;
  if (last < 0) {
    for (let i = 0; i < length; i++) target.setUint8(offset + i, source.getUint8(start + i));
  } else if (length <= FOUR_WORDS) {
    const inner = secondWord(length);
    const first = source.getInt32(start, true);
    const second = source.getInt32(start + inner, true);
    const third = source.getInt32(start + last - inner, true);
    target.setInt32(offset + last, source.getInt32(start + last, true), true);
    target.setInt32(offset, first, true);
    target.setInt32(offset + inner, second, true);
    target.setInt32(offset + last - inner, third, true);
  } else {
    for (let i = 0; i < last; i += WORD) target.setInt32(offset + i, source.getInt32(start + i, true), true);
    target.setInt32(offset + last, source.getInt32(start + last, true), true);
  }
  return offset + length;
}

/** Byte order, which for UTF-8 is code point order. */
export function compareBytes(
  left: Uint8Array,
  leftStart: number,
  leftEnd: number,
  right: Uint8Array,
  rightStart: number,
  rightEnd: number,
): number {
  const shared = Math.min(leftEnd - leftStart, rightEnd - rightStart);
  for (let i = 0; i < shared; i++) {
    const order = left[leftStart + i] - right[rightStart + i];
    if (order !== 0) return order;
  }
  return leftEnd - leftStart - (rightEnd - rightStart);
}

/** Whether two texts of the given length are the same. */
export function sameBytes(
  left: DataView,
  leftStart: number,
  right: DataView,
  rightStart: number,
  length: number,
): boolean {
  const last = length - WORD;
  if (last < 0) {
    for (let i = 0; i < length; i++) if (left.getUint8(leftStart + i) !== right.getUint8(rightStart + i)) return false;
    return true;
  }
  let difference = left.getInt32(leftStart + last, true) ^ right.getInt32(rightStart + last, true);
  if (length > FOUR_WORDS) {
    for (let i = 0; i < last && difference === 0; i += WORD) {
      difference = left.getInt32(leftStart + i, true) ^ right.getInt32(rightStart + i, true);
    }
  } else {
    const inner = secondWord(length);
    difference |= left.getInt32(leftStart, true) ^ right.getInt32(rightStart, true);
    difference |= left.getInt32(leftStart + inner, true) ^ right.getInt32(rightStart + inner, true);
    difference |= left.getInt32(leftStart + last - inner, true) ^ right.getInt32(rightStart + last - inner, true);
  }
  return difference === 0;
}
