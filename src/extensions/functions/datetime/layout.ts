import { type CivilDate, civilFromDays, daysFromCivil, isLeapYear, isValidDate } from '../../../core/types/calendar.js';
import type { Exact } from '../../../core/types/exact.js';
import { zeroPadded } from '../../../core/types/format.js';
import { fractionToMicros } from '../../../core/types/parse-temporal.js';
import {
  dayOf,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  timeFromClock,
  timeOf,
  timestampOf,
} from '../../../core/types/timestamp.js';
import { DAY_NAMES, MONTH_NAMES } from './extract.js';
import { dayOfYear, isoWeekdayOf, isoWeekOf, isoYearOf, isoYearStart, weekdayOf } from './parts.js';

/** A timestamp taken apart for printing. */
export interface Moment extends CivilDate {
  readonly days: number;
  readonly time: number;
}

function hourOf({ time }: Moment): number {
  return Math.floor(time / MICROS_PER_HOUR);
}

/** The numbers that a pattern can both print and read. */
const NUMBERS = {
  year: ({ year }) => year,
  shortYear: ({ year }) => Math.abs(year) % 100,
  month: ({ month }) => month,
  day: ({ day }) => day,
  dayOfYear: ({ days }) => dayOfYear(days),
  isoYear: ({ days }) => isoYearOf(days),
  isoWeek: ({ days }) => isoWeekOf(days),
  isoWeekday: ({ days }) => isoWeekdayOf(days),
  weekday: ({ days }) => weekdayOf(days),
  hour: hourOf,
  halfDayHour: (moment) => hourOf(moment) % 12 || 12,
  halfDay: (moment) => Math.floor(hourOf(moment) / 12),
  minute: ({ time }) => Math.floor(time / MICROS_PER_MINUTE) % 60,
  second: ({ time }) => Math.floor(time / MICROS_PER_SECOND) % 60,
} satisfies Record<string, (moment: Moment) => number>;

export type NumberName = keyof typeof NUMBERS;

/** What has been read of a text so far. */
type Reading = Partial<Record<NumberName | 'micros' | 'offset', number>>;

/** One piece of a pattern. Without `read` it can only be printed. */
export interface Piece {
  readonly print: (moment: Moment) => string;
  readonly read?: { readonly shape: RegExp; readonly store?: (match: RegExpExecArray, reading: Reading) => void };
}

/** A compiled pattern, in strftime's notation or in Java's. */
export type Layout = readonly Piece[];

/** In reading, any white space matches any other. */
export function literal(text: string): Piece {
  const source = text.replace(/[^\w\s]/g, '\\$&').replace(/\s+/g, '\\s+');
  return { print: () => text, read: { shape: new RegExp(source, 'y') } };
}

export function printOnly(numberOf: (moment: Moment) => number, width: number): Piece {
  return { print: (moment) => zeroPadded(numberOf(moment), width) };
}

export function numberPiece(name: NumberName, width: number, maxDigits: number): Piece {
  const numberOf = NUMBERS[name];
  const print = (moment: Moment) => {
    const value = numberOf(moment);
    return value < 0 ? String(value) : zeroPadded(value, width);
  };
  const store = ([digits]: RegExpExecArray, reading: Reading) => {
    reading[name] = Number(digits);
  };
  return { print, read: { shape: new RegExp(`\\d{1,${maxDigits}}`, 'y'), store } };
}

function namePiece(name: NumberName, fullNames: readonly string[], first: number, length?: number): Piece {
  const names = fullNames.map((full) => full.slice(0, length));
  const store = ([text]: RegExpExecArray, reading: Reading) => {
    reading[name] = first + names.findIndex((candidate) => candidate.toLowerCase() === text.toLowerCase());
  };
  return {
    print: (moment) => names[NUMBERS[name](moment) - first],
    read: { shape: new RegExp(names.join('|'), 'iy'), store },
  };
}

export const monthName = (length?: number): Piece => namePiece('month', MONTH_NAMES, 1, length);
export const dayName = (length?: number): Piece => namePiece('weekday', DAY_NAMES, 0, length);
export const halfDayName = (): Piece => namePiece('halfDay', ['AM', 'PM'], 0);

