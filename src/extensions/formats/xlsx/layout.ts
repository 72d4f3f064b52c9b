import { inSlices, type Work } from '../../../core/common/work.js';
import { findEnd } from '../table/foot.js';
import { findHead, findStart, HEAD_ROWS } from '../table/head.js';
import { Row, type Shape } from '../table/rows.js';
import type { Cells } from './cells.js';
import type { CellRange } from './references.js';

/** The search for the table's end looks at so many of a sheet's last cells. */
const FOOT_CELLS = 200_000;
export const ROWS_AT_A_TIME = 2048;

/** Rows of the sheet, by their numbers there. */
export interface LeftOut {
  readonly from: number;
  readonly to: number;
  /** What they are, or where. */
  readonly reason: string;
}

/** Where the table is among a sheet's cells. Rows are indexed as in `Cells`. */
export interface Layout {
  readonly header: number | undefined;
  readonly rows: readonly number[];
  /** The sheet's columns that have a name or a value. */
  readonly columns: readonly number[];
  readonly leftOut: readonly LeftOut[];
  /** The numbers of rows that are kept and may not be data. */
  readonly doubts: readonly number[];
  readonly headerMayBeData?: boolean;
}

function* columnsIn(cells: Cells, rows: readonly number[]): Work<number[]> {
  const used = new Set<number>();
  const note = (_cell: number, column: number) => used.add(column);
  const noteRows = (from: number, to: number) => {
    for (let at = from; at < to; at++) cells.forEachIn(rows[at], note);
  };
  yield* inSlices(0, rows.length, noteRows, ROWS_AT_A_TIME);
  return [...used].sort((left, right) => left - right);
}

/** The rows that have more than blank texts. In a single column those are values too. */
function* filledRows(cells: Cells): Work<number[]> {
  const all = Array.from({ length: cells.rowCount }, (_, row) => row);
  if ((yield* columnsIn(cells, all)).length === 1) return all;
  const filled = all.filter((row) =>
    cells.someIn(row, (cell) => !cells.isLoose(cell) || cells.textOf(cell).trim() !== ''),
  );
  return filled.length > 0 ? filled : all;
}

/** Gives a row as the search for the table takes it. */
function rowMaker(cells: Cells, columns: readonly number[]): (row: number) => Row {
  const places = new Map(columns.map((column, place) => [column, place]));
  return (row) => {
    const texts = columns.map(() => '');
    cells.forEachIn(row, (cell, column) => {
      const [place, kind] = [places.get(column), cells.kindOf(cell)];
      if (place !== undefined)
        texts[place] = kind === 'error' || kind === 'formula' ? '#N/A' : cells.textOf(cell).trim();
    });
    return new Row(texts, cells.lineOf(row));
  };
}

/** The rows that repeat the header, as a report does on each page. */
function* repeatedHeaders(
  cells: Cells,
  rows: readonly number[],
  { header }: Shape,
  rowAt: (row: number) => Row,
): Work<number[]> {
  const names = new Set(header);
  const found: number[] = [];
  const search = (from: number, to: number) => {
    for (const row of rows.slice(from, to)) {
      const isLike = !cells.someIn(
        row,
        (cell) => cells.kindOf(cell) !== 'text' || !names.has(cells.textOf(cell).trim()),
      );
      if (isLike && rowAt(row).cells.every((text, place) => text === header[place])) found.push(row);
    }
  };
  if (names.size > 1) yield* inSlices(0, rows.length, search, ROWS_AT_A_TIME);
  return found;
}

/** Takes all the cells, which are those of a range that was given. */
export function* givenLayout(cells: Cells, range: CellRange | undefined, hasHeader: boolean | undefined): Work<Layout> {
  const all = yield* filledRows(cells);
  const used = yield* columnsIn(cells, all);
  const header = findHead(all.slice(0, HEAD_ROWS).map(rowMaker(cells, used)), { header: hasHeader }).header && all[0];
  const columns = range ? Array.from({ length: range.right - range.left + 1 }, (_, at) => range.left + at) : used;
  return { header, rows: header === undefined ? all : all.slice(1), columns, leftOut: [], doubts: [] };
}

/** Looks for the table, as in a CSV file. */
export function* findLayout(cells: Cells, hasHeader: boolean | undefined): Work<Layout> {
  const all = yield* filledRows(cells);
  const first = all.slice(0, HEAD_ROWS);
  const start = findStart(first.map(rowMaker(cells, yield* columnsIn(cells, first))));
  const below = all.slice(start);
  const searched = yield* columnsIn(cells, below);
  const rowAt = rowMaker(cells, searched);
  const head = findHead(below.slice(0, HEAD_ROWS).map(rowAt), { header: hasHeader });
  const header = head.header && below[0];
  const body = below.slice(Number(header !== undefined) + head.units.length);
  const last = body.slice(-Math.ceil(FOOT_CELLS / searched.length));
  const foot = findEnd(last.map(rowAt), head.shape, last.length === body.length);
  const endLine = foot.end?.line ?? Number.POSITIVE_INFINITY;
  const inTable = body.filter((row) => cells.lineOf(row) < endLine);
  const repeats = new Set(yield* repeatedHeaders(cells, inTable, head.shape, rowAt));
  const rows = inTable.filter((row) => !repeats.has(row));

  const leave = (some: readonly number[], reason: string): LeftOut[] =>
    some.length > 0 ? [{ from: cells.lineOf(some[0]), to: cells.lineOf(some[some.length - 1]), reason }] : [];
  const leftOut = [
    ...leave(all.slice(0, start), 'above the table'),
    ...leave(below.slice(1, 1 + head.units.length), 'units'),
    ...[...repeats].flatMap((row) => leave([row], 'the header again')),
    ...leave(body.slice(inTable.length), 'below the table'),
  ];
  const doubts = [head.doubt, head.opening, foot.doubt ?? foot.subtotal].flatMap((row) =>
    row && row.line < endLine ? [row.line] : [],
  );
  const columns = yield* columnsIn(cells, header === undefined ? rows : [header, ...rows]);
  return { header, rows, columns, leftOut, doubts, headerMayBeData: head.mayBeData };
}
