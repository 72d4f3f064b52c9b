import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from 'vitest';
import { Database } from '../src/node.js';

const SETUP = `CREATE TABLE t AS SELECT range AS id, range * 7 % 23 AS g, n, 9007199254740993 * (n - 40) AS wide,
  repeat('x', 100) || range AS label, 'tag' || n % 9 AS tag, [n, range % 3, NULL][1:1 + range % 3] AS list,
  {a: n % 5, b: 'b' || range % 7} AS pair, to_days((n * 30)::INTEGER) + to_seconds(range) AS span
  FROM (SELECT range, CASE WHEN range % 11 > 0 THEN range * 7919 % 97 END AS n FROM range(1500))`;

const db = new Database({ batchSize: 64 });
const oracle = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
await oracle.run(SETUP);
db.querySync(SETUP);

const asText = (calls, suffix = '') => calls.split('; ').map((call) => `(${call}${suffix})::VARCHAR`);

async function expectAsInDuckDb(sql) {
  expect(db.querySync(sql).textRows()).toEqual((await oracle.runAndReadAll(sql)).getRows());
}

const UNORDERED = `min(list); max(list); min(pair); max(span); max(label); min(tag); bit_xor(wide); bit_and(n); \
bit_or(-n); product(n % 2 * 2 - 1); quantile_disc(wide, 0.3); quantile_disc(tag, [0.1, 0.9]); median(n)`;
const ORDERED = `first(list); last(label); last(pair); any_value(n); arg_max(label, id); arg_min(list, [n, id]); \
arg_max(tag, span); list(pair); string_agg(tag, '-')`;

test('by group', () => expectAsInDuckDb(`SELECT ${asText(`${UNORDERED}; ${ORDERED}`)} FROM t GROUP BY g ORDER BY g`));

test('without groups', () => expectAsInDuckDb(`SELECT ${asText(`${UNORDERED}; ${ORDERED}`)} FROM t`));

test('merged from finer groups', () =>
  expectAsInDuckDb(`SELECT ${asText(UNORDERED)} FROM t GROUP BY ROLLUP (g, id % 2) ORDER BY g, id % 2`));

test.each(['BETWEEN 37 PRECEDING AND 2 PRECEDING', 'UNBOUNDED PRECEDING'])('merged over frames of ROWS %s', (frame) =>
  expectAsInDuckDb(
    `SELECT ${asText(`${UNORDERED}; ${ORDERED}`, ' OVER w')} FROM t WHERE id < 150 WINDOW w AS (ORDER BY id ROWS ${frame}) ORDER BY id`,
  ),
);

test('a row that is replaced in every batch does not hold on to memory', () => {
  const limited = new Database({ batchSize: 4, memoryLimit: '2MB' });
  const sql =
    "SELECT right(last(s), 4), right(max([s])[1], 4) FROM (SELECT repeat('x', 10000) || range AS s FROM range(1000, 3000))";
  expect(limited.querySync(sql).textRows()).toEqual([['2999', '2999']]);
});
