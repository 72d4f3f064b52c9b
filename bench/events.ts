// 64-bit ids, wide decimals, long text, arrays and structs: loading them from Parquet, and queries on the loaded tables.
import { compare, loadTask, tasksOf } from './compare.js';
import { withEngines } from './engines/index.js';
import { EVENT_QUERIES, eventTables } from './event-log.js';
import { writeTables } from './files.js';
import { counted } from './markdown.js';
import type { Options } from './options.js';

const FULL_ROWS = 1_000_000;

export async function run({ scale, threads, only, scratch }: Options): Promise<void> {
  const rows = Math.ceil(FULL_ROWS * scale);
  const tables = await writeTables(eventTables(rows), scratch, `events-${rows}`);
  const tasks = [loadTask('Load from Parquet', { calls: tables.calls }), ...tasksOf(EVENT_QUERIES)];
  const title = `Event log: ${counted(rows, 'row')}, ${counted(threads, 'thread')}`;
  await withEngines({ peers: [], threads, tables }, (engines) => compare(title, engines, tasks, only));
}
