import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import type { Exact } from '../../../core/types/exact.js';
import { boundOfType, fitsType, MAX_SAFE } from '../../../core/types/exact.js';
import {
  BIGINT,
  decimalOf,
  INTEGER,
  MAX_PRECISION,
  SMALLINT,
  type SqlType,
  TINYINT,
  typeName,
} from '../../../core/types/sql-type.js';
import type { Selection } from '../../../core/vector/selection.js';
import { allRows, nonNullRows } from '../../../core/vector/selection.js';
import {
  type FlatVector,
  type IntegralVector,
  type Nulls,
  numericVector,
  valueAt,
  wideVector,
} from '../../../core/vector/vector.js';
import { narrowWide, wordsOf } from '../../../core/vector/wide.js';
import type { Width } from '../../../core/vector/words.js';
import { magnitude, type NumberRange, rangeOf, rangeOfVector } from '../../../core/vector/zone-map.js';
import { bytesOf, type Decoding, expect, type ViewClass, viewAs } from './decoding.js';

/** `count` little-endian numbers of `width` bytes each. Those under a NULL are garbage. */
export interface PackedNumbers {
  readonly bytes: Uint8Array;
  readonly width: number;
  readonly count: number;
  readonly nulls: Nulls;
}

const WORD = 2 ** 32;

const SIGNED: Record<number, SqlType> = { 8: TINYINT, 16: SMALLINT, 32: INTEGER, 64: BIGINT };
const UNSIGNED: Record<number, SqlType> = { 8: SMALLINT, 16: INTEGER, 32: BIGINT, 64: decimalOf(20, 0) };

/** An unsigned integer takes the next type that holds it. */
export function integerType(bits: number, signed: boolean): SqlType | undefined {
  return (signed ? SIGNED : UNSIGNED)[bits];
}

/** The DECIMAL for a file's precision and scale, if there is one. */
export function decimalType(precision: number, scale: number): SqlType | undefined {
  const valid = precision >= 1 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision;
  return valid ? decimalOf(precision, scale) : undefined;
}

export function outsideOf(type: SqlType): string {
  return `it holds a value outside the range of ${typeName(type)}`;
}

function expectFit(value: number | bigint, type: SqlType): void {
  if (!fitsType(value, type)) expect(false, outsideOf(type));
}

function presentRows(nulls: Nulls, count: number): Selection {
  return nulls ? nonNullRows(nulls, allRows(count), new Int32Array(count)) : allRows(count);
}

function boundedVector(type: SqlType, values: Int32Array | Float64Array, nulls: Nulls): FlatVector {
  const rows = presentRows(nulls, values.length);
  return vectorInRange(type, values, nulls, rows.length > 0 ? rangeOf(values, rows) : { min: 0, max: 0 });
}

function vectorInRange(type: SqlType, values: Int32Array | Float64Array, nulls: Nulls, { min, max }: NumberRange) {
  expectFit(min, type);
  expectFit(max, type);
  return numericVector(type, values, nulls, Math.max(max, Math.abs(min)));
}

/** The usual case, in one pass: gives the largest, if every 64-bit integer is from 0 to 2^31. */
function narrowNaturals(words: Int32Array, values: Int32Array): number | undefined {
  let most = 0;
  let highs = 0;
  for (let i = 0, count = values.length; i < count; i++) {
    const low = words[2 * i];
    highs |= words[2 * i + 1] | (low >> 31);
    values[i] = low;
    if (low > most) most = low;
  }
  return highs === 0 ? most : undefined;
}

/** Fills `values` from integers of `stride` words each, or gives false at the first that does not fit. */
function narrowToInt32(words: Int32Array, stride: number, nulls: Nulls, signed: boolean, values: Int32Array): boolean {
  for (let i = 0, at = 0; i < values.length; i++, at += stride) {
    if (nulls !== null && nulls[i] !== 0) continue;
    const low = words[at];
    const sign = low >> 31;
    if (words[at + 1] !== sign || (!signed && sign !== 0)) return false;
    for (let k = 2; k < stride; k++) if (words[at + k] !== sign) return false;
    values[i] = low;
  }
  return true;
}

function narrowToFloat64(words: Int32Array, stride: number, nulls: Nulls, signed: boolean, values: Float64Array) {
  for (let i = 0, at = 0; i < values.length; i++, at += stride) {
    if (nulls !== null && nulls[i] !== 0) continue;
    const sign = words[at + 1] >> 31;
    const value = words[at + 1] * WORD + (words[at] >>> 0);
    if (Math.abs(value) > MAX_SAFE || (!signed && sign !== 0)) return false;
    for (let k = 2; k < stride; k++) if (words[at + k] !== sign) return false;
    values[i] = value;
  }
  return true;
}

function wideIntegers(
  type: SqlType,
  { bytes, width, count, nulls }: PackedNumbers,
  signed: boolean,
  memory: Allocator,
) {
  let words = viewAs(Int32Array, bytes, (count * width) / 4);
  if (!signed) {
    const extended = memory.allocate(Int32Array, 4 * count);
    for (let i = 0; i < 2 * count; i++) extended[2 * i - (i & 1)] = words[i];
    words = extended;
  }
  const vector = wideVector(type, words, (signed ? width / 4 : 4) as Width, nulls);
  if (type.id === 'BIGINT' || type.id === 'TIMESTAMP') return vector;
  const rows = presentRows(nulls, count);
  const bound = magnitude(rangeOfVector(vector, rows));
  if (bound >= boundOfType(type)) for (const row of rows) expectFit(valueAt(vector, row) as Exact, type);
  return narrowWide(vector, count, bound, memory);
}

