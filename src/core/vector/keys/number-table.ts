import { type Allocator, Scratch } from '../../memory/allocator.js';
import { MAX_INT32 } from '../../types/exact.js';
import { perShape } from '../codegen.js';
import { idLoop, LONG_LOGIC, mapLoop } from '../row-loops.js';
import { allRows, rowsWithoutId, type Selection } from '../selection.js';
import type { NumericArray } from '../vector.js';
import { rangeOf } from '../zone-map.js';
import { BLOCK_ROWS, blocksOf, prefetch } from './prefetch.js';

/** The next free id, shared by the tables that number one column's values. */
export interface IdCounter {
  size: number;
}

/** Whole numbers index an array directly while their range is under this, or under `SLOTS_PER_KEY` for each key. */
const SMALL_RANGE = 1 << 16;
const SLOTS_PER_KEY = 64;
const MAX_RANGE = 1 << 26;

// In both layouts a slot holds its id plus one, so that a zero-filled table is empty.
const findDirect = idLoop((row, keys: NumericArray, slots: Int32Array, base: number) => {
  const slot = keys[row] - base;
  return slot >= 0 && slot < slots.length ? slots[slot | 0] - 1 : -1;
});

/** The same in 32-bit arithmetic, for a table that lies within that range: a key below it wraps round to beyond its end. */
const findDirectInt32 = idLoop((row, keys: Int32Array, slots: Int32Array, base: number) => {
  const slot = (keys[row] - (base | 0)) >>> 0;
  return slot < slots.length ? (slots[slot] - 1) | 0 : -1;
});

/** Gives the number of rows done, which is less than all if a key lies outside the table. */
const addDirect = perShape(
  (keys: NumericArray, rows: Selection, ids: Int32Array, slots: Int32Array, base: number, counter: IdCounter) => {
    let { size } = counter;
    let k = 0;
    for (; k < rows.length; k++) {
      const row = rows[k];
      const slot = keys[row] - base;
      // Written so that NaN stops the loop too.
      if (!(slot >= 0 && slot < slots.length)) break;
      const held = slots[slot | 0];
      // Without a branch, as new keys come at unpredictable rows.
      const isNew = +(held === 0);
      size += isNew;
      const id = held | (size & -isNew);
      slots[slot | 0] = id;
      ids[row] = id - 1;
    }
    counter.size = size;
    return k;
  },
);

/** Equal numbers hash alike in every lane, as do 0 and -0, and all NaNs. */
const findPlaces = mapLoop((row, keys: NumericArray, mask: number, bits: DataView) => {
  const key = keys[row];
  let hash = key | 0;
  if (hash !== key && !Number.isNaN(key)) {
    bits.setFloat64(0, key, true);
    hash = Math.imul(bits.getInt32(0, true), 0x27d4eb2f) ^ bits.getInt32(4, true);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) & mask;
}, LONG_LOGIC);

/** Slots of a key and what it holds. They are half the size while all keys have come in the narrow lane. */
type Pairs = Int32Array | Float64Array;

/** Most keys are in the first slot that is tried. With no branch on that, many reads from memory are under way at once. */
// One copy for each class of `pairs`.
const [tryFirstNarrow, tryFirstWide] = [Int32Array, Float64Array].map(() =>
  idLoop(
    (row, keys: NumericArray, pairs: Pairs, places: Int32Array) =>
      (pairs[places[row] + 1] & (0 - +(pairs[places[row]] === keys[row]))) - 1,
  ),
);

/** Open addressing over (key, id) pairs. A negative `firstId` only looks; otherwise new keys are numbered from it. */
const probe = perShape(
  (keys: NumericArray, rows: Selection, ids: Int32Array, pairs: Pairs, places: Int32Array, firstId: number) => {
    const mask = pairs.length - 2;
    let size = firstId;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const key = keys[row];
      let slot = places[row];
      let held = pairs[slot + 1] | 0;
      while (pairs[slot] !== key && held !== 0 && !(Number.isNaN(key) && Number.isNaN(pairs[slot]))) {
        slot = (slot + 2) & mask;
        held = pairs[slot + 1] | 0;
      }
      if (held === 0 && size >= 0) {
        held = ++size;
        pairs[slot] = key;
        pairs[slot + 1] = held;
      }
      ids[row] = held - 1;
    }
    return size;
  },
);

const bits = new DataView(new ArrayBuffer(8));
const leftOver = new Int32Array(BLOCK_ROWS);

export function hashNumbers(keys: NumericArray, rows: Selection, hashes: Int32Array): void {
  findPlaces(rows, hashes, keys, -1, bits);
}

function probeHashed(
  keys: NumericArray,
  rows: Selection,
  ids: Int32Array,
  pairs: Pairs,
  places: Int32Array,
  firstId: number,
): number {
  const tryFirstSlot = pairs instanceof Int32Array ? tryFirstNarrow : tryFirstWide;
  let size = firstId;
  for (const block of blocksOf(rows)) {
    findPlaces(block, places, keys, pairs.length - 2, bits);
    if (tryFirstSlot(block, ids, keys, pairs, places) >= 0) continue;
    size = probe(keys, pairs)(keys, rowsWithoutId(ids, block, leftOver), ids, pairs, places, size);
  }
  return size;
}

/** Puts keys that are known to differ into a table, each with what its slot is to hold. */
const insert = perShape((pairs: Pairs, keys: Float64Array, held: Int32Array, places: Int32Array, count: number) => {
  const mask = pairs.length - 2;
  for (let k = 0; k < count; k++) {
    let slot = places[k];
    while (pairs[slot + 1] !== 0) slot = (slot + 2) & mask;
    pairs[slot] = keys[k];
    pairs[slot + 1] = held[k];
  }
});

