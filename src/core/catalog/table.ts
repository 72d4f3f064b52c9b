import { SkepError } from '../common/errors.js';
import type { Stream, Work } from '../common/work.js';
import { Allocator } from '../memory/allocator.js';
import type { ColumnSchema } from '../plan/plan.js';
import { MAX_INT32 } from '../types/exact.js';
import { formatValue } from '../types/format.js';
import type { SqlType } from '../types/sql-type.js';
import { INTEGER, inZone } from '../types/sql-type.js';
import type { Chunk } from '../vector/batch.js';
import { batchOf, CHUNK_SIZE, countRows } from '../vector/batch.js';
import { compact } from '../vector/builder.js';
import { boundOf, valueAt } from '../vector/vector.js';
import { zoneMapOf } from '../vector/zone-map.js';
import type { Edits } from './edits.js';
import { appendRows, editRows } from './edits.js';
import { KeyIndex } from './key-index.js';
import type { SlowFigures } from './statistics.js';
import { ChunkStatistics } from './statistics.js';
import { idsOf, numbered, type StoredChunk } from './stored-chunk.js';
import { StoredRows } from './stored-rows.js';
import type { ColumnStatistics, ScanRequest, TableProvider } from './table-provider.js';
import { scanRows } from './table-scan.js';

export interface TableColumn extends ColumnSchema {
  /** The SQL of its DEFAULT. */
  readonly default?: string;
}

/** What CREATE INDEX has said. A unique index is one more key, and any other is only remembered. */
export interface IndexDefinition {
  readonly name: string;
  /** The positions of the columns that it reads. */
  readonly columns: readonly number[];
  readonly unique: boolean;
}

export interface TableSchema {
  readonly name: string;
  readonly columns: readonly TableColumn[];
  /** PRIMARY KEY and UNIQUE constraints, as column positions. */
  readonly keys: readonly (readonly number[])[];
  /** Which of the keys is the PRIMARY KEY, if one is. */
  readonly primaryKey?: number;
  readonly indexes?: readonly IndexDefinition[];
  /** The positions of Hive's PARTITIONED BY columns. */
  readonly partitionedBy?: readonly number[];
  /** The name that `register` was given, in lower case. */
  readonly registeredAs?: string;
}

/** What a version of a table hands on to the next. */
interface History {
  readonly rows: StoredRows;
  /** The same for all versions in which an id means the same row. */
  readonly lineage: object;
  readonly nextId: number;
  /** How many rows have been updated or deleted. While it stays the same, the table has only been appended to. */
  readonly editCount: number;
  /** One for each key, unless the rows have come unchecked. */
  indexes?: readonly KeyIndex[];
  /** By column, and the sum of `nextId` and `editCount` when their sharing began. */
  readonly figures: { readonly columns: SlowFigures[]; readonly since: number };
}

/** Statistics are gathered again once this share of the rows has changed. */
const MAX_DRIFT = 1 / 32;

/** One version of a table. It never changes, so a query that holds it sees the table as it was at its start. */
export class Table implements TableProvider {
  readonly kind = 'table';
  readonly name: string;
  readonly columns: readonly TableColumn[];
  /** Those of its constraints, and then those of its unique indexes. */
  readonly keys: TableSchema['keys'];
  readonly chunks: readonly Chunk[];
  readonly rowCount: number;
  readonly isResident = true;
  readonly history: History;
  private knownBytes: number | undefined;
  private readonly knownStatistics: ColumnStatistics[] = [];
  private knownBounds: number[] = [];

  /** Chunks that are given here are trusted to keep the constraints. */
  constructor(
    readonly schema: TableSchema,
    content: readonly Chunk[] | History = [],
  ) {
    this.name = schema.name;
    this.columns = schema.columns;
    this.keys = [
      ...schema.keys,
      ...(schema.indexes ?? []).filter(({ unique }) => unique).map(({ columns }) => columns),
    ];
    this.history = 'lineage' in content ? content : newHistory(content);
    this.chunks = this.history.rows.chunks;
    this.rowCount = this.history.rows.count;
  }

  get types(): SqlType[] {
    return this.columns.map(({ type }) => type);
  }

  /** The memory that it holds. */
  get bytes(): number {
    const { rows, indexes = [] } = this.history;
    this.knownBytes ??= indexes.reduce((sum, index) => sum + index.bytes, rows.bytes);
    return this.knownBytes;
  }

  scan(request: ScanRequest): Stream<Chunk> {
    return scanRows(this.history.rows, this.history.indexes ?? [], this.types, request);
  }

  readonly statistics = (position: number): ColumnStatistics => {
    const { figures, nextId, editCount } = this.history;
    const [{ type }, drift] = [this.columns[position], nextId + editCount - figures.since];
    figures.columns[position] ??= {};
    this.knownStatistics[position] ??= new ChunkStatistics(
      type,
      this.chunks,
      position,
      this.rowCount,
      figures.columns[position],
      drift,
    );
    return this.knownStatistics[position];
  };

  boundOf(position: number): number {
    this.knownBounds[position] ??= boundOver(this.chunks, position, 0);
    return this.knownBounds[position];
  }

  mayHaveNulls(position: number): boolean {
    return this.chunks.some(({ columns }) => columns[position].nulls);
  }

  /** The indexes of its keys. They are built anew if it has none, or if they are worn, which checks the keys. */
  indexes(memory: Allocator): readonly KeyIndex[] {
    const { rows, indexes } = this.history;
    if (indexes && !indexes.some((index) => index.isWorn(rows.count))) return indexes;
    this.history.indexes = this.keys.map((key) => {
      const index = new KeyIndex(key);
      index.reserve(rows.count, memory);
      for (const chunk of rows.chunks) this.enterChunk(index, rows, chunk, memory);
      return index;
    });
    return this.history.indexes;
  }

