import type { Work } from '../../../common/work.js';
import type { Allocator } from '../../../memory/allocator.js';
import type { KeyRole } from '../../../physical/join-spec.js';
import { sortById } from '../../../vector/counting-sort.js';
import { gatherArray, VectorScratch } from '../../../vector/gather.js';
import { Hasher } from '../../../vector/hash.js';
import { BLOCK_ROWS } from '../../../vector/keys/prefetch.js';
import { rowLoop } from '../../../vector/loops.js';
import type { Selection } from '../../../vector/selection.js';
import { allRows, nonNullRows, shiftRows } from '../../../vector/selection.js';
import type { StoredVector } from '../../../vector/stored.js';
import { gatherStored, sliceStored } from '../../../vector/stored.js';
import type { NumericVector } from '../../../vector/vector.js';
import type { DirectIndex, Slotting } from './direct-index.js';
import { findSlots } from './direct-index.js';
import type { HashIndex } from './join-table.js';
import { HashProber, rowsForLookup } from './join-table.js';

/*
 * The three steps that build a join table, each of which threads share: slices of the rows are dealt to partitions, each
 * partition's keys go into its own part of the index, and if keys repeat its rows are put together by key.
 */

export interface TableBuild {
  /** All the join's keys, and those that the lookup compares. */
  readonly allKeys: readonly StoredVector[];
  readonly keys: readonly StoredVector[];
  readonly roles: readonly KeyRole[];
  readonly nullsMatch: readonly boolean[];
  /** For each row, whether one of its keys failed. */
  readonly failed: Uint8Array | undefined;
  /** Where each slice starts, and then the number of rows. */
  readonly cuts: readonly number[];
  /** Present for a direct index. */
  readonly slotting: Slotting | undefined;
  /** There are `2 ** bits` partitions, and a row's is its code shifted right by `shift`. */
  readonly bits: number;
  readonly shift: number;
  /** For each row, its hash or its direct slot; and later its key's id. */
  readonly codes: Int32Array;
}

/** One slice's rows by partition, and where each partition starts among them. */
export interface DealtRows {
  readonly order: Int32Array;
  readonly starts: Int32Array;
}

const partitionsOf = rowLoop('map', ['slot', 'int'], (code: number, shift: number) => code >>> shift);

export function* dealRows(build: TableBuild, slice: number, memory: Allocator, scratch: Allocator): Work<DealtRows> {
  const { roles, slotting, bits } = build;
  const [from, to] = [build.cuts[slice], build.cuts[slice + 1]];
  const out = scratch.allocate(Int32Array, to - from);
  const allKeys = build.allKeys.map((key) => sliceStored(key, from, to));
  const sound = nonNullRows(build.failed?.subarray(from, to) ?? null, allRows(to - from), out);
  let rows = rowsForLookup(roles, 'build', build.nullsMatch, allKeys, sound, out);
  const keys = allKeys.filter((_, index) => roles[index] === 'equal');
  const codes = build.codes.subarray(from, to);
  if (slotting) findSlots(slotting, (keys[slotting.key] as NumericVector).values, rows, codes);
  else new Hasher(scratch).hash(keys, rows, codes);
  const starts = new Int32Array(2 ** bits + 1);
  const order = memory.allocate(Int32Array, rows.length);
  if (bits > 0) {
    const partitions = scratch.allocate(Int32Array, to - from);
    partitionsOf(rows, partitions, codes, build.shift);
    sortById(rows, partitions, starts, order);
    rows = order;
  } else starts[1] = rows.length;
  shiftRows(rows, from, order);
  yield;
  return { order, starts };
}

export interface PartitionedBuild extends Pick<TableBuild, 'keys' | 'codes'> {
  readonly dealt: readonly DealtRows[];
}

/** A partition's rows in order, a slice at a time. */
function rowsOf({ dealt }: PartitionedBuild, partition: number): Int32Array[] {
  return dealt.map(({ order, starts }) => order.subarray(starts[partition], starts[partition + 1]));
}

function insertDirect({ slots }: DirectIndex, rows: Int32Array, codes: Int32Array): void {
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    const slot = codes[row];
    const stored = slots[slot];
    // Without a branch: an empty slot takes the row.
    const id = stored | ((row + 1) & -+(stored === 0));
    slots[slot] = id;
    codes[row] = id - 1;
  }
}

const putIds = rowLoop('put', ['slot', 'slot'], (_row: number, id: number) => id);

function countRepeats(rows: Int32Array, ids: Int32Array): number {
  let count = 0;
  for (let k = 0; k < rows.length; k++) count += +(ids[rows[k]] !== rows[k]);
  return count;
}

/** Gives the number of rows that repeat a key. */
export function* insertKeys(
  build: PartitionedBuild & { readonly index: DirectIndex | HashIndex },
  partition: number,
  _memory: Allocator,
  scratch: Allocator,
): Work<number> {
  const { index, codes, keys } = build;
  const prober = index.kind === 'hashed' ? new HashProber(index, keys, scratch) : undefined;
  const buffers = new VectorScratch(scratch);
  let repeats = 0;
  for (const rows of rowsOf(build, partition)) {
    if (prober) {
      const slots = allRows(rows.length);
      const hashes = gatherArray(codes, rows, slots, buffers.int32.take(rows.length));
      const ids = buffers.ends.take(rows.length);
      const keysOf = (some: Selection) =>
        keys.map((key, position) => gatherStored(key, rows, some, buffers.field(position)));
      prober.find(keysOf, hashes, slots, ids, rows);
      putIds(slots, codes, rows, ids);
    } else insertDirect(index as DirectIndex, rows, codes);
    repeats += countRepeats(rows, codes);
    if (rows.length > BLOCK_ROWS) yield;
  }
  return repeats;
}

// Each loop has a function of its own: V8 would compile a generator again for every loop that it reaches.

function countRuns(rows: Int32Array, ids: Int32Array, runs: Int32Array): void {
  for (let k = 0; k < rows.length; k++) runs[2 * ids[rows[k]] + 1]++;
}

/** Turns each key's count into an empty run at its place. */
function placeRuns(rows: Int32Array, runs: Int32Array, total: { next: number; longest: number }): void {
  for (let k = 0; k < rows.length; k++) {
    const run = 2 * rows[k];
    const length = runs[run + 1];
    runs[run] = total.next;
    runs[run + 1] = total.next;
    total.next += length;
    total.longest = Math.max(total.longest, length);
  }
}

function fillRuns(rows: Int32Array, ids: Int32Array, runs: Int32Array, grouped: Int32Array): void {
  for (let k = 0; k < rows.length; k++) grouped[runs[2 * ids[rows[k]] + 1]++] = rows[k];
}

/** Fills the partition's part of a table's `runs` and `rows`, which starts at `firsts[partition]`. Gives the longest run. */
export function* groupRows(
  build: PartitionedBuild & {
    readonly runs: Int32Array;
    readonly rows: Int32Array;
    readonly firsts: readonly number[];
  },
  partition: number,
): Work<number> {
  const { codes: ids, runs, rows: grouped } = build;
  const slices = rowsOf(build, partition);
  const total = { next: build.firsts[partition], longest: 0 };
  for (const rows of slices) countRuns(rows, ids, runs);
  yield;
  for (const rows of slices) placeRuns(rows, runs, total);
  yield;
  for (const rows of slices) fillRuns(rows, ids, runs, grouped);
  return total.longest;
}
