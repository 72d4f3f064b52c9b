import { type Allocator, Scratch } from '../memory/allocator.js';
import { INTEGER, isIntegral, isText, type SqlType } from '../types/sql-type.js';
import { valueBytes } from '../types/value.js';
import { type Batch, CHUNK_SIZE, type Chunk } from '../vector/batch.js';
import { ColumnBuilder, flatten } from '../vector/builder.js';
import { firstRowsOf, KeyHashTable } from '../vector/keys/key-hash-table.js';
import { allRows, nonNullRows, type Selection } from '../vector/selection.js';
import {
  dictionaryVector,
  type FlatVector,
  laneFor,
  type NumericVector,
  numericVector,
  offsetTextVector,
  relabel,
  type TextVector,
  type Vector,
} from '../vector/vector.js';
import { magnitude, withZoneMap, zoneMapOf } from '../vector/zone-map.js';

/** A text column is kept as a dictionary while it has no more distinct values than this. */
const MAX_DICTIONARY = 32_768;

/** A copy with no spare room, in the narrowest lane that holds its values. */
function tighten(vector: FlatVector, size: number): FlatVector {
  const { type } = vector;
  const { nullCount, range } = zoneMapOf(vector, size);
  const nulls = nullCount > 0 && vector.nulls ? vector.nulls.slice(0, size) : null;
  if (vector.kind === 'numeric') {
    const bound = range && isIntegral(type) ? magnitude(range) : vector.bound;
    const values = laneFor(type, bound) === 'int32' ? new Int32Array(vector.values) : vector.values.slice();
    return withZoneMap(numericVector(type, values, nulls, bound), { nullCount, range });
  }
  if (vector.kind === 'dictionary') return dictionaryVector(vector.codes.slice(), vector.entries, nulls);
  if (vector.kind === 'boxed') return relabel(vector, type, nulls);
  const offsets = new Int32Array(size + 1);
  offsets.set(vector.ends, 1);
  return offsetTextVector(type, vector.bytes.slice(), offsets, nulls);
}

/** Gives a text column's values codes in one dictionary for all its chunks. */
class DictionaryEncoder {
  private readonly index: KeyHashTable;
  private readonly entries: ColumnBuilder;
  private readonly codes = new Scratch(Int32Array);
  private readonly scratchRows = [new Scratch(Int32Array), new Scratch(Int32Array)];

  constructor(type: SqlType, memory: Allocator) {
    this.index = new KeyHashTable([type], memory);
    this.entries = new ColumnBuilder(type, memory);
  }

  get isFull(): boolean {
    return this.index.size > MAX_DICTIONARY;
  }

  encode(vector: FlatVector, rows: Selection, size: number): NumericVector {
    const present = nonNullRows(vector.nulls, rows, this.scratchRows[0].take(size));
    const codes = vector.nulls ? this.codes.takeZeroed(size) : this.codes.take(size);
    const known = this.index.size;
    this.index.add([vector], present, codes);
    if (this.index.size > known) {
      this.entries.appendAt(
        vector,
        firstRowsOf(codes, present, known, this.index.size, this.scratchRows[1].take(size + 1)),
      );
    }
    return numericVector(INTEGER, codes, vector.nulls, this.index.size);
  }

  finish(): TextVector {
    // Through a fresh builder as plain text, as the entries may have come from another dictionary.
    const plain = new ColumnBuilder(this.entries.type);
    plain.appendValue('');
    plain.append(this.entries.finish(), allRows(this.entries.length));
    const { type, bytes, ends } = plain.finish() as TextVector;
    return offsetTextVector(type, bytes.slice(), ends.slice(), null);
  }
}

class ColumnWriter {
  private vectors: FlatVector[] = [];
  private encoder: DictionaryEncoder | undefined;
  private open: ColumnBuilder;

  constructor(
    private readonly type: SqlType,
    private readonly memory: Allocator,
  ) {
    if (isText(type)) this.encoder = new DictionaryEncoder(type, memory);
    this.open = new ColumnBuilder(this.encoder ? INTEGER : type, this.memory);
  }

  append(vector: Vector, rows: Selection, size: number): void {
    if (this.encoder?.isFull) this.stopEncoding(this.encoder);
    this.open.append(this.encoder ? this.encoder.encode(flatten(vector, size), rows, size) : vector, rows);
  }

  endChunk(): void {
    const vector = tighten(this.open.finish(), this.open.length);
    if (vector.kind !== 'boxed') this.memory.reserve(bytesOf(vector));
    this.vectors.push(vector);
    this.open.clear();
  }

  finish(): FlatVector[] {
    if (this.encoder) this.stopEncoding(this.encoder);
    return this.vectors;
  }

  private stopEncoding(encoder: DictionaryEncoder): void {
    const entries = encoder.finish();
    const decode = (codes: FlatVector): FlatVector =>
      dictionaryVector((codes as NumericVector).values as Int32Array, entries, codes.nulls);
    this.vectors = this.vectors.map(decode);
    const started = this.open;
    this.open = new ColumnBuilder(this.type, this.memory);
    this.open.append(decode(started.finish()), allRows(started.length));
    this.encoder = undefined;
  }
}

/** Copies batches into the chunks of a table. */
export class ChunkWriter {
  private readonly columns: ColumnWriter[];
  private readonly sizes: number[] = [];
  private openSize = 0;

  constructor(types: readonly SqlType[], memory: Allocator) {
    this.columns = types.map((type) => new ColumnWriter(type, memory));
  }

  append({ columns, size, rows }: Batch): void {
    for (let from = 0; from < rows.length; ) {
      const piece = rows.subarray(from, from + CHUNK_SIZE - this.openSize);
      for (const [index, writer] of this.columns.entries()) writer.append(columns[index], piece, size);
      from += piece.length;
      this.openSize += piece.length;
      if (this.openSize === CHUNK_SIZE) this.endChunk();
    }
  }

  finish(): Chunk[] {
    if (this.openSize > 0) this.endChunk();
    const vectors = this.columns.map((writer) => writer.finish());
    return this.sizes.map((size, index) => ({ columns: vectors.map((column) => column[index]), size }));
  }

  private endChunk(): void {
    for (const writer of this.columns) writer.endChunk();
    this.sizes.push(this.openSize);
    this.openSize = 0;
  }
}

/** What a stored vector holds, without its dictionary. */
function bytesOf(vector: Vector): number {
  const nullBytes = vector.nulls?.length ?? 0;
  switch (vector.kind) {
    case 'numeric':
      return nullBytes + vector.values.byteLength;
    case 'text':
      return nullBytes + vector.bytes.length + vector.starts.byteLength;
    case 'dictionary':
      return nullBytes + vector.codes.byteLength;
    case 'boxed':
      return nullBytes + valueBytes(vector.values);
    case 'constant':
      return 0;
  }
}

const chunkBytes = new WeakMap<Chunk, number>();

/** The memory that a chunk holds, without any dictionaries. */
export function bytesOfChunk(chunk: Chunk): number {
  const bytes = chunkBytes.get(chunk) ?? chunk.columns.reduce((sum, column) => sum + bytesOf(column), 0);
  chunkBytes.set(chunk, bytes);
  return bytes;
}

/** The memory that a table's chunks hold. */
export function storedBytes(chunks: readonly Chunk[]): number {
  const dictionaries = new Set<TextVector>();
  let total = 0;
  for (const chunk of chunks) {
    total += bytesOfChunk(chunk);
    for (const column of chunk.columns) if (column.kind === 'dictionary') dictionaries.add(column.entries);
  }
  for (const entries of dictionaries) total += bytesOf(entries);
  return total;
}
