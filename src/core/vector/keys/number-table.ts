import type { Allocator } from '../../memory/allocator.js';
import { MAX_INT32, MAX_SAFE } from '../../types/exact.js';
import { isFloating } from '../../types/sql-type.js';
import { VectorScratch } from '../gather.js';
import { doubleWords } from '../hash.js';
import { rowLoop } from '../loops.js';
import type { Selection } from '../selection.js';
import { slotsFor } from '../selection.js';
import { NO_INTS } from '../storage/storage.js';
import type { IntegralVector, NumericArray } from '../vector.js';
import { doublesOf, wordsOf } from '../wide.js';
import { WORD_RANGE } from '../words.js';
import { rangeOf } from '../zone-map.js';
import type { IdCounter } from './prefetch.js';
import { WordTable } from './word-table.js';

/** Whole numbers index an array directly while their range is under this, or under `SLOTS_PER_KEY` for each key. */
const SMALL_RANGE = 1 << 16;
const SLOTS_PER_KEY = 64;
const MAX_RANGE = 1 << 26;

const findAnyKeys = rowLoop('ids', ['slot', 'whole', 'whole'], (key: number, slots: Int32Array, base: number) => {
  const slot = key - base;
  return slot >= 0 && slot < slots.length ? slots[slot | 0] - 1 : -1;
});

/** The same in 32-bit arithmetic, for a table that lies within that range: a key below it wraps round to beyond its end. */
const findInt32Keys = rowLoop('ids', ['slot', 'whole', 'int'], (key: number, slots: Int32Array, base: number) => {
  const slot = (key - base) >>> 0;
  return slot < slots.length ? (slots[slot] - 1) | 0 : -1;
});

const placeKeys = rowLoop('ids', ['slot', 'whole', 'int'], (key: number, base: number, range: number) => {
  const slot = key - base;
  return slot >= 0 && slot < range ? slot | 0 : -1;
});

/**
 * Looks whole numbers up in a direct table, whose slot `key - base` holds the key's id plus one. A missing key gets the
 * id -1, and the result says whether there may be one.
 */
export function findDirect(
  keys: NumericArray,
  rows: Selection,
  slots: Int32Array,
  base: number,
  ids: Int32Array,
): boolean {
  const isInt32 = keys instanceof Int32Array && Math.abs(base) + slots.length <= MAX_INT32;
  return (isInt32 ? findInt32Keys : findAnyKeys)(rows, ids, keys, slots, base) < 0;
}

/** Replaces each row's slot in `ids` by its id, numbering new keys from `firstId`, and gives the next free id. */
function addDirect(rows: Selection, ids: Int32Array, slots: Int32Array, firstId: number): number {
  let size = firstId;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    const slot = ids[row];
    const stored = slots[slot];
    // Without a branch, as new keys come at unpredictable rows.
    const isNew = +(stored === 0);
    size += isNew;
    const id = stored | (size & -isNew);
    slots[slot] = id;
    ids[row] = id - 1;
  }
  return size;
}

/** Numbers distinct numbers of up to 64 bits: by direct indexing while they are whole and close together, else by hashing. */
export class NumberTable {
  private direct: Int32Array = NO_INTS;
  private base = 0;
  private hashed: WordTable | undefined;
  private count = 0;
  /** No key is outside these. */
  private min = Number.POSITIVE_INFINITY;
  private max = Number.NEGATIVE_INFINITY;
  /** Whether the last batch had no new key, so that the next is likely to need only a lookup. */
  private isSettled = false;
  private readonly scratch: VectorScratch;

  constructor(
    private readonly counter: IdCounter,
    private readonly memory: Allocator,
  ) {
    this.scratch = new VectorScratch(memory);
  }

  get isDirect(): boolean {
    return this.direct.length > 0 && !this.hashed;
  }

  /** Says whether some key may be missing. */
  find(keys: IntegralVector, rows: Selection, ids: Int32Array): boolean {
    if (this.hashed) {
      this.hashed.lookUp(this.wordsOf(keys, rows), rows, ids, false);
      return true;
    }
    const values =
      keys.kind === 'numeric' ? keys.values : doublesOf(keys, rows, this.scratch.float64.take(slotsFor(rows)));
    return findDirect(values, rows, this.direct, this.base, ids);
  }

  add(keys: IntegralVector, rows: Selection, ids: Int32Array): void {
    if (rows.length === 0 || (this.isSettled && !this.hashed && !this.find(keys, rows, ids))) return;
    const { counter } = this;
    const firstId = counter.size;
    const isPlaced = (): boolean =>
      !this.hashed &&
      keys.kind === 'numeric' &&
      !isFloating(keys.type) &&
      placeKeys(rows, ids, keys.values, this.base, this.direct.length) >= 0;
    if (!isPlaced()) {
      this.makeRoom(keys, rows);
      isPlaced();
    }
    if (this.hashed) this.hashed.lookUp(this.wordsOf(keys, rows), rows, ids, true);
    else counter.size = addDirect(rows, ids, this.direct, firstId);
    this.count += counter.size - firstId;
    this.isSettled = counter.size === firstId;
  }

  private wordsOf(keys: IntegralVector, rows: Selection): Int32Array {
    const isDouble = keys.kind === 'numeric' && isFloating(keys.type);
    return isDouble ? doubleWords(keys.values, rows, this.scratch.float64) : wordsOf(keys, rows, 2, this.scratch.int32);
  }

  private makeRoom(keys: IntegralVector, rows: Selection): void {
    const canIndex = keys.kind === 'numeric' && !isFloating(keys.type) && !(this.max - this.min > MAX_RANGE);
    const { min, max } = canIndex ? rangeOf(keys.values, rows) : { min: -MAX_SAFE, max: MAX_SAFE };
    this.min = Math.min(this.min, min);
    this.max = Math.max(this.max, max);
    if (this.hashed && !this.hashed.isFull(rows.length)) return;
    const range = this.max - this.min + 1;
    const isCompact = range <= Math.min(MAX_RANGE, Math.max(SMALL_RANGE, (this.count + rows.length) * SLOTS_PER_KEY));
    if (isCompact) this.rebuildDirect(range);
    else if (!this.hashed) this.startHashing();
  }

  private rebuildDirect(range: number): void {
    const { direct, base, hashed } = this;
    // Room on the side where the keys have outgrown the table keeps regrowth rare.
    const spare = this.count > 0 ? range >> 1 : 0;
    if (this.min < base) this.min = Math.max(this.min - spare, -MAX_SAFE);
    else this.max = Math.min(this.max + spare, MAX_SAFE);
    // A whole number held as a double would make the loops do their arithmetic in doubles.
    this.base = (this.min | 0) === this.min ? this.min | 0 : this.min;
    this.direct = this.memory.allocate(Int32Array, this.max - this.min + 1);
    hashed?.drain((key, id) => {
      this.direct[key - this.base] = id + 1;
    });
    if (direct.length > 0) this.direct.set(direct, base - this.base);
    this.memory.free(direct);
    this.hashed = undefined;
  }

  private startHashing(): void {
    const { direct, base } = this;
    const hashed = new WordTable(this.counter, this.memory);
    hashed.makeRoom(this.count);
    for (let slot = 0; slot < direct.length; slot++) {
      if (direct[slot] !== 0)
        hashed.insert((base + slot) | 0, Math.floor((base + slot) / WORD_RANGE), direct[slot] - 1);
    }
    this.memory.free(direct);
    this.direct = NO_INTS;
    this.hashed = hashed;
  }
}
