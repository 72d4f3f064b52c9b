import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Database } from '../src/node.js';

const MODES = ['written', 'cost', 'adaptive'] as const;

function column(rows: number, valueAt: (row: number) => unknown) {
  return Array.from({ length: rows }, (_, row) => valueAt(row));
}

/** A table `t(i)` of 0 to `rows`, and `seen(name, value)`, which gives the value and lists it under the name. */
function counting(rows: number, options = {}) {
  const db = new Database({ threads: 1, ...options });
  db.register('t', { i: Int32Array.from({ length: rows }, (_, row) => row) });
  const calls: Record<string, number[]> = {};
  const record = (name: string, value: number) => {
    calls[name] ??= [];
    calls[name].push(value);
    return value;
  };
  db.registerFunction('seen', { args: ['VARCHAR', 'BIGINT'], returns: 'INTEGER' }, record);
  db.registerFunction('volatile', { args: ['VARCHAR', 'BIGINT'], returns: 'INTEGER', deterministic: false }, record);
  return { db, calls };
}

/** With a clock that stands still, the adaptive order rests on the pass rates and the estimated costs alone. */
function stopClock() {
  vi.spyOn(performance, 'now').mockReturnValue(0);
}

afterEach(() => vi.restoreAllMocks());

function explain(db: Database, sql: string) {
  return db.querySync(`EXPLAIN ${sql}`).textRows().join('\n');
}

/** The lines of EXPLAIN ANALYZE about terms, in their final order. */
function analyzedTerms(db: Database, sql: string) {
  const lines = explain(db, `ANALYZE ${sql}`).replace(/(\d),(?=\d{3})/g, '$1');
  return [...lines.matchAll(/\d+\. (.*) {2}\(rows in (\d+), rows out (\d+), [\d.]+ ms\)/g)].map(
    ([, term, rowsIn, rowsOut]) => ({ term, rowsIn: Number(rowsIn), rowsOut: Number(rowsOut) }),
  );
}

