import { rowLoop } from './loops.js';
import type { Selection } from './selection.js';

const countRows = rowLoop('add', ['slot'], () => 1);
const placeRows = rowLoop('scatter', ['slot', 'whole'], (id: number, next: Int32Array) => next[id]++);

/**
 * Lists the rows in `order` by their ids, and otherwise as they come. `starts` must be zero-filled, with a slot more than
 * there are ids. The rows of an id then lie from `starts[id]` up to `starts[id + 1]`.
 */
export function sortById(rows: Selection, ids: Int32Array, starts: Int32Array, order: Int32Array): void {
  const next = starts.subarray(1);
  countRows(rows, next, ids);
  for (let id = 0, start = 0; id < next.length; id++) {
    const count = next[id];
    next[id] = start;
    start += count;
  }
  placeRows(rows, order, ids, next);
}
