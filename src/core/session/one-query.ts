import { SkepError } from '../common/errors.js';
import type { Database } from './database.js';
import type { QueryOptions, QueryParameters, TableData } from './options.js';
import type { SqlFragment } from './sql.js';

/** What the function `query` takes beside the SQL. */
export interface OneQueryOptions extends QueryOptions {
  /** The tables that the SQL can read, by name. */
  readonly tables?: Readonly<Record<string, TableData>>;
  /** The values of the SQL's parameters. */
  readonly params?: QueryParameters;
  /** Takes each warning, such as rows that a reader skipped. The default is `console.warn`. */
  readonly onWarning?: (message: string) => void;
}

/** @internal Runs the SQL on a new database, and closes that. */
export async function queryOnce<Row>(db: Database, sql: string | SqlFragment, options?: OneQueryOptions) {
  const { tables = {}, params, onWarning = console.warn, signal, onProgress, ...unknown } = options ?? {};
  try {
    if (Object.keys(unknown).length > 0) {
      throw new SkepError('ARGUMENT', 'The options of query() are tables, params, signal, onProgress and onWarning.');
    }
    const warnings = Object.entries(tables).flatMap(([name, source]) => db.register(name, source));
    const result = await db.query<Row>(sql, params, { signal, onProgress });
    for (const warning of [...warnings, ...result.warnings]) onWarning(warning);
    return result.rows();
  } finally {
    await db.close();
  }
}
