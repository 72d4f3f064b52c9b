import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { engineOf } from '../src/core/session/database.js';
import { Database } from '../src/node.js';

const rowsOf = (session, sql) => session.querySync(sql).arrays();
const codeOf = (promise) =>
  promise.then(
    () => 'no error',
    ({ code }) => code,
  );

function accounts(options = {}) {
  const db = new Database(options);
  db.querySync('CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER); INSERT INTO t VALUES (1, 10), (2, 20)');
  return db;
}

describe('a session', () => {
  test('has its own settings and schema, and shares the tables', async () => {
    const db = accounts();
    const session = db.session();
    session.querySync('SET integer_division = true; CREATE SCHEMA s; USE s');
    session.register('t', [{ id: 7 }]);
    expect(rowsOf(session, 'SELECT id / 2 FROM t')).toEqual([[3]]);
    expect(rowsOf(db, 'SELECT id / 2, (SELECT count(*) FROM t) FROM s.t')).toEqual([[3.5, 2]]);
    await session.query('BEGIN; DROP TABLE t');
    await session.close();
    expect(await codeOf(session.query('SELECT 1'))).toBe('CLOSED');
    expect(rowsOf(db, 'FROM s.t')).toEqual([[7]]);
  });

  test("reads 'main.csv' as a file, and main.csv as a table", async () => {
    const db = new Database();
    db.register('csv', [{ a: 'table' }]);
    for (const name of ['main.csv', 'default.csv']) {
      db.registerFile(name, Buffer.from('a,b\nfile,1\n'));
      expect((await db.query(`SELECT f.a, t.a FROM '${name}' f, ${name} t`)).arrays()).toEqual([['file', 'table']]);
    }
  });

  test('finds a table that was registered under the name of such a file', async () => {
    const db = new Database();
    db.register('main.csv', [{ a: 1 }]);
    db.append('main.csv', [{ a: 2 }]);
    expect((await db.query("FROM 'main.csv'")).arrays()).toEqual([[1], [2]]);
  });

  test('is warned that its TEMP table is not its own', () => {
    const db = new Database();
    expect(db.querySync('CREATE TEMP TABLE a (n INT)').warnings).toEqual([]);
    expect(db.session().querySync('CREATE TEMP TABLE b (n INT)').warnings).toEqual([
      expect.stringMatching(/every session/),
    ]);
    expect(db.session().querySync('CREATE TABLE c (n INT)').warnings).toEqual([]);
  });

  test("cannot loosen the host's limits, and its own do not bind others", async () => {
    const db = accounts({ timeout: '10s', memoryLimit: '200MB' });
    expect(() => db.session({ timeout: '11s' })).toThrow('cannot raise timeout');
    expect(() => db.session({ files: true })).toThrow('Unknown option');
    expect(() => new Database({ readOnly: true }).session({ readOnly: false })).toThrow('readOnly');
    const guest = db.session({ memoryLimit: '1MB', readOnly: true });
    const large = 'SELECT count(DISTINCT range::VARCHAR) FROM range(100000)';
    expect(await codeOf(guest.query("SET memory_limit = '2MB'"))).toBe('PERMISSION');
    expect(await codeOf(guest.transaction((tx) => tx.query('DELETE FROM t')))).toBe('PERMISSION');
    expect(await codeOf(guest.query(large))).toBe('MEMORY');
    expect(rowsOf(db, large)).toEqual([[100_000]]);
  });

  test('that is read-only takes no rows from JavaScript, though a read-only database does', async () => {
    const db = accounts();
    const [guest, reader] = [db.session({ readOnly: true }), db.session()];
    reader.querySync('BEGIN READ ONLY');
    for (const session of [guest, guest.session(), reader]) {
      expect(() => session.register('t', [{ id: 3 }])).toThrow('read-only');
      expect(await codeOf(session.load('t', [{ id: 3 }], { append: true }))).toBe('PERMISSION');
    }
    const served = new Database({ readOnly: true });
    served.register('t', [{ id: 1 }]);
    await served.transaction((tx) => tx.append('t', [{ id: 2 }]));
    expect(rowsOf(served, 'FROM t')).toEqual([[1], [2]]);
  });
});

