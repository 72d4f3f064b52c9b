import type { Selection } from '../selection.js';

/** A table up to this size stays in the processor's cache. */
export const CACHED_BYTES = 1 << 19;
/** Few enough rows that their slots, and the pages that hold them, are all still at hand when they are used. */
export const BLOCK_ROWS = 1024;

/**
 * Reads the table at some places, only to bring them into the cache. A probe waits for each miss in turn, as it branches
 * on what it finds. These reads depend on nothing, so the processor has many under way at once. The sum keeps them alive.
 */
export function prefetch(table: Int32Array, places: Int32Array, count: number): number {
  let sum = 0;
  for (let k = 0; k + 4 <= count; k += 4) {
    sum ^= table[places[k]] ^ table[places[k + 1]] ^ table[places[k + 2]] ^ table[places[k + 3]];
  }
  return sum;
}

export function* blocksOf(rows: Selection): Generator<Selection> {
  for (let from = 0; from < rows.length; from += BLOCK_ROWS) yield rows.subarray(from, from + BLOCK_ROWS);
}

/** The next free id, shared by the tables that number one column's values. */
export interface IdCounter {
  size: number;
}
