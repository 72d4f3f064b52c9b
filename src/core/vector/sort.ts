import { inSlices, SLICE_ROWS, type Work } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import { isFloating, isNested } from '../types/sql-type.js';
import { compareValues } from '../types/value.js';
import { asText } from './gather.js';
import { RadixSorter } from './radix.js';
import { allRows } from './selection.js';
import { dictionaryCoder, doubleCoder, integerCoder, type SortKeyEncoder, textCoder, wideCoder } from './sort-codes.js';
import { type BoxedVector, type FlatVector, type Nulls, type Vector, valueAt } from './vector.js';

export interface SortOrder {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export const ASCENDING: SortOrder = { descending: false, nullsFirst: false };

/** Beyond the code of any value. */
const NULL_CODE = 2 ** 130;
const COMPARISONS_PER_PAUSE = 8192;

interface Key extends SortOrder {
  /** Its place among the caller's keys. */
  readonly index: number;
  readonly coder: SortKeyEncoder;
  readonly nulls: Nulls;
}

/** Positions whose rows agree on everything before code `depth` of key number `key`. */
interface EqualRun {
  from: number;
  readonly to: number;
  readonly key: number;
  readonly depth: number;
}

function* identity(size: number, memory: Allocator): Work<Int32Array> {
  const rows = memory.allocate(Int32Array, size);
  yield* inSlices(0, size, (from, to) => {
    for (let i = from; i < to; i++) rows[i] = i;
  });
  return rows;
}

/** Nested values have no codes of their own, so a merge sort ranks them. */
function* rankNested(vector: BoxedVector, size: number, memory: Allocator): Work<Int32Array> {
  const compare = (left: number, right: number) => compareValues(valueAt(vector, left), valueAt(vector, right));
  let rows = yield* identity(size, memory);
  let spare: Int32Array = memory.allocate(Int32Array, size);
  for (let width = 1; width < size; width *= 2) {
    for (let from = 0; from < size; from += 2 * width) {
      const middle = Math.min(size, from + width);
      const to = Math.min(size, middle + width);
      for (let i = from, left = from, right = middle; i < to; i++) {
        const takeLeft = right === to || (left < middle && compare(rows[left], rows[right]) <= 0);
        spare[i] = rows[takeLeft ? left++ : right++];
        if ((i + 1) % COMPARISONS_PER_PAUSE === 0) yield;
      }
    }
    [rows, spare] = [spare, rows];
  }
  for (let i = 0, rank = 0; i < size; i++) {
    if (i > 0 && compare(rows[i - 1], rows[i]) !== 0) rank++;
    spare[rows[i]] = rank;
    if ((i + 1) % COMPARISONS_PER_PAUSE === 0) yield;
  }
  return spare;
}

function* coderFor(vector: FlatVector, size: number, memory: Allocator): Work<SortKeyEncoder> {
  switch (vector.kind) {
    case 'numeric':
      return isFloating(vector.type) ? doubleCoder(vector.values as Float64Array) : integerCoder(vector.values);
    case 'text':
      return textCoder(vector);
    case 'dictionary': {
      const entryCount = vector.entries.starts.length;
      if (entryCount > size) return textCoder(asText(vector, allRows(size)));
      return dictionaryCoder(vector.codes, (yield* rankRows([vector.entries], entryCount, memory)).ranks);
    }
    case 'boxed':
      return isNested(vector.type) ? integerCoder(yield* rankNested(vector, size, memory)) : wideCoder(vector);
  }
}

/** Sorts all rows by the first code of the first key, and then each run of equal codes by whatever comes next. */
class MultiKeySorter {
  /** Sorted stretches whose runs are still to be looked at, the innermost last. */
  private readonly pending: EqualRun[] = [];

  constructor(
    private readonly keys: readonly Key[],
    private readonly sorter: RadixSorter,
    private readonly differences: Uint16Array | undefined,
  ) {}

