// The package's main module would bring its IPC code and builders into a web page's bundle.

import { type Data, makeData } from 'apache-arrow/data';
import { RecordBatch } from 'apache-arrow/recordbatch';
import { Field as ArrowField, Schema } from 'apache-arrow/schema';
import { Table } from 'apache-arrow/table';
import {
  Binary,
  Bool,
  type DataType,
  DateDay,
  Decimal,
  Float32,
  Float64,
  Int8,
  Int16,
  Int32,
  Int64,
  IntervalMonthDayNano,
  List,
  Map_,
  Null,
  Struct,
  TimeMicrosecond,
  TimestampMicrosecond,
  TimestampMillisecond,
  Utf8,
} from 'apache-arrow/type';
import { SkepError } from '../../../core/common/errors.js';
import { Scratch } from '../../../core/memory/allocator.js';
import { exportColumn } from '../../../core/session/values/export.js';
import type { ArrowOptions } from '../../../core/session/values/forms.js';
import { BIGINT, DOUBLE, type Field, type SqlType } from '../../../core/types/sql-type.js';
import type { Interval, Value } from '../../../core/types/value.js';
import type { Chunk } from '../../../core/vector/batch.js';
import { ColumnBuilder, flatten, vectorOf } from '../../../core/vector/builder.js';
import { asText } from '../../../core/vector/gather.js';
import { allRows, nonNullRows } from '../../../core/vector/selection.js';
import type { IntegralVector } from '../../../core/vector/vector.js';
import {
  type FlatVector,
  type NumericArray,
  type TextVector,
  type Vector,
  valueAt,
} from '../../../core/vector/vector.js';
import { wordsOf } from '../../../core/vector/wide.js';
import type { Width } from '../../../core/vector/words.js';
import { withDistinctNames } from '../columnar/table.js';
import { entryTypeOf } from './types.js';

const SIMPLE_TYPES = {
  NULL: Null,
  BOOLEAN: Bool,
  TINYINT: Int8,
  SMALLINT: Int16,
  INTEGER: Int32,
  BIGINT: Int64,
  FLOAT: Float32,
  DOUBLE: Float64,
  VARCHAR: Utf8,
  BINARY: Binary,
  DATE: DateDay,
  TIME: TimeMicrosecond,
  TIMESTAMP: TimestampMicrosecond,
  INTERVAL: IntervalMonthDayNano,
};

function fieldOf({ name, type }: Field, nullable = true): ArrowField {
  return new ArrowField(name, arrowTypeOf(type), nullable);
}

function arrowTypeOf(type: SqlType): DataType {
  switch (type.id) {
    case 'DECIMAL':
      return new Decimal(type.scale, type.precision, 128);
    case 'ARRAY':
      return new List(fieldOf({ name: 'item', type: type.element }));
    case 'MAP': {
      const parts = entryTypeOf(type).fields.map((part, index) => fieldOf(part, index === 1));
      return new Map_(new ArrowField<Struct>('entries', new Struct(parts), false));
    }
    case 'STRUCT':
      return new Struct(type.fields.map((field) => fieldOf(field)));
    default:
      return new SIMPLE_TYPES[type.id]();
  }
}

/** Bit `i` is byte `i` of `bytes`, inverted if `flip` is 1. */
function packBits(bytes: NumericArray, size: number, flip: 0 | 1): Uint8Array {
  const bits = new Uint8Array(Math.ceil(size / 64) * 8);
  for (let i = 0; i < size; i++) bits[i >> 3] |= (Number(bytes[i] !== 0) ^ flip) << (i & 7);
  return bits;
}

/** Little-endian integers of `stride` words each. Those under a NULL are zero. */
function widenIntegers(vector: FlatVector, size: number, stride: number): Uint32Array {
  const words = wordsOf(vector as IntegralVector, allRows(size), stride as Width, new Scratch(Int32Array));
  return new Uint32Array(words.subarray(0, size * stride));
}

function packIntervals(values: readonly Value[]): Int32Array {
  const words = new Int32Array(values.length * 4);
  const nanoseconds = new BigInt64Array(words.buffer);
  for (const [row, value] of values.entries()) {
    if (value === null) continue;
    const { months, days, micros } = value as Interval;
    words.set([months, days], row * 4);
    nanoseconds[row * 2 + 1] = BigInt(micros) * 1000n;
    if (nanoseconds[row * 2 + 1] !== BigInt(micros) * 1000n) {
      throw new SkepError('OVERFLOW', 'Arrow cannot hold an INTERVAL whose hours come to more than 292 years.');
    }
  }
  return words;
}

function textBuffers(vector: FlatVector, size: number) {
  const present = nonNullRows(vector.nulls, allRows(size), new Int32Array(size));
  const builder = new ColumnBuilder(vector.type);
  builder.append(asText(vector, present), allRows(size));
  const { bytes, ends } = builder.finish() as TextVector;
  const valueOffsets = new Int32Array(size + 1);
  valueOffsets.set(ends, 1);
  return { valueOffsets, data: bytes };
}

