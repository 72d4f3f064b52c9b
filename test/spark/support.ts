import { afterAll, expect, inject } from 'vitest';
import { Database } from '../../src/node.js';
import { connect } from '../../src/spark.js';

/** A local database and one on Spark, closed after the file's tests. */
export async function openBoth(options = {}) {
  const both = {
    local: new Database(options),
    spark: await connect(inject('sparkUrl'), { ...options, connectTimeout: 120_000 }),
  };
  const onBoth = (sql) => Promise.all([both.local.query(sql), both.spark.query(sql)]);
  afterAll(() => Promise.all([both.local.close(), both.spark.close()]));
  return { ...both, onBoth, expectSame: (sql, ordered) => expectSame(onBoth, sql, ordered) };
}

/** The rows as text. The last digits of a DOUBLE depend on the order of a sum, and on the maths library. */
export function comparable(result, ordered = false) {
  const isDouble = result.columns.map(({ type }) => type === 'DOUBLE');
  const rows = result.textRows().map((row) => {
    const cells = row.map((cell, index) => (isDouble[index] && cell ? Number(cell).toPrecision(11) : cell));
    return JSON.stringify(cells);
  });
  return { columns: result.columns, rows: ordered ? rows : rows.sort() };
}

async function expectSame(onBoth, sql, ordered = false) {
  const [local, spark] = await onBoth(sql);
  expect(comparable(spark, ordered)).toEqual(comparable(local, ordered));
  return local;
}
