import { inSlices, SLICE_ROWS, type Work } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';

/** Up to this many rows, insertion beats another round of buckets. */
const FEW_ROWS = 24;
/** More buckets than this and the places being written to no longer fit the processor's caches. */
const MAX_BUCKETS = 4096;

/** One round of spreading rows over buckets that evenly divide the range of their codes. */
class Round {
  min = 0;
  max = 0;
  inOrder = true;
  scale = 1;
  bucketCount = 0;
  /** Each bucket's size, then its next free position, and so finally its end. */
  readonly ends: Int32Array;

  constructor(capacity: number) {
    this.ends = new Int32Array(Math.min(capacity, MAX_BUCKETS));
  }

  start(firstCode: number): void {
    this.min = firstCode;
    this.max = firstCode;
    this.inOrder = true;
  }

  measure(codes: Float64Array, from: number, to: number): void {
    let { min, max } = this;
    let i = from;
    if (this.inOrder) {
      while (i < to && codes[i] >= max) max = codes[i++];
      this.inOrder = i === to;
    }
    for (; i < to; i++) {
      const code = codes[i];
      if (code < min) min = code;
      if (code > max) max = code;
    }
    this.min = min;
    this.max = max;
  }

  chooseBuckets(rowCount: number): void {
    const span = this.max - this.min;
    this.bucketCount = Math.min(span + 1, rowCount, MAX_BUCKETS);
    this.scale = (this.bucketCount - 1) / span;
    this.ends.fill(0, 0, this.bucketCount);
  }

  count(codes: Float64Array, from: number, to: number): void {
    const { min, scale, ends } = this;
    let i = from;
    // Four at a time, because many processors will not start a read until they know where every earlier write goes.
    for (; i + 4 <= to; i += 4) {
      const first = ((codes[i] - min) * scale) | 0;
      const second = ((codes[i + 1] - min) * scale) | 0;
      const third = ((codes[i + 2] - min) * scale) | 0;
      const fourth = ((codes[i + 3] - min) * scale) | 0;
      ends[first]++;
      ends[second]++;
      ends[third]++;
      ends[fourth]++;
    }
    for (; i < to; i++) ends[((codes[i] - min) * scale) | 0]++;
  }

  placeBuckets(from: number): void {
    const { ends, bucketCount } = this;
    for (let bucket = 0, position = from; bucket < bucketCount; bucket++) {
      const size = ends[bucket];
      ends[bucket] = position;
      position += size;
    }
  }
}

/**
 * Sorts stretches of `rows` by the whole numbers beside them in `codes`: stably, most significant digit first. Each
 * round measures the range that is really there, so narrow or clustered keys take few rounds, and shrinks it at least
 * twentyfold, so the width of a code limits the recursion.
 */
export class RadixSorter {
  readonly codes: Float64Array;
  private readonly spareCodes: Float64Array;
  private readonly spareRows: Int32Array;
  private readonly rounds: Round[] = [];

  constructor(
    readonly rows: Int32Array,
    memory: Allocator,
  ) {
    const spare = rows.length > FEW_ROWS ? rows.length : 0;
    this.codes = memory.allocate(Float64Array, rows.length);
    this.spareCodes = memory.allocate(Float64Array, spare);
    this.spareRows = memory.allocate(Int32Array, spare);
  }

  /** For a stretch that is too short to need a pause. */
  sort(from: number, to: number, depth = 0): void {
    if (to - from > FEW_ROWS) {
      const round = this.startRound(from, depth);
      round.measure(this.codes, from, to);
      if (round.inOrder) return;
      round.chooseBuckets(to - from);
      round.count(this.codes, from, to);
      round.placeBuckets(from);
      this.spread(round, from, to);
      this.copyBack(from, to);
      if (round.scale === 1) return;
      const { ends, bucketCount } = round;
      for (let bucket = 0, start = from; bucket < bucketCount; start = ends[bucket++]) {
        if (ends[bucket] - start > FEW_ROWS) this.sort(start, ends[bucket], depth + 1);
      }
    }
    // No row is now further from its place than a small bucket is long.
    this.insertionSort(from, to);
  }

  /** The same as `sort`, with pauses. */
  *sortLong(from: number, to: number, depth = 0): Work {
    const round = this.startRound(from, depth);
    yield* inSlices(from, to, (start, end) => round.measure(this.codes, start, end));
    if (round.inOrder) return;
    round.chooseBuckets(to - from);
    yield* inSlices(from, to, (start, end) => round.count(this.codes, start, end));
    round.placeBuckets(from);
    yield* inSlices(from, to, (start, end) => this.spread(round, start, end));
    yield* inSlices(from, to, (start, end) => this.copyBack(start, end));
    if (round.scale === 1) return;
    const { ends, bucketCount } = round;
    for (let bucket = 0, start = from, pausedAt = from; bucket < bucketCount; start = ends[bucket++]) {
      if (ends[bucket] - start > SLICE_ROWS) yield* this.sortLong(start, ends[bucket], depth + 1);
      else this.sort(start, ends[bucket], depth + 1);
      if (ends[bucket] - pausedAt < SLICE_ROWS) continue;
      pausedAt = ends[bucket];
      yield;
    }
  }

  private startRound(from: number, depth: number): Round {
    this.rounds[depth] ??= new Round(this.rows.length);
    this.rounds[depth].start(this.codes[from]);
    return this.rounds[depth];
  }

  private spread({ min, scale, ends }: Round, from: number, to: number): void {
    const { codes, rows, spareCodes, spareRows } = this;
    let i = from;
    for (; i + 4 <= to; i += 4) {
      const bucket0 = ((codes[i] - min) * scale) | 0;
      const bucket1 = ((codes[i + 1] - min) * scale) | 0;
      const bucket2 = ((codes[i + 2] - min) * scale) | 0;
      const bucket3 = ((codes[i + 3] - min) * scale) | 0;
      const position0 = ends[bucket0]++;
      const position1 = ends[bucket1]++;
      const position2 = ends[bucket2]++;
      const position3 = ends[bucket3]++;
      spareCodes[position0] = codes[i];
      spareCodes[position1] = codes[i + 1];
      spareCodes[position2] = codes[i + 2];
      spareCodes[position3] = codes[i + 3];
      spareRows[position0] = rows[i];
      spareRows[position1] = rows[i + 1];
      spareRows[position2] = rows[i + 2];
      spareRows[position3] = rows[i + 3];
    }
    for (; i < to; i++) {
      const code = codes[i];
      const position = ends[((code - min) * scale) | 0]++;
      spareCodes[position] = code;
      spareRows[position] = rows[i];
    }
  }

  private copyBack(from: number, to: number): void {
    this.codes.set(this.spareCodes.subarray(from, to), from);
    this.rows.set(this.spareRows.subarray(from, to), from);
  }

  private insertionSort(from: number, to: number): void {
    const { codes, rows } = this;
    for (let i = from + 1; i < to; i++) {
      const code = codes[i];
      if (code >= codes[i - 1]) continue;
      const row = rows[i];
      let j = i;
      do {
        codes[j] = codes[j - 1];
        rows[j] = rows[j - 1];
        j--;
      } while (j > from && codes[j - 1] > code);
      codes[j] = code;
      rows[j] = row;
    }
  }
}
