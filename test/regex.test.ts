import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Database } from '../src/node.js';

// A constant pattern runs as a DFA on bytes. One that comes from a column runs in re2js, which is the reference.

const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 15);

const atom = fc.constantFrom(
  ...String.raw`a a a b b ab aba k s é É 😀 1 - { ] \. . . \n \d \w \W \s \S \pL \p{Lu} \PL \x61 \x{e9} \141`.split(
    ' ',
  ),
  ...String.raw`[ab] [^a] [a-k] []a] [^]\n] [[:alpha:]1] [\d\-é] [^\W] \Qa.\E`.split(' '),
);
const assertion = fc.constantFrom(...String.raw`^ $ \A \z \b \B (?i) (?m) (?s) (?-i) (?U)`.split(' '));
const quantifier = fc.constantFrom(
  '',
  '',
  '',
  '',
  '*',
  '+',
  '+',
  '?',
  '*?',
  '+?',
  '??',
  '{2}',
  '{0}',
  '{1,2}',
  '{2,}?',
);
const opener = fc.constantFrom('(', '(', '(', '(?:', '(?i:', '(?m:', '(?s-i:');
const joined = (parts, separator = '') => parts.map((texts) => texts.join(separator));

function patternOf(depth) {
  const body = depth === 0 ? atom : fc.oneof(atom, joined(fc.tuple(opener, patternOf(depth - 1), fc.constant(')'))));
  const item = fc.oneof({ weight: 4, arbitrary: joined(fc.tuple(body, quantifier)) }, assertion);
  const sequence = joined(fc.array(item, { minLength: depth === 2 ? 1 : 0, maxLength: 3 }));
  return fc.oneof(sequence, joined(fc.array(sequence, { minLength: 1, maxLength: 3 }), '|'));
}

const text = fc.string({ unit: fc.constantFrom(...'aaaabbbAkK\u212aſéÉ😀1 .-\n\r{]'), maxLength: 10, size: 'max' });

async function withTexts(texts, options = {}) {
  const db = new Database({ batchSize: 16, ...options });
  await db.query('CREATE TABLE t (s VARCHAR)');
  await db.query(`INSERT INTO t VALUES ${texts.map(() => '(?)')}`, texts);
  return db;
}

async function expectSameAsRe2js(db, calls, pattern) {
  const run = async (argument) =>
    (await db.query(`SELECT ${calls.replaceAll('@', argument)} FROM t`, [pattern])).arrays();
  expect(await run('$1'), pattern).toEqual(await run('CASE WHEN s IS NOT NULL THEN $1 END'));
}

test.each([
  [
    'default',
    {},
    String.raw`regexp_matches(s, @), regexp_matches(s, @, 'is'), regexp_full_match(s, @), regexp_extract(s, @, 2),
      regexp_extract_all(s, @, 1), regexp_replace(s, @, '<\1>'), regexp_replace(s, @, '<\0é\1>', 'g'),
      regexp_split_to_array(s, @)`,
  ],
  ['Hive', { dialect: 'hive' }, `s RLIKE @, regexp_extract(s, @), regexp_replace(s, @, '<$0>'), split(s, @)`],
])(
  'constant patterns give the answers of re2js in the %s dialect',
  async (name, options, calls) => {
    const db = await withTexts(['', null, ...fc.sample(text, { seed: SEED, numRuns: 30 })], options);
    for (const pattern of fc.sample(patternOf(2), { seed: SEED, numRuns: name === 'Hive' ? RUNS / 3 : RUNS })) {
      // Hive refuses what Java would read as a class inside a class.
      if (name === 'Hive' && pattern.includes('[[')) continue;
      await expectSameAsRe2js(db, calls, pattern.includes('(a') ? pattern : `${pattern}(b)?`);
    }
    await db.close();
  },
  600_000,
);

test('a pattern with too many states or classes of characters goes back to re2js', async () => {
  const letters = Array.from({ length: 200 }, (_, index) => String.fromCodePoint(0x400 + index));
  const coinFlips = fc.string({ unit: fc.constantFrom('a', 'b'), minLength: 400, maxLength: 400 });
  const db = await withTexts([...fc.sample(coinFlips, { seed: SEED, numRuns: 20 }), letters.join('')]);
  await expectSameAsRe2js(db, 'regexp_matches(s, @), regexp_extract(s, @)', 'a[ab]{14}$');
  await expectSameAsRe2js(db, 'regexp_full_match(s, @), regexp_extract(s, @)', letters.join(''));
  await db.close();
});

test('a pattern that holds a literal text passes over only the rows without it', async () => {
  const db = await withTexts(
    fc.sample(fc.string({ unit: fc.constantFrom('a', 'bé', 'abé', '1') }), { seed: SEED, numRuns: 40 }),
  );
  for (const pattern of ['abé(1|a)', '(béa)+1?', '1(?:abé)?a', 'abé|1', 'béaa*']) {
    await expectSameAsRe2js(db, 'regexp_matches(s, @), regexp_extract(s, @)', pattern);
  }
  await db.close();
});

test('patterns that make other engines backtrack finish on a long text', async () => {
  const db = await withTexts([`${'a'.repeat(200_000)}!`]);
  const result = await db.query(
    `SELECT regexp_matches(s, '^(a+)+$'), regexp_extract(s, '(a|aa)+b'), length(regexp_extract(s, '(a*)(a*)!', 1)) FROM t`,
  );
  expect(result.textRows()).toEqual([['false', '', '200000']]);
  await db.close();
});
