import type { Allocator } from '../../memory/allocator.js';
import type { Exact } from '../../types/exact.js';
import { MAX_INT32 } from '../../types/exact.js';
import type { SqlType } from '../../types/sql-type.js';
import { isIntegral } from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import { allRows } from '../selection.js';
import type { FlatVector, IntegralVector, Lane, Nulls, NumericArray, NumericVector } from '../vector.js';
import { laneFor, numericVector, wideVector, widthFor } from '../vector.js';
import type { Width } from '../words.js';
import { resizeWords, writeExact, writeNumber } from '../words.js';
import type { ValueStorage } from './storage.js';
import { appendArray, NO_BYTES, NO_INTS } from './storage.js';

const EMPTY: Partial<Record<Lane, NumericArray>> = { byte: NO_BYTES, float64: new Float64Array(0) };

/** Numbers and booleans. It starts in the narrowest lane and widens when it must. */
export class NumberStorage implements ValueStorage {
  private lane: Lane;
  /** The numbers, or in the wide lane their words. */
  private slots: NumericArray;
  /** Slots for each row. */
  private width = 1;
  private bound = 0;
  private readonly isIntegral: boolean;

  constructor(
    private readonly type: SqlType,
    private readonly memory: Allocator,
  ) {
    this.lane = laneFor(type, 0);
    this.slots = EMPTY[this.lane] ?? NO_INTS;
    this.isIntegral = isIntegral(type);
  }

  append(vector: IntegralVector, indices: Int32Array, dense: boolean, at: number): void {
    this.widen(vector.bound, at);
    if (this.lane === 'wide') this.appendWords(vector, indices, dense, at);
    else this.slots = appendArray((vector as NumericVector).values, indices, dense, this.slots, at, this.memory);
  }

  appendValue(value: Value, at: number): void {
    if (this.isIntegral) this.widen(Math.abs(Number(value)), at);
    this.slots = this.memory.grow(this.slots, (at + 1) * this.width);
    if (this.lane === 'wide') writeExact(this.slots as Int32Array, at * this.width, this.width, (value ?? 0) as Exact);
    else this.slots[at] = Number(value);
  }

  reserve(rows: number): void {
    this.slots = this.memory.grow(this.slots, rows * this.width);
  }

  finish(length: number, nulls: Nulls): FlatVector {
    const slots = this.slots.subarray(0, length * this.width);
    if (this.lane !== 'wide') return numericVector(this.type, slots, nulls, this.bound);
    return wideVector(this.type, slots as Int32Array, this.width as Width, nulls, this.bound);
  }

  /** The lane stays, as the next rows are likely to need it too. */
  clear(): void {
    this.bound = this.lane === 'wide' ? this.bound : Math.min(this.bound, this.lane === 'int32' ? 0 : MAX_INT32 + 1);
  }

  private appendWords(vector: IntegralVector, indices: Int32Array, dense: boolean, at: number): void {
    const { width } = this;
    const target = this.memory.grow(this.slots, (at + indices.length) * width) as Int32Array;
    this.slots = target;
    if (vector.kind === 'numeric') {
      for (let k = 0; k < indices.length; k++) writeNumber(target, (at + k) * width, width, vector.values[indices[k]]);
    } else if (dense && vector.width === width) {
      target.set(vector.words.subarray(0, indices.length * width), at * width);
    } else if (vector.width === 2 && width === 2) {
      appendPairs(vector.words, indices, target, 2 * at);
    } else {
      for (let k = 0; k < indices.length; k++) {
        resizeWords(vector.words, indices[k] * vector.width, vector.width, target, (at + k) * width, width);
      }
    }
  }

  private widen(bound: number, length: number): void {
    if (!this.isIntegral || bound <= this.bound) return;
    const lane = laneFor(this.type, bound);
    const width = lane === 'wide' ? widthFor(this.type, bound) : 1;
    const narrow =
      lane !== this.lane || width !== this.width ? (this.finish(length, null) as IntegralVector) : undefined;
    this.bound = bound;
    if (!narrow) return;
    const old = this.slots;
    const capacity = old.length / this.width;
    this.slots = this.memory.allocate<NumericArray>(lane === 'wide' ? Int32Array : Float64Array, capacity * width);
    this.lane = lane;
    this.width = width;
    this.append(narrow, allRows(length), true, 0);
    this.memory.free(old);
  }
}

function appendPairs(words: Int32Array, indices: Int32Array, target: Int32Array, at: number): void {
  for (let k = 0; k < indices.length; k++) {
    const low = words[2 * indices[k]];
    target[at + 2 * k + 1] = words[2 * indices[k] + 1];
    target[at + 2 * k] = low;
  }
}
