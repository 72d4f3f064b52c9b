import { cached, countBelow } from '../common/collections.js';
import type { Allocator } from '../memory/allocator.js';
import { bytesOfChunk, type Chunk, countRows } from '../vector/batch.js';
import { leavesOf } from '../vector/nested.js';
import { bytesOfVector, sliceVector, type Vector } from '../vector/vector.js';

// A row has a number, which is its place in one version of a table, and an id, which it keeps for life. Ids ascend with
// the rows, and have gaps only where rows were deleted, so they are stored as runs.

/** Memory that lives as long as any chunk that uses it: a dictionary, or a column that has been sliced. */
export interface SharedMemory {
  readonly bytes: number;
  /** Of a column. */
  readonly rows?: number;
}

export interface StoredChunk extends Chunk {
  /** The first row of each run of consecutive ids, and then the chunk's size. */
  readonly runRows: Int32Array;
  /** The first id of each run. */
  readonly runIds: Int32Array;
  /** The memory that it alone holds. */
  readonly bytes: number;
  readonly shared: readonly SharedMemory[];
}

/** A smaller dictionary counts for each chunk that uses it, as an edited chunk often has one of its own. */
const MIN_SHARED_BYTES = 512;

/** For each dictionary, and each column that is a slice. */
const sharedMemory = new WeakMap<Vector, SharedMemory>();

export function isSlice(column: Vector): boolean {
  return sharedMemory.has(column);
}

export function storedChunk(
  { columns, size }: Chunk,
  { runRows, runIds }: Pick<StoredChunk, 'runRows' | 'runIds'>,
): StoredChunk {
  let bytes = bytesOfChunk({ columns: columns.filter((column) => !isSlice(column)), size }) + 2 * runIds.byteLength;
  const shared = columns.flatMap((column) => sharedMemory.get(column) ?? []);
  for (const leaf of columns.flatMap(leavesOf)) {
    if (leaf.kind !== 'dictionary') continue;
    const dictionary = cached(sharedMemory, leaf.entries, () => ({ bytes: bytesOfVector(leaf.entries) }));
    if (dictionary.bytes < MIN_SHARED_BYTES) bytes += dictionary.bytes;
    else shared.push(dictionary);
  }
  return { columns, size, runRows, runIds, bytes, shared };
}

/** The chunk in slices, which copy nothing. `cuts` ascend from 0 to its size. */
export function sliceChunk(chunk: StoredChunk, cuts: readonly number[]): StoredChunk[] {
  const wholes = chunk.columns.map(
    (column) => sharedMemory.get(column) ?? { bytes: bytesOfVector(column), rows: chunk.size },
  );
  return cuts.slice(1).map((to, index) => {
    const from = cuts[index];
    const columns = chunk.columns.map((column, position) => {
      const slice = sliceVector(column, from, to);
      if (slice !== column) sharedMemory.set(slice, wholes[position]);
      return slice;
    });
    const [first, last] = [lastAtMost(chunk.runRows, from), lastAtMost(chunk.runRows, to - 1)];
    const runRows = chunk.runRows.subarray(first, last + 2).map((row) => Math.min(to, Math.max(from, row)) - from);
    const runIds = chunk.runIds.slice(first, last + 1);
    runIds[0] += from - chunk.runRows[first];
    return storedChunk({ columns, size: to - from }, { runRows, runIds });
  });
}

/** The place of the last of the ascending values that is at most the target, or -1. */
export function lastAtMost(values: Int32Array, target: number): number {
  return countBelow(values, target, true) - 1;
}

/** New rows, with consecutive ids from `firstId` on. */
export function numbered(chunks: readonly Chunk[], firstId: number): StoredChunk[] {
  let id = firstId;
  return chunks
    .filter(({ size }) => size > 0)
    .map(({ columns, size }) => {
      id += size;
      return storedChunk({ columns, size }, { runRows: Int32Array.of(0, size), runIds: Int32Array.of(id - size) });
    });
}

export function withIds(chunk: Chunk, ids: Int32Array): StoredChunk {
  const { size } = chunk;
  const starts = [0];
  for (let row = 1; row < size; row++) if (ids[row] !== ids[row - 1] + 1) starts.push(row);
  const runIds = Int32Array.from(starts.map((row) => ids[row]));
  return storedChunk(chunk, { runRows: Int32Array.from([...starts, size]), runIds });
}

/** The ids of all the chunks' rows. */
export function idsOf(chunks: readonly StoredChunk[], memory: Allocator): Int32Array {
  const ids = memory.allocate(Int32Array, countRows(chunks));
  let at = 0;
  for (const { runRows, runIds } of chunks) {
    for (let run = 0; run < runIds.length; run++) {
      for (let id = runIds[run], end = at + runRows[run + 1] - runRows[run]; at < end; at++) ids[at] = id++;
    }
  }
  return ids;
}
