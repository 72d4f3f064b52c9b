import { afterAll, describe, expect, test } from 'vitest';
import { FAMILIES, functionDocs } from '../scripts/function-docs.js';
import { Database } from '../src/node.js';

const standard = new Database();
const hive = new Database({ dialect: 'hive' });
afterAll(() => Promise.all([standard.close(), hive.close()]));

describe.each(FAMILIES)('$title', ({ functions, dialect }) => {
  test.each(functions)('the example of $name holds', async (definition) => {
    const [sql, expected] = definition.example;
    const result = await (dialect === 'hive' ? hive : standard).query(`SELECT ${sql}`);
    expect(result.textRows()[0]).toEqual([expected]);
  });
});

test('no name is defined twice', () => {
  const names = FAMILIES.flatMap(({ dialect, kind, functions }) =>
    functions.flatMap(({ name, aliases = [] }) => [name, ...aliases].map((each) => `${dialect} ${kind} ${each}`)),
  );
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test('docs/functions.md is up to date (npm run docs)', async () => {
  await expect(functionDocs()).toMatchFileSnapshot('../docs/functions.md');
});
