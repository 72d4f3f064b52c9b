import { civilFromDays, daysFromCivil, daysInMonth } from './calendar.js';
import { addExact, type Exact, multiplyExact } from './exact.js';
import { MICROS_PER_DAY } from './value.js';

export const MICROS_PER_SECOND = 1_000_000;
export const MICROS_PER_MINUTE = 60_000_000;
export const MICROS_PER_HOUR = 3_600_000_000;
export const SECONDS_PER_DAY = 86_400;

const WIDE_DAY = BigInt(MICROS_PER_DAY);

/** The DATE of a TIMESTAMP. */
export function dayOf(timestamp: Exact): number {
  if (typeof timestamp === 'number') return Math.floor(timestamp / MICROS_PER_DAY);
  return Number(timestamp / WIDE_DAY) - (timestamp % WIDE_DAY < 0n ? 1 : 0);
}

/** The TIME of a TIMESTAMP: microseconds since its midnight. */
export function timeOf(timestamp: Exact): number {
  if (typeof timestamp === 'number') return timestamp - Math.floor(timestamp / MICROS_PER_DAY) * MICROS_PER_DAY;
  return Number(((timestamp % WIDE_DAY) + WIDE_DAY) % WIDE_DAY);
}

/** The TIMESTAMP some microseconds after the start of a day. The caller checks that it fits the type. */
export function timestampOf(days: number, micros: Exact): Exact {
  return addExact(multiplyExact(days, MICROS_PER_DAY), micros);
}

export function timeFromClock(hour: number, minute: number, second: number, micros = 0): number {
  return hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + second * MICROS_PER_SECOND + micros;
}

/** Moves a DATE by months. A day that the new month lacks becomes its last. */
export function addMonths(days: number, months: number): number {
  const { year, month, day } = civilFromDays(days);
  const total = year * 12 + month - 1 + months;
  const newYear = Math.floor(total / 12);
  const newMonth = total - newYear * 12 + 1;
  return daysFromCivil(newYear, newMonth, Math.min(day, daysInMonth(newYear, newMonth)));
}
