import { cached } from '../common/collections.js';
import type { Allocator } from '../memory/allocator.js';
import type { SqlType } from '../types/sql-type.js';
import { batchOf, type Chunk } from '../vector/batch.js';
import { ChunkBuilder, flatten } from '../vector/builder.js';
import type { Comparer } from '../vector/comparer.js';
import { comparerOf } from '../vector/comparer.js';
import { shiftRows } from '../vector/selection.js';
import { lastAtMost, numbered, type SharedMemory, type StoredChunk } from './stored-chunk.js';

/** Counts the memory that some chunks hold, and what they share only once. */
class MemoryCount {
  bytes = 0;
  /** The parts of sliced columns that are in no slice any more. */
  deadBytes = 0;
  private readonly references = new Map<SharedMemory, number>();

  add(chunks: readonly StoredChunk[], sign: 1 | -1 = 1): this {
    for (const { bytes, shared, size } of chunks) {
      this.bytes += sign * bytes;
      for (const memory of shared) {
        const before = this.references.get(memory) ?? 0;
        const change = before === 0 || before + sign === 0 ? sign * memory.bytes : 0;
        this.bytes += change;
        if (memory.rows) this.deadBytes += change - (sign * size * memory.bytes) / memory.rows;
        if (before + sign === 0) this.references.delete(memory);
        else this.references.set(memory, before + sign);
      }
    }
    return this;
  }
}

/** The rows of one version of a table. */
export class StoredRows {
  /** The memory that they hold. */
  readonly bytes: number;
  readonly deadBytes: number;

  static of(chunks: readonly Chunk[]): StoredRows {
    return new StoredRows([], [], Int32Array.of(0), new Int32Array(0), undefined).spliced(0, 0, numbered(chunks, 0));
  }

  private constructor(
    readonly chunks: readonly StoredChunk[],
    /** Among these are all that may hold values which the last version lacked. */
    readonly added: readonly StoredChunk[],
    /** The number of each chunk's first row, and then the number of rows. */
    readonly starts: Int32Array,
    private readonly firstIds: Int32Array,
    /** The next version takes it over. A second one, as after a rollback, counts afresh. */
    private memory: MemoryCount | undefined,
  ) {
    this.bytes = memory?.bytes ?? 0;
    this.deadBytes = memory?.deadBytes ?? 0;
  }

  get count(): number {
    return this.starts[this.chunks.length];
  }

  /** The next version, with other chunks in place of those `from` to `to`. It looks into no chunk outside those. */
  spliced(from: number, to: number, added: readonly StoredChunk[]): StoredRows {
    // Not `concat`, which V8 runs slowly once Apache Arrow has used Symbol.isConcatSpreadable.
    const chunks = [...this.chunks.slice(0, from), ...added, ...this.chunks.slice(to)];
    const end = from + added.length;
    const [starts, firstIds] = [new Int32Array(chunks.length + 1), new Int32Array(chunks.length)];
    starts.set(this.starts.subarray(0, from + 1));
    firstIds.set(this.firstIds.subarray(0, from));
    for (let index = from; index < end; index++) {
      starts[index + 1] = starts[index] + chunks[index].size;
      firstIds[index] = chunks[index].runIds[0];
    }
    shiftRows(this.starts.subarray(to), starts[end] - this.starts[to], starts.subarray(end));
    firstIds.set(this.firstIds.subarray(to), end);

    const memory = (this.memory ?? new MemoryCount().add(this.chunks)).add(added).add(this.chunks.slice(from, to), -1);
    this.memory = undefined;
    return new StoredRows(chunks, added, starts, firstIds, memory);
  }

  /** The place of the chunk that holds a row. */
  chunkOf(row: number): number {
    return lastAtMost(this.starts, row);
  }

  idOf(row: number): number {
    const index = this.chunkOf(row);
    const { runRows, runIds } = this.chunks[index];
    const offset = row - this.starts[index];
    const run = lastAtMost(runRows, offset);
    return runIds[run] + offset - runRows[run];
  }

  /** The number of the row with that id, or -1 if this version lacks it. */
  rowOf(id: number): number {
    const index = lastAtMost(this.firstIds, id);
    if (index < 0) return -1;
    const { runRows, runIds } = this.chunks[index];
    const run = lastAtMost(runIds, id);
    const offset = runRows[run] + id - runIds[run];
    return offset < runRows[run + 1] ? this.starts[index] + offset : -1;
  }

  /** Each chunk that holds some of the given rows, which ascend, with their offsets in it. */
  *select(rows: Int32Array): Generator<{ readonly index: number; readonly offsets: Int32Array }> {
    for (let from = 0; from < rows.length; ) {
      const index = this.chunkOf(rows[from]);
      const start = this.starts[index];
      const to = lastAtMost(rows, start + this.chunks[index].size - 1) + 1;
      yield { index, offsets: rows.subarray(from, to).map((row) => row - start) };
      from = to;
    }
  }

  /** A copy of the given rows, which ascend. */
  copy(rows: Int32Array, types: readonly SqlType[], memory: Allocator): Chunk {
    const builder = new ChunkBuilder(types, memory);
    for (const { index, offsets } of this.select(rows))
      builder.append(batchOf(this.chunks[index].columns, this.chunks[index].size, offsets));
    return builder.finish();
  }

  /** Tests rows of this version against those of some vectors, which stand for the columns at `positions`. */
  matcher(positions: readonly number[], { columns, size }: Chunk): (row: number, other: number) => boolean {
    const comparers = new Map<number, Comparer[]>();
    return (row, other) => {
      const index = this.chunkOf(row);
      const own = this.chunks[index];
      return cached(comparers, index, () =>
        positions.map((position, at) =>
          comparerOf(flatten(own.columns[position], own.size), flatten(columns[at], size)),
        ),
      ).every((compare) => compare(row - this.starts[index], other) === 0);
    };
  }
}
