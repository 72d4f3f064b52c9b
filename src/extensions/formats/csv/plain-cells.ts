/**
 * Fast paths that parse a column's cells straight from their bytes. Each takes only the canonical form of its type and
 * writes NaN for any other cell, which then goes through `CellParser.parse`.
 */
import { daysFromCivil, daysInMonth } from '../../../core/types/calendar.js';
import { MAX_SAFE } from '../../../core/types/exact.js';
import { MICROS_PER_SECOND } from '../../../core/types/timestamp.js';
import { MICROS_PER_DAY } from '../../../core/types/value.js';
import { SPACE } from './records.js';
import type { Cells } from './rows.js';

export type Spans = Pick<Cells, 'bytes' | 'starts' | 'ends' | 'size'>;

export type PlainLoop = (cells: Cells, values: Float64Array) => void;

const ZERO = 0x30;
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const COLON = 0x3a;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
const LETTER_E = 0x65;
const LOWER_CASE = 0x20;
const NOT_PLAIN = Number.NaN;

/** Every power of ten that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Whole numbers of at most `limit`, which must be a safe integer. */
export function readIntegers({ bytes, starts, ends, size }: Spans, values: Float64Array, limit: number): void {
  for (let row = 0; row < size; row++) {
    const end = ends[row];
    const isNegative = bytes[starts[row]] === MINUS;
    const first = isNegative ? starts[row] + 1 : starts[row];
    let value = 0;
    let at = first;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 > 9) break;
      value = value * 10 + digit;
    }
    const isPlain = at === end && end > first && value <= limit && (end === first + 1 || bytes[first] !== ZERO);
    if (isPlain) values[row] = isNegative ? 0 - value : value;
    else values[row] = NOT_PLAIN;
  }
}

const SPLITTER = 2 ** 27 + 1;

/** What rounding took from `product`, exactly, by Dekker's splitting of each factor into halves. */
function productError(left: number, right: number, product: number): number {
  const leftHigh = SPLITTER * left - (SPLITTER * left - left);
  const rightHigh = SPLITTER * right - (SPLITTER * right - right);
  const leftLow = left - leftHigh;
  const rightLow = right - rightHigh;
  return leftHigh * rightHigh - product + leftHigh * rightLow + leftLow * rightHigh + leftLow * rightLow;
}

/**
 * The nearest double to a fraction of up to 19 digits, as programs print them, by double-double arithmetic. A scan of
 * 500,000 random doubles takes 60 ms with this, and 230 ms when they go through `CellParser.parse`.
 */
function longFraction(bytes: Uint8Array, first: number, paddedEnd: number, markAt: number, exponent: number): number {
  let end = paddedEnd;
  let places = end - markAt - 1 - exponent;
  for (; places > 0 && bytes[end - 1] === ZERO; places--) end--;
  if (!(places >= 0 && places < POWERS_OF_TEN.length)) return NOT_PLAIN;
  let head = 0;
  let tail = 0;
  let tailScale = 1;
  for (let at = first; at < end; at++) {
    if (at === markAt) continue;
    if (head < 1e14) {
      head = head * 10 + (bytes[at] - ZERO);
    } else {
      tail = tail * 10 + (bytes[at] - ZERO);
      tailScale *= 10;
    }
  }
  if (tailScale > 1e4) return NOT_PLAIN;
  const high = head * tailScale;
  const low = productError(head, tailScale, high) + tail;
  const divisor = POWERS_OF_TEN[places];
  const quotient = high / divisor;
  const product = quotient * divisor;
  const correction = (high - product - productError(quotient, divisor, product) + low) / divisor;
  // The correction is itself rounded, which matters only when the sum is all but halfway between two doubles.
  const nearest = quotient + correction * (1 + 1e-12);
  if (nearest !== quotient + correction * (1 - 1e-12)) return NOT_PLAIN;
  // An 18th or 19th digit that is not the double's own may call for a warning.
  const errorInLastPlace = Math.abs(quotient - nearest + correction) * divisor;
  return tailScale > 100 && errorInLastPlace >= 0.5 ? NOT_PLAIN : nearest;
}

