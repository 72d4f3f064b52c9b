// What more threads than this machine has cores would gain, and what they cost.
import { readFileSync } from 'node:fs';
import { filesIn } from './files.js';
import { footprintOf } from './footprint.js';
import { figure, megabytes, printTable } from './markdown.js';
import type { Options } from './options.js';

const THREAD_COUNTS = [2, 8, 16];

const percent = (share: number): string => `${Math.round(100 * share)}%`;

export async function run({ tables, queries, only }: Options): Promise<void> {
  if (!tables || !queries) throw new Error('The threads suite needs --tables and --queries.');
  const files = Object.entries(filesIn(queries, '.sql')).filter(([name]) => only.test(name));
  const job = { tables: filesIn(tables, '.parquet'), queries: files.map(([, path]) => readFileSync(path, 'utf8')) };
  const footprints = THREAD_COUNTS.map((threads) => footprintOf({ ...job, threads }));

  const [{ serialShares }] = footprints;
  const mean = serialShares.reduce((sum, share) => sum + share, 0) / serialShares.length;
  printTable(
    ['Query', 'Work on one thread alone'],
    [...files.map(([name], index) => [name, percent(serialShares[index])]), ['**Mean**', percent(mean)]],
  );
  printTable(
    ['Threads', 'CPU time of all queries, ms', 'Peak memory, MB'],
    footprints.map(({ cpu, peak }, index) => [String(THREAD_COUNTS[index]), figure(cpu), megabytes(peak)]),
  );
}
