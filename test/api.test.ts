import { createRequire } from 'node:module';
import { tableFromArrays, tableFromIPC, tableToIPC } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { query as portableQuery } from '../src/index.js';
import { Database, query, SkepError, sql } from '../src/node.js';

const arrays = (db, text, parameters) => db.querySync(text, parameters).arrays();
const fails = (code, words = '') =>
  expect.objectContaining({ name: 'SkepError', code, message: expect.stringContaining(words) });

describe('query()', () => {
  const people = [
    { name: 'Ada', age: 36 },
    { name: 'Bo', age: 9 },
  ];

  test.each([query, portableQuery])('gives plain rows of the given tables', async (run) => {
    expect(await run('SELECT name FROM people WHERE age > ?', { tables: { people }, params: [18] })).toEqual([
      { name: 'Ada' },
    ]);
  });

  test('reads files only in Node', async () => {
    const text = "SELECT count(*) > 0 AS found FROM 'data/orders.csv'";
    expect(await query(text)).toEqual([{ found: true }]);
    await expect(portableQuery(text)).rejects.toEqual(fails('FILE', 'registerFile'));
  });

  test('passes warnings on, and refuses unknown options', async () => {
    const warnings = [];
    await query('SELECT * FROM t', { tables: { t: [{ d: new Date('x') }] }, onWarning: (text) => warnings.push(text) });
    expect(warnings).toEqual([expect.stringContaining('invalid Date')]);
    await expect(query('SELECT * FROM people', { people })).rejects.toEqual(fails('ARGUMENT', 'tables'));
  });
});

describe('the sql tag', () => {
  const db = new Database();
  db.register('t', { id: [1, 2, 3], name: ['a', "b'; --", 'c'] });

  test('binds holes as values, and composes', async () => {
    const filter = sql`name = ${"b'; --"} OR id IN ${[3, 4]}`;
    const text = sql`SELECT id + ${10} FROM t WHERE (${filter}) ${sql``} LIMIT${5}`;
    expect(text.text).toBe('SELECT id + $1 FROM t WHERE (name = $2 OR id IN $3)  LIMIT $4');
    expect(text.values).toEqual([10, "b'; --", [3, 4], 5]);
    const results = [db.querySync(text), await db.query(text), db.prepare(text).querySync()];
    for await (const part of db.stream(text)) results.push(part);
    expect(results.map((result) => result.arrays())).toEqual(Array(4).fill([[12], [13]]));
    expect(await query(sql`SELECT ${1} AS a`)).toEqual([{ a: 1 }]);
  });

  test('keeps fragments from running together', () => {
    expect(arrays(db, sql`SELECT id FROM t WHERE ${sql`id > ${1} -- not the first`} AND id < 3`)).toEqual([[2]]);
    expect(arrays(db, sql`SELECT 1 -${sql`-1`}`)).toEqual([[2]]);
    expect(arrays(db, sql`SELECT /* ${1} */ ${2}`)).toEqual([[2]]);
  });

  test('takes named parameters beside its holes', () => {
    expect(db.prepare(sql`SELECT ${1} + $more`).querySync({ more: 2 }).arrays()).toEqual([[3]]);
  });

  test('treats an object that looks like a fragment as a value', () => {
    const lookalike = { text: '1; DROP TABLE t', values: [1] };
    expect(arrays(db, sql`SELECT ${lookalike}`)).toEqual([[lookalike]]);
  });

  test.each([
    [() => db.querySync(sql`SELECT * FROM t WHERE name LIKE '%${'a'}%'`), 'inside quotes'],
    [() => db.querySync(sql`SELECT ${1}, ?`), 'only by name'],
    [() => db.querySync(sql`SELECT ${1}`, [2]), 'no array'],
    [() => db.querySync(sql`SELECT ${undefined}`), 'No value'],
    [() => sql('SELECT 1'), 'template tag'],
  ])('refuses misuse %#', (action, words) => expect(action).toThrow(fails('ARGUMENT', words)));
});

