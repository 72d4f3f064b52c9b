import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Database } from '../src/node.js';

const oneOf = fc.constantFrom;
const orNull = (values) => fc.option(values, { nil: 'NULL', freq: 6 });
const quoted = (...texts) => oneOf(...texts.map((text) => `'${text}'`));

/** Each column's type, and its values as SQL. */
const COLUMNS = {
  part: ['INTEGER', fc.nat(2)],
  near: ['INTEGER', fc.nat(40)],
  wide: ['INTEGER', fc.integer({ min: -2e9, max: 2e9 })],
  big: ['BIGINT', oneOf('9007199254740991', '9007199254740992', '9007199254740993', '-9007199254740993', '3', '-1')],
  huge: ['DECIMAL(38,0)', oneOf(`1${'0'.repeat(33)}`, `1${'0'.repeat(32)}1`, `-1${'0'.repeat(32)}1`, '7')],
  money: ['DECIMAL(9,2)', fc.integer({ min: -999, max: 999 }).map((cents) => (cents / 100).toFixed(2))],
  odd: ['DOUBLE', quoted('NaN', 'Infinity', '-Infinity', '-0.0', '0', '1', '1.0000000000000002', '-1e-300', '-2.5')],
  word: [
    'VARCHAR',
    fc.string({ unit: oneOf('a', 'b', 'aaaaaa', '～', '😀'), maxLength: 4 }).map((text) => `'${text}'`),
  ],
  flag: ['BOOLEAN', fc.boolean()],
  span: ['INTERVAL', quoted('1 month', '30 days', '29 days', '-2 hours')],
  list: ['INTEGER[]', oneOf('[]', '[1]', '[1, NULL]', '[1, 2]', '[2]')],
};
const ROW_COUNT = 400;

let oracle: DuckDBConnection;
const db = new Database({ batchSize: 64 });

beforeAll(async () => {
  oracle = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  const columns = Object.entries(COLUMNS);
  const row = fc.tuple(
    ...columns.map(([, [type, values]]) => orNull(values).map((value) => `CAST(${value} AS ${type})`)),
  );
  const rows = fc.sample(row, { seed: 1, numRuns: ROW_COUNT, unbiased: true }).map((cells, id) => `(${id}, ${cells})`);
  const script = `CREATE TABLE t (id INTEGER, ${columns.map(([name, [type]]) => `${name} ${type}`)});
    INSERT INTO t VALUES ${rows}`;
  await oracle.run(script);
  await db.query(script);
});

afterAll(async () => {
  oracle.closeSync();
  await db.close();
});

/** Fractions may differ in their last digits; everything else must be the same text. */
function agree(actual, expected) {
  if (actual === expected) return true;
  if (actual === null || expected === null) return false;
  if (expected.endsWith('inf')) return actual === expected.replace('inf', 'Infinity');
  if (expected.endsWith('nan')) return actual === 'NaN';
  return /[.e]/.test(expected) && Math.abs(actual - expected) <= 1e-9 * Math.max(1, Math.abs(expected));
}

async function expectSameColumn(expression, rest) {
  const sql = `SELECT CAST(${expression} AS VARCHAR) FROM t ${rest}`;
  const expected = (await oracle.runAndReadAll(sql)).getRows().map(([cell]) => cell);
  const actual = (await db.query(sql))
    .textRows()
    .map(([cell], row) => (agree(cell, expected[row]) ? expected[row] : cell));
  expect(actual, sql).toEqual(expected);
}

function check(arbitrary, numRuns, predicate) {
  return fc.assert(fc.asyncProperty(arbitrary, predicate), { seed: 7, numRuns, unbiased: true, endOnFailure: true });
}

const joined = (...parts) => fc.tuple(...parts).map((words) => words.join(' '));
const direction = oneOf('', 'DESC', 'NULLS FIRST', 'DESC NULLS FIRST');
const sortKey = joined(oneOf(...Object.keys(COLUMNS)), direction);
const partition = oneOf('', '', 'PARTITION BY part', 'PARTITION BY flag, odd');

test('ORDER BY agrees with DuckDB', () =>
  check(fc.array(sortKey, { minLength: 1, maxLength: 3 }), 60, (keys) =>
    expectSameColumn('id', `ORDER BY ${keys}, id`),
  ));

