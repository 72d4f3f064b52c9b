import type { Pause, Work } from '../common/work.js';
import { drain } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import type { SqlType } from '../types/sql-type.js';
import { isIntegral } from '../types/sql-type.js';
import type { Batch, Chunk } from '../vector/batch.js';
import { bytesOfChunk, CHUNK_SIZE, countRows, MAX_CHUNK_BYTES, withRows } from '../vector/batch.js';
import { ChunkBuilder, ColumnBuilder } from '../vector/builder.js';
import { asText } from '../vector/gather.js';
import { allRows } from '../vector/selection.js';
import { concatenate } from '../vector/stored.js';
import type { DictionaryVector, FlatVector, IntegralVector, Nulls, TextVector, Vector } from '../vector/vector.js';
import { dictionaryVector, laneFor, numericVector, offsetListVector, relabel, structVector } from '../vector/vector.js';
import { narrowWide } from '../vector/wide.js';
import type { ZoneMap } from '../vector/zone-map.js';
import { magnitude, withZoneMap, zoneMapOf } from '../vector/zone-map.js';
import { copyOfText, DictionaryEncoder, unifyDictionaries } from './dictionary-encoder.js';

/** A table outlives its statement, and any later one may read it with threads. */
function tableMemory(parent: Allocator): Allocator {
  return parent.child('a table', { pooled: false, shared: true });
}

/** Makes the stored form of one column's chunks: no spare room, the narrowest lanes, and dictionaries for text. */
class ColumnCompressor {
  /** One for each text leaf. */
  private readonly encoders: DictionaryEncoder[] = [];
  private textLeaves = 0;
  private encodes = true;

  constructor(
    private readonly stored: Allocator,
    private readonly work: Allocator,
  ) {}

  /** The vector comes from a builder, so its lists and texts lie end to end. Unless it `encodes`, text keeps its form. */
  compress(vector: FlatVector, size: number, encodes = true): FlatVector {
    this.encodes = encodes;
    this.textLeaves = 0;
    return this.copy(vector, size);
  }

  private copy(vector: FlatVector, size: number): FlatVector {
    const { type } = vector;
    const zoneMap = zoneMapOf(vector, size);
    const nulls = zoneMap.nullCount > 0 && vector.nulls ? this.stored.copy(vector.nulls) : null;
    switch (vector.kind) {
      case 'numeric':
      case 'wide':
        return withZoneMap(relabel(this.narrowest(vector, size, zoneMap), type, nulls), zoneMap);
      case 'text':
      case 'dictionary':
        return this.text(vector, size, nulls);
      case 'list': {
        const offsets = this.stored.allocate(Int32Array, size + 1);
        offsets.set(vector.ends, 1);
        return offsetListVector(type, offsets, this.copy(vector.elements, offsets[size]), nulls);
      }
      case 'struct':
        return structVector(
          type,
          vector.fields.map((field) => this.copy(field, size)),
          nulls,
        );
    }
  }

  private narrowest(vector: IntegralVector, size: number, { range }: ZoneMap): IntegralVector {
    const { type } = vector;
    const bound = range && isIntegral(type) ? magnitude(range) : vector.bound;
    if (vector.kind === 'wide') return narrowWide(vector, size, bound, this.stored);
    const values =
      laneFor(type, bound) === 'int32' ? this.stored.copy(vector.values, Int32Array) : this.stored.copy(vector.values);
    return numericVector(type, values, null, bound);
  }

  private text(vector: TextVector | DictionaryVector, size: number, nulls: Nulls): FlatVector {
    if (!this.encodes) {
      if (vector.kind === 'text') return copyOfText(vector, nulls, this.stored);
      return relabel(dictionaryVector(this.stored.copy(vector.codes), vector.entries, nulls), vector.type, nulls);
    }
    const leaf = this.textLeaves++;
    this.encoders[leaf] ??= new DictionaryEncoder(vector.type, this.work);
    if (!this.encoders[leaf].isFull) {
      const codes = this.stored.allocate(Int32Array, size);
      return dictionaryVector(codes, this.encoders[leaf].encode(vector, size, codes), nulls);
    }
    if (vector.kind === 'text') return copyOfText(vector, nulls, this.stored);
    const plain = new ColumnBuilder(vector.type, this.stored);
    plain.append(asText(vector, allRows(size)), allRows(size));
    return relabel(plain.finish(), vector.type, nulls);
  }
}

