import type { Table } from 'apache-arrow';
import { SkepError } from '../common/errors.js';
import { formatValue } from '../types/format.js';
import { type Field, typeName } from '../types/sql-type.js';
import type { Chunk } from '../vector/batch.js';
import { valueAt } from '../vector/vector.js';
import type { Extension } from './extension.js';
import { exportColumn, rowObjects } from './values/export.js';
import type { ArrowOptions, ValueOptions } from './values/forms.js';

/** One column of a result. */
export interface ResultColumn {
  /** As the query spells it. Two columns may have the same name. */
  readonly name: string;
  /** As SQL spells it: `'DECIMAL(15,2)'`. */
  readonly type: string;
}

/** The rows that a statement gave. It stays valid whatever happens to the database. */
export interface Result<Row = Record<string, unknown>> {
  /** In order. */
  readonly columns: readonly ResultColumn[];
  /** The number of rows. A statement that changes a table gives one row, with the count of those it changed. */
  readonly rowCount: number;
  /** What the user should know, such as rows that a reader skipped. */
  readonly warnings: readonly string[];
  /** A plain object for each row. A repeated column name gets `_1`, `_2`… */
  rows(options?: ValueOptions): Row[];
  /** A plain array for each row. */
  arrays(options?: ValueOptions): unknown[][];
  /** Each cell as `CAST(… AS VARCHAR)` gives it. */
  textRows(): (string | null)[][];
  /** A copy as an apache-arrow Table. */
  toArrow(options?: ArrowOptions): Table;
}

/** @internal A result with its vectors in reach, for the command and the writers. */
export class ChunkResult<Row = Record<string, unknown>> implements Result<Row> {
  readonly columns: readonly ResultColumn[];
  readonly rowCount: number;
  readonly #fields: readonly Field[];
  readonly #chunks: readonly Chunk[];
  readonly #toArrow: Extension['toArrow'];

  constructor(
    fields: readonly Field[],
    chunks: readonly Chunk[],
    readonly warnings: readonly string[],
    toArrow?: Extension['toArrow'],
  ) {
    this.#toArrow = toArrow;
    this.columns = fields.map(({ name, type }) => ({ name, type: typeName(type) }));
    this.rowCount = chunks.reduce((count, chunk) => count + chunk.size, 0);
    this.#fields = fields;
    this.#chunks = chunks;
  }

  static contentOf(result: Result<unknown>): { fields: readonly Field[]; chunks: readonly Chunk[] } {
    const own = result as ChunkResult<unknown>;
    return { fields: own.#fields, chunks: own.#chunks };
  }

  rows(options: ValueOptions = {}): Row[] {
    const names = this.columns.map((column) => column.name);
    return rowObjects(names, this.#exportColumns(options), this.rowCount) as Row[];
  }

  arrays(options: ValueOptions = {}): unknown[][] {
    const columns = this.#exportColumns(options);
    return Array.from({ length: this.rowCount }, (_, row) => columns.map((values) => values[row]));
  }

  textRows(): (string | null)[][] {
    return this.#chunks.flatMap(({ columns, size }) =>
      Array.from({ length: size }, (_, row) =>
        columns.map((column, index) => {
          const value = valueAt(column, row);
          return value === null ? null : formatValue(value, this.#fields[index].type);
        }),
      ),
    );
  }

  toArrow(options: ArrowOptions = {}): Table {
    if (!this.#toArrow) throw new SkepError('UNSUPPORTED', 'toArrow() needs the Arrow extension.');
    return this.#toArrow(this.#fields, this.#chunks, options);
  }

  #exportColumns(options: ValueOptions): unknown[][] {
    return this.#fields.map(({ type }, index) => exportColumn(this.#chunks, index, type, options));
  }
}