describe('every order gives the rows of a row-by-row reference, or fails where it does', () => {
  const ROWS = 8000;
  const FAILS = 'fails';
  const noise = (row: number, seed: number) => (Math.imul(row + seed, Math.imul(row ^ seed, 0x9e3779b1)) >>> 8) % 100;
  const data = column(ROWS, (id) => {
    const a = noise(id, 1) < 10 ? null : noise(id, 2);
    // `b` drifts, so that the best order changes. `text` is no number only where `a` is 97 or more.
    const b = noise(id, 3) < 10 ? null : id < ROWS / 2 ? noise(id, 4) % 10 : noise(id, 4);
    return { id, a, b, text: a !== null && a >= 97 ? 'bad' : noise(id, 5) < 5 ? null : String(noise(id, 6)) };
  });
  const db = new Database({ threads: 1, batchSize: 512 });
  db.register('t', data);
  db.register('one', { zero: [0, 1_000_000] });
  const refusal = new Error('not 99');
  db.registerFunction('picky', { args: ['INTEGER'], returns: 'INTEGER' }, (value: number) => {
    if (value === 99) throw refusal;
    return value;
  });

  const below = (value, limit) => (value === null || value === FAILS ? value : value < limit);
  const parsed = ({ text }) => (text === 'bad' ? FAILS : text && Number(text));
  const leaf = fc
    .integer({ min: 0, max: 100 })
    .chain((n) =>
      fc.constantFrom(
        { sql: `a < ${n}`, of: (row) => below(row.a, n) },
        { sql: `b < ${n}`, of: (row) => below(row.b, n) },
        { sql: `a >= ${n}`, of: (row) => (row.a === null ? null : row.a >= n) },
        { sql: `b = ${n}`, of: (row) => (row.b === null ? null : row.b === n) },
        { sql: 'b IS NULL', of: (row) => row.b === null },
        { sql: `text LIKE '%${n % 10}'`, of: (row) => row.text?.endsWith(String(n % 10)) ?? null },
        { sql: `CAST(text AS INTEGER) < ${n}`, of: (row) => below(parsed(row), n) },
        { sql: 'CAST(text AS INTEGER) IS NULL', of: (row) => (row.text === 'bad' ? FAILS : row.text === null) },
        { sql: `picky(b) < ${n}`, of: (row) => below(row.b === 99 ? FAILS : row.b, n) },
      ),
    );
  const connect = (word: string, terms) => ({
    word,
    terms,
    sql: `(${terms.map(({ sql }) => sql).join(` ${word} `)})`,
    of(row) {
      const values = terms.map((term) => term.of(row));
      return [word === 'OR', FAILS, null, word === 'AND'].find((value) => values.includes(value));
    },
  });
  const negate = (term) => ({
    sql: `(NOT ${term.sql})`,
    of: (row) => (typeof term.of(row) === 'boolean' ? !term.of(row) : term.of(row)),
  });
  const connective = (term) =>
    fc
      .tuple(fc.constantFrom('AND', 'OR'), fc.array(term, { minLength: 2, maxLength: 4 }))
      .map(([word, terms]) => connect(word, terms));
  const termOfDepth = (depth: number) =>
    depth === 0 ? leaf : fc.oneof(leaf, connective(termOfDepth(depth - 1)), connective(leaf).map(negate));
  const predicates = connective(termOfDepth(2));
  const conjuncts = (term) => (term.word === 'AND' ? term.terms.flatMap(conjuncts) : [term]);

  function outcomeOf(sql: string) {
    try {
      return db.querySync(sql).arrays().join(';');
    } catch (error) {
      if (error.code === 'CONVERSION' || error.code === 'USER_FUNCTION') return FAILS;
      throw error;
    }
  }

  function check(sql: string, values, expected: string) {
    const fails = values.includes(FAILS);
    for (const rules of ['all', '']) {
      const outcomes = MODES.map((mode) =>
        outcomeOf(`SET disabled_rules = '${rules}'; SET predicate_order = '${mode}'; ${sql}`),
      );
      // A rewrite may spare a term the rows on which it fails, but may not add a failure.
      const wanted = fails && (rules === 'all' || outcomes[0] === FAILS) ? FAILS : expected;
      expect(outcomes, sql).toEqual(MODES.map(() => wanted));
    }
    return fails;
  }

  /** In a filter's top-level AND, NULL decides a row too. */
  function filtered(predicate) {
    const terms = conjuncts(predicate);
    const values = data.map((row) => (terms.some((term) => term.of(row) === null) ? null : predicate.of(row)));
    return { values, ids: data.flatMap(({ id }) => (values[id] === true ? [id] : [])).join(';') };
  }

  test('in a filter', () => {
    const failed: boolean[] = [];
    const property = fc.property(predicates, (predicate) => {
      const { values, ids } = filtered(predicate);
      failed.push(check(`SELECT id FROM t WHERE ${predicate.sql}`, values, ids));
    });
    fc.assert(property, { seed: 1, numRuns: 36 });
    expect(failed.filter(Boolean).length).toBeGreaterThan(5);
    expect(failed.filter((fails) => !fails).length).toBeGreaterThan(5);
  });

  test('in a filter whose failing rows are all guarded', { tags: 'slow' }, () => {
    const guard = connect('AND', [
      { sql: "text <> 'bad'", of: (row) => (row.text === null ? null : row.text !== 'bad') },
      { sql: 'b < 99', of: (row) => below(row.b, 99) },
    ]);
    const property = fc.property(predicates, (predicate) => {
      const guarded = connect('AND', [predicate, guard]);
      const { values, ids } = filtered(guarded);
      expect(check(`SELECT id FROM t WHERE ${guarded.sql}`, values, ids)).toBe(false);
      const joined = `SELECT id FROM t JOIN one ON (${predicate.sql} OR id < -zero) AND id >= zero AND ${guard.sql}`;
      check(`${joined} ORDER BY id`, values, ids);
    });
    fc.assert(property, { seed: 2, numRuns: 12 });
  });

  test('as a value', () => {
    const property = fc.property(predicates, (predicate) => {
      const values = data.map(predicate.of);
      check(`SELECT ${predicate.sql} FROM t`, values, values.map((value) => value ?? '').join(';'));
    });
    fc.assert(property, { seed: 3, numRuns: 15 });
  });

  test('on a table large enough for the adaptive mode to reorder', () => {
    db.querySync("SET disabled_rules = 'all'; SET predicate_order = 'adaptive'");
    // Each call seems to take a millisecond, which pays for a sample at once.
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => now++);
    const terms = analyzedTerms(db, 'SELECT id FROM t WHERE CAST(text AS INTEGER) < 99 AND a < 3');
    expect(terms[0].term).toBe('a < 3');
  });
});

