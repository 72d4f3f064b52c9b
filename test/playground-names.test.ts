import { expect, test } from 'vitest';
import { quoteName } from '../examples/playground/editor/names.js';
import { KEYWORD_TYPES } from '../src/core/parser/tokens.js';
import { Database } from '../src/node.js';

test.each(['standard', 'hive'] as const)('the playground inserts a keyword as a name: %s', (dialect) => {
  const db = new Database({ dialect, threads: 1 });
  for (const word of [...KEYWORD_TYPES.keys(), 'current_date', 'current_time', 'current_timestamp']) {
    const name = quoteName(word, dialect);
    const sql = `WITH \`${word}\` AS (SELECT 7 AS \`${word}\`)
      SELECT ${name}, ${name} - 1 FROM ${name} WHERE ${name} = 7`;
    expect(db.querySync(sql).arrays(), word).toEqual([[7, 6]]);
  }
});
