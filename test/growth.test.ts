import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test, vi } from 'vitest';
import { PairTest } from '../src/core/exec/operators/join/pairs.js';
import { Database } from '../src/node.js';

const table = (rows) => `CREATE TABLE t AS SELECT i, i % 3 AS g, 's' || lpad(i::VARCHAR, 6, '0') AS s,
  1500000000000000000 + i AS big, i * 0.5::DOUBLE AS x, [i // 10, i % 10] AS list, INTERVAL (i) SECOND AS span,
  nullif(i, i // 2 * 2) AS odd, nullif(i, i // 3 * 3) AS third FROM range(${rows}) r(i)`;

const JOINS = {
  'a band of ids past 2^53': 'JOIN t b ON b.big BETWEEN a.big AND a.big + 2',
  'a band of doubles': 'LEFT JOIN t b ON b.x > a.x AND b.x <= a.x + 1',
  'a band of texts': "JOIN t b ON b.s >= a.s AND b.s < a.s || 'z'",
  'a band of arrays': 'JOIN t b ON b.list >= a.list AND b.list <= [a.i // 10, 9]',
  'a band of intervals': 'JOIN t b ON b.span >= a.span AND b.span < a.span + INTERVAL 2 SECOND',
  'a band of timestamps': `JOIN t b ON TIMESTAMP '2020-01-01' + b.span
    BETWEEN TIMESTAMP '2020-01-01' + a.span AND TIMESTAMP '2020-01-01' + a.span + INTERVAL 3 SECOND`,
  'a band within large groups': 'FULL JOIN t b ON a.g = b.g AND b.odd > a.i AND b.odd < a.i + 10',
  'an OR of equalities': 'JOIN t b ON a.i = b.odd OR (a.s = b.s AND a.g = 1) OR a.big = b.big + 1',
  'an OR of equalities in an outer join': 'FULL JOIN t b ON a.odd = b.i OR a.third = b.i + 5',
  'EXISTS in a wide band': 'WHERE EXISTS (SELECT 1 FROM t b WHERE b.odd > a.i AND b.odd < a.i * 2)',
};

describe('a join tests only a few pairs for each row, and agrees with DuckDB', async () => {
  const ROWS = 3000;
  const db = new Database({ threads: 1 });
  const duck = await (await DuckDBInstance.create()).connect();
  db.querySync(table(ROWS));
  await duck.run(table(ROWS));

  function pairsTested(sql) {
    const tested = vi.spyOn(PairTest.prototype, 'apply');
    let pairs = 0;
    tested.mockImplementation(function (...args) {
      pairs += args[0].rows.length;
      return apply.apply(this, args);
    });
    const rows = db.querySync(sql).textRows();
    tested.mockRestore();
    return { rows, pairs };
  }
  const { apply } = PairTest.prototype;

  test.each(Object.entries(JOINS))('%s', async (_name, join) => {
    const sql = `SELECT count(*), sum(a.i)${join.startsWith('WHERE') ? '' : ', sum(b.i)'} FROM t a ${join}`;
    const { rows, pairs } = pairsTested(sql);
    expect(rows).toEqual((await duck.runAndReadAll(sql)).getRows().map((row) => row.map(String)));
    expect(pairs).toBeLessThan(20 * ROWS);
  });

  test('a bound that fails raises its error only if no other term rejects the pair', () => {
    const join = (bound) => `SELECT count(*) FROM t a JOIN t b ON b.i BETWEEN a.i AND a.i + 1 AND ${bound}`;
    const number = (side) => `CAST(CASE ${side}.i WHEN 7 THEN 'x' ELSE '5000' END AS INTEGER)`;
    for (const bound of [`b.i < ${number('a')}`, `a.i < ${number('b')}`]) {
      expect(() => db.querySync(join(bound))).toThrow(/'x'/);
      expect(db.querySync(join(`${bound} AND a.i + b.i > 100`)).textRows()).toEqual([['5898']]);
    }
  });

  test('NOT IN on two columns with NULLs', () => {
    const side = '(SELECT odd, third FROM t WHERE i % 6 > 0 AND i % 5 > 0)';
    const { rows, pairs } = pairsTested(
      `SELECT (odd, third) NOT IN ${side} AS found, count(*) FROM t GROUP BY 1 ORDER BY 1`,
    );
    const spelled =
      db.querySync(`SELECT NOT (SELECT CASE WHEN bool_or(a.odd + 0 * b.i = b.odd AND a.third + 0 * b.i = b.third) THEN TRUE
      WHEN bool_or((a.odd = b.odd AND a.third = b.third) IS NULL) THEN NULL ELSE FALSE END
      FROM t b WHERE b.i % 6 > 0 AND b.i % 5 > 0) AS found, count(*) FROM t a GROUP BY 1 ORDER BY 1`);
    expect(rows).toEqual(spelled.textRows());
    expect(rows.length).toBe(3);
    expect(pairs).toBeLessThan(20 * ROWS);
  });
});

