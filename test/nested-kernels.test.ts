import { expect, test } from 'vitest';
import { Database } from '../src/node.js';
import { Random } from './fuzz/random.js';

// On columns these functions run a kernel over the offsets. On constants they run their logic for one row.

const VALUES = {
  INTEGER: ['0', '1', '2', '-7', '2147483647'],
  BIGINT: ['1', '2', '4294967296', '9007199254740993', '-9007199254740993'],
  'DECIMAL(38,2)': ['1.5', '-1.5', '184467440737095516.16', '-99999999999999999999999999999999.99'],
  DOUBLE: ["'0.0'", "'-0.0'", "'NaN'", "'-Infinity'", '1.5'],
  VARCHAR: ["''", "'a'", "'ab'", "'é'", "'12'"],
  INTERVAL: ["'1 month'", "'30 days'", "'720 hours'", "'1 day'", "'-2000000 hours'"],
  'INTEGER[]': ['[]', '[1]', '[1, NULL]', '[1, 2]', '[NULL]'],
  'STRUCT(a INTEGER, b VARCHAR)': ["(1, 'x')", '(1, NULL)', "(NULL, 'x')", "(300, 'y')"],
};

const CALLS = {
  standard: [
    'len(l), cardinality(m), l[i], l[-1], l[i:j], l[2:], [x, NULL, l[1]], {p: x, q: l}, row(x, i)[1]',
    'm[x], map_contains(m, x), map_keys(m), map_values(m), map_entries(m), map_entries(m).value',
    'list_contains(l, x), list_position(l, x), list_has_any(l, k), x = ANY(l), list_min(l), list_max(l)',
    'l || k, list_concat(l, k, l), list_append(l, x), list_prepend(x, l), flatten([l, NULL, k])',
    "list_distinct(l), list_sort(l), list_sort(l, 'DESC', 'NULLS FIRST'), sort_array(l, false), list_reverse(l)",
    "array_to_string(l, '-'), array_join(l, i::VARCHAR, '?'), [{f: x}, NULL, {f: k[1]}][i:].f",
    'l::VARCHAR[], TRY_CAST(l::VARCHAR[] AS TINYINT[]), [l, k]::VARCHAR[][], m::MAP($T, DOUBLE)',
    '{p: x, q: l}::STRUCT(q VARCHAR[], r DATE, p $T)',
  ],
  hive: [
    'size(l), l[i], array_contains(l, x), array_position(l, x), array_distinct(l), CAST(CAST(l AS VARCHAR[]) AS INT[])',
  ],
};

const ROWS = 7;

test.each(Object.keys(VALUES))('kernels agree with the logic for one row on lists of %s', (type) => {
  const random = new Random(type.length);
  const orNull = (sql, as) => `CAST(${random.chance(0.15) ? 'NULL' : sql} AS ${as})`;
  const element = () => orNull(random.pick(VALUES[type]), type);
  const list = (longest) => orNull(`[${random.several(0, longest, element)}]`, `${type}[]`);
  const index = () => orNull(random.between(-4, 4), 'INTEGER');
  const entries = () => random.shuffled(VALUES[type].slice(2)).slice(random.between(0, 2));
  const map = () => orNull(`map(${entries().map((key) => `${key}::${type}, ${index()}`)})`, `MAP(${type}, INTEGER)`);
  const rows = random.several(ROWS, ROWS, (id) => ({
    l: list(id % 4 === 0 ? 12 : 3),
    k: list(2),
    x: element(),
    m: map(),
    i: index(),
    j: index(),
  }));

  const db = new Database({ batchSize: 5 });
  const tuples = rows.map((row, id) => `(${id}, ${Object.values(row)})`);
  db.querySync(`CREATE TABLE t AS FROM (VALUES ${tuples}) v(id, ${Object.keys(rows[0])})`);
  for (const [dialect, calls] of Object.entries(CALLS)) {
    db.querySync(`SET dialect = '${dialect}'`);
    const select = (rest) => db.querySync(`SELECT ${calls.join(', ').replaceAll('$T', type)} ${rest}`).textRows();
    // The optimizer puts a constant in the place of each name, and folds the calls that then have only constants.
    const cells = (row, isConstant) =>
      Object.keys(row).map((name) => (isConstant(name) ? `${row[name]} AS ${name}` : name));
    const expected = rows.map((row) => select(`FROM (SELECT ${cells(row, () => true)}) v`)[0]);
    expect(select('FROM t')).toEqual(expected);
    expect(select('FROM t WHERE id % 3 <> 1')).toEqual(expected.filter((_, id) => id % 3 !== 1));
    for (const [id, row] of rows.slice(0, 2).entries()) {
      const mixed = cells(row, () => random.chance(0.5));
      expect(select(`FROM (SELECT ${mixed} FROM t WHERE id = ${id}) v`)).toEqual([expected[id]]);
    }
  }
});

test('a cast of nested values fails only for the rows that hold a bad value', () => {
  const db = new Database();
  db.querySync("CREATE TABLE t AS FROM (VALUES (1, [{a: '1'}]), (2, [{a: 'x'}]), (3, [{a: '3'}, NULL])) v(id, l)");
  const cast = 'l::STRUCT(a INTEGER)[]';
  expect(db.querySync(`SELECT (${cast}).a FROM t WHERE id <> 2`).arrays()).toEqual([[[1]], [[3, null]]]);
  expect(db.querySync(`SELECT id FROM t WHERE (${cast})[1].a = 3 AND id <> 2`).arrays()).toEqual([[3]]);
  expect(() => db.querySync(`SELECT ${cast} FROM t`)).toThrow("Cannot convert 'x' to INTEGER");
});

test('a long list that every row repeats is copied within the memory limit', () => {
  const db = new Database({ memoryLimit: '20MB' });
  const sql = (rows) =>
    `SELECT sum((l || [i])[-1] + (l || [i])[-2]) FROM (SELECT list(range) l FROM range(100000)), range(${rows}) r(i)`;
  expect(db.querySync(sql(3)).arrays()).toEqual([[300_000]]);
  expect(() => db.querySync(sql(8000))).toThrow('Out of memory');
});
