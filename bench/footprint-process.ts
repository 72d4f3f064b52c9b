// The process that footprint.ts starts.
import { setTimeout } from 'node:timers/promises';
import { Database } from 'skep';
import { loadSql } from './engines/engine.js';
import type { Footprint, Job } from './footprint.js';
import { median, takeTurns } from './timing.js';

const SAMPLE_MILLISECONDS = 2;
const SWEEP_MILLISECONDS = 100;
const ROUNDS = 4;

async function liveBytes(): Promise<number> {
  // Buffers are freed in the background, after a collection.
  for (let pass = 0; pass < 2; pass++) {
    gc?.();
    await setTimeout(SWEEP_MILLISECONDS);
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const { threads, tables, queries }: Job = JSON.parse(process.argv[2]);
const db = new Database({ threads });
await db.query('SELECT 1');
const liveAtStart = await liveBytes();
const residentAtStart = process.memoryUsage.rss();

// The system's own high-water mark will not do: on Linux it starts from the parent's.
let peak = 0;
const sampler = setInterval(() => {
  peak = Math.max(peak, process.memoryUsage.rss() - residentAtStart);
}, SAMPLE_MILLISECONDS);

for (const [table, path] of Object.entries(tables)) await db.query(loadSql(table, path));
const held = (await liveBytes()) - liveAtStart;
const works = queries.map((sql) => () => db.query(sql));
const times = (await takeTurns(works, { rounds: ROUNDS })).map(([, ...warm]) => median(warm));
clearInterval(sampler);

const cpuAtStart = process.cpuUsage();
for (const work of works) await work();
const { user, system } = process.cpuUsage(cpuAtStart);
const cpu = (user + system) / 1000;

const serialShares: number[] = [];
for (const sql of queries) {
  const plan = (await db.query(`EXPLAIN ANALYZE ${sql}`)).textRows().join('\n');
  // A query that ran on one thread gives no share.
  serialShares.push(Number(/(\d+)% of the work serial/.exec(plan)?.[1] ?? 100) / 100);
}
await db.close();
console.log(JSON.stringify({ held, peak, times, cpu, serialShares } satisfies Footprint));
