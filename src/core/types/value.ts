import type { Exact } from './exact.js';

export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: Exact;
}

/**
 * One SQL value outside a vector. Its SQL type says how to read it:
 * - integers, unscaled decimals, DATE (days since 1970), TIME and TIMESTAMP (microseconds): `Exact`
 * - FLOAT and DOUBLE: `number`; VARCHAR: `string`; BINARY: `Uint8Array`
 * - ARRAY: its elements; STRUCT: its fields in order; MAP: `[key, value]` pairs
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | Interval | readonly Value[];

export const MICROS_PER_DAY = 86_400_000_000;

/** An interval's length for comparison, with 30 days to the month. */
export function intervalLength({ months, days, micros }: Interval): bigint {
  return BigInt(months * 30 + days) * BigInt(MICROS_PER_DAY) + BigInt(micros);
}

/** NaN equals itself and is above every number. */
function compareNumbers(left: Exact, right: Exact): number {
  if (left < right) return -1;
  if (left > right) return 1;
  return Number(Number.isNaN(left)) - Number(Number.isNaN(right));
}

/** By code point, where JavaScript's own `<` goes by UTF-16 unit. */
export function compareStrings(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let i = 0; i < shared; i++) {
    if (left.charCodeAt(i) !== right.charCodeAt(i)) return (left.codePointAt(i) ?? 0) - (right.codePointAt(i) ?? 0);
  }
  return left.length - right.length;
}

function isSequence(value: Value): value is readonly Value[] | Uint8Array {
  return Array.isArray(value) || value instanceof Uint8Array;
}

/** The total order of two values of one type. NULL equals NULL and comes last. */
export function compareValues(left: Value, right: Value): number {
  if (left === null || right === null) return Number(left === null) - Number(right === null);
  if (typeof left === 'number' || typeof left === 'bigint') return compareNumbers(left, right as Exact);
  if (typeof left === 'string') return compareStrings(left, right as string);
  if (typeof left === 'boolean') return Number(left) - Number(right);
  if (!isSequence(left)) return compareNumbers(intervalLength(left), intervalLength(right as Interval));
  const other = right as readonly Value[];
  const shared = Math.min(left.length, other.length);
  for (let i = 0; i < shared; i++) {
    const order = compareValues(left[i], other[i]);
    if (order !== 0) return order;
  }
  return left.length - other.length;
}

/** A string that two values of one type share exactly when they compare equal. */
export function valueKey(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value === null || typeof value !== 'object') return String(value);
  if (value instanceof Uint8Array) return `<${value.join()}>`;
  return isSequence(value) ? `[${value.map(valueKey).join()}]` : String(intervalLength(value));
}

/** Unlike equality in SQL, this tells 0 from -0 and a month from 30 days. */
export function identityOf(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value === null || typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
  if ('months' in value) return `${value.months}/${value.days}/${value.micros}`;
  return `[${Array.from(value, identityOf)}]`;
}

/** Roughly what a value takes on the heap, for the memory limit. */
export function valueBytes(value: Value): number {
  if (value === null || typeof value === 'boolean') return 8;
  if (typeof value === 'string' || value instanceof Uint8Array) return 32 + value.length;
  if (!Array.isArray(value)) return 32;
  let bytes = 32;
  for (const element of value) bytes += valueBytes(element);
  return bytes;
}
