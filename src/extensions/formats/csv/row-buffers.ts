import type { Allocator } from '../../../core/memory/allocator.js';
import { CHUNK_SIZE } from '../../../core/vector/batch.js';

const CELLS_PER_RUN = 256 * 1024;
const MIN_ROWS_PER_RUN = 64;

/** The start and end offsets of a run's cells, column after column. */
export class RowBuffers {
  readonly capacity: number;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly lines: Float64Array;

  constructor(columns: number, maxRows: number, memory: Allocator) {
    const fitting = Math.max(MIN_ROWS_PER_RUN, Math.floor(CELLS_PER_RUN / Math.max(columns, 1)));
    // Columns that lie a power of two apart would all compete for the same lines of the cache.
    this.capacity = Math.min(CHUNK_SIZE, fitting, Math.max(maxRows, MIN_ROWS_PER_RUN)) - 17;
    this.starts = memory.allocate(Int32Array, columns * this.capacity);
    this.ends = memory.allocate(Int32Array, columns * this.capacity);
    this.lines = memory.allocate(Float64Array, this.capacity);
  }
}
