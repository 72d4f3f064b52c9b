import { selectByByte } from '../kernels/select.js';
import { rowLoop } from './loops.js';
import type { Nulls } from './vector.js';

/** The live rows of a batch, in ascending order. A selection is never changed by whoever receives it. */
export type Selection = Int32Array;

export const NO_ROWS: Selection = new Int32Array(0);

const SHARED_ROWS = 1 << 18;
let identity = NO_ROWS;
let lastPrefix = NO_ROWS;

function countUp(count: number): Int32Array {
  const rows = new Int32Array(count);
  for (let i = 0; i < count; i++) rows[i] = i;
  return rows;
}

/** Rows 0 to `count`. */
export function allRows(count: number): Selection {
  if (count > SHARED_ROWS) return countUp(count);
  if (count > identity.length) identity = countUp(Math.min(SHARED_ROWS, Math.max(count * 2, 2048)));
  if (lastPrefix.length !== count) lastPrefix = identity.subarray(0, count);
  return lastPrefix;
}

/** Whether the selection is rows 0 to its length, so that a loop can skip the indirection. */
export function isDense(rows: Selection): boolean {
  return rows.length === 0 || rows[rows.length - 1] === rows.length - 1;
}

/** The first `count` slots of `out`, which a filter over `rows` has filled. */
export function narrowed(rows: Selection, out: Int32Array, count: number): Selection {
  return count === rows.length ? rows : out.subarray(0, count);
}

const selectByMask = rowLoop('select', ['slot', 'int'], (flag: number, flip: number) => flag ^ flip);
const selectWithId = rowLoop('select', ['slot', 'int'], (id: number, lowest: number) => ~(id - lowest) >>> 31);
const selectWithoutId = rowLoop('select', ['slot'], (id: number) => id >>> 31);
const shiftLoop = rowLoop('append', ['row', 'int'], (row: number, offset: number) => row + offset);
const fillLoop = rowLoop('map', ['int'], (value: number) => value);

/** The rows whose byte in `mask` is `wanted`, 0 or 1. `out` may be the buffer of `rows`. */
export function rowsWhere(mask: Uint8Array, wanted: 0 | 1, rows: Selection, out: Int32Array): Selection {
  return narrowed(rows, out, selectByByte(mask, rows, out, wanted) ?? selectByMask(rows, out, mask, wanted ^ 1));
}

export function nonNullRows(nulls: Nulls, rows: Selection, out: Int32Array): Selection {
  return nulls === null ? rows : rowsWhere(nulls, 0, rows, out);
}

/** The rows whose id is at least `lowest`. `out` may be the buffer of `rows`. */
export function rowsWithId(ids: Int32Array, rows: Selection, out: Int32Array, lowest = 0): Selection {
  return narrowed(rows, out, selectWithId(rows, out, ids, lowest));
}

export function rowsWithoutId(ids: Int32Array, rows: Selection, out: Int32Array): Selection {
  return narrowed(rows, out, selectWithoutId(rows, out, ids));
}

/** Lists each row plus `offset`. `out` may be the buffer of `rows`. */
export function shiftRows(rows: Int32Array, offset: number, out: Int32Array): void {
  shiftLoop(rows, out, null, offset);
}

export function markRows(mask: Uint8Array, rows: Selection, value: 0 | 1): void {
  fillLoop(rows, mask, value);
}

/** The rows that are not among `removed`, of a batch with `size` slots. It allocates, so it is not for a hot path. */
export function rowsExcept(rows: Selection, removed: Selection, size: number): Selection {
  const mask = new Uint8Array(size);
  markRows(mask, removed, 1);
  return rowsWhere(mask, 0, rows, new Int32Array(rows.length));
}

/** How many slots a vector needs to hold the rows. */
export function slotsFor(rows: Selection): number {
  return rows.length === 0 ? 0 : rows[rows.length - 1] + 1;
}
