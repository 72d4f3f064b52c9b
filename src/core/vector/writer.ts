import { SkepError } from '../common/errors.js';
import { checkInterrupt } from '../common/guard.js';
import { LIMITS } from '../common/limits.js';
import { Allocator } from '../memory/allocator.js';
import { MAX_INT32 } from '../types/exact.js';
import type { SqlType } from '../types/sql-type.js';
import { isIntegral } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { ColumnBuilder, flatten } from './builder.js';
import { gather, VectorScratch } from './gather.js';
import { rowLoop } from './loops.js';
import type { Selection } from './selection.js';
import { allRows, markRows } from './selection.js';
import { NO_BYTES, NO_INTS } from './storage/storage.js';
import { copyBytes, maxEncodedLength, writeText } from './utf8.js';
import type {
  DictionaryVector,
  FlatVector,
  Lane,
  Nulls,
  NumericArray,
  NumericVector,
  TextVector,
  Vector,
} from './vector.js';
import { laneFor, numericVector, relabel, textVector, valueAt } from './vector.js';

const copyLoop = rowLoop('map', ['slot'], (value: number) => value);
const placeLoop = rowLoop('put', ['slot', 'int', 'row'], (_row: number, first: number, k: number) => first + k);

/** After a value of this many bytes the clock is checked, as a batch of them takes long. */
const LARGE_VALUE = 10_000;

/**
 * Fills one batch's result row by row or piece by piece, in any order, in buffers that it uses again and again. Numbers
 * and texts go straight to their slots. Other values are appended as they come, and put in order at the end.
 */
export class VectorWriter {
  lane: Lane = 'byte';
  /** The numbers, which a loop may write directly; for text, the starts; else each row's place among the appended. */
  slots: NumericArray = NO_INTS;
  private ends: Int32Array = NO_INTS;
  private bytes: Uint8Array = NO_BYTES;
  private byteCount = 0;
  private appended: ColumnBuilder | undefined;
  private nulls: Nulls = null;
  private size = 0;
  private countedRows = 0;
  private bound = 0;
  private readonly scratch: VectorScratch;

  constructor(
    private readonly type: SqlType,
    private readonly memory = new Allocator(),
  ) {
    this.scratch = new VectorScratch(memory);
  }

  /** Whether `slots` holds the values themselves. */
  get isNumeric(): boolean {
    return this.lane === 'int32' || this.lane === 'float64' || this.lane === 'byte';
  }

  /** Begins a vector of `size` slots, in the lane for `bound`. It widens if a larger value comes. */
  start(size: number, bound = 0): void {
    // The buffers are small, but a query can have a million of them.
    if (size > this.countedRows) this.memory.reserve((size - this.countedRows) * Float64Array.BYTES_PER_ELEMENT);
    this.countedRows = Math.max(this.countedRows, size);
    this.size = size;
    this.bound = bound;
    this.nulls = null;
    this.byteCount = 0;
    this.enterLane(laneFor(this.type, bound));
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
      if (this.isNumeric) this.slots[row] = Number(value);
      else this.appendValue(row, value);
    }
  }

  setBytes(row: number, source: Uint8Array, start: number, end: number): void {
    this.endText(row, copyBytes(source, start, end, this.reserveText(end - start), this.byteCount));
  }

  /** Sets every row to the first value of the vector, if that is cheap, and says whether it was. `copy` can replace some. */
  fill(vector: Vector): boolean {
    const value = this.isNumeric ? valueAt(vector, 0) : undefined;
    if (value === undefined || typeof value === 'bigint') return false;
    this.set(0, value);
    if (this.nulls) this.nulls.fill(1, 0, this.size);
    else this.slots.fill(this.slots[0], 0, this.size);
    return true;
  }

  /** Takes the given rows from another vector of the same type. */
  copy(vector: Vector, rows: Selection): void {
    const source = flatten(vector, this.size);
    if (source.kind === 'numeric' || source.kind === 'wide') this.widen(source.bound);
    if (source.nulls) {
      this.nulls ??= this.scratch.nulls.takeZeroed(this.size);
      copyLoop(rows, this.nulls, source.nulls);
    } else if (this.nulls) markRows(this.nulls, rows, 0);
    if (source.kind === 'text' || source.kind === 'dictionary') this.copyTexts(source, rows);
    else if (this.isNumeric) copyLoop(rows, this.slots, (source as NumericVector).values);
    else this.append(source, rows);
  }

  /** The vector, which is good until the next `start`. */
  finish(): FlatVector {
    const { type, lane, nulls, slots } = this;
    if (lane === 'text') return textVector(type, this.bytes, slots as Int32Array, this.ends, nulls);
    if (this.isNumeric) return numericVector(type, slots, nulls, this.bound);
    const appended = this.appended as ColumnBuilder;
    // A row that was never set points at the first value, so there must be one.
    if (appended.length === 0) appended.appendValue(null);
    const ordered = gather(appended.finish(), slots as Int32Array, allRows(this.size), this.scratch.field(0));
    return relabel(ordered, type, nulls);
  }

  private enterLane(lane: Lane): void {
    const { scratch, size } = this;
    this.lane = lane;
    if (lane === 'int32' || lane === 'float64' || lane === 'byte') {
      this.slots = scratch[lane].take(size);
    } else if (lane === 'text') {
      this.slots = scratch.int32.take(size);
      this.ends = scratch.ends.take(size);
    } else {
      this.slots = scratch.ends.takeZeroed(size);
      this.appended ??= new ColumnBuilder(this.type, this.memory);
      this.appended.clear();
    }
  }

  private append(source: FlatVector, rows: Selection): void {
    const appended = this.appended as ColumnBuilder;
    placeLoop(allRows(rows.length), this.slots, rows, appended.length);
    appended.append(source, rows);
  }

  private appendValue(row: number, value: Value): void {
    const appended = this.appended as ColumnBuilder;
    this.slots[row] = appended.length;
    appended.appendValue(value);
    if (Array.isArray(value) && value.length * Float64Array.BYTES_PER_ELEMENT > LARGE_VALUE) checkInterrupt();
  }

  private copyTexts(source: TextVector | DictionaryVector, rows: Selection): void {
    const { bytes, starts, ends } = source.kind === 'text' ? source : source.entries;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      if (source.nulls !== null && source.nulls[row] !== 0) continue;
      const index = source.kind === 'text' ? row : source.codes[row];
      this.setBytes(row, bytes, starts[index], ends[index]);
    }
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
    const lane = laneFor(this.type, bound);
    const narrow = lane === this.lane ? undefined : numericVector(this.type, this.slots, null, this.bound);
    this.bound = bound;
    if (!narrow) return;
    this.enterLane(lane);
    if (lane === 'wide') this.append(narrow, allRows(this.size));
    else this.slots.set(narrow.values.subarray(0, this.size));
  }
}