describe('a transaction', () => {
  test('shows nothing until it commits, and leaves nothing if its body throws', async () => {
    const db = accounts();
    const outcome = await db.transaction(async (tx) => {
      await tx.query('DELETE FROM t WHERE id = 1');
      tx.append('t', [{ id: 3, n: 30 }]);
      return [rowsOf(tx, 'SELECT sum(n) FROM t'), rowsOf(db, 'SELECT sum(n) FROM t')];
    });
    expect(outcome).toEqual([[[50]], [[30]]]);
    const used = engineOf(db).memory.used;
    const failing = db.transaction(async (tx) => {
      await tx.query('UPDATE t SET n = 0; CREATE TABLE u AS FROM range(1000)');
      throw new Error('changed my mind');
    });
    await expect(failing).rejects.toThrow('changed my mind');
    expect(rowsOf(db, 'SELECT sum(n) FROM t')).toEqual([[50]]);
    expect(engineOf(db).memory.used).toBe(used);
  });

  test.each([
    ['MEMORY', 'INSERT INTO t SELECT range + 3, 0 FROM range(5000000)', undefined],
    ['ABORTED', 'UPDATE t SET n = (SELECT count(*) FROM range(100000000000) WHERE range % 7 = 9)', 5],
    [
      'TIMEOUT',
      "SET timeout = '200ms'; DELETE FROM t WHERE n > (SELECT sum(range % 7) FROM range(100000000000))",
      undefined,
    ],
  ])('can only be rolled back after %s, and then holds nothing', async (code, sql, milliseconds) => {
    const db = accounts({ memoryLimit: '4MB' });
    const { used } = engineOf(db).memory;
    db.querySync('BEGIN; DELETE FROM t WHERE id = 1');
    expect(await codeOf(db.query(sql, [], { signal: milliseconds && AbortSignal.timeout(milliseconds) }))).toBe(code);
    expect(await codeOf(db.query('FROM t'))).toBe('TRANSACTION');
    expect(await codeOf(db.query('COMMIT'))).toBe('TRANSACTION');
    expect([rowsOf(db, 'SELECT sum(n) FROM t'), engineOf(db).memory.used]).toEqual([[[30]], used]);
  });

  test.each(['COMMIT', 'ROLLBACK'])('leaves nothing if %s comes while a load is running', async (end) => {
    const db = accounts();
    db.querySync('BEGIN; DELETE FROM t WHERE id = 1');
    async function* rows() {
      await nextTurn();
      yield { id: 3, n: 30 };
    }
    const outcomes = await Promise.all([db.load('t', rows(), { append: true }), db.query(end)].map(codeOf));
    expect(outcomes).toEqual(['TRANSACTION', end === 'COMMIT' ? 'TRANSACTION' : 'no error']);
    expect(rowsOf(db, 'SELECT sum(n) FROM t')).toEqual([[30]]);
  });

  test('that is rolled back takes the rest of a running script with it', async () => {
    const db = accounts();
    db.querySync('BEGIN');
    const script = codeOf(db.query('DELETE FROM t WHERE id = 1; DELETE FROM t WHERE id = 2'));
    db.querySync('ROLLBACK');
    expect(await script).toBe('TRANSACTION');
    expect(rowsOf(db, 'SELECT sum(n) FROM t')).toEqual([[30]]);
  });

  test('is merged with changes to other rows', () => {
    const db = accounts();
    const session = db.session();
    session.querySync('BEGIN; INSERT INTO t VALUES (3, 30), (4, 40); UPDATE t SET n = n + 1 WHERE id IN (2, 4)');
    db.querySync('DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (5, 50)');
    session.querySync('DELETE FROM t WHERE id = 3; COMMIT');
    expect(rowsOf(db, 'SELECT id, n FROM t').join(' ')).toBe('2,21 5,50 4,41');
    expect(rowsOf(db, 'SELECT n FROM t WHERE id = 4')).toEqual([[41]]);
  });

  test.each([
    ['UPDATE t SET n = n + 1 WHERE id = 1', 'UPDATE t SET n = n + 1 WHERE id = 1'],
    ['DELETE FROM t WHERE id = 1', 'DELETE FROM t WHERE id = 1'],
    ['INSERT INTO t VALUES (3, 0)', 'UPDATE t SET id = 3 WHERE id = 1'],
    ['INSERT INTO t VALUES (3, 0)', 'ALTER TABLE t RENAME n TO m'],
    ['ALTER TABLE t ADD m INTEGER', 'INSERT INTO t VALUES (3, 0)'],
    ['DROP TABLE t', 'INSERT INTO t VALUES (3, 0)'],
    ['DROP SCHEMA s', 'CREATE TABLE s.u (a INTEGER)'],
  ])('that does %s conflicts with %s', async (mine, theirs) => {
    const db = accounts();
    const session = db.session();
    session.querySync(`CREATE SCHEMA s; BEGIN; CREATE TABLE log (a INTEGER); ${mine}`);
    db.querySync(theirs);
    const before = [rowsOf(db, 'SHOW TABLES'), rowsOf(db, 'FROM t')];
    expect(await codeOf(session.query('COMMIT'))).toBe('CONFLICT');
    expect([rowsOf(session, 'SHOW TABLES'), rowsOf(session, 'FROM t')]).toEqual(before);
  });
});

