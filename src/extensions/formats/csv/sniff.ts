import { LIMITS } from '../../../core/common/limits.js';
import { distinctNames } from '../../../core/common/names.js';
import { findHead } from '../table/head.js';
import { Row } from '../table/rows.js';
import { lineError, type Notice } from '../text/report.js';
import { bestSample, separatorLine } from './dialect.js';
import { findEarlySubtotal, type Layout, skipped, startOfFooter } from './layout.js';
import type { CsvOptions } from './options.js';
import { type Block, SPACE } from './records.js';
import { quoteProblem } from './rows.js';

/** Past this, a single record is sample enough. */
const MAX_SAMPLE_BYTES = 4 * 1024 * 1024;

const NOTICES = {
  header: 'the row looks like data, and was taken for the header. header = false keeps it as data.',
  'row labels':
    'the header lacks a name, so the first column was taken for row labels. The option names overrides that.',
  'opening balance':
    'the row looks like an opening balance, and was read as data. Filter it out of sums. The option skip ends this warning.',
  spaces: "spaces were taken to part the columns, as by delim = ' +'. delim = '' reads whole lines.",
  'single quotes': "cells stand in single quotes, which were kept. quote = '''' takes them off.",
};

export interface Sniffed {
  readonly layout: Layout;
  /** One for each of the layout's `maxCells`. */
  readonly names: readonly string[];
  readonly header: Row | undefined;
  readonly notices: readonly Notice[];
}

/** Sniffs a file's dialect, title lines and header from its first block. Undefined if that is too short to tell. */
export function sniff(whole: Block, options: CsvOptions, file: string): Sniffed | undefined {
  const block = whole.isLast ? { ...whole, length: startOfFooter(whole, options) } : whole;
  const { dialect, rows, records, titles } = bestSample(block, options, file);
  if (!block.isLast && rows.length < (block.length < MAX_SAMPLE_BYTES ? titles + 2 : 1)) return undefined;
  const [first, ...below] = rows.slice(titles);
  if (!first && !options.names) throw lineError(file, block.line, 'the file is empty: it has no columns.');
  const isShifted = options.header !== false && !options.names && lacksFirstName(first, below);
  const top = isShifted ? new Row(['', ...first.cells], first.line, first.nextLine) : first;
  const { header, mayBeData, units, doubt, opening, body, shape } = findHead(first ? [top, ...below] : [], options);
  const fault = header && quoteProblem(records[titles]);
  if (fault) throw lineError(file, fault.line, `${fault.problem}. ${fault.remedy}.`);
  const { width, maxCells } = measure(header, body, options);
  if (width > LIMITS.columns) {
    throw lineError(file, first?.line ?? 1, `a table may have at most ${LIMITS.columns} columns.`, 'LIMIT');
  }

  const notices: Notice[] = [];
  const note = (topic: keyof typeof NOTICES, { line } = first) =>
    notices.push({ topic, line, message: NOTICES[topic] });
  const title = rows.slice(0, titles).find(({ filled }) => filled > 0);
  const remedy = 'Set skip = 0 to read it, or skip and skip_footer for another part of the file.';
  if (title) notices.push(skipped('a title', title, rows[titles - 1].nextLine, remedy));
  const belowUnits = options.skip === undefined ? units.at(-1)?.nextLine : undefined;
  const asItIs = `skip = ${(first?.line ?? 1) - 1} and header = ${Boolean(header)} read it as data.`;
  if (belowUnits) notices.push(skipped('units', units[0], belowUnits, asItIs));
  const line = (doubt ?? (belowUnits ? undefined : units.at(-1)))?.line;
  if (line && (options.skip === undefined || options.header === undefined)) {
    const message = `the row looks like a heading, and was kept. skip = ${line - 1} and header = true take its names; ${asItIs}`;
    notices.push({ topic: 'heading', line, message });
  }
  if (opening && options.skip === undefined) note('opening balance', opening);
  if (mayBeData) note('header');
  if (isShifted) note('row labels');
  if (dialect.spaced && dialect.delimiter[0] === SPACE && !options.delimiter) note('spaces');
  const isInQuotes = (_: string, at: number) => body.every(({ cells }) => /^'.*'$/s.test(cells[at] ?? ''));
  if (options.quote === undefined && body.length > 1 && body[0].cells.some(isInQuotes)) note('single quotes');

  const firstLine =
    belowUnits ?? header?.nextLine ?? (titles > 0 ? first.line : block.line + (separatorLine(block) ? 1 : 0));
  const skipsRepeats = header && width > 1 && options.skipsRepeatedHeaders !== false;
  const headerLine = skipsRepeats ? block.bytes.slice(records[titles].start, records[titles].end) : new Uint8Array(0);
  const layout = { options, dialect, skippedLines: firstLine - 1, width, maxCells, headerLine, shape };
  const start = records.find((record) => record.line >= firstLine);
  if (start) notices.push(...findEarlySubtotal(block, start.start, start.line, layout));
  return { layout, names: columnNames(layout), header, notices };
}

/** R writes no name above its row labels, which all differ. */
function lacksFirstName({ cells, filled, hasValues }: Row, below: readonly Row[]): boolean {
  const isWider = below.length > 1 && below.every((row) => row.cells.length === cells.length + 1 && row.cells[0]);
  if (!isWider || filled < Math.max(2, cells.length) || hasValues) return false;
  return below.some((row) => row.cells.at(-1)) && new Set(below.map((row) => row.cells[0])).size === below.length;
}

/** A delimiter at the end of every line makes no column, nor does an unnamed one without values. */
function measure(header: Row | undefined, body: readonly Row[], { names = [], columns }: CsvOptions) {
  const rows = body.filter(({ cells }) => cells.length > 1);
  const full = columns?.size ?? Math.max((header ?? body[0])?.cells.length ?? 1, names.length);
  const isUnused = (cell: number) => !header?.cells[cell] && rows.every((row) => !row.cells[cell]);
  const least = header && !columns && full <= LIMITS.columns ? Math.max(1, names.length) : full;
  let width = full;
  while (width > least && isUnused(width - 1)) width--;
  const allEndInDelimiter = rows.length > 0 && rows.every(({ cells }) => cells.length === full + 1) && isUnused(full);
  return { width, maxCells: full + Number(allEndInDelimiter) };
}

/** `Café Total ($)` is `cafe_total`. */
function normalized(name: string): string {
  const words = name.normalize('NFKD').replace(/[^\w\s]/g, '');
  return words.trim().toLowerCase().replace(/\s+/g, '_').replace(/^\d/, '_$&');
}

/** Names that differ in more than case. An unnamed column is `column0`, and a repeated `v` is `v_1`. */
function columnNames({ width, maxCells, shape, options }: Layout): string[] {
  const read = options.normalizesNames ? shape.header.map(normalized) : shape.header;
  const written = Array.from({ length: maxCells }, (_, column) => options.names?.[column] ?? read[column] ?? '');
  const digits = String(width - 1).length;
  const unnamed = written.flatMap((name, column) => (name ? [] : `column${String(column).padStart(digits, '0')}`));
  const distinct = distinctNames([...written.filter((name) => name), ...unnamed]);
  const madeUp = distinct.splice(written.length - unnamed.length);
  return written.map((name) => (name ? distinct : madeUp).shift() as string);
}
