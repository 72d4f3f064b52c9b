// What does each of Hive's twelve rules gain, and how far off are the estimates of joins?
import { readFileSync } from 'node:fs';
import { Database } from 'skep';
import { Bench } from 'tinybench';
import { filesIn } from './files.js';
import { printTable } from './markdown.js';
import type { Options } from './options.js';
import { PRIME } from './random.js';
import { cpuTime, median, quantile } from './timing.js';

const FULL_ROWS = 500_000;
const ROUNDS = 5;
const ROUND_MILLISECONDS = 60;
/** A smaller ratio either way is within the noise. */
const REAL_DIFFERENCE = 1.2;

/** `sale.customer` is NULL in 80% of the rows, and skewed towards the low ids in the rest. */
function tablesSql(rows: number): string {
  const customers = Math.ceil(rows / 10);
  const draw = (seed: number, below: number): string =>
    `((i * 40503 + ${seed}) % ${PRIME} * ((i * 69621 + ${seed}) % ${PRIME}) % ${PRIME} % ${below})`;
  return `
    CREATE TABLE region AS SELECT i AS id, 'region ' || i AS name FROM range(25) t (i);
    CREATE TABLE item AS SELECT i AS id, ${draw(1, 20)} AS kind, 'item ' || ${draw(2, 9999)} AS name FROM range(2000) t (i);
    CREATE TABLE customer AS
      SELECT i AS id, ${draw(3, 25)} AS region, 'customer ' || i AS name FROM range(${customers}) t (i);
    CREATE TABLE sale AS
      SELECT i AS id, ${draw(4, 2000)} AS item, ${draw(5, 2)} AS channel, ${draw(6, 100_000)} AS amount,
        CASE WHEN ${draw(7, 5)} = 0 THEN least(${draw(8, customers)}, ${draw(9, customers)}) END AS customer,
        'note ' || ${draw(10, 1_000_000)} AS note
      FROM range(${rows}) t (i)`;
}

function ruleQueries(rows: number): Record<string, string> {
  const withCustomers =
    'SELECT s.id, c.name FROM sale s LEFT JOIN customer c ON s.customer = c.id ORDER BY s.amount, s.id';
  return {
    JoinAddNotNull: `SELECT count(*), max(n) FROM customer c
      JOIN (SELECT customer, max(upper(note)) AS n FROM sale GROUP BY customer) s ON s.customer = c.id`,
    SortRemove: `SELECT max(id), count(name) FROM (${withCustomers} LIMIT ${Math.floor(rows * 0.9)})`,
    SortJoinReduce: `${withCustomers} LIMIT 10`,
    SortProjectTranspose: 'SELECT id, upper(note) FROM sale ORDER BY amount, id LIMIT 10',
    SortUnionReduce: `SELECT s.amount, c.name FROM sale s LEFT JOIN customer c ON s.customer = c.id
      UNION ALL SELECT id, name FROM customer ORDER BY 1 DESC LIMIT 10`,
    SortMerge: 'SELECT * FROM (SELECT id, amount FROM sale ORDER BY amount, id) LIMIT 10',
    ProjectFilterPullUpConstants:
      'SELECT max(label) FROM (SELECT md5(CAST(channel AS VARCHAR)) AS label FROM sale WHERE channel = 1 AND item < 200)',
    SortLimitPullUpConstants: `SELECT * FROM (SELECT 'web' AS source, amount, id FROM sale) ORDER BY source, amount, id LIMIT 10`,
    UnionPullUpConstants: `SELECT count(*), max(source) FROM
      (SELECT 'web' AS source, amount FROM sale UNION SELECT 'web', id FROM customer)`,
    ProjectOverIntersectRemove: `SELECT count(*) FROM
      (SELECT * FROM (SELECT amount FROM sale INTERSECT SELECT id FROM customer) INTERSECT SELECT id FROM item)`,
    ProjectSortTranspose: 'SELECT amount FROM (SELECT * FROM sale ORDER BY amount LIMIT 1000)',
    ProjectMerge: 'SELECT sum(z) FROM (SELECT y * 2 AS z FROM (SELECT amount + 1 AS y FROM sale))',
  };
}

const JOIN_QUERIES = [
  'SELECT count(*) FROM sale s, customer c WHERE s.customer = c.id',
  "SELECT count(*) FROM sale s, item i WHERE s.item = i.id AND i.name LIKE '%77%'",
  "SELECT count(*) FROM sale s, customer c, region r WHERE s.customer = c.id AND c.region = r.id AND r.name = 'region 7'",
  'SELECT count(*) FROM sale s, customer c, item i WHERE s.customer = c.id AND s.item = i.id AND i.kind < 3 AND s.amount < 5000',
  'SELECT count(*) FROM sale s, customer c WHERE s.customer = c.id AND c.id < 1000',
  'SELECT count(*) FROM customer WHERE id IN (SELECT customer FROM sale WHERE amount > 90000)',
  'SELECT count(*) FROM customer c WHERE NOT EXISTS (SELECT 1 FROM sale WHERE customer = c.id)',
  'SELECT count(*) FROM customer c LEFT JOIN sale s ON s.customer = c.id AND s.channel = 1',
  'SELECT count(*) FROM sale a, sale b WHERE a.customer = b.customer AND a.item = b.item',
];