describe('a filter on ranks keeps few rows of each partition before the window', () => {
  const db = new Database({ threads: 1, batchSize: 500 });
  db.querySync(table(3000));

  test.each([
    ['row_number()', 'i DESC', 2],
    ['row_number()', 'i * 7919 % 1000, i', 3],
    ['row_number()', 'odd NULLS FIRST', 2],
    ['rank()', 'i % 500', 1],
    ['rank()', 'big DESC', 5],
    ['row_number()', 'span', 1],
    ['row_number()', 's DESC', 1],
  ])('%s by %s up to %i', (call, order, count) => {
    const ranked = `SELECT i, ${call} OVER (PARTITION BY g ORDER BY ${order}) AS r FROM t`;
    const rowsWhere = (test) => db.querySync(`FROM (${ranked}) WHERE ${test} ORDER BY i`).arrays();
    expect(rowsWhere(`r <= ${count}`)).toEqual(rowsWhere(`r * 1.0::DOUBLE <= ${count}`));
    expect(db.querySync(`EXPLAIN FROM (${ranked}) WHERE r <= ${count}`).textRows().join()).toContain(
      `TopN ${count} of each`,
    );
  });
});

describe('EXPLAIN', () => {
  const db = new Database({ threads: 2 });
  db.querySync(table(100));
  db.registerFunction('mine', { args: ['BIGINT'], returns: 'BOOLEAN' }, () => true);
  const lines = (sql) => db.querySync(sql).textRows().flat();
  const pipelines = (sql) => lines(`EXPLAIN ${sql}`).filter((line) => line.startsWith('Pipeline'));

  test('lists pipelines, join methods, exchanges and run-time filters', () => {
    expect(pipelines('SELECT a.g, count(*) FROM t a JOIN t b ON a.i = b.odd GROUP BY 1')).toEqual([
      'Pipeline 1: TableScan t → Filter → JoinBuild',
      'Pipeline 2: TableScan t → Filter with run-time filters on i → HashJoin against 1 → partial GroupBy → ReduceSink, exchange by hash',
      'Pipeline 3: GroupBy of 2 → Result',
    ]);
    expect(pipelines('FROM t a JOIN t b ON a.s < b.s').join()).toContain('RangeJoin');
    expect(pipelines('FROM t a JOIN t b ON a.i + b.i = 7').join()).toContain('NestedLoopJoin');
  });

  test("says that a user's function keeps a pipeline on the calling thread", () => {
    expect(pipelines('FROM t WHERE mine(i)')).toEqual([
      expect.stringContaining('on the calling thread: it calls mine'),
    ]);
  });

  test('runs a statement that writes only with ANALYZE', () => {
    expect(pipelines('CREATE TABLE u AS FROM t WHERE i < 7').at(-1)).toMatch(/→ Table$/);
    expect(lines('SHOW TABLES')).not.toContain('u');
    expect(lines('EXPLAIN ANALYZE CREATE TABLE u AS FROM t WHERE i < 7').join()).toContain('actual 7 rows');
    expect(lines('EXPLAIN ANALYZE INSERT INTO u FROM t WHERE i < 3').join()).toContain('actual 3 rows');
    expect(lines('SELECT count(*) FROM u')).toEqual(['10']);
    expect(() => db.querySync('EXPLAIN DROP TABLE u')).toThrow(/EXPLAIN takes a query/);
  });
});

test("a semi join's match drops the errors of its row's other pairs, however many there are", () => {
  const db = new Database();
  db.querySync(`CREATE TABLE l AS SELECT 1 AS i, 1 AS k;
    CREATE TABLE r AS SELECT 1 AS k, n, if(n = 9000, '5', 'x') AS s FROM range(20000) t(n)`);
  const sql = (test) => `SELECT i FROM l SEMI JOIN r ON l.k = r.k AND ${test} AND i < CAST(s AS INT)`;
  expect(db.querySync(sql('n > 100')).arrays()).toEqual([[1]]);
  expect(() => db.querySync(sql('n > 9000'))).toThrow(/Cannot convert 'x'/);
});
