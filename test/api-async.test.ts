import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { Database as PortableDatabase } from '../src/index.js';
import { Database } from '../src/node.js';

const ENDLESS = 'SELECT sum(i % 7) FROM range(1000000000000) t(i)';
const valuesOf = async (result) => (await result).arrays().flat();

/** A database whose `slow(x)` gives x, and holds up its first call for longer than a query may run without a break. */
function slowDatabase() {
  const db = new Database({ batchSize: 16 });
  const counter = { calls: 0 };
  db.registerFunction('slow', { args: ['BIGINT'], returns: 'BIGINT', deterministic: false }, (x) => {
    if (counter.calls++ === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
    return x;
  });
  db.querySync('CREATE TABLE t AS SELECT i FROM range(100) r(i)');
  return { db, counter };
}

test.each([Database, PortableDatabase])('a long query lets timers run, reports progress and stops', async (Class) => {
  const controller = new AbortController();
  const reports = [];
  const running = new Class().query(ENDLESS, [], { signal: controller.signal, onProgress: (at) => reports.push(at) });
  while (reports.length < 3) await new Promise((resolve) => setTimeout(resolve));
  const reason = new Error('enough');
  const reported = reports.length;
  controller.abort(reason);
  await expect(running).rejects.toMatchObject({ name: 'SkepError', code: 'ABORTED', cause: reason });
  expect(reports.length).toBeLessThanOrEqual(reported + 1);
  const fractions = reports.map(({ fraction }) => fraction);
  expect(fractions).toEqual(fractions.toSorted((left, right) => left - right));
  expect(fractions.at(-1)).toBeLessThan(1);
});

test('a script of short statements can be stopped between them', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  const running = new Database().query('DROP TABLE IF EXISTS t;'.repeat(100_000), [], options);
  await expect(running).rejects.toMatchObject({ code: 'ABORTED' });
});

test('an aborted change leaves the table as it was', async () => {
  const { db } = slowDatabase();
  const controller = new AbortController();
  const running = db.query('UPDATE t SET i = slow(i) + 1', [], { signal: controller.signal });
  controller.abort();
  await expect(running).rejects.toMatchObject({ code: 'ABORTED' });
  await expect(db.query('DROP TABLE t', [], { signal: controller.signal })).rejects.toMatchObject({ code: 'ABORTED' });
  expect(await valuesOf(db.query('SELECT sum(i) FROM t'))).toEqual([4950]);
});

test('a change that has been made is never reported as aborted', async () => {
  const db = new Database();
  db.querySync('CREATE TABLE t (i INTEGER)');
  const controller = new AbortController();
  const running = db.query('INSERT INTO t VALUES (1)', [], { signal: controller.signal });
  controller.abort();
  const inserted = await valuesOf(running).catch(() => [0]);
  expect(await valuesOf(db.query('SELECT count(*) FROM t'))).toEqual(inserted);
});

test('what onProgress throws is the cause', async () => {
  const cause = new Error('no');
  const onProgress = () => {
    throw cause;
  };
  await expect(new Database().query(ENDLESS, [], { onProgress })).rejects.toMatchObject({ name: 'SkepError', cause });
});

test('close stops a running query', async () => {
  const db = new Database();
  const running = db.query(ENDLESS);
  await db.close();
  await expect(running).rejects.toMatchObject({ code: 'CLOSED' });
});

test('a query sees the tables as they were at its start', async () => {
  const { db, counter } = slowDatabase();
  const running = db.query('SELECT sum(slow(i)) FROM t UNION ALL SELECT count(*) FROM t ORDER BY 1');
  expect(counter.calls).toBeLessThan(100);
  db.append('t', [{ i: 1000 }]);
  db.querySync('DELETE FROM t WHERE i < 50');
  db.unregister('t');
  expect(await valuesOf(running)).toEqual([100, 4950]);
});

test('and still does when a wrong guess about a file starts it again', async () => {
  const { db } = slowDatabase();
  db.registerFile('late.csv', new Blob([`x\n${'1\n'.repeat(700_000)}0.5\n`]));
  const running = db.query("SELECT sum(x), (SELECT count(*) FROM t) FROM 'late.csv'");
  db.querySync('DELETE FROM t');
  expect(await valuesOf(running)).toEqual([700_000.5, 100]);
});

test('overlapping changes all take effect', async () => {
  const { db } = slowDatabase();
  const changes = [db.query('UPDATE t SET i = slow(i) + 1 WHERE i < 500'), db.query('INSERT INTO t VALUES (1000)')];
  changes.push(db.query('UPDATE t SET i = i + 1 WHERE i < 500'));
  db.append('t', [{ i: 2000 }]);
  await Promise.all(changes);
  expect(await valuesOf(db.query('SELECT count(*), sum(i) FROM t'))).toEqual([102, 4950 + 200 + 3000]);
});

test('a stream computes only what is asked for', async () => {
  const { db, counter } = slowDatabase();
  const parts = db.stream('SELECT slow(i) FROM range(1000000) t(i)');
  expect((await parts.next()).value.arrays()[0]).toEqual([0]);
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(counter.calls).toBeLessThan(10_000);
});

test('leaving a stream gives its memory back', async () => {
  const db = new Database({ memoryLimit: '20MB' });
  for (let round = 0; round < 20; round++) {
    for await (const part of db.stream('SELECT i FROM range(150000) t(i) ORDER BY i DESC')) {
      expect(part.arrays()[0]).toEqual([149_999]);
      break;
    }
  }
});

test('a stream gives the last statement, in order, and its columns even without rows', async () => {
  const db = new Database();
  const values = [];
  for await (const part of db.stream('SELECT -1; FROM range(20000);')) values.push(...part.arrays().flat());
  expect(values).toEqual(Array.from({ length: 20_000 }, (_, row) => row));
  const { value } = await db.stream('SELECT 1 AS a WHERE false').next();
  expect([value.columns, value.rowCount]).toEqual([[{ name: 'a', type: 'INTEGER' }], 0]);
});

test('a prepared statement sees the tables of each run', async () => {
  const db = new Database();
  const count = db.prepare('SELECT count(*) FROM t WHERE a > ?');
  db.register('t', { a: [1, 2] });
  expect(await valuesOf(count.query([0]))).toEqual([2]);
  db.register('t', { a: [0.5] });
  expect(await valuesOf(count.querySync([0.25]))).toEqual([1]);
});

test('a Blob whose class, promises and buffers are of another realm is read', async () => {
  const foreign = runInNewContext(`
    class Blob {
      constructor(bytes) { this.bytes = Uint8Array.from(bytes); this.size = bytes.length; }
      get [Symbol.toStringTag]() { return 'Blob'; }
      slice(from, to) { return new Blob(this.bytes.subarray(from, to)); }
      async arrayBuffer() { return this.bytes.buffer; }
    }
    (bytes) => new Blob(bytes)`);
  const blob = foreign(Buffer.from('a,b\n1,x\n2,y\n'));
  expect(blob.arrayBuffer()).not.toBeInstanceOf(Promise);
  const db = new Database();
  db.registerFile('t.csv', blob);
  expect((await db.query("SELECT sum(a), max(b) FROM 't.csv'")).arrays()).toEqual([[3, 'y']]);
});
