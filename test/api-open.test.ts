import { Readable } from 'node:stream';
import * as flechette from '@uwdata/flechette';
import { RecordBatchReader, tableFromArrays, tableFromIPC } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { Database, parse, sql } from '../src/node.js';
import { contentOf, SAMPLE } from './columnar-support.js';

const rowsOf = async (db, text, parameters?) => (await db.query(text, parameters)).arrays();
const failure = (code, text = '') => ({ name: 'SkepError', code, message: expect.stringContaining(text) });

describe('a table provider', () => {
  const columns = [
    { name: 'n', type: 'INTEGER' },
    { name: 'word', type: 'VARCHAR' },
    { name: 'at', type: 'TIMESTAMP' },
  ];
  const ROWS = [1, 2, 3].map((n) => ({ n, word: 'abc'[n - 1], at: new Date(n) }));
  const over = (scan, more = {}) => new Database().use({ name: 'x', tables: { Words: { columns, scan, ...more } } });

  test.each([
    [
      "SELECT word FROM words WHERE n > 1 AND word IN ('b', 'z')",
      false,
      'n,word',
      ['n > 1', 'word in b,z'],
      undefined,
      1,
    ],
    ['SELECT n FROM words WHERE n BETWEEN 2 AND 5 OR n = 9', false, 'n', [], undefined, 2],
    ['SELECT n + 1 FROM words LIMIT 1 OFFSET 1', false, 'n', [], 2, 1],
    ['SELECT n FROM words ORDER BY n DESC LIMIT 1', true, 'n', [], undefined, 1],
    ['SELECT n FROM words WHERE 2 < n LIMIT 1', false, 'n', ['n > 2'], undefined, 1],
    ['SELECT n FROM words WHERE n < 3 LIMIT 1', true, 'n', ['n < 3'], 1, 1],
    ['SELECT n FROM words WHERE n < 3 AND n % 2 = 0 LIMIT 1', true, 'n', ['n < 3'], undefined, 1],
    ['SELECT n FROM words WHERE "at" < \'1970-01-01 00:00:00.0015\'', true, 'n,at', [], undefined, 1],
    ['SELECT count(*) FROM words', false, 'n', [], undefined, 1],
  ])('is told what %s needs', async (query, appliesFilters, wanted, filters, limit, rowCount) => {
    const requests = [];
    const db = over((request) => requests.push(request) && ROWS, { appliesFilters });
    expect(db.querySync(query).rowCount).toBe(rowCount);
    expect(requests).toHaveLength(1);
    const [request] = requests;
    const told = request.filters.map(({ column, operator, value }) => `${column} ${operator} ${value}`);
    expect([String(request.columns), told.sort(), request.limit]).toEqual([wanted, filters, limit]);
  });

  test.each(['DELETE FROM words', 'INSERT INTO words (n) VALUES (1)', 'DROP TABLE words'])('refuses %s', (sql) => {
    expect(() => over(() => ROWS).querySync(sql)).toThrow('"words" is not a stored table, so it cannot be changed.');
  });

  test('is read by a CTE of the same name in a change', async () => {
    const sql = `CREATE TABLE t AS FROM (VALUES (1), (2), (9)) v (n);
      WITH words AS (FROM words WHERE n > 1) DELETE FROM t USING words WHERE t.n = words.n RETURNING t.n`;
    expect(
      await rowsOf(
        over(() => ROWS),
        sql,
      ),
    ).toEqual([[2]]);
  });

  test('a stored table with a near name is suggested', () => {
    expect(() => over(() => ROWS).querySync('CREATE TABLE word (n INTEGER); DELETE FROM words')).toThrow(
      'cannot be changed. Did you mean "word"?',
    );
  });

  test.each(
    Object.entries({
      'a promise': async () => ROWS,
      'an object of arrays': () => ({ n: Int8Array.of(1, 2, 3), word: ['a', 'b', 'c'] }),
      'an Arrow table of other types': () => tableFromArrays({ word: ['a', 'b', 'c'], n: Float64Array.of(1, 2, 3) }),
      'pages of rows': () => Readable.from([ROWS.slice(0, 2), [], ROWS.slice(2)]),
    }),
  )('may give %s', async (_form, scan) => {
    const query = 'SELECT a.n, b.word FROM words a JOIN words b ON a.n = b.n + 1 ORDER BY 1';
    expect(await rowsOf(over(scan), query)).toEqual([
      [2, 'a'],
      [3, 'b'],
    ]);
  });

  test('is left, and its signal aborted, when a LIMIT has its rows', async () => {
    const events = [];
    const db = over(async function* ({ signal }) {
      try {
        for (let n = 0; ; n++) yield { n };
      } finally {
        events.push(signal.aborted);
      }
    });
    expect(await rowsOf(db, 'SELECT n FROM words WHERE n % 100 = 99 LIMIT 2')).toEqual([[99], [199]]);
    await expect.poll(() => events).toEqual([true]);
  });

  test('that never answers can be cancelled', async () => {
    const query = over(() => new Promise(() => {})).query('FROM words', [], { signal: AbortSignal.timeout(10) });
    await expect(query).rejects.toMatchObject(failure('ABORTED'));
  });

  test.each([
    [() => Promise.reject(new Error('down')), failure('USER_FUNCTION', 'down')],
    [() => [{ n: 1.5 }], failure('CONVERSION', 'Words.n')],
    [() => [[1]], failure('ARGUMENT', 'must be an object')],
    [() => undefined, failure('ARGUMENT', 'in place of rows')],
    [() => tableFromArrays({ m: [1] }), failure('ARGUMENT', 'without the column "n"')],
  ])('that misbehaves fails the query: %s', async (scan, expected) => {
    await expect(over(scan).query('SELECT n FROM words')).rejects.toMatchObject(expected);
  });
});

