import type { Failure } from '../../common/errors.js';
import { addExact, type Exact, negateExact } from '../../types/exact.js';
import {
  addIntervals,
  DAYS_PER_MONTH,
  intervalOf,
  multiplyInterval,
  negateInterval,
  parseInterval,
} from '../../types/interval.js';
import { parseDate } from '../../types/parse-temporal.js';
import { divideExact, HALF_EVEN, TOWARD_ZERO, wholeToExact } from '../../types/rounding.js';
import {
  BIGINT,
  DATE,
  DOUBLE,
  INTERVAL,
  isInteger,
  isNumber,
  type SqlType,
  TIME,
  TIMESTAMP,
} from '../../types/sql-type.js';
import { addMonths, dayOf, MICROS_PER_SECOND, SECONDS_PER_DAY, timeOf, timestampOf } from '../../types/timestamp.js';
import { type Interval, MICROS_PER_DAY } from '../../types/value.js';
import { withConstant } from '../constant-argument.js';
import type { Argument, ScalarOverload } from '../definition.js';
import { checkedExact, checkedInterval, overflow } from '../overflow.js';

type Sign = 1 | -1;

function isTemporal({ id }: SqlType): boolean {
  return id === 'DATE' || id === 'TIME' || id === 'TIMESTAMP' || id === 'INTERVAL';
}

function signed(interval: Interval, sign: Sign): Interval {
  return sign > 0 ? interval : negateInterval(interval);
}

/** Months go first, then days, then time. */
export function shiftTimestamp(timestamp: Exact, { months, days, micros }: Interval): Exact | Failure {
  const day = months === 0 ? dayOf(timestamp) : addMonths(dayOf(timestamp), months);
  return checkedExact(timestampOf(day + days, addExact(timeOf(timestamp), micros)), TIMESTAMP);
}

function shiftDate(date: number, { months, days }: Interval): Exact | Failure {
  return checkedExact((months === 0 ? date : addMonths(date, months)) + days, DATE);
}

function datePlusDays(sign: Sign): ScalarOverload {
  return {
    args: [DATE, BIGINT],
    returns: DATE,
    scalar: (date: number, days: Exact) => checkedExact(date + sign * Number(days), DATE),
    numeric: sign > 0 ? (date: number, days: number) => date + days : (date: number, days: number) => date - days,
    bound: (date, days) => date + days,
  };
}

function datePlusInterval(constant: Interval | undefined, sign: Sign): ScalarOverload {
  const scalar = (date: number, interval: Interval) => shiftDate(date, signed(interval, sign));
  if (constant?.months !== 0) return { args: [DATE, INTERVAL], returns: DATE, scalar, canFail: true };
  const days = sign * constant.days;
  return withConstant('date + days', 1, INTERVAL, {
    args: [DATE],
    returns: DATE,
    scalar: (date: number) => checkedExact(date + days, DATE),
    numeric: (date: number) => date + days,
    bound: (date) => date + Math.abs(days),
  });
}

function plusInterval(left: SqlType, right: Argument, sign: Sign): ScalarOverload | undefined {
  const constant = right.type.id === 'INTERVAL' ? ((right.constant ?? undefined) as Interval | undefined) : undefined;
  if (left.id === 'DATE' && right.wholeDays && !constant?.micros) return datePlusInterval(constant, sign);
  if (left.id === 'DATE' || left.id === 'TIMESTAMP') {
    const scalar = (timestamp: Exact, interval: Interval) => shiftTimestamp(timestamp, signed(interval, sign));
    return { args: [TIMESTAMP, INTERVAL], returns: TIMESTAMP, scalar, canFail: true };
  }
  if (left.id === 'TIME') {
    const scalar = (time: number, interval: Interval) => timeOf(addExact(time, signed(interval, sign).micros));
    return { args: [TIME, INTERVAL], returns: TIME, scalar };
  }
  if (left.id !== 'INTERVAL') return undefined;
  const scalar = (first: Interval, second: Interval) => checkedInterval(addIntervals(first, signed(second, sign)));
  return { args: [INTERVAL, INTERVAL], returns: INTERVAL, scalar, canFail: true };
}

function shifted(left: Argument, right: Argument, sign: Sign): ScalarOverload | undefined {
  if (right.type.id === 'INTERVAL') return plusInterval(left.type, right, sign);
  if (left.type.id !== 'DATE') return undefined;
  if (isInteger(right.type)) return datePlusDays(sign);
  if (right.type.id !== 'TIME' || sign < 0) return undefined;
  const scalar = (date: number, time: number) => checkedExact(timestampOf(date, time), TIMESTAMP);
  return { args: [DATE, TIME], returns: TIMESTAMP, scalar, canFail: true };
}

function timestampDifference(left: Exact, right: Exact): Interval {
  const micros = addExact(left, negateExact(right));
  const days = Number(divideExact(micros, MICROS_PER_DAY, TOWARD_ZERO));
  return intervalOf(0, days, timestampOf(-days, micros));
}

