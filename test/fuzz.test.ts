import { afterAll, expect, test } from 'vitest';
import { Database } from '../src/node.js';
import { runMutations } from './fuzz/mutations.js';
import { Oracles } from './fuzz/oracles.js';
import { runRound, Tally } from './fuzz/round.js';

const oracles = new Oracles();
afterAll(() => oracles.close());

async function faultsOf(seeds, run) {
  const reports = [];
  for (const seed of seeds) for await (const report of run(seed)) reports.push(report);
  return reports.join('\n\n');
}

test('the oracles agree on random queries', { tags: 'slow' }, async () => {
  const tally = new Tally();
  expect(await faultsOf([1, 2], (seed) => runRound(oracles, seed, tally))).toBe('');
  for (const oracle of ['DuckDB', 'partition', ...Oracles.variants]) {
    expect(tally.get(`${oracle}: agreed`), oracle).toBeGreaterThan(10);
  }
});

// Otherwise a rule that changes the order of the joins would seem to add the error.
test('with the rules off, an empty join does not spare its other side an error', () => {
  const db = new Database({ disabledRules: 'all' });
  db.querySync("CREATE TABLE nothing (i INTEGER); CREATE TABLE words AS SELECT 'ab' AS s");
  expect(() => db.querySync('FROM (SELECT CAST(s AS INTEGER) FROM words), nothing')).toThrow(/Cannot convert 'ab'/);
});

test('mutated SQL, CSV and JSON give a result or an error that blames the input', { tags: 'slow' }, async () => {
  const tally = new Tally();
  expect(await faultsOf([1, 2, 3], (seed) => runMutations(seed, tally))).toBe('');
  for (const input of ['mutated SQL', 'mutated CSV and JSON']) {
    expect(tally.get(`${input}: gave a result`), input).toBeGreaterThan(10);
    expect(tally.get(`${input}: refused`), input).toBeGreaterThan(10);
  }
});