describe('a slow statement', () => {
  /** Runs it while `other` runs at every turn of the event loop, and says how often that was. */
  async function beside(db, sql, other) {
    db.registerFunction('slowly', { args: ['INTEGER'], returns: 'INTEGER' }, (n) => {
      for (const end = performance.now() + 15; n <= 20 && performance.now() < end; );
      return n;
    });
    let isDone = false;
    const running = db.query(sql).finally(() => {
      isDone = true;
    });
    let turns = 0;
    for (; !isDone; await nextTurn()) other(turns++);
    await running;
    expect(turns).toBeGreaterThan(0);
    return turns;
  }

  test.each([
    ['DELETE FROM t WHERE slowly(n) = 10', 20],
    ['UPDATE t SET n = slowly(n) + 1 WHERE n < 100', 32],
    ['INSERT INTO t VALUES (1, 0), (3, 3) ON CONFLICT DO UPDATE SET n = slowly(n) + 1', 34],
    ['MERGE INTO t USING (SELECT 3 AS id) s USING (id) WHEN NOT MATCHED THEN INSERT VALUES (id, slowly(id))', 33],
    ['ALTER TABLE t ALTER n TYPE BIGINT USING slowly(n)', 30],
  ])('%s finishes beside appends and loses none', async (sql, sum) => {
    const db = accounts();
    const turns = await beside(db, sql, (turn) => db.append('t', [{ id: 100 + turn, n: 100 }]));
    expect(rowsOf(db, 'SELECT sum(n) FROM t')).toEqual([[sum + 100 * turns]]);
  });

  test('finishes beside updates of its own rows, and loses none', async () => {
    const db = accounts();
    const turns = await beside(db, 'UPDATE t SET n = n + slowly(id)', () => db.querySync('UPDATE t SET n = n + 1'));
    expect(rowsOf(db, 'SELECT sum(n) FROM t')).toEqual([[33 + 2 * turns]]);
  });

  test.each([
    ['a statement', (db, sql) => db.query(sql), ['no error', 22]],
    ['a commit', (db, sql) => db.transaction((tx) => tx.query(sql)), ['CONFLICT', 11]],
  ])('that was overtaken twice lets the event loop run, and makes %s wait', async (_, run, expected) => {
    const db = accounts();
    let other = null;
    await beside(db, 'UPDATE t SET n = n + slowly(id) WHERE id = 1', () => {
      if (engineOf(db).precedence) other ??= codeOf(run(db, 'UPDATE t SET n = n * 2 WHERE id = 1'));
      else if (!other) db.querySync('UPDATE t SET n = n + 1 WHERE id = 2');
    });
    expect([await other, ...rowsOf(db, 'SELECT n FROM t WHERE id = 1')[0]]).toEqual(expected);
  });

  test('that is an upsert updates a row which was appended meanwhile', async () => {
    const db = accounts();
    const sql = 'INSERT INTO t SELECT 3, slowly(id) FROM t WHERE id = 1 ON CONFLICT DO UPDATE SET n = n + excluded.n';
    await beside(db, sql, (turn) => turn === 0 && db.append('t', [{ id: 3, n: 30 }]));
    expect(rowsOf(db, 'SELECT n FROM t WHERE id = 3')).toEqual([[31]]);
  });
});

