import type { Work } from '../common/work.js';
import { complete } from '../common/work.js';
import { Allocator } from '../memory/allocator.js';
import { batchOf, bytesOfChunk, CHUNK_SIZE } from '../vector/batch.js';
import { ColumnBuilder } from '../vector/builder.js';
import { gatherArray } from '../vector/gather.js';
import { leavesOf } from '../vector/nested.js';
import { allRows, isDense, rowsWithId, type Selection } from '../vector/selection.js';
import type { FlatVector, Vector } from '../vector/vector.js';
import { inOneDictionary } from './dictionary-encoder.js';
import { ChunkWriter, ColumnWriter } from './storage.js';
import { idsOf, isSlice, type StoredChunk, sliceChunk, storedChunk, withIds } from './stored-chunk.js';
import type { StoredRows } from './stored-rows.js';

/** Changes to rows that exist, by their ids, in any order. No row is named twice. */
export interface Edits {
  readonly deleted: Int32Array;
  readonly updated: Int32Array;
  /** The positions of the columns that are set. */
  readonly assigned: readonly number[];
  /** For each of those columns, its new value in each updated row. */
  readonly values: readonly FlatVector[];
}

/** For a few edits, only the pieces of this size that hold them are copied. The rest of their chunk stays, as slices. */
const PIECE_SIZE = 4096;
const FEW_EDITS = 4;
const MAX_REMNANT = PIECE_SIZE / 4;

/** For some places in a list of chunks, in ascending order, the chunks that come there instead. */
type Replacements = Map<number, StoredChunk[]>;

/** The edits of one chunk. They are numbered through `updated`, and on through `deleted`. */
interface ChunkEdits {
  readonly numbers: Int32Array;
  readonly offsets: Int32Array;
}

/** Gives the edits of each chunk that has any, by a counting sort. */
function byChunk(rows: StoredRows, { updated, deleted }: Edits, memory: Allocator): Map<number, ChunkEdits> {
  const count = updated.length + deleted.length;
  const [targets, numbers, offsets] = [0, 1, 2].map(() => memory.allocate(Int32Array, count));
  const ends = new Int32Array(rows.chunks.length + 1);
  let [first, last] = [rows.chunks.length, -1];
  for (let edit = 0; edit < count; edit++) {
    targets[edit] = rows.rowOf(edit < updated.length ? updated[edit] : deleted[edit - updated.length]);
    const index = rows.chunkOf(targets[edit]);
    ends[index + 1]++;
    first = Math.min(first, index);
    last = Math.max(last, index);
  }
  const groups = new Map<number, ChunkEdits>();
  for (let index = first; index <= last; index++) {
    const from = ends[index];
    ends[index + 1] += from;
    const to = ends[index + 1];
    if (to > from) groups.set(index, { numbers: numbers.subarray(from, to), offsets: offsets.subarray(from, to) });
  }
  for (let edit = 0; edit < count; edit++) {
    const index = rows.chunkOf(targets[edit]);
    numbers[ends[index]] = edit;
    offsets[ends[index]++] = targets[edit] - rows.starts[index];
  }
  return groups;
}

function pick(vector: Vector, indices: Int32Array, memory: Allocator): FlatVector {
  const builder = new ColumnBuilder(vector.type, memory);
  builder.appendAt(vector, indices);
  return builder.finish();
}

/** How the columns of a chunk of `size` rows are to be copied. */
interface Rewrite {
  readonly size: number;
  /** The numbers of its updates. */
  readonly updates: Int32Array;
  /** The rows that are not deleted. */
  readonly kept: Selection;
  /** For each of those, its place in a column that has the new values after the old. */
  readonly sources: Int32Array;
  readonly work: Allocator;
}

/** Copies chunks with their edits made. A column that none of them touches is shared with the old chunk. */
class ChunkEditor {
  private readonly writers: ColumnWriter[] = [];

  constructor(
    private readonly edits: Edits,
    private readonly memory: Allocator,
  ) {}

