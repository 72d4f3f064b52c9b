import type { Stream, Work } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import type { Field } from '../types/sql-type.js';
import type { Chunk } from '../vector/batch.js';
import type { ZoneMap } from '../vector/zone-map.js';

export interface ProviderColumn extends Field {
  /** Declared NOT NULL. */
  readonly notNull?: boolean;
  /** Why a column that looks as if it had another type is text. It is added to type errors about the column. */
  readonly typeNote?: string;
}

export type ErrandFormat = 'csv' | 'parquet';

/** A helper thread that decodes pieces of files, in the order in which it is sent them. */
export interface Courier {
  send(format: ErrandFormat, input: unknown): void;
  /** The next result, if it has come. */
  receive(): { output: unknown } | undefined;
  /** Resolves when `receive` has something to say. */
  activity(): Promise<unknown>;
  release(): void;
}

export interface ScanRequest {
  /** Positions of the wanted columns, ascending. The chunks hold these and no others; there may be none. */
  readonly columns: readonly number[];
  /**
   * False when no row of a piece of the source can pass the query's filters, so that the piece may be skipped unread.
   * `zoneMapAt` is asked about columns by position in the source.
   */
  canMatch(zoneMapAt: (column: number) => ZoneMap | undefined): boolean;
  /** Counts the scan's buffers. It is closed when the statement ends. */
  readonly memory: Allocator;
  warn(message: string): void;
  /** Present if the source is large and other threads may be used. It gives those that are ready, which may be none yet. */
  readonly hireHelpers?: () => Courier[];
  /** Reports the share of the source, from 0 to 1, that has been read or skipped. */
  progress(fraction: number): void;
}

/** Anything that a query can scan: a version of a table, a file, a range of numbers. */
export interface TableProvider {
  readonly name: string;
  readonly columns: readonly ProviderColumn[];
  /** Exact or estimated. */
  readonly rowCount: number;
  /**
   * The rows in order, in chunks of up to about `CHUNK_SIZE`. A source may be scanned many times, also at once. The chunks
   * of a CSV or Parquet file are only lent, as batches are, though their dictionaries may be kept.
   */
  scan(request: ScanRequest): Stream<Chunk>;
  /**
   * Present on a source whose `columns` are a guess from a sample. It reads the whole source to make them certain, and
   * says whether they changed.
   */
  confirmSchema?(): Work<boolean>;
}

/** Thrown by a scan that found its guessed columns wrong and has corrected them: the statement must be planned again. */
export class SchemaChanged extends Error {}
