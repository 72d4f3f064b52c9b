import { columnKinds, hasGap, isValue, type Kind, type Row, type Shape, share } from './rows.js';
import { isOpening } from './totals.js';

/** How many of a file's first rows the search needs. */
export const HEAD_ROWS = 200;
const MAX_ROWS_ABOVE = 170;
/** The rows that show a table's shape. */
const BODY_ROWS = 20;
const MAX_HEADING_ROWS = 4;

/** The rows from `from` that stand together. Blank lines between all of them part nothing. */
function bodyOf(rows: readonly Row[], from: number): Row[] {
  const ends = (at: number) => at > from + 1 && hasGap(rows, at) && !hasGap(rows, at - 1);
  let to = from;
  while (to < Math.min(rows.length, from + BODY_ROWS) && !ends(to)) to++;
  return rows.slice(from, to).filter(({ filled }) => filled > 0);
}

const isYear = (cell: string): boolean => /^(19|20)\d\d$/.test(cell);

/** Whether it has a cell unlike the values beneath it, or names years above other numbers, as in `land,2023,2024`. */
function standsOut({ cells, kinds }: Row, body: readonly Row[]): boolean {
  const below = columnKinds(body, cells.length);
  if (kinds.some((kind, column) => kind !== 'null' && isValue(below[column]) && below[column] !== kind)) return true;
  const numbers = [...cells.keys()].filter((column) => kinds[column] === 'number');
  const namesYear = (at: number) => isYear(cells[at]) && body.some((row) => row.cells[at] && !isYear(row.cells[at]));
  return new Set(numbers.map((at) => cells[at])).size === Math.max(2, numbers.length) && numbers.every(namesYear);
}

function isHeader(row: Row, body: readonly Row[], names?: readonly string[]): boolean {
  const repeatsNames = names?.every((name, column) => name.toLowerCase() === row.cells[column]?.toLowerCase());
  const isText = row.filled > 0 && !row.hasValues;
  return (repeatsNames ?? isText) || standsOut(row, body) || (row.cells[0] === '' && numbersColumns(row, body));
}

/** As in `,a,b`, the header of an unnamed index and its columns. */
function isIndexHeader({ cells, filled }: Row): boolean {
  return cells[0] === '' && filled === cells.length - 1 && new Set(cells).size === cells.length;
}

