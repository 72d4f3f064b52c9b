// An oracle gives a verdict on a case: 'agreed', 'skipped' when an error left nothing to compare, or a fault.
import { UnnestSubqueries } from '../../src/core/optimizer/rules/unnest-subqueries.js';
import { joinThroughDomain } from '../../src/core/optimizer/unnest/domain.js';
import { mapInputs } from '../../src/core/plan/traverse.js';
import { DuckDB } from './duckdb.js';
import { DEFAULTS, Skep, SkepWithoutCodeGeneration } from './engines.js';
import { print } from './fragment.js';

const RULES_OFF = { ...DEFAULTS, disabled_rules: 'all' };

const VARIANTS = {
  'rules off': RULES_OFF,
  'written order': { ...DEFAULTS, predicate_order: 'written' },
  'cost order': { ...DEFAULTS, predicate_order: 'cost' },
  'batches of 1': { ...DEFAULTS, batch_size: 1 },
  'batches of 3': { ...DEFAULTS, batch_size: 3 },
  threads: { ...DEFAULTS, threads: 2 },
};

/** Errors that depend on the rows. The generator writes valid SQL, so any other is a fault. */
const ROW_ERRORS = ['CONVERSION', 'OVERFLOW', 'CARDINALITY'];

export const ADDED_ERROR = 'a rule added an error';

function show({ rows, error }) {
  return error ?? `${rows.length} rows\n${rows.slice(0, 12).join('\n')}`;
}

function fault(kind, outcomes) {
  return {
    kind,
    details: Object.entries(outcomes)
      .map(([name, outcome]) => `-- ${name}: ${show(outcome)}`)
      .join('\n'),
  };
}

function unexpectedError(outcome) {
  return outcome.error && !ROW_ERRORS.includes(outcome.code)
    ? fault(`${outcome.code} error`, { Skep: outcome })
    : undefined;
}

function compare(ours, theirs, isOrdered) {
  if (ours.error || theirs.error) return 'skipped';
  const [left, right] = [ours, theirs].map(({ rows }) => (isOrdered ? rows : rows.toSorted()).join('\n'));
  return left === right ? 'agreed' : fault('different rows', { Skep: ours, oracle: theirs });
}

const isOrdered = (query) => query.args[1]?.isOrder === true;

function throughDomains(node, columns) {
  const plan = mapInputs(node, (input) => throughDomains(input, columns));
  return plan.dependent ? joinThroughDomain(plan, columns) : plan;
}

export class Oracles {
  #skep = new Skep();
  #interpreted = new SkepWithoutCodeGeneration();
  #duckdb = new DuckDB();
  #loaded = new Map();

  /** The names of the oracles that run Skep in another way. */
  static variants = [...Object.keys(VARIANTS), 'no code generation'];

  async #ready(engine, tables) {
    const changed = this.#loaded.get(engine) !== tables;
    this.#loaded.set(engine, tables);
    if (changed) await engine.load(tables);
    return engine;
  }

  async #run({ tables, query }, settings, engine = this.#skep) {
    return (await this.#ready(engine, tables)).run(print(query), settings);
  }

  /** What Skep gives by default, which is what the oracles judge. */
  outcomeOf(testCase) {
    return this.#run(testCase, DEFAULTS);
  }

  /** Gives `[oracle, verdict]` pairs. The first oracle works while the others take turns, so it must not share Skep with them. */
  async judgeAll([first, ...others], testCase, outcome) {
    const pending = this.judge(first, testCase, outcome);
    const verdicts = [];
    for (const oracle of others) verdicts.push([oracle, await this.judge(oracle, testCase, outcome)]);
    return [[first, await pending], ...verdicts];
  }

  judge(oracle, testCase, outcome) {
    if (oracle === 'errors') return this.#judgeError(testCase, outcome);
    if (oracle === 'DuckDB') return this.#askDuckDB(testCase, outcome);
    return oracle === 'partition' ? this.#partition(testCase, outcome) : this.#vary(oracle, testCase, outcome);
  }

  async #judgeError(testCase, outcome) {
    if (!outcome.error) return 'skipped';
    const plain = await this.#run(testCase, RULES_OFF);
    const verdict = plain.error ? 'agreed' : fault(ADDED_ERROR, { Skep: outcome, 'rules off': plain });
    return unexpectedError(outcome) ?? verdict;
  }

  /**
   * With the rules off, a subquery's terms and select items still move into its join, which can spare an error. Here
   * they stay, and the whole subquery runs for every outer row.
   */
  async failsAsWritten({ tables, query }) {
    const { onMatch } = UnnestSubqueries;
    const skep = new Skep();
    await skep.load(tables);
    UnnestSubqueries.onMatch = ([root], { columns }) => throughDomains(root, columns);
    try {
      return ROW_ERRORS.includes((await skep.run(print(query), RULES_OFF)).code);
    } finally {
      UnnestSubqueries.onMatch = onMatch;
      await skep.close();
    }
  }

  async #vary(variant, testCase, outcome) {
    const other = await (variant in VARIANTS
      ? this.#run(testCase, VARIANTS[variant])
      : this.#run(testCase, DEFAULTS, this.#interpreted));
    return unexpectedError(other) ?? compare(outcome, other, isOrdered(testCase.query));
  }

  /** DuckDB's optimizer has faults too, so a difference counts only if it remains without it. */
  async #askDuckDB({ tables, query }, outcome) {
    const duckdb = await this.#ready(this.#duckdb, tables);
    const sql = print(query, 'duckdb');
    const verdict = compare(outcome, await duckdb.run(sql), isOrdered(query));
    return verdict.kind ? compare(outcome, await duckdb.runUnoptimized(sql), isOrdered(query)) : verdict;
  }

  /** Every row makes exactly one of `p`, `NOT p` and `p IS NULL` true. */
  async #partition({ query, split }, outcome) {
    const parts = [];
    for (const test of [print(split), `NOT ${print(split)}`, `${print(split)} IS NULL`]) {
      const part = await this.#skep.run(`SELECT * FROM (${print(query)}) q WHERE ${test}`, DEFAULTS);
      if (part.error) return unexpectedError(part) ?? 'skipped';
      parts.push(part.rows);
    }
    return compare(outcome, { rows: parts.flat() }, false);
  }

  async close() {
    this.#duckdb.close();
    this.#interpreted.close();
    await this.#skep.close();
  }
}
