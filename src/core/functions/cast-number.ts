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
import { formatValue } from '../types/format.js';
import { divideExact, doublePowerOfTen, HALF_AWAY, HALF_EVEN, type Rounding, wholeToExact } from '../types/rounding.js';
import { isFloating, isInteger, type SqlType, scaleOf } from '../types/sql-type.js';
import { relabel } from '../vector/vector.js';
import { floatingToWide, rescalingRows, wideToFloating } from './cast-wide.js';
import type { Kernel, ScalarOverload } from './definition.js';
import { overflow } from './overflow.js';
import { wideKernel } from './wide-kernel.js';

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

function outOfRange(value: Exact, from: SqlType, to: SqlType): Failure {
  return overflow(formatValue(value, from), to);
}

/** How an exact number goes from one type's scale to another's, and whether every result is in range. */
export function rescaling(
  from: SqlType,
  to: SqlType,
  rounding: Rounding,
): { convert: (value: Exact) => Exact; alwaysFits: boolean } {
  const shift = scaleOf(to) - scaleOf(from);
  const factor = toExact(powerOfTen(Math.abs(shift)));
  const convert = (value: Exact) => (shift >= 0 ? multiplyExact(value, factor) : divideExact(value, factor, rounding));
  const { min, max } = rangeOfType(from);
  return { convert, alwaysFits: fitsType(convert(min), to) && fitsType(convert(max), to) };
}

export function exactToExact(from: SqlType, to: SqlType, rounding: Rounding): Conversion {
  const shift = scaleOf(to) - scaleOf(from);
  const step = Number(powerOfTen(Math.abs(shift)));
  const { narrow } = rounding;
  const { convert, alwaysFits } = rescaling(from, to, rounding);
  if (alwaysFits && shift === 0) return { ...relabelling(to), numeric: (value: number) => value, bound: same };
  const scalar = (value: Exact) => {
    const result = convert(value);
    return fitsType(result, to) ? result : outOfRange(value, from, to);
  };
  const withKernel = (conversion: Conversion): Conversion => ({
    ...conversion,
    kernel: wideKernel('cast', { ...conversion, args: [from], returns: to }, rescalingRows(shift, rounding)),
  });
  if (shift >= 0) {
    const limit = alwaysFits ? boundOfType(to) : Number.POSITIVE_INFINITY;
    const wideFactor = powerOfTen(shift);
    // Comparing decimals of two scales takes this cast, and often passes 2^53.
    const unchecked = (value: Exact) =>
      typeof value === 'number' && Math.abs(value * step) <= MAX_SAFE ? value * step : BigInt(value) * wideFactor;
    return withKernel({
      scalar: alwaysFits ? unchecked : scalar,
      numeric: (value: number) => value * step,
      bound: (size) => Math.min(size * step, limit),
    });
  }
  const bound = (size: number) => Math.ceil(size / step);
  // Past 2^53 a bound is too coarse to show the overflow of a carry, as from 99.95 to 100.0.
  const canFail = !alwaysFits && bound(Number(rangeOfType(from).max)) <= boundOfType(to);
  return withKernel({ scalar, numeric: (value: number) => narrow(value, step), bound, canFail });
}

function exactToFloating(from: SqlType, to: SqlType): Conversion {
  const scale = scaleOf(from);
  const scalar =
    to.id === 'FLOAT'
      ? (value: Exact) => Math.fround(exactToDouble(value, scale))
      : (value: Exact) => exactToDouble(value, scale);
  const divisor = doublePowerOfTen(scale);
  return {
    scalar,
    numeric: to.id === 'DOUBLE' && scale <= 22 ? (value: number) => value / divisor : undefined,
    kernel: (memory) => wideToFloating({ args: [from], returns: to, scalar }, memory),
  };
}

function floatingToExact(from: SqlType, to: SqlType): Conversion {
  const factor = doublePowerOfTen(scaleOf(to));
  const rounding = isInteger(to) ? HALF_EVEN : HALF_AWAY;
  const round = rounding.double;
  const scalar = (value: number) => {
    const whole = round(value * factor);
    return Number.isFinite(whole) && fitsType(whole, to) ? wholeToExact(whole) : outOfRange(value, from, to);
  };
  const cast = { args: [from], returns: to, scalar };
  return { scalar, canFail: true, kernel: (memory) => floatingToWide(cast, memory, factor, rounding) };
}

function doubleToFloat(from: SqlType, to: SqlType): Conversion {
  const scalar = (value: number) => {
    const result = Math.fround(value);
    return Number.isFinite(result) || !Number.isFinite(value) ? result : outOfRange(value, from, to);
  };
  return { scalar, canFail: true };
}

/** The cast between two different types of number. */
export function numberConversion(from: SqlType, to: SqlType): Conversion {
  if (!isFloating(from)) return isFloating(to) ? exactToFloating(from, to) : exactToExact(from, to, HALF_AWAY);
  if (isFloating(to)) return to.id === 'DOUBLE' ? relabelling(to) : doubleToFloat(from, to);
  return floatingToExact(from, to);
}
