import { SkepError } from '../common/errors.js';
import { checkInterrupt } from '../common/guard.js';
import { Allocator, Scratch } from '../memory/allocator.js';
import { MAX_INT32 } from '../types/exact.js';
import type { SqlType } from '../types/sql-type.js';
import type { Interval, Value } from '../types/value.js';
import type { Batch, Chunk } from './batch.js';
import { locateRanges } from './copy-texts.js';
import { gather } from './gather.js';
import { elementPositions, fieldOf } from './nested.js';
import { allRows, isDense, type Selection } from './selection.js';
import { NumberStorage } from './storage/numbers.js';
import type { ValueStorage } from './storage/storage.js';
import { appendArray, NO_BYTES, NO_INTS } from './storage/storage.js';
import { TextStorage } from './storage/texts.js';
import type { ListVector, StructVector } from './vector.js';
import {
  type ConstantVector,
  elementTypeOf,
  type FlatVector,
  fieldTypesOf,
  laneFor,
  type Nulls,
  offsetListVector,
  sliceVector,
  structVector,
  type Vector,
} from './vector.js';

/** Elements that are copied at a time. */
const ELEMENTS_AT_A_TIME = 1 << 18;

class ListStorage implements ValueStorage {
  private offsets: Int32Array = NO_INTS;
  private readonly elements: ColumnBuilder;
  private readonly positions = new Scratch(Int32Array);

  constructor(
    private readonly type: SqlType,
    private readonly memory: Allocator,
  ) {
    this.elements = new ColumnBuilder(elementTypeOf(type), memory);
  }

  append(vector: ListVector, indices: Int32Array, _dense: boolean, at: number): void {
    const ranges = locateRanges(vector, indices, null, vector.nulls);
    const { lengths, total, isOneRun } = ranges;
    const offsets = this.makeRoom(at + indices.length, total);
    if (!isOneRun && total > ELEMENTS_AT_A_TIME) {
      // The positions are not counted, and rows that repeat one long list would need billions.
      const half = indices.length >> 1;
      this.append(vector, indices.subarray(0, half), false, at);
      checkInterrupt();
      this.append(vector, indices.subarray(half), false, at + half);
      return;
    }
    for (let k = 0; k < lengths.length; k++) offsets[at + k + 1] = offsets[at + k] + lengths[k];
    if (!isOneRun) {
      this.elements.appendAt(vector.elements, elementPositions(ranges, this.positions));
      return;
    }
    for (let from = ranges.starts[0], end = from + total; from < end; from += ELEMENTS_AT_A_TIME) {
      const to = Math.min(end, from + ELEMENTS_AT_A_TIME);
      this.elements.append(sliceVector(vector.elements, from, to), allRows(to - from));
    }
  }

  appendValue(value: Value, at: number): void {
    const values = (value ?? []) as readonly Value[];
    const offsets = this.makeRoom(at + 1, values.length);
    for (const element of values) this.elements.appendValue(element);
    offsets[at + 1] = this.elements.length;
  }

  finish(length: number, nulls: Nulls): FlatVector {
    return offsetListVector(this.type, this.makeRoom(length, 0).subarray(0, length + 1), this.elements.finish(), nulls);
  }

  clear(): void {
    this.elements.clear();
  }

  private makeRoom(rows: number, moreElements: number): Int32Array {
    if (this.elements.length + moreElements > MAX_INT32) {
      throw new SkepError('LIMIT', `One batch cannot hold over ${MAX_INT32} elements: lower batch_size.`);
    }
    this.offsets = this.memory.grow(this.offsets, rows + 1);
    return this.offsets;
  }
}

class StructStorage implements ValueStorage {
  private readonly fields: readonly ColumnBuilder[];
  private readonly nulls = new Scratch(Uint8Array);

  constructor(
    private readonly type: SqlType,
    memory: Allocator,
  ) {
    this.fields = fieldTypesOf(type).map((field) => new ColumnBuilder(field, memory));
  }

  append(vector: StructVector, indices: Int32Array, dense: boolean): void {
    for (const [index, field] of this.fields.entries()) {
      field.appendAt(fieldOf(vector, index, indices, this.nulls), indices, dense);
    }
  }

  appendValue(value: Value): void {
    const interval = this.type.id === 'INTERVAL' && (value as Interval | null);
    const values = interval ? [interval.months, interval.days, interval.micros] : (value as readonly Value[] | null);
    for (let index = 0; index < this.fields.length; index++)
      this.fields[index].appendValue(values ? values[index] : null);
  }

  finish(_length: number, nulls: Nulls): FlatVector {
    return structVector(
      this.type,
      this.fields.map((field) => field.finish()),
      nulls,
    );
  }

