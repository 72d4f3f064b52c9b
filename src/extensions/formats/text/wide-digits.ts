import { WORD_RANGE } from '../../../core/vector/words.js';

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
/** A word times this, plus a carry, is still exact in a double. */
const GROUP_SCALE = 1e6;

function multiplyAdd(words: Int32Array, at: number, width: number, factor: number, addend: number): void {
  for (let k = 0, carry = addend; k < width; k++) {
    const sum = (words[at + k] >>> 0) * factor + carry;
    carry = Math.floor(sum / WORD_RANGE);
    words[at + k] = sum - carry * WORD_RANGE;
  }
}

function negate(words: Int32Array, at: number, width: number): void {
  for (let k = 0; k < width; k++) words[at + k] = ~words[at + k];
  multiplyAdd(words, at, width, 1, 1);
}

/** Room for the unscaled values of a DECIMAL or a BIGINT. Any number of `precision` digits must fit it unsigned. */
export interface WideColumn {
  readonly words: Int32Array;
  readonly width: number;
  readonly precision: number;
  readonly scale: number;
  /** The decimal mark, if it is not a point. */
  readonly mark?: number;
}

/** Reads digits with an optional sign and point, with no BigInt. False if they are anything else, or do not fit exactly. */
export function readWideDigits(
  bytes: Uint8Array,
  start: number,
  end: number,
  column: WideColumn,
  row: number,
): boolean {
  const { words, width, precision, scale, mark = POINT } = column;
  const first = bytes[start] === MINUS ? start + 1 : start;
  let point = first;
  while (point < end && bytes[point] !== mark) point++;
  const wholeDigits = point - first - (bytes[first] === ZERO ? 1 : 0);
  if (point === first || wholeDigits > precision - scale || end - point - 1 > scale) return false;

  const at = row * width;
  for (let k = 0; k < width; k++) words[at + k] = 0;
  let group = 0;
  let factor = 1;
  for (let i = first; i <= point + scale; i++) {
    if (i === point) continue;
    const digit = i < end ? bytes[i] - ZERO : 0;
    if (digit >>> 0 > 9) return false;
    group = group * 10 + digit;
    factor *= 10;
    if (factor < GROUP_SCALE) continue;
    multiplyAdd(words, at, width, factor, group);
    group = 0;
    factor = 1;
  }
  multiplyAdd(words, at, width, factor, group);
  if (words[at + width - 1] < 0) return false;
  if (first > start) negate(words, at, width);
  return true;
}
