import { isNumber } from '../../../core/types/sql-type.js';
import type { BadRow } from '../text/report.js';
import type { CellFormats } from './cell-formats.js';

/** One of a file's first records. */
export interface SampleRecord {
  /** Trimmed. */
  readonly cells: readonly string[];
  readonly count: number;
  readonly line: number;
  readonly nextLine: number;
  /** Its quotes are all in order. */
  readonly isSound: boolean;
  readonly fault: BadRow | undefined;
}

type Kind = 'null' | 'text' | 'number' | 'other';

/** The rows that show a column's kind. */
const ROWS_COMPARED = 20;
/** How far down a second heading is looked for. */
const HEADING_ROWS = 5;

function kindOf(cell: string | undefined, formats: CellFormats): Kind {
  if (cell === undefined || formats.isNull(cell)) return 'null';
  // Codes such as 007 are read as text, but they are no names.
  if (/^[-+]?\d+$/.test(cell)) return 'number';
  const { type } = formats.parserFor(cell);
  if (type.id === 'VARCHAR') return 'text';
  return isNumber(type) ? 'number' : 'other';
}

/** The kind of most of a column's values. */
function kindOfColumn(rows: readonly SampleRecord[], column: number, formats: CellFormats): Kind {
  const kinds = rows.slice(0, ROWS_COMPARED).map(({ cells }) => kindOf(cells[column], formats));
  const filled = kinds.filter((kind) => kind !== 'null');
  if (filled.length === 0) return 'null';
  const isMost = (kind: Kind) => filled.filter((other) => other === kind).length * 2 > filled.length;
  return (['number', 'other'] as const).find(isMost) ?? 'text';
}

function isYear(cell: string | undefined): boolean {
  return /^(19|20)\d\d$/.test(cell ?? '');
}

/** As in `country,2023,2024`: its numbers are distinct years, and those beneath them are not. */
function namesYears([{ cells }, ...rows]: readonly SampleRecord[], kinds: readonly Kind[]): boolean {
  const columns = [...cells.keys()].filter((column) => kinds[column] === 'number');
  const isAboveOthers = (column: number) => rows.some((row) => row.cells[column] && !isYear(row.cells[column]));
  const distinct = new Set(columns.map((column) => cells[column])).size;
  return distinct > 1 && distinct === columns.length && columns.every((at) => isYear(cells[at]) && isAboveOthers(at));
}

/**
 * Header detection: the first record is one if it is all text, or has a cell unlike the numbers or dates beneath it.
 */
export function hasHeader(table: readonly SampleRecord[], formats: CellFormats, names?: readonly string[]): boolean {
  const [{ cells }, ...rows] = table;
  const kinds = cells.map((cell) => kindOf(cell, formats));
  const isAllText = kinds.every((kind) => kind === 'text' || kind === 'null');
  if (isAllText && !names && cells.some((cell) => cell !== '')) return true;
  if (names?.every((name, column) => name.toLowerCase() === cells[column]?.toLowerCase())) return true;
  const standsOut = (kind: Kind, column: number) => {
    const below = kind === 'null' ? kind : kindOfColumn(rows, column, formats);
    return (below === 'number' || below === 'other') && below !== kind;
  };
  return kinds.some(standsOut) || namesYears(table, kinds);
}

/** A row of only text just below the header, with words where the rows beneath it have numbers or dates. */
export function strayHeading(rows: readonly SampleRecord[], formats: CellFormats): SampleRecord | undefined {
  let heading: SampleRecord | undefined;
  for (const [index, row] of rows.slice(0, HEADING_ROWS).entries()) {
    if (row.cells.some((cell) => !['text', 'null'].includes(kindOf(cell, formats)))) break;
    const below = rows.slice(index + 1, index + 1 + ROWS_COMPARED);
    const isAboveValues = (cell: string, column: number) =>
      !formats.isNull(cell) &&
      below.length > 1 &&
      below.every(({ cells }) => kindOf(cells[column], formats) !== 'text') &&
      kindOfColumn(below, column, formats) !== 'null';
    if (row.cells.some(isAboveValues)) heading = row;
  }
  return heading;
}

/** Names that differ in more than case. An unnamed column is `column0`, and a repeated `v` is `v_1`. */
export function columnNames(width: number, header: readonly string[], given: readonly string[]): string[] {
  const digits = String(width - 1).length;
  const written = Array.from({ length: width }, (_, column) => given[column] ?? header[column] ?? '');
  const reserved = new Set(written.map((name) => name.toLowerCase()));
  const lastSuffix = new Map<string, number>();
  return written.map((name, column) => {
    const base = name || `column${String(column).padStart(digits, '0')}`;
    const key = base.toLowerCase();
    let suffix = lastSuffix.get(key) ?? 0;
    if (!lastSuffix.has(key) && (name !== '' || !reserved.has(key))) {
      lastSuffix.set(key, 0);
      return base;
    }
    do suffix++;
    while (reserved.has(`${key}_${suffix}`));
    if (name !== '' || lastSuffix.has(key)) lastSuffix.set(key, suffix);
    reserved.add(`${key}_${suffix}`);
    return `${base}_${suffix}`;
  });
}