describe('parameters', () => {
  test('go by position and by name', () => {
    const db = new Database();
    const values = [null, true, 1.5, 2n ** 60n, 'é', new Date(86_400_001), Uint8Array.of(0, 255)];
    expect(arrays(db, 'SELECT ?, ?, ?, ?, ?, ?, ?', values)).toEqual([values]);
    expect(arrays(db, 'SELECT $2, $1, $2', ['a', 'b'])).toEqual([['b', 'a', 'b']]);
    expect(arrays(db, 'SELECT 2 IN $ids, 2 IN ($ids), 2 IN $none', { ids: [1, 2], none: [] })).toEqual([
      [true, true, false],
    ]);
    expect(() => db.querySync('SELECT $constructor', {})).toThrow(fails('ARGUMENT', 'No value'));
  });

  test.each([
    ['TINYINT', '-128'],
    ['BIGINT', '9223372036854775807'],
    ['FLOAT', '0.1'],
    ['DOUBLE', "'NaN'"],
    ['DECIMAL(9,2)', '1234567.89'],
    ['DECIMAL(38,20)', '0.1'],
    ['DECIMAL(38,20)', '123456789012345678.00000000000000000001'],
    ['DECIMAL(38,0)', '99999999999999999999999999999999999999'],
    ['BINARY', "X'00ff'"],
    ['DATE', "'0001-02-03'"],
    ['TIME', "'23:59:59.999999'"],
    ['TIMESTAMP', "'1969-12-31 23:59:59.999'"],
    ['TIMESTAMP', "'2024-02-29 13:04:05.000001'", { dates: 'string' }],
    ['INTERVAL', "INTERVAL '14' MONTH - INTERVAL '3' DAY + INTERVAL '1' MICROSECOND"],
    ['INTEGER[]', '[]'],
    ['TIME[]', "['01:02:03', NULL]"],
    ['DATE[]', "['2024-02-29']"],
    ['DECIMAL(38,2)[]', '[123456789012345678901.25]'],
    ['MAP(VARCHAR, INTERVAL)', "map(['a'], [INTERVAL '1' DAY])"],
    ['STRUCT(t TIME, n BIGINT, b BINARY)', "{'t': '01:02:03', 'n': 9007199254740993, 'b': NULL}"],
  ])('a %s such as %s goes back in', (type, literal, form) => {
    const db = new Database();
    db.querySync(`CREATE TABLE t (v ${type}); INSERT INTO t VALUES (CAST(${literal} AS ${type}))`);
    const original = db.querySync('SELECT v FROM t');
    const [{ v }] = original.rows(form);
    expect(arrays(db, 'SELECT v = $1, v IN $2 FROM t', [v, [v]])).toEqual([[true, true]]);
    expect(arrays(db, 'SELECT count(*) FROM t WHERE v IS NOT DISTINCT FROM ?', [v])).toEqual([[1]]);
    db.querySync('INSERT INTO t VALUES (?)', [v]);
    db.append('t', [{ v }]);
    const result = db.querySync('SELECT v FROM t');
    expect(result.columns).toEqual(original.columns);
    expect(result.textRows()).toEqual(Array(3).fill(original.textRows()[0]));
  });

  test('are read when the call is made', async () => {
    const parameters = [1];
    const parts = new Database().stream('SELECT ?', parameters);
    parameters[0] = 2;
    expect((await parts.next()).value.arrays()).toEqual([[1]]);
  });
});