function insertAll(pairs: Pairs, keys: Float64Array, held: Int32Array, count: number): void {
  const places = leftOver;
  findPlaces(allRows(count), places, keys, pairs.length - 2, bits);
  prefetch(pairs, places, count);
  insert(pairs)(pairs, keys, held, places, count);
}

const movedKeys = new Float64Array(BLOCK_ROWS);
const movedHeld = new Int32Array(BLOCK_ROWS);
const NO_SLOTS = new Int32Array(0);

/** Numbers distinct numbers: by direct indexing while they are whole and close together, else by hashing. */
export class NumberTable {
  private direct: Int32Array = NO_SLOTS;
  private base = 0;
  private pairs: Pairs | undefined;
  private count = 0;
  private isWide = false;
  private readonly places = new Scratch(Int32Array);
  /** No key is outside these. */
  private min = Number.POSITIVE_INFINITY;
  private max = Number.NEGATIVE_INFINITY;
  /** Whether the last batch had no new key, so that the next is likely to need only a lookup. */
  private isSettled = false;

  constructor(
    private readonly whole: boolean,
    private readonly counter: IdCounter,
    private readonly memory: Allocator,
  ) {}

  /** Says whether some key may be missing. */
  find(keys: NumericArray, rows: Selection, ids: Int32Array): boolean {
    const isInt32 = keys instanceof Int32Array && Math.abs(this.base) + this.direct.length <= MAX_INT32;
    if (!this.pairs && isInt32) return findDirectInt32(rows, ids, keys, this.direct, this.base) < 0;
    if (!this.pairs) return findDirect(rows, ids, keys, this.direct, this.base) < 0;
    probeHashed(keys, rows, ids, this.pairs, this.places.take(ids.length), -1);
    return true;
  }

  add(keys: NumericArray, rows: Selection, ids: Int32Array): void {
    if (this.isSettled && !this.pairs && !this.find(keys, rows, ids)) return;
    this.isWide ||= keys instanceof Float64Array;
    const { counter } = this;
    const firstId = counter.size;
    const done = this.pairs ? 0 : addDirect(keys)(keys, rows, ids, this.direct, this.base, counter);
    if (done < rows.length) {
      const rest = rows.subarray(done);
      this.makeRoom(keys, rest, this.count + rows.length);
      if (this.pairs)
        counter.size = probeHashed(keys, rest, ids, this.pairs, this.places.take(ids.length), counter.size);
      else addDirect(keys)(keys, rest, ids, this.direct, this.base, counter);
    }
    this.count += counter.size - firstId;
    this.isSettled = counter.size === firstId;
  }

  private makeRoom(keys: NumericArray, rows: Selection, most: number): void {
    if (this.whole) {
      const { min, max } = rangeOf(keys, rows);
      this.min = Math.min(this.min, min);
      this.max = Math.max(this.max, max);
    }
    const holdsLane = !this.isWide || this.pairs instanceof Float64Array;
    if (this.pairs && holdsLane && most * 3 <= this.pairs.length) return;
    const range = this.max - this.min + 1;
    const isCompact = this.whole && range <= Math.min(MAX_RANGE, Math.max(SMALL_RANGE, most * SLOTS_PER_KEY));
    if (isCompact) this.rebuildDirect(range);
    else this.rebuildHashed(most);
  }

  private rebuildDirect(range: number): void {
    const { direct, base, pairs } = this;
    // Room on the side where the keys have outgrown the table keeps regrowth rare.
    const spare = pairs || direct.length > 0 ? range >> 1 : 0;
    if (this.min < base) this.min = Math.max(this.min - spare, -Number.MAX_SAFE_INTEGER);
    else this.max = Math.min(this.max + spare, Number.MAX_SAFE_INTEGER);
    // A whole number held as a double would make the loops do their arithmetic in doubles.
    this.base = (this.min | 0) === this.min ? this.min | 0 : this.min;
    this.direct = this.memory.allocate(Int32Array, this.max - this.min + 1);
    if (pairs) {
      for (let slot = 0; slot < pairs.length; slot += 2) {
        if (pairs[slot + 1] !== 0) this.direct[pairs[slot] - this.base] = pairs[slot + 1];
      }
    } else if (direct.length > 0) this.direct.set(direct, base - this.base);
    this.memory.free(pairs ?? direct);
    this.pairs = undefined;
  }

  private rebuildHashed(most: number): void {
    const { direct, base, pairs } = this;
    const grown = this.memory.allocate<Pairs>(
      this.isWide ? Float64Array : Int32Array,
      2 ** Math.ceil(Math.log2(most * 4)),
    );
    const slots = pairs ? pairs.length / 2 : direct.length;
    let count = 0;
    for (let slot = 0; slot < slots; slot++) {
      movedKeys[count] = pairs ? pairs[2 * slot] : base + slot;
      movedHeld[count] = pairs ? pairs[2 * slot + 1] : direct[slot];
      count += +(movedHeld[count] !== 0);
      if (count < BLOCK_ROWS) continue;
      insertAll(grown, movedKeys, movedHeld, count);
      count = 0;
    }
    insertAll(grown, movedKeys, movedHeld, count);
    this.memory.free(pairs ?? direct);
    this.pairs = grown;
    this.direct = NO_SLOTS;
  }
}