describe('short circuits', () => {
  const all = column(5000, (row) => row) as number[];

  test.each([
    ['AND', "WHERE i % 3 = 0 AND seen('x', i) > 10", (i) => i % 3 === 0],
    ['OR', "WHERE i % 3 = 0 OR seen('x', i) > 10", (i) => i % 3 !== 0],
    ['an OR in an AND', "WHERE i % 2 = 0 AND (i % 3 = 0 OR seen('x', i) > 10)", (i) => i % 2 === 0 && i % 3 !== 0],
    ['a NULL atop a filter', "WHERE nullif(i % 2, 0) = 1 AND seen('x', i) > 10", (i) => i % 2 === 1],
    ['a NULL under NOT', "WHERE NOT (nullif(i % 3, 0) = 1 AND seen('x', i) > 10)", (i) => i % 3 !== 2],
  ])('the second term of %s sees only undecided rows', (_name, where, isUndecided) => {
    const { db, calls } = counting(all.length, { predicateOrder: 'written' });
    db.querySync(`SELECT i FROM t ${where}`);
    expect(calls.x).toEqual(all.filter(isUndecided));
  });

  test.each(MODES)('a repeated subexpression is computed once for a row: %s', (predicateOrder) => {
    const { db, calls } = counting(30_000, { predicateOrder, disabledRules: 'FilterSortPredicates' });
    const where = "(i % 2 = 0 AND seen('x', i) % 5 = 0) OR (i % 3 = 0 AND seen('x', i) % 7 = 0)";
    const { rowCount } = db.querySync(`SELECT i FROM t WHERE ${where}`);
    expect(rowCount).toBe(column(30_000, (i) => i % 10 === 0 || i % 21 === 0).filter(Boolean).length);
    expect(new Set(calls.x).size).toBe(calls.x.length);
  });

  test.each(MODES)('a term that is not deterministic keeps its place: %s', (predicateOrder) => {
    const { db, calls } = counting(20_000, { predicateOrder });
    db.querySync("SELECT i FROM t WHERE i % 10 < 9 AND volatile('and', i) >= 0 AND i % 100 = 0");
    db.querySync("SELECT i FROM t WHERE i % 10 = 9 OR volatile('or', i) < 0 OR i % 100 > 0");
    db.querySync("SELECT t.i FROM t JOIN t u ON t.i = u.i WHERE t.i % 10 < 9 AND volatile('join', t.i) >= 0");
    const expected = column(20_000, (row) => row).filter((i: number) => i % 10 < 9);
    expect(calls).toEqual({ and: expected, or: expected, join: expected });
  });
});

describe("'written' keeps the order through every rewrite", () => {
  const terms = (i: string) => [`seen('1st', ${i}) > 0`, `${i} % 9 > 1`, `${i} % 1000 = 2`];
  const plain = (i: string) => [`sqrt(${i}) > 7`, `${i} % 9 > 1`, `${i} % 1000 = 2`];
  const shapes: [string, (where: (i: string) => string) => string][] = [
    ['a scan', (where) => `SELECT * FROM t WHERE ${where('i')}`],
    ['a subquery', (where) => `SELECT * FROM (SELECT i AS j FROM t ORDER BY 1) WHERE ${where('j')}`],
    ['a CTE', (where) => `WITH c AS (SELECT * FROM t) SELECT * FROM c WHERE ${where('i')}`],
    ['a union', (where) => `SELECT * FROM (SELECT i FROM t UNION ALL SELECT i FROM t) WHERE ${where('i')}`],
    ['HAVING', (where) => `SELECT i, count(*) FROM t GROUP BY i HAVING ${where('i')}`],
    ['joins', (where) => `SELECT 1 FROM t, t u, t v WHERE t.i = u.i AND u.i = v.i AND (${where('u.i')})`],
    ['ON', (where) => `SELECT 1 FROM t LEFT JOIN t u ON t.i = u.i AND (${where('u.i')})`],
    ['both sides of a join', (where) => `SELECT 1 FROM t JOIN t u ON t.i = u.i WHERE ${where('(t.i + u.i)')}`],
    ['EXISTS', (where) => `SELECT 1 FROM t WHERE EXISTS (SELECT 1 FROM t u WHERE u.i = t.i AND (${where('u.i')}))`],
  ];

  /** For each line of the plan, which of the three terms it holds, in order. */
  const ordersIn = (plan: string) =>
    plan.split('\n').flatMap((line) => line.match(/1st|sqrt|% 9|% 1000/g)?.join(' ') ?? []);

  test.each(shapes)('%s', (_name, query) => {
    const { db } = counting(20_000, { predicateOrder: 'written' });
    for (const word of [' AND ', ' OR ']) {
      for (const make of [terms, plain]) {
        const orders = ordersIn(
          explain(
            db,
            query((i) => make(i).join(word)),
          ),
        );
        expect(orders.join()).toMatch(/(1st|sqrt) % 9 % 1000/);
        // A term that can fail may also stay behind, alone.
        for (const order of orders) expect(order).toMatch(/^(1st|sqrt)( % 9 % 1000)?$/);
      }
    }
  });

  test('terms are merged only with their neighbours', () => {
    const { db } = counting(20_000, { predicateOrder: 'written' });
    expect(explain(db, 'SELECT * FROM t WHERE i > 1 AND i % 2 = 0 AND i < 9')).toContain(
      'i > 1 AND i % 2 = 0 AND i < 9',
    );
    expect(explain(db, 'SELECT * FROM t WHERE i = 1 OR i % 2 = 0 OR i = 9')).toContain('i = 1 OR i % 2 = 0 OR i = 9');
  });

  test("'cost' does reorder such terms", () => {
    const { db } = counting(20_000, { predicateOrder: 'cost' });
    expect(ordersIn(explain(db, `SELECT * FROM t WHERE ${terms('i').join(' AND ')}`))).toEqual(['% 1000 % 9 1st']);
  });
});

