import type { Allocator } from '../../memory/allocator.js';
import { rowLoop } from '../loops.js';
import { rowsWithoutId, type Selection } from '../selection.js';
import { NO_INTS } from '../storage/storage.js';
import { BLOCK_ROWS, blocksOf, CACHED_BYTES, prefetch } from './prefetch.js';

/** Pairs index a grid directly while there are no more combinations than this. */
const MAX_GRID = 1 << 18;
/** A cell takes time to set up, so a grid waits until there has been a row for so many. */
const CELLS_PER_ROW = 2;
/** A hashed slot is the left id, the right id, and the pair's id plus one. */
const SLOT = 3;

/** A cell holds its pair's id or, while it is empty, the complement of its own place, which is negative. */
interface Grid {
  readonly cells: Int32Array;
  readonly rightBits: number;
}

const idsInGrid = rowLoop(
  'ids',
  ['slot', 'slot', 'whole', 'int'],
  (left: number, right: number, cells: Int32Array, rightBits: number) => cells[(left << rightBits) | right],
);

/** Gives the id of a pair that is its left id's first, and else the complement of the left id. Masks stand in for branches. */
const idsOfFirsts = rowLoop('ids', ['slot', 'slot', 'whole'], (left: number, right: number, firsts: Int32Array) => {
  const found = (firsts[2 * left + 1] & (0 - +(firsts[2 * left] === right))) - 1;
  return found ^ (left & (found >> 31));
});

const leftOver = new Int32Array(BLOCK_ROWS);
const places = new Int32Array(BLOCK_ROWS);