  /** Gives no chunk if no row is left. */
  edit(chunk: StoredChunk, { numbers, offsets }: ChunkEdits): StoredChunk[] {
    const { size } = chunk;
    const work = this.memory.child('a table', { pooled: true, shared: false });
    const before = this.memory.used;
    const updates = work.allocate(Int32Array, numbers.length);
    const places = work.copy(allRows(size));
    let count = 0;
    for (let at = 0; at < numbers.length; at++) {
      const isUpdate = numbers[at] < this.edits.updated.length;
      places[offsets[at]] = isUpdate ? size + count : -1;
      if (isUpdate) updates[count++] = numbers[at];
    }
    const kept =
      count === numbers.length ? allRows(size) : rowsWithId(places, allRows(size), work.allocate(Int32Array, size));
    const rewrite = { size, updates: updates.subarray(0, count), kept, sources: compacted(places, kept, work), work };
    const edited: StoredChunk[] = [];
    if (kept.length > 0) {
      const piece = { columns: chunk.columns.map((old, at) => this.column(old, at, rewrite)), size: kept.length };
      edited.push(
        kept.length < size ? withIds(piece, compacted(idsOf([chunk], work), kept, work)) : storedChunk(piece, chunk),
      );
    }
    work.close();
    // What is replaced counts as freed at once, so that a table which fills the memory limit can still be changed.
    const freed = chunk.columns.filter((column) => !edited[0]?.columns.includes(column));
    this.memory.release(Math.min(this.memory.used - before, bytesOfChunk({ size, columns: freed })));
    return edited;
  }

  /** Completes the edited chunks: the text that each column's writer has encoded gets one dictionary. */
  *finish(edited: Replacements): Work {
    const finished = new Map<Vector, Vector>();
    for (const writer of this.writers)
      for (const [draft, vector] of writer ? yield* writer.finish() : []) finished.set(draft, vector);
    for (const [index, [chunk]] of edited) {
      if (!chunk?.columns.some((column) => finished.has(column))) continue;
      const columns = chunk.columns.map((column) => finished.get(column) ?? column);
      edited.set(index, [storedChunk({ columns, size: chunk.size }, chunk)]);
    }
  }

  private column(old: Vector, position: number, { size, updates, kept, sources, work }: Rewrite): Vector {
    const values = updates.length > 0 ? this.edits.values[this.edits.assigned.indexOf(position)] : undefined;
    if (!values && kept.length === size) return old;
    this.writers[position] ??= new ColumnWriter(this.memory);
    const writer = this.writers[position];
    if (!values) return writer.copy(pick(old, kept, work), kept.length);
    const news = pick(values, updates, work);
    const shared = old.kind === 'dictionary' ? inOneDictionary(old, news, updates.length, work) : undefined;
    const both = new ColumnBuilder(old.type, work);
    both.reserve(size + updates.length);
    both.append(shared?.[0] ?? old, allRows(size));
    both.append(shared?.[1] ?? news, allRows(updates.length));
    const vector = pick(both.finish(), sources, work);
    const encodes = !shared && leavesOf(old).some(({ kind }) => kind === 'dictionary');
    return encodes ? writer.encode(vector, kept.length) : writer.copy(vector, kept.length);
  }
}

function compacted(values: Int32Array, rows: Selection, memory: Allocator): Int32Array {
  if (isDense(rows)) return values.subarray(0, rows.length);
  const result = memory.allocate(Int32Array, rows.length);
  gatherArray(values, rows, allRows(rows.length), result);
  return result;
}

/** The chunk in slices, of which those with an edit are no larger than a piece. */
function slicedAround(chunk: StoredChunk, offsets: Int32Array): StoredChunk[] {
  if (offsets.length > FEW_EDITS || chunk.size <= PIECE_SIZE) return [chunk];
  const cuts = new Set([0, chunk.size]);
  for (const offset of offsets) {
    const from = offset - (offset % PIECE_SIZE);
    cuts.add(from).add(Math.min(chunk.size, from + PIECE_SIZE));
  }
  return sliceChunk(
    chunk,
    [...cuts].sort((left, right) => left - right),
  );
}

/** The stretch of chunks that takes in all the replacements and a neighbour at each end, with the replacements made. */
function replacedStretch({ chunks }: StoredRows, replacements: Replacements): [number, number, StoredChunk[]] {
  const places = [...replacements.keys()];
  const [from, to] = [Math.max(0, places[0] - 1), Math.min(chunks.length, places[places.length - 1] + 2)];
  return [from, to, chunks.slice(from, to).flatMap((chunk, at) => replacements.get(from + at) ?? chunk)];
}