describe('the order by cost', () => {
  test('does not try a term on the sample if it goes last whatever its pass rate', () => {
    const { db } = counting(20_000);
    const record = vi.fn((value: number) => value);
    db.registerFunction('dear', { args: ['BIGINT'], returns: 'INTEGER', cost: 500 }, record);
    expect(explain(db, 'SELECT i FROM t WHERE dear(i) = 7 AND i % 2 = 0')).toMatch(/i % 2 = 0 AND dear/);
    record.mockClear();
    db.querySync('SELECT i FROM t WHERE dear(i) = 7 AND i % 2 = 0');
    expect(record.mock.calls.length).toBeLessThan(10_000 + 1024);
    expect(explain(db, 'SELECT i FROM t WHERE i % 20000 >= 0 AND dear(i) = 7')).toMatch(/= 7 AND i % 20000/);
  });

  test('does not take a column for a dictionary because its first rows are one', async () => {
    const db = new Database({ threads: 1 });
    const note = column(140_000, (row) => (row < 70_000 ? 'same' : `note ${row}`));
    const columnData = [
      { name: 'note', data: note },
      { name: 'n', data: Int32Array.from(note.keys()).map((row) => row % 10) },
    ];
    db.registerFile('t.parquet', new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 70_000 })));
    await db.query("CREATE TABLE t AS FROM 't.parquet'");
    expect(explain(db, "SELECT n FROM t WHERE note LIKE '%7%7%7%' AND n < 7")).toMatch(/n < 7 AND note LIKE/);
  });
});

describe('the adaptive mode, on a clock that only the terms advance', () => {
  const ROWS = 400_000;

  /** `slow` takes 2,000 ns a row and `quick` 100. The clock moves in steps of `resolution` milliseconds. */
  function onClock(resolution: number, costs: { slow?: number; quick?: number } = {}) {
    const { db } = counting(ROWS, { disabledRules: 'FilterSortPredicates' });
    const calls = { slow: 0, quick: 0 };
    for (const name of ['slow', 'quick'] as const) {
      db.registerFunction(name, { args: ['BIGINT'], returns: 'INTEGER', cost: costs[name] }, (value: number) => {
        calls[name]++;
        return value;
      });
    }
    const elapsed = () => (calls.slow * 2000 + calls.quick * 100) / 1e6;
    vi.spyOn(performance, 'now').mockImplementation(() => Math.floor(elapsed() / resolution) * resolution);
    return { db, calls };
  }

  test.each([0.001, 0.1, 1])('finds the cheap term with ticks of %f ms', (resolution) => {
    const { db, calls } = onClock(resolution);
    db.querySync('SELECT count(*) FROM t WHERE slow(i) % 11 < 2 AND quick(i) % 7 < 2');
    // In the written order `slow` sees every row, and in the best order two in seven.
    expect(calls.slow / ROWS).toBeLessThan(0.55);
  });

  test.each([1, 16, 100, 1e9])('does not leave a good order with ticks of %f ms', (resolution) => {
    const { db, calls } = onClock(resolution, { slow: 2000, quick: 100 });
    db.querySync('SELECT count(*) FROM t WHERE quick(i) % 7 < 2 AND slow(i) % 11 < 2');
    expect(calls.slow / ROWS).toBeLessThan(0.31);
  });

  test('does not take a stall in every few calls for the cost of a term', () => {
    const { db, calls } = onClock(0.001, { slow: 2000, quick: 100 });
    const stalls = () => Math.floor(calls.quick / 60_000) * 500;
    vi.spyOn(performance, 'now').mockImplementation(() => (calls.slow * 2000 + calls.quick * 100) / 1e6 + stalls());
    db.querySync('SELECT count(*) FROM t WHERE quick(i) % 7 < 2 AND slow(i) % 11 < 2');
    expect(calls.slow / ROWS).toBeLessThan(0.31);
  });

  test('takes no sample of a short input of cheap terms', () => {
    stopClock();
    const { db, calls } = counting(40_000, { disabledRules: 'FilterSortPredicates' });
    db.querySync("SELECT count(*) FROM t WHERE i % 100 = 0 AND seen('x', i) > 10");
    expect(calls.x).toHaveLength(400);
  });

  test('a prepared statement starts from what it has learnt, with other parameters too', () => {
    const { db, calls } = onClock(0.001);
    db.querySync("SET disabled_rules = ''");
    const statement = db.prepare('SELECT count(*) FROM t WHERE slow(i) % 11 < 2 AND quick(i) % 7 < ?');
    const slowCallsOfRun = (limit: number) => {
      const before = calls.slow;
      statement.querySync([limit]);
      return (calls.slow - before) / ROWS;
    };
    // In the best order `slow` sees two rows in seven, and then three.
    expect(slowCallsOfRun(2)).toBeGreaterThan(2 / 7 + 0.03);
    expect(slowCallsOfRun(3)).toBeLessThan(3 / 7 + 0.01);
  });

  test('follows data that changes halfway', () => {
    const { db, calls } = onClock(0.001, { slow: 2000 });
    const half = ROWS / 2;
    db.querySync(`SELECT count(*) FROM t WHERE slow(i) < ${half} + i % 2 AND slow(-i) < -${half} + i % 2`);
    // Either fixed order makes one and a half calls for a row.
    expect(calls.slow / ROWS).toBeLessThan(1.1);
  });

  test('does not put a term behind one that says the same', () => {
    const { db } = onClock(0.001, { slow: 2000 });
    const where = 'slow(i) % 10 < 3 AND slow(i + 10) % 10 < 3 AND slow(i + 1) % 7 < 3';
    expect(analyzedTerms(db, `SELECT count(*) FROM t WHERE ${where}`)[1].term).toContain('% 7');
  });
});

