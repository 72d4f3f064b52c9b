import { Failure } from '../../../core/common/errors.js';
import { overloads, type ScalarFunction, type ScalarOverload } from '../../../core/functions/definition.js';
import { ofIntervalFields } from '../../../core/functions/interval-fields.js';
import { shiftTimestamp } from '../../../core/functions/operators/temporal-arithmetic.js';
import { checkedExact } from '../../../core/functions/overflow.js';
import { civilFromDays, daysFromCivil } from '../../../core/types/calendar.js';
import { addExact, type Exact, MAX_SAFE, multiplyExact, negateExact } from '../../../core/types/exact.js';
import { intervalOf, negateInterval, UNITS, type Unit } from '../../../core/types/interval.js';
import { DOWN, divideExact, TOWARD_ZERO } from '../../../core/types/rounding.js';
import { DATE, INTERVAL, type SqlType, TIMESTAMP } from '../../../core/types/sql-type.js';
import { dayOf, timeOf, timestampOf } from '../../../core/types/timestamp.js';
import type { Interval } from '../../../core/types/value.js';
import { MICROS_PER_DAY } from '../../../core/types/value.js';
import { define } from '../common/define.js';
import { DayTable } from './day-table.js';
import { byPart } from './extract.js';
import { isoWeekdayOf, isoYearOf, isoYearStart, monthNumberOf, noSuchPart, type Part, unitOf } from './parts.js';

function startOfMonth(monthNumber: number): number {
  const year = Math.floor(monthNumber / 12);
  return daysFromCivil(year, monthNumber - year * 12 + 1, 1);
}

/** The first day of the unit that holds a day. */
export function dayTruncation(unit: Unit): (days: number) => number {
  const { months } = UNITS[unit];
  if (unit === 'week') return (days) => days - isoWeekdayOf(days) + 1;
  if (months === 0) return (days) => days;
  if (months === 1) return (days) => days - civilFromDays(days).day + 1;
  if (months <= 12) return (days) => startOfMonth(Math.floor(monthNumberOf(days) / months) * months);
  const years = months / 12;
  return (days) => daysFromCivil(Math.trunc(civilFromDays(days).year / years) * years, 1, 1);
}

function truncateInterval({ months, days, micros }: Interval, unit: Interval): Interval {
  if (unit.months > 0) return intervalOf(months - (months % unit.months), 0, 0);
  if (unit.days > 0) return intervalOf(months, days - (days % unit.days), 0);
  return intervalOf(months, days, multiplyExact(divideExact(micros, unit.micros, TOWARD_ZERO), unit.micros));
}

export function truncation(part: Part, type: SqlType): ScalarOverload | Failure {
  const unit = unitOf(part);
  if (!unit || type.id === 'TIME') return noSuchPart(part, type);
  if (type.id === 'INTERVAL') {
    return { args: [type], returns: type, scalar: (interval: Interval) => truncateInterval(interval, UNITS[unit]) };
  }
  const step = Number(UNITS[unit].micros);
  const common = { args: [type], returns: TIMESTAMP, canFail: true, cost: 6 };
  if (type.id === 'TIMESTAMP' && step > 0) {
    return {
      ...common,
      scalar: (timestamp: Exact) => checkedExact(addExact(timestamp, -(timeOf(timestamp) % step)), TIMESTAMP),
      numeric: (timestamp: number) => Math.floor(timestamp / step) * step,
      bound: (timestamp) => timestamp + step,
    };
  }
  const firstDays = new DayTable(part === 'isoyear' ? (days) => isoYearStart(isoYearOf(days)) : dayTruncation(unit));
  const longest = (UNITS[unit].months * 31 + UNITS[unit].days) * MICROS_PER_DAY;
  const ofDate = (days: number) => checkedExact(timestampOf(firstDays.get(days), 0), TIMESTAMP);
  if (type.id === 'DATE') {
    return {
      ...common,
      scalar: ofDate,
      numeric: (days: number) => firstDays.get(days) * MICROS_PER_DAY + 0,
      bound: (days) => days * MICROS_PER_DAY + longest,
    };
  }
  return {
    ...common,
    scalar: (timestamp: Exact) => ofDate(dayOf(timestamp)),
    numeric: (timestamp: number) => firstDays.get(dayOf(timestamp)) * MICROS_PER_DAY + 0,
    bound: (timestamp) => timestamp + longest,
  };
}