/** The median milliseconds with the rule on and off. The two take turns. */
async function timeRule(db: Database, rule: string, sql: string): Promise<number[]> {
  const disable = (rules: string) => db.querySync(`SET disabled_rules = '${rules}'`);
  disable('');
  const rewrites = db.querySync(`EXPLAIN RULES ${sql}`).textRows();
  if (!rewrites.some(([name]) => name === rule)) throw new Error(`${rule} does not fire on its query.`);
  const medians: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const bench = new Bench({ now: cpuTime, time: ROUND_MILLISECONDS, iterations: 1, warmup: false, throws: true });
    for (const rules of ['', rule]) {
      bench.add(`without ${rules}`, () => db.querySync(sql), { async: false, beforeAll: () => void disable(rules) });
    }
    for (const [index, { result }] of (await bench.run()).entries()) {
      if (result.state === 'completed') medians[index].push(result.latency.p50);
    }
  }
  return medians.map(median);
}

async function reportRules(db: Database, rows: number): Promise<void> {
  const table: string[][] = [];
  for (const [rule, sql] of Object.entries(ruleQueries(rows))) {
    const [on, off] = await timeRule(db, rule, sql);
    const note =
      off / on > REAL_DIFFERENCE ? '' : on / off > REAL_DIFFERENCE ? 'slower with the rule' : 'gains nothing';
    table.push([rule, on.toFixed(1), off.toFixed(1), (off / on).toFixed(1), note]);
  }
  console.log(`### Each rule on and off: ${rows.toLocaleString('en-US')} rows, CPU time on one thread\n`);
  printTable(['Rule', 'On, ms', 'Off, ms', 'Off / on', 'Note'], table);
}

/** For each join in the query, the factor between its estimated and its actual rows. */
async function qErrors(db: Database, sql: string): Promise<number[]> {
  const lines = (await db.query(`EXPLAIN ANALYZE ${sql}`)).textRows();
  return lines.flatMap(([line]) => {
    const counts = /^ *Join .*\(~(\S+) rows?.*; actual (\S+) row/.exec(line ?? '')?.slice(1);
    if (!counts) return [];
    const [estimated, actual] = counts.map((count) => Math.max(1, Number(count.replaceAll(',', ''))));
    return [Math.max(estimated / actual, actual / estimated)];
  });
}

async function reportEstimates(db: Database, queries: readonly string[], data: string): Promise<void> {
  // A join's filter would drop rows early, in the joins beneath it.
  await db.query("SET disabled_rules = 'RuntimeJoinFilters'");
  const errors: number[] = [];
  for (const sql of queries) errors.push(...(await qErrors(db, sql)));
  if (errors.length === 0) throw new Error('The queries have no joins.');
  const figures = [0.5, 0.75, 0.9, 1].map((share) => quantile(errors, share).toFixed(2));
  console.log(`### The q-error of join estimates: ${data}\n`);
  printTable(
    ['Queries', 'Joins', 'Median', '75%', '90%', 'Worst'],
    [[`${queries.length}`, `${errors.length}`, ...figures]],
  );
}

/** EXPLAIN parses, analyzes and optimizes, and also prints, so this is a little more than a query spends on its plan. */
function planningTime(db: Database, queries: readonly string[]): string {
  db.querySync('RESET disabled_rules');
  const bench = new Bench({ now: cpuTime, time: 0, iterations: 15, warmupTime: 0, warmupIterations: 40, throws: true });
  for (const [index, sql] of queries.entries()) bench.add(`${index}`, () => db.querySync(`EXPLAIN ${sql}`));
  const medians = bench.runSync().flatMap(({ result }) => (result.state === 'completed' ? [result.latency.p50] : []));
  return quantile(medians, 0.5).toFixed(1);
}

/** The tables are listed in a scrambled order. */
function chainOfJoins(length: number): string {
  const tables = Array.from({ length }, (_, index) => `item t${(index * 29) % length}`);
  const links = Array.from({ length: length - 1 }, (_, index) => `t${index}.kind = t${index + 1}.id`);
  return `SELECT count(*) FROM ${tables.join(', ')} WHERE ${links.join(' AND ')}`;
}

export async function run({ scale, tables, queries }: Options): Promise<void> {
  if (!tables !== !queries) throw new Error('Give both a folder of tables and a folder of queries, or neither.');
  const rows = Math.max(1000, Math.round(FULL_ROWS * scale));
  const db = new Database({ threads: 1 });
  await db.query(tablesSql(rows));
  await reportRules(db, rows);
  await reportEstimates(db, JOIN_QUERIES, 'generated data');
  const planning = [12, 64].map((length) => [`A chain of ${length} tables`, planningTime(db, [chainOfJoins(length)])]);
  await db.close();

  if (tables && queries) {
    const given = new Database({ threads: 1 });
    for (const [table, path] of Object.entries(filesIn(tables, '.parquet'))) {
      await given.query(`CREATE TABLE "${table}" AS FROM read_parquet(?)`, [path]);
    }
    const texts = Object.values(filesIn(queries, '.sql')).map((path) => readFileSync(path, 'utf8'));
    await reportEstimates(given, texts, tables);
    planning.push([`The median query of ${queries}`, planningTime(given, texts)]);
    await given.close();
  }
  console.log('### Planning, warm\n');
  printTable(['Query', 'EXPLAIN, ms'], planning);
}