/** Stores vectors from builders as one column of chunks that are cut already. */
export class ColumnWriter {
  private readonly stored: Allocator;
  private readonly work: Allocator;
  private readonly compressor: ColumnCompressor;
  private readonly drafts: Chunk[] = [];

  constructor(memory: Allocator) {
    this.stored = tableMemory(memory);
    this.work = memory.child('a table', { shared: false });
    this.compressor = new ColumnCompressor(this.stored, this.work);
  }

  /** Text keeps the dictionary that it has, or stays plain. */
  copy(vector: FlatVector, size: number): FlatVector {
    return this.compressor.compress(vector, size, false);
  }

  /** Text goes into a new dictionary, so the result is only a draft. */
  encode(vector: FlatVector, size: number): FlatVector {
    const draft = this.compressor.compress(vector, size);
    this.drafts.push({ columns: [draft], size });
    return draft;
  }

  /** What each draft has become, in order. */
  *finish(): Work<Map<Vector, Vector>> {
    const chunks = yield* unifyDictionaries(this.drafts, this.stored);
    this.work.close();
    return new Map(chunks.map(({ columns }, index) => [this.drafts[index].columns[0], columns[0]]));
  }
}

/** Copies batches into the chunks of a table. */
export class ChunkWriter {
  private readonly stored: Allocator;
  private readonly work: Allocator;
  private readonly open: ChunkBuilder;
  private readonly compressors: readonly ColumnCompressor[];
  private readonly chunks: Chunk[] = [];

  constructor(types: readonly SqlType[], memory: Allocator) {
    this.stored = tableMemory(memory);
    this.work = memory.child('a table', { shared: false });
    this.open = new ChunkBuilder(types, this.work);
    this.compressors = types.map(() => new ColumnCompressor(this.stored, this.work));
  }

  append(batch: Batch): void {
    const { open } = this;
    for (let from = 0; from < batch.rows.length; ) {
      const piece = batch.rows.subarray(from, from + CHUNK_SIZE - open.size);
      open.append(withRows(batch, piece));
      from += piece.length;
      if (open.size === CHUNK_SIZE || bytesOfChunk(open.finish()) > MAX_CHUNK_BYTES) this.endChunk();
    }
  }

  /** The chunks since the last call. They are complete once they have been through `unifyDictionaries`. */
  flush(): Chunk[] {
    if (this.open.size > 0) this.endChunk();
    return this.chunks.splice(0);
  }

  *finish(): Work<Chunk[]> {
    const chunks = yield* unifyDictionaries(this.flush(), this.stored);
    this.work.close();
    return chunks;
  }

  private endChunk(): void {
    const { columns, size } = this.open.finish();
    this.chunks.push({
      columns: columns.map((column, index) => this.compressors[index].compress(column as FlatVector, size)),
      size,
    });
    this.open.clear();
  }
}

export function* store(memory: Allocator, types: readonly SqlType[], batches: Iterable<Batch | Pause>): Work<Chunk[]> {
  const writer = new ChunkWriter(types, memory.child('a table'));
  yield* drain(batches, (batch) => writer.append(batch));
  return yield* writer.finish();
}

/** Completes the chunks that several writers have flushed: with one dictionary to a column, and small neighbours merged. */
export function* finishChunks(written: readonly Chunk[], parent: Allocator): Work<Chunk[]> {
  const memory = tableMemory(parent);
  const runs: Chunk[][] = [];
  let [rows, bytes] = [CHUNK_SIZE, 0];
  for (const chunk of yield* unifyDictionaries(written, memory)) {
    [rows, bytes] = [rows + chunk.size, bytes + bytesOfChunk(chunk)];
    if (rows > CHUNK_SIZE / 2 || bytes > MAX_CHUNK_BYTES) {
      runs.push([]);
      [rows, bytes] = [chunk.size, bytesOfChunk(chunk)];
    }
    runs[runs.length - 1].push(chunk);
  }
  const chunks: Chunk[] = [];
  for (const run of runs) {
    const columns: Vector[] = [];
    for (const [position, { type }] of run[0].columns.entries())
      columns.push((yield* concatenate(type, run, position, memory)) as Vector);
    chunks.push({ columns, size: countRows(run) });
  }
  return chunks;
}