  *run(): Work {
    const { keys, sorter } = this;
    let tie: EqualRun | undefined = { from: 0, to: sorter.rows.length, key: 0, depth: 0 };
    for (let sincePause = 0; tie; tie = this.nextTie()) {
      const { from, to, depth } = tie;
      const key = keys[tie.key];
      if (to - from > SLICE_ROWS) {
        yield* this.sortLong(key, depth, from, to);
      } else {
        this.writeCodes(key, depth, from, to);
        sorter.sort(from, to);
      }
      if (tie.key + 1 < keys.length || key.coder.continues || this.differences) this.pending.push(tie);
      sincePause += to - from;
      if (sincePause < SLICE_ROWS) continue;
      sincePause = 0;
      yield;
    }
  }

  private *sortLong(key: Key, depth: number, from: number, to: number): Work {
    yield* inSlices(from, to, (start, end) => this.writeCodes(key, depth, start, end));
    yield* this.sorter.sortLong(from, to);
  }

  private writeCodes({ coder, nulls, descending, nullsFirst }: Key, depth: number, from: number, to: number): void {
    const { rows, codes } = this.sorter;
    coder.write(rows, from, to, depth, descending ? -1 : 1, codes);
    if (nulls === null || depth > 0) return;
    const nullCode = nullsFirst ? -NULL_CODE : NULL_CODE;
    for (let i = from; i < to; i++) if (nulls[rows[i]] !== 0) codes[i] = nullCode;
  }

  private nextTie(): EqualRun | undefined {
    const { keys, pending, differences } = this;
    const { codes } = this.sorter;
    while (pending.length > 0) {
      const stretch = pending[pending.length - 1];
      const { to, key, depth } = stretch;
      const { coder, index } = keys[key];
      for (let from = stretch.from, end = from; from < to; from = end) {
        const code = codes[end++];
        while (end < to && codes[end] === code) end++;
        if (differences && end < to) differences[end] = index + 1;
        if (end - from === 1) continue;
        const deeper = Math.abs(code) !== NULL_CODE && coder.continues?.(Math.abs(code), depth);
        if (!deeper && key + 1 === keys.length) continue;
        stretch.from = end;
        if (end === to) pending.pop();
        return { from, to: end, key: deeper ? key : key + 1, depth: deeper ? depth + 1 : 0 };
      }
      pending.pop();
    }
    return undefined;
  }
}

/**
 * Rows 0 to `size` in the order of the keys, with ties in their first order. `differences`, zero-filled, receives for
 * each position the first key, counted from 1, in which its row differs from the one before.
 */
export function* sortRows(
  keys: readonly Vector[],
  orders: readonly SortOrder[],
  size: number,
  memory: Allocator,
  differences?: Uint16Array,
): Work<Int32Array> {
  const rows = yield* identity(size, memory);
  if (size < 2) return rows;
  const scratch = memory.child('a sort');
  const varying: Key[] = [];
  for (const [index, vector] of keys.entries()) {
    if (vector.kind === 'constant') continue;
    const { descending, nullsFirst } = orders[index];
    varying.push({ index, coder: yield* coderFor(vector, size, scratch), nulls: vector.nulls, descending, nullsFirst });
  }
  if (varying.length > 0) yield* new MultiKeySorter(varying, new RadixSorter(rows, scratch), differences).run();
  scratch.close();
  return rows;
}

export interface Ranking {
  /** For each row, how many distinct keys are smaller. */
  readonly ranks: Int32Array;
  readonly distinctCount: number;
}

export function* rankRows(keys: readonly Vector[], size: number, memory: Allocator): Work<Ranking> {
  const differences = memory.allocate(Uint16Array, size);
  const orders = keys.map(() => ASCENDING);
  const rows = yield* sortRows(keys, orders, size, memory, differences);
  const ranks = memory.allocate(Int32Array, size);
  let rank = 0;
  yield* inSlices(0, size, (from, to) => {
    for (let i = from; i < to; i++) {
      if (differences[i] !== 0) rank++;
      ranks[rows[i]] = rank;
    }
  });
  memory.free(rows);
  memory.free(differences);
  return { ranks, distinctCount: size === 0 ? 0 : rank + 1 };
}
