import { Scratch } from '../memory/allocator.js';
import { type Value, valueKey } from '../types/value.js';
import { perShape } from './codegen.js';
import { hashBytes } from './keys/text-table.js';
import { nonNullRows, type Selection } from './selection.js';
import { encodeText, viewOf } from './utf8.js';
import type { FlatVector, NumericArray } from './vector.js';

const REGISTER_BITS = 12;
/** One byte each, for a standard error of 1.6%. */
export const SKETCH_REGISTERS = 2 ** REGISTER_BITS;

const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

function hashNumber(value: number): number {
  if ((value | 0) === value) return value | 0;
  if (Number.isNaN(value)) return 0x7ff80000;
  double[0] = value;
  return scramble(doubleWords[0]) ^ Math.imul(doubleWords[1], 0x9e3779b1);
}

function hashBoxed(value: Value): number {
  if (typeof value === 'number') return hashNumber(value);
  const bytes = encodeText(valueKey(value));
  return hashBytes(viewOf(bytes), 0, bytes.length);
}

/** The finalizer of MurmurHash3, after which each bit depends on every other. */
export function scramble(hash: number): number {
  const first = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

const numberLoop = perShape((values: NumericArray, rows: Selection, hash: typeof hashNumber, hashes: Int32Array) => {
  for (let k = 0; k < rows.length; k++) hashes[rows[k]] = hash(values[rows[k]]);
});

const hashScratch = new Scratch(Int32Array);
const rowScratch = new Scratch(Int32Array);

/** Hashes by row, of rows that are not NULL, whatever the lane. The array is good until the next call. */
export function hashRows(vector: FlatVector, rows: Selection): Int32Array {
  const hashes = hashScratch.take((rows.at(-1) ?? -1) + 1);
  if (vector.kind === 'numeric') {
    numberLoop(vector.values)(vector.values, rows, hashNumber, hashes);
  } else if (vector.kind === 'boxed') {
    for (let k = 0; k < rows.length; k++) hashes[rows[k]] = hashBoxed(vector.values[rows[k]]);
  } else {
    const { bytes, starts, ends } = vector.kind === 'text' ? vector : vector.entries;
    const codes = vector.kind === 'text' ? null : vector.codes;
    const view = viewOf(bytes);
    for (let k = 0; k < rows.length; k++) {
      const index = codes === null ? rows[k] : codes[rows[k]];
      hashes[rows[k]] = hashBytes(view, starts[index], ends[index]);
    }
  }
  return hashes;
}

/** Estimates the number of distinct values in fixed space (HyperLogLog). */
export class DistinctSketch {
  private readonly registers = new Uint8Array(SKETCH_REGISTERS);

  /** NULLs are skipped. */
  add(vector: FlatVector, rows: Selection): void {
    const present = nonNullRows(vector.nulls, rows, rowScratch.take(rows.length));
    const hashes = hashRows(vector, present);
    for (let k = 0; k < present.length; k++) this.addHash(hashes[present[k]]);
  }

  addHash(hash: number): void {
    // Without the offset 0, a common value, would scramble to 0, the rarest of patterns.
    const bits = scramble(hash ^ 0x2545f491);
    const register = bits & (SKETCH_REGISTERS - 1);
    const rarity = Math.clz32(bits | (SKETCH_REGISTERS - 1)) + 1;
    if (rarity > this.registers[register]) this.registers[register] = rarity;
  }

  merge(other: DistinctSketch): void {
    const { registers } = this;
    for (let i = 0; i < SKETCH_REGISTERS; i++) registers[i] = Math.max(registers[i], other.registers[i]);
  }

  /** A whole number, by Ertl's estimator, which needs no switch of method for small counts. */
  estimate(): number {
    let unused = 0;
    let sum = 0;
    for (const rarity of this.registers) {
      if (rarity === 0) unused++;
      else sum += 1 / (1 << rarity);
    }
    if (unused === SKETCH_REGISTERS) return 0;
    sum += unused;
    for (let power = (unused / SKETCH_REGISTERS) ** 2, weight = 1; power > 0; power *= power, weight *= 2) {
      sum += SKETCH_REGISTERS * power * weight;
    }
    return Math.round(SKETCH_REGISTERS ** 2 / (2 * Math.LN2 * sum));
  }
}
