import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { benchmarkPredicates, renderHtml, renderText } from '../src/lab/index.js';
import { isTooNoisy, placesOf, summarize } from '../src/lab/timing.js';
import { Database } from '../src/node.js';

const db = new Database({ threads: 1 });
db.querySync(`
  CREATE TABLE t AS SELECT i AS id, i % 100 AS a, i % 7 AS b, CAST(i AS DOUBLE) AS d,
    CASE WHEN i % 100 = 99 THEN 'bad' ELSE CAST(i AS VARCHAR) END AS text FROM range(4200) r(i);
  CREATE TABLE u AS SELECT i AS id, i % 3 AS c FROM range(500) r(i);
  CREATE VIEW v AS SELECT * FROM t WHERE a < 50 AND b < 3`);

// On this clock only `slow` takes time, apart from a tick for each reading, by which every timing loop ends.
let now = 0;
beforeEach(() => {
  vi.spyOn(performance, 'now').mockImplementation(() => {
    now += 0.05;
    return now;
  });
});
afterEach(() => vi.restoreAllMocks());

db.registerFunction('slow', { args: ['BIGINT'], returns: 'BOOLEAN' }, () => {
  now += 0.01;
  return true;
});

/** The budget is ample, so that the rows are not thinned. */
const lab = (sql: string, options = {}) => benchmarkPredicates(db, sql, { budget: 60_000, ...options });
const small = (sql: string, options = {}) => lab(sql, { sampleRows: 600, ...options });
const termsOf = (report) => report.connectives.map(({ terms }) => terms.map(({ sql }) => sql));

