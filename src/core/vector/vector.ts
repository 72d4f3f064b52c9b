import { cached } from '../common/collections.js';
import { needHeap } from '../common/guard.js';
import { boundOfType, MAX_INT32 } from '../types/exact.js';
import type { ArrayType } from '../types/sql-type.js';
import {
  BIGINT,
  INTEGER,
  isFloating,
  isIntegral,
  isText,
  MAX_PRECISION,
  NULL_TYPE,
  type SqlType,
  structOf,
} from '../types/sql-type.js';
import type { Interval, Value } from '../types/value.js';
import { decodeText } from './utf8.js';
import type { Width } from './words.js';
import { readExact } from './words.js';

/** One byte per row, 1 for NULL; or null when no row is NULL. The slot under a NULL holds garbage. */
export type Nulls = Uint8Array | null;

export type NumericArray = Uint8Array | Int32Array | Float64Array;

/**
 * BOOLEAN (and the NULL type) in a Uint8Array, FLOAT and DOUBLE in a Float64Array, and an integral type in a lane that
 * holds it: Int32Array, or Float64Array up to 2^53. Lanes may differ from one vector of a column to the next.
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

/** Texts that have no NULL and never change, so work on them can be cached by `id`, which is the same in every thread. */
export interface Dictionary extends TextVector {
  readonly id: number;
  /** True if no text is there twice, as in a table's dictionary. A file's may repeat. */
  readonly isDistinct: boolean;
}

/** Text by position in `entries`. */
export interface DictionaryVector {
  readonly kind: 'dictionary';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly codes: Int32Array;
  readonly entries: Dictionary;
}

/** An integral type whose values may pass 2^53, in Arrow's Int64, Decimal128 or Decimal256 buffer. See words.ts. */
export interface WideVector {
  readonly kind: 'wide';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly words: Int32Array;
  readonly width: Width;
  /** No value is larger in magnitude, but for the rounding of this number. */
  readonly bound: number;
}

/** An ARRAY, or a MAP as a list of two-field structs. Each row is a range of `elements`, as a text is of its bytes. */
export interface ListVector {
  readonly kind: 'list';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly elements: FlatVector;
}

/** A STRUCT, or an INTERVAL as its months, days and microseconds. Under a NULL the fields hold garbage too. */
export interface StructVector {
  readonly kind: 'struct';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly fields: readonly FlatVector[];
}

/** The same value, perhaps NULL, in every row. */
export interface ConstantVector {
  readonly kind: 'constant';
  readonly type: SqlType;
  readonly nulls: null;
  readonly value: Value;
}

/** A vector with a slot for each row. */
export type FlatVector = NumericVector | WideVector | TextVector | DictionaryVector | ListVector | StructVector;

/** The lanes of an integral type. */
export type IntegralVector = NumericVector | WideVector;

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

let lastDictionaryId = 0;

/** Gives a worker thread a range of dictionary ids that no other thread uses. */
export function numberDictionariesFor(threadId: number): void {
  lastDictionaryId = threadId * 2 ** 32;
}

const dictionaries = new WeakMap<TextVector, Dictionary>();

/** The texts as a dictionary: the same one each time, so they must never change. */
export function dictionaryOf(texts: TextVector, isDistinct = false): Dictionary {
  return 'id' in texts
    ? (texts as Dictionary)
    : cached(dictionaries, texts, () => ({ ...texts, id: ++lastDictionaryId, isDistinct }));
}

export function dictionaryVector(codes: Int32Array, entries: TextVector, nulls: Nulls): DictionaryVector {
  return { kind: 'dictionary', type: entries.type, nulls, codes, entries: dictionaryOf(entries) };
}

/** Without a `bound`, that of the type or the width is taken. */
export function wideVector(
  type: SqlType,
  words: Int32Array,
  width: Width,
  nulls: Nulls,
  bound = Math.min(boundOfType(type), 2 ** (32 * width - 1)),
): WideVector {
  // Whatever picks a lane by the bound must pick a wide one.
  return { kind: 'wide', type, nulls, words, width, bound: Math.max(bound, 2 ** 53) };
}

export function listVector(
  type: SqlType,
  starts: Int32Array,
  ends: Int32Array,
  elements: FlatVector,
  nulls: Nulls,
): ListVector {
  return { kind: 'list', type, nulls, starts, ends, elements };
}

/** Lists in Arrow's layout, where `offsets` has exactly one slot more than there are rows. */
export function offsetListVector(type: SqlType, offsets: Int32Array, elements: FlatVector, nulls: Nulls): ListVector {
  return listVector(type, offsets.subarray(0, -1), offsets.subarray(1), elements, nulls);
}

