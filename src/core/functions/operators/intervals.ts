import { Failure } from '../../common/errors.js';
import { type Exact, toExact } from '../../types/exact.js';
import {
  addIntervals,
  intervalOf,
  multiplyInterval,
  negateInterval,
  UNITS,
  type Unit,
  unitNamed,
} from '../../types/interval.js';
import { parseDouble } from '../../types/parse-number.js';
import { fractionToMicros } from '../../types/parse-temporal.js';
import { HALF_EVEN, wholeToExact } from '../../types/rounding.js';
import { BIGINT, DOUBLE, INTERVAL, isInteger, VARCHAR } from '../../types/sql-type.js';
import type { Interval } from '../../types/value.js';
import { resolveCast } from '../cast.js';
import { type Argument, accepts, type ScalarOverload } from '../definition.js';
import { toIntervalFields } from '../interval-fields.js';
import { checkedInterval, overflow } from '../overflow.js';

function wholeUnits(amount: Exact, unit: Unit): Interval | Failure {
  return checkedInterval(multiplyInterval(UNITS[unit], amount));
}

/** Only seconds and milliseconds keep a fraction. */
function fractionalUnits(amount: number, unit: Unit): Interval | Failure {
  const keepsFraction = unit === 'second' || unit === 'millisecond';
  const whole = keepsFraction ? HALF_EVEN.double(amount * Number(UNITS[unit].micros)) : Math.trunc(amount);
  if (!Number.isFinite(whole)) return overflow(String(amount), INTERVAL);
  return wholeUnits(wholeToExact(whole), keepsFraction ? 'microsecond' : unit);
}

function malformed(text: string, units: string): Failure {
  return new Failure('CONVERSION', `Cannot convert '${text}' to INTERVAL ${units.toUpperCase()}.`);
}

function ofUnit(amount: Argument, unit: Unit): ScalarOverload | undefined {
  const result = { returns: INTERVAL, canFail: true };
  if (isInteger(amount.type)) {
    const { months, days, micros } = UNITS[unit];
    return toIntervalFields(
      'interval',
      { ...result, args: [BIGINT], scalar: (count: Exact) => wholeUnits(count, unit) },
      [months, days, Number(micros)].map((size) => ({
        numeric: (count) => count * size + 0,
        bound: (count) => count * size,
      })),
    );
  }
  if (amount.type.id === 'VARCHAR') {
    const scalar = (text: string) => {
      if (/^-?\d{1,19}$/.test(text)) return wholeUnits(toExact(BigInt(text)), unit);
      const count = parseDouble(text);
      return count === undefined ? malformed(text, unit) : fractionalUnits(count, unit);
    };
    return { ...result, args: [VARCHAR], scalar };
  }
  if (!accepts(DOUBLE, amount)) return undefined;
  return { ...result, args: [DOUBLE], scalar: (count: number) => fractionalUnits(count, unit) };
}

/** The fields of a literal such as `'1 02:03:04'`, each with what it looks like after another field. */
const FIELD_SEQUENCES: readonly (readonly [Unit, string])[][] = [
  [
    ['year', ''],
    ['month', '-(0?\\d|1[01])'],
  ],
  [
    ['day', ''],
    ['hour', ' +([01]?\\d|2[0-3])'],
    ['minute', ':([0-5]?\\d)'],
    ['second', ':([0-5]?\\d)'],
  ],
];

function ofUnitRange(from: Unit, to: Unit): ScalarOverload | undefined {
  const sequence = FIELD_SEQUENCES.find((fields) => fields.some(([unit]) => unit === from)) ?? [];
  const units = sequence.map(([unit]) => unit);
  const fields = sequence.slice(units.indexOf(from), units.indexOf(to) + 1);
  if (fields.length < 2) return undefined;
  const laterFields = fields.slice(1).map(([, pattern]) => pattern);
  const pattern = new RegExp(`^([+-]?)(\\d{1,15})${laterFields.join('')}${to === 'second' ? '(?:\\.(\\d+))?' : ''}$`);
  const scalar = (text: string) => {
    const match = pattern.exec(text.trim());
    if (!match) return malformed(text, `${from} to ${to}`);
    const [, sign, ...counts] = match;
    const total = fields
      .map(([unit], index) => multiplyInterval(UNITS[unit], Number(counts[index])))
      .reduce(addIntervals, intervalOf(0, 0, fractionToMicros(counts[fields.length])));
    return checkedInterval(sign === '-' ? negateInterval(total) : total);
  };
  return { args: [VARCHAR], returns: INTERVAL, scalar, canFail: true };
}

/** The overload behind `INTERVAL amount [unit [TO unit]]`. */
export function resolveInterval(
  amount: Argument,
  unit: string | undefined,
  toUnit: string | undefined,
): ScalarOverload | undefined {
  if (unit === undefined) return accepts(VARCHAR, amount) ? resolveCast(VARCHAR, INTERVAL) : undefined;
  const from = unitNamed(unit);
  if (toUnit === undefined) return from && ofUnit(amount, from);
  const to = unitNamed(toUnit);
  return from && to && accepts(VARCHAR, amount) ? ofUnitRange(from, to) : undefined;
}
