import { Hasher, scramble } from './hash.js';
import { nonNullRows, type Selection, slotsFor } from './selection.js';
import type { FlatVector } from './vector.js';

const REGISTER_BITS = 12;
/** One byte each, for a standard error of 1.6%. */
export const SKETCH_REGISTERS = 2 ** REGISTER_BITS;

/** Adds a hash to the sketch whose registers start at `at`. */
export function addToSketch(registers: Uint8Array, at: number, hash: number): void {
  // Without the offset 0, a common value, would scramble to 0, the rarest of patterns.
  const bits = scramble(hash ^ 0x2545f491);
  const register = at + (bits & (SKETCH_REGISTERS - 1));
  const rarity = Math.clz32(bits | (SKETCH_REGISTERS - 1)) + 1;
  if (rarity > registers[register]) registers[register] = rarity;
}

/** A whole number, by Ertl's estimator, which needs no switch of method for small counts. */
export function estimateOfSketch(registers: Uint8Array, at: number): number {
  let unused = 0;
  let sum = 0;
  for (let i = at; i < at + SKETCH_REGISTERS; i++) {
    if (registers[i] === 0) unused++;
    else sum += 1 / (1 << registers[i]);
  }
  if (unused === SKETCH_REGISTERS) return 0;
  sum += unused;
  for (let power = (unused / SKETCH_REGISTERS) ** 2, weight = 1; power > 0; power *= power, weight *= 2) {
    sum += SKETCH_REGISTERS * power * weight;
  }
  return Math.round(SKETCH_REGISTERS ** 2 / (2 * Math.LN2 * sum));
}

const MAX_COUNTER_BITS = 24;
const FULL_COUNTER = 255;

/** Bounds how often any one value occurs (a count-min sketch of one row): values that share a counter only raise it. */
export class FrequencySketch {
  /** Infinity once a counter is full. */
  max = 0;
  private readonly counters: Uint8Array;

  constructor(rowCount: number) {
    this.counters = new Uint8Array(2 ** Math.min(MAX_COUNTER_BITS, Math.ceil(Math.log2(rowCount + 1))));
  }

  /** NULLs are skipped. */
  add(vector: FlatVector, rows: Selection): void {
    const { counters } = this;
    const present = vector.nulls ? nonNullRows(vector.nulls, rows, new Int32Array(rows.length)) : rows;
    const hashes = new Hasher().hash([vector], present, new Int32Array(slotsFor(rows)));
    for (let k = 0; k < present.length; k++) {
      const count = ++counters[scramble(hashes[present[k]]) & (counters.length - 1)];
      if (count > this.max) this.max = count < FULL_COUNTER ? count : Number.POSITIVE_INFINITY;
    }
  }
}

/** Estimates the number of distinct values in fixed space (HyperLogLog). */
export class DistinctSketch {
  private readonly registers = new Uint8Array(SKETCH_REGISTERS);

  /** NULLs are skipped. */
  add(vector: FlatVector, rows: Selection, hasher = new Hasher()): void {
    const present = vector.nulls ? nonNullRows(vector.nulls, rows, new Int32Array(rows.length)) : rows;
    const hashes = hasher.hash([vector], present, new Int32Array(slotsFor(rows)));
    for (let k = 0; k < present.length; k++) addToSketch(this.registers, 0, hashes[present[k]]);
  }

  merge(other: DistinctSketch): void {
    const { registers } = this;
    for (let i = 0; i < SKETCH_REGISTERS; i++) registers[i] = Math.max(registers[i], other.registers[i]);
  }

  estimate(): number {
    return estimateOfSketch(this.registers, 0);
  }
}
