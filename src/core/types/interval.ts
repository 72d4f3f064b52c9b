import { addExact, type Exact, fitsType, multiplyExact, negateExact, toExact } from './exact.js';
import { fractionToMicros } from './parse-temporal.js';
import { BIGINT, INTEGER } from './sql-type.js';
import { MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND, timeFromClock } from './timestamp.js';
import { type Interval, MICROS_PER_DAY } from './value.js';

export const DAYS_PER_MONTH = 30;

/** Adding zero turns a -0 into 0. */
export function intervalOf(months: number, days: number, micros: Exact): Interval {
  return { months: months + 0, days: days + 0, micros: typeof micros === 'number' ? micros + 0 : micros };
}

export function fitsInterval({ months, days, micros }: Interval): boolean {
  return fitsType(months, INTEGER) && fitsType(days, INTEGER) && fitsType(micros, BIGINT);
}

export function addIntervals(left: Interval, right: Interval): Interval {
  return intervalOf(left.months + right.months, left.days + right.days, addExact(left.micros, right.micros));
}

export function negateInterval({ months, days, micros }: Interval): Interval {
  return intervalOf(-months, -days, negateExact(micros));
}

export function multiplyInterval({ months, days, micros }: Interval, factor: Exact): Interval {
  return intervalOf(months * Number(factor), days * Number(factor), multiplyExact(micros, factor));
}

/** The length of each unit of time. */
export const UNITS = {
  millennium: intervalOf(12_000, 0, 0),
  century: intervalOf(1200, 0, 0),
  decade: intervalOf(120, 0, 0),
  year: intervalOf(12, 0, 0),
  quarter: intervalOf(3, 0, 0),
  month: intervalOf(1, 0, 0),
  week: intervalOf(0, 7, 0),
  day: intervalOf(0, 1, 0),
  hour: intervalOf(0, 0, MICROS_PER_HOUR),
  minute: intervalOf(0, 0, MICROS_PER_MINUTE),
  second: intervalOf(0, 0, MICROS_PER_SECOND),
  millisecond: intervalOf(0, 0, 1000),
  microsecond: intervalOf(0, 0, 1),
} as const;

export type Unit = keyof typeof UNITS;

const OTHER_SPELLINGS: Record<Unit, string> = {
  millennium: 'millennia millenium mil mils',
  century: 'centuries cent c',
  decade: 'dec decs',
  year: 'y yr yrs',
  quarter: '',
  month: 'mon mons',
  week: 'w weekofyear',
  day: 'd dayofmonth',
  hour: 'h hr hrs',
  minute: 'm min mins',
  second: 's sec secs',
  millisecond: 'ms msec msecs msecond mseconds',
  microsecond: 'us usec usecs usecond useconds',
};

const UNITS_BY_NAME = new Map(
  Object.entries(OTHER_SPELLINGS).flatMap(([unit, others]) =>
    `${unit} ${unit}s ${others}`
      .trim()
      .split(' ')
      .map((name) => [name, unit as Unit]),
  ),
);

/** The unit that a word such as `Hours` or `hr` names. */
export function unitNamed(name: string): Unit | undefined {
  return UNITS_BY_NAME.get(name.toLowerCase());
}

const MILLION = 1_000_000;

/** Some millionths of a unit, which spill into the next smaller field. */
function fractionOf(unit: Unit, millionths: number): Interval {
  const { months, days, micros } = UNITS[unit];
  const whole = (count: number) => Math.trunc((count * millionths) / MILLION);
  const spilled = (count: number, size: number) => Math.trunc((((count * millionths) % MILLION) * size) / MILLION);
  if (months > 0) return intervalOf(whole(months), months < 12 ? spilled(months, DAYS_PER_MONTH) : 0, 0);
  return intervalOf(0, whole(days), spilled(days, MICROS_PER_DAY) + whole(Number(micros)));
}

const CLOCK_TERM = /^(\d{1,10}):([0-5]?\d)(?::([0-5]?\d)(?:\.(\d*))?)?(?![\d:.])/;
const UNIT_TERM = /^(\d{1,19})(?:\.(\d*))?\s*([a-z]*)/i;

/** The interval at the start of the text, and the length of its text. A number on its own counts seconds. */
function leadingTerm(text: string, isFirst: boolean): [Interval, number] | undefined {
  const clock = CLOCK_TERM.exec(text);
  if (clock) {
    const [{ length }, hours, minutes, seconds = 0, fraction] = clock;
    const rest = timeFromClock(0, Number(minutes), Number(seconds), fractionToMicros(fraction));
    return [intervalOf(0, 0, addExact(multiplyExact(Number(hours), MICROS_PER_HOUR), rest)), length];
  }
  const match = UNIT_TERM.exec(text);
  if (!match) return undefined;
  const [{ length }, whole, fraction, name] = match;
  const unit = name === '' && isFirst && length === text.length ? 'second' : unitNamed(name);
  if (!unit) return undefined;
  const wholeUnits = multiplyInterval(UNITS[unit], toExact(BigInt(whole)));
  return [addIntervals(wholeUnits, fractionOf(unit, fractionToMicros(fraction))), length];
}

/** Reads terms such as `1 year -2.5 days 03:04:05`, perhaps followed by `ago`. */
export function parseInterval(text: string): Interval | undefined {
  let rest = text.trim().replace(/^@\s*/, '');
  let total: Interval | undefined;
  while (rest !== '' && rest.toLowerCase() !== 'ago') {
    const unsigned = rest.replace(/^[+-]/, '');
    const term = leadingTerm(unsigned, total === undefined);
    if (!term) return undefined;
    const signed = rest.startsWith('-') ? negateInterval(term[0]) : term[0];
    total = total ? addIntervals(total, signed) : signed;
    rest = unsigned.slice(term[1]).trimStart();
  }
  if (total && rest !== '') total = negateInterval(total);
  return total && fitsInterval(total) ? total : undefined;
}
