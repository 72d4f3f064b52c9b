// What does it cost not to know the best order? The default mode starts from the worst order, and is timed against the
// best, by the wall's clock and with planning.
import { Database, type Session } from 'skep';
import { quoted } from './engines/engine.js';
import { writeTables } from './files.js';
import { counted, figure, printTable } from './markdown.js';
import type { Options } from './options.js';
import { draw } from './random.js';
import { and, or, type Predicate, spellings } from './spellings.js';
import { fastestFirst, median, medianRatio, takeEvenTurns } from './timing.js';

const SMALL_ROWS = 40_000;
const LARGE_ROWS = [1_000_000, 3_000_000];
const SCREENING = { rounds: 5, milliseconds: 500 };
const FINALISTS = 2;
const FINAL = { rounds: 30, milliseconds: 8000 };

const CASES: Record<string, Predicate> = {
  'A year, a discount, a quantity': and(
    "shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'",
    'discount BETWEEN 0.05 AND 0.07',
    'quantity < 24',
  ),
  'A mode and three dates': and(
    "shipmode IN ('MAIL', 'SHIP')",
    'commitdate < receiptdate',
    'shipdate < commitdate',
    "receiptdate >= DATE '1997-01-01'",
  ),
  'A comment, a mode, a quantity': and("comment LIKE '%final%deposits%'", "shipmode = 'AIR'", 'quantity > 45'),
  'Arithmetic and two codes': and('price * (1 - discount) > 50000', "returnflag = 'R'", "shipmode <> 'RAIL'"),
  'OR of a comment and two numbers': or("comment LIKE '%quick%'", 'discount = 0.1', 'quantity > 10'),
};

/** The columns and distributions of TPC-H's `lineitem`. */
function lineitemSql(rows: number): string {
  const oneOf = (seed: number, words: string): string =>
    `['${words.replaceAll(' ', "', '")}'][CAST(1 + ${draw(seed, words.split(' ').length)} AS INTEGER)]`;
  const days = (seed: number, least: number, most: number): string =>
    `CAST(${least} + ${draw(seed, most - least + 1)} AS INTEGER)`;
  const comment = [
    'slyly quickly carefully furiously blithely fluffily boldly evenly never always quietly daringly',
    'final regular special pending ironic express bold even silent unusual idle busy',
    'deposits requests packages accounts foxes ideas theodolites instructions pinto beans excuses platelets',
    'sleep wake are cajole haggle nag use boost affix detect integrate maintain',
    'about above across after against along among around at beside beyond by',
  ].map((words, index) => oneOf(10 + index, words));
  return `SELECT CAST(quantity AS DECIMAL(15, 2)) AS quantity,
      CAST(quantity * (90000 + ${draw(4, 120_000)}) * 0.01 AS DECIMAL(15, 2)) AS price,
      CAST(${draw(5, 11)} * 0.01 AS DECIMAL(15, 2)) AS discount,
      shipdate, ordered + ${days(6, 30, 90)} AS commitdate, shipdate + ${days(7, 1, 30)} AS receiptdate,
      CASE WHEN shipdate > DATE '1995-06-01' THEN 'N' ELSE ${oneOf(8, 'R A')} END AS returnflag,
      ${oneOf(9, 'AIR MAIL SHIP RAIL TRUCK FOB REG')} AS shipmode, ${comment.join(" || ' ' || ")} AS comment
    FROM (SELECT i, ordered, ordered + ${days(2, 1, 121)} AS shipdate, 1 + ${draw(3, 50)} AS quantity
      FROM (SELECT i, DATE '1992-01-01' + ${days(1, 0, 2405)} AS ordered FROM range(${rows}) r(i)))`;
}

async function measure(db: Database, predicate: Predicate): Promise<string[]> {
  const [written, adaptive] = [db.session({ predicateOrder: 'written' }), db.session({ predicateOrder: 'adaptive' })];
  const queries = spellings(predicate).map((where) => `SELECT count(*) FROM lineitem WHERE ${where}`);
  const [[expected]] = written.querySync(queries[0]).arrays();
  const work = (session: Session, sql: string) => async () => {
    const [[count]] = session.querySync(sql).arrays();
    if (count !== expected) throw new Error(`${sql} kept ${count} rows, not ${expected}`);
  };

  const ranked = await fastestFirst(queries, (sql) => work(written, sql), SCREENING);
  const worst = ranked[ranked.length - 1];
  const finalists = ranked.slice(0, FINALISTS).map(({ sql }) => work(written, sql));
  const [own, ...fixed] = await takeEvenTurns([work(adaptive, worst.sql), ...finalists], FINAL);
  const ratios = fixed.map((times) => medianRatio(own, times));
  const best = fixed[ratios.indexOf(Math.max(...ratios))];
  return [figure(median(best)), (worst.time / ranked[0].time).toFixed(1), Math.max(...ratios).toFixed(2)];
}

export async function timeAdaptive({ scale, only, scratch }: Options): Promise<void> {
  const body: string[][] = [];
  for (const rows of [SMALL_ROWS, ...LARGE_ROWS.map((full) => Math.ceil(full * scale))]) {
    const cases = Object.entries(CASES).filter(([name]) => only.test(`lineitem ${rows}: ${name}`));
    if (cases.length === 0) continue;
    const { lineitem } = await writeTables({ lineitem: lineitemSql(rows) }, scratch, `adaptive-${rows}`);
    const db = new Database({ threads: 1 });
    try {
      await db.query(`CREATE TABLE lineitem AS FROM ${quoted(lineitem)}`);
      for (const [name, predicate] of cases) body.push([name, counted(rows, 'row'), ...(await measure(db, predicate))]);
    } finally {
      await db.close();
    }
  }
  if (body.length === 0) return;
  console.log('Adaptive against the best fixed order: one thread, wall time with planning\n');
  printTable(['Filter', 'Input', 'Best order, ms', 'Worst ÷ best', 'Adaptive ÷ best'], body);
}