describe('the report', () => {
  test('measures each term, and times every order', async () => {
    const report = await lab('SELECT * FROM t WHERE a<10 AND b = 0 AND a < 12');
    const [and] = report.connectives;
    expect(and).toMatchObject({ operator: 'AND', sources: ['t'], rowsRead: 4200, readAll: true, rowsKept: 60 });
    expect(and).toMatchObject({ exhaustive: true, sameRows: true, nested: false });
    expect(and.terms.map(({ sql, selectivity }) => [sql, selectivity])).toEqual([
      ['a<10', 0.1],
      ['b = 0', 1 / 7],
      ['a < 12', 0.12],
    ]);
    expect(and.terms[0].rank).toBeCloseTo(and.terms[0].cost / 0.9);
    expect(and.correlations).toEqual([{ terms: [0, 2], coefficient: expect.closeTo(0.903, 3) }]);
    expect(and.orders).toHaveLength(8);
    expect(new Set(and.orders.map(({ order }) => order.join()))).toHaveLength(6);
    const marks = and.orders.flatMap((order) => order.marks);
    expect(marks.sort()).toEqual(['adaptive', 'baseline', 'best', 'cost', 'worst', 'written']);
    expect(and.orders.find((order) => order.marks.includes('written'))?.order).toEqual([0, 1, 2]);
    expect(JSON.parse(JSON.stringify(report))).toEqual(report);
  });

  test('says when it counted on a sample, and when it searched', async () => {
    const report = await small('SELECT * FROM t WHERE a > 1 AND a > 2 AND b > 1 AND b > 2 AND id > 1 AND id > 2');
    expect(report.connectives[0]).toMatchObject({
      rowsRead: 4200,
      readAll: true,
      rowsCounted: 525,
      exhaustive: false,
      sameRows: true,
    });
    expect(renderText(report, { width: 200 })).toMatch(/a random sample of 525.*a search and a sample/s);
  });

  test('notices orders that keep different rows', async () => {
    let calls = 0;
    db.registerFunction('liar', { args: ['BIGINT'], returns: 'BOOLEAN' }, () => calls++ % 7 < 3);
    const report = await small('SELECT * FROM t WHERE liar(id) AND a < 50');
    expect(renderText(report)).toContain('did NOT all keep the same rows');
  });

  test('counts the rows on which a guarded term fails', async () => {
    const report = await lab("SELECT * FROM t WHERE (CAST(text AS INT) > 5 OR b = 0) AND text <> 'bad'");
    expect(report.connectives).toMatchObject([
      { operator: 'OR', nested: true, sameRows: true, rowsTimed: 4164 },
      { operator: 'AND', sameRows: true, terms: [{ failingRows: 36 }, { failingRows: 0 }] },
    ]);
  });

  test('keeps text from becoming markup or commands to the terminal', async () => {
    const report = await small("SELECT * FROM t WHERE text <> '</pre><script>&\x1b[2J' AND a < 5");
    const page = renderHtml(report);
    expect(page).toContain('&#60;/pre&#62;&#60;script&#62;&#38;');
    expect(page).not.toMatch(/<script|src=|href=|url\(/);
    expect(renderText(report)).not.toContain('\x1b');
  });

  test('gives orders one place unless their margins tell them apart', () => {
    const { median, margin } = summarize([9, 10, 11, 8, 12, 10, 9, 11, 500]);
    expect([median, margin]).toEqual([10, expect.closeTo(1.58)]);
    const timings = [10, 10.9, 11.5, 12, 20].map((median) => ({ median, margin: 0.5, samples: 9 }));
    expect([placesOf(timings), isTooNoisy(timings)]).toEqual([[1, 1, 3, 3, 5], false]);
  });

  test('calls a run noisy, and no tie, where the margins hide a large difference', () => {
    const timings = [10, 11, 30].map((median) => ({ median, margin: 15, samples: 3 }));
    expect([placesOf(timings), isTooNoisy(timings)]).toEqual([[1, 1, 3], true]);
  });

  describe.each([
    ['sorted', 'id BETWEEN 30000 AND 36299', 0.063],
    ['periodic', 'id % 64 < 4', 0.06252],
    ['periodic with each batch', 'id % 8192 >= 7168', 0.12288],
  ])('on %s data', (_kind, term, rate) => {
    const sql = `SELECT * FROM range(100000) r(id) WHERE ${term} AND id % 1000 <> 7`;

    test('the smallest budget gives the true pass rate', async () => {
      const [{ terms, rowsCounted }] = (await lab(sql, { budget: 1 })).connectives;
      expect([rowsCounted, terms[0].selectivity, terms[0].interval]).toEqual([100_000, rate, [rate, rate]]);
    });

    test("a sample's interval holds the true pass rate", async () => {
      const [{ terms, rowsRead }] = (await lab(sql, { budget: 1, sampleRows: 2000 })).connectives;
      const [low, high] = terms[0].interval;
      expect([rowsRead, low < rate, rate < high, high - low < 0.04]).toEqual([100_000, true, true, true]);
    });
  });

  test('times enough rows to outweigh what a run costs to start', async () => {
    // Every reading of this clock takes longer than a run is meant to at this budget.
    vi.mocked(performance.now).mockImplementation(() => ++now);
    const [{ rowsTimed }] = (await lab('FROM t WHERE slow(id) AND a < 10', { budget: 1 })).connectives;
    expect(rowsTimed).toBeGreaterThan(300);
  });

  test('does not say that a filter keeps no row because a sample has none', async () => {
    const report = await lab('SELECT * FROM t WHERE id = 4001 AND a = 1', { sampleRows: 100 });
    expect(renderText(report, { width: 200 })).toMatch(/it keeps at most [1-9]/);
  });

  test('times a filter in place, and says of each which way it was timed', async () => {
    db.registerFile('t.csv', new TextEncoder().encode('a,b\n1,2\n3,4\n5,6\n'));
    const report = await lab("SELECT * FROM 't.csv' WHERE (a = 1 OR b = 4) AND b < 9", { inPlace: true, budget: 500 });
    expect(report.connectives).toMatchObject([
      { operator: 'OR', measured: 'in memory' },
      { operator: 'AND', measured: 'in place', rowsKept: 2, rowsTimed: 3 },
    ]);
    expect(renderText(report, { width: 200 })).toMatch(/Timed in memory.*Timed in place/s);
  });

  test.each(['INSERT INTO made', 'CREATE TABLE unmade AS'])(
    'runs a set-up, and writes nothing under %s',
    async (head) => {
      const setUp = 'CREATE OR REPLACE TABLE made AS SELECT id, a FROM t LIMIT 100;';
      const report = await lab(`${setUp} ${head} SELECT * FROM made WHERE slow(id) AND a < 1;`);
      expect(report.rewrittenSql).toBe(`${setUp} ${head} SELECT * FROM made WHERE a < 1 AND slow(id)`);
      expect(db.querySync('SELECT count(*) FROM made').arrays()).toEqual([[100]]);
      expect(() => db.querySync('FROM unmade')).toThrow(/unmade/);
    },
  );
});

describe('terms appear as they were written', () => {
  test.each([
    ['t WHERE d BETWEEN 1 AND 99 AND NOT a != 3', [['d BETWEEN 1 AND 99', 'NOT a != 3']]],
    ["t WHERE b BETWEEN 1 -- x\n AND 2 AND text <> 'a --\n  b'", [['b BETWEEN 1 AND 2', "text <> 'a --↵  b'"]]],
    ['t WHERE a = 1 OR a = 2', [['a = 1', 'a = 2']]],
    ["t WHERE text LIKE ANY ('1%', '2%') AND a", [["text LIKE ANY ('1%', '2%')", 'a']]],
    ['(SELECT a + 1 AS z, b FROM t WHERE b > 1) WHERE z > 3', [['b > 1', 'z > 3']]],
    ['t, u WHERE t.id = u.id AND a > 1 AND c = 1 AND b > 1', [['a > 1', 'b > 1']]],
    ['t LEFT JOIN u ON t.id = u.id AND (a > c OR b > c)', [['a > c', 'b > c']]],
    ['t WHERE id IN (SELECT id FROM u WHERE c > 0 AND id > 3)', [['c > 0', 'id > 3']]],
    ['t WHERE EXISTS (SELECT 1 FROM u WHERE u.id = t.id AND c > 0 AND u.id > 3)', [['c > 0', 'u.id > 3']]],
    ['t GROUP BY a HAVING sum(b) > 3 AND COUNT(*) > 1', [['sum(b) > 3', 'COUNT(*) > 1']]],
    [
      '(WITH w AS (SELECT * FROM t) SELECT 1 FROM w, w x WHERE w.id = x.id AND x.a > 1 AND x.b > 1)',
      [['x.a > 1', 'x.b > 1']],
    ],
    ['v', [['a < 50', 'b < 3']]],
  ])('%s', async (from, terms) => {
    const report = await small(`SELECT 1 FROM ${from}`);
    expect(termsOf(report)).toEqual(terms);
    expect(report.connectives[0].sameRows).toBe(true);
  });

  test('in a file whose guessed types turn out wrong', async () => {
    const lines = Array.from(
      { length: 60_000 },
      (_, row) => `${row % 10},${row === 40_000 ? 0.5 : row},${'x'.repeat(20)}`,
    );
    db.registerFile('late.csv', new TextEncoder().encode(`a,b,c\n${lines.join('\n')}`));
    const report = await lab("SELECT 1 FROM 'late.csv' WHERE a = 0 AND b < 1");
    expect(report.connectives).toMatchObject([{ rowsTimed: 60_000, rowsKept: 2 }]);
  });
});

describe('the rewritten query gives the same rows', () => {
  test.each([
    ['WHERE slow(id) AND a < 1', 'WHERE a < 1 AND slow(id)'],
    ['WHERE(slow(id))AND(a < 1)ORDER BY 1', 'WHERE a < 1 AND slow(id)'],
    ['WHERE slow(id) -- costly\n AND (a + 1) * 2 < 3 -- cheap\n', 'WHERE (a + 1) * 2 < 3 AND slow(id)'],
    [
      'WHERE (NOT slow(id) OR id >= 0) AND a < 1',
      /^WHERE (a < 1 AND \(id.*\)|\(id >= 0 OR NOT slow\(id\)\) AND a < 1)$/,
    ],
    ['WHERE (slow(id) OR NOT slow(a)) AND a < 1', /^WHERE a < 1 AND \(.* OR .*\)$/],
    ['WHERE NOT (slow(id) AND a < 1)', 'WHERE NOT (a < 1 AND slow(id))'],
    ['WHERE slow(id + ?) AND a < ?', 'WHERE a < $2 AND slow(id + $1)'],
    ['JOIN u USING (id) WHERE slow(a) AND c = 1 AND a < 2', 'WHERE a < 2 AND c = 1 AND slow(a)'],
  ])('%s', async (rest, clause) => {
    const sql = `SELECT id FROM t ${rest}`;
    const parameters = [7, 1];
    const report = await small(sql, { parameters });
    expect(report.rewrittenClauses).toEqual([typeof clause === 'string' ? clause : expect.stringMatching(clause)]);
    const rowsOf = (query: string) => db.querySync(query, parameters).textRows();
    expect(rowsOf(report.rewrittenSql)).toEqual(rowsOf(sql));
  });
});

describe('what cannot be timed', () => {
  test.each([
    ['SELECT 1', 'nothing to reorder'],
    ['SELECT * FROM t WHERE d BETWEEN 1 AND 2', 'nothing to reorder'],
    ['SELECT * FROM t WHERE random() < 0.5 AND a < 1', 'not deterministic'],
    ['SELECT * FROM (SELECT * FROM t WHERE a < 0 LIMIT 5) WHERE a < 1 AND b < 1', 'no row reaches it'],
  ])('%s', async (sql, message) => {
    const report = await lab(sql);
    expect(report).toMatchObject({ connectives: [], rewrittenSql: sql });
    expect(renderText(report)).toContain(message);
  });

  test('an endless input is cut off by the budget', { tags: 'slow' }, async () => {
    const sql = 'SELECT 1 FROM range(1000000000000) r(i) HAVING sum(i) > 1 AND min(i) < 1';
    expect((await lab(sql, { budget: 100 })).notes.join()).toContain('the budget ran out');
  });

  test.each([
    ['DROP TABLE t', {}, 'ARGUMENT'],
    ['SELECT 1; DROP TABLE t', {}, 'ARGUMENT'],
    ['SELECT nope; SELECT 1', {}, 'NAME'],
    ['', {}, 'ARGUMENT'],
    ['SELECT 1', { budget: 0 }, 'ARGUMENT'],
    ['SELECT 1', { sampleRows: 0.5 }, 'ARGUMENT'],
    ['SELECT 1 FROM t WHERE nope AND a < 1', {}, 'NAME'],
    ['SELECT 1 FROM t WHERE CAST(text AS INT) > 1 AND b < 3', {}, 'CONVERSION'],
    ['SELECT 1 FROM t WHERE a < 1 AND b < 1', { signal: AbortSignal.abort() }, 'ABORTED'],
  ])('%s %o is an error', async (sql, options, code) => {
    await expect(lab(sql, options)).rejects.toMatchObject({ name: 'SkepError', code });
  });
});