function hashPair(left: number, right: number): number {
  let hash = Math.imul(left, 0x9e3779b1) ^ Math.imul(right, 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function powerOfTwoBits(count: number): number {
  return count <= 1 ? 0 : 32 - Math.clz32(count - 1);
}

/**
 * Numbers distinct pairs of ids. While both sides have few ids it is a grid. After that, the first pair of each left id
 * is found by indexing and only the others are hashed, so a key column that the earlier ones determine costs no hashing.
 */
export class CompositeKeyTable {
  size = 0;
  private rowsSeen = 0;
  private grid: Grid | undefined;
  /** For each left id, its first right id and that pair's id plus one. */
  private firsts: Int32Array = NO_INTS;
  private slots: Int32Array = NO_INTS;
  private mask = 0;
  private hashedCount = 0;

  constructor(private readonly memory: Allocator) {}

  /** Makes room for pairs of the given numbers of ids, before so many rows are added. */
  resize(leftCount: number, rightCount: number, rowCount: number): void {
    const { grid } = this;
    this.rowsSeen += rowCount;
    if (grid && rightCount <= 1 << grid.rightBits && leftCount * 2 ** grid.rightBits <= grid.cells.length) return;
    const rightBits = powerOfTwoBits(rightCount);
    const cellCount = 2 ** (powerOfTwoBits(leftCount) + rightBits);
    const paysOff = cellCount <= Math.min(MAX_GRID, this.rowsSeen * CELLS_PER_ROW);
    const pairs = grid || paysOff ? this.takePairs() : NO_INTS;
    if (paysOff) {
      const cells = this.memory.allocate(Int32Array, cellCount);
      for (let cell = 0; cell < cellCount; cell++) cells[cell] = ~cell;
      for (let at = 0; at < pairs.length; at += 2) cells[(pairs[at] << rightBits) | pairs[at + 1]] = at >> 1;
      this.grid = { cells, rightBits };
    } else {
      this.firsts = this.memory.grow(this.firsts, 2 * leftCount);
      this.makeRoom(pairs.length >> 1);
      for (let at = 0; at < pairs.length; at += 2) this.heldFor(this.firsts, pairs[at], pairs[at + 1], (at >> 1) + 1);
    }
  }

  /** Replaces each row's left id in `ids` by its pair's id, or by a negative number if that is missing. */
  lookUp(ids: Int32Array, rightIds: Int32Array, rows: Selection, adding: boolean): void {
    if (this.grid) this.lookUpInGrid(this.grid, ids, rightIds, rows, adding);
    else for (const block of blocksOf(rows)) this.lookUpSparse(ids, rightIds, block, adding);
  }

  /** Empties the table, and gives each pair's left and right id, in the order of the pairs' ids. */
  private takePairs(): Int32Array {
    const { grid, firsts, slots } = this;
    const pairs = new Int32Array(2 * this.size);
    const put = (id: number, left: number, right: number): void => {
      if (id < 0) return;
      pairs[2 * id] = left;
      pairs[2 * id + 1] = right;
    };
    const { cells, rightBits } = grid ?? { cells: NO_INTS, rightBits: 0 };
    for (let cell = 0; cell < cells.length; cell++) put(cells[cell], cell >> rightBits, cell & ((1 << rightBits) - 1));
    for (let at = 0; at < firsts.length; at += 2) put(firsts[at + 1] - 1, at >> 1, firsts[at]);
    for (let at = 0; at < slots.length; at += SLOT) put(slots[at + 2] - 1, slots[at], slots[at + 1]);
    for (const array of [cells, firsts, slots]) this.memory.free(array);
    this.grid = undefined;
    this.firsts = this.slots = NO_INTS;
    this.hashedCount = 0;
    return pairs;
  }

  private lookUpInGrid(grid: Grid, ids: Int32Array, rightIds: Int32Array, rows: Selection, adding: boolean): void {
    if (idsInGrid(rows, ids, ids, rightIds, grid.cells, grid.rightBits) >= 0 || !adding) return;
    const { cells } = grid;
    for (let k = 0; k < rows.length; k++) {
      const cell = ~ids[rows[k]];
      if (cell < 0) continue;
      if (cells[cell] < 0) cells[cell] = this.size++;
      ids[rows[k]] = cells[cell];
    }
  }

  private lookUpSparse(ids: Int32Array, rightIds: Int32Array, rows: Selection, adding: boolean): void {
    if (idsOfFirsts(rows, ids, ids, rightIds, this.firsts) >= 0) return;
    const others = rowsWithoutId(ids, rows, leftOver);
    if (adding) this.makeRoom(others.length);
    const { firsts, slots, mask } = this;
    if (slots.byteLength > CACHED_BYTES) {
      for (let k = 0; k < others.length; k++)
        places[k] = (hashPair(~ids[others[k]], rightIds[others[k]]) & mask) * SLOT;
      prefetch(slots, places, others.length);
    }
    for (let k = 0; k < others.length; k++) {
      const row = others[k];
      ids[row] = this.heldFor(firsts, ~ids[row], rightIds[row], adding ? this.size + 1 : 0) - 1;
      if (ids[row] === this.size) this.size++;
    }
  }

  /** What the pair's place holds. An empty one gets `fresh`, unless that is 0. */
  private heldFor(firsts: Int32Array, left: number, right: number, fresh: number): number {
    const held = firsts[2 * left + 1];
    if (held === 0) {
      firsts[2 * left] = right;
      firsts[2 * left + 1] = fresh;
      return fresh;
    }
    return firsts[2 * left] === right ? held : this.hashedFor(left, right, fresh);
  }

  private hashedFor(left: number, right: number, fresh: number): number {
    const { slots, mask } = this;
    for (let index = hashPair(left, right) & mask; ; index = (index + 1) & mask) {
      const slot = index * SLOT;
      const held = slots[slot + 2];
      if (held === 0) {
        slots[slot] = left;
        slots[slot + 1] = right;
        slots[slot + 2] = fresh;
        this.hashedCount += +(fresh !== 0);
        return fresh;
      }
      if (slots[slot] === left && slots[slot + 1] === right) return held;
    }
  }

  private makeRoom(more: number): void {
    const old = this.slots;
    const needed = 2 * Math.max(1, this.hashedCount + more);
    if (needed * SLOT <= old.length) return;
    this.mask = 2 ** powerOfTwoBits(needed) - 1;
    this.slots = this.memory.allocate(Int32Array, (this.mask + 1) * SLOT);
    this.hashedCount = 0;
    for (let slot = 0; slot < old.length; slot += SLOT) {
      if (old[slot + 2] !== 0) this.hashedFor(old[slot], old[slot + 1], old[slot + 2]);
    }
    this.memory.free(old);
  }
}
