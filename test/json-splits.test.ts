import { expect, test } from 'vitest';
import type { OptionValue } from '../src/core/catalog/file-format.js';
import { readJson } from '../src/extensions/formats/json/reader.js';
import { openLineSplits } from '../src/extensions/formats/json/splits.js';
import { bySplits, outcome, serially } from './split-readers.js';

const JSON_LINES = { fileName: 'a.jsonl', read: readJson, openSplits: openLineSplits };
const PADDING = 'x'.repeat(2400);
const record = (id: number, n: unknown = id % 7, note = 'a', more = '') =>
  `{"id":${id},"n":${n},"note":"${note}","list":[${more}{"k":1}],"padding":"${PADDING}"}`;
const at = (odd: Record<number, string>) => (id: number) => odd[id] ?? record(id);
const afterSample = (odd: (id: number) => string) => (id: number) => (id > 150 ? odd(id) : record(id));
const every = (step: number, odd: string) => afterSample((id) => (id % step === 0 ? odd : record(id)));
const SKIPPING = { ignore_errors: true };

test.each<[string, (id: number) => string, Record<string, OptionValue>, string]>([
  ['plain records', (id) => record(id), {}, '999,5,a'],
  ['CRLF and blank lines', (id) => `${record(id)}\r\n\r`, {}, '999,5,a'],
  [
    'records whose later lines look like records',
    afterSample((id) => (id === 990 ? '{]' : record(id, 1, 'a', `\n{"k":2}\n,`.repeat(3)))),
    SKIPPING,
    'line 6025',
  ],
  ['a record longer than a split', at({ 200: record(0, 1, 'x'.repeat(1.3e6)), 900: '1' }), SKIPPING, 'line 901'],
  ['several records on a line', afterSample((id) => `${record(id)}{"id":-${id}}`), {}, '-999,,,'],
  ['a late fraction', at({ 700: record(0, 2.5) }), {}, 'BIGINT,DOUBLE'],
  ['a late key', at({ 700: '{"late":true}' }), {}, 'VARCHAR,BOOLEAN'],
  ['a late fault', at({ 700: '{"id":tru}' }), {}, 'line 701'],
  ['a last record that is cut short', at({ 999: '{"id":' }), {}, 'line 1000'],
  ['a value that cannot be cast', at({ 800: record(0, '"x"') }), { types: new Map([['n', 'INT']]) }, 'line 801'],
  ['records that never close', every(200, '{"id":['), SKIPPING, 'line 801'],
  ['many skipped lines', every(20, 'oops'), SKIPPING, '42 rows were skipped'],
  ['repeated keys', every(300, '{"id":1,"id":2}'), {}, 'line 301'],
  ['a late Windows-1252 byte', at({ 300: record(0, 1, '\xe9'), 990: record(0, 1, '\xc3\xa9') }), {}, '0,1,Ã©'],
  ['UTF-8 and then a damaged byte', at({ 300: record(0, 1, '\xc3\xa9'), 990: record(0, 1, '\xe9') }), {}, 'line 991'],
])('splits read JSON Lines with %s as one thread does', (_name, lineOf, options, shown) => {
  const content = Buffer.from(Array.from({ length: 1000 }, (_, id) => lineOf(id)).join('\n'), 'latin1');
  const expected = outcome(JSON_LINES, serially, content, options);
  const actual = outcome(JSON_LINES, bySplits, content, options);
  // A split ends with its last line, so it may give one more row before an error.
  expect(expected.error ? { ...actual, rows: expected.rows } : actual).toEqual(expected);
  expect(JSON.stringify(expected)).toContain(shown);
});