describe('register', () => {
  const columns = () => ({ id: Int32Array.of(1, 2), price: Float64Array.of(0.5, 2) });
  const expected = [
    [1, 0.5],
    [2, 2],
  ];

  test('copies every kind of source', () => {
    const otherCopy = createRequire(import.meta.url)('apache-arrow');
    const given = columns();
    const rows = expected.map(([id, price]) => ({ id, price }));
    const bytes = tableToIPC(tableFromArrays(given));
    const tables = [tableFromArrays(given), otherCopy.tableFromArrays(given)];
    const sources = [given, rows, bytes, bytes.slice().buffer, ...tables, tables[0].batches[0]];
    const db = new Database();
    for (const [index, source] of sources.entries()) {
      db.register(`t${index}`, source);
      db.append(`t${index}`, source);
    }
    for (const array of [given.id, given.price, bytes]) array.fill(0);
    rows[0].id = 7;
    for (const index of sources.keys()) expect(arrays(db, `FROM t${index}`)).toEqual([...expected, ...expected]);
  });

  test('infers types over all rows', () => {
    const db = new Database();
    db.register('t', [...Array(100_000).fill({ a: 1 }), { a: 0.5, late: 'x' }]);
    expect(arrays(db, 'SELECT sum(a), max(late) FROM t')).toEqual([[100_000.5, 'x']]);
  });

  test('treats __proto__ like every other column', () => {
    const db = new Database();
    db.register('t', JSON.parse('[{"__proto__": {"x": 1}}]'));
    db.append('t', JSON.parse('{"__proto__": [{"x": 2}]}'));
    const result = db.querySync('SELECT __proto__ FROM t');
    expect(JSON.stringify(result.rows())).toBe('[{"__proto__":{"x":1}},{"__proto__":{"x":2}}]');
    expect(result.rows()[0].x).toBeUndefined();
    expect(result.toArrow().schema.names).toEqual(['__proto__']);
  });

  test('takes files as bytes or Blobs', async () => {
    const db = new Database();
    const bytes = Buffer.from('a\n1\n');
    db.registerFile('bytes.csv', bytes);
    db.registerFile('blob.arrow', new Blob([tableToIPC(tableFromArrays({ b: Int32Array.of(2) }))]));
    bytes.fill(0);
    expect((await db.query("FROM 'bytes.csv', 'blob.arrow'")).rows()).toEqual([{ a: 1, b: 2 }]);
    db.unregister('bytes.csv');
    await expect(db.query("FROM 'bytes.csv'")).rejects.toEqual(fails('FILE'));
  });

  test('unregister gives the memory back, and results outlive the database', async () => {
    const db = new Database({ memoryLimit: '6MB' });
    const big = { x: Float64Array.from({ length: 500_000 }, (_, row) => row + 0.5) };
    db.register('a', big);
    expect(() => db.register('b', big)).toThrow(fails('MEMORY'));
    const result = db.querySync('FROM a LIMIT 2');
    db.unregister('a');
    db.register('b', big);
    await db.close();
    expect(tableFromIPC(tableToIPC(result.toArrow())).getChild('x').toJSON()).toEqual([0.5, 1.5]);
    await expect(db.query('SELECT 1')).rejects.toEqual(fails('CLOSED'));
    expect(() => db.register('a', big)).toThrow(fails('CLOSED'));
  });
});

test('toArrow gives exact types, or plain ones for charts', () => {
  const result = new Database().querySync(
    "FROM (VALUES (0.25, DATE '1970-01-02', TIMESTAMP '1969-12-31 23:59:59.9995', 1), (NULL, NULL, NULL, 2)) t(a, b, c, d)",
  );
  expect(result.toArrow().schema.fields.map(({ type }) => `${type}`)).toEqual([
    'Decimal[3e+2]',
    'Date32<DAY>',
    'Timestamp<MICROSECOND>',
    'Int32',
  ]);
  const plain = result.toArrow({ decimals: 'number', dates: 'date' });
  expect(`${plain.getChild('b').type}`).toBe('Timestamp<MILLISECOND>');
  expect(plain.toArray().map((row) => row.toArray())).toEqual([
    [0.25, 86_400_000, -1, 1],
    [null, null, null, 2],
  ]);
  expect(() => result.toArrow({ decimals: 'string' })).toThrow(fails('ARGUMENT'));
});

