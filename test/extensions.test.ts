import { isDeepStrictEqual } from 'node:util';
import { describe, expect, test } from 'vitest';
import { optimize } from '../src/core/optimizer/optimizer.js';
import { defineRule } from '../src/core/optimizer/rule.js';
import { Database as CoreDatabase } from '../src/core/session/database.js';
import { INTEGER, VARCHAR } from '../src/core/types/sql-type.js';
import { chunkOfRows } from '../src/core/vector/builder.js';
import { Database } from '../src/node.js';
import { readRecords, sltFiles } from './slt.js';

const rowsOf = async (db, sql) => (await db.query(sql)).arrays();

describe('the core alone', () => {
  test('runs a join with a filter and a GROUP BY on registered arrays', async () => {
    const db = new CoreDatabase();
    db.register('orders', { item: [1, 2, 1, 3, 2], quantity: Int32Array.of(5, 1, 7, 4, 3) });
    db.register('items', [
      { id: 1, name: 'wax' },
      { id: 2, name: 'honey' },
    ]);
    const sql = `SELECT name, count(*), sum(quantity) FROM orders JOIN items ON item = id
      WHERE quantity > 2 GROUP BY name ORDER BY name`;
    expect(await rowsOf(db, sql)).toEqual([
      ['honey', 1, 3],
      ['wax', 2, 12],
    ]);
  });

  test.each([
    ["SELECT upper('a')", 'Unknown function'],
    ["FROM read_csv('a.csv')", 'read_csv'],
    ["SET dialect = 'hive'; SELECT 1", 'needs an extension'],
  ])('refuses %s', async (sql, message) => {
    await expect(new CoreDatabase().query(sql)).rejects.toMatchObject({
      name: 'SkepError',
      message: expect.stringContaining(message),
    });
  });
});

describe('db.use', () => {
  /** The first letters of the alphabet and their numbers. Each scan notes the columns that it was asked for. */
  function* openLetters(count: number, scans: number[][] = []) {
    const columns = [
      { name: 'n', type: INTEGER },
      { name: 'letter', type: VARCHAR },
    ];
    const rows = Array.from({ length: count }, (_, index) => [index + 1, String.fromCharCode(97 + index)]);
    yield;
    return {
      name: 'letters',
      columns,
      rowCount: count,
      *scan({ columns: wanted }) {
        scans.push(wanted);
        yield chunkOfRows(
          wanted.map((position) => columns[position].type),
          rows.map((row) => wanted.map((position) => row[position])),
        );
      },
    };
  }

  test('adds a table provider to one database, which is asked only for the columns that are read', async () => {
    const scans = [];
    const db = new CoreDatabase().use({
      name: 'alphabet',
      resolveTable: (name) => (name === 'letters' ? openLetters(26, scans) : undefined),
    });
    expect(await rowsOf(db, "SELECT letter FROM letters WHERE letter > 'x'")).toEqual([['y'], ['z']]);
    expect(scans).toEqual([[1]]);
    await expect(db.query('FROM digits')).rejects.toMatchObject({ code: 'NAME' });
    await expect(new CoreDatabase().query('FROM letters')).rejects.toMatchObject({ code: 'NAME' });
  });

  test('adds a table function, which gets its arguments and options as values', async () => {
    const db = new CoreDatabase().use({
      name: 'alphabet',
      tableFunctions: { letters: ([count], options) => openLetters(count + (options.get('more') ?? 0)) },
    });
    const sql = 'SELECT a.letter, b.n FROM letters(1 + 1) a RIGHT JOIN letters(2, more = 1) b USING (n) ORDER BY 2';
    expect(await rowsOf(db, sql)).toEqual([
      ['a', 1],
      ['b', 2],
      [null, 3],
    ]);
  });

  test('adds a rule, which is listed, explained and switched off like any other', async () => {
    const CapLimits = defineRule({
      name: 'CapLimits',
      description: 'Lowers every LIMIT to 2.',
      pattern: ['sortLimit'],
      matches: ([{ fetch }]) => fetch > 2,
      onMatch: ([limit]) => ({ ...limit, fetch: 2 }),
    });
    const db = new CoreDatabase().use({ name: 'cap', rules: [CapLimits] });
    const sql = 'FROM range(10) LIMIT 5';
    expect((await db.query(sql)).rowCount).toBe(2);
    expect(String(await rowsOf(db, 'SHOW RULES'))).toContain('CapLimits');
    expect(String(await rowsOf(db, `EXPLAIN RULES ${sql}`))).toContain('CapLimits');
    expect((await db.query(`SET disabled_rules = 'CapLimits'; ${sql}`)).rowCount).toBe(5);
  });
});

test('the optimized plan of every .slt query survives structuredClone', async () => {
  let checked = 0;
  for (const file of sltFiles()) {
    const plans = [];
    // Giving no rows leaves the query to the engine.
    const db = new Database({ threads: 1 }).use({
      name: 'plan collector',
      runQuery: (query, context) => void plans.push(optimize(query, context)),
    });
    for (const { kind, sql, place } of readRecords(file)) {
      if (kind !== 'error') await db.query(sql);
      for (const plan of plans.splice(0)) {
        // A function cannot be cloned, and a class's instance comes back without its prototype.
        expect(isDeepStrictEqual(structuredClone(plan), plan), place).toBe(true);
        checked++;
      }
    }
  }
  expect(checked).toBeGreaterThan(400);
});
