import type { SqlType } from './sql-type.js';

/** A whole number of any size, in its one canonical form: a `number` if it is a safe integer, else a `bigint`. */
export type Exact = number | bigint;

export const MAX_INT32 = 2 ** 31 - 1;
export const MAX_SAFE = Number.MAX_SAFE_INTEGER;
const MAX_SAFE_BIGINT = BigInt(MAX_SAFE);

export function toExact(value: bigint): Exact {
  return value >= -MAX_SAFE_BIGINT && value <= MAX_SAFE_BIGINT ? Number(value) : value;
}

const POWERS_OF_TEN = Array.from({ length: 80 }, (_, exponent) => 10n ** BigInt(exponent));

export function powerOfTen(exponent: number): bigint {
  return POWERS_OF_TEN[exponent] ?? 10n ** BigInt(exponent);
}

export function addExact(left: Exact, right: Exact): Exact {
  if (typeof left === 'number' && typeof right === 'number' && Math.abs(left + right) <= MAX_SAFE) return left + right;
  return toExact(BigInt(left) + BigInt(right));
}

export function negateExact(value: Exact): Exact {
  return typeof value === 'number' ? 0 - value : -value;
}

export function multiplyExact(left: Exact, right: Exact): Exact {
  if (typeof left === 'number' && typeof right === 'number' && Math.abs(left * right) <= MAX_SAFE) {
    // Adding zero turns the -0 of `0 * -5` into 0.
    return left * right + 0;
  }
  return toExact(BigInt(left) * BigInt(right));
}

export function isInt32(value: Exact): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

/** A bit operator for numbers of any size. JavaScript's own see 32 bits of a number, and all of a BigInt. */
export function bitwiseExact(narrow: (x: number, y: number) => number, wide: (x: bigint, y: bigint) => bigint) {
  return (x: Exact, y: Exact): Exact => (isInt32(x) && isInt32(y) ? narrow(x, y) : toExact(wide(BigInt(x), BigInt(y))));
}

/** Divides by a positive number, rounding halves away from zero. */
export function divideRounded(dividend: bigint, divisor: bigint): bigint {
  const half = divisor / 2n;
  return (dividend < 0n ? dividend - half : dividend + half) / divisor;
}

/** The double nearest to an unscaled value. */
export function exactToDouble(value: Exact, scale: number): number {
  if (scale === 0) return Number(value);
  // Both operands are exact up to here, so the division rounds once.
  return typeof value === 'number' && scale <= 22 ? value / 10 ** scale : Number(`${value}e-${scale}`);
}

export interface ExactRange {
  readonly min: Exact;
  readonly max: Exact;
}

function signedRange(bits: bigint): ExactRange {
  return { min: toExact(-(1n << (bits - 1n))), max: toExact((1n << (bits - 1n)) - 1n) };
}

const INT8 = signedRange(8n);
const INT16 = signedRange(16n);
const INT32 = signedRange(32n);
const INT64 = signedRange(64n);
const DAY: ExactRange = { min: 0, max: 86_400_000_000 };
const DECIMALS = POWERS_OF_TEN.map((power) => ({ min: toExact(1n - power), max: toExact(power - 1n) }));

/** The values that an integral type can hold. */
export function rangeOfType(type: SqlType): ExactRange {
  switch (type.id) {
    case 'TINYINT':
      return INT8;
    case 'SMALLINT':
      return INT16;
    case 'INTEGER':
    case 'DATE':
      return INT32;
    case 'TIME':
      return DAY;
    case 'DECIMAL':
      return DECIMALS[type.precision];
    default:
      return INT64;
  }
}

export function fitsType(value: Exact, type: SqlType): boolean {
  const { min, max } = rangeOfType(type);
  return value >= min && value <= max;
}

/** No value of the integral type is larger in magnitude. */
export function boundOfType(type: SqlType): number {
  const { min, max } = rangeOfType(type);
  return Math.max(-Number(min), Number(max));
}
