import type { InputFile, Options, OptionValue, ReadContext, Reader } from '../../../core/catalog/file-format.js';
import type { TableProvider } from '../../../core/catalog/table-provider.js';
import { SkepError } from '../../../core/common/errors.js';
import type { Work } from '../../../core/common/work.js';
import { isNested } from '../../../core/types/sql-type.js';
import { expect, reading } from '../columnar/decoding.js';
import { badOption, checkOptions, flagOption, textOption } from '../io/options.js';
import { Archive } from './archive.js';
import type { Cells } from './cells.js';
import { findLayout, givenLayout, type Layout } from './layout.js';
import { type CellRange, parseRange, rangeName, WHOLE_SHEET } from './references.js';
import { contentOf, readCells } from './sheet.js';
import { type GivenTypes, SheetTable } from './table.js';
import { readWorkbook, type SheetEntry } from './workbook.js';

const MAX_LISTED = 8;

function listed(items: readonly string[]): string {
  return items.slice(0, MAX_LISTED).join(', ') + (items.length > MAX_LISTED ? ', …' : '');
}

const sheetNames = (sheets: readonly SheetEntry[]) => listed(sheets.map(({ name }) => `'${name}'`));

function rangeOf(options: Options): CellRange | undefined {
  const text = textOption(options, 'range');
  const range = text === undefined ? undefined : parseRange(text);
  if (text !== undefined && !range) throw badOption('range', "cells such as 'B3:F20', 'B:F' or 'B3'");
  return range;
}

function skippedRowsOf(options: Options): Set<number> {
  const rows = [options.get('skip_rows') ?? []].flat().map(Number);
  if (rows.every((row) => Number.isInteger(row) && row > 0)) return new Set(rows);
  throw badOption('skip_rows', "a list of the sheet's row numbers");
}

/** The options that give the same table without a guess. */
function guessesOf(sheet: SheetEntry, cells: Cells, layout: Layout) {
  const extent = extentOf(cells, layout);
  const hasHeader = layout.header !== undefined;
  const within = layout.leftOut
    .filter(({ from }) => from > extent.top && from < extent.bottom)
    .flatMap(({ from, to }) => Array.from({ length: to - from + 1 }, (_, at) => from + at));
  return [
    { option: 'sheet', value: sheet.name, reason: 'it is the first visible sheet with a table' },
    { option: 'range', value: rangeName(extent), reason: 'these rows share a shape' },
    {
      option: 'header',
      value: hasHeader,
      reason: `the first row is ${hasHeader ? 'names, not values' : 'like those below it'}`,
    },
    ...(within.length > 0
      ? [{ option: 'skip_rows', value: within, reason: 'they hold units, or the header again' }]
      : []),
  ];
}

function typesOf(options: Options, { parseType }: ReadContext): GivenTypes {
  const given = options.get('types') ?? new Map<string, OptionValue>();
  if (!(given instanceof Map)) throw badOption('types', "a type for each name, as in {'zip': 'VARCHAR'}");
  const byName = new Map([...given].map(([name, type]) => [name.toLowerCase(), parseType(String(type))]));
  if ([...byName.values()].some(isNested)) throw badOption('types', 'types that are not nested');
  return { byName, allText: flagOption(options, 'all_varchar') ?? false };
}

/** By its name in any case, or else by its place from 1. */
function sheetNamed(file: string, sheets: readonly SheetEntry[], wanted: OptionValue): SheetEntry {
  const key = String(wanted).trim().toLowerCase();
  const named = typeof wanted === 'string' ? sheets.find(({ name }) => name.trim().toLowerCase() === key) : undefined;
  const sheet =
    sheets.find(({ name }) => name === wanted) ??
    named ??
    (typeof wanted === 'number' ? sheets[wanted - 1] : undefined);
  if (sheet) return sheet;
  throw new SkepError('ARGUMENT', `'${file}' has no sheet '${wanted}'. It has ${sheetNames(sheets)}.`);
}