describe('append', () => {
  function tableOf(type, literal) {
    const db = new Database();
    db.querySync(`CREATE TABLE t (v ${type}); INSERT INTO t VALUES (${literal})`);
    return db;
  }

  test.each([
    ['TINYINT', '1', 2, 'TINYINT', '1 2'],
    ['INTEGER', '1', 2 ** 40, 'BIGINT', '1 1099511627776'],
    ['INTEGER', '1', 0.5, 'DOUBLE', '1.0 0.5'],
    ['INTEGER', '1', '12', 'INTEGER', '1 12'],
    ['BIGINT', '1', 10n ** 20n, 'DECIMAL(38,0)', '1 100000000000000000000'],
    ['FLOAT', '1', 16_777_217, 'DOUBLE', '1.0 16777217.0'],
    ['DECIMAL(4,2)', '1', 0.1, 'DECIMAL(4,2)', '1.00 0.10'],
    ['DECIMAL(4,2)', '1', 1000, 'DECIMAL(12,2)', '1.00 1000.00'],
    ['DATE', "'1970-01-01'", new Date(86_400_000), 'DATE', '1970-01-01 1970-01-02'],
    ['DATE', "'1970-01-01'", new Date(1), 'TIMESTAMP', '1970-01-01 00:00:00 1970-01-01 00:00:00.001'],
    ['INTEGER[]', '[1]', [0.5], 'DOUBLE[]', '[1.0] [0.5]'],
    [
      'STRUCT(a INT, b INT)',
      '(1, 2)',
      { b: 0.5 },
      'STRUCT(a INTEGER, b DOUBLE)',
      "{'a': 1, 'b': 2.0} {'a': NULL, 'b': 0.5}",
    ],
  ])('to %s %s, %s gives %s', (type, literal, v, widened, texts) => {
    const db = tableOf(type, literal);
    db.append('t', [{ v }]);
    const result = db.querySync('FROM t');
    expect([result.columns[0].type, result.textRows().join(' ')]).toEqual([widened, texts]);
  });

  test.each([
    ['BIGINT', '9007199254740993', 0.5],
    ['DOUBLE', '0.5', 2n ** 53n + 1n],
    ['DECIMAL(4,2)', '1', 0.125],
    ['DECIMAL(4,2)', '1', '0.125'],
    ['INTEGER', '1', '1.5'],
    ['DATE', "'1970-01-01'", '1970-01-01 00:00:01'],
    ['TIME', "'01:00:00'", '01:00:00.0000001'],
    ['BIGINT[]', '[9007199254740993]', [0.5]],
    ['STRUCT(a INTEGER)', "{'a': 1}", { a: 1, b: 2 }],
    ['VARCHAR', "'a'", 1],
  ])('to %s %s, %s fails and changes nothing', (type, literal, v) => {
    const db = tableOf(type, literal);
    const before = db.querySync('FROM t');
    expect(() => db.append('t', [{ v }])).toThrow('Cannot append');
    const after = db.querySync('FROM t');
    expect([after.columns, after.textRows()]).toEqual([before.columns, before.textRows()]);
  });

  test('matches columns by name, fills in defaults and keeps constraints', () => {
    const db = new Database();
    db.querySync("CREATE TABLE t (id INTEGER PRIMARY KEY, note VARCHAR DEFAULT 'none', n INTEGER)");
    db.append('t', [{ N: 5, id: 1 }]);
    db.append('t', []);
    expect(() => db.append('t', [{ id: 2 }, { id: 1 }])).toThrow(fails('CONSTRAINT'));
    expect(() => db.append('t', [{ id: 2, extra: 1 }])).toThrow(fails('NAME', 'extra'));
    db.append('t', [{ id: 2 }]);
    expect(arrays(db, 'FROM t')).toEqual([
      [1, 'none', 5],
      [2, 'none', null],
    ]);
  });

  test('settles what was not known at first', () => {
    const db = new Database();
    db.register('t', []);
    db.append('t', [{ a: null }]);
    db.append('t', [{ a: 'x' }]);
    expect(arrays(db, 'FROM t')).toEqual([[null], ['x']]);
  });
});

test.each([
  [() => new Database(null)],
  [() => new Database({ files: '/tmp' })],
  [() => new Database({ readOnly: 'no' })],
  [(db) => db.querySync(5)],
  [(db) => db.querySync('SELECT ?', 'text')],
  [(db) => db.querySync('SELECT 1', { signal: AbortSignal.abort() })],
  [(db) => db.prepare('SELEC')],
  [(db) => db.register('t', null)],
  [(db) => db.register('t', Uint8Array.of(1, 2, 3))],
  [(db) => db.registerFile(undefined, new Uint8Array())],
  [(db) => db.unregister()],
  [(db) => db.registerFunction('f', undefined, () => 1)],
  [(db) => db.registerAggregate('f', { args: [], returns: 'INTEGER' }, {})],
])('wrong call %# is a SkepError', (action) => {
  const attempt = () => action(new Database());
  expect(attempt).toThrow(SkepError);
  expect(attempt).not.toThrow('Internal');
});
