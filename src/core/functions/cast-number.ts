import type { Failure } from '../common/errors.js';
import {
  boundOfType,
  type Exact,
  exactToDouble,
  fitsType,
  MAX_SAFE,
  multiplyExact,
  powerOfTen,
  rangeOfType,
  toExact,
} from '../types/exact.js';
import { formatValue, shortestFloat } from '../types/format.js';
import { parseExact } from '../types/parse-number.js';
import { divideExact, doublePowerOfTen, HALF_AWAY, HALF_EVEN, TOWARD_ZERO, wholeToExact } from '../types/rounding.js';
import { BIGINT, INTEGER, isFloating, isInteger, type SqlType, scaleOf } from '../types/sql-type.js';
import { relabel } from '../vector/vector.js';
import type { Kernel, ScalarOverload } from './definition.js';
import { overflow } from './overflow.js';

/** A cast without its signature. */
export type Conversion = Omit<ScalarOverload, 'args' | 'returns'>;

const same = <Held>(value: Held): Held => value;

/** A cast that changes nothing in how a value is held. */
export function relabelling(to: SqlType): Conversion {
  const kernel: Kernel = {
    evaluate: ({ columns: [vector] }) => (vector.kind === 'constant' ? undefined : relabel(vector, to, vector.nulls)),
  };
  return { scalar: same, kernel: () => kernel, cost: 0 };
}

export function bitWidth({ id }: SqlType): number {
  if (id === 'TINYINT') return 8;
  if (id === 'SMALLINT') return 16;
  return id === 'INTEGER' ? 32 : 64;
}

/** Keeps the low bits that an integer type has room for, as Java does. */
export function wrapped(value: Exact, type: SqlType): Exact {
  return fitsType(value, type) ? value : toExact(BigInt.asIntN(bitWidth(type), BigInt(value)));
}

function outOfRange(value: Exact, from: SqlType, to: SqlType): Failure {
  return overflow(formatValue(value, from), to);
}

function exactToExact(from: SqlType, to: SqlType, hive: boolean): Conversion {
  const shift = scaleOf(to) - scaleOf(from);
  const factor = toExact(powerOfTen(Math.abs(shift)));
  const step = Number(factor);
  const rounding = hive && isInteger(to) ? TOWARD_ZERO : HALF_AWAY;
  const { narrow } = rounding;
  const convert = (value: Exact) => (shift >= 0 ? multiplyExact(value, factor) : divideExact(value, factor, rounding));
  const { min, max } = rangeOfType(from);
  const alwaysFits = fitsType(convert(min), to) && fitsType(convert(max), to);
  if (alwaysFits && shift === 0) return { ...relabelling(to), numeric: (value: number) => value, bound: same };
  if (hive && isInteger(from) && isInteger(to)) return { scalar: (value: Exact) => wrapped(value, to) };
  const scalar = (value: Exact) => {
    const result = convert(value);
    if (fitsType(result, to)) return result;
    return hive ? null : outOfRange(value, from, to);
  };
  // A bound past the type would declare an overflow, which Hive's cast turns into NULL.
  if (hive && !alwaysFits) return { scalar };
  if (shift >= 0) {
    const limit = alwaysFits ? boundOfType(to) : Number.POSITIVE_INFINITY;
    const wideFactor = powerOfTen(shift);
    // Comparing decimals of two scales takes this cast, and often passes 2^53.
    const unchecked = (value: Exact) =>
      typeof value === 'number' && Math.abs(value * step) <= MAX_SAFE ? value * step : BigInt(value) * wideFactor;
    return {
      scalar: alwaysFits ? unchecked : scalar,
      numeric: (value: number) => value * step,
      bound: (size) => Math.min(size * step, limit),
    };
  }
  const bound = (size: number) => Math.ceil(size / step);
  // Past 2^53 a bound is too coarse to show the overflow of a carry, as from 99.95 to 100.0.
  const canFail = !alwaysFits && bound(Number(max)) <= boundOfType(to);
  return { scalar, numeric: (value: number) => narrow(value, step), bound, canFail };
}

function exactToFloating(from: SqlType, to: SqlType): Conversion {
  const scale = scaleOf(from);
  if (to.id === 'FLOAT') return { scalar: (value: Exact) => Math.fround(exactToDouble(value, scale)) };
  const scalar = (value: Exact) => exactToDouble(value, scale);
  const divisor = doublePowerOfTen(scale);
  return scale <= 22 ? { scalar, numeric: (value: number) => value / divisor } : { scalar };
}

function floatingToExact(from: SqlType, to: SqlType): Conversion {
  const factor = doublePowerOfTen(scaleOf(to));
  const round = (isInteger(to) ? HALF_EVEN : HALF_AWAY).double;
  const scalar = (value: number) => {
    const whole = round(value * factor);
    return Number.isFinite(whole) && fitsType(whole, to) ? wholeToExact(whole) : outOfRange(value, from, to);
  };
  return { scalar, canFail: true };
}

/** Java stops at the ends of INTEGER or BIGINT, and Hive makes a decimal from the digits that a double prints. */
function hiveFloatingToExact(from: SqlType, to: SqlType): Conversion {
  const { min, max } = rangeOfType(to.id === 'BIGINT' ? BIGINT : INTEGER);
  const toInteger = (value: number) => {
    if (value <= min || value >= max) return wrapped(value < 0 ? min : max, to);
    return Number.isNaN(value) ? 0 : wrapped(wholeToExact(Math.trunc(value)), to);
  };
  const toDecimal = (value: number) => {
    const result = parseExact(String(from.id === 'FLOAT' ? shortestFloat(value) : value), scaleOf(to));
    return result !== undefined && fitsType(result, to) ? result : null;
  };
  return { scalar: isInteger(to) ? toInteger : toDecimal };
}

function doubleToFloat(from: SqlType, to: SqlType, hive: boolean): Conversion {
  if (hive) return { scalar: (value: number) => Math.fround(value) };
  const scalar = (value: number) => {
    const result = Math.fround(value);
    return Number.isFinite(result) || !Number.isFinite(value) ? result : outOfRange(value, from, to);
  };
  return { scalar, canFail: true };
}

/** The cast between two different types of number. */
export function numberConversion(from: SqlType, to: SqlType, hive: boolean): Conversion {
  if (!isFloating(from)) return isFloating(to) ? exactToFloating(from, to) : exactToExact(from, to, hive);
  if (isFloating(to)) return to.id === 'DOUBLE' ? relabelling(to) : doubleToFloat(from, to, hive);
  return hive ? hiveFloatingToExact(from, to) : floatingToExact(from, to);
}