function* firstSheet(
  file: string,
  archive: Archive,
  sheets: readonly SheetEntry[],
  { warn }: ReadContext,
): Work<SheetEntry> {
  const filled: SheetEntry[] = [];
  let table: SheetEntry | undefined;
  for (const sheet of sheets.filter(({ isHidden }) => !isHidden)) {
    if (table && filled.length > MAX_LISTED + 1) break;
    const content = yield* contentOf(archive, sheet);
    if (content !== 'nothing') filled.push(sheet);
    if (content === 'table') table ??= sheet;
  }
  const first = table ?? filled[0];
  const others = filled.filter((sheet) => sheet !== first);
  expect(first, `no visible sheet has a value; its sheets are ${sheetNames(sheets)}`);
  if (others.length > 0) {
    warn(
      `Skep read the sheet '${first.name}' of '${file}', and not ${sheetNames(others)}. read_xlsx picks one with the option sheet.`,
    );
  }
  return first;
}

function extentOf(cells: Cells, { header, rows, columns }: Layout): CellRange {
  const [top, bottom] = [header ?? rows[0], rows.at(-1) ?? header ?? 0].map((row) => cells.lineOf(row));
  return { top, bottom, left: columns[0], right: columns[columns.length - 1] };
}

function layoutWarnings(file: string, cells: Cells, layout: Layout, isGuessed: boolean): string[] {
  const { leftOut, doubts, rows } = layout;
  const extent = extentOf(cells, layout);
  const advice = `It read ${rangeName(extent)}; read_xlsx takes other cells with the option range.`;
  const spans = leftOut.map(
    ({ from, to, reason }) => `${from === to ? `row ${from}` : `rows ${from} to ${to}`} (${reason})`,
  );
  const isInBody = ({ top, left, bottom, right }: CellRange) =>
    bottom >= cells.lineOf(rows[0]) && top <= extent.bottom && right >= extent.left && left <= extent.right;
  const merged = isGuessed ? cells.merged.filter(isInBody).map(rangeName) : [];
  return [
    spans.length > 0 && `Skep left out ${listed(spans)} of '${file}'. ${advice}`,
    layout.headerMayBeData === true &&
      `Row ${extent.top} of '${file}' looks like data, and Skep took it for the header. In read_xlsx, header = false keeps it as data.`,
    ...doubts.map(
      (line) => `Row ${line} of '${file}' may be a heading or a total, and Skep took it for data. ${advice}`,
    ),
    merged.length > 0 && `'${file}' has the merged cells ${listed(merged)}. Only the first cell of each has the value.`,
  ].filter((message) => message !== false);
}

function* open(file: InputFile, options: Options, context: ReadContext): Work<TableProvider> {
  const [range, hasHeader, types] = [rangeOf(options), flagOption(options, 'header'), typesOf(options, context)];
  const memory = context.memory.child(`the workbook '${file.name}'`, { pooled: false });
  const archive = yield* Archive.open(file, memory);
  const workbook = yield* readWorkbook(archive, memory);
  const wanted = options.get('sheet');
  const sheet =
    wanted === undefined
      ? yield* firstSheet(file.name, archive, workbook.sheets, context)
      : sheetNamed(file.name, workbook.sheets, wanted);
  const wantedCells = { ...(range ?? WHOLE_SHEET), skippedRows: skippedRowsOf(options) };
  const { cells, isUncalculated } = yield* readCells(archive, workbook, sheet, wantedCells, memory);
  expect(cells.rowCount > 0, `the sheet '${sheet.name}' has no value${range ? ` in ${options.get('range')}` : ''}`);
  if (isUncalculated)
    context.warn(`The formulas of '${file.name}' all give 0. Save it in a spreadsheet to calculate them.`);

  const bounded = range && range.right < WHOLE_SHEET.right ? range : undefined;
  const layout = yield* range ? givenLayout(cells, bounded, hasHeader) : findLayout(cells, hasHeader);
  for (const message of layoutWarnings(file.name, cells, layout, !range)) context.warn(message);
  const table = new SheetTable(file.name, cells, layout, workbook.epoch);
  yield* table.survey(types);
  const guesses = guessesOf(sheet, cells, layout).filter(({ option }) => !options.has(option));
  return Object.assign(table, { guesses, leftOut: layout.leftOut, doubts: layout.doubts });
}

export const readXlsx: Reader = function* (file, options, context) {
  checkOptions(options, ['sheet', 'range', 'skip_rows', 'header', 'all_varchar', 'types'], 'reading xlsx');
  return yield* reading(file.name, 'an Excel workbook', open(file, options, context));
};