/** The rows of a table after the edits. Chunks with no edit stay as they are. */
export function* editRows(before: StoredRows, edits: Edits, memory: Allocator): Work<StoredRows> {
  const work = memory.child('a table', { shared: false });
  let [rows, groups] = [before, byChunk(before, edits, work)];
  if (groups.size === 0) return before;
  // A slice keeps all of its column alive, so the table may come to take twice the memory.
  if (memory.available > 2 * before.bytes) {
    const slices: Replacements = new Map();
    for (const [index, { offsets }] of groups) slices.set(index, slicedAround(before.chunks[index], offsets));
    rows = before.spliced(...replacedStretch(before, slices));
    // The edits now lie in other chunks, at other offsets.
    if (rows.chunks.length > before.chunks.length) groups = byChunk(rows, edits, work);
  }
  const editor = new ChunkEditor(edits, memory.child('a table'));
  const edited: Replacements = new Map();
  for (const [index, own] of groups) {
    edited.set(index, editor.edit(rows.chunks[index], own));
    if (groups.size > 1) yield;
  }
  work.close();
  yield* editor.finish(edited);
  const [from, to, chunks] = replacedStretch(rows, edited);
  const after = rows.spliced(from, to, edits.deleted.length > 0 ? mergeRemnants(chunks, memory) : chunks);
  const liveBytes = after.bytes - after.deadBytes;
  return after.deadBytes > liveBytes && memory.available > 2 * liveBytes ? yield* withoutSlices(after, memory) : after;
}

/** Copies every slice, which frees the columns that they are of. */
function* withoutSlices(rows: StoredRows, memory: Allocator): Work<StoredRows> {
  const writer = new ColumnWriter(memory);
  const chunks: StoredChunk[] = [];
  for (const chunk of rows.chunks) {
    const { size } = chunk;
    const work = memory.child('a table', { pooled: true, shared: false });
    const columns = chunk.columns.map((column) =>
      isSlice(column) ? writer.copy(pick(column, allRows(size), work), size) : column,
    );
    work.close();
    chunks.push(storedChunk({ columns, size }, chunk));
    yield;
  }
  return rows.spliced(0, chunks.length, chunks);
}

function merge(chunks: readonly StoredChunk[], memory: Allocator): StoredChunk[] {
  if (chunks.length < 2) return [...chunks];
  const writer = new ChunkWriter(
    chunks[0].columns.map(({ type }) => type),
    memory,
  );
  for (const { columns, size } of chunks) writer.append(batchOf(columns, size));
  const ids = idsOf(chunks, new Allocator());
  let end = 0;
  return complete(writer.finish()).map((chunk) => {
    end += chunk.size;
    return withIds(chunk, ids.subarray(end - chunk.size));
  });
}

/** Merges neighbours that deletions have left small. */
function mergeRemnants(chunks: readonly StoredChunk[], memory: Allocator): StoredChunk[] {
  const merged: StoredChunk[] = [];
  for (let from = 0, to = 1; from < chunks.length; from = to++) {
    for (let size = chunks[from].size; to < chunks.length && size + chunks[to].size <= MAX_REMNANT; to++)
      size += chunks[to].size;
    if (to === from + 1) merged.push(chunks[from]);
    else merged.push(...merge(chunks.slice(from, to), memory));
  }
  return merged;
}

/** Small chunks at the end are merged once they rival the one before, so each row is copied only a few times. */
export function appendRows(rows: StoredRows, added: readonly StoredChunk[], memory: Allocator): StoredRows {
  const chunks = [...rows.chunks, ...added];
  let from = Math.max(0, chunks.length - 1);
  let size = chunks[from]?.size ?? 0;
  while (from > 0 && chunks[from - 1].size <= 2 * size && size + chunks[from - 1].size <= CHUNK_SIZE) {
    size += chunks[--from].size;
  }
  const first = Math.min(from, rows.chunks.length);
  return rows.spliced(first, rows.chunks.length, [...chunks.slice(first, from), ...merge(chunks.slice(from), memory)]);
}