/** Buckets of months count from January 2000, and others from its first Monday. */
const DEFAULT_ORIGIN = timestampOf(daysFromCivil(2000, 1, 3), 0);

function bucket(width: Interval, timestamp: Exact, origin: Exact = DEFAULT_ORIGIN): Exact | Failure {
  const length = timestampOf(width.days, width.micros);
  if (width.months > 0 && width.days === 0 && width.micros === 0) {
    const first = monthNumberOf(dayOf(origin));
    const count = Math.floor((monthNumberOf(dayOf(timestamp)) - first) / width.months);
    return checkedExact(timestampOf(startOfMonth(first + count * width.months), 0), TIMESTAMP);
  }
  if (width.months !== 0 || length <= 0) {
    return new Failure('ARGUMENT', "A bucket's width must be positive, and either whole months or free of months.");
  }
  const count = divideExact(addExact(timestamp, negateExact(origin)), length, DOWN);
  return checkedExact(addExact(origin, multiplyExact(count, length)), TIMESTAMP);
}

function offsetBucket(width: Interval, timestamp: Exact, offset: Interval): Exact | Failure {
  const moved = shiftTimestamp(timestamp, negateInterval(offset));
  const start = moved instanceof Failure ? moved : bucket(width, moved);
  return start instanceof Failure ? start : shiftTimestamp(start, offset);
}

/** `bucket` with its width given as fields. A width of days and time, which is the usual one, takes one division. */
function bucketing(args: readonly SqlType[]): ScalarOverload {
  const scalar = (months: number, days: number, micros: Exact, timestamp: Exact, origin: Exact = DEFAULT_ORIGIN) => {
    if (months === 0 && typeof micros === 'number' && typeof timestamp === 'number' && typeof origin === 'number') {
      const length = days * MICROS_PER_DAY + micros;
      const isExact = Math.abs(timestamp) + 2 * Math.abs(origin) + length + Math.abs(micros) <= MAX_SAFE;
      if (length > 0 && isExact) return origin + Math.floor((timestamp - origin) / length) * length;
    }
    return bucket({ months, days, micros }, timestamp, origin);
  };
  return ofIntervalFields('time_bucket', { args, returns: TIMESTAMP, scalar, canFail: true });
}

const bucketOfTimestamp = overloads<ScalarOverload>(
  bucketing([INTERVAL, TIMESTAMP]),
  bucketing([INTERVAL, TIMESTAMP, TIMESTAMP]),
  { args: [INTERVAL, TIMESTAMP, INTERVAL], returns: TIMESTAMP, scalar: offsetBucket, canFail: true },
);

const timeBucket: ScalarFunction['resolve'] = (args) => {
  const overload = bucketOfTimestamp(args);
  if (!overload || args[1].type.id !== 'DATE' || args[2]?.type.id === 'TIMESTAMP') return overload;
  const scalar = (width: Interval, timestamp: Exact, offset?: Interval) => {
    const start = offset ? offsetBucket(width, timestamp, offset) : bucket(width, timestamp);
    return start instanceof Failure ? start : dayOf(start);
  };
  return { args: overload.args, returns: DATE, scalar, canFail: true };
};

export const TRUNCATE_FUNCTIONS: readonly ScalarFunction[] = [
  define(
    'date_trunc(part, date)',
    'The timestamp at which the year, month, week or other part began; or an interval cut to the part.',
    ["date_trunc('month', DATE '2024-02-29')", '2024-02-01 00:00:00'],
    byPart('date_trunc', truncation),
    'datetrunc',
  ),
  define(
    'time_bucket(width, date[, origin | offset])',
    'The start of the bucket that holds the date. Buckets count from 2000-01-03, or 2000-01-01 for months.',
    ["time_bucket(INTERVAL 15 MINUTE, TIMESTAMP '2024-02-29 13:20:00')", '2024-02-29 13:15:00'],
    timeBucket,
  ),
];