  clear(): void {
    for (const field of this.fields) field.clear();
  }
}

function storageFor(type: SqlType, memory: Allocator): ValueStorage {
  const lane = laneFor(type, 0);
  if (lane === 'text') return new TextStorage(type, memory);
  if (lane === 'list') return new ListStorage(type, memory);
  return lane === 'struct' ? new StructStorage(type, memory) : new NumberStorage(type, memory);
}

/** Collects a column from vectors or single values. */
export class ColumnBuilder {
  length = 0;
  private readonly storage: ValueStorage;
  private nulls: Nulls = null;
  private hasNulls = false;

  constructor(
    readonly type: SqlType,
    private readonly memory = new Allocator(),
  ) {
    this.storage = storageFor(type, memory);
  }

  append(vector: Vector, rows: Selection): void {
    this.appendAt(vector, rows, isDense(rows));
  }

  /** Like `append`, for positions in any order. */
  appendAt(vector: Vector, indices: Int32Array, dense = false): void {
    const count = indices.length;
    if (count === 0) return;
    if (vector.kind === 'constant') {
      if (vector.value !== null) this.append(flatten(vector, count), allRows(count));
      else for (let k = 0; k < count; k++) this.appendValue(null);
      return;
    }
    this.storage.append(vector, indices, dense, this.length);
    if (vector.nulls)
      this.nulls = appendArray(vector.nulls, indices, dense, this.nulls ?? NO_BYTES, this.length, this.memory);
    this.hasNulls ||= vector.nulls !== null;
    this.length += count;
  }

  appendValue(value: Value): void {
    this.storage.appendValue(value, this.length);
    if (value === null) {
      this.nulls = this.memory.grow(this.nulls ?? NO_BYTES, this.length + 1);
      this.nulls[this.length] = 1;
      this.hasNulls = true;
    }
    this.length++;
  }

  /** Makes room for so many rows in all, and for text so many bytes, which spares growing by steps. */
  reserve(rows: number, bytes = 0): void {
    this.storage.reserve?.(rows, bytes);
  }

  /** The rows so far. Later appends leave the vector as it is. */
  finish(): FlatVector {
    if (!this.hasNulls) return this.storage.finish(this.length, null);
    this.nulls = this.memory.grow(this.nulls ?? NO_BYTES, this.length);
    return this.storage.finish(this.length, this.nulls.subarray(0, this.length));
  }

  /** Starts again in the same buffers, so a finished vector must have been copied. */
  clear(): void {
    if (this.hasNulls) this.nulls?.fill(0, 0, this.length);
    this.hasNulls = false;
    this.length = 0;
    this.storage.clear();
  }
}

/** Collects the live rows of batches into one chunk. */
export class ChunkBuilder {
  size = 0;
  readonly columns: readonly ColumnBuilder[];

  constructor(types: readonly SqlType[], memory?: Allocator) {
    this.columns = types.map((type) => new ColumnBuilder(type, memory));
  }

  append({ columns, rows }: Batch): void {
    for (const [index, builder] of this.columns.entries()) builder.append(columns[index], rows);
    this.size += rows.length;
  }

  clear(): void {
    for (const builder of this.columns) builder.clear();
    this.size = 0;
  }

  finish(): Chunk & { readonly columns: readonly FlatVector[] } {
    return { columns: this.columns.map((builder) => builder.finish()), size: this.size };
  }
}

/** A copy of a batch's live rows that can be kept. */
export function compact(batch: Batch, memory?: Allocator): Chunk {
  const builder = new ChunkBuilder(
    batch.columns.map((column) => column.type),
    memory,
  );
  builder.append(batch);
  return builder.finish();
}

export function vectorOf(type: SqlType, values: Iterable<Value>, memory?: Allocator): FlatVector {
  const builder = new ColumnBuilder(type, memory);
  for (const value of values) builder.appendValue(value);
  return builder.finish();
}

export function chunkOfRows(types: readonly SqlType[], rows: readonly (readonly Value[])[]): Chunk {
  const columns = types.map((type, index) =>
    vectorOf(
      type,
      rows.map((row) => row[index]),
    ),
  );
  return { columns, size: rows.length };
}

const repeated = new WeakMap<ConstantVector, { size: number; vector: FlatVector }>();

/** The vector with a slot for each of `size` rows, for loops that have no case for a constant. */
export function flatten(vector: Vector, size: number): FlatVector {
  if (vector.kind !== 'constant') return vector;
  let cached = repeated.get(vector);
  if (!cached || cached.size < size) {
    cached = { size, vector: gather(vectorOf(vector.type, [vector.value]), new Int32Array(size), allRows(size)) };
    repeated.set(vector, cached);
  }
  return cached.vector;
}