test('a sort that is long enough to pause is in order and loses no row', { tags: 'slow' }, async () => {
  const size = 200_000;
  const sql = `SELECT i, i * 7919 % 3 AS few, CASE WHEN i % 9 = 0 THEN i * i ELSE i * 7919 % 100003 END AS skewed
    FROM range(${size}) t(i)`;
  const rows = (await db.query(sql)).arrays();
  const expected = rows.sort((left, right) => left[1] - right[1] || right[2] - left[2] || left[0] - right[0]);
  const actual = (await db.query(`${sql} ORDER BY few, skewed DESC, i`)).arrays();
  expect(actual.length).toBe(size);
  expect(actual.findIndex(([i], position) => i !== expected[position][0])).toBe(-1);
});

const aggregate = oneOf(
  ...['count(*)', 'count(word)', 'sum(wide)', 'sum(big)', 'sum(huge)', 'sum(money)', 'avg(big)', 'avg(money)'],
  ...[
    'min(odd)',
    'max(odd)',
    'min(word)',
    'max(big)',
    'max(list)',
    'bool_or(flag)',
    'bit_xor(big)',
    'arg_max(word, id)',
  ],
  ...['var_pop(near)', 'stddev(money)', 'covar_samp(near, money)', 'regr_avgx(near, money)', 'regr_syy(near, money)'],
  ...['median(near)', 'median(money)', 'median(word)', 'quantile_cont(wide, 0.3)', 'quantile_disc(big, [0.1, 0.7])'],
  ...['count(DISTINCT near)', 'count(DISTINCT word)', 'sum(DISTINCT near)', 'median(DISTINCT near)'],
);
const filtered = joined(aggregate, oneOf('', '', 'FILTER (WHERE flag)'));

test('grouped aggregates agree with DuckDB', () =>
  check(
    fc.tuple(filtered, oneOf('', 'GROUP BY part ORDER BY part', 'GROUP BY word ORDER BY word')),
    150,
    ([call, rest]) => expectSameColumn(call, rest),
  ));

const offset = oneOf('0', '2', '15', '90', '(id * 37 % 101)');
const extent = fc.oneof(
  joined(oneOf('BETWEEN'), offset, oneOf('PRECEDING AND'), offset, oneOf('PRECEDING', 'FOLLOWING', 'FOLLOWING')),
  joined(oneOf('BETWEEN'), offset, oneOf('FOLLOWING AND'), oneOf('30 FOLLOWING', 'UNBOUNDED FOLLOWING')),
  joined(oneOf('BETWEEN UNBOUNDED PRECEDING AND'), oneOf('2 PRECEDING', 'CURRENT ROW', 'UNBOUNDED FOLLOWING')),
  joined(oneOf('BETWEEN CURRENT ROW AND'), oneOf('CURRENT ROW', '15 FOLLOWING', 'UNBOUNDED FOLLOWING')),
);
const rowsWindow = joined(partition, oneOf('ORDER BY'), sortKey, oneOf(', id ROWS'), extent);
const peersWindow = joined(
  partition,
  oneOf('ORDER BY near', 'ORDER BY money'),
  direction,
  oneOf('RANGE', 'GROUPS'),
  extent,
);

test('aggregates over frames agree with DuckDB', { tags: 'slow' }, () =>
  check(fc.tuple(filtered, fc.oneof(rowsWindow, peersWindow)), 150, ([call, window]) =>
    expectSameColumn(`${call} OVER (${window})`, 'ORDER BY id'),
  ),
);

const positional = oneOf(
  ...['row_number()', 'ntile(7)', 'lag(word)', 'lead(big, 3, wide)', 'lag(near, id % 5 - 2 IGNORE NULLS)'],
  ...['first_value(list)', 'last_value(word IGNORE NULLS)', 'nth_value(money, 3)', 'nth_value(big, 2 IGNORE NULLS)'],
  ...['list(near)', "string_agg(word, '-')", 'any_value(near)', 'first(word)', 'last(word)'],
);

test('functions of row order agree with DuckDB', { tags: 'slow' }, () =>
  check(fc.tuple(positional, rowsWindow), 80, ([call, window]) =>
    expectSameColumn(`${call} OVER (${window})`, 'ORDER BY id'),
  ),
);

test('ranks agree with DuckDB', () =>
  check(fc.tuple(oneOf('rank', 'dense_rank', 'percent_rank', 'cume_dist'), partition, sortKey), 60, ([name, by, key]) =>
    expectSameColumn(`${name}() OVER (${by} ORDER BY ${key})`, 'ORDER BY id'),
  ));