function shortClass(width: number, signed: boolean): ViewClass<ArrayLike<number>> {
  if (width === 1) return signed ? Int8Array : Uint8Array;
  if (width === 2) return signed ? Int16Array : Uint16Array;
  return Uint32Array;
}

/** Integers of 1, 2, 4, 8, 16 or 32 bytes in the narrowest lane that holds them. Int32s stay where they are. */
export function integerVector(type: SqlType, packed: PackedNumbers, signed: boolean, memory: Allocator): FlatVector {
  const { bytes, width, count, nulls } = packed;
  if (width === 4 && signed) return boundedVector(type, viewAs(Int32Array, bytes, count), nulls);
  if (width <= 4) {
    const source = viewAs(shortClass(width, signed), bytes, count);
    const values = width === 4 ? memory.allocate(Float64Array, count) : memory.allocate(Int32Array, count);
    values.set(source);
    return boundedVector(type, values, nulls);
  }
  const stride = width / 4;
  const words = viewAs(Int32Array, bytes, count * stride);
  const narrow = memory.allocate(Int32Array, count);
  const max = stride === 2 && nulls === null && words[1] === 0 ? narrowNaturals(words, narrow) : undefined;
  if (max !== undefined) return vectorInRange(type, narrow, null, { min: 0, max });
  if (narrowToInt32(words, stride, nulls, signed, narrow)) return boundedVector(type, narrow, nulls);
  memory.free(narrow);
  const safe = memory.allocate(Float64Array, count);
  if (narrowToFloat64(words, stride, nulls, signed, safe)) return boundedVector(type, safe, nulls);
  memory.free(safe);
  return wideIntegers(type, packed, signed, memory);
}

/** Divides 64-bit integers by a number below 2^21, rounding down, and says whether every division was exact. */
export function divideInt64(packed: PackedNumbers, divisor: number, memory: Allocator) {
  const { count, nulls } = packed;
  const words = viewAs(Int32Array, packed.bytes, count * 2);
  const quotients = memory.allocate(Int32Array, count * 2);
  let exact = true;
  for (let i = 0; i < count; i++) {
    if (nulls !== null && nulls[i] !== 0) continue;
    const high = Math.floor(words[2 * i + 1] / divisor);
    const rest = (words[2 * i + 1] - high * divisor) * WORD + (words[2 * i] >>> 0);
    const low = Math.floor(rest / divisor);
    if (low * divisor !== rest) exact = false;
    quotients[2 * i] = low;
    quotients[2 * i + 1] = high;
  }
  return { quotients: { ...packed, bytes: bytesOf(quotients) }, exact };
}

/** The units of time, numbered as Arrow numbers them. */
const SECONDS = 0;
export const MILLISECONDS = 1;
export const MICROSECONDS = 2;
export const NANOSECONDS = 3;

export const NANOSECONDS_LOST = 'Nanoseconds were cut to microseconds.';

/** Counts of a unit of time as microseconds. */
export function microsVector(type: SqlType, packed: PackedNumbers, unit: number, { memory, warn }: Decoding) {
  expect(unit >= SECONDS && unit <= NANOSECONDS, 'a time has an unknown unit');
  if (unit === NANOSECONDS) {
    const { quotients, exact } = divideInt64(packed, 1000, memory);
    if (!exact) warn(NANOSECONDS_LOST);
    return integerVector(type, quotients, true, memory);
  }
  const counts = integerVector(type, packed, true, memory);
  if (unit === MICROSECONDS) return counts;
  const factor = unit === SECONDS ? 1_000_000 : 1000;
  if (counts.kind === 'numeric' && counts.bound * factor <= MAX_SAFE) {
    const micros = memory.allocate(Float64Array, packed.count);
    micros.set(counts.values);
    for (let i = 0; i < micros.length; i++) micros[i] *= factor;
    return boundedVector(type, micros, packed.nulls);
  }
  const rows = presentRows(packed.nulls, packed.count);
  const source = wordsOf(counts as IntegralVector, rows, 2, new Scratch(Int32Array, memory));
  const words = memory.allocate(Int32Array, 2 * packed.count);
  let fits = true;
  for (let k = 0; k < rows.length; k++) {
    const at = 2 * rows[k];
    fits &&= writeScaled(words, at, source[at + 1], source[at] >>> 0, factor, 0);
  }
  expect(fits, outsideOf(type));
  return integerVector(type, { ...packed, bytes: bytesOf(words), width: 8 }, true, memory);
}

/** Writes `(high * 2^32 + low) * factor + rest` as two words, and says whether it fits. `factor` is below 2^20. */
export function writeScaled(words: Int32Array, at: number, high: number, low: number, factor: number, rest: number) {
  const lower = low * factor + rest;
  const upper = high * factor + Math.floor(lower / WORD);
  words[at] = lower;
  words[at + 1] = upper;
  return upper === (upper | 0);
}

function halfToNumber(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction === 0 ? sign * Number.POSITIVE_INFINITY : Number.NaN;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (1024 + fraction) * 2 ** (exponent - 25);
}

/** Floats of 2, 4 or 8 bytes. Doubles stay where they are. */
export function floatVector(type: SqlType, { bytes, width, count, nulls }: PackedNumbers, memory: Allocator) {
  if (width === 8) return numericVector(type, viewAs(Float64Array, bytes, count), nulls, 0);
  const source = width === 4 ? viewAs(Float32Array, bytes, count) : viewAs(Uint16Array, bytes, count);
  const values = memory.allocate(Float64Array, count);
  values.set(source);
  if (width === 2) for (let i = 0; i < count; i++) values[i] = halfToNumber(values[i]);
  return numericVector(type, values, nulls, 0);
}
