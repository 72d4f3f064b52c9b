// Reading files, and the memory that the tables then hold. The CSV file is the largest table written out.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { compare, loadTask, tasksOf } from './compare.js';
import { withDuckdb } from './engines/duckdb.js';
import { quoted, readerOf } from './engines/engine.js';
import { withEngines } from './engines/index.js';
import { filesIn, generateTables } from './files.js';
import { footprintOf } from './footprint.js';
import { counted, megabytes, printTable } from './markdown.js';
import type { Options } from './options.js';

/** Bytes a value in Arrow, by the start of the type's name. For text and bytes it is the offset. */
const ARROW_WIDTHS: [RegExp, number][] = [
  [/^BOOLEAN/, 1 / 8],
  [/^U?TINYINT/, 1],
  [/^U?SMALLINT/, 2],
  [/^(U?INTEGER|FLOAT|DATE|VARCHAR|BLOB)/, 4],
  [/^(U?BIGINT|DOUBLE|TIME)/, 8],
  [/^(DECIMAL|INTERVAL|UUID)/, 16],
];

interface Column {
  /** Quoted. */
  readonly name: string;
  readonly type: string;
}

async function columnsOf(connection: DuckDBConnection, path: string): Promise<Column[]> {
  const rows = (await connection.runAndReadAll(`DESCRIBE FROM ${readerOf(path)}`)).getRows();
  return rows.map(([name, type]) => ({ name: `"${name}"`, type: String(type) }));
}

async function aggregates(connection: DuckDBConnection, path: string, terms: readonly string[]): Promise<number[]> {
  const reader = await connection.runAndReadAll(`SELECT ${terms.join(', ')} FROM ${readerOf(path)}`);
  return reader.getRows()[0].map(Number);
}

/** Without dictionaries or compression, and with a validity bitmap only where there are NULLs. */
async function arrowBytes(connection: DuckDBConnection, path: string): Promise<number> {
  const terms = (await columnsOf(connection, path)).flatMap(({ name, type }) => {
    const width = ARROW_WIDTHS.find(([pattern]) => pattern.test(type))?.[1];
    if (!width || type.endsWith(']')) throw new Error(`Cannot work out the size in Arrow of ${name}, a ${type}.`);
    const content = { VARCHAR: `sum(strlen(${name}))`, BLOB: `sum(octet_length(${name}))` }[type] ?? '0';
    return [`count(*) * ${width}`, `if(count(${name}) < count(*), count(*) / 8, 0)`, content];
  });
  return (await aggregates(connection, path, terms)).reduce((sum, bytes) => sum + bytes);
}

/** Groups by the column with the fewest values, and averages the first column of fractions. */
async function aggregateSql(connection: DuckDBConnection, parquet: string, csv: string): Promise<string> {
  const columns = await columnsOf(connection, parquet);
  const counts = await aggregates(connection, parquet, ['approx_count_distinct(COLUMNS(*))']);
  const key = columns[counts.indexOf(Math.min(...counts))].name;
  const measure = columns.find(({ type }) => /^(DOUBLE|DECIMAL)/.test(type));
  const mean = measure ? `, avg(${measure.name}) AS mean` : '';
  return `SELECT ${key}, count(*) AS n${mean} FROM ${readerOf(csv)} GROUP BY ${key}`;
}

export async function run({ tables: folder, rows, threads, peers, only, scratch }: Options): Promise<void> {
  const tables = folder ? filesIn(folder, '.parquet') : await generateTables(rows, scratch);
  const bySize = Object.entries(tables).sort(([, left], [, right]) => statSync(right).size - statSync(left).size);
  const [largest, parquet] = bySize[0];
  const csv = join(scratch, `${largest}.csv`);
  const { sql, plainBytes } = await withDuckdb(async (connection) => {
    await connection.run(`COPY (FROM ${readerOf(parquet)}) TO ${quoted(csv)}`);
    let plainBytes = 0;
    for (const path of Object.values(tables)) plainBytes += await arrowBytes(connection, path);
    return { sql: await aggregateSql(connection, parquet, csv), plainBytes };
  });

  const tasks = [
    loadTask('Load the CSV file', { [largest]: csv }),
    ...tasksOf([{ name: 'Aggregate straight from CSV', sql }]),
    loadTask('Load the Parquet tables', Object.fromEntries(bySize)),
  ];
  const title = `Loading: ${largest}.csv of ${megabytes(statSync(csv).size)} MB, ${counted(bySize.length, 'Parquet file')}, ${counted(threads, 'thread')}`;
  // The other peers are handed their rows by DuckDB.
  const setup = { peers: peers.filter((peer) => peer === 'polars'), threads, tables: {} };
  await withEngines(setup, (engines) => compare(title, engines, tasks, only));

  const { held } = footprintOf({ threads: 1, tables, queries: [] });
  printTable(
    ['Memory', 'Skep, MB', 'Plain Arrow, MB', 'Skep ÷ Arrow'],
    [['Held by the loaded tables', megabytes(held), megabytes(plainBytes), (held / plainBytes).toFixed(2)]],
  );
}
