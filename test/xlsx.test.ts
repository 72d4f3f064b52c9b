import { existsSync, readFileSync } from 'node:fs';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { contentOf, fixture, workspace } from './columnar-support.js';
import { sheetXml, workbook } from './xlsx-support.js';

const { db, path, rows, save } = workspace();

async function read(bytes: Uint8Array, options = '') {
  const result = await db.query(`FROM read_xlsx('${save('a.xlsx', bytes)}'${options && `, ${options}`})`);
  const columns = result.columns.map(({ name, type }) => `${name} ${type}`).join(', ');
  return { columns, rows: result.textRows().map((row) => row.join('|')), warnings: result.warnings.join('\n') };
}

const grid = (cells: Parameters<typeof sheetXml>[0], after = '') => workbook({ Data: sheetXml(cells, after) });
const HEADER = ['item', 'price'];
const ITEMS = [
  ['pen', 2],
  ['ink', 3],
  ['pad', 7],
];
const CLEAN = { columns: 'item VARCHAR, price BIGINT', rows: ['pen|2', 'ink|3', 'pad|7'], warnings: '' };

describe('workbooks of other programs', () => {
  test.each(['openpyxl', 'libreoffice'])('%s', async (writer) => {
    const result = await db.query(`SELECT * EXCLUDE ("double") FROM '${fixture(`${writer}.xlsx`)}'`);
    expect(result.columns.map(({ type }) => type).join(' ')).toBe(
      'BIGINT VARCHAR VARCHAR DOUBLE BOOLEAN DATE TIMESTAMP TIME INTERVAL',
    );
    expect(result.textRows()).toEqual([
      ['1', 'Zoë 😀 <&>', '00417', '1234.5', 'true', '2024-02-29', '2024-03-01 17:05:59', '09:30:00', '30:00:00'],
      ['2', 'two\nlines', '10115', '-7.0', 'false', '1969-12-31', '2024-03-02 00:00:00', '00:00:00', '00:05:00'],
      ['3', ...Array(8).fill(null)],
    ]);
    expect(result.warnings).toEqual([]);
  });

  test.each([
    ['libreoffice', ['2', '4', null], /errors, as in J4 \('#DIV\/0!'\)/],
    ['openpyxl', [null, null, null], /formulas without a result, as in J2/],
  ])('a formula of %s gives the result that was saved', async (writer, values, warning) => {
    const result = await db.query(
      `SELECT "double" FROM read_xlsx('${fixture(`${writer}.xlsx`)}', sheet = 'orders & MORE')`,
    );
    expect([result.textRows().flat(), result.warnings]).toEqual([values, [expect.stringMatching(warning)]]);
  });
});

describe('cells', () => {
  test.each([
    ['dd/mm/yyyy', 45_322, 'DATE', '2024-01-31'],
    ['[$-409]mmm\\-yy;@', 1, 'DATE', '1900-01-01'],
    ['d-mmm', 45_322.75, 'TIMESTAMP', '2024-01-31 18:00:00'],
    ['yyyy-mm-dd hh:mm:ss.000', 45_322.999_999_999, 'TIMESTAMP', '2024-02-01 00:00:00'],
    ['h:mm AM/PM', 0.395_833_333_333, 'TIME', '09:30:00'],
    ['h:mm', 1.25, 'INTERVAL', '30:00:00'],
    ['[mm]:ss', 0.5, 'INTERVAL', '12:00:00'],
    ['0.0 "days"', 1.5, 'DOUBLE', '1.5'],
    ['[Red]0.00E+00', 12, 'BIGINT', '12'],
    ['0%', 0.25, 'DOUBLE', '0.25'],
    ['yyyy', 1e10, 'BIGINT', '10000000000'],
  ])('%s of %d is a %s', async (format, serial, type, text) => {
    const book = workbook({ Data: sheetXml([['x'], [{ xml: `s="1"><v>${serial}</v>` }]]) }, { formats: ['', format] });
    expect(await read(book)).toEqual({ columns: `x ${type}`, rows: [text], warnings: '' });
  });

  test('the date system of 1904', async () => {
    const parts = { formats: ['', 'd/m/y'], properties: '<workbookPr date1904="1"/>' };
    expect((await read(workbook({ Data: sheetXml([['x'], [{ xml: 's="1"><v>1</v>' }]]) }, parts))).rows).toEqual([
      '1904-01-02',
    ]);
  });

  test('rich text, escapes, prefixes, ISO dates and cells without references', async () => {
    const strings = '<si><r><t>a</t></r><r><rPr/><t>_x0009_b\r\nc</t></r><rPh><t>guide</t></rPh></si>';
    const cells =
      '<x:c t="s"><x:v>0</x:v></x:c><x:c t="d"><x:v>2024-01-31T00:00:00</x:v></x:c><x:c><x:v>9007199254740993</x:v></x:c>';
    const sheet = `<x:worksheet><x:sheetData><x:row>${cells}</x:row></x:sheetData></x:worksheet>`;
    expect((await read(workbook({ Data: sheet }, { strings }))).rows).toEqual(['a\tb\nc|2024-01-31|9007199254740993']);
  });

  test.each([
    [[1, '2', ' 3 '], 'BIGINT', '1 2 3', /^$/],
    [[1, 'n/a', 3], 'BIGINT', '1  3', /read as NULL, as in A3 \('n\/a'\)/],
    [[1, '1.234', 3], 'VARCHAR', '1 1.234 3', /number in A2 \('1'\) and text in A3/],
    [[1, '007', 3], 'VARCHAR', '1 007 3', /text in A3/],
    [['9', '10', '11'], 'VARCHAR', '9 10 11', /stored as text.*'x': 'BIGINT'/],
    [['31/01/2024', '01/02/2024'], 'VARCHAR', '31/01/2024 01/02/2024', /dates that are stored as text/],
    [['a ', 'a'], 'VARCHAR', 'a  a', /spaces around a text, as in A2/],
  ])('a column of %j', async (cells, type, texts, warning) => {
    const result = await read(grid([['x'], ...cells.map((cell) => [cell])]));
    expect([result.columns, result.rows.join(' ')]).toEqual([`x ${type}`, texts]);
    expect(result.warnings).toMatch(warning);
  });

  test('types and all_varchar settle a doubt', async () => {
    const book = grid([
      ['due', 'price'],
      [45_322, '$5'],
      [45_323, '12%'],
    ]);
    expect((await read(book)).warnings).toMatch(/may be dates.*\n.*stored as text/);
    expect(await read(book, "types = {'Due': 'DATE', 'price': 'DECIMAL(5,2)'}")).toMatchObject({
      rows: ['2024-01-31|5.00', '2024-02-01|0.12'],
      warnings: '',
    });
    expect(await read(book, 'all_varchar = true')).toMatchObject({
      columns: 'due VARCHAR, price VARCHAR',
      warnings: '',
    });
    await expect(read(book, "types = {'price': 'DATE'}")).rejects.toThrow(
      `cell B2 ('$5') of column "price" is no DATE`,
    );
  });
});