/** The first digits of the fraction of a second. */
export function fractionPiece(digits: number): Piece {
  const print = ({ time }: Moment) =>
    zeroPadded(time % MICROS_PER_SECOND, 6)
      .padEnd(digits, '0')
      .slice(0, digits);
  const store = ([text]: RegExpExecArray, reading: Reading) => {
    reading.micros = fractionToMicros(text);
  };
  return { print, read: { shape: new RegExp(`\\d{1,${digits}}`, 'y'), store } };
}

/** Prints UTC as given, and reads any offset from it. */
export function zonePiece(utc: string): Piece {
  const store = ([, sign, hours = '0', minutes = '0']: RegExpExecArray, reading: Reading) => {
    reading.offset = (sign === '-' ? -1 : 1) * timeFromClock(Number(hours), Number(minutes), 0);
  };
  return { print: () => utc, read: { shape: /(?:UTC|GMT)?([+-])(\d\d)(?::?(\d\d))?|Z|UTC|GMT/y, store } };
}

/** The week of the year, where week 1 begins on the year's first Sunday (0) or Monday (1). */
export function weekFrom(firstWeekday: number, { days }: Moment): number {
  return Math.floor((dayOfYear(days) + 6 - weekdayOf(days - firstWeekday)) / 7);
}

export function printTimestamp(layout: Layout, timestamp: Exact): string {
  const days = dayOf(timestamp);
  const { year, month, day } = civilFromDays(days);
  const moment = { year, month, day, days, time: timeOf(timestamp) };
  let text = '';
  for (const piece of layout) text += piece.print(moment);
  return text;
}

/** As in POSIX, two-digit years run from 1969 to 2068. */
const FIRST_SHORT_YEAR = 69;

function dateFrom(reading: Reading, defaultYear: number): number | undefined {
  const { shortYear, month = 1, day = 1, dayOfYear: ordinal, isoYear, isoWeek, isoWeekday, weekday } = reading;
  const year =
    reading.year ?? (shortYear === undefined ? defaultYear : shortYear + (shortYear < FIRST_SHORT_YEAR ? 2000 : 1900));
  if ((weekday ?? 0) > 6 || (isoWeekday ?? 1) < 1 || (isoWeekday ?? 1) > 7) return undefined;
  if (reading.day === undefined && (isoYear !== undefined || isoWeek !== undefined)) {
    const week = isoWeek ?? 1;
    const daysIn = (isoWeekday ?? (weekday === 0 ? 7 : weekday) ?? 1) - 1;
    return week >= 1 && week <= 53 ? isoYearStart(isoYear ?? year) + (week - 1) * 7 + daysIn : undefined;
  }
  if (ordinal === undefined) return isValidDate(year, month, day) ? daysFromCivil(year, month, day) : undefined;
  return ordinal >= 1 && ordinal <= (isLeapYear(year) ? 366 : 365)
    ? daysFromCivil(year, 1, 1) + ordinal - 1
    : undefined;
}

function timeFrom({ hour, halfDayHour, halfDay, minute = 0, second = 0, micros = 0 }: Reading): number | undefined {
  const written = halfDayHour ?? hour ?? 0;
  const isHalfDay = halfDayHour !== undefined || halfDay === 0 || (halfDay === 1 && written <= 12);
  if (written > (isHalfDay ? 12 : 23) || minute > 59 || second > 59) return undefined;
  const hours = halfDay === undefined || !isHalfDay ? written : (written % 12) + 12 * halfDay;
  return timeFromClock(hours, minute, second, micros);
}

/** What differs between the two notations in reading. */
export interface ReadRules {
  readonly defaultYear: number;
  readonly allowsTrailingText: boolean;
}

/** The timestamp, in UTC, that a text stands for, or undefined if it does not fit the layout. */
export function readTimestamp(layout: Layout, untrimmed: string, rules: ReadRules): Exact | undefined {
  const text = untrimmed.trim();
  const reading: Reading = {};
  let position = 0;
  for (const { read } of layout) {
    if (!read) return undefined;
    read.shape.lastIndex = position;
    const match = read.shape.exec(text);
    if (!match) return undefined;
    read.store?.(match, reading);
    position += match[0].length;
  }
  if (position < text.length && !rules.allowsTrailingText) return undefined;
  const days = dateFrom(reading, rules.defaultYear);
  const time = timeFrom(reading);
  return days === undefined || time === undefined ? undefined : timestampOf(days, time - (reading.offset ?? 0));
}
