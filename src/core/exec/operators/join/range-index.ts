import type { Work } from '../../../common/work.js';
import { takeRows } from '../../../functions/windows/rows.js';
import type { Allocator } from '../../../memory/allocator.js';
import type { RangeBound } from '../../../physical/join-spec.js';
import { BOOLEAN, INTEGER } from '../../../types/sql-type.js';
import { asText, gather, gatherArray, VectorScratch } from '../../../vector/gather.js';
import type { KeyVector } from '../../../vector/normalize.js';
import { KeyNormalizer } from '../../../vector/normalize.js';
import type { Selection } from '../../../vector/selection.js';
import { allRows, nonNullRows } from '../../../vector/selection.js';
import { ASCENDING, sortRows } from '../../../vector/sort.js';
import { compareBytes } from '../../../vector/utf8.js';
import type { FlatVector, IntegralVector, NumericVector } from '../../../vector/vector.js';
import { numericVector, relabel } from '../../../vector/vector.js';
import { wordsOf } from '../../../vector/wide.js';
import type { Width } from '../../../vector/words.js';
import { compareWords, resizeWords, writeNumber } from '../../../vector/words.js';
import type { JoinTable } from './join-table.js';
import type { Candidates } from './pairs.js';

/**
 * For a join on inequalities. Each key's build rows are sorted by the first of the compared values, and each comparison
 * then rules out a run of them at one end. What lies between are a probe row's candidates, which the whole condition still
 * tests. That is tight for a band around a value and for intervals that seldom hold one another.
 */
export interface RangeIndex {
  /** In place of the join table's, with the same runs. Rows with a NULL among the values come first in theirs. */
  readonly rows: Int32Array;
  /**
   * For each comparison and each place in a run, the largest value up to there or, if the build side's must be below, the
   * smallest from there on. Both ascend. They are NULL for the rows that have one.
   */
  readonly limits: readonly KeyVector[];
}

type Comparator = (left: number, right: number) => number;

/** Compares a row of one vector with a row of another. `rightRows` are the only ones of `right` that it is asked about. */
function comparatorOf(left: KeyVector, right: KeyVector, rightRows: Selection, scratch: VectorScratch): Comparator {
  if (left.kind === 'text') {
    const { bytes, starts, ends } = asText(right, rightRows, scratch);
    return (i, j) => compareBytes(left.bytes, left.starts[i], left.ends[i], bytes, starts[j], ends[j]);
  }
  if (left.kind === 'numeric' && right.kind === 'numeric') {
    const [first, second] = [left.values, right.values];
    // NaN is above every number.
    return (i, j) =>
      first[i] < second[j] ? -1 : first[i] > second[j] ? 1 : +Number.isNaN(first[i]) - +Number.isNaN(second[j]);
  }
  const width = Math.max(...[left, right].map((keys) => (keys.kind === 'wide' ? keys.width : 2))) as Width;
  const words = wordsOf(right as IntegralVector, rightRows, width, scratch.int32);
  if (left.kind === 'wide' && left.width === width)
    return (i, j) => compareWords(left.words, i * width, words, j * width, width);
  const widened = new Int32Array(width);
  return (i, j) => {
    if (left.kind === 'wide') resizeWords(left.words, i * left.width, left.width, widened, 0, width);
    else writeNumber(widened, 0, width, (left as NumericVector).values[i]);
    return compareWords(widened, 0, words, j * width, width);
  };
}

/** Sorts each run of a table's rows, those with a NULL first, and gives for each place its run's start and whether it has one. */
function* sortRuns({ rows, runs }: JoinTable, values: readonly FlatVector[], memory: Allocator) {
  const places = allRows(rows.length);
  const runStarts = memory.allocate(Int32Array, rows.length);
  for (let run = 0; runs && run < runs.length; run += 2) runStarts.fill(runs[run], runs[run], runs[run + 1]);
  const isPresent = memory.allocate(Uint8Array, rows.length).fill(1);
  for (const { nulls } of values) if (nulls) for (const place of places) isPresent[place] &= nulls[rows[place]] ^ 1;
  const keys = [
    numericVector(INTEGER, runStarts, null, rows.length),
    numericVector(BOOLEAN, isPresent, null, 1),
    gather(values[0], rows, places),
  ];
  const order = yield* sortRows(
    keys,
    keys.map(() => ASCENDING),
    rows.length,
    memory,
  );
  const sorted = gatherArray(rows, order, places, memory.allocate(Int32Array, rows.length));
  return { sorted, runStarts, nulls: memory.copy(isPresent).map((_, place) => isPresent[order[place]] ^ 1) };
}

export function* buildRangeIndex(
  bounds: readonly RangeBound[],
  values: readonly FlatVector[],
  size: number,
  table: JoinTable,
  memory: Allocator,
): Work<RangeIndex> {
  const { sorted, runStarts, nulls } = yield* sortRuns(table, values, memory);
  const count = sorted.length;
  const limits: KeyVector[] = [];
  for (const [index, { isBuildAbove }] of bounds.entries()) {
    const present = nonNullRows(values[index].nulls, allRows(size), memory.allocate(Int32Array, size));
    const normal = new KeyNormalizer(memory).normalize(values[index], present);
    const keys = normal.kind === 'dictionary' ? asText(normal, present) : normal;
    const compare = comparatorOf(keys, keys, present, new VectorScratch());
    const extremes = memory.copy(sorted);
    const step = isBuildAbove ? 1 : -1;
    for (let place = isBuildAbove ? 1 : count - 2; place >= 0 && place < count; place += step) {
      const before = place - step;
      const follows = runStarts[place] === runStarts[before] && (nulls[place] | nulls[before]) === 0;
      if (follows && compare(extremes[before], extremes[place]) * step > 0) extremes[place] = extremes[before];
    }
    limits.push(relabel(yield* takeRows(keys, extremes, memory), keys.type, nulls) as KeyVector);
  }
  return { rows: sorted, limits };
}

/** The first place from `from` to `to` whose limit is above the row's value, or with `orEqual` not below it. */
function search(
  nulls: Uint8Array,
  compare: Comparator,
  row: number,
  from: number,
  to: number,
  orEqual: boolean,
): number {
  const least = orEqual ? 0 : 1;
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (nulls[middle] !== 0 || compare(middle, row) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Narrows each row's candidates by one comparison, for which the rows have the `values`, none of them NULL. */
export function narrowCandidates(
  { rows, starts, ends }: Candidates,
  limits: KeyVector,
  values: KeyVector,
  { isBuildAbove }: RangeBound,
  scratch: VectorScratch,
): void {
  const compare = comparatorOf(limits, values, rows, scratch);
  const edges = isBuildAbove ? starts : ends;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    edges[row] = search(limits.nulls as Uint8Array, compare, row, starts[row], ends[row], isBuildAbove);
  }
}
