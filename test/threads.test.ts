import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { MessagePort, Worker } from 'node:worker_threads';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { ReduceSinkOperator } from '../src/core/exec/exchange/reduce-sink.js';
import { engineOf } from '../src/core/session/database.js';
import { Database } from '../src/node.js';
import { scratchFolder } from './files-folder.js';
import { faultOf, readRecords, sltFiles } from './slt.js';

const SETUP = `
  CREATE TABLE facts AS SELECT range AS id, range * 7919 % 1000 AS k, CASE WHEN range % 11 > 0 THEN range % 97 * 0.25 END AS amount,
    'tag' || range % 13 AS tag, 'row' || range AS label FROM range(40000);
  CREATE TABLE kinds AS SELECT range * 2 AS k, 'kind' || range % 5 AS kind FROM range(600)`;

/** A database whose workers take part in every job. */
function eager(options = {}, splitRows = 1000) {
  const db = new Database({ threads: 3, ...options });
  engineOf(db).parallel = { minRows: 1, splitRows, forceParallel: true };
  return db;
}

/** The jobs that are sent to workers from now on. With `forceParallel` a worker does the first split of each. */
function watchJobs() {
  const posted = vi.spyOn(MessagePort.prototype, 'postMessage');
  return () => posted.mock.calls.flatMap(([message]) => message?.packed?.job ?? []);
}

const single = new Database({ threads: 1 });
const threaded = eager();
beforeAll(() => Promise.all([single.query(SETUP), threaded.query(SETUP)]));
afterEach(() => vi.restoreAllMocks());

describe('threads give the rows of one thread', () => {
  test.each([
    'SELECT id, upper(label), tag FROM facts WHERE k % 3 = 0 AND amount > 5',
    'SELECT id FROM facts WHERE k > 10 LIMIT 5 OFFSET 30000',
    'SELECT tag, count(*), count(amount), sum(amount), avg(amount), min(label), max(id) FROM facts GROUP BY ROLLUP (tag) ORDER BY 1',
    'SELECT tag, round(stddev(amount), 6), round(corr(id, k), 6) FROM facts GROUP BY tag ORDER BY tag',
    'SELECT sum(id * 4000000000 * 1000000.0), min(id * 100000000000000) FROM facts',
    "SELECT k, string_agg(label, ''), count(DISTINCT tag) FROM facts WHERE id % 2 = 0 GROUP BY k ORDER BY k",
    'SELECT id, kind FROM facts LEFT JOIN kinds USING (k)',
    'SELECT kinds.k, count(id) FROM kinds LEFT JOIN facts USING (k) GROUP BY 1 ORDER BY 1',
    'SELECT k FROM kinds WHERE NOT EXISTS (FROM facts WHERE facts.k = kinds.k AND id < 700) ORDER BY k',
    'SELECT id, amount IN (SELECT k FROM kinds) FROM facts',
    'SELECT id FROM facts WHERE k < 500 ORDER BY tag LIMIT 20',
    'SELECT id, TRY_CAST(substr(label, 3 + id % 2) AS INTEGER) FROM facts',
    "SELECT id, DATE '2024-01-01' + INTERVAL (k) DAY FROM facts",
  ])('%s', async (sql) => {
    const jobs = watchJobs();
    expect((await threaded.query(sql)).textRows()).toEqual((await single.query(sql)).textRows());
    expect(jobs()).not.toEqual([]);
  });

  const withTables = sltFiles().filter((file) => readRecords(file).some(({ sql }) => /^CREATE TABLE/i.test(sql)));
  test.each(withTables)('%s', { tags: 'slow' }, async (file) => {
    const jobs = watchJobs();
    const db = eager({ threads: 2 }, 3);
    for (const record of readRecords(file)) expect(await faultOf(db, record), record.place).toBeUndefined();

    expect(jobs().length, 'jobs that workers ran').toBeGreaterThan(0);
  });
});