function listBuffers(lists: readonly Value[], itemType: SqlType, arrowType: DataType) {
  const items = new ColumnBuilder(itemType);
  const valueOffsets = new Int32Array(lists.length + 1);
  for (const [row, list] of lists.entries()) {
    for (const item of (list ?? []) as readonly Value[]) items.appendValue(item);
    valueOffsets[row + 1] = items.length;
  }
  return { valueOffsets, child: dataOf(items.finish(), items.length, arrowType.children[0].type) };
}

/** What `makeData` needs beyond the validity. Everything is copied, so that nobody can change a table through it. */
function buffersOf(vector: FlatVector, size: number, arrowType: DataType): object {
  const { type } = vector;
  const values = () => Array.from({ length: size }, (_, row) => valueAt(vector, row));
  switch (type.id) {
    case 'NULL':
      return {};
    case 'BIGINT':
    case 'TIME':
    case 'TIMESTAMP':
      return { data: new BigInt64Array(widenIntegers(vector, size, 2).buffer) };
    case 'DECIMAL':
      return { data: widenIntegers(vector, size, 4) };
    case 'VARCHAR':
    case 'BINARY':
      return textBuffers(vector, size);
    case 'INTERVAL':
      return { data: packIntervals(values()) };
    case 'ARRAY':
      return listBuffers(values(), type.element, arrowType);
    case 'MAP':
      return listBuffers(values(), entryTypeOf(type), arrowType);
    case 'STRUCT': {
      const rows = values() as (readonly Value[] | null)[];
      const children = type.fields.map((field, index) => {
        const column = rows.map((row) => row?.[index] ?? null);
        return dataOf(vectorOf(field.type, column), size, arrowType.children[index].type);
      });
      return { children };
    }
    default: {
      const slots = (vector.kind === 'numeric' ? vector.values : values().map(Number)).slice(0, size);
      return {
        data: type.id === 'BOOLEAN' ? packBits(slots as NumericArray, size, 0) : new arrowType.ArrayType(slots),
      };
    }
  }
}

function dataOf(vector: Vector, size: number, type: DataType): Data {
  const flat = flatten(vector, size);
  const nullCount = size - nonNullRows(flat.nulls, allRows(size), new Int32Array(flat.nulls ? size : 0)).length;
  const nullBitmap = flat.nulls && nullCount > 0 ? packBits(flat.nulls, size, 1) : undefined;
  return makeData({ type, length: size, nullCount, nullBitmap, ...buffersOf(flat, size, type) });
}

/** apache-arrow confuses columns of one name, so repeats get a suffix. */
export function schemaOf(columns: readonly Field[]): Schema {
  return new Schema(withDistinctNames(columns).map((column) => fieldOf(column)));
}

export function recordBatchOf(schema: Schema, { columns, size }: Chunk): RecordBatch {
  const children = columns.map((column, index) => dataOf(column, size, schema.fields[index].type));
  return new RecordBatch(schema, makeData({ type: new Struct(schema.fields), length: size, nullCount: 0, children }));
}

/** The Arrow type that the options ask for in place of the exact one, and the SQL type that has its layout. */
function plainForm({ id }: SqlType, options: ArrowOptions): { arrowType: DataType; layout: SqlType } | undefined {
  const { decimals = 'exact', dates = 'exact' } = options;
  if (!['exact', 'number'].includes(decimals) || !['exact', 'date'].includes(dates)) {
    throw new SkepError('ARGUMENT', "toArrow takes decimals: 'exact' or 'number', and dates: 'exact' or 'date'.");
  }
  if (id === 'DECIMAL' && decimals === 'number') return { arrowType: new Float64(), layout: DOUBLE };
  if (dates === 'exact' || (id !== 'DATE' && id !== 'TIMESTAMP')) return undefined;
  return { arrowType: new TimestampMillisecond(), layout: BIGINT };
}

/** A table with a record batch for each chunk, or one empty batch if there is none. */
export function exportArrow(columns: readonly Field[], chunks: readonly Chunk[], options: ArrowOptions = {}): Table {
  const forms = columns.map(({ type }) => plainForm(type, options));
  const schema = new Schema(schemaOf(columns).fields.map((field, at) => field.clone({ type: forms[at]?.arrowType })));
  const inForms = (chunk: Chunk) => ({
    size: chunk.size,
    columns: forms.map((form, at) => {
      if (!form) return chunk.columns[at];
      const numbers = exportColumn([chunk], at, columns[at].type, { decimals: 'number', dates: 'number' });
      return vectorOf(form.layout, numbers as Value[]);
    }),
  });
  const filled = chunks.filter((chunk) => chunk.size > 0);
  const empty = () => ({ columns: columns.map(({ type }) => vectorOf(type, [])), size: 0 });
  const batches = (filled.length > 0 ? filled : [empty()]).map((chunk) => recordBatchOf(schema, inForms(chunk)));
  return new Table(schema, batches);
}