function difference(left: SqlType, right: SqlType): ScalarOverload | undefined {
  if (left.id === 'DATE' && right.id === 'DATE') {
    const days = (end: number, start: number) => end - start;
    return { args: [DATE, DATE], returns: BIGINT, scalar: days, numeric: days, bound: (end, start) => end + start };
  }
  if (left.id === 'TIME' && right.id === 'TIME') {
    return {
      args: [TIME, TIME],
      returns: INTERVAL,
      scalar: (end: number, start: number) => intervalOf(0, 0, end - start),
    };
  }
  if (![left, right].every(({ id }) => id === 'DATE' || id === 'TIMESTAMP')) return undefined;
  return { args: [TIMESTAMP, TIMESTAMP], returns: INTERVAL, scalar: timestampDifference };
}

function roundToMillionths(value: number): number {
  return HALF_EVEN.double(value * 1e6) / 1e6;
}

/** Scales each field. The fraction of a month spills into days, and that of a day into time. */
function scaleInterval({ months, days, micros }: Interval, scale: (field: number) => number): Interval | Failure {
  const spilledDays = roundToMillionths((scale(months) % 1) * DAYS_PER_MONTH);
  const spilledSeconds = roundToMillionths(((scale(days) % 1) + (spilledDays % 1)) * SECONDS_PER_DAY);
  const newDays = Math.trunc(scale(days)) + Math.trunc(spilledDays) + Math.trunc(spilledSeconds / SECONDS_PER_DAY);
  const newMicros = HALF_EVEN.double(scale(Number(micros)) + (spilledSeconds % SECONDS_PER_DAY) * MICROS_PER_SECOND);
  if (!Number.isFinite(newMicros)) return overflow('The result', INTERVAL);
  return checkedInterval(intervalOf(Math.trunc(scale(months)), newDays, wholeToExact(newMicros)));
}

function scaled(operator: '*' | '/', left: SqlType, right: SqlType): ScalarOverload | undefined {
  if (left.id !== 'INTERVAL' || !isNumber(right)) return undefined;
  if (operator === '*' && isInteger(right)) {
    const scalar = (interval: Interval, factor: Exact) => checkedInterval(multiplyInterval(interval, factor));
    return { args: [INTERVAL, BIGINT], returns: INTERVAL, scalar, canFail: true };
  }
  const multiply = (interval: Interval, factor: number) => scaleInterval(interval, (field) => field * factor);
  const divide = (interval: Interval, divisor: number) =>
    divisor === 0 ? null : scaleInterval(interval, (field) => field / divisor);
  return { args: [INTERVAL, DOUBLE], returns: INTERVAL, scalar: operator === '*' ? multiply : divide, canFail: true };
}

function swapped(overload: ScalarOverload | undefined): ScalarOverload | undefined {
  if (!overload) return undefined;
  const { args, returns, canFail, scalar, numeric, bound } = overload;
  return {
    args: [args[1], args[0]],
    returns,
    canFail,
    scalar: (left: never, right: never) => scalar(right, left),
    numeric: numeric && ((left: never, right: never) => numeric(right, left)),
    bound: bound && ((left, right) => bound(right, left)),
  };
}

/** The type that a bare NULL takes beside a temporal operand, or a quoted literal by the look of its text. */
function inferredType({ constant }: Argument, other: SqlType, operator: string): SqlType {
  if (operator === '*' || operator === '/') return DOUBLE;
  if (typeof constant !== 'string')
    return other.id === 'DATE' && operator === '+' ? BIGINT : operator === '-' ? other : INTERVAL;
  if (other.id === 'DATE' && /^\s*[+-]?\d+\s*$/.test(constant)) return BIGINT;
  if (parseDate(constant) !== undefined) return constant.includes(':') ? TIMESTAMP : DATE;
  return parseInterval(constant) || operator === '+' ? INTERVAL : other;
}

function typed(arg: Argument, other: Argument, operator: string): Argument {
  return arg.untyped || arg.type.id === 'NULL' ? { type: inferredType(arg, other.type, operator) } : arg;
}

/** The overload of an arithmetic operator for dates, times and intervals. */
export function resolveTemporalArithmetic(
  operator: '+' | '-' | '*' | '/',
  args: readonly Argument[],
): ScalarOverload | undefined {
  if (!args.some((arg) => isTemporal(arg.type))) return undefined;
  if (args.length === 1) {
    if (args[0].type.id !== 'INTERVAL') return undefined;
    const scalar = (interval: Interval) => checkedInterval(signed(interval, operator === '-' ? -1 : 1));
    return { args: [INTERVAL], returns: INTERVAL, scalar, canFail: operator === '-' };
  }
  const left = typed(args[0], args[1], operator);
  const right = typed(args[1], args[0], operator);
  switch (operator) {
    case '+':
      return shifted(left, right, 1) ?? swapped(shifted(right, left, 1));
    case '-':
      return shifted(left, right, -1) ?? difference(left.type, right.type);
    case '*':
      return scaled('*', left.type, right.type) ?? swapped(scaled('*', right.type, left.type));
    case '/':
      return scaled('/', left.type, right.type);
  }
}
