import { scatterLoop, tallyLoop } from './row-loops.js';
import type { Selection } from './selection.js';

const countRows = tallyLoop((row, ids: Int32Array) => ids[row] + 1);
const placeRows = scatterLoop((row, ids: Int32Array, starts: Int32Array) => starts[ids[row] + 1]++);

/**
 * Lists the rows in `order` by their ids, and otherwise as they come. `starts` must be zero-filled, with a slot more than
 * there are ids. The rows of an id then lie from `starts[id]` up to `starts[id + 1]`.
 */
export function sortById(rows: Selection, ids: Int32Array, starts: Int32Array, order: Int32Array): void {
  countRows(rows, starts, ids, null, null);
  for (let slot = 1, start = 0; slot < starts.length; slot++) {
    const count = starts[slot];
    starts[slot] = start;
    start += count;
  }
  placeRows(rows, order, ids, starts, null);
}
