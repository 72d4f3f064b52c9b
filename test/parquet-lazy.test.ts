import { readFileSync } from 'node:fs';
import { MessagePort } from 'node:worker_threads';
import fc from 'fast-check';
import { parquetMetadata } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test, vi } from 'vitest';
import { engineOf } from '../src/core/session/database.js';
import { Database } from '../src/node.js';
import { workspace } from './columnar-support.js';

const { db, path, rows, save } = workspace();

const optional = (name, more) => ({ name, repetition_type: 'OPTIONAL', ...more });
const TEXT = { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
const listOf = (name, ...element) => [
  optional(name, { converted_type: 'LIST', num_children: 1 }),
  { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
  ...element,
];

const COLUMNS = {
  id: [{ name: 'id', repetition_type: 'REQUIRED', type: 'INT32' }],
  big: [optional('big', { type: 'INT64' })],
  ratio: [optional('ratio', { type: 'DOUBLE' })],
  word: [optional('word', TEXT)],
  grid: listOf('grid', ...listOf('element', optional('element', { type: 'INT32' }))),
  item: [
    optional('item', { num_children: 3 }),
    optional('size', { type: 'INT32' }),
    ...listOf('tags', optional('element', TEXT)),
    optional('maker', { num_children: 2 }),
    optional('name', TEXT),
    optional('year', { type: 'INT32' }),
  ],
};
const TYPES = `id INTEGER, big BIGINT, ratio DOUBLE, word VARCHAR, grid INTEGER[][],
  item STRUCT(size INTEGER, tags VARCHAR[], maker STRUCT(name VARCHAR, year INTEGER))`;

function parquetOf(records, { columnIndex = true, ...options }) {
  const names = Object.keys(COLUMNS);
  const schema = [{ name: 'root', num_children: names.length }, ...Object.values(COLUMNS).flat()];
  const columnData = names.map((name) => ({
    name,
    data: records.map((record) => record[name] ?? null),
    columnIndex: columnIndex && COLUMNS[name].length === 1,
  }));
  return new Uint8Array(parquetWriteBuffer({ schema, columnData, ...options }));
}

function literal(value) {
  if (value === null) return 'NULL';
  if (Array.isArray(value)) return `[${value.map(literal)}]`;
  if (typeof value === 'object') return `{${Object.entries(value).map(([key, item]) => `${key}: ${literal(item)}`)}}`;
  if (Number.isNaN(value)) return "'NaN'::DOUBLE";
  return typeof value === 'string' ? `'${value}'` : String(value);
}

const orNull = (values) => fc.option(values, { freq: 4 });
const small = fc.integer({ min: 0, max: 60 });
// Neighbours here round to one double.
const big = fc.oneof(fc.bigInt(-3n, 3n), fc.bigInt(2n ** 62n - 700n, 2n ** 62n + 700n));
const ratio = fc.constantFrom(-1.5, 0.25, 7, Number.NaN);
// The last two are in one order as UTF-8, and in the other as UTF-16.
const word = fc.array(fc.constantFrom('a', 'b', 'é', '\uffee', '😀'), { maxLength: 4 }).map((parts) => parts.join(''));
const few = (values) => orNull(fc.array(values, { maxLength: 3 }));
const record = fc.record({
  big: orNull(big),
  ratio: orNull(ratio),
  word: orNull(word),
  grid: few(few(orNull(small))),
  item: orNull(
    fc.record({
      size: orNull(small),
      tags: few(orNull(word)),
      maker: orNull(fc.record({ name: orNull(word), year: orNull(small) })),
    }),
  ),
});

const testsOf = (column, values) =>
  fc
    .tuple(fc.constantFrom('=', '<', '<=', '>', '>=', '<>', 'BETWEEN', 'IN', 'IS'), values, values)
    .map(([operator, first, second]) => {
      if (operator === 'BETWEEN') return `${column} BETWEEN ${literal(first)} AND ${literal(second)}`;
      if (operator === 'IN') return `${column} IN (${literal(first)}, ${literal(second)})`;
      return `${column} ${operator} ${operator === 'IS' ? 'NULL' : literal(first)}`;
    });
const term = fc.oneof(
  testsOf('id', small),
  testsOf('big', big),
  testsOf('ratio', ratio),
  testsOf('word', word),
  testsOf('word', word),
  testsOf('item.maker.year', small),
  testsOf('len(grid)', fc.nat(3)),
  word.map((part) => `word LIKE '%${part}%'`),
);
const joined = fc.tuple(term, fc.constantFrom('AND', 'OR', 'AND NOT'), term).map((parts) => `(${parts.join(' ')})`);
const query = fc.record({
  output: fc.constantFrom('*', 'id, word, big', 'id, item.tags', 'item.maker.name, item.size', 'item IS NULL, grid'),
  filter: fc.oneof(
    term,
    joined,
    fc.tuple(joined, term).map((parts) => parts.join(' AND ')),
  ),
});

const scenario = fc.record({
  records: fc.array(record, { minLength: 20, maxLength: 60, size: 'max' }),
  order: fc.constantFrom('big', 'word'),
  layout: fc.record({
    rowGroupSize: fc.constantFrom(7, 25, 100),
    pageSize: fc.constantFrom(8, 30, 1000),
    statistics: fc.constantFrom(true, true, true, false),
    statisticsTruncateLength: fc.constantFrom(1, 3, 16),
    columnIndex: fc.constantFrom(true, true, false),
    codec: fc.constantFrom('SNAPPY', 'UNCOMPRESSED'),
  }),
  batchSize: fc.constantFrom(1, 5, 16, 8192),
  queries: fc.array(query, { minLength: 10, maxLength: 10 }),
});

const sampling = { numRuns: 10, seed: 18, unbiased: true };

test.each(fc.sample(scenario, sampling).map((each, index) => [index, each]))(
  'random file %i gives the rows that a table of its values gives',
  async (_index, { records, order, layout, batchSize, queries }) => {
    const sorted = records
      .toSorted((left, right) => (String(left[order]) < String(right[order]) ? -1 : 1))
      .map((each, id) => ({ id, ...each }));
    const file = save('random.parquet', parquetOf(sorted, layout));
    const values = sorted.map((each) => `INSERT INTO t VALUES (${Object.values(each).map(literal)})`);
    await db.query(`SET batch_size = ${batchSize}; CREATE OR REPLACE TABLE t (${TYPES}); ${values.join(';')}`);
    for (const { output, filter } of queries) {
      const sql = (source) => `SELECT ${output} FROM ${source} WHERE ${filter}`;
      expect(await rows(sql(`'${file}'`)), sql('t')).toEqual(await rows(sql('t')));
    }
    await db.query('RESET batch_size');
  },
);

describe('what is not needed is not decoded', () => {
  const records = Array.from({ length: 200 }, (_, id) => ({
    id,
    big: 2n ** 62n + BigInt(id) * 10_000n,
    word: `w${1000 + id}`,
    item: { size: id, tags: [], maker: { name: `maker ${id}`, year: id } },
  }));

  /** A file in which the text is no longer UTF-8, in the first page that holds it. */
  function spoiled(text, layout) {
    const bytes = Buffer.from(parquetOf(records, { codec: 'UNCOMPRESSED', rowGroupSize: 200, ...layout }));
    bytes[bytes.indexOf(text)] = 0xff;
    return `'${save('spoiled.parquet', bytes)}'`;
  }

  test.each([
    ['row groups', { rowGroupSize: 50, columnIndex: false }],
    ['pages', { pageSize: 100 }],
  ])('%s outside a range of text or of 64-bit numbers', async (_name, layout) => {
    const count = `SELECT count(*) FROM ${spoiled('w1170', layout)} WHERE`;
    expect(await rows(`${count} word < 'w1020'`)).toEqual([['20']]);
    expect(await rows(`${count} word IN ('w1001', 'w1060')`)).toEqual([['2']]);
    expect(await rows(`${count} word LIKE '%5' AND big BETWEEN 0 AND ${2n ** 62n + 190_000n}`)).toEqual([['2']]);
    await expect(db.query(`${count} word > 'w1020'`)).rejects.toThrow('invalid UTF-8');
  });

  test('pages in which the filter has left no row', async () => {
    const words = `SELECT word FROM ${spoiled('w1170', { pageSize: 100, columnIndex: false })} WHERE id % 100 =`;
    expect(await rows(`${words} 5`)).toEqual([['w1005'], ['w1105']]);
    await expect(db.query(`${words} 70`)).rejects.toThrow('invalid UTF-8');
  });

  test('the fields of a struct that a query does not name', async () => {
    const file = spoiled('maker 170', {});
    expect(await rows(`SELECT sum(m.year) FROM (SELECT item.maker AS m FROM ${file} LIMIT 500)`)).toEqual([['19900']]);
    await expect(db.query(`SELECT item.maker FROM ${file}`)).rejects.toThrow('invalid UTF-8');
  });

  test('a damaged page index is ignored', async () => {
    const bytes = parquetOf(records, { pageSize: 100 });
    const start = Number(parquetMetadata(bytes).row_groups[0].columns[0].column_index_offset);
    const file = save('index.parquet', bytes.fill(255, start, start + 8));
    expect(await rows(`SELECT count(*) FROM '${file}' WHERE id < 30`)).toEqual([['30']]);
  });
});

test.each([
  ['one file', 'facts-all.parquet'],
  ['a set of files', 'facts-?.parquet'],
])('the rows of a join are estimated from %s', async (_name, name) => {
  const facts = (from, to) => `SELECT i // 4 AS owner, i % 50 AS kind FROM range(${from}, ${to}) r(i)`;
  await db.query(`COPY (${facts(0, 6000)}) TO '${path('facts-all.parquet')}' (row_group_size 2000);
    COPY (${facts(0, 3000)}) TO '${path('facts-1.parquet')}'; COPY (${facts(3000, 6000)}) TO '${path('facts-2.parquet')}';
    COPY (SELECT i AS id FROM range(1500) r(i)) TO '${path('owners.parquet')}'`);
  const join = `FROM '${path(name)}' JOIN '${path('owners.parquet')}' ON owner = id WHERE kind % 5 = 0`;
  const [, estimate] = (await rows(`EXPLAIN SELECT id ${join}`)).join('\n').match(/Join.*~([\d,]+) rows/);
  expect(Math.abs(Math.log2(estimate.replace(',', '') / 1200))).toBeLessThan(0.5);
});

test('workers read a set of files whose columns differ, one of them registered', async () => {
  const threaded = new Database({ threads: 2 });
  engineOf(threaded).parallel = { minRows: 1, splitRows: 1000, forceParallel: true };
  const narrow = "SELECT i::INTEGER AS id, {tags: ['t' || i], n: i} AS item FROM range(300) r(i)";
  const wide = "SELECT 'w' || i % 3 AS word, i AS id FROM range(300, 600) r(i)";
  await db.query(`COPY (${narrow}) TO '${path('narrow.parquet')}' (row_group_size 70);
    COPY (${wide}) TO '${path('wide.parquet')}' (row_group_size 70)`);
  threaded.registerFile('kept.parquet', readFileSync(path('narrow.parquet')));
  const posted = vi.spyOn(MessagePort.prototype, 'postMessage');
  const files = `read_parquet(['kept.parquet', '${path('wide.parquet')}'], union_by_name = true)`;
  const result = await threaded.query(`SELECT id, item.tags[1], word FROM ${files} WHERE id % 200 = 1`);
  expect(posted.mock.calls.some(([message]) => message?.packed)).toBe(true);
  posted.mockRestore();
  await threaded.close();
  expect(result.textRows()).toEqual([
    ['1', 't1', null],
    ['201', 't201', null],
    ['401', null, 'w2'],
  ]);
});
