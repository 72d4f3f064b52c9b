// Does the written order of AND and OR matter? Each case runs in every fixed order, then adaptively from the worst.
import { DuckDBInstance } from '@duckdb/node-api';
import { Database } from 'skep';
import { timeAdaptive } from './adaptive.js';
import type { Options } from './options.js';
import { PRIME } from './random.js';
import { and, or, type Predicate, spellings } from './spellings.js';
import { cpuTime, fastestFirst, median, medianRatio, takeEvenTurns } from './timing.js';

const FULL_ROWS = 5_000_000;
const SCREENING_ROUNDS = 2;
const SCREENING_MILLISECONDS = 600;
/** At scale 1, the finalists of a case run in turns for at least this long. */
const FINAL_MILLISECONDS = 10_000;

/** `a`, `b` and `c` are independent and uniform from 0 to 999. */
const CASES: Record<string, Predicate> = {
  'Cheap terms: 0.1%, 50%, 99%': and('a < 1', 'b < 500', 'c < 990'),
  'Cheap 10%, costly 1%, cheap 90%': and('a < 100', "note LIKE '%77%7%'", 'c < 900'),
  'Costly 0.1%, cheap 99% twice': and('sqrt(a * b + c) > 978', 'b < 990', 'c < 990'),
  'OR: 90%, 1%, costly': or('a < 900', 'b < 10', "note LIKE '%77%7%'"),
  'Nested: AND of an OR': and('a < 50', or('b < 950', "note LIKE '%77%7%'")),
  'Correlated: two terms alike': and('a < 100', 'sqrt(near_a * 1000 + c) < 324', 'sqrt(b * 1000 + c) < 447'),
  'Drifting halfway': and('sqrt(early * 1000 + c) < 100', 'sqrt(late * 1000 + b) < 100'),
  'A CAST that fails on 1%': and('CAST(amount AS INTEGER) > 500', "amount <> 'n/a'", 'a < 20'),
  'Order makes no difference': and('a < 500', 'b < 500', 'c < 500'),
};

/** Both engines make the same rows from this, as it is whole-number arithmetic with fixed seeds. */
function tableSql(rows: number): string {
  const stir = (value: string, seed: number): string => `((${value}) * (${value}) + ${seed}) % ${PRIME}`;
  const uniform = (seed: number): string => `CAST(${stir(stir('x', seed), seed)} % 1000 AS INTEGER)`;
  return `CREATE TABLE t AS
    SELECT a, b, c, a + d % 10 AS near_a,
      CASE WHEN i < ${Math.floor(rows / 2)} THEN a ELSE a % 10 END AS early,
      CASE WHEN i < ${Math.floor(rows / 2)} THEN d % 10 ELSE d END AS late,
      'order ' || CAST(x AS VARCHAR) AS note,
      CASE WHEN c < 10 THEN 'n/a' ELSE CAST(x % 1000000 AS VARCHAR) END AS amount
    FROM (SELECT i, x, ${uniform(1_234_567)} AS a, ${uniform(7_654_321)} AS b, ${uniform(24_681_357)} AS c,
        ${uniform(13_572_468)} AS d
      FROM (SELECT i, (i * 40692017 + 1) % ${PRIME} AS x FROM range(${rows}) r(i)))`;
}

type Count = (sql: string) => Promise<unknown>;

async function measure(
  predicate: Predicate,
  skep: (mode: string) => Count,
  duckdb: Count,
  scale: number,
): Promise<string[]> {
  const query = (where: string): string => `SELECT count(*) FROM t WHERE ${where}`;
  const orders = spellings(predicate);
  const expected = Number(await skep('written')(query(orders[0])));
  const workIn = (count: Count) => (where: string) => async () => {
    const rows = Number(await count(query(where)));
    if (rows !== expected) throw new Error(`${where} kept ${rows} rows, not ${expected}`);
  };
  const duckdbOrders: string[] = [];
  for (const where of orders) {
    await duckdb(query(where)).then(
      () => duckdbOrders.push(where),
      // DuckDB raises a CAST's error if it comes before its guard.
      (error: Error) => error.message.includes('Conversion Error') || Promise.reject(error),
    );
  }

  const trial = { rounds: SCREENING_ROUNDS, milliseconds: SCREENING_MILLISECONDS * scale, now: cpuTime };
  const written = (await fastestFirst(orders, workIn(skep('written')), trial)).map(({ sql }) => sql);
  const peer = (await fastestFirst(duckdbOrders, workIn(duckdb), trial)).map(({ sql }) => sql);
  const worst = written[written.length - 1];
  const finalists = [
    ...['adaptive', 'cost'].map((mode) => workIn(skep(mode))(worst)),
    ...[written[0], written[1], worst].map(workIn(skep('written'))),
    ...[...peer.slice(0, 1), ...peer.slice(-1)].map(workIn(duckdb)),
  ];
  const final = { rounds: 1, milliseconds: FINAL_MILLISECONDS * scale, now: cpuTime };
  const [adaptive, cost, first, second, last, ...peerTimes] = await takeEvenTurns(finalists, final);

  // The order by cost is a fixed order too.
  const fixed = [first, second, last, cost];
  const range = (times: number[][]): number[] => [Math.min, Math.max].map((pick) => pick(...times.map(median)));
  const failed = orders.length - peer.length;
  const [peerBest, peerWorst] = range(peerTimes).map((time) => (peer.length > 0 ? time.toFixed(1) : 'none'));
  return [
    ...[...range(fixed), median(cost), median(adaptive)].map((time) => time.toFixed(1)),
    Math.max(...fixed.map((times) => medianRatio(adaptive, times))).toFixed(2),
    peerBest,
    failed > 0 ? `${peerWorst}; ${failed} of ${orders.length} orders fail` : peerWorst,
  ];
}

/** Prints a Markdown table. Scale 1 is five million rows. */
async function timeOrders({ scale, only }: Options): Promise<void> {
  const cases = Object.entries(CASES).filter(([name]) => only.test(name));
  if (cases.length === 0) return;
  const rows = Math.max(1, Math.round(FULL_ROWS * scale));
  const db = new Database({ threads: 1 });
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const connection = await instance.connect();
  try {
    await Promise.all([connection.run(tableSql(rows)), db.query(tableSql(rows))]);
    const skep = (mode: string): Count => {
      return async (sql) => db.querySync(`SET predicate_order = '${mode}'; ${sql}`).arrays()[0][0];
    };
    const duckdb: Count = async (sql) => (await connection.runAndReadAll(sql)).getRows()[0][0];
    console.log(`Predicate order: ${rows.toLocaleString('en-US')} rows, one thread, median CPU time in ms\n`);
    console.log('| Case | Best order | Worst order | Cost | Adaptive | Adaptive ÷ best | DuckDB best | DuckDB worst |');
    console.log(`|---|${'---:|'.repeat(7)}`);
    for (const [name, predicate] of cases) {
      console.log(`| ${[name, ...(await measure(predicate, skep, duckdb, scale))].join(' | ')} |`);
    }
  } finally {
    connection.closeSync();
    instance.closeSync();
    await db.close();
  }
}

export async function run(options: Options): Promise<void> {
  await timeAdaptive(options);
  await timeOrders(options);
}