/** Whether the row at `at` begins the table, so that those from `start` to it are titles, comments or key-value lines. */
function beginsTable(rows: readonly Row[], start: number, at: number): boolean {
  const head = rows[at];
  const width = head.cells.length;
  const differs = ({ filled }: Row) => filled !== head.filled;
  const isOutside = (row: Row) =>
    row.filled < Math.max(3, head.filled) || row.filled > width || row.cells[0].startsWith('#');
  if (head.filled < 2 || !isOutside(rows[start]) || !rows.slice(start, at).every(isOutside)) return false;
  // A row that is like the one right above it begins nothing, unless that is a comment or a key.
  const previous = rows[at - 1];
  const continues = previous.filled === head.filled && previous.cells.length === width && !hasGap(rows, at);
  if (continues && !/^#|:$/.test(previous.cells[0])) return false;

  const body = bodyOf(rows, at + 1);
  const isTyped = standsOut(head, body);
  const fits = ({ cells }: Row) => cells.length === width || (isTyped && cells.length <= width + 1);
  if (body.length > 0 && share(body, fits) < 0.5) return false;
  const isComment = ({ cells, filled }: Row) =>
    cells[0].startsWith('#') && (cells.length !== width || filled === 1 || (isTyped && /^#[# ]/.test(cells[0])));
  const above = rows.slice(start, at).filter((row) => row.filled > 0 && !isComment(row));
  const [first, ...others] = above;
  if (!first) return rows.slice(start, at).some(isComment) || isHeader(head, body);

  const isApart = hasGap(rows, at) && !hasGap(rows, at + 1);
  if (!hasGap(rows, at) && previous.cells.length === width && isIndexHeader(previous)) return false;
  const areNotes = above.every(({ cells, filled }) => filled === 1 || cells[0].endsWith(':'));
  const arePairs = above.every(({ kinds, filled }) => filled <= 2 && kinds[0] === 'text');
  const cellsIn = (some: readonly Row[]) => some.reduce((sum, { filled }) => sum + filled, 0);
  const isLesser = cellsIn(above) <= cellsIn(rows.slice(at));
  if (!isTyped) {
    // Nothing but the layout tells text from a title.
    if (!above.every(({ filled }) => filled < head.filled)) return false;
    if (isHeader(head, body)) return (isApart && (areNotes || isLesser)) || (areNotes && isLesser && body.length > 0);
    return isApart && areNotes && first.cells.length < width;
  }
  const isTable = first.filled > 1 && !first.hasValues && others.length > 0 && others.every((row) => row.hasValues);
  if (areNotes) return true;
  if (isTable) return isLesser && (isApart || arePairs) && above.every(({ filled }) => filled < head.filled);
  return above.every(differs) || (isApart && arePairs && others.length > 0);
}

/** The index of the table's first row, which may be its header. */
export function findStart(rows: readonly Row[]): number {
  let start = 0;
  for (let at = 1; at < Math.min(rows.length, MAX_ROWS_ABOVE); at++) if (beginsTable(rows, start, at)) start = at;
  return start;
}

/**
 * The rows at the top of a table's body that have words where all the others have values. `units` are those that name
 * nothing in a column of text either, and so hold no data. `doubt` is one that may be a second heading, or data.
 */
function findHeadings(body: readonly Row[]): { units: Row[]; doubt: Row | undefined } {
  const firstValues = body.slice(0, MAX_HEADING_ROWS + 1).findIndex(({ hasValues }) => hasValues);
  const below = body.slice(Math.max(0, firstValues));
  const hasOnlyValues = (column: number) =>
    below.some(({ kinds }) => isValue(kinds[column])) &&
    below.every(({ kinds, filled }) => kinds[column] !== 'text' || filled === 1);
  const headings = body
    .slice(0, body.length - below.length)
    .filter(({ kinds }) => kinds.some((kind, column) => kind === 'text' && hasOnlyValues(column)));
  const isUnit = (cell: string, column: number) => /^([[(].*[\])]|[-=]+|units?|)$/i.test(cell) || hasOnlyValues(column);
  // One word, such as `unknown`, stands for values that are missing.
  const isPlaceholder = ({ cells }: Row) =>
    /^([a-z]{5,}|tb[ad]|none|\?)$/i.test([...new Set(cells.filter(Boolean))].join());
  const isUnits = (row: Row, at: number) =>
    row === body[at] &&
    row.cells.length > 1 &&
    row.cells.every(isUnit) &&
    (row.filled > 1 || !row.cells[0]) &&
    !isPlaceholder(row);
  const count = [...headings.map(isUnits), false].indexOf(false);
  return { units: headings.slice(0, count), doubt: below.length > 1 ? headings.slice(count).at(-1) : undefined };
}

/** As in `region,1,2,3`: it may be a header, though its cells are like those beneath it. */
function numbersColumns(row: Row, body: readonly Row[]): boolean {
  const countsUp = ({ cells, kinds }: Row) => {
    const numbers = cells.filter((_, column) => kinds[column] === 'number').map(Number);
    const first = numbers[0] === 1 && numbers.length < cells.length ? 1 : 0;
    return numbers.length > 1 + first && numbers.every((number, at) => number === first + at);
  };
  return countsUp(row) && body.length > 0 && !body.some(countsUp);
}

export interface Head {
  readonly header: Row | undefined;
  /** Whether a guessed header has a value like those beneath it, other than a year or a column's number. */
  readonly mayBeData: boolean;
  /** The rows of units right beneath the header, which hold no data. */
  readonly units: readonly Row[];
  /** A row that is taken for data and may be a header. */
  readonly doubt: Row | undefined;
  /** A first row of data that carries a balance over, and so would add to a sum. */
  readonly opening: Row | undefined;
  /** The first rows of data. */
  readonly body: readonly Row[];
  readonly shape: Shape;
}

/** The header and the shape of the table that begins with the first of the rows. What is `given` is not guessed. */
export function findHead(rows: readonly Row[], given: { header?: boolean; names?: readonly string[] } = {}): Head {
  const [first] = rows;
  const header = first && (given.header ?? isHeader(first, bodyOf(rows, 1), given.names)) ? first : undefined;
  const body = bodyOf(rows, header ? 1 : 0);
  const isNumbered = first && !header && given.header === undefined && numbersColumns(first, body.slice(1));
  const { units, doubt } = header ? findHeadings(body) : { units: [], doubt: isNumbered ? first : undefined };
  const data = body.slice(units.length);
  const opening = data[0]?.cells.some(isOpening) && data[0].hasValues ? data[0] : undefined;
  const kinds = columnKinds(data, first?.cells.length ?? 0);
  const isAlike = (kind: Kind, at: number) => isValue(kind) && kind === kinds[at] && !isYear(first.cells[at]);
  const mayBeData = given.header === undefined && !!header?.kinds.some(isAlike) && !numbersColumns(header, data);
  return { header, mayBeData, units, doubt, opening, body: data, shape: { header: header?.cells ?? [], kinds } };
}
