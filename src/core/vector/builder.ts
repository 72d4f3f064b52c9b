import { SkepError } from '../common/errors.js';
import { Allocator } from '../memory/allocator.js';
import { MAX_INT32 } from '../types/exact.js';
import { isIntegral, type SqlType } from '../types/sql-type.js';
import { type Value, valueBytes } from '../types/value.js';
import type { Batch, Chunk } from './batch.js';
import { copyTexts, locateTexts } from './copy-texts.js';
import { appendLoop } from './row-loops.js';
import { allRows, isDense, type Selection } from './selection.js';
import { copyBytes, maxEncodedLength, writeText } from './utf8.js';
import {
  boxedVector,
  type ConstantVector,
  dictionaryVector,
  type FlatVector,
  type Lane,
  laneFor,
  type Nulls,
  type NumericArray,
  numericVector,
  offsetTextVector,
  type TextVector,
  textVector,
  type Vector,
  valueAt,
} from './vector.js';

const appendValues = appendLoop((index, source: NumericArray) => source[index]);

const NO_BYTES = new Uint8Array(0);
const NO_INTS = new Int32Array(0);
const EMPTY_LANES = { byte: NO_BYTES, int32: NO_INTS, float64: new Float64Array(0), text: NO_INTS, boxed: NO_INTS };

/** Collects a column from vectors or single values. It starts in the narrowest lane and widens when it must. */
export class ColumnBuilder {
  length = 0;
  private lane: Lane;
  /** Numbers; or for text the offsets, or the codes while every row so far came from `entries`. */
  private slots: NumericArray;
  private bytes: Uint8Array = NO_BYTES;
  private entries: TextVector | undefined;
  private boxed: Value[] = [];
  private nulls: Nulls = null;
  private bound = 0;
  private readonly integral: boolean;

  constructor(
    readonly type: SqlType,
    private readonly memory = new Allocator(),
  ) {
    this.lane = laneFor(type, 0);
    this.slots = EMPTY_LANES[this.lane];
    this.integral = isIntegral(type);
  }

  append(vector: Vector, rows: Selection): void {
    this.appendAt(vector, rows, isDense(rows));
  }

  /** Like `append`, for positions in any order. */
  appendAt(vector: Vector, indices: Int32Array, dense = false): void {
    if (indices.length === 0) return;
    if (vector.kind === 'numeric') this.widen(vector.bound);
    if (vector.kind === 'constant' || vector.kind === 'boxed' || this.lane === 'boxed') {
      for (const index of indices) this.appendValue(valueAt(vector, index));
      return;
    }
    const end = this.length + indices.length;
    if (vector.kind === 'dictionary' && this.length === 0) this.entries = vector.entries;
    if (vector.kind === 'numeric') this.slots = this.copy(vector.values, indices, dense, this.slots);
    else if (vector.kind === 'text') this.appendText(vector, indices, null, vector.nulls);
    else if (vector.entries === this.entries) this.slots = this.copy(vector.codes, indices, dense, this.slots);
    else this.appendText(vector.entries, indices, vector.codes, vector.nulls);
    if (vector.nulls) this.nulls = this.copy(vector.nulls, indices, dense, this.nulls ?? NO_BYTES);
    this.length = end;
  }

  appendValue(value: Value): void {
    const row = this.length;
    if (value === null) {
      this.nulls = this.memory.grow(this.nulls ?? NO_BYTES, row + 1);
      this.nulls[row] = 1;
    } else if (this.integral) this.widen(Math.abs(Number(value)));

    if (this.lane === 'boxed') {
      this.memory.reserve(valueBytes(value));
      this.boxed.push(value);
    } else if (this.lane === 'text' && !(value === null && this.entries)) {
      const text = (value ?? '') as string | Uint8Array;
      const offsets = this.prepareText(1, maxEncodedLength(text));
      offsets[row + 1] = writeText(text, this.bytes, offsets[row]);
    } else {
      this.slots = this.memory.grow(this.slots, row + 1);
      this.slots[row] = Number(value);
    }
    this.length++;
  }

  /** The rows so far. Later appends leave the vector as it is. */
  finish(): FlatVector {
    const { type, length } = this;
    if (this.nulls) this.nulls = this.memory.grow(this.nulls, length);
    const nulls = this.nulls?.subarray(0, length) ?? null;
    if (this.lane === 'boxed') return boxedVector(type, this.boxed, nulls);
    if (this.lane !== 'text') return numericVector(type, this.slots.subarray(0, length), nulls, this.bound);
    if (this.entries) return dictionaryVector(this.slots.subarray(0, length) as Int32Array, this.entries, nulls);
    const offsets = this.prepareText(0, 0);
    return offsetTextVector(type, this.bytes.subarray(0, offsets[length]), offsets.subarray(0, length + 1), nulls);
  }

