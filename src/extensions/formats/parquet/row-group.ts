import type { CompressionCodec } from 'hyparquet';
import type { InputFile } from '../../../core/catalog/file-format.js';
import type { Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { Batch } from '../../../core/vector/batch.js';
import { allRows, type Selection } from '../../../core/vector/selection.js';
import { constantVector, type Vector } from '../../../core/vector/vector.js';
import type { ZoneMap } from '../../../core/vector/zone-map.js';
import { type Decoding, readError } from '../columnar/decoding.js';
import { type ByteRange, ChunkBytes, readsAtOnce } from './chunk-bytes.js';
import { codecNamed } from './codecs.js';
import { assemble } from './columns.js';
import { LeafReader } from './leaf-reader.js';
import type { Shape } from './schema.js';

/** What a scan needs of a column chunk's metadata, as plain data. */
export interface ChunkInfo extends ByteRange {
  readonly codec: CompressionCodec;
  readonly slots: number;
  readonly expandedLength: number;
  readonly zoneMap: ZoneMap | undefined;
  readonly pageIndex: { readonly ranges: ByteRange; readonly offsets: ByteRange } | undefined;
}

export interface GroupInfo {
  readonly rows: number;
  /** By the index of the leaf, for those that are read. */
  readonly chunks: ReadonlyMap<number, ChunkInfo>;
}

/** A batch of long values has few rows, so that on average no leaf gives it more than this. */
const BATCH_SLOTS = 1 << 17;
const BATCH_BYTES = 1 << 24;

/** Gives ascending ranges of one row group as batches that decode on demand. */
export class RowGroupReader {
  private readonly memory: Allocator;
  private readonly leaves = new Map<number, LeafReader>();
  private batchMemory: Allocator | undefined;

  private constructor(
    private readonly file: InputFile,
    private readonly shapes: readonly Shape[],
    private readonly group: GroupInfo,
    parent: Allocator,
  ) {
    this.memory = parent.child('a Parquet row group', { pooled: true });
  }

  static *open(file: InputFile, shapes: readonly Shape[], group: GroupInfo, decoding: Decoding): Work<RowGroupReader> {
    const reader = new RowGroupReader(file, shapes, group, decoding.memory);
    const own: Decoding = { memory: reader.memory, warn: (message) => decoding.warn(message) };
    for (const leaf of shapes.flatMap((shape) => shape.leaves)) {
      const chunk = group.chunks.get(leaf.index) as ChunkInfo;
      const bytes = new ChunkBytes(file, chunk);
      if (!readsAtOnce(file)) yield* bytes.readWhole(own.memory);
      const codec = yield* codecNamed(chunk.codec);
      reader.leaves.set(leaf.index, new LeafReader(leaf, bytes, codec, group.rows, chunk.slots, own));
    }
    return reader;
  }

  get bytesRead(): number {
    return [...this.leaves.values()].reduce((sum, { bytes }) => sum + bytes.bytesRead, 0);
  }

  /** How many rows a batch should have, up to `most`. */
  batchRows(most: number): number {
    let batches = 0;
    for (const { slots, expandedLength } of this.group.chunks.values()) {
      batches = Math.max(batches, slots / BATCH_SLOTS, expandedLength / BATCH_BYTES || 0);
    }
    return Math.min(most, Math.max(1, Math.floor(this.group.rows / batches)));
  }

  /** It is good until the next is asked for. */
  batch(from: number, to: number): Required<Batch> {
    this.batchMemory?.close();
    const memory = this.memory.child('a Parquet scan', { pooled: true });
    this.batchMemory = memory;
    const size = to - from;
    const whole: Vector[] = [];
    const load = (position: number, rows: Selection): Vector => {
      const shape = this.shapes[position];
      if (whole[position]) return whole[position];
      if (rows.length === 0) return constantVector(shape.type, null);
      // Lists are decoded for every row. For most of a batch, so is anything: a dense loop is quicker, and runs once.
      const isWhole = 2 * rows.length > size || shape.leaves.some((leaf) => leaf.repetition > 0);
      const vector = this.decode(shape, from, to, isWhole ? allRows(size) : rows, memory);
      if (isWhole) whole[position] = vector;
      return vector;
    };
    return { columns: [], size, rows: allRows(size), load };
  }

  close(): void {
    for (const leaf of this.leaves.values()) leaf.close();
    this.batchMemory?.close();
    this.memory.close();
  }

  private decode(shape: Shape, from: number, to: number, live: Selection, memory: Allocator): Vector {
    try {
      const slotsOf = (index: number) => (this.leaves.get(index) as LeafReader).read(from, to, live, memory);
      return assemble(shape, new Map(shape.leaves.map(({ index }) => [index, slotsOf(index)])), to - from, memory);
    } catch (error) {
      throw readError(error, `'${this.file.name}' as Parquet`, this.file.name);
    }
  }
}
