import { MAX_INT32 } from '../types/exact.js';
import { isFloating, isIntegral, isText, NULL_TYPE, type SqlType } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { decodeText } from './utf8.js';

/** One byte per row, 1 for NULL; or null when no row is NULL. The slot under a NULL holds garbage. */
export type Nulls = Uint8Array | null;

export type NumericArray = Uint8Array | Int32Array | Float64Array;

/**
 * BOOLEAN (and the NULL type) in a Uint8Array, FLOAT and DOUBLE in a Float64Array, and an integral type in either lane
 * that holds it: Int32Array, or Float64Array up to 2^53. Lanes may differ from one vector of a column to the next.
 */
export interface NumericVector {
  readonly kind: 'numeric';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly values: NumericArray;
  /** For an integral type, no value is larger in magnitude. */
  readonly bound: number;
}

/** VARCHAR (valid UTF-8) or BINARY. Over Arrow's offsets, `starts` and `ends` are two views of the same buffer. */
export interface TextVector {
  readonly kind: 'text';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly bytes: Uint8Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** Text by position in `entries`, which has no NULLs and never changes, so work on it can be cached by identity. */
export interface DictionaryVector {
  readonly kind: 'dictionary';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly codes: Int32Array;
  readonly entries: TextVector;
}

/** Intervals, nested values, and the widest lane of an integral type, where values past 2^53 are BigInts. */
export interface BoxedVector {
  readonly kind: 'boxed';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly values: readonly Value[];
}

/** The same value, perhaps NULL, in every row. */
export interface ConstantVector {
  readonly kind: 'constant';
  readonly type: SqlType;
  readonly nulls: null;
  readonly value: Value;
}

/** A vector with a slot for each row. */
export type FlatVector = NumericVector | TextVector | DictionaryVector | BoxedVector;

/** A column of values. It does not know its length: its batch does, and its arrays may be longer. */
export type Vector = FlatVector | ConstantVector;

export function numericVector(type: SqlType, values: NumericArray, nulls: Nulls, bound: number): NumericVector {
  return { kind: 'numeric', type, nulls, values, bound };
}

// The first bound that is no small integer makes V8 change these objects' layout and drop all code that reads them. Better now.
numericVector(NULL_TYPE, new Uint8Array(0), null, Number.POSITIVE_INFINITY);

export function textVector(
  type: SqlType,
  bytes: Uint8Array,
  starts: Int32Array,
  ends: Int32Array,
  nulls: Nulls,
): TextVector {
  return { kind: 'text', type, nulls, bytes, starts, ends };
}

/** Text in Arrow's layout, where `offsets` has exactly one slot more than there are rows. */
export function offsetTextVector(type: SqlType, bytes: Uint8Array, offsets: Int32Array, nulls: Nulls): TextVector {
  return textVector(type, bytes, offsets.subarray(0, -1), offsets.subarray(1), nulls);
}

export function dictionaryVector(codes: Int32Array, entries: TextVector, nulls: Nulls): DictionaryVector {
  return { kind: 'dictionary', type: entries.type, nulls, codes, entries };
}

export function boxedVector(type: SqlType, values: readonly Value[], nulls: Nulls): BoxedVector {
  return { kind: 'boxed', type, nulls, values };
}

export function constantVector(type: SqlType, value: Value): ConstantVector {
  return { kind: 'constant', type, nulls: null, value };
}

/** The same slots under another type and NULL mask. */
export function relabel(vector: FlatVector, type: SqlType, nulls: Nulls): FlatVector {
  switch (vector.kind) {
    case 'numeric':
      return numericVector(type, vector.values, nulls, vector.bound);
    case 'text':
      return textVector(type, vector.bytes, vector.starts, vector.ends, nulls);
    case 'dictionary':
      return { kind: 'dictionary', type, nulls, codes: vector.codes, entries: vector.entries };
    case 'boxed':
      return boxedVector(type, vector.values, nulls);
  }
}

export type Lane = 'byte' | 'int32' | 'float64' | 'text' | 'boxed';

/** The narrowest storage for values of the type that are no larger than `bound`. */
export function laneFor(type: SqlType, bound: number): Lane {
  if (isIntegral(type)) {
    if (bound <= MAX_INT32 || type.id === 'INTEGER' || type.id === 'DATE') return 'int32';
    return bound <= Number.MAX_SAFE_INTEGER ? 'float64' : 'boxed';
  }
  if (isFloating(type)) return 'float64';
  if (isText(type)) return 'text';
  return type.id === 'BOOLEAN' || type.id === 'NULL' ? 'byte' : 'boxed';
}

/** No value of an integral vector is larger in magnitude. */
export function boundOf(vector: Vector): number {
  if (vector.kind === 'numeric') return vector.bound;
  if (vector.kind !== 'constant') return Number.POSITIVE_INFINITY;
  const { value } = vector;
  return typeof value === 'number' || typeof value === 'bigint' ? Math.abs(Number(value)) : 0;
}

export function isNullAt(vector: Vector, row: number): boolean {
  return vector.kind === 'constant' ? vector.value === null : vector.nulls !== null && vector.nulls[row] !== 0;
}

function textAt({ type, bytes, starts, ends }: TextVector, row: number): Value {
  if (type.id === 'VARCHAR') return decodeText(bytes, starts[row], ends[row]);
  return Uint8Array.from(bytes.subarray(starts[row], ends[row]));
}

const decodedEntries = new WeakMap<TextVector, Value[]>();

function entryAt(entries: TextVector, code: number): Value {
  let decoded = decodedEntries.get(entries);
  if (!decoded) {
    decoded = new Array(entries.starts.length);
    decodedEntries.set(entries, decoded);
  }
  decoded[code] ??= textAt(entries, code);
  return decoded[code];
}

/** One row's value. This is the slow way to read a vector: loops read its arrays. */
export function valueAt(vector: Vector, row: number): Value {
  if (vector.nulls !== null && vector.nulls[row] !== 0) return null;
  switch (vector.kind) {
    case 'numeric':
      return vector.type.id === 'BOOLEAN' ? vector.values[row] !== 0 : vector.values[row];
    case 'text':
      return textAt(vector, row);
    case 'dictionary':
      return entryAt(vector.entries, vector.codes[row]);
    case 'boxed':
      return vector.values[row];
    case 'constant':
      return vector.value;
  }
}

/** Rows `from` to `to`, sharing the vector's memory. */
export function sliceVector(vector: Vector, from: number, to: number): Vector {
  const { type } = vector;
  const nulls = vector.nulls?.subarray(from, to) ?? null;
  switch (vector.kind) {
    case 'numeric':
      return numericVector(type, vector.values.subarray(from, to), nulls, vector.bound);
    case 'text':
      return textVector(type, vector.bytes, vector.starts.subarray(from, to), vector.ends.subarray(from, to), nulls);
    case 'dictionary':
      return dictionaryVector(vector.codes.subarray(from, to), vector.entries, nulls);
    case 'boxed':
      return boxedVector(type, vector.values.slice(from, to), nulls);
    case 'constant':
      return vector;
  }
}