  /** The next version, with chunks from a `ChunkWriter` added. It throws if they break a constraint. */
  withChunks(added: readonly Chunk[], memory: Allocator): Table {
    const { history } = this;
    const count = countRows(added);
    if (this.rowCount + count >= MAX_INT32) throw new SkepError('LIMIT', `A table holds fewer than ${MAX_INT32} rows.`);
    // The ids have run out, so the rows are numbered afresh.
    if (history.nextId + count >= MAX_INT32) return new Table(this.schema, this.chunks).withChunks(added, memory);
    for (const chunk of added) this.checkNotNull(this.columns, chunk);
    const stored = numbered(added, history.nextId);
    const rows = appendRows(history.rows, stored, memory);
    const indexes = this.indexes(memory);
    for (const index of indexes) {
      index.reserve(count, memory);
      for (const chunk of stored) this.enterChunk(index, rows, chunk, memory);
    }
    return this.next({ ...history, rows, indexes, nextId: history.nextId + count });
  }

  /** The next version, with the edits made. It throws if they break a constraint. */
  *withEdits(edits: Edits, memory: Allocator): Work<Table> {
    const { updated, deleted, assigned, values } = edits;
    const { history } = this;
    this.checkNotNull(
      assigned.map((position) => this.columns[position]),
      { columns: values, size: updated.length },
    );
    const rows = yield* editRows(history.rows, edits, memory);
    const next = this.next({ ...history, rows, editCount: history.editCount + updated.length + deleted.length });
    for (const index of next.indexes(memory)) {
      if (!index.key.some((position) => assigned.includes(position))) continue;
      for (const { index: at, offsets } of rows.select(updated.map((id) => rows.rowOf(id)).sort())) {
        const { columns, size } = rows.chunks[at];
        const keys = compact(
          batchOf(
            index.key.map((position) => columns[position]),
            size,
            offsets,
          ),
        );
        this.enter(
          index,
          rows,
          keys,
          offsets.map((offset) => rows.idOf(rows.starts[at] + offset)),
          memory,
        );
        yield;
      }
    }
    return next;
  }

  /** The same rows and keys under another definition. No change to the old table can be carried over to it. */
  withSchema(schema: TableSchema): Table {
    return new Table(schema, { ...this.history, lineage: {} });
  }

  private next(history: History): Table {
    const { rows, nextId, editCount, figures } = history;
    const isClose = rows.count >= CHUNK_SIZE && nextId + editCount - figures.since <= rows.count * MAX_DRIFT;
    if (!isClose) return new Table(this.schema, { ...history, figures: { columns: [], since: nextId + editCount } });
    // The bounds are carried over too, so that a small change need not look into every chunk.
    const next = new Table(this.schema, history);
    next.knownBounds = this.knownBounds.map((bound, position) => boundOver(rows.added, position, bound));
    return next;
  }

  private checkNotNull(declared: readonly TableColumn[], { columns, size }: Chunk): void {
    const broken = declared.find((column, at) => column.notNull && zoneMapOf(columns[at], size).nullCount > 0);
    if (broken)
      throw new SkepError('CONSTRAINT', `NOT NULL constraint failed: ${this.name}.${broken.name} cannot be NULL.`);
  }

  private enterChunk(index: KeyIndex, rows: StoredRows, chunk: StoredChunk, memory: Allocator): void {
    const keys = { columns: index.key.map((position) => chunk.columns[position]), size: chunk.size };
    this.enter(index, rows, keys, idsOf([chunk], new Allocator()), memory);
  }

  private enter(index: KeyIndex, rows: StoredRows, keys: Chunk, ids: Int32Array, memory: Allocator): void {
    const repeat = index.add(rows, keys, ids, memory);
    if (repeat < 0) return;
    const names = index.key.map((position) => this.columns[position].name).join(', ');
    // A table does not know the session's zone, so an instant is shown with its offset from UTC.
    const values = index.key
      .map((position, at) =>
        formatValue(valueAt(keys.columns[at], repeat) ?? '', inZone(this.columns[position].type, '+00')),
      )
      .join(', ');
    const message = `Duplicate key (${names}) = (${values}) breaks a PRIMARY KEY or UNIQUE constraint of ${this.name}.`;
    throw new SkepError('CONSTRAINT', message);
  }
}

function boundOver(chunks: readonly Chunk[], position: number, least: number): number {
  return chunks.reduce((most, { columns }) => Math.max(most, boundOf(columns[position])), least);
}

function newHistory(chunks: readonly Chunk[]): History {
  const rows = StoredRows.of(chunks);
  return { rows, lineage: {}, nextId: rows.count, editCount: 0, figures: { columns: [], since: rows.count } };
}

/** The table with two more columns, whose sum is a row's number. Neither takes any memory. */
export function withRowNumbers(table: Table): TableProvider {
  const { name, columns, keys, rowCount } = table;
  const isOwn = (position: number): boolean => position < columns.length;
  return {
    name,
    columns: [
      ...columns,
      ...['chunk_start', 'row_offset'].map((added) => ({ name: added, type: INTEGER, notNull: true })),
    ],
    keys,
    rowCount,
    isResident: true,
    scan: (request) => table.scan(request),
    statistics: (position) => (isOwn(position) ? table.statistics(position) : {}),
    boundOf: (position) => (isOwn(position) ? table.boundOf(position) : rowCount),
    mayHaveNulls: (position) => isOwn(position) && table.mayHaveNulls(position),
  };
}