describe('an extension', () => {
  test('adds a table function, which gets its arguments with all their digits', async () => {
    const echo = async (args, options) => ({
      columns: [{ name: 'given', type: 'VARCHAR' }],
      scan: () => [{ given: JSON.stringify([args, options]) }],
    });
    const db = new Database().use({ name: 'x', tableFunctions: { Echo: echo } });
    expect(await rowsOf(db, 'FROM echo(1 + 1, 9007199254740993, Depth = $1)', [true])).toEqual([
      ['[[2,"9007199254740993"],{"depth":true}]'],
    ]);
  });

  test('adds a rule, which is listed, explained and switched off like any other', async () => {
    const rewrite = (input, { expression }) =>
      input.kind === 'scan' ? { kind: 'filter', input, predicate: expression('range % 2 = 0', input) } : undefined;
    const db = new Database().use({ name: 'x', rules: [{ name: 'Evens', rewrite }] });
    expect(await rowsOf(db, 'FROM range(5)')).toEqual([[0], [2], [4]]);
    expect(String(await rowsOf(db, 'SHOW RULES'))).toContain('Evens');
    expect(String(await rowsOf(db, 'EXPLAIN RULES FROM range(5)'))).toContain('Evens');
    expect((await db.query("SET disabled_rules = 'Evens'; FROM range(5)")).rowCount).toBe(5);
  });

  test('whose rule drops a column, or that has an unknown field, is refused', async () => {
    const db = new Database().use({
      name: 'x',
      rules: [{ name: 'Bad', rewrite: () => ({ kind: 'values', columns: [], rows: [] }) }],
    });
    await expect(db.query('FROM range(5)')).rejects.toMatchObject(failure('USER_FUNCTION', 'lacks the column range'));
    expect(() => db.use({ name: 'y', table: {} })).toThrow('tables');
  });
});

