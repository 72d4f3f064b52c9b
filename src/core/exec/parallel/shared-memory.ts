import type { Work } from '../../common/work.js';
import type { TypedArray } from '../../memory/allocator.js';
import type { Chunk } from '../../vector/batch.js';
import type { Vector } from '../../vector/vector.js';

type ArrayProperties = Record<string, unknown>;

const ALIGNMENT = 8;

function aligned(bytes: number): number {
  return Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
}

/** Moves the vectors' arrays into one shared buffer. Arrays that are views of one buffer, such as offsets, stay so. */
function moveTogether(vectors: Iterable<Vector>): void {
  const offsets = new Map<ArrayBufferLike, number>();
  const moves: [owner: ArrayProperties, property: string, array: TypedArray][] = [];
  let size = 0;
  for (const vector of vectors) {
    for (const [property, array] of Object.entries(vector)) {
      if (!ArrayBuffer.isView(array) || array.buffer instanceof SharedArrayBuffer) continue;
      moves.push([vector as unknown as ArrayProperties, property, array as TypedArray]);
      if (offsets.has(array.buffer)) continue;
      offsets.set(array.buffer, size);
      size += aligned(array.buffer.byteLength);
    }
  }
  if (moves.length === 0) return;
  const shared = new Uint8Array(new SharedArrayBuffer(size));
  for (const [buffer, offset] of offsets) shared.set(new Uint8Array(buffer), offset);
  for (const [owner, property, array] of moves) {
    const View = array.constructor as new (buffer: ArrayBufferLike, offset: number, length: number) => TypedArray;
    owner[property] = new View(shared.buffer, (offsets.get(array.buffer) ?? 0) + array.byteOffset, array.length);
  }
}

/** BigInts and nested values live on one thread's heap. */
export function isShareable({ columns }: Chunk): boolean {
  return columns.every((vector) => vector.kind !== 'struct' && vector.kind !== 'list');
}

/** Chunks moved between two pauses. */
const CHUNKS_AT_A_TIME = 16;
const moved = new WeakSet<Vector>();

/**
 * Moves a table's columns to shared memory, the first time that threads are to read them. The vectors keep their
 * identity and their values, so queries that are reading them notice nothing. Tables start in plain buffers because a
 * collector that sees only shared ones feels no pressure to run.
 */
export function* moveToSharedMemory(chunks: readonly Chunk[]): Work {
  for (let column = 0; column < chunks[0].columns.length; column++) {
    const vectors = chunks.map((chunk) => chunk.columns[column]).filter((vector) => !moved.has(vector));
    for (let from = 0; from < vectors.length; from += CHUNKS_AT_A_TIME) {
      const group = vectors.slice(from, from + CHUNKS_AT_A_TIME);
      moveTogether(
        new Set(
          group.flatMap((vector): Vector[] => (vector.kind === 'dictionary' ? [vector, vector.entries] : [vector])),
        ),
      );
      for (const vector of group) moved.add(vector);
      yield;
    }
  }
}
