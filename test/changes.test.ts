// Random changes, transactions and rollbacks, run on Skep and on DuckDB. CHANGE_SEEDS=20 runs more, on large tables too.
import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { engineOf } from '../src/core/session/database.js';
import { Database } from '../src/node.js';
import { Random } from './fuzz/random.js';

const SEEDS = Number(process.env.CHANGE_SEEDS ?? 1);
const STEPS = 120;

/** Each key type, as a function of a whole number. */
const KEYS = [
  ['INTEGER', (n) => n],
  ['VARCHAR', (n) => `'key ' || (${n})`],
  ['BIGINT', (n) => `9007199254740000 + (${n})`],
  ['DATE', (n) => `DATE '1700-01-01' + (${n})::INTEGER`],
  ['DECIMAL(12, 1)', (n) => `(${n}) * 0.5`],
];

/** Makes statements for the table `t`, whose keys are those of the numbers below about `size`. */
function statements(random, size, keyOf) {
  const number = () => random.between(0, Math.ceil(size * 1.2));
  const span = () => {
    const from = number();
    return [from, from + random.pick([1, 1, 3, 20, size >> 2])];
  };
  const rows = () => {
    const salt = random.between(1, 9);
    return `SELECT ${keyOf('i')} AS k, i AS n, nullif(i % 7, ${salt}) AS v, 'tag ' || (i * ${salt}) % 11 AS tag,
      'text ' || i * ${salt} AS body, [i % 3, ${salt}] AS list FROM range(${span()}) r (i)`;
  };
  const where = () =>
    random.oneOf(
      [4, () => `t.k = ${keyOf(number())}`],
      [1, () => `t.k IN (${random.several(2, 4, () => keyOf(number()))})`],
      [2, () => `t.n BETWEEN ${span().join(' AND ')}`],
      [1, () => `t.n % ${random.between(3, 5000)} = 1`],
      [1, () => `t.v IS NULL AND t.tag = 'tag ${random.between(0, 11)}'`],
    );
  const settings = () =>
    random
      .shuffled([
        `v = ${random.pick(['t.v + 1', 'NULL', 't.n + 3000000000', 't.n'])}`,
        `tag = ${random.pick(["'tag 1'", 'NULL', "'fresh ' || t.n % 3"])}`,
        `body = ${random.pick(["t.body || '!'", "''", 'NULL'])}`,
        `list = ${random.pick(['[t.n]', '[]', 'NULL'])}`,
      ])
      .slice(0, random.between(1, 3));
  return () =>
    random.oneOf(
      [4, () => `UPDATE t SET ${settings()} WHERE ${where()}`],
      [1, () => `UPDATE t SET k = ${keyOf(number())} WHERE k = ${keyOf(number())}`],
      [3, () => `DELETE FROM t WHERE ${where()}`],
      [2, () => `INSERT INTO t ${rows()}`],
      [2, () => `INSERT OR ${random.pick(['IGNORE', 'REPLACE'])} INTO t ${rows()}`],
      [2, () => `INSERT INTO t ${rows()} ON CONFLICT (k) DO UPDATE SET v = t.v + excluded.v WHERE excluded.n % 4 > 0`],
      [1, () => `UPDATE t SET ${settings()} FROM (${rows()}) s WHERE t.k = s.k AND s.v > 1`],
      [1, () => `DELETE FROM t USING (${rows()}) s WHERE t.n % ${size} = s.n`],
      [
        2,
        () => `MERGE INTO t USING (${rows()}) s ON t.k = s.k WHEN MATCHED AND s.v < 2 THEN DELETE
          WHEN MATCHED THEN UPDATE SET ${settings()} WHEN NOT MATCHED AND s.v > 0 THEN INSERT *
          ${random.chance(0.3) ? 'WHEN NOT MATCHED BY SOURCE AND t.n % 97 = 0 THEN UPDATE SET tag = NULL' : ''}`,
      ],
    );
}

