import { descendants, print } from './fragment.js';
import { ADDED_ERROR, Oracles } from './oracles.js';
import { randomQuery, withoutEmptyTotals } from './queries.js';
import { Random } from './random.js';
import { shrink } from './shrink.js';
import { randomLargeTable, randomTable, statementsFor } from './tables.js';

export const QUERIES_PER_ROUND = 100;

export class Tally extends Map {
  count(name) {
    this.set(name, (this.get(name) ?? 0) + 1);
  }
}

async function verdictOn(oracles, oracle, testCase) {
  return oracles.judge(oracle, testCase, await oracles.outcomeOf(testCase));
}

async function isExcused(oracles, oracle, smallest, kind) {
  if (kind === ADDED_ERROR) return oracles.failsAsWritten(smallest);
  // DuckDB is known to lose the row of some aggregates for no input. Without such rows, the engines must agree.
  if (oracle !== 'DuckDB' || !descendants(smallest.query).some((fragment) => fragment.misleadsDuckDB)) return false;
  return (await verdictOn(oracles, oracle, { ...smallest, query: withoutEmptyTotals(smallest.query) })) === 'agreed';
}

async function report(oracles, oracle, smallest, kind) {
  return [
    `-- ${oracle}: ${kind}`,
    ...smallest.tables.flatMap((table) => [
      ...statementsFor(table).map((statement) => `${statement};`),
      ...(table.storage === 'table' ? [] : [`-- ${table.name} is read as ${table.storage}`]),
    ]),
    `${print(smallest.query)};`,
    ...(oracle === 'partition' ? [`-- split by ${print(smallest.split)}`] : []),
    (await verdictOn(oracles, oracle, smallest)).details,
  ].join('\n');
}

/** A large table is read once, with at most one other, so that no join grows huge. */
function randomCase(random, tables) {
  for (;;) {
    const testCase = { tables, ...randomQuery(random, tables) };
    if (!tables.some((table) => table.copies)) return testCase;
    const read = `${print(testCase.query)} ${print(testCase.split)}`.match(/\b(large|t\d|w\d+)\b/g) ?? [];
    if (read.length <= 2 && read.filter((name) => name === 'large').length === 1) return testCase;
  }
}

function oraclesFor(number, outcome) {
  if (outcome.error) return ['errors'];
  const variant = Oracles.variants[number % Oracles.variants.length];
  return ['DuckDB', variant, ...(number % 10 === 0 ? ['partition'] : [])];
}

/** Judges the queries of one seed. It counts in `tally`, and gives a shrunk report of each fault. */
export async function* runRound(oracles, seed, tally) {
  const random = new Random(seed);
  const third = seed % 20 === 0 ? randomLargeTable(random, 'large') : randomTable(random, 't3');
  const tables = [randomTable(random, 't1'), randomTable(random, 't2'), third];
  for (let number = 0; number < QUERIES_PER_ROUND; number++) {
    const testCase = randomCase(random, tables);
    const outcome = await oracles.outcomeOf(testCase);
    tally.count('queries');
    if (outcome.rows?.length > 0) tally.count('queries that gave rows');
    const verdicts = await oracles.judgeAll(oraclesFor(seed + number, outcome), testCase, outcome);
    for (const [oracle, verdict] of verdicts) {
      const { kind } = verdict;
      const stillFails = async (candidate) => (await verdictOn(oracles, oracle, candidate)).kind === kind;
      const smallest = kind && (await shrink(testCase, stillFails));
      const isFault = kind && !(await isExcused(oracles, oracle, smallest, kind));
      tally.count(`${oracle}: ${isFault ? 'FAULT' : kind ? 'excused' : verdict}`);
      if (isFault) yield `-- seed ${seed}, query ${number}\n${await report(oracles, oracle, smallest, kind)}`;
    }
  }
}