describe('a change', () => {
  test('shares the chunks and columns that it does not touch, and a lookup reads one row', () => {
    const db = new Database();
    db.querySync(
      `CREATE TABLE t (k VARCHAR PRIMARY KEY, n BIGINT); INSERT INTO t SELECT 'k' || range, range FROM range(70000)`,
    );
    const chunks = () => engineOf(db).catalog.snapshot().relation({ name: 't' }).chunks;
    const [first, last] = chunks();
    db.querySync("UPDATE t SET n = -1 WHERE k = 'k69999'");
    expect(chunks()[0]).toBe(first);
    expect(chunks().at(-1).columns[0].codes.buffer).toBe(last.columns[0].codes.buffer);
    expect(rowsOf(db, "EXPLAIN ANALYZE FROM t WHERE k = 'k5'").find(([line]) => /Scan/.test(line))[0]).toMatch(
      /actual 1 row/,
    );
  });

  test('of one number may widen its column, or bring or take away its only NULL', () => {
    const db = new Database();
    db.querySync('CREATE TABLE t (k INT PRIMARY KEY, n BIGINT); INSERT INTO t SELECT range, 1 FROM range(70000)');
    const totals = () =>
      db.querySync('SELECT sum(n * 1000), count(n), count(*) FILTER (n IS NULL) FROM t').textRows()[0];
    for (const value of [2n, 2n ** 31n - 1n, null, 2n ** 40n, -5n, 2n ** 53n + 1n, null, 3n]) {
      totals();
      db.querySync('UPDATE t SET n = ? WHERE k = 5', [value]);
      const expected = [(69_999n + (value ?? 0n)) * 1000n, value === null ? 69_999 : 70_000, Number(value === null)];
      expect(totals()).toEqual(expected.map(String));
    }
  });

  test("that fails does not leave the key's index at the size that it had reserved", () => {
    const db = accounts();
    expect(() => db.querySync('INSERT INTO t SELECT 1, 0 FROM range(100000)')).toThrow('Duplicate key');
    db.querySync('INSERT INTO t VALUES (3, 30)');
    expect(engineOf(db).memory.used).toBeLessThan(1000);
  });

  test('of every row works on a table that fills most of the memory', { tags: 'slow' }, () => {
    const db = new Database();
    db.querySync('CREATE TABLE t AS SELECT range AS i, range / 2 AS x FROM range(2400000)');
    db.querySync(`SET memory_limit = ${Math.round(engineOf(db).memory.used / 0.8)}`);
    db.querySync('UPDATE t SET x = x + 1; DELETE FROM t WHERE i % 2 = 1');
    expect(rowsOf(db, 'SELECT count(*), sum(x - i / 2) FROM t')).toEqual([[1_200_000, 1_200_000]]);
  });
});