describe('an exchange gives the rows of one sink', () => {
  const alone = eager({ threads: 1 });
  beforeAll(() => alone.query(SETUP));
  const oddDouble = `CASE id % 50 WHEN 0 THEN 'NaN'::DOUBLE WHEN 1 THEN '-Infinity' WHEN 2 THEN 'Infinity' WHEN 3 THEN '-0.0'
    WHEN 4 THEN NULL ELSE (k - 500) * 0.5 END`;
  const oddText =
    "CASE id WHEN 5 THEN '' WHEN 6 THEN 'ro' WHEN 7 THEN 's' WHEN 8 THEN NULL WHEN 9 THEN 'rox' ELSE label END";
  // The lane changes from batch to batch, and some keys are in two.
  const wideKey = 'if(id % 9000 = 8999, 9007199254740992 + id % 2, id % 37001 * if(id % 4999 = 0, 1000000, 1))';

  test.each([
    'SELECT id, label FROM facts ORDER BY k',
    'SELECT id FROM facts ORDER BY amount DESC NULLS FIRST, tag',
    'SELECT id FROM facts ORDER BY tag DESC LIMIT 60000 OFFSET 20000',
    `SELECT id FROM facts ORDER BY ${oddDouble}`,
    `SELECT id FROM facts ORDER BY ${oddDouble} DESC`,
    `SELECT id FROM facts ORDER BY ${oddText}`,
    `SELECT id FROM facts ORDER BY ${oddText} DESC`,
    `SELECT id FROM facts ORDER BY ${wideKey} DESC`,
    'SELECT id, kind FROM facts LEFT JOIN kinds USING (k) WHERE id % 3 > 0 ORDER BY k + 1',
    'SELECT id, lag(label) OVER w, sum(k) OVER w FROM facts WINDOW w AS (PARTITION BY amount, tag ORDER BY k) ORDER BY id',
    `SELECT id, row_number() OVER (PARTITION BY ${oddDouble}) FROM facts ORDER BY id`,
    `SELECT ${wideKey} AS key, count(*), min(label) FROM facts GROUP BY key ORDER BY key`,
    `SELECT ${oddText} AS key, sum(amount) FROM facts GROUP BY key ORDER BY key`,
    'SELECT count(DISTINCT label), min(DISTINCT label) FROM facts',
    'SELECT k, list(id), median(amount) FROM facts GROUP BY k ORDER BY k',
    'SELECT tag, count(DISTINCT k + id) FROM facts GROUP BY tag ORDER BY tag',
  ])('%s', async (sql) => {
    const jobs = watchJobs();
    const expected = (await single.query(sql)).textRows().join('\n');
    expect((await threaded.query(sql)).textRows().join('\n')).toBe(expected);
    expect(alone.querySync(sql).textRows().join('\n')).toBe(expected);
    expect(jobs().some(({ work }) => work.data.kind === 'reduce')).toBe(true);
  });

  test('or aggregates again once the rows that it passes on fill their share of the memory', async () => {
    const db = new Database({ threads: 1, memoryLimit: '60MB' });
    const dealt = vi.spyOn(ReduceSinkOperator.prototype, 'deal');
    const sql =
      'SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM range(6000000) GROUP BY range * 7919 % 200003)';
    expect(db.querySync(sql).arrays()).toEqual([[200_003, 6_000_000]]);
    expect(dealt).toHaveBeenCalled();
  });

  test('while another is being read, and after one is left early', async () => {
    const sql = 'SELECT label FROM facts ORDER BY k, id';
    const expected = (await single.query(sql)).arrays();
    const before = engineOf(threaded).memory.used;
    const rows = [];
    for await (const part of threaded.stream(sql)) {
      rows.push(...part.arrays());
      for await (const _other of threaded.stream('SELECT tag, id FROM facts ORDER BY id DESC')) break;
    }
    expect(rows.join()).toBe(expected.join());
    expect(engineOf(threaded).memory.used).toBe(before);
  });
});

test("a worker's failure is the query's, unless a LIMIT ends the query first", async () => {
  const failing = "SELECT CAST(if(id < 20000, '1', label) AS INTEGER) FROM facts";
  await expect(threaded.query(failing)).rejects.toMatchObject({
    code: 'CONVERSION',
    message: expect.stringContaining('row20000'),
  });
  expect((await threaded.query(`${failing} LIMIT 19000`)).rowCount).toBe(19_000);
});

test("a user's function and querySync stay on the calling thread", async () => {
  const jobs = watchJobs();
  let calls = 0;
  threaded.registerFunction('seen', { args: ['BIGINT'], returns: 'BOOLEAN' }, () => ++calls > 0);
  expect((await threaded.query('SELECT count(*) FROM facts WHERE seen(id)')).arrays()).toEqual([[40_000]]);
  expect(calls).toBe(40_000);
  expect(threaded.querySync('SELECT count(*) FROM facts WHERE k = 1').arrays()).toEqual([[40]]);
  expect(jobs()).toEqual([]);
});

