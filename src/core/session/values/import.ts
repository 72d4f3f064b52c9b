import { Failure, SkepError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { columnNames } from '../../common/names.js';
import { fitsType, multiplyExact, toExact } from '../../types/exact.js';
import { parseValue } from '../../types/parse.js';
import {
  BIGINT,
  DOUBLE,
  decimalOf,
  type Field,
  FLOAT,
  INTEGER,
  isFloating,
  isInteger,
  type MapType,
  SMALLINT,
  type SqlType,
  TINYINT,
  typeName,
} from '../../types/sql-type.js';
import { dayOf, timeOf } from '../../types/timestamp.js';
import { type Value, valueKey } from '../../types/value.js';
import { CHUNK_SIZE, type Chunk } from '../../vector/batch.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { allRows } from '../../vector/selection.js';
import { numericVector, type Vector } from '../../vector/vector.js';
import { magnitude, rangeOf } from '../../vector/zone-map.js';
import { Inference, kindOf, ownValue, tagOf } from './infer.js';

const TYPED_ARRAYS = new Map<string, SqlType>([
  ['Int8Array', TINYINT],
  ['Uint8Array', SMALLINT],
  ['Uint8ClampedArray', SMALLINT],
  ['Int16Array', SMALLINT],
  ['Uint16Array', INTEGER],
  ['Int32Array', INTEGER],
  ['Uint32Array', BIGINT],
  ['BigInt64Array', BIGINT],
  ['BigUint64Array', decimalOf(20, 0)],
  ['Float32Array', FLOAT],
  ['Float64Array', DOUBLE],
]);

const LONE_SURROGATE = /\p{Surrogate}/u;

function fromNumber(value: number | bigint, type: SqlType): Value | undefined {
  if (isFloating(type)) return type.id === 'FLOAT' ? Math.fround(Number(value)) : Number(value);
  if (type.id === 'DECIMAL') return parseValue(String(value), type);
  if (!isInteger(type) || (typeof value === 'number' && !Number.isInteger(value))) return undefined;
  // Adding zero turns -0 into 0.
  const exact = typeof value === 'number' && Number.isSafeInteger(value) ? value + 0 : toExact(BigInt(value));
  return fitsType(exact, type) ? exact : undefined;
}

function fromDate(date: Date, type: SqlType): Value | undefined {
  if (Number.isNaN(date.getTime())) return null;
  const micros = multiplyExact(date.getTime(), 1000);
  if (type.id === 'DATE') return dayOf(micros);
  if (type.id === 'TIME') return timeOf(micros);
  return type.id === 'TIMESTAMP' ? micros : undefined;
}

function each(values: unknown[], convert: (value: unknown, index: number) => Value | Failure): Value[] | Failure {
  const converted = values.map(convert);
  return converted.find((value) => value instanceof Failure) ?? (converted as Value[]);
}

function fromEntries(entries: unknown[][], type: MapType): Value | Failure {
  const pairs = each(entries, (entry) =>
    each(entry as unknown[], (part, index) => fromJs(part, index === 0 ? type.key : type.value)),
  );
  if (pairs instanceof Failure) return pairs;
  const keys = (pairs as Value[][]).map(([key]) => key);
  if (!keys.includes(null) && new Set(keys.map(valueKey)).size === keys.length) return pairs;
  return new Failure('CONVERSION', 'The keys of a MAP must be distinct and not NULL.');
}

function convert(value: unknown, type: SqlType): Value | Failure | undefined {
  switch (kindOf(value)) {
    case 'boolean':
      return type.id === 'BOOLEAN' ? (value as boolean) : undefined;
    case 'number':
      return fromNumber(value as number | bigint, type);
    case 'string':
      return type.id === 'VARCHAR' ? (value as string) : parseValue(value as string, type);
    case 'Date':
      return fromDate(value as Date, type);
    case 'bytes':
      return type.id === 'BINARY' ? new Uint8Array(value as ArrayBuffer).slice() : undefined;
    case 'array':
      if (type.id !== 'ARRAY') return undefined;
      return each([...(value as Iterable<unknown>)], (element) => fromJs(element, type.element));
    case 'Map':
      return type.id === 'MAP' ? fromEntries([...(value as Map<unknown, unknown>)], type) : undefined;
    case 'object':
      if (type.id === 'MAP') return fromEntries(Object.entries(value as object), type);
      if (type.id !== 'STRUCT') return undefined;
      return each(
        type.fields.map(({ name }) => ownValue(value as object, name)),
        (field, index) => fromJs(field, type.fields[index].type),
      );
    default:
      return undefined;
  }
}

/** A JavaScript value as a value of the type. A string is read as a cast would read it. */
export function fromJs(value: unknown, type: SqlType): Value | Failure {
  if (value === null || value === undefined) return null;
  const converted = convert(value, type);
  if (converted !== undefined) return converted;
  const plain = typeof value !== 'object' && typeof value !== 'function';
  const shown = plain ? `the ${typeof value} ${String(value).slice(0, 100)}` : `a value of type ${tagOf(value)}`;
  return new Failure('CONVERSION', `Cannot convert ${shown} to ${typeName(type)}.`);
}

function required(value: Value | Failure): Value {
  if (value instanceof Failure) throw value.toError();
  return value;
}

/** A query parameter, in the narrowest type that holds it. */
export function inferValue(value: unknown): { type: SqlType; value: Value } {
  if (kindOf(value) === 'Date' && Number.isNaN((value as Date).getTime())) {
    throw new SkepError('ARGUMENT', 'A parameter is an invalid Date.');
  }
  const inference = new Inference('A parameter');
  inference.add(value);
  const type = inference.type();
  return { type, value: required(fromJs(value, type)) };
}

type Columns = Map<string, ArrayLike<unknown>>;

function columnsOfRows(rows: readonly unknown[]): Columns {
  const columns = new Map<string, unknown[]>();
  for (const [index, row] of rows.entries()) {
    if (kindOf(row) !== 'object') {
      throw new SkepError('ARGUMENT', `Row ${index} is of type ${tagOf(row)}, but every row must be an object.`);
    }
    for (const key of Object.keys(row as object)) {
      let column = columns.get(key);
      if (!column) {
        checkColumnCount(columns.size + 1);
        column = new Array(rows.length);
        columns.set(key, column);
      }
      column[index] = (row as Record<string, unknown>)[key];
    }
  }
  if (rows.length > 0 && columns.size === 0) throw new SkepError('ARGUMENT', 'The rows have no properties.');
  return columns;
}

function columnsOfArrays(source: object): Columns {
  const columns: Columns = new Map(Object.entries(source));
  checkColumnCount(columns.size);
  const [first] = columns;
  for (const [name, values] of columns) {
    if (!Array.isArray(values) && !TYPED_ARRAYS.has(tagOf(values))) {
      throw new SkepError('ARGUMENT', `Column "${name}" is of type ${tagOf(values)}, but it must be an array.`);
    }
    if (values.length !== first[1].length) {
      const lengths = `"${first[0]}" has ${first[1].length} values and "${name}" has ${values.length}`;
      throw new SkepError('ARGUMENT', `Columns must have the same length, but ${lengths}.`);
    }
  }
  return columns;
}

function checkColumnCount(count: number): void {
  if (count > LIMITS.columns) throw new SkepError('LIMIT', `A table cannot have over ${LIMITS.columns} columns.`);
}

function typeOfColumn(name: string, values: ArrayLike<unknown>): SqlType {
  const declared = TYPED_ARRAYS.get(tagOf(values));
  if (declared) return declared;
  const inference = new Inference(`Column "${name}"`);
  for (let row = 0; row < values.length; row++) inference.add(values[row]);
  return inference.type();
}

function copyNumbers(values: Float64Array, type: SqlType): Vector {
  const copy = isFloating(type) || type.id === 'BIGINT' ? new Float64Array(values) : new Int32Array(values);
  return numericVector(type, copy, null, isFloating(type) ? 0 : magnitude(rangeOf(copy, allRows(copy.length))));
}

type Warn = (message: string) => void;

function vectorOfRange(
  { name, type }: Field,
  values: ArrayLike<unknown>,
  from: number,
  to: number,
  warn: Warn,
): Vector {
  if (ArrayBuffer.isView(values) && typeof values[from] === 'number') {
    return copyNumbers((values as Float64Array).subarray(from, to), type);
  }
  const builder = new ColumnBuilder(type);
  for (let row = from; row < to; row++) {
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

/** A copy of an array of objects, or of an object of arrays. An empty array gives no columns. */
export function importObjects(source: unknown, warn: Warn): { columns: Field[]; chunks: Chunk[] } {
  if (!Array.isArray(source) && kindOf(source) !== 'object') {
    const forms = 'an Arrow table, Arrow IPC bytes, an array of objects or an object of arrays';
    throw new SkepError('ARGUMENT', `A table must be ${forms}, not a value of type ${tagOf(source)}.`);
  }
  const given = Array.isArray(source) ? columnsOfRows(source) : columnsOfArrays(source as object);
  const keys = [...given.keys()];
  const arrays = [...given.values()];
  const columns = columnNames(keys).map((name, index) => {
    if (name !== keys[index]) warn(`The property "${keys[index]}" is read as the column "${name}".`);
    return { name, type: typeOfColumn(name, arrays[index]) };
  });
  const rowCount = arrays[0]?.length ?? 0;
  const chunks: Chunk[] = [];
  for (let from = 0; from < rowCount; from += CHUNK_SIZE) {
    const to = Math.min(rowCount, from + CHUNK_SIZE);
    const vectors = columns.map((column, index) => vectorOfRange(column, arrays[index], from, to, warn));
    chunks.push({ columns: vectors, size: to - from });
  }
  return { columns, chunks };
}