describe('the table in a sheet', () => {
  test('a header that may be data gets a warning', async () => {
    const book = grid([
      ['pen', 4, 'sold out'],
      ['ink', 3, 10],
      ['pad', 7, 20],
    ]);
    expect((await read(book)).warnings).toMatch(/Row 1 .* header = false/);
    expect((await read(book, 'header = true')).warnings).toBe('');
  });

  test('empty rows and columns around and within it count for nothing', async () => {
    const spaced = [[], HEADER, ITEMS[0], [], ITEMS[1], ITEMS[2], [' ', '']].map(([a = null, b = null]) => [
      null,
      a,
      null,
      b,
    ]);
    expect(await read(grid(spaced))).toEqual(CLEAN);
  });

  test('a title, a repeated header and a total are left out with a warning, and a range keeps them', async () => {
    const book = grid([['Price list'], [], HEADER, ITEMS[0], ITEMS[1], HEADER, ITEMS[2], ['Total', 12]]);
    const warnings = expect.stringMatching(
      /row 1 \(above the table\), row 6 \(the header again\), row 8 \(below.*A3:B7.*range/,
    );
    expect(await read(book)).toEqual({ ...CLEAN, warnings });
    expect(await read(book, "range = 'A3:B7', skip_rows = [6]")).toEqual(CLEAN);
    expect(await read(book, "range = 'a7:$B$8', header = false")).toEqual({
      columns: 'column0 VARCHAR, column1 BIGINT',
      rows: ['pad|7', 'Total|12'],
      warnings: '',
    });
  });

  test('a header alone gives no rows, whatever the query does with its columns', async () => {
    expect(await rows(`SELECT sum(price), max(upper(item)) FROM '${save('a.xlsx', grid([HEADER]))}'`)).toEqual([
      [null, null],
    ]);
  });

  test('the SELECT of an inspection gives the table with no warning', async () => {
    const { sql } = await db.inspect(save('a.xlsx', grid([['Price list'], [], HEADER, [null, '(EUR)'], ...ITEMS])));
    const result = await db.query(sql);
    expect([result.textRows().map((row) => row.join('|')), result.warnings]).toEqual([CLEAN.rows, []]);
  });

  test('merged cells in the data are named', async () => {
    const book = grid([HEADER, ['pen', 2], [null, 3], ['ink', 4]], '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>');
    expect((await read(book)).warnings).toMatch(/merged cells A2:A3/);
  });

  test('the sheet is the first visible one with a table, unless one is named', async () => {
    const book = workbook({
      '(old)': sheetXml([[1, 2]]),
      Cover: sheetXml([['Read me']]),
      Data: sheetXml([HEADER, ...ITEMS]),
    });
    expect(await read(book)).toEqual({ ...CLEAN, warnings: expect.stringMatching(/sheet 'Data'.*and not 'Cover'/) });
    expect(await read(book, 'sheet = 3')).toEqual(CLEAN);
    expect((await read(book, "sheet = '(old)'")).rows).toEqual(['1|2']);
    await expect(read(book, "sheet = 'Date'")).rejects.toThrow("no sheet 'Date'. It has '(old)', 'Cover', 'Data'");
  });
});

describe('bad input', () => {
  test.each([
    ['text', strToU8('a,b\n1,2\n'), /use read_csv/],
    ['another archive', zipSync({ 'a.csv': strToU8('a') }), /holds no workbook/],
    ['an empty sheet', grid([]), /no visible sheet has a value/],
    ['XML that is cut', workbook({ Data: sheetXml(ITEMS).slice(0, -30) }), /ends too soon/],
    ['a missing string', grid([[1, { xml: 't="s"><v>4</v>' }]]), /cell B1 is damaged/],
    ['an archive that is cut', grid(ITEMS).subarray(0, -40), /damaged/],
  ])('%s is refused', async (_, bytes, message) => {
    await expect(read(bytes)).rejects.toMatchObject({ code: 'FILE', message: expect.stringMatching(message) });
  });

  test('a changed digit fails the checksum', async () => {
    const stored = Buffer.from(zipSync(unzipSync(grid(ITEMS)), { level: 0 }));
    stored.write('8', stored.indexOf('<v>7</v>') + 3);
    await expect(read(stored)).rejects.toThrow(/damaged/);
  });

  test('a part is refused by the size that it declares, and held to it', async () => {
    const declaring = (size: number) => {
      const bytes = Buffer.from(grid(ITEMS));
      // In the central directory, the size lies 22 bytes before the name.
      bytes.writeUInt32LE(size, bytes.lastIndexOf('xl/0.xml') - 22);
      return bytes;
    };
    await expect(read(declaring(3e9))).rejects.toMatchObject({
      code: 'LIMIT',
      message: expect.stringContaining('3 GB'),
    });
    await expect(read(declaring(5e7))).rejects.toMatchObject({ code: 'LIMIT' });
    await expect(read(declaring(100))).rejects.toThrow(/damaged/);
  });
});

describe('writing', () => {
  test('typed cells read back', async () => {
    const select = `FROM (VALUES
      (9007199254740993, 0.1::DOUBLE, true, DATE '2024-02-29', TIMESTAMP '1969-12-31 23:59:59.25', TIME '09:30', 'a <&>"\t😀'),
      (-5, 1e300, false, DATE '1850-01-01', TIMESTAMP '2024-01-01', TIME '00:00', chr(1) || '_x0041_' || chr(13) || chr(10) || 'b'),
      (0, 'NaN'::DOUBLE, NULL, NULL, NULL, NULL, '')) t(n, x, b, d, ts, t, s)`;
    await db.query(`COPY (${select}) TO '${path('out.xlsx')}' (SHEET 'R&D')`);
    const result = await db.query(`FROM read_xlsx('${path('out.xlsx')}', sheet = 'R&D')`);
    expect([contentOf(result), result.warnings]).toEqual([contentOf(await db.query(select)), []]);
  });

  test('text stays text, and never becomes a formula', async () => {
    await db.query(`COPY (FROM (VALUES ('=1+1'), ('007'), ('@x')) t("=h")) TO '${path('out.xlsx')}'`);
    const sheet = strFromU8(unzipSync(readFileSync(path('out.xlsx')))['xl/worksheets/sheet1.xml']);
    expect([sheet.match(/t="inlineStr"/g)?.length, /<[fv]>/.test(sheet)]).toEqual([4, false]);
    expect((await rows(`SELECT "=h" FROM '${path('out.xlsx')}'`)).flat()).toEqual(['=1+1', '007', '@x']);
  });

  test("an instant is the time on the session's clock", async () => {
    await db
      .session()
      .query(
        `SET TimeZone = 'Asia/Tokyo'; COPY (SELECT TIMESTAMPTZ '2024-01-01 20:00:00Z' AS t) TO '${path('out.xlsx')}'`,
      );
    expect(await rows(`FROM '${path('out.xlsx')}'`)).toEqual([['2024-01-02 05:00:00']]);
  });

  test('a sheet of many blocks is whole', async () => {
    await db.query(`COPY (SELECT i, 'é' || i AS s FROM range(12000) t(i)) TO '${path('out.xlsx')}'`);
    expect(await rows(`SELECT sum(i), count(*) FILTER (s = 'é' || i) FROM '${path('out.xlsx')}'`)).toEqual([
      ['71994000', '12000'],
    ]);
  });

  test.each([
    ["SELECT repeat('x', 32768) AS s", '', /Column "s".*32767/],
    ['SELECT 1', "(SHEET 'a/b')", /31 characters/],
    ['SELECT 1', '(FORMAT csv)', /must have the format xlsx/],
  ])('%s %s is refused', async (select, options, message) => {
    await expect(db.query(`COPY (${select}) TO '${path('no.xlsx')}' ${options}`)).rejects.toThrow(message);
    expect(existsSync(path('no.xlsx'))).toBe(false);
  });
});