describe('a prepared statement', () => {
  test('tells its parameters, columns and plan without running', async () => {
    const db = new Database();
    db.register('t', { a: [1], b: ['x'] });
    const statement = db.prepare('SELECT b, a + $2 AS c, $name AS d FROM t WHERE a > $1 LIMIT $2');
    expect(statement.parameters).toEqual([1, 2, 'name']);
    expect((await statement.columns())[0]).toEqual({ name: 'b', type: 'VARCHAR' });
    const values = { 1: 0, 2: 5, name: true };
    expect(await statement.columns(values)).toEqual((await statement.query(values)).columns);
    expect(JSON.stringify(await statement.plan(values))).toContain('"kind":"scan"');
    expect(db.prepare(sql`SELECT ${1}, $x`).parameters).toEqual(['x']);
    await expect(db.prepare('DROP TABLE t').columns()).rejects.toMatchObject(failure('UNSUPPORTED'));
  });

  test('parse gives a tree for each statement', () => {
    expect(parse('SELECT a FROM nowhere; DROP TABLE t')).toMatchObject([
      { body: { from: { name: 'nowhere' } } },
      { kind: 'drop' },
    ]);
    expect(() => parse('SELECT (')).toThrow(
      expect.objectContaining({ code: 'SYNTAX', position: { line: 1, column: 9 } }),
    );
  });
});

describe('data coming in', () => {
  const sample = new Database().querySync(SAMPLE);
  const LATE = [
    { a: 1, s: {} },
    { a: 2n ** 40n, s: { x: 1 } },
    { a: null },
    { a: 0.5, s: { y: 'z' }, d: new Date(5), l: [[1], []] },
  ];

  test('rows of an iterable get the types that an array of them would', async () => {
    const db = new Database();
    db.register('whole', LATE);
    db.register('sync', LATE.values());
    await db.load('web', Readable.toWeb(Readable.from(LATE)));
    for (const name of ['sync', 'web'])
      expect(contentOf(db.querySync(`FROM ${name}`))).toEqual(contentOf(db.querySync('FROM whole')));
  });

  test.each(
    Object.entries({
      'a RecordBatchReader': (bytes) => RecordBatchReader.from(bytes),
      'the promise of an asynchronous one': (bytes) => RecordBatchReader.from(Readable.from([bytes])),
      'a flechette table': (bytes) => flechette.tableFromIPC(bytes),
      'a stream of bytes': (bytes) => new Blob([bytes]).stream(),
    }),
  )('a table comes through %s', async (_form, sourceOf) => {
    const db = new Database();
    await db.load('t', sourceOf(await sample.toBytes('arrow')));
    expect(contentOf(db.querySync('FROM t'))).toEqual(contentOf(sample));
  });

  test('a table that flechette has built, with a dictionary', () => {
    const db = new Database();
    db.register('t', flechette.tableFromArrays({ n: [1, null, 300], s: ['a', 'b', 'a'] }, { maxBatchRows: 2 }));
    expect(db.querySync('FROM t').arrays()).toEqual([
      [1, 'a'],
      [null, 'b'],
      [300, 'a'],
    ]);
  });

  test('a stream of CSV is appended, and one that fails changes nothing', async () => {
    const db = new Database();
    db.register('t', { a: [1] });
    await db.load('t', Readable.from([Buffer.from('a\n2'), Buffer.from('0\n')]), { append: true });
    async function* failing() {
      yield { a: 3 };
      throw new Error('cut');
    }
    await expect(db.load('t', failing())).rejects.toMatchObject(failure('USER_FUNCTION', 'cut'));
    await expect(db.load('t', new ReadableStream(), { signal: AbortSignal.timeout(5) })).rejects.toMatchObject(
      failure('ABORTED'),
    );
    await expect(db.load('t', Readable.from(['a\n', '3\n']))).rejects.toMatchObject(failure('ARGUMENT', 'undecoded'));
    expect(() => db.register('t', failing())).toThrow('load()');
    expect(db.querySync('FROM t').arrays()).toEqual([[1], [20]]);
  });

  test('a Parquet file is read by ranges, and a wrong range is an error', async () => {
    const db = new Database();
    const bytes = await db
      .querySync('SELECT i % 7 AS k, md5(i::VARCHAR) AS wide FROM range(40000) t(i)')
      .toBytes('parquet');
    let served = 0;
    const read = async (offset, length) => {
      served += length;
      return bytes.slice(offset, offset + length);
    };
    db.registerFile('far.parquet', { size: bytes.length, read });
    expect(await rowsOf(db, "SELECT sum(k) FROM 'far.parquet'")).toEqual([[119_995]]);
    expect(served).toBeLessThan(bytes.length / 2);
    db.registerFile('far.parquet', { size: bytes.length, read: () => bytes });
    await expect(db.query("FROM 'far.parquet'")).rejects.toMatchObject(failure('FILE', `gave ${bytes.length} bytes`));
  });

  test.each(['SELECT * FROM t', 'SELECT t.a FROM t'])(
    'a table of an empty array says that it has no columns: %s',
    (query) => {
      const db = new Database();
      db.register('t', []);
      expect(() => db.querySync(query)).toThrow('The table t has no columns');
    },
  );
});

