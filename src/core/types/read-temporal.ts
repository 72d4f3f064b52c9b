import { daysFromCivil, daysInMonth } from './calendar.js';
import { MAX_SAFE } from './exact.js';
import { MICROS_PER_SECOND } from './timestamp.js';
import { MICROS_PER_DAY } from './value.js';

// Reads the canonical forms of dates and timestamps straight from bytes. Any other text gives NaN.

const SPACE = 0x20;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const LETTER_T = 0x54;
const LETTER_Z = 0x5a;
const NOT_PLAIN = Number.NaN;
/** By the number of decimal places. */
const MICROS_PER_UNIT = Int32Array.of(1e6, 1e5, 1e4, 1e3, 100, 10, 1);

/** Two digits as a number, or a large negative one. */
function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? -10_000 : tens * 10 + ones;
}

const DATE_LENGTH = 'YYYY-MM-DD'.length;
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

export function readDate(bytes: Uint8Array, start: number, end: number): number {
  return end - start === DATE_LENGTH ? readDay(bytes, start) : NOT_PLAIN;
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
  return micros + fraction * MICROS_PER_UNIT[places];
}

export function readTimestamp(bytes: Uint8Array, start: number, end: number): number {
  const separator = end - start >= TIMESTAMP_LENGTH ? bytes[start + DATE_LENGTH] : 0;
  if (separator !== SPACE && separator !== LETTER_T) return NOT_PLAIN;
  const clockEnd = bytes[end - 1] === LETTER_Z ? end - 1 : end;
  const micros = readDay(bytes, start) * MICROS_PER_DAY + readClock(bytes, start + DATE_LENGTH + 1, clockEnd);
  return Math.abs(micros) <= MAX_SAFE ? micros : NOT_PLAIN;
}