/** Sums that tie each cell to its row. A table of many chunks takes too long to compare row by row. */
const SUMMARY = `SELECT count(*), count(DISTINCT k), min(k), max(k), ${[
  'v % 1009',
  "length(tag) + ascii(tag[-1]) + ascii(tag || '')",
  'length(body) + ascii(body[-1])',
  'len(list) + coalesce(list[1], 5)',
].map((cell) => `sum((${cell}) * (n % 1013 + 1))`)} FROM t`;

async function compare(seed, size) {
  const random = new Random(seed);
  const [type, keyOf] = KEYS[seed % KEYS.length];
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const duck = await instance.connect();
  const db = new Database();
  // Another session's rows make each COMMIT replay the transaction on a table that has moved on.
  const others = { duck: await instance.connect(), db: db.session() };
  const failure = (error) => (/constraint/i.test(error.message) ? 'constraint' : error.message);
  const both = async (sql, on = { duck, db }) => {
    const expected = await on.duck
      .runAndReadAll(sql)
      .then((read) => read.getRows().map((row) => row.map((cell) => cell?.toString() ?? null)), failure);
    const actual = await on.db.query(sql).then((result) => result.textRows(), failure);
    expect(actual, `seed ${seed}: ${sql}`).toEqual(expected);
    return actual;
  };
  await both(`CREATE TABLE t (k ${type} PRIMARY KEY, n BIGINT, v BIGINT, tag VARCHAR, body VARCHAR, list BIGINT[])`);
  await both(
    `INSERT INTO t SELECT ${keyOf('i')}, i, i % 5, 'tag ' || i % 11, 'text ' || i, [i] FROM range(${size}) r (i)`,
  );
  const nextChange = statements(random, size, keyOf);
  let isOpen = false;
  for (let step = 0; step < STEPS; step++) {
    let ending = isOpen && random.chance(0.25) && random.pick(['COMMIT', 'COMMIT', 'ROLLBACK']);
    if (!isOpen && random.chance(0.2)) {
      // DuckDB takes its snapshot at the first read.
      await both('BEGIN; SELECT count(*) FROM t');
      isOpen = true;
    } else if (isOpen && random.chance(0.2)) {
      await both(`INSERT INTO t (k, n) VALUES (${keyOf(2 * size + step)}, ${step})`, others);
    } else if (!ending && (await both(nextChange())) === 'constraint' && isOpen) ending = 'ROLLBACK';
    if (ending) {
      await both(ending);
      isOpen = false;
    }
    await both(size < 1000 ? 'SELECT * EXCLUDE (list), len(list), list[1] FROM t ORDER BY k' : SUMMARY);
    await both(`SELECT n, body FROM t WHERE k = ${keyOf(random.between(0, size))}`);
  }
  await db.close();
  instance.closeSync();
}

test.each(Array.from({ length: SEEDS }, (_, index) => index + 1))(
  'the tables agree with DuckDB after each step of seed %i',
  (seed) => compare(seed, [140_000, 60, 9000][seed % 3]),
  600_000,
);

test.each([
  'UPDATE t SET list = NULL',
  'ALTER TABLE t DROP COLUMN list',
  'DELETE FROM t WHERE id % 65536 >= 4096',
  'BEGIN; DELETE FROM t WHERE id = 9; ROLLBACK; DELETE FROM t WHERE id % 65536 >= 4096',
])('%s frees the memory of chunks that a small change has sliced', async (change) => {
  const db = new Database({ threads: 1 });
  await db.query(`CREATE TABLE t AS SELECT i AS id, 0 AS k, [i, i, i, i, i, i, i, i] AS list FROM range(131072) r (i);
    UPDATE t SET k = 1 WHERE id IN (5, 70000)`);
  const bytes = () => engineOf(db).catalog.snapshot().bytes;
  const before = bytes();
  await db.query(change);
  expect(bytes()).toBeLessThan(before / 3);
  expect((await db.query('SELECT id FROM t WHERE k = 1 AND id < 65536')).arrays()).toEqual([[5]]);
});
