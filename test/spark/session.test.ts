import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { promisify } from 'node:util';
import { afterAll, expect, inject, onTestFinished, test } from 'vitest';
import { connect } from '../../src/spark.js';
import { openBoth } from './support.js';

const run = promisify(execFile);
const url = inject('sparkUrl');
const { local, spark, expectSame } = await openBoth();
const folder = mkdtempSync(join(tmpdir(), 'skep-spark-files-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const ENDLESS = 'SELECT max(range % 7) FROM range(1000000000000000)';

test('reads CSV, JSON and Parquet by path', async () => {
  const csv = file('a b.csv', 'id,name,day\n1,"x ""y""\nz",2024-01-31\n2,,2024-02-01\n');
  await expectSame(`SELECT * FROM '${csv}'`);
  await expectSame(`SELECT * FROM read_csv('${file('b.txt', 'a;b\n1;2.5\n')}', delim = ';')`);
  await expectSame(`SELECT n, s FROM '${file('c.jsonl', '{"s":"a","n":1}\n{"n":2}\n')}'`);
  await expectSame(`SELECT n FROM read_json('${file('d.json', '[\n{"n":1},\n{"n":2}]')}', format = 'array')`);
  const parquet = join(folder, 'e.parquet');
  await spark.query(`COPY (SELECT id, 1.50 AS price, day + INTERVAL 1 HOUR AS at FROM '${csv}') TO '${parquet}'`);
  await expectSame(`SELECT * FROM '${parquet}' JOIN '${csv}' USING (id)`);
  await expect(spark.query(`SELECT * FROM '${file('bad.csv', 'a,b\n1,2\n3,4,5\n')}'`)).rejects.toThrow(/Spark reports/);
});

test('uploads a table again once it has changed, and keeps names and values as text', async () => {
  const odd = "a`b\n'; --";
  for (const value of ["\\'; DROP TABLE x; --", 'b']) {
    for (const db of [local, spark]) db.register('odd table', [{ [odd]: value }, { [odd]: value }, { [odd]: 'c' }]);
    const sql = `SELECT *, "${odd}" = ? FROM "odd table"`;
    const [mine, theirs] = [await local.query(sql, [value]), await spark.query(sql, [value])];
    expect(theirs.toArrow().toArray().map(String)).toEqual(mine.toArrow().toArray().map(String));
  }
});

test('streams a result that needs chunks and reattaching', async () => {
  const sql = 'SELECT range, repeat(CAST(range AS VARCHAR), 20) FROM range(30000) ORDER BY 1';
  const parts = [];
  for await (const part of spark.stream(sql)) parts.push(part.textRows());
  expect(parts.length).toBeGreaterThan(1);
  expect(parts.flat().join() === (await local.query(sql)).textRows().join()).toBe(true);
});

test('a signal and a timeout stop the job, which would otherwise hold every core', async () => {
  await expect(spark.query(ENDLESS, [], { signal: AbortSignal.timeout(2000) })).rejects.toMatchObject({
    code: 'ABORTED',
  });
  await expect(spark.query(`SET timeout = '2s'; ${ENDLESS}`)).rejects.toMatchObject({ code: 'TIMEOUT' });
  await spark.query("SET timeout = '60s'");
  await expectSame('SELECT count(*) FROM range(10)');
});

test.each([
  ['WITH c AS (SELECT 1 AS k) DELETE FROM t USING c WHERE n = k', []],
  ['WITH c AS (SELECT 1 AS k) UPDATE t SET n = 2 FROM c WHERE n = k', [2]],
  ['WITH c AS (SELECT 1 AS k) MERGE INTO t USING c ON n = k WHEN MATCHED THEN UPDATE SET n = 3', [3]],
  ['WITH c AS (SELECT 4 AS k) INSERT INTO t FROM c', [1, 4]],
  ['WITH c AS (SELECT 4 AS k) FROM c INSERT INTO t SELECT k INSERT INTO t SELECT k + 1', [1, 4, 5]],
])("does not look for a CTE in Spark's catalog: %s", async (sql, left) => {
  const result = await spark.query(`CREATE OR REPLACE TABLE t AS SELECT 1 AS n; ${sql}; FROM t ORDER BY n`);
  expect(result.arrays().flat()).toEqual(left);
  await spark.query('DROP TABLE t');
});

test("looks for other names in Spark's catalog", async () => {
  const message = expect.stringMatching(/TABLE_OR_VIEW_NOT_FOUND.*`default`.`nope`/);
  await expect(spark.query('SELECT * FROM "default".nope')).rejects.toMatchObject({ code: 'REMOTE', message });
  // Skep cannot make a table there, but the view behind an upload is found in the same way.
  const other = await connect(url);
  other.register('t', [{ n: 5 }]);
  await other.query('SELECT * FROM t');
  expect((await other.query('SELECT skep_view_1.n FROM skep_view_1')).rows()).toEqual([{ n: 5 }]);
  await expect(other.query('CREATE TABLE c AS FROM skep_view_1')).rejects.toMatchObject({ code: 'UNSUPPORTED' });
  await other.close();
});

test('lists the columns although a view has lost its table', async () => {
  const other = await connect(url);
  await other.query('CREATE TABLE kept (k INT); CREATE TABLE t (n INT); CREATE VIEW v AS FROM t; DROP TABLE t');
  const result = await other.query('SELECT column_name FROM information_schema.columns');
  expect(result.arrays()).toEqual([['k']]);
  expect(result.warnings.join()).toMatch(/columns of v are not listed/);
  await other.close();
});

test('a wrong token is refused, and not shown', async () => {
  const error = await connect(url.replace(/token=.*/, 'token=hunter2')).catch((thrown) => thrown);
  expect(error.message).toMatch(/refused the token/);
  expect(error.stack).not.toContain('hunter2');
});

/** Passes connections on to Spark, and gives the string to connect with and a way to cut them. */
async function relay(server, event, host) {
  const sockets = [];
  server.on(event, (near) => {
    const far = createConnection(Number(/:(\d+)/.exec(url)[1]), '127.0.0.1');
    sockets.push(near, far);
    pipeline(near, far, near, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => cut(server.close()));
  return { cut, relayed: url.replace(/\/\/[^/]+/, `//${host}:${server.address().port}`) };
}

test('a connection that is cut halfway loses no row, or else is an error', async () => {
  const server = createServer();
  const { cut, relayed } = await relay(server, 'connection', '127.0.0.1');
  const db = await connect(relayed);
  const readAll = async (afterFirstPart) => {
    let total = 0;
    for await (const part of db.stream('SELECT * FROM range(400000)')) {
      if (total === 0) afterFirstPart();
      total += part.arrays().reduce((sum, [value]) => sum + value, 0);
    }
    return total;
  };
  expect(await readAll(cut)).toBe((400_000 * 399_999) / 2);
  await expect(readAll(() => cut(server.close()))).rejects.toThrow(/Lost the connection/);
  await db.close();
});

test('skep --remote, over TLS to a server that it must trust', async () => {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  await run('openssl', [...request.split(' '), '-keyout', key, '-out', cert]);
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert), ALPNProtocols: ['h2'] });
  const { relayed } = await relay(server, 'secureConnection', 'localhost');
  const table = `t=${file('f.csv', 'n\n1\n2\n')}`;
  const call = ['dist/skep.js', '--remote', `${relayed};use_ssl=true`, '-t', table, 'SELECT sum(n) AS total FROM t'];
  await expect(run(process.execPath, call)).rejects.toThrow(/Cannot reach Spark/);
  const env = { ...process.env, GRPC_DEFAULT_SSL_ROOTS_FILE_PATH: cert };
  expect((await run(process.execPath, call, { env })).stdout).toBe('total\n3\n');
});