/** An exponent as C prints it, such as `e-05`. */
function readExponent(bytes: Uint8Array, at: number, end: number): number {
  if (end - at !== 'e+00'.length || (bytes[at] | LOWER_CASE) !== LETTER_E) return NOT_PLAIN;
  const size = twoDigits(bytes, at + 2);
  if (size < 0) return NOT_PLAIN;
  if (bytes[at + 1] === PLUS) return size;
  return bytes[at + 1] === MINUS ? -size : NOT_PLAIN;
}

/** In place of a scale: the cells are read as doubles. */
export const FLOATING = -1;

/** Digits around a decimal mark, as doubles or as unscaled decimals of at most `limit`. */
export function readFractions(cells: Spans, values: Float64Array, mark: number, scale: number, limit: number): void {
  const { bytes, starts, ends, size } = cells;
  for (let row = 0; row < size; row++) {
    const end = ends[row];
    const isNegative = bytes[starts[row]] === MINUS;
    const first = isNegative ? starts[row] + 1 : starts[row];
    let digits = 0;
    let markAt = end;
    let at = first;
    for (; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 <= 9) digits = digits * 10 + digit;
      else if (digit === mark - ZERO && markAt === end) markAt = at;
      else break;
    }
    const places = markAt === end ? 0 : end - markAt - 1;
    let value = NOT_PLAIN;
    if (
      at === end &&
      markAt > first &&
      places < POWERS_OF_TEN.length &&
      (markAt === first + 1 || bytes[first] !== ZERO)
    ) {
      if (scale === FLOATING) {
        // While both operands are exact, their quotient is the nearest double.
        if (digits <= MAX_SAFE) value = digits / POWERS_OF_TEN[places];
        else if (places > 0) value = longFraction(bytes, first, end, markAt, 0);
        if (isNegative) value = -value;
      } else if (places <= scale && scale - places < POWERS_OF_TEN.length) {
        digits *= POWERS_OF_TEN[scale - places];
        if (digits <= limit) value = isNegative ? 0 - digits : digits;
      }
    } else if (at < end && scale === FLOATING && markAt === first + 1) {
      value = longFraction(bytes, first, at, markAt, readExponent(bytes, at, end));
      if (isNegative) value = -value;
    }
    values[row] = value;
  }
}

/** How many digits a number has from its first that is not zero to its exponent. */
export function leadingDigits({ bytes, starts, ends }: Cells, row: number): number {
  let count = 0;
  for (let at = starts[row]; at < ends[row] && (bytes[at] | LOWER_CASE) !== LETTER_E; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 <= 9 && (digit > 0 || count > 0)) count++;
  }
  return count;
}

/** Two digits as a number, or a large negative one. */
function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? -10_000 : tens * 10 + ones;
}

const DATE_LENGTH = 'YYYY-MM-DD'.length;
const CLOCK_LENGTH = 'HH:MM:SS'.length;
const ZONE_LENGTH = '+HH:MM'.length;
const TIMESTAMP_LENGTH = 'YYYY-MM-DD HH:MM:SS'.length;

/** A lookup table by `year * 12 + month`, filled on demand. */
const monthStarts = new Int32Array(10_000 * 12 + 1);
const monthLengths = new Uint8Array(monthStarts.length);

function learnMonth(year: number, month: number): void {
  monthStarts[year * 12 + month] = daysFromCivil(year, month, 1);
  monthLengths[year * 12 + month] = daysInMonth(year, month);
}

function readDay(bytes: Uint8Array, at: number): number {
  const year = twoDigits(bytes, at) * 100 + twoDigits(bytes, at + 2);
  const month = twoDigits(bytes, at + 5);
  const day = twoDigits(bytes, at + 8);
  if (bytes[at + 4] !== MINUS || bytes[at + 7] !== MINUS || year < 1 || (month - 1) >>> 0 > 11) return NOT_PLAIN;
  const index = year * 12 + month;
  if (monthLengths[index] === 0) learnMonth(year, month);
  return day >= 1 && day <= monthLengths[index] ? monthStarts[index] + day - 1 : NOT_PLAIN;
}

