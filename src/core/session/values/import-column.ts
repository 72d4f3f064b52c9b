import type { Allocator } from '../../memory/allocator.js';
import { type ArrayType, isFloating, isInteger, type SqlType, type StructType } from '../../types/sql-type.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { allRows } from '../../vector/selection.js';
import { type FlatVector, type Nulls, numericVector, offsetListVector, structVector } from '../../vector/vector.js';
import { magnitude, rangeOf } from '../../vector/zone-map.js';
import { fromJs, required } from './import.js';
import { ownValue } from './infer.js';

/** An array or a typed array. */
export type JsValues = ArrayLike<unknown>;

interface Column {
  readonly name: string;
  readonly memory: Allocator;
  warn(message: string): void;
}

const LONE_SURROGATE = /\p{Surrogate}/u;

/** Whether there is no NULL or bigint among values that are known to be numbers. */
function isPlain(values: JsValues): values is ArrayLike<number> {
  if (ArrayBuffer.isView(values)) return values.length === 0 || typeof values[0] === 'number';
  for (let i = 0; i < values.length; i++) if (typeof values[i] !== 'number') return false;
  return true;
}

/** The arrays end to end, if they hold only what can be copied as it is. */
function plainNumbers(parts: readonly JsValues[], total: number, type: SqlType, memory: Allocator) {
  if (!(isFloating(type) || isInteger(type)) || !parts.every(isPlain)) return undefined;
  const isDouble = isFloating(type) || type.id === 'BIGINT';
  const copy = memory.allocate<Float64Array | Int32Array>(isDouble ? Float64Array : Int32Array, total);
  let at = 0;
  for (const part of parts) {
    copy.set(part, at);
    at += part.length;
  }
  // Adding zero turns -0 into 0.
  if (type.id === 'BIGINT') for (let i = 0; i < total; i++) copy[i] += 0;
  return numericVector(type, copy, null, isFloating(type) ? 0 : magnitude(rangeOf(copy, allRows(total))));
}

function nullsOf(values: JsValues, memory: Allocator): Nulls {
  let nulls: Nulls = null;
  for (let row = 0; row < values.length; row++) {
    if (values[row] !== null && values[row] !== undefined) continue;
    nulls ??= memory.allocate(Uint8Array, values.length);
    nulls[row] = 1;
  }
  return nulls;
}

function joined(parts: readonly JsValues[]): unknown[] {
  const all: unknown[] = [];
  for (const part of parts) for (let i = 0; i < part.length; i++) all.push(part[i]);
  return all;
}

function lists(values: JsValues, type: ArrayType, column: Column): FlatVector {
  const { memory } = column;
  const parts = Array.from(values, (list): JsValues => {
    return Array.isArray(list) || ArrayBuffer.isView(list) ? (list as JsValues) : [...((list ?? []) as Set<unknown>)];
  });
  const offsets = memory.allocate(Int32Array, parts.length + 1);
  let total = 0;
  for (const [row, part] of parts.entries()) {
    total += part.length;
    offsets[row + 1] = total;
  }
  const elements = plainNumbers(parts, total, type.element, memory) ?? vectorOfJs(joined(parts), type.element, column);
  return offsetListVector(type, offsets, elements, nullsOf(values, memory));
}

function structs(values: JsValues, type: StructType, column: Column): FlatVector {
  const fields = type.fields.map((field) => {
    const own = Array.from(values, (struct) => struct && ownValue(struct, field.name));
    return vectorOfJs(own, field.type, column);
  });
  return structVector(type, fields, nullsOf(values, column.memory));
}

function oneByOne(values: JsValues, type: SqlType, { name, memory, warn }: Column): FlatVector {
  const builder = new ColumnBuilder(type, memory);
  for (let row = 0; row < values.length; row++) {
    const given = values[row];
    const value = required(fromJs(given, type));
    if (value === null && given) warn(`Column "${name}" has an invalid Date, which is read as NULL.`);
    if (typeof value === 'string' && LONE_SURROGATE.test(value)) {
      warn(`Column "${name}" has a string with half of a surrogate pair, which is read as U+FFFD.`);
    }
    builder.appendValue(value);
  }
  return builder.finish();
}

/** A copy of JavaScript values, in the type that was inferred from them. */
export function vectorOfJs(values: JsValues, type: SqlType, column: Column): FlatVector {
  if (type.id === 'ARRAY') return lists(values, type, column);
  if (type.id === 'STRUCT') return structs(values, type, column);
  return plainNumbers([values], values.length, type, column.memory) ?? oneByOne(values, type, column);
}