  /** Starts again in the same buffers, so a finished vector must have been copied. Boxed values stay counted. */
  clear(): void {
    this.length = 0;
    this.entries = undefined;
    this.nulls?.fill(0);
    this.bound = 0;
    const lane = laneFor(this.type, 0);
    if (lane !== this.lane) this.memory.free(this.slots);
    this.slots = lane === this.lane ? this.slots.fill(0, 0, 1) : EMPTY_LANES[lane];
    this.lane = lane;
    this.boxed = [];
  }

  private copy<Values extends NumericArray>(source: NumericArray, indices: Int32Array, dense: boolean, into: Values) {
    const target = this.memory.grow(into, this.length + indices.length);
    if (dense) target.set(source.subarray(0, indices.length), this.length);
    else appendValues(indices, target, source, null, null, this.length);
    return target;
  }

  private widen(bound: number): void {
    if (!this.integral || bound <= this.bound) return;
    this.bound = bound;
    const lane = laneFor(this.type, bound);
    if (lane === this.lane) return;
    const narrow = this.slots;
    if (lane === 'boxed') {
      this.memory.reserve(this.length * valueBytes(0));
      this.boxed = Array.from(narrow.subarray(0, this.length));
      this.slots = NO_INTS;
    } else {
      this.slots = this.memory.allocate(Float64Array, narrow.length);
      this.slots.set(narrow);
    }
    this.memory.free(narrow);
    this.lane = lane;
  }

  private spellOutCodes(): void {
    const { entries, slots, length } = this;
    if (!entries) return;
    const { nulls } = this.finish();
    this.entries = undefined;
    this.slots = NO_INTS;
    this.length = 0;
    this.appendText(entries, allRows(length), slots as Int32Array, nulls);
    this.length = length;
    this.memory.free(slots);
  }

  /** Makes room for more text, and gives the offsets. */
  private prepareText(rows: number, bytes: number): Int32Array {
    this.spellOutCodes();
    this.slots = this.memory.grow(this.slots, this.length + rows + 1);
    const needed = this.slots[this.length] + bytes;
    if (needed > MAX_INT32) throw new SkepError('LIMIT', 'One column of an operator cannot hold over 2 GB of text.');
    this.bytes = this.memory.grow(this.bytes, needed);
    return this.slots as Int32Array;
  }

  private appendText(source: TextVector, indices: Int32Array, codes: Int32Array | null, nulls: Nulls): void {
    this.spellOutCodes();
    const { starts, lengths, total, isOneRun } = locateTexts(source, indices, codes, nulls);
    const offsets = this.prepareText(indices.length, total).subarray(this.length, this.length + indices.length + 1);
    for (let k = 0, end = offsets[0]; k < indices.length; k++) {
      end += lengths[k];
      offsets[k + 1] = end;
    }
    if (isOneRun) copyBytes(source.bytes, starts[0], starts[0] + total, this.bytes, offsets[0]);
    else copyTexts(source.bytes, starts, this.bytes, offsets);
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

function repeat({ type, value }: ConstantVector, size: number): FlatVector {
  const one = vectorOf(type, [value]);
  const nulls = value === null ? new Uint8Array(size).fill(1) : null;
  if (one.kind === 'text') {
    return textVector(type, one.bytes, new Int32Array(size), new Int32Array(size).fill(one.ends[0]), nulls);
  }
  if (one.kind !== 'numeric') return boxedVector(type, new Array(size).fill(value), nulls);
  const arrayClass = one.values.constructor as new (length: number) => NumericArray;
  return numericVector(type, new arrayClass(size).fill(one.values[0]), nulls, one.bound);
}

const repeated = new WeakMap<ConstantVector, { size: number; vector: FlatVector }>();

/** The vector with a slot for each of `size` rows, for loops that have no case for a constant. */
export function flatten(vector: Vector, size: number): FlatVector {
  if (vector.kind !== 'constant') return vector;
  let cached = repeated.get(vector);
  if (!cached || cached.size < size) {
    cached = { size, vector: repeat(vector, size) };
    repeated.set(vector, cached);
  }
  return cached.vector;
}