export function readDates({ bytes, starts, ends, size }: Spans, values: Float64Array): void {
  for (let row = 0; row < size; row++) {
    values[row] = ends[row] - starts[row] === DATE_LENGTH ? readDay(bytes, starts[row]) : NOT_PLAIN;
  }
}

/** `HH:MM:SS` and up to six decimal places, in microseconds. */
function readClock(bytes: Uint8Array, start: number, end: number): number {
  const hour = twoDigits(bytes, start);
  const minute = twoDigits(bytes, start + 3);
  const second = twoDigits(bytes, start + 6);
  if (bytes[start + 2] !== COLON || bytes[start + 5] !== COLON) return NOT_PLAIN;
  if (hour >>> 0 > 23 || minute >>> 0 > 59 || second >>> 0 > 59) return NOT_PLAIN;
  const micros = (hour * 3600 + minute * 60 + second) * MICROS_PER_SECOND;
  if (end === start + 8) return micros;
  const places = end - start - 9;
  if (bytes[start + 8] !== POINT || places < 1 || places > 6) return NOT_PLAIN;
  let fraction = 0;
  for (let at = start + 9; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return NOT_PLAIN;
    fraction = fraction * 10 + digit;
  }
  return micros + fraction * POWERS_OF_TEN[6 - places];
}

export function readTimes({ bytes, starts, ends, size }: Spans, values: Float64Array): void {
  for (let row = 0; row < size; row++) {
    values[row] = ends[row] - starts[row] >= CLOCK_LENGTH ? readClock(bytes, starts[row], ends[row]) : NOT_PLAIN;
  }
}

/** A zone such as `+02:00`, in microseconds ahead of UTC. */
function readZone(bytes: Uint8Array, at: number): number {
  const hours = twoDigits(bytes, at + 1);
  const minutes = twoDigits(bytes, at + 4);
  if (bytes[at + 3] !== COLON || hours >>> 0 > 23 || minutes >>> 0 > 59) return NOT_PLAIN;
  return (bytes[at] === MINUS ? -60 : 60) * (hours * 60 + minutes) * MICROS_PER_SECOND;
}

export function readTimestamps({ bytes, starts, ends, size }: Spans, values: Float64Array): void {
  for (let row = 0; row < size; row++) {
    const start = starts[row];
    let micros = NOT_PLAIN;
    if (ends[row] - start >= TIMESTAMP_LENGTH) {
      const zoneAt = ends[row] - ZONE_LENGTH;
      const hasZone = zoneAt >= start + TIMESTAMP_LENGTH && (bytes[zoneAt] === PLUS || bytes[zoneAt] === MINUS);
      const end = hasZone ? zoneAt : ends[row] - (bytes[ends[row] - 1] === LETTER_Z ? 1 : 0);
      const separator = bytes[start + DATE_LENGTH];
      if (separator === SPACE || separator === LETTER_T) {
        const clock = readClock(bytes, start + DATE_LENGTH + 1, end) - (hasZone ? readZone(bytes, zoneAt) : 0);
        micros = readDay(bytes, start) * MICROS_PER_DAY + clock;
      }
    }
    values[row] = Math.abs(micros) <= MAX_SAFE ? micros : NOT_PLAIN;
  }
}

function spells(bytes: Uint8Array, start: number, end: number, word: string): boolean {
  if (end - start !== word.length) return false;
  for (let i = 0; i < word.length; i++) if ((bytes[start + i] | LOWER_CASE) !== word.charCodeAt(i)) return false;
  return true;
}

export function readBooleans({ bytes, starts, ends, size }: Spans, values: Float64Array): void {
  for (let row = 0; row < size; row++) {
    if (spells(bytes, starts[row], ends[row], 'true')) values[row] = 1;
    else values[row] = spells(bytes, starts[row], ends[row], 'false') ? 0 : NOT_PLAIN;
  }
}
