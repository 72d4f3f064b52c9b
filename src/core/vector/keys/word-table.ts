import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { Selection } from '../selection.js';
import { rowsWithoutId } from '../selection.js';
import { wordsToDouble } from '../words.js';
import type { IdCounter } from './prefetch.js';
import { blocksOf } from './prefetch.js';

/** A slot is the key's two words and its id plus one, so that a zero-filled table is empty. */
const SLOT = 3;

function hashPair(low: number, high: number): number {
  const mixed = Math.imul(low ^ Math.imul(high ^ (high >>> 15), 0x27d4eb2f), 0x9e3779b1);
  const spread = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return spread ^ (spread >>> 16);
}

/** Most keys are in the first slot that is tried. With no branch on that, many reads from memory are under way at once. */
function tryFirstSlots(words: Int32Array, rows: Selection, slots: Int32Array, mask: number, ids: Int32Array): number {
  let missing = 0;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    const low = words[2 * row];
    const high = words[2 * row + 1];
    const slot = (hashPair(low, high) & mask) * SLOT;
    const id = (slots[slot + 2] & (0 - +(((slots[slot] ^ low) | (slots[slot + 1] ^ high)) === 0))) - 1;
    ids[row] = id;
    missing |= id;
  }
  return missing;
}

/** Numbers distinct 64-bit keys, by open addressing. */
export class WordTable {
  count = 0;
  private slots: Int32Array;
  private mask = 3;
  private readonly leftOver: Scratch<Int32Array>;

  constructor(
    private readonly counter: IdCounter,
    private readonly memory: Allocator,
  ) {
    this.slots = memory.allocate(Int32Array, (this.mask + 1) * SLOT);
    this.leftOver = new Scratch(Int32Array, memory);
  }

  /** Sets `ids[row]` from the row's two words: to -1 for a missing key, unless `adding`. */
  lookUp(words: Int32Array, rows: Selection, ids: Int32Array, adding: boolean): void {
    for (const block of blocksOf(rows)) {
      if (adding) this.makeRoom(block.length);
      if (tryFirstSlots(words, block, this.slots, this.mask, ids) >= 0) continue;
      this.probe(words, rowsWithoutId(ids, block, this.leftOver.take(block.length)), ids, adding);
    }
  }

  /** Whether so many more keys would make it grow. */
  isFull(more: number): boolean {
    return 3 * (this.count + more) > 2 * (this.mask + 1);
  }

  makeRoom(more: number): void {
    if (!this.isFull(more)) return;
    const old = this.slots;
    this.mask = 2 ** Math.ceil(Math.log2(2 * (this.count + more))) - 1;
    this.slots = this.memory.allocate(Int32Array, (this.mask + 1) * SLOT);
    this.count = 0;
    for (let slot = 0; slot < old.length; slot += SLOT) {
      if (old[slot + 2] !== 0) this.insert(old[slot], old[slot + 1], old[slot + 2] - 1);
    }
    this.memory.free(old);
  }

  /** Adds a key that is missing, for which there must be room. */
  insert(low: number, high: number, id: number): void {
    const slot = this.slotOf(low, high);
    this.slots[slot] = low;
    this.slots[slot + 1] = high;
    this.slots[slot + 2] = id + 1;
    this.count++;
  }

  /** Gives every key to `take`, and frees the table. */
  drain(take: (key: number, id: number) => void): void {
    const { slots } = this;
    for (let slot = 0; slot < slots.length; slot += SLOT) {
      if (slots[slot + 2] !== 0) take(wordsToDouble(slots, slot, 2), slots[slot + 2] - 1);
    }
    this.memory.free(slots);
  }

  private probe(words: Int32Array, rows: Selection, ids: Int32Array, adding: boolean): void {
    const { slots, counter } = this;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const slot = this.slotOf(words[2 * row], words[2 * row + 1]);
      if (adding && slots[slot + 2] === 0) {
        slots[slot] = words[2 * row];
        slots[slot + 1] = words[2 * row + 1];
        slots[slot + 2] = ++counter.size;
        this.count++;
      }
      ids[row] = slots[slot + 2] - 1;
    }
  }

  /** The key's slot, or the empty one where it belongs. */
  private slotOf(low: number, high: number): number {
    const { slots, mask } = this;
    for (let index = hashPair(low, high) & mask; ; index = (index + 1) & mask) {
      const slot = index * SLOT;
      if (slots[slot + 2] === 0 || (slots[slot] === low && slots[slot + 1] === high)) return slot;
    }
  }
}