describe('data going out', () => {
  test('as bytes, after the database has closed', async () => {
    const db = new Database();
    const result = db.querySync("SELECT 1 AS a, 'x;y' AS b");
    await db.close();
    expect(String(Buffer.from(await result.toBytes('csv', { delim: ';', header: false })))).toBe('1;"x;y"\n');
    expect(tableFromIPC(await result.toBytes('arrow')).get(0).b).toBe('x;y');
    await expect(result.toBytes('orc')).rejects.toMatchObject(failure('ARGUMENT', 'parquet'));
  });

  test('as JSON, with every digit', () => {
    const result = new Database({
      values: { integers: 'bigint' },
    }).querySync(`SELECT 1::BIGINT a, [9007199254740993] b, 0.12345678901234567891 c,
      'NaN'::DOUBLE d, TIMESTAMP '2024-02-29 01:02:03.000004' e, MAP {1: 9007199254740993} f, 'a'::BLOB g`);
    expect(JSON.parse(JSON.stringify(result)).rows).toEqual([
      {
        a: 1,
        b: ['9007199254740993'],
        c: '0.12345678901234567891',
        d: 'NaN',
        e: '2024-02-29 01:02:03.000004',
        f: { 1: '9007199254740993' },
        g: 'a',
      },
    ]);
  });

  test("in the database's forms, unless the call has its own", () => {
    const result = new Database({ values: { integers: 'bigint', decimals: 'string' } })
      .session()
      .querySync('SELECT 1, 1.50');
    expect([result.arrays(), result.arrays({ decimals: 'number' })]).toEqual([[[1n, '1.50']], [[1n, 1.5]]]);
    expect(() => new Database({ values: { integer: 'bigint' } })).toThrow('integers');
  });
});

describe('the sql tag', () => {
  const name = 'a`"; --';
  const db = new Database();
  db.register('t', { [name]: [2, 1, 3] });

  test.each(['standard', 'hive'])('joins fragments and quotes names in the %s dialect', (dialect) => {
    const column = sql.identifier('t', name);
    const tests = sql.join([sql`${column} IN (${sql.join([1, 2])})`, sql`${column} < $most`], sql` AND `);
    const query = sql`SELECT ${column} FROM ${sql.identifier('t')} WHERE ${tests} ORDER BY ${column}`;
    expect(db.session({ dialect }).querySync(query, { most: 9 }).arrays()).toEqual([[1], [2]]);
  });

  test('refuses an array of fragments, and a name in quotes or in a comment', () => {
    expect(() => sql`SELECT ${[sql`1`, sql`2`]}`).toThrow('sql.join');
    expect(() => db.querySync('SELECT $1', [new Set([sql`1`])])).toThrow('SqlFragment');
    expect(() => db.querySync(sql`SELECT '${sql.identifier("' || '")}'`)).toThrow('inside quotes');
    expect(() => db.querySync(sql`SELECT 1 /* ${sql.identifier('*/ + 1 /*')} */`)).toThrow('comment');
  });

  test('warns of ORDER BY a hole', () => {
    expect(db.querySync(sql`FROM t ORDER BY ${'id'}`).warnings).toEqual([expect.stringContaining('sorts nothing')]);
  });
});
