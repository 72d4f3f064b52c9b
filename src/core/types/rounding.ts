import { divideRounded, type Exact, toExact } from './exact.js';

/** One way to round, for a double and for an exact quotient with a positive divisor. */
export interface Rounding {
  readonly double: (value: number) => number;
  /** For safe integers. It never gives -0. */
  readonly narrow: (dividend: number, divisor: number) => number;
  readonly wide: (dividend: bigint, divisor: bigint) => bigint;
}

export const TOWARD_ZERO: Rounding = {
  double: Math.trunc,
  narrow: (dividend, divisor) => Math.trunc(dividend / divisor) + 0,
  wide: (dividend, divisor) => dividend / divisor,
};

export const DOWN: Rounding = {
  double: Math.floor,
  narrow: (dividend, divisor) => Math.floor(dividend / divisor) + 0,
  wide: (dividend, divisor) => dividend / divisor - (dividend % divisor < 0n ? 1n : 0n),
};

export const UP: Rounding = {
  double: Math.ceil,
  narrow: (dividend, divisor) => Math.ceil(dividend / divisor) + 0,
  wide: (dividend, divisor) => dividend / divisor + (dividend % divisor > 0n ? 1n : 0n),
};

export const HALF_AWAY: Rounding = {
  double: (value) => (value < 0 ? -Math.round(-value) : Math.round(value)),
  narrow: (dividend, divisor) => {
    const quotient = Math.trunc(dividend / divisor);
    return quotient + (2 * Math.abs(dividend - quotient * divisor) >= divisor ? Math.sign(dividend) : 0);
  },
  wide: divideRounded,
};

export const HALF_EVEN: Rounding = {
  double: (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value)),
  narrow: (dividend, divisor) => {
    const away = HALF_AWAY.narrow(dividend, divisor);
    return 2 * Math.abs(dividend % divisor) === divisor ? away - (away % 2) : away;
  },
  wide: (dividend, divisor) => {
    const away = divideRounded(dividend, divisor);
    const isHalf = (2n * dividend) % divisor === 0n && dividend % divisor !== 0n;
    return isHalf ? away - (away % 2n) : away;
  },
};

/** Divides by a positive number. */
export function divideExact(dividend: Exact, divisor: Exact, rounding: Rounding): Exact {
  if (typeof dividend === 'number' && typeof divisor === 'number') return rounding.narrow(dividend, divisor);
  return toExact(rounding.wide(BigInt(dividend), BigInt(divisor)));
}

/** A finite, whole double in the canonical form. */
export function wholeToExact(value: number): Exact {
  return Number.isSafeInteger(value) ? value + 0 : BigInt(value);
}

/** The nearest double to a power of ten, which `10 ** exponent` does not always give. */
export function doublePowerOfTen(exponent: number): number {
  return DOUBLE_POWERS[exponent] ?? Number(`1e${exponent}`);
}

const DOUBLE_POWERS = Array.from({ length: 40 }, (_, exponent) => Number(`1e${exponent}`));

const SPLITTER = 2 ** 27 + 1;

/** What rounding took from `product`, exactly, by Dekker's splitting of each factor into halves. */
export function productError(left: number, right: number, product: number): number {
  const leftHigh = SPLITTER * left - (SPLITTER * left - left);
  const rightHigh = SPLITTER * right - (SPLITTER * right - right);
  const leftLow = left - leftHigh;
  const rightLow = right - rightHigh;
  return leftHigh * rightHigh - product + leftHigh * rightLow + leftLow * rightHigh + leftLow * rightLow;
}
