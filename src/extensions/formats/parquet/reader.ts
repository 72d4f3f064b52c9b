import { type ColumnMetaData, type FileMetaData, parquetMetadata, parquetSchema, type RowGroup } from 'hyparquet';
import type { InputFile, Reader } from '../../../core/catalog/file-format.js';
import type { ScanRequest, TableProvider } from '../../../core/catalog/table-provider.js';
import type { Stream, Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { ColumnSchema } from '../../../core/plan/plan.js';
import { CHUNK_SIZE, type Chunk } from '../../../core/vector/batch.js';
import { viewOf } from '../../../core/vector/utf8.js';
import { type Decoding, expect, reading } from '../columnar/decoding.js';
import { readExactly, startsWith, UnsupportedType, withDistinctNames } from '../columnar/table.js';
import { checkOptions, flagOption } from '../io/options.js';
import { codecNamed } from './codecs.js';
import { LeafCursor, readColumn } from './columns.js';
import { PageReader } from './pages.js';
import { columnsOf, countLeaves, type Leaf, type ParquetColumn, type Shape } from './schema.js';
import { STORED_STATISTICS, summarizeChunk } from './statistics.js';

const MAGIC = 'PAR1';
const ENCRYPTED_MAGIC = 'PARE';
/** The length of the metadata, and the magic. */
const TAIL_BYTES = 8;

function* readMetadata(file: InputFile, memory: Allocator): Work<FileMetaData> {
  const head = yield* file.readAt(0, MAGIC.length, memory);
  expect(!startsWith(head, ENCRYPTED_MAGIC), 'it is encrypted');
  expect(startsWith(head, MAGIC), `it does not start with ${MAGIC}`);
  const tail = yield* readExactly(file, file.size - TAIL_BYTES, TAIL_BYTES, memory);
  expect(startsWith(tail.subarray(4), MAGIC), `it is truncated: it does not end with ${MAGIC}`);
  const length = viewOf(tail).getUint32(0, true) + TAIL_BYTES;
  const footer = yield* readExactly(file, file.size - length, length, memory);
  // A copy, because hyparquet asks `instanceof ArrayBuffer` and its declarations know no other input.
  return parquetMetadata(footer.slice().buffer, { parsers: STORED_STATISTICS, geoparquet: false });
}

function chunkOf(group: RowGroup, leaf: Leaf): ColumnMetaData {
  const { meta_data: chunk, file_path: elsewhere, crypto_metadata: encrypted } = group.columns[leaf.index];
  expect(chunk && !encrypted, 'a column is encrypted');
  expect(!elsewhere, 'a column is kept in another file');
  expect(chunk.type === leaf.element.type, 'a column does not have the type that the schema gives it');
  return chunk;
}

function rangeOfChunk(chunk: ColumnMetaData): [offset: number, length: number] {
  // A chunk without a dictionary may give its offset as zero.
  const offsets = [chunk.dictionary_page_offset, chunk.data_page_offset].map(Number).filter((offset) => offset > 0);
  return [Math.min(...offsets), Number(chunk.total_compressed_size)];
}

class ParquetSource implements TableProvider {
  readonly name: string;
  readonly columns: readonly ColumnSchema[];
  readonly rowCount: number;
  private readonly stored: readonly ParquetColumn[];
  private readonly groups: readonly RowGroup[];

  constructor(
    private readonly file: InputFile,
    metadata: FileMetaData,
    binaryAsString: boolean,
  ) {
    const root = parquetSchema(metadata);
    expect(root.children.length > 0, 'it has no columns');
    this.name = file.name;
    this.stored = columnsOf(root, binaryAsString);
    this.columns = withDistinctNames(
      this.stored.map(({ name, shape }) =>
        shape instanceof UnsupportedType ? shape.placeholder(name) : { name, type: shape.type },
      ),
    );
    this.groups = metadata.row_groups;
    const leaves = countLeaves(root);
    for (const group of this.groups) {
      expect(group.columns.length === leaves, 'a row group does not match the schema');
      this.checkRowCount(group);
    }
    this.rowCount = this.groups.reduce((rows, group) => rows + Number(group.num_rows), 0);
    // Some writers leave the total at zero.
    expect(!metadata.num_rows || Number(metadata.num_rows) === this.rowCount, 'its row counts disagree');
  }

  /** Like a batch, each chunk is only lent. Its dictionaries are not. */
  scan(request: ScanRequest): Stream<Chunk> {
    return reading(this.name, 'Parquet', this.scanGroups(request));
  }

  /** A count of rows reads no column, so this is its only check. */
  private checkRowCount(group: RowGroup): void {
    const rows = Number(group.num_rows);
    expect(Number.isSafeInteger(rows) && rows >= 0, 'a row group has an impossible length');
    for (const { shape } of this.stored) {
      for (const leaf of shape instanceof UnsupportedType ? [] : shape.leaves) {
        const slots = Number(group.columns[leaf.index].meta_data?.num_values ?? rows);
        expect(leaf.repetition === 0 ? slots === rows : slots >= rows, 'its row counts disagree');
      }
    }
  }

  private shapesOf(request: ScanRequest): Shape[] {
    return request.columns.map((index) => {
      const { shape } = this.stored[index];
      if (shape instanceof UnsupportedType) throw shape.error(this.columns[index].name, this.name);
      return shape;
    });
  }

  private *scanGroups(request: ScanRequest): Stream<Chunk> {
    this.shapesOf(request);
    const canMatch = (group: RowGroup) =>
      group.num_rows > 0 && request.canMatch((column) => this.zoneMapAt(group, column));
    const groups = this.groups.filter(canMatch);
    for (const [index, group] of groups.entries()) {
      yield* this.scanGroup(group, request);
      request.progress((index + 1) / groups.length);
    }
  }

  private zoneMapAt(group: RowGroup, column: number) {
    const { shape } = this.stored[column];
    if (shape instanceof UnsupportedType || shape.kind !== 'leaf') return undefined;
    return summarizeChunk(shape.leaves[0], chunkOf(group, shape.leaves[0]));
  }

  private *scanGroup(group: RowGroup, request: ScanRequest): Stream<Chunk> {
    const shapes = this.shapesOf(request);
    const decoding: Decoding = {
      memory: request.memory.child('a Parquet row group', { pooled: true }),
      warn: (message) => request.warn(message),
    };
    const cursors = new Map<number, LeafCursor>();
    for (const leaf of shapes.flatMap((shape) => shape.leaves)) {
      cursors.set(leaf.index, new LeafCursor(yield* this.openChunk(leaf, chunkOf(group, leaf), decoding)));
    }
    for (let left = Number(group.num_rows); left > 0; left -= CHUNK_SIZE) {
      const size = Math.min(left, CHUNK_SIZE);
      const memory = decoding.memory.child('a Parquet scan');
      const columns = [];
      for (const shape of shapes) {
        columns.push(readColumn(shape, cursors, size, memory));
        yield;
      }
      if (size === left) for (const cursor of cursors.values()) expect(cursor.isDone, 'a column has too many values');
      yield { columns, size };
      memory.close();
    }
    decoding.memory.close();
  }

  private *openChunk(leaf: Leaf, chunk: ColumnMetaData, decoding: Decoding): Work<PageReader> {
    const codec = yield* codecNamed(chunk.codec);
    const bytes = yield* readExactly(this.file, ...rangeOfChunk(chunk), decoding.memory);
    return new PageReader(leaf, bytes, codec, Number(chunk.num_values), decoding);
  }
}

function* open(file: InputFile, binaryAsString: boolean, memory: Allocator): Work<TableProvider> {
  return new ParquetSource(file, yield* readMetadata(file, memory), binaryAsString);
}

export const readParquet: Reader = function* (file, options, { memory }) {
  checkOptions(options, ['binary_as_string'], 'Parquet input');
  const binaryAsString = flagOption(options, 'binary_as_string') ?? false;
  return yield* reading(file.name, 'Parquet', open(file, binaryAsString, memory));
};
