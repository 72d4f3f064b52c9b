import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Database } from '../src/node.js';

// With constant arguments these functions run on a column's bytes, and otherwise on one string at a time.

const textOf = (alphabet, maxLength) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength, size: 'max' });
const quoted = (text) => `'${text}'`;
const part = textOf('aabé😀,', 3).map(quoted);
const pattern = textOf('aaaabbbé%%_', 12).map((inner) => quoted(`%${inner}%`));
const shortPattern = textOf('aAbé😀%%%_', 4).map(quoted);
const position = fc.integer({ min: -6, max: 6 });

const CALLS = [
  ['s LIKE $1', pattern],
  ['s LIKE $1', shortPattern],
  ['s ILIKE $1', shortPattern],
  ['starts_with(s, $1)', part],
  ['ends_with(s, $1)', part],
  ['contains(s, $1)', part],
  ['substring(s, $1, $2)', position, position],
  ['substring(s, $1) LIKE $2', position, pattern],
  ['left(s, $1) || right(s, $2)', position, position],
  ['split_part(s, $1, $2)', fc.constantFrom("','", "'a'", "'aa'", "'é'", "''"), position],
  ['strpos(s, $1) || replace(s, $1, $2) || string_split(s, $1)::VARCHAR', part, part],
  ["lpad(s, 9 + $1, $2 || '.') || rpad(s, 20, $2 || '.') || trim(s, $2)", position, part],
  ['concat_ws($1, s, NULL, reverse(s), md5(s || s || s || s || s))', part],
  ['concat(upper(s), $1, lower(s), length(s))', part],
  ['trim(s) || $1 || ltrim(s) || rtrim(s)', part],
];

const SAMPLING = { seed: 1, numRuns: 200 };

test.each([
  ['ASCII', 'aaaabbbAZz@[`{, '],
  ['wider characters', 'aaabbAéÉ😀, \u00a0'],
])(
  'text functions agree with DuckDB on %s',
  { tags: 'slow' },
  async (_, alphabet) => {
    const texts = fc.sample(fc.option(textOf(alphabet, 30).map(quoted), { nil: 'NULL' }), SAMPLING);
    const rows = texts.map((text, id) => `(${id}, ${text})`);
    // For a window that overhangs the text, DuckDB's substring differs on a column that is all ASCII. Row 1 is not read.
    rows[1] = "(1, 'é')";
    const setup = `CREATE TABLE t (id INTEGER, s VARCHAR); INSERT INTO t VALUES ${rows}`;
    const db = new Database({ batchSize: 64 });
    const oracle = await (await DuckDBInstance.create()).connect();
    await db.query(setup);
    await oracle.run(setup);

    for (const [call, ...args] of CALLS) {
      for (const values of fc.sample(fc.tuple(...args), { ...SAMPLING, numRuns: 5 })) {
        const constant = call.replace(/\$(\d)/g, (_, index) => values[index - 1]);
        const varying = call.replace(/\$(\d)/g, (_, index) => `(CASE WHEN id <> 1 THEN ${values[index - 1]} END)`);
        for (const filter of ['id >= 0', 'id % 7 = 0']) {
          const sql = `SELECT (${constant})::VARCHAR, (${varying})::VARCHAR FROM t WHERE ${filter} AND id <> 1`;
          expect((await db.query(sql)).textRows(), sql).toEqual((await oracle.runAndReadAll(sql)).getRows());
        }
      }
    }
    oracle.closeSync();
    await db.close();
  },
  60_000,
);

test('searches for a long part find what they find for a short one, in linear time', async () => {
  const db = new Database();
  await db.query(`CREATE TABLE t AS SELECT repeat('a', 200000) || 'b' || repeat('a', 200000) s,
    repeat('a', 100000) || 'b' || repeat('a', 100000) part`);
  for (const part of ['part', "repeat('a', 100000) || 'b' || repeat('a', 100000)"]) {
    const result = await db.query(`SELECT strpos(s, ${part}), contains(s, ${part} || 'c'), s LIKE '%' || ${part} || '%',
      length(replace(s, ${part}, '')), length(split_part(s, ${part}, -1)), length(substring_index(s, ${part}, -1)) FROM t`);
    expect(result.textRows()).toEqual([['100001', 'false', 'true', '200000', '100000', '100000']]);
  }
  await db.close();
});
