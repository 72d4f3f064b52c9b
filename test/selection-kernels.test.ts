import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Database } from '../src/node.js';

// A filter's first term and a search in long batches run in WebAssembly, where there is any.

afterEach(() => vi.unstubAllGlobals());

async function withoutWebAssembly(): Promise<Database> {
  vi.resetModules();
  vi.stubGlobal('WebAssembly', undefined);
  return new (await import('../src/node.js')).Database({ threads: 1 });
}

const ROWS = 1003;
const COLUMNS = {
  INTEGER: [-(2 ** 31), -7, -1, 0, 1, 7, 2 ** 31 - 1],
  BIGINT: [-(2 ** 40), -1, 0, 2 ** 31, 2 ** 40],
  INT8: [-(2n ** 63n), -(2n ** 32n), -1n, 2n ** 31n, 2n ** 60n, 2n ** 60n + 2n ** 31n, 2n ** 63n - 1n],
  DOUBLE: [Number.NEGATIVE_INFINITY, -0.5, -0, 0, 0.5, Number.POSITIVE_INFINITY, Number.NaN],
};
const compare = (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? Number.isNaN(a) - Number.isNaN(b) : (a > b) - (a < b));
const OPERATORS = { '=': [0], '<>': [-1, 1], '<': [-1], '<=': [-1, 0], '>': [1], '>=': [0, 1] };

const textOf = (alphabet, maxLength) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength, size: 'max' });

describe.each([
  ['with WebAssembly', async () => new Database({ threads: 1 })],
  ['without WebAssembly', withoutWebAssembly],
])('%s', (_, open) => {
  async function tableOf(type, values) {
    const db = await open();
    db.register('given', { id: values.map((_, id) => id), text: values.map((value) => value?.toString() ?? null) });
    await db.query(`CREATE TABLE t AS SELECT id, CAST(text AS ${type}) AS x FROM given`);
    await db.query("SET predicate_order = 'written'");
    return (where, holds) =>
      expect(db.querySync(`SELECT id FROM t WHERE ${where}`).arrays().flat(), where).toEqual(
        values.flatMap((value, id) => (holds(value) ? id : [])),
      );
  }

  test.each(Object.entries(COLUMNS))('a comparison with a constant keeps the right rows: %s', async (type, ends) => {
    const values = fc.sample(fc.constantFrom(null, ...ends), { seed: 1, numRuns: ROWS });
    const check = await tableOf(type, values);
    const literal = (end) => `CAST('${end}' AS ${type})`;
    check('x IS NULL', (value) => value === null);
    check('x IS NOT NULL', (value) => value !== null);
    for (const end of ends) {
      for (const [operator, orders] of Object.entries(OPERATORS))
        check(`x ${operator} ${literal(end)}`, (value) => value !== null && orders.includes(compare(value, end)));
      const isBetween = (value) => value !== null && compare(value, ends[1]) >= 0 && compare(value, end) <= 0;
      check(`x BETWEEN ${literal(ends[1])} AND ${literal(end)}`, isBetween);
    }
  });

  test.each(['INTEGER', 'BIGINT', 'DECIMAL(15, 0)'])('BETWEEN on the rows that a term has left: %s', async (type) => {
    const ends = COLUMNS.INTEGER;
    const values = fc.sample(fc.constantFrom(null, ...ends), { seed: 5, numRuns: ROWS });
    const check = await tableOf(type, values);
    for (const low of [-(2 ** 32), ...ends])
      for (const high of [...ends, 2 ** 32]) {
        const isBetween = (value) => value !== null && value >= low && value <= high;
        check(`x <> 1 AND x BETWEEN ${low} AND ${high}`, (value) => value !== 1 && isBetween(value));
      }
  });

  test('a constant beyond the lane of a narrow column', async () => {
    const check = await tableOf('BIGINT', fc.sample(fc.integer({ min: -3, max: 3 }), { seed: 2, numRuns: ROWS }));
    check('x < 4294967296', () => true);
    check('x BETWEEN 1 AND 4294967298', (value) => value >= 1);
  });

  test('LIKE finds no match that spans two rows', async () => {
    const texts = fc.sample(fc.option(textOf('aaabé', 40)), { seed: 3, numRuns: ROWS });
    const check = await tableOf('VARCHAR', texts);
    const long = texts.filter((text) => text?.length > 30).map((text) => `%${text.slice(3, 23)}%`);
    const many = `%${'a%'.repeat(9)}b%`;
    const patterns = [...fc.sample(textOf('aaabbé%%_', 9), { seed: 4, numRuns: 60 }), ...long.slice(0, 3), many];
    for (const pattern of [...patterns, ...patterns.map((inner) => `%${inner}%`)]) {
      const expression = new RegExp(`^${pattern.replace(/%+/g, '.*').replaceAll('_', '.')}$`, 'u');
      check(`x LIKE '${pattern}'`, (text) => text !== null && expression.test(text));
    }
  });
});

describe('rows that a filter holds back to fill a batch', () => {
  const db = new Database({ threads: 1 });
  db.querySync(`CREATE TABLE t AS SELECT i, i % 100 AS k, [i, NULL] AS list, {'text': 'v' || i} AS nested,
    CASE WHEN i = 60000 THEN 'bad' ELSE CAST(i % 100 AS VARCHAR) END AS number FROM range(70000) r (i)`);

  test('keep their order and their values, among rows that are not held', () => {
    const sql = 'SELECT i, list, nested.text FROM t WHERE k = 7 OR i BETWEEN 30000 AND 34000';
    const kept = Array.from({ length: 70_000 }, (_, i) => i).filter((i) => i % 100 === 7 || (i >= 30000 && i <= 34000));
    expect(db.querySync(sql).arrays()).toEqual(kept.map((i) => [i, [i, null], `v${i}`]));
  });

  test('come before the failure of a later row', () => {
    const sql = 'SELECT i FROM t WHERE CAST(number AS INTEGER) = 7';
    expect(db.querySync(`${sql} LIMIT 570`).rowCount).toBe(570);
    expect(() => db.querySync(sql)).toThrow('bad');
  });
});

describe('grouping', () => {
  const db = new Database({ threads: 1, batchSize: 100 });

  test("a table's texts equal the same texts from elsewhere", () => {
    db.querySync(`CREATE TABLE a AS SELECT nullif('k' || i % 50, 'k7') AS s FROM range(1000) r (i);
      CREATE TABLE b AS SELECT 'k' || (99 - i % 75) AS s FROM range(1500) r (i)`);
    for (const other of ['b', "(SELECT 'k' || (99 - i % 75) AS s FROM range(1500) r (i))"]) {
      const sql = `SELECT n, count(*) FROM (SELECT count(*) AS n
        FROM (FROM a UNION ALL FROM ${other} UNION ALL FROM a) GROUP BY s) GROUP BY n ORDER BY n`;
      expect(db.querySync(sql).arrays().join(' ')).toBe('20,50 40,25 60,25');
    }
    expect(db.querySync('FROM b INTERSECT FROM a').rowCount).toBe(25);
  });

  test('pairs of keys that are at first too few for a grid, then enough, and then too many', () => {
    const sql = `SELECT count(*), min(n), max(n) FROM (SELECT count(*) AS n FROM (
        SELECT i % 64 AS a, i % 63 AS b FROM range(8064) r (i)
        UNION ALL SELECT 64 + i % 1000, i % 1000 FROM range(3000) r (i)
        UNION ALL SELECT i % 64, i % 63 FROM range(4032) r (i)) GROUP BY a, b)`;
    expect(db.querySync(sql).arrays()).toEqual([[5032, 3, 3]]);
  });
});
