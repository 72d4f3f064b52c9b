import { SkepError } from '../common/errors.js';
import { checkInterrupt } from '../common/guard.js';
import { SLICE_ROWS } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import { MAX_INT32 } from '../types/exact.js';
import type { SqlType } from '../types/sql-type.js';
import { gather, VectorScratch } from './gather.js';
import { allRows, type Selection } from './selection.js';
import { NO_INTS } from './storage/storage.js';
import { type FlatVector, type ListVector, listVector, sliceVector } from './vector.js';

/** Visits the range of elements that each of the rows has. A NULL has none. */
export function forEachList(
  { starts, ends, nulls }: ListVector,
  rows: Selection,
  visit: (start: number, end: number, row: number) => void,
): void {
  for (let k = 0, sinceCheck = 0; k < rows.length; k++) {
    const row = rows[k];
    const end = nulls !== null && nulls[row] !== 0 ? 0 : ends[row];
    const start = end === 0 ? 0 : starts[row];
    visit(start, end, row);
    sinceCheck += end - start;
    if (sinceCheck < SLICE_ROWS) continue;
    sinceCheck = 0;
    checkInterrupt();
  }
}

/** Makes one batch's lists out of the elements of another vector, which are named by position and gathered at the end. */
export class ListWriter {
  /** The first `count` are in use. Those of the row that is being written may be rearranged, and `count` lowered. */
  positions: Int32Array = NO_INTS;
  count = 0;
  rowStart = 0;
  private starts: Int32Array = NO_INTS;
  private ends: Int32Array = NO_INTS;
  private readonly scratch: VectorScratch;

  constructor(private readonly memory: Allocator) {
    this.scratch = new VectorScratch(memory);
  }

  start(size: number): void {
    this.starts = this.memory.grow(this.starts, size);
    this.ends = this.memory.grow(this.ends, size);
    this.count = this.rowStart = 0;
  }

  add(from: number, to: number): void {
    const needed = this.count + to - from;
    if (needed > this.positions.length) {
      if (needed > MAX_INT32)
        throw new SkepError('LIMIT', `One batch cannot hold over ${MAX_INT32} elements: lower batch_size.`);
      this.positions = this.memory.grow(this.positions, needed);
    }
    const { positions } = this;
    for (let position = from, at = this.count; position < to; position++) positions[at++] = position;
    this.count = needed;
  }

  /** Gives the row all that has been added since the last one. */
  endRow(row: number): void {
    this.starts[row] = this.rowStart;
    this.ends[row] = this.rowStart = this.count;
  }

  /** The lists, with just `count` elements. They are good until the next `start`. */
  finish(type: SqlType, source: FlatVector): ListVector {
    const { positions, count } = this;
    const first = count === 0 ? 0 : positions[0];
    let run = 0;
    while (run < count && positions[run] === first + run) run++;
    const elements =
      run === count
        ? sliceVector(source, first, first + count)
        : gather(source, positions, allRows(count), this.scratch);
    return listVector(type, this.starts, this.ends, elements, null);
  }

  /** The lists of one or more rows without any other elements, so that a function can run over all of them at once. */
  compact(list: ListVector, rows: Selection, size: number): ListVector {
    this.start(size);
    const first = list.starts[rows[0]];
    let next = first;
    let k = 0;
    // Lists that follow one another, as those of a scan do, need no positions.
    for (; k < rows.length && list.starts[rows[k]] === next && !list.nulls?.[rows[k]]; k++) {
      this.starts[rows[k]] = next - first;
      next = list.ends[rows[k]];
      this.ends[rows[k]] = next - first;
    }
    if (k === rows.length) {
      this.count = next - first;
      return listVector(list.type, this.starts, this.ends, sliceVector(list.elements, first, next), null);
    }
    forEachList(list, rows, (start, end, row) => {
      this.add(start, end);
      this.endRow(row);
    });
    return this.finish(list.type, list.elements);
  }
}
