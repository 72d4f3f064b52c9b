import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { Database } from '../src/node.js';

const digits = (maxLength: number) => fc.string({ unit: fc.constantFrom(...'00123456789'), maxLength, size: 'max' });
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => texts.join(''));
const oneOf = (...texts: string[]) => fc.constantFrom(...texts);
const upTo = (max: number, length = 2) => fc.nat(max).map((value) => String(value).padStart(length, '0'));

const number = joined(
  oneOf('', '', '-'),
  fc.oneof(digits(8), digits(20)),
  oneOf('', '', '.', '.', '..', 'x'),
  digits(6),
  oneOf('', '', 'e-05'),
);
const year = fc.oneof(upTo(9999, 4), oneOf('1900', '2000', '2023', '2024'));
const date = joined(year, oneOf('-'), fc.oneof(upTo(13), oneOf('02')), oneOf('-'), fc.oneof(upTo(32), oneOf('29')));
const clock = joined(upTo(24), oneOf(':'), upTo(60), oneOf(':'), upTo(60), oneOf('', '.5', '.123456'));
const timestamp = joined(date, oneOf(' ', 'T'), clock, oneOf('', 'Z', '+02:00', '-11:30'));
const EXTREMES = ['9223372036854775807', '9223372036854775808', '-9223372036854775808', '9007199254740993', '-0'];

afterEach(() => vi.unstubAllGlobals());

async function withoutWebAssembly(): Promise<Database> {
  vi.resetModules();
  vi.stubGlobal('WebAssembly', undefined);
  return new (await import('../src/node.js')).Database({ threads: 1 });
}

describe.each([
  ['in WebAssembly', async () => new Database({ threads: 1 })],
  ['in JavaScript', withoutWebAssembly],
])('the kernels %s', (_name, open) => {
  test('read cells as the general parsers do', async () => {
    const db = await open();
    const types = { BIGINT: number, INT: number, DOUBLE: number, 'DECIMAL(9,2)': number, 'DECIMAL(24,4)': number };
    for (const [type, cell] of Object.entries({ ...types, DATE: date, TIMESTAMP: timestamp })) {
      const cells = [...fc.sample(cell, { seed: 1, numRuns: 600 }), ...EXTREMES];
      // No kernel takes a cell with a space before it.
      const read = async (space: string) => {
        db.registerFile(
          'a.csv',
          Buffer.from(cells.map((text, id) => `${id}|${id % 2 ? '' : 'x'}|${space}${text}\n`).join('')),
        );
        const options = `delim = '|', header = false, types = ['INT', 'TEXT', '${type}'], ignore_errors = true`;
        return (await db.query(`FROM read_csv('a.csv', ${options})`)).textRows();
      };
      const rows = await read('');
      expect(rows.length, type).toBeGreaterThan(40);
      expect(rows, type).toEqual(await read(' '));
    }
  });
});

test('a wide number is NULL if it is the marker, and a code if it has a leading zero', async () => {
  const db = new Database();
  db.registerFile(
    'a.csv',
    Buffer.from('id,code\n9007199254740993,9007199254740993\n-9007199254740999,09007199254740993\n1,2'),
  );
  const result = await db.query(`SELECT id, typeof(code) FROM read_csv('a.csv', nullstr = '-9007199254740999')`);
  expect(result.textRows()).toEqual([
    ['9007199254740993', 'VARCHAR'],
    [null, 'VARCHAR'],
    ['1', 'VARCHAR'],
  ]);
});

test("numbers are read around a cell that is larger than the kernels' memory", async () => {
  const db = new Database();
  db.registerFile('a.csv', Buffer.from(`n,text\n1,a\n2,${'x'.repeat(5e6)}\n,b\n40,c\n`));
  expect((await db.query(`SELECT sum(n), count(n) FROM 'a.csv'`)).textRows()).toEqual([['43', '3']]);
});
