import { Hasher, scramble } from './hash.js';
import { nonNullRows, type Selection, slotsFor } from './selection.js';
import type { FlatVector } from './vector.js';

const REGISTER_BITS = 12;
/** One byte each, for a standard error of 1.6%. */
export const SKETCH_REGISTERS = 2 ** REGISTER_BITS;

/** Estimates the number of distinct values in fixed space (HyperLogLog). */
export class DistinctSketch {
  private readonly registers = new Uint8Array(SKETCH_REGISTERS);

  /** NULLs are skipped. */
  add(vector: FlatVector, rows: Selection, hasher = new Hasher()): void {
    const present = vector.nulls ? nonNullRows(vector.nulls, rows, new Int32Array(rows.length)) : rows;
    const hashes = hasher.hash([vector], present, new Int32Array(slotsFor(rows)));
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
