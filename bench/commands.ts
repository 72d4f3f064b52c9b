// One-off commands: a new process reads the files in place and prints the rows, and the whole of it is timed.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Database } from 'skep';
import { difference, digest } from './answers.js';
import { withDuckdb } from './engines/duckdb.js';
import { answerOf, quoted } from './engines/engine.js';
import { type Files, generateTables } from './files.js';
import { counted, figure, megabytes, printTable } from './markdown.js';
import type { Options } from './options.js';
import { geometricMean, median, takeTurns } from './timing.js';
import { QUERIES, type Query } from './workload.js';

const SKEP = fileURLToPath(new URL('../dist/skep.js', import.meta.url));
const DUCKDB = fileURLToPath(new URL('./duckdb-command.js', import.meta.url));
const ROUNDS = 3;
const COMMANDS = ['Filter on numbers', 'Few groups', 'Join to a large table', 'Top 100'];

interface Format {
  readonly name: string;
  readonly ending: string;
  /** At scale 1. Text has fewer, for files of about the same size. */
  readonly rows: number;
  /** DuckDB's options for COPY. It has none for Arrow, which Skep writes, and against which DuckDB reads Parquet. */
  readonly copyOptions?: string;
}

const FORMATS: readonly Format[] = [
  { name: 'Parquet', ending: 'parquet', rows: 5_000_000, copyOptions: 'FORMAT parquet' },
  { name: 'ZSTD Parquet', ending: 'zstd.parquet', rows: 5_000_000, copyOptions: 'FORMAT parquet, COMPRESSION zstd' },
  { name: 'Arrow', ending: 'arrow', rows: 5_000_000 },
  { name: 'CSV', ending: 'csv', rows: 2_000_000, copyOptions: 'FORMAT csv' },
  { name: 'JSON Lines', ending: 'jsonl', rows: 1_000_000, copyOptions: 'FORMAT json' },
];

async function converted(tables: Files, { ending, copyOptions }: Format, scratch: string): Promise<Files> {
  const files: Files = {};
  for (const [table, source] of Object.entries(tables)) {
    files[table] = join(scratch, `${table}.${ending}`);
    const copy = `COPY (FROM ${quoted(source)}) TO ${quoted(files[table])}`;
    if (copyOptions) await withDuckdb((connection) => connection.run(`${copy} (${copyOptions})`));
    else await new Database({ threads: 1 }).query(copy);
  }
  return files;
}

/** The query as a person would write it, with a file in place of each table. */
function onFiles(sql: string, files: Files): string {
  return sql.replace(/\b(FROM|JOIN) (\w+)/g, (all, word, table) =>
    files[table] ? `${word} ${quoted(files[table])}` : all,
  );
}

function digestOf(output: string, { ordered }: Query) {
  // DuckDB prints a BIGINT as a string.
  const cell = (_key: string, value: unknown) =>
    typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  const rows = output.trim().split('\n');
  return digest(
    answerOf(rows.length, (row) => Object.values(JSON.parse(rows[row], cell))),
    ordered,
  );
}

/** Skep's and DuckDB's median milliseconds. The run that checks the answers also fills the caches. */
async function measure(query: Query, ours: Files, theirs: Files, threads: number): Promise<number[]> {
  const commands = [
    [SKEP, '--threads', String(threads), '--format', 'jsonl', '-c', onFiles(query.sql, ours)],
    [DUCKDB, String(threads), onFiles(query.sql, theirs)],
  ].map((args) => async () => execFileSync(process.execPath, args, { encoding: 'utf8' }));
  const wrong = difference(digestOf(await commands[0](), query), digestOf(await commands[1](), query));
  if (wrong) throw new Error(`${query.name}: Skep gives ${wrong}`);
  return (await takeTurns(commands, { rounds: ROUNDS })).map(median);
}

export async function run({ scale, threads, only, scratch }: Options): Promise<void> {
  const body: string[][] = [];
  for (const format of FORMATS) {
    const nameOf = ({ name }: Query): string => `${format.name}: ${name}`;
    const queries = QUERIES.filter((query) => COMMANDS.includes(query.name) && only.test(nameOf(query)));
    if (queries.length === 0) continue;
    const rows = Math.ceil(format.rows * scale);
    const { sales, customers } = await generateTables(rows, scratch);
    const files = await converted({ sales, customers }, format, scratch);
    const ratios: number[] = [];
    for (const query of queries) {
      const [skep, duckdb] = await measure(query, files, format.copyOptions ? files : { sales, customers }, threads);
      ratios.push(skep / duckdb);
      body.push([nameOf(query), figure(skep), figure(duckdb), (skep / duckdb).toFixed(2)]);
    }
    const size = `${counted(rows, 'row')}, ${megabytes(statSync(files.sales).size)} MB`;
    body.push([`**${format.name}, geometric mean** (${size})`, '', '', `**${geometricMean(ratios).toFixed(2)}**`]);
  }
  if (body.length === 0) throw new Error(`${only} matches no command, such as "CSV: ${COMMANDS[0]}".`);
  console.log(`### One-off commands: ${counted(threads, 'thread')}\n`);
  console.log('Medians of the whole process in ms. DuckDB has no Arrow reader, so against Arrow it reads Parquet.\n');
  printTable(['Command', 'Skep', 'DuckDB', 'Skep ÷ DuckDB'], body);
}
