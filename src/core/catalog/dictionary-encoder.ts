import type { Work } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import type { SqlType } from '../types/sql-type.js';
import type { Chunk } from '../vector/batch.js';
import { ColumnBuilder } from '../vector/builder.js';
import { asText, gather, gatherArray, VectorScratch } from '../vector/gather.js';
import { firstRowsOf, KeyHashTable } from '../vector/keys/key-hash-table.js';
import { leavesOf, mapLeaves } from '../vector/nested.js';
import { allRows, nonNullRows, rowsWithId } from '../vector/selection.js';
import type { Dictionary, DictionaryVector, FlatVector, Nulls, TextVector, Vector } from '../vector/vector.js';
import { dictionaryOf, dictionaryVector, offsetTextVector } from '../vector/vector.js';

/** Up to this many distinct values a text column is kept as a dictionary, however rarely they have repeated so far. */
const SURE_ENTRIES = 1 << 17;
/** Past that it goes on, up to these limits, for as long as this share of the rows repeats a value. */
const MIN_REPEATS = 0.3;
const MAX_ENTRIES = 1 << 19;
const MAX_BYTES = 1 << 25;

/** Gives a text column's values codes in one dictionary, which grows from chunk to chunk. */
export class DictionaryEncoder {
  private readonly index: KeyHashTable;
  private readonly entries: ColumnBuilder;
  private readonly scratch: VectorScratch;
  private id: number | undefined;
  /** Whether more rows are better left as plain text. */
  isFull = false;

  constructor(type: SqlType, memory: Allocator) {
    this.index = new KeyHashTable([type], memory);
    this.entries = new ColumnBuilder(type, memory);
    this.scratch = new VectorScratch(memory);
  }

  /** Sets `codes`, and gives the dictionary so far. It keeps its id as it grows, so it is only for `unifyDictionaries`. */
  encode(vector: FlatVector, size: number, codes: Int32Array): Dictionary {
    const { index, scratch } = this;
    const present = nonNullRows(vector.nulls, allRows(size), scratch.field(0).int32.take(size));
    const known = index.size;
    index.add([vector], present, codes);
    const firstRows = firstRowsOf(codes, present, known, index.size, scratch.field(1).int32.take(size + 1));
    const rows = allRows(firstRows.length);
    this.entries.append(asText(gather(vector, firstRows, rows, scratch), rows, scratch.field(2)), rows);
    const entries = this.entries.finish() as TextVector;
    const isRepeating = index.size - known <= (1 - MIN_REPEATS) * present.length;
    this.isFull = index.size > (isRepeating ? MAX_ENTRIES : SURE_ENTRIES - size) || entries.bytes.length > MAX_BYTES;
    this.id ??= dictionaryOf(entries).id;
    return { ...entries, id: this.id, isDistinct: true };
  }
}

/** A dictionary up to this size is quicker to extend than a column is to encode again. */
const MAX_EXTENDED_ENTRIES = 2048;

/** A column and a few more values in one dictionary, in which the column's codes still hold. Undefined if that is large. */
export function inOneDictionary(
  column: DictionaryVector,
  added: FlatVector,
  count: number,
  memory: Allocator,
): [FlatVector, FlatVector] | undefined {
  const known = column.entries.starts.length;
  if (known + count > MAX_EXTENDED_ENTRIES) return undefined;
  const encoder = new DictionaryEncoder(column.type, memory);
  const codes = new Int32Array(count);
  // Entries that repeat, as a file's may, would be given other codes.
  if (encoder.encode(column.entries, known, new Int32Array(known)).starts.length < known) return undefined;
  const grown = encoder.encode(added, count, codes);
  const entries =
    grown.starts.length > known
      ? dictionaryOf(copyOfText(grown, null, memory.child('a table', { pooled: false, shared: true })), true)
      : column.entries;
  return [dictionaryVector(column.codes, entries, column.nulls), dictionaryVector(codes, entries, added.nulls)];
}

interface Unified {
  readonly entries: TextVector;
  /** By a dictionary's id, the new code of each of its entries. The first keeps its codes. */
  readonly newCodes: ReadonlyMap<number, Int32Array>;
}

function unify(leaves: readonly Vector[], memory: Allocator): Unified | undefined {
  const latest = new Map<number, Dictionary>();
  for (const leaf of leaves) {
    if (leaf.kind !== 'dictionary') continue;
    const { id, starts } = leaf.entries;
    if (starts.length >= (latest.get(id)?.starts.length ?? 0)) latest.set(id, leaf.entries);
  }
  const [first, ...others] = latest.values();
  if (!first) return undefined;
  const newCodes = new Map<number, Int32Array>();
  const work = memory.child('a dictionary', { shared: false });
  const index = new KeyHashTable([first.type], work);
  const merged = new ColumnBuilder(first.type, work);
  for (const entries of others.length > 0 ? [first, ...others] : []) {
    const rows = allRows(entries.starts.length);
    const [codes, known] = [new Int32Array(rows.length), index.size];
    index.add([entries], rows, codes);
    merged.append(entries, rowsWithId(codes, rows, new Int32Array(rows.length), known));
    if (entries !== first) newCodes.set(entries.id, codes);
  }
  const entries = copyOfText(others.length > 0 ? (merged.finish() as TextVector) : first, null, memory);
  work.close();
  return { entries: dictionaryOf(entries, others.length > 0 || first.isDistinct), newCodes };
}

/** A copy with no spare room of a builder's text. */
export function copyOfText({ type, bytes, ends }: TextVector, nulls: Nulls, memory: Allocator): TextVector {
  const offsets = memory.allocate(Int32Array, ends.length + 1);
  offsets.set(ends, 1);
  return offsetTextVector(type, memory.copy(bytes), offsets, nulls);
}

function recode(leaf: FlatVector, unified: Unified | undefined): FlatVector {
  if (leaf.kind !== 'dictionary' || !unified) return leaf;
  const { codes, entries, nulls } = leaf;
  const newCodes = unified.newCodes.get(entries.id);
  if (newCodes?.length) gatherArray(newCodes, codes, allRows(codes.length), codes);
  return dictionaryVector(codes, unified.entries, nulls);
}

/** Gives each text column of newly written chunks one finished dictionary, in place of each writer's growing one. */
export function* unifyDictionaries(chunks: readonly Chunk[], memory: Allocator): Work<Chunk[]> {
  const columns: Vector[][] = chunks.map(() => []);
  for (const position of chunks[0]?.columns.keys() ?? []) {
    const leaves = chunks.map((chunk) => leavesOf(chunk.columns[position]));
    const unified = leaves[0].map((_, leaf) =>
      unify(
        leaves.map((ofChunk) => ofChunk[leaf]),
        memory,
      ),
    );
    for (const [index, chunk] of chunks.entries()) {
      let next = 0;
      columns[index].push(mapLeaves(chunk.columns[position] as FlatVector, (leaf) => recode(leaf, unified[next++])));
    }
    if (chunks.length > 1) yield;
  }
  return chunks.map(({ size }, index) => ({ columns: columns[index], size }));
}