describe('EXPLAIN ANALYZE', () => {
  test('gives the rows in and out of each term', () => {
    const { db } = counting(10_000, { predicateOrder: 'written' });
    expect(analyzedTerms(db, 'SELECT * FROM t WHERE i % 2 = 0 AND (i % 5 = 0 OR i % 1000 = 2)')).toEqual([
      { term: 'i % 2 = 0', rowsIn: 10_000, rowsOut: 5000 },
      { term: 'i % 5 = 0 OR i % 1000 = 2', rowsIn: 5000, rowsOut: 1010 },
      { term: 'i % 5 = 0', rowsIn: 5000, rowsOut: 4000 },
      { term: 'i % 1000 = 2', rowsIn: 4000, rowsOut: 3990 },
    ]);
  });

  test.each([
    ['a filter', 't WHERE i % 101 < 99 AND i % 100 < 1', '% 100 < 1'],
    ['an OR', 't WHERE i % 100 < 1 OR i % 100 < 99', '% 100 < 99'],
    ['a join', 't JOIN t u ON t.i = u.i AND (t.i + u.i) % 101 < 98 AND (t.i + u.i) % 100 < 1', '% 100 < 1'],
  ])('gives the order in which %s ended', (_name, from, first) => {
    stopClock();
    const { db } = counting(600_000, { disabledRules: 'FilterSortPredicates' });
    const terms = analyzedTerms(db, `SELECT count(*) FROM ${from}`);
    expect(terms[0].term).toContain(first);
    expect(terms[1].rowsIn).toBeLessThan(300_000);
  });
});

test.each([
  'n < 3',
  'n >= 3',
  'n = 4',
  'n BETWEEN 2 AND 5',
  'x >= 2.5',
  'x <= 2.5',
  "s = 'v1'",
  "s <> 'v1'",
  "s IN ('v1', 'v4', 'none')",
])('the estimate for %s is exact where the sample is the whole table', (term) => {
  const db = new Database({ threads: 1 });
  db.querySync(`CREATE TABLE t AS SELECT nullif(i * i % 7, 1) AS n, nullif('v' || i * i % 7, 'v2') AS s,
    CAST(if(i % 9 = 0, 'nan', CAST(i % 5 AS VARCHAR)) AS DOUBLE) AS x FROM range(900) r (i)`);
  const sql = `SELECT * FROM t WHERE ${term}`;
  expect(explain(db, sql)).toMatch(new RegExp(`Filter .*~${db.querySync(sql).rowCount} rows`));
});
