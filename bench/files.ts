import { mkdirSync, readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { withDuckdb } from './engines/duckdb.js';
import { quoted } from './engines/engine.js';
import { tableQueries } from './workload.js';

/** Paths by name, without the ending. */
export type Files = Record<string, string>;

export function filesIn(folder: string, ending: string): Files {
  const names = readdirSync(folder).filter((name) => extname(name) === ending);
  if (names.length === 0) throw new Error(`${folder} has no ${ending} files.`);
  return Object.fromEntries(names.sort().map((name) => [basename(name, ending), join(folder, name)]));
}

/** Writes each SELECT's rows as Parquet, once for each `name`, so that every engine starts from the same bytes. */
export async function writeTables(selects: Record<string, string>, scratch: string, name: string): Promise<Files> {
  const folder = join(scratch, name);
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  if (isNew) {
    await withDuckdb(async (connection) => {
      for (const [table, select] of Object.entries(selects)) {
        await connection.run(`COPY (${select}) TO ${quoted(join(folder, `${table}.parquet`))}`);
      }
    });
  }
  return filesIn(folder, '.parquet');
}

export function generateTables(rows: number, scratch: string): Promise<Files> {
  return writeTables(tableQueries(rows), scratch, String(rows));
}
