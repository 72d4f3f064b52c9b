import type { Stream, Work } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import type { ColumnSchema, TableDesc } from '../plan/plan.js';
import type { Chunk } from '../vector/batch.js';
import type { FlatVector } from '../vector/vector.js';
import type { NumberRange, ZoneMap } from '../vector/zone-map.js';

export const SAMPLE_SIZE = 1024;

export interface ColumnStatistics {
  readonly nullCount: number;
  readonly range: NumberRange | undefined;
  /** An estimate of the number of distinct values, NULL aside. */
  readonly distinct: number;
  /** The average bytes of a value. */
  readonly width: number;
  /** The values of up to `SAMPLE_SIZE` rows, the same rows for every column. */
  readonly sample: FlatVector;
  /** Whether scans give it as a dictionary. */
  readonly isDictionary: boolean;
}

export type TableStatistics = (position: number) => ColumnStatistics;

/** A helper thread that decodes pieces of files, in the order in which it is sent them. */
export interface Courier {
  send(format: string, input: unknown): void;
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
  /** What a query calls the table if it gives no alias, where that is not the name. */
  readonly alias?: string;
  readonly columns: readonly ColumnSchema[];
  readonly keys?: TableDesc['keys'];
  /** Exact or estimated. */
  readonly rowCount: number;
  /** Without them the optimizer guesses. */
  readonly statistics?: TableStatistics;
  /** For an integral column, a magnitude that no value exceeds. It must be certain: it proves that nothing overflows. */
  boundOf?(position: number): number;
  /** False only if it is certain that the column has no NULL. */
  mayHaveNulls?(position: number): boolean;
  /** Whether its chunks are in memory and never change, so that they may be kept, and shared among threads. */
  readonly isResident?: boolean;
  /**
   * The rows in order, in chunks of up to about `CHUNK_SIZE`. A source may be scanned many times, also at once. Unless
   * it is resident, its chunks are valid only until the next, as batches are, though their dictionaries may be kept.
   */
  scan(request: ScanRequest): Stream<Chunk>;
  /**
   * Present on a source whose `columns` were inferred from a sample. It reads the whole source to make them certain, and
   * says whether they changed.
   */
  confirmSchema?(): Work<boolean>;
}

/** Thrown by a scan that found its inferred schema wrong and has corrected them: the statement must be planned again. */
export class SchemaChanged extends Error {}
