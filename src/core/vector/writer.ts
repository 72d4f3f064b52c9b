import { SkepError } from '../common/errors.js';
import { checkInterrupt, needHeap } from '../common/guard.js';
import { LIMITS } from '../common/limits.js';
import { Allocator } from '../memory/allocator.js';
import { MAX_INT32 } from '../types/exact.js';
import { isIntegral, type SqlType } from '../types/sql-type.js';
import { type Value, valueBytes } from '../types/value.js';
import { flatten } from './builder.js';
import { VectorScratch } from './gather.js';
import { mapLoop } from './row-loops.js';
import { markRows, type Selection } from './selection.js';
import { copyBytes, maxEncodedLength, writeText } from './utf8.js';
import {
  boxedVector,
  type FlatVector,
  type Lane,
  laneFor,
  type Nulls,
  type NumericArray,
  numericVector,
  textVector,
  type Vector,
  valueAt,
} from './vector.js';

const copyLoop = mapLoop((row, source: NumericArray) => source[row]);

/** A batch of values of this many bytes could fill the heap before the next pause. */
const LARGE_VALUE = 10_000;

const NO_INTS = new Int32Array(0);

/** Fills one batch's result row by row or piece by piece, in any order, in buffers that it uses again and again. */
export class VectorWriter {
  lane: Lane = 'boxed';
  /** The numbers, which a loop may write directly; for text, the starts. */
  slots: NumericArray = NO_INTS;
  private ends: Int32Array = NO_INTS;
  private bytes: Uint8Array = new Uint8Array(0);
  private byteCount = 0;
  private boxed: Value[] = [];
  private boxedBytes = 0;
  private nulls: Nulls = null;
  private size = 0;
  private countedRows = 0;
  private bound = 0;
  private readonly scratch = new VectorScratch();

  constructor(
    private readonly type: SqlType,
    private readonly memory = new Allocator(),
  ) {}

  /** Begins a vector of `size` slots, in the lane for `bound`. It widens if a larger value comes. */
  start(size: number, bound = 0): void {
    // The buffers are small, but a query can have a million of them.
    if (size > this.countedRows) this.memory.reserve((size - this.countedRows) * Float64Array.BYTES_PER_ELEMENT);
    this.countedRows = Math.max(this.countedRows, size);
    this.size = size;
    this.bound = bound;
    this.lane = laneFor(this.type, bound);
    this.nulls = null;
    this.byteCount = 0;
    if (this.boxedBytes > 0) this.memory.release(this.boxedBytes);
    this.boxedBytes = 0;
    if (this.lane === 'boxed') this.boxed = new Array(size).fill(null);
    else this.slots = this.scratch[this.lane === 'text' ? 'int32' : this.lane].take(size);
    if (this.lane === 'text') this.ends = this.scratch.ends.take(size);
  }

  setNull(row: number): void {
    this.nulls ??= this.scratch.nulls.takeZeroed(this.size);
    this.nulls[row] = 1;
  }

  set(row: number, value: Value): void {
    if (value === null) {
      this.setNull(row);
    } else if (this.lane === 'text') {
      const text = value as string | Uint8Array;
      this.endText(row, writeText(text, this.reserveText(maxEncodedLength(text)), this.byteCount));
    } else {
      if (typeof value === 'number' || typeof value === 'bigint') this.widen(Math.abs(Number(value)));
      if (this.lane === 'boxed') this.setBoxed(row, value);
      else this.slots[row] = Number(value);
    }
  }

  /** Sets rows to whole numbers past 2^53. */
  setWide(rows: readonly number[], values: readonly bigint[]): void {
    this.widen(Number.POSITIVE_INFINITY);
    for (let k = 0; k < rows.length; k++) this.boxed[rows[k]] = values[k];
  }

  setBytes(row: number, source: Uint8Array, start: number, end: number): void {
    this.endText(row, copyBytes(source, start, end, this.reserveText(end - start), this.byteCount));
  }

  /** Sets every row to the first value of the vector, if that is cheap, and says whether it was. `copy` can replace some. */
  fill(vector: Vector): boolean {
    const value = valueAt(vector, 0);
    if (this.lane === 'text' || this.lane === 'boxed' || typeof value === 'bigint') return false;
    this.set(0, value);
    if (this.nulls) this.nulls.fill(1, 0, this.size);
    else this.slots.fill(this.slots[0], 0, this.size);
    return true;
  }

  /** Takes the given rows from another vector of the same type. */
  copy(vector: Vector, rows: Selection): void {
    const source = flatten(vector, this.size);
    if (this.nulls) markRows(this.nulls, rows, 0);
    if (source.kind === 'numeric') this.widen(source.bound);
    if (source.kind === 'boxed' || this.lane === 'boxed') {
      for (const row of rows) this.set(row, valueAt(source, row));
      return;
    }
    if (source.nulls) {
      this.nulls ??= this.scratch.nulls.takeZeroed(this.size);
      copyLoop(rows, this.nulls, source.nulls, null, null);
    }
    if (source.kind === 'numeric') {
      copyLoop(rows, this.slots, source.values, null, null);
      return;
    }
    const { bytes, starts, ends } = source.kind === 'text' ? source : source.entries;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      if (source.nulls !== null && source.nulls[row] !== 0) continue;
      const index = source.kind === 'text' ? row : source.codes[row];
      this.setBytes(row, bytes, starts[index], ends[index]);
    }
  }

  /** The vector, which is good until the next `start`. */
  finish(): FlatVector {
    const { type, lane, nulls } = this;
    if (lane === 'boxed') return boxedVector(type, this.boxed, nulls);
    if (lane === 'text') return textVector(type, this.bytes, this.slots as Int32Array, this.ends, nulls);
    return numericVector(type, this.slots, nulls, this.bound);
  }

  private setBoxed(row: number, value: Value): void {
    if (typeof value === 'object') {
      const bytes = valueBytes(value);
      this.memory.reserve(bytes);
      this.boxedBytes += bytes;
      if (bytes > LARGE_VALUE) checkInterrupt();
      needHeap(2 * bytes);
    }
    this.boxed[row] = value;
  }

  private reserveText(length: number): Uint8Array {
    const needed = this.byteCount + length;
    if (needed > MAX_INT32) throw new SkepError('LIMIT', 'One batch cannot hold over 2 GB of text: lower batch_size.');
    this.bytes = this.memory.grow(this.bytes, needed);
    return this.bytes;
  }

  private endText(row: number, end: number): void {
    if (end - this.byteCount > LIMITS.valueBytes) {
      throw new SkepError('LIMIT', `A text value cannot be longer than ${LIMITS.valueBytes} bytes.`);
    }
    this.slots[row] = this.byteCount;
    this.ends[row] = end;
    this.byteCount = end;
  }

  private widen(bound: number): void {
    if (bound <= this.bound || !isIntegral(this.type)) return;
    this.bound = bound;
    const lane = laneFor(this.type, bound);
    if (lane === this.lane) return;
    const narrow = this.slots.subarray(0, this.size);
    if (lane === 'boxed') {
      this.boxed = new Array(this.size).fill(null);
      for (let row = 0; row < narrow.length; row++) this.boxed[row] = narrow[row];
    } else {
      this.slots = this.scratch.float64.take(this.size);
      this.slots.set(narrow);
    }
    this.lane = lane;
  }
}