test('a stream that is left early frees its workers and its memory', async () => {
  const before = engineOf(threaded).memory.used;
  for await (const _part of threaded.stream('SELECT id + 1 FROM facts')) break;
  expect(engineOf(threaded).memory.used).toBe(before);
  const jobs = watchJobs();
  await threaded.query('SELECT sum(id) FROM facts');
  expect(jobs().filter(({ work }) => work.sink).length).toBe(2);
});

// Each name of the worker's file has a pool of its own, for whose start a query is sure to wait.
const WORKER_URL = new URL('../dist/worker.js', import.meta.url);

test('a stream that nobody is reading does not keep the process alive', async () => {
  const held = vi.spyOn(Worker.prototype, 'ref');
  const freed = vi.spyOn(Worker.prototype, 'unref');
  const lastCall = ({ mock }, worker) => mock.invocationCallOrder[mock.contexts.lastIndexOf(worker)];
  for await (const _part of eager({ workerFile: WORKER_URL }).stream('SELECT range + 1 FROM range(300000)')) {
    for (const worker of held.mock.contexts) expect(lastCall(freed, worker)).toBeGreaterThan(lastCall(held, worker));
  }
  expect(held).toHaveBeenCalled();
});

test('a worker that dies fails its query and no other', { tags: 'slow' }, async () => {
  const db = eager({ workerFile: fileURLToPath(WORKER_URL) });
  const held = vi.spyOn(Worker.prototype, 'ref');
  await db.query(SETUP);
  await db.query('SELECT sum(id) FROM facts');
  const workers = new Set(held.mock.contexts);
  setTimeout(() => {
    for (const worker of workers) worker.terminate();
  }, 1000);
  const endless = 'SELECT count(*) FROM facts a JOIN facts b ON a.id + b.id = 5 OR a.label < b.tag';
  await expect(db.query(endless)).rejects.toMatchObject({
    name: 'SkepError',
    message: expect.stringContaining('worker thread'),
  });
  vi.restoreAllMocks();
  expect((await db.query('SELECT count(*) FROM facts WHERE k = 1')).arrays()).toEqual([[40]]);
});

describe('threads read a file as one thread does', () => {
  const outcome = (db, sql) =>
    db.query(sql).then(
      (result) => ({ columns: result.columns, rows: result.textRows(), warnings: result.warnings }),
      (error) => error.message,
    );
  async function compare(path) {
    const sent = vi.spyOn(MessagePort.prototype, 'postMessage');
    const sql = `SELECT count(*), md5(string_agg(concat(id, n, note), '|')), typeof(any_value(n)) FROM '${path}'`;
    const expected = await outcome(single, sql);
    expect(await outcome(threaded, sql)).toEqual(expected);
    expect(sent).toHaveBeenCalled();
    return JSON.stringify(expected);
  }

  const lines = Array.from(
    { length: 50_000 },
    (_, id) => `${id},${id % 77},"a note, long enough to fill some megabytes with few rows: ${id}"`,
  );
  test.each([
    ['plain rows', '1,2,x', '50001'],
    ['a line break in quotes at every cut', `1,2,"${'broken\n1,2,x\n'.repeat(60_000)}"`, '50001'],
    ['a late fraction', '1,2.5,x', 'DOUBLE'],
    ['a late short row', '1,2', 'line 35002'],
    ['a late long row', '1,2,x,y', 'line 35002'],
    ['a late Windows-1252 byte', '1,2,caf\xe9', 'line 35002'],
  ])('CSV with %s', async (_name, odd, shown) => {
    const folder = scratchFolder();
    writeFileSync(`${folder}/a.csv`, `id,n,note\n${lines.toSpliced(35_000, 0, odd).join('\n')}\n`, 'latin1');
    expect(await compare(`${folder}/a.csv`)).toContain(shown);
  });

  test('Parquet in several row groups', async () => {
    const folder = scratchFolder();
    const duck = await (await DuckDBInstance.create()).connect();
    await duck.run(`COPY (SELECT range AS id, nullif(range % 77, 3) * 0.5 AS n, 'note ' || range % 9 AS note FROM range(30000))
      TO '${folder}/a.parquet' (ROW_GROUP_SIZE 2048)`);
    expect(await compare(`${folder}/a.parquet`)).toContain('30000');
  });
});