export function structVector(type: SqlType, fields: readonly FlatVector[], nulls: Nulls): StructVector {
  return { kind: 'struct', type, nulls, fields };
}

const INTERVAL_FIELDS = [INTEGER, INTEGER, BIGINT];

/** The types of a struct vector's fields. */
export function fieldTypesOf(type: SqlType): readonly SqlType[] {
  return type.id === 'STRUCT' ? type.fields.map((field) => field.type) : INTERVAL_FIELDS;
}

/** The type of a list vector's elements. */
export function elementTypeOf(type: SqlType): SqlType {
  if (type.id !== 'MAP') return (type as ArrayType).element;
  return structOf([
    { name: 'key', type: type.key },
    { name: 'value', type: type.value },
  ]);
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
    case 'wide':
      return wideVector(type, vector.words, vector.width, nulls, vector.bound);
    case 'list':
      return listVector(type, vector.starts, vector.ends, vector.elements, nulls);
    case 'struct':
      return structVector(type, vector.fields, nulls);
  }
}

/** How a type's values are held. */
export type Lane = 'byte' | 'int32' | 'float64' | 'wide' | 'text' | 'list' | 'struct';

/** The narrowest storage for values of the type that are no larger than `bound`. */
export function laneFor(type: SqlType, bound: number): Lane {
  if (isIntegral(type)) {
    if (bound <= MAX_INT32 || type.id === 'INTEGER' || type.id === 'DATE') return 'int32';
    return bound <= Number.MAX_SAFE_INTEGER ? 'float64' : 'wide';
  }
  if (isFloating(type)) return 'float64';
  if (isText(type)) return 'text';
  if (type.id === 'ARRAY' || type.id === 'MAP') return 'list';
  return type.id === 'STRUCT' || type.id === 'INTERVAL' ? 'struct' : 'byte';
}

/** The words that values of an integral type need in the wide lane. The margin is for the rounding of `bound`. */
export function widthFor(type: SqlType, bound = Number.POSITIVE_INFINITY): Width {
  if (type.id !== 'DECIMAL' || type.precision <= 18 || bound < 2 ** 63 * (1 - 1e-9)) return 2;
  return type.precision <= MAX_PRECISION || bound < 2 ** 126 ? 4 : 8;
}

/** No value of an integral vector is larger in magnitude. */
export function boundOf(vector: Vector): number {
  if (vector.kind === 'numeric' || vector.kind === 'wide') return vector.bound;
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

/** Roughly what an element takes on the heap. */
const ELEMENT_BYTES = 32;

function listAt({ starts, ends, elements }: ListVector, row: number): Value {
  needHeap((ends[row] - starts[row]) * ELEMENT_BYTES);
  const values: Value[] = [];
  for (let element = starts[row]; element < ends[row]; element++) values.push(valueAt(elements, element));
  return values;
}

function structAt({ type, fields }: StructVector, row: number): Value {
  const values = fields.map((field) => valueAt(field, row));
  return type.id === 'INTERVAL' ? ({ months: values[0], days: values[1], micros: values[2] } as Interval) : values;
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
    case 'wide':
      return readExact(vector.words, row * vector.width, vector.width);
    case 'list':
      return listAt(vector, row);
    case 'struct':
      return structAt(vector, row);
    case 'constant':
      return vector.value;
  }
}

/** Rows `from` to `to`, sharing the vector's memory. */
export function sliceVector(vector: FlatVector, from: number, to: number): FlatVector;
export function sliceVector(vector: Vector, from: number, to: number): Vector;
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
    case 'wide': {
      const { words, width, bound } = vector;
      return wideVector(type, words.subarray(from * width, to * width), width, nulls, bound);
    }
    case 'list':
      return listVector(type, vector.starts.subarray(from, to), vector.ends.subarray(from, to), vector.elements, nulls);
    case 'struct':
      return structVector(
        type,
        vector.fields.map((field) => sliceVector(field, from, to)),
        nulls,
      );
    case 'constant':
      return vector;
  }
}

/** The bytes that a vector's arrays hold, without any dictionary. */
export function bytesOfVector(vector: Vector): number {
  const nullBytes = vector.nulls?.length ?? 0;
  switch (vector.kind) {
    case 'numeric':
      return nullBytes + vector.values.byteLength;
    case 'wide':
      return nullBytes + vector.words.byteLength;
    case 'text':
      return nullBytes + vector.bytes.length + vector.starts.byteLength;
    case 'dictionary':
      return nullBytes + vector.codes.byteLength;
    case 'list':
      return nullBytes + vector.starts.byteLength + bytesOfVector(vector.elements);
    case 'struct':
      return vector.fields.reduce((sum, field) => sum + bytesOfVector(field), nullBytes);
    case 'constant':
      return 0;
  }
}
