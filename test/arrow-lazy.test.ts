import { readFileSync } from 'node:fs';
import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fixture, randomTables, workspace } from './columnar-support.js';

const { db, path, rows, save } = workspace();

/** `register` decodes every row of every column, and so is the reference. */
async function expectSameRows(file, query) {
  expect(await rows(query.replace('$', `'${file}'`)), query).toEqual(await rows(query.replace('$', 'whole')));
}

describe('decoding on demand gives what decoding in full does', () => {
  const choices = fc.record({
    batchSize: fc.constantFrom(7, 33, 8192),
    cut: fc.integer({ min: 1, max: 100 }),
    modulus: fc.constantFrom(1, 2, 5, 41),
    column: fc.nat(15),
  });
  const samples = fc.sample(choices, { numRuns: 8, seed: 3, unbiased: true });

  test.each(randomTables(8, 5).map((script, index) => [index, script]))('random table %i', async (index, script) => {
    const { batchSize, cut, modulus, column } = samples[index];
    await db.query(`RESET batch_size; ${script}; INSERT INTO t (c0) VALUES (NULL)`);
    await db.query(`COPY (SELECT row_number() OVER () AS n, t.* FROM t, range(15)) TO '${path('random.arrow')}'`);
    const table = (await db.query(`FROM '${path('random.arrow')}'`)).toArrow();
    const file = save('batches.arrow', arrow.tableToIPC(table.slice(0, cut).concat(table), 'file'));
    db.register('whole', readFileSync(file));
    await db.query(`SET batch_size = ${batchSize}`);
    await expectSameRows(file, `FROM $ WHERE n % ${modulus} = 0`);
    await expectSameRows(file, `FROM $ WHERE n % 4 = 1 AND c${column} IS NOT NULL OR n % 9 = 0 AND c${column} IS NULL`);
  });

  test.each(['sample-lz4.feather', 'sample-zstd.arrows', 'sample-views.arrow', 'sample-large.arrow'])(
    '%s',
    async (name) => {
      db.register('whole', readFileSync(fixture(name)));
      await db.query('SET batch_size = 13');
      await expectSameRows(fixture(name), "FROM $ WHERE id % 5 = 1 AND word LIKE 'éé%' OR big < -5000000000000000000");
    },
  );

  test('some fields of a struct', async () => {
    const inner = "CASE WHEN i % 3 > 0 THEN {x: i, y: 'y' || i} END";
    await db.query(`CREATE OR REPLACE TABLE whole AS SELECT CASE WHEN i % 7 > 0 THEN {a: [i], b: ${inner}, c: -i} END AS s
      FROM range(100) r(i); COPY whole TO '${path('structs.arrow')}'`);
    await expectSameRows(path('structs.arrow'), 'SELECT s.b.y, s.b IS NULL FROM $ WHERE s.c % 4 = 0');
    await expectSameRows(path('structs.arrow'), 'SELECT s.b.x, s.a FROM $');
  });

  test('one record batch that is cut into splits', async () => {
    const n = BigInt64Array.from({ length: 300_000 }, (_, i) => BigInt(i));
    const file = save('huge.arrow', arrow.tableToIPC(arrow.tableFromArrays({ n }), 'file'));
    await db.query('RESET batch_size');
    expect(await rows(`SELECT count(*), sum(n) FROM '${file}'`)).toEqual([['300000', '44999850000']]);
    expect((await rows(`FROM '${file}' WHERE n % 131072 = 131071`)).flat()).toEqual(['131071', '262143']);
  });
});

test('count(*) reads no column', async () => {
  await db.query(`COPY (SELECT {n: 7, note: 'damage'} AS s) TO '${path('field.arrow')}'`);
  const bytes = readFileSync(path('field.arrow'));
  const file = save('field.arrow', bytes.fill(0xff, bytes.indexOf('damage'), bytes.indexOf('damage') + 1));
  await expect(rows(`SELECT s.note FROM '${file}'`)).rejects.toThrow('invalid UTF-8');
  expect(await rows(`SELECT s.n FROM '${file}'`)).toEqual([['7']]);
  expect(await rows(`SELECT count(*) FROM '${file}'`)).toEqual([['1']]);
});

test.each(['arrow', 'csv', 'jsonl'])('a sample of a %s file tells the optimizer of its columns', async (ending) => {
  const file = path(`keys.${ending}`);
  await db.query(`COPY (SELECT i // 4 AS sorted, 'kind ' || i % 7 AS kind FROM range(20000) r(i)) TO '${file}'`);
  const estimate = async (clause) => {
    const [[line]] = await rows(`EXPLAIN SELECT count(*) FROM '${file}' ${clause}`).then((plan) =>
      plan.filter(([text]) => /GroupBy/.test(text)),
    );
    return Number(/~([\d,]+) row/.exec(line)[1].replaceAll(',', ''));
  };
  expect(await estimate('GROUP BY kind')).toBe(7);
  expect(await estimate("WHERE kind LIKE '%d%' AND sorted >= 0 GROUP BY sorted")).toSatisfy(
    (n) => n > 3000 && n < 7000,
  );
});
