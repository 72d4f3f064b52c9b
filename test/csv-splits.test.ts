import { expect, test } from 'vitest';
import type { RemoteContext } from '../src/core/catalog/external-tables.js';
import type { OptionValue } from '../src/core/catalog/file-format.js';
import { SchemaChanged, type TableProvider } from '../src/core/catalog/table-provider.js';
import { complete, isPause } from '../src/core/common/work.js';
import { Allocator } from '../src/core/memory/allocator.js';
import { INTEGER } from '../src/core/types/sql-type.js';
import type { Chunk } from '../src/core/vector/batch.js';
import { valueAt } from '../src/core/vector/vector.js';
import { readCsv } from '../src/extensions/formats/csv/reader.js';
import { openCsvSplits } from '../src/extensions/formats/csv/splits.js';
import { memoryFile } from '../src/extensions/formats/io/bytes.js';

// Real threads seldom run far enough ahead of each other to guess, so here the splits take turns, the last one first.

type Context = RemoteContext & { columns: number[]; threads: number };
type Read = (source: TableProvider, context: Context, take: (chunk: Chunk) => void) => void;

const serially: Read = (source, context, take) => {
  for (const step of source.scan(context)) if (!isPause(step)) take(step);
};

const bySplits: Read = (source, context, take) => {
  const splits = (source.splits && complete(source.splits(context))) ?? expect.unreachable();
  expect(splits.count).toBeGreaterThan(2);
  const readers = Array.from({ length: splits.count }, () =>
    openCsvSplits(structuredClone(splits.remote?.data) as never, context),
  );
  const streams = readers.map((reader, split) => reader.read(split));
  for (const stream of streams.slice(1).reverse())
    for (let turn = 0; turn < 12; turn++) expect(stream.next().value).toBeUndefined();
  try {
    for (const stream of streams) for (const step of stream) if (!isPause(step)) take(step);
  } catch (error) {
    if (error instanceof SchemaChanged && splits.correctSchema) complete(splits.correctSchema());
    throw error;
  }
  splits.finish?.(readers.map((reader) => structuredClone(reader.report?.())).reverse());
};

function outcome(read: Read, content: Uint8Array, options: Record<string, OptionValue>) {
  const file = { ...memoryFile('a.csv', content), location: { name: 'a.csv', content } };
  const warnings = new Set<string>();
  const common = { memory: new Allocator(), warn: (message: string) => void warnings.add(message) };
  const opening = { ...common, parseType: () => INTEGER, formats: [] };
  const source = complete(readCsv(file, new Map(Object.entries(options)), opening));
  const remote = { openFile: () => file, openSplits: () => expect.unreachable() };
  const context = { ...common, ...remote, columns: [0, 1, 2, 3], threads: 2, canMatch: () => true, progress() {} };
  const rows: string[] = [];
  let error: string | undefined;
  try {
    read(source, context, ({ columns, size }) => {
      for (let row = 0; row < size; row++) rows.push(columns.map((column) => valueAt(column, row)).join());
    });
  } catch (thrown) {
    error = thrown instanceof SchemaChanged ? source.columns.map(({ type }) => type.id).join() : String(thrown);
  }
  return { rows: rows.join('\n'), error, warnings: [...warnings] };
}

const PADDING = 'x'.repeat(2500);
const LINES = Array.from({ length: 2000 }, (_, id) => `${id},${id % 7},,"a, b",${PADDING}`);
const at = (odd: Record<number, string>) => (line: string, id: number) => odd[id] ?? line;
const every = (step: number, odd: string) => (line: string, id: number) => (id > 200 && id % step === 0 ? odd : line);
const SKIPPING = { ignore_errors: true };

test.each<[string, (line: string, id: number) => string, Record<string, OptionValue>, string]>([
  ['plain rows', (line) => line, {}, '1999,4,,a, b'],
  ['CRLF', (line) => `${line}\r`, {}, '1999,4,,a, b'],
  [
    'rows in quotes',
    (_, id) => (id === 1990 ? '1,2' : `${id},1,,x,"${`1,2,,x,${'y'.repeat(240)}\n`.repeat(10)}"`),
    {},
    'line 21892',
  ],
  [
    'a row longer than a split',
    at({ 500: `1,2,,x,"${`1,2,,x,${PADDING}\n`.repeat(1700)}"`, 1900: '1' }),
    {},
    'line 3602',
  ],
  ['a late fraction', at({ 1500: '1,2.5,,x,y' }), {}, 'BIGINT,DOUBLE'],
  ['a late first value', at({ 1900: '1,2,2024-01-01,x,y' }), {}, 'BIGINT,BIGINT,DATE'],
  ['a late long row', at({ 1500: '1,2,,x,y,z' }), {}, 'line 1502'],
  ['an open quote', at({ 1999: '1,2,,x,"y' }), {}, 'line 2001'],
  ['a few skipped rows', every(300, '1,x,,x,y'), { ...SKIPPING, types: ['INT', 'INT'] }, 'line 1802'],
  ['many skipped rows', every(50, '1,2,,x,y,z'), SKIPPING, '35 rows were skipped'],
  ['a late Windows-1252 byte', at({ 1200: '1,2,,caf\xe9,y', 1900: '1,2,,\xc3\xa9,y' }), {}, '1,2,,Ã©'],
  ['UTF-8 and then a damaged byte', at({ 300: '1,2,,\xc3\xa9,y', 1900: '1,2,,\xe9,y' }), {}, 'line 1902'],
  ['characters across every cut', (_, id) => `${id},1,,x,${'\xe2\x82\xac'.repeat(850)}`, {}, '1999,1,,x'],
  ['empty rows at the end', (line, id) => (id < 1990 ? line : ',,,,'), {}, 'line 1992'],
])('splits read CSV with %s as one thread does', (_name, change, options, shown) => {
  const content = Buffer.from(`id,n,late,note,padding\n${LINES.map(change).join('\n')}\n`, 'latin1');
  const expected = outcome(serially, content, options);
  expect(outcome(bySplits, content, options)).toEqual(expected);
  expect(JSON.stringify(expected)).toContain(shown);
});
