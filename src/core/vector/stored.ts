import type { Work } from '../common/work.js';
import { SLICE_ROWS } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import type { SqlType } from '../types/sql-type.js';
import { isNested, isText } from '../types/sql-type.js';
import type { Batch, Chunk } from './batch.js';
import { batchOf } from './batch.js';
import { ColumnBuilder } from './builder.js';
import { gather, type VectorScratch } from './gather.js';
import type { Selection } from './selection.js';
import { allRows, isDense, slotsFor } from './selection.js';
import type { FlatVector, Nulls, Vector } from './vector.js';
import { bytesOfVector, sliceVector } from './vector.js';

/** A column of text or nested values that is too large for 32-bit offsets, in parts that are not. */
export interface SegmentedVector {
  readonly kind: 'segmented';
  readonly type: SqlType;
  readonly nulls: Nulls;
  readonly segments: readonly FlatVector[];
  /** The first row of each segment, and then the number of rows. */
  readonly starts: readonly number[];
}

/** A column that an operator keeps for random access. Nearly always it is one vector. */
export type StoredVector = Vector | SegmentedVector;

/** A segment ends once it has this many bytes, which leaves room for the batch that passes it. */
const SEGMENT_BYTES = 1 << 29;

export function segmentOf(starts: readonly number[], row: number): number {
  let segment = 0;
  while (row >= starts[segment + 1]) segment++;
  return segment;
}

/** The row after the last that lies in one vector with the given one. */
export function segmentEnd(column: StoredVector, row: number): number {
  return column.kind === 'segmented' ? column.starts[segmentOf(column.starts, row) + 1] : Number.POSITIVE_INFINITY;
}

/** Rows `from` to `to`, which must not pass `segmentEnd(column, from)`. */
export function sliceStored(column: StoredVector, from: number, to: number): Vector {
  if (column.kind !== 'segmented') return sliceVector(column, from, to);
  const segment = segmentOf(column.starts, from);
  return sliceVector(column.segments[segment], from - column.starts[segment], to - column.starts[segment]);
}

/** Cuts stored columns into batches, copying nothing. */
export function* storedBatches(columns: readonly StoredVector[], size: number, batchSize: number): Generator<Batch> {
  for (let from = 0, to = 0; from < size; from = to) {
    to = Math.min(size, from + batchSize);
    for (const column of columns) to = Math.min(to, segmentEnd(column, from));
    yield batchOf(
      columns.map((column) => sliceStored(column, from, to)),
      to - from,
    );
  }
}

/** `gather` from a stored column. Values from several segments are copied into one vector. */
export function gatherStored(
  source: StoredVector,
  indices: Int32Array,
  rows: Selection,
  scratch?: VectorScratch,
): Vector {
  if (source.kind !== 'segmented') return gather(source, indices, rows, scratch);
  const { type, segments, starts } = source;
  const copy = new ColumnBuilder(type);
  const places = new Int32Array(slotsFor(rows));
  for (const [index, segment] of segments.entries()) {
    const own = rows.filter((row) => indices[row] >= starts[index] && indices[row] < starts[index + 1]);
    for (let k = 0; k < own.length; k++) places[own[k]] = copy.length + k;
    copy.appendAt(
      segment,
      own.map((row) => indices[row] - starts[index]),
    );
  }
  return gather(copy.finish(), places, rows, scratch);
}

/** How many rows may be gathered from the columns at a time, so that the copies stay small. */
export function gatherSize(columns: readonly StoredVector[], batchSize: number): number {
  const limits = columns.map((column) => (column.kind === 'segmented' ? Math.ceil(column.starts[1] / 8) : batchSize));
  return limits.reduce((least, limit) => Math.min(least, limit), batchSize);
}

/** The column as one vector, for code that needs that. Past 2 GB of text it fails. */
export function joinSegments(column: StoredVector, memory: Allocator): Vector {
  if (column.kind !== 'segmented') return column;
  const { type, segments, starts } = column;
  const whole = new ColumnBuilder(type, memory);
  for (const [index, segment] of segments.entries()) whole.append(segment, allRows(starts[index + 1] - starts[index]));
  return whole.finish();
}

/** Collects a column of any size. */
export class ColumnStore {
  length = 0;
  private open: ColumnBuilder;
  private readonly segments: FlatVector[] = [];
  private readonly starts = [0];
  private readonly hasOffsets: boolean;

  constructor(
    private readonly type: SqlType,
    private readonly memory: Allocator,
  ) {
    this.open = new ColumnBuilder(type, memory);
    this.hasOffsets = isText(type) || isNested(type);
  }

  append(vector: Vector, rows: Selection): void {
    this.appendAt(vector, rows, isDense(rows));
  }

  appendAt(vector: Vector, indices: Int32Array, dense = false): void {
    if (this.hasOffsets && this.open.length > 0 && bytesOfVector(this.open.finish()) >= SEGMENT_BYTES) {
      this.segments.push(this.open.finish());
      this.starts.push(this.length);
      this.open = new ColumnBuilder(this.type, this.memory);
    }
    this.open.appendAt(vector, indices, dense);
    this.length += indices.length;
  }

  /** As a builder's. */
  reserve(rows: number, bytes: number): void {
    if (bytes < SEGMENT_BYTES) this.open.reserve(rows, bytes);
  }

  finish(): FlatVector | SegmentedVector {
    if (this.segments.length === 0) return this.open.finish();
    const [segments, starts] = [
      [...this.segments, this.open.finish()],
      [...this.starts, this.length],
    ];
    const nulls = segments.some((segment) => segment.nulls) ? this.memory.allocate(Uint8Array, this.length) : null;
    for (const [index, segment] of segments.entries()) nulls?.set(segment.nulls ?? [], starts[index]);
    return { kind: 'segmented', type: this.type, nulls, segments, starts };
  }
}

/** One column of some chunks as a whole. */
export function* concatenate(
  type: SqlType,
  chunks: readonly Chunk[],
  position: number,
  memory: Allocator,
): Work<StoredVector> {
  if (chunks.length === 1) return chunks[0].columns[position];
  const store = new ColumnStore(type, memory);
  let [rows, bytes] = [0, 0];
  for (const { columns, size } of chunks) {
    const vector = columns[position];
    rows += size;
    if (vector.kind === 'text') bytes += Math.max(0, vector.ends[size - 1] - vector.starts[0]);
  }
  let sincePause = 0;
  for (const [index, { columns, size }] of chunks.entries()) {
    store.append(columns[position], allRows(size));
    // The first rows have shown the lane.
    if (index === 0) store.reserve(rows, bytes);
    sincePause += size;
    if (sincePause < SLICE_ROWS) continue;
    sincePause = 0;
    yield;
  }
  return store.finish();
}
