import { expect, inject, test } from 'vitest';
import { Database } from '../../src/node.js';
import { connect } from '../../src/spark.js';
import { readRecords, sltFiles } from '../slt.js';
import { comparable } from './support.js';

const SAMPLE_EVERY = Number(process.env.SLT_EVERY ?? 8);

const REFUSALS = [/has no faithful translation/, /\[USER_RAISED_EXCEPTION\] (On Spark|Spark has)/];

/** The queries that meet one of the differences in docs/spark.md, each with the error that it gets. */
const KNOWN_ERRORS = [
  ['WHERE i <= (FROM range(2))', 'SCALAR_SUBQUERY_TOO_MANY_ROWS'],
  ['1.0 / CAST(8 AS DECIMAL(38, 0)) + 1000', 'NUMERIC_VALUE_OUT_OF_RANGE'],
  ['SELECT 5 IN l,', 'TABLE_OR_VIEW_NOT_FOUND'],
  ['IF x IN ids]', 'TABLE_OR_VIEW_NOT_FOUND'],
];

const isRefusal = (sql, message) =>
  REFUSALS.some((refusal) => refusal.test(message)) ||
  KNOWN_ERRORS.some(([part, error]) => sql.includes(part) && message.includes(error));

test('a sample of the .slt queries gives the same rows, or is refused by name', async () => {
  const counts = { seen: 0, same: 0, refused: 0 };
  const faults = [];
  for (const file of sltFiles()) {
    // Without folding, Spark computes the constant expressions too.
    const options = { disabledRules: 'ConstantFolding' };
    const [local, spark] = [new Database(options), await connect(inject('sparkUrl'), options)];
    for (const { kind, sql, place } of readRecords(file)) {
      const isQuery = /^(select|with|from|values|pivot|unpivot|\()/i.test(sql);
      if (!isQuery) {
        const runs = [local.query(sql), spark.query(sql)];
        // A statement that fails can still end a transaction.
        await (kind === 'error' ? Promise.allSettled(runs) : Promise.all(runs));
      }
      if (!isQuery || kind !== 'query' || counts.seen++ % SAMPLE_EVERY !== 0) continue;
      const expected = JSON.stringify(comparable(await local.query(sql)));
      const actual = await spark.query(sql).then(
        (result) => JSON.stringify(comparable(result)),
        (error) => error.message,
      );
      if (actual === expected) counts.same++;
      else if (isRefusal(sql, actual)) counts.refused++;
      else faults.push(`${place}: ${sql}\ngave ${actual}\nand not ${expected}`);
    }
    await Promise.all([local.close(), spark.close()]);
  }
  console.log(`Of the sampled .slt queries, ${counts.same} gave the same rows and ${counts.refused} were refused.`);
  expect(faults.join('\n\n')).toBe('');
  expect(counts.same).toBeGreaterThan(counts.refused);
});
