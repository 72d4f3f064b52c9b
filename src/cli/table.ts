import stringWidth from 'string-width';
import type { Encoder } from '../core/catalog/file-format.js';
import { formatValue } from '../core/types/format.js';
import { type Field, isNumber, typeName } from '../core/types/sql-type.js';
import type { Chunk } from '../core/vector/batch.js';
import { encodeText } from '../core/vector/utf8.js';
import { valueAt } from '../core/vector/vector.js';
import { counted, escapeControls, type Paint } from './terminal.js';

export interface TableStyle {
  /** In terminal columns. */
  readonly width: number;
  readonly maxRows: number;
  readonly paint: Paint;
}

type Row = readonly (string | null)[];

interface Column {
  readonly name: string;
  readonly type: string;
  readonly cells: Row;
  readonly alignRight: boolean;
  /** What it takes to show every cell whole. */
  readonly width: number;
  /** Columns are left out before one is cut to less than this. */
  readonly leastWidth: number;
}

const ELLIPSIS = '…';
const NULL_TEXT = 'NULL';
const LEAST_TEXT_WIDTH = 16;
/** A space on each side, and one border. */
const FRAME = 3;
/** No character with its accents and joiners is longer than this, per column that it fills, in any ordinary text. */
const UNITS_PER_COLUMN = 16;

function widest(texts: readonly (string | null)[]): number {
  return texts.reduce((most, text) => Math.max(most, stringWidth(text ?? NULL_TEXT)), 1);
}

/** Pads numbers on the right, so that their decimal points line up. */
function alignPoints(cells: Row): Row {
  const fractionOf = (cell: string | null) => (cell === null ? 0 : (/\.\d+$/.exec(cell)?.[0].length ?? 0));
  const longest = cells.reduce((most, cell) => Math.max(most, fractionOf(cell)), 0);
  return cells.map((cell) => (cell && fractionOf(cell) > 0 ? cell + ' '.repeat(longest - fractionOf(cell)) : cell));
}

function columnOf(field: Field, texts: Row): Column {
  const alignRight = isNumber(field.type);
  const cells = alignRight ? alignPoints(texts) : texts;
  const [name, type] = [field.name, typeName(field.type)].map(escapeControls);
  const width = widest([name, type, ...cells]);
  // A number that is cut reads as another number, and a date as none.
  const isRigid = alignRight || ['DATE', 'TIME', 'TIMESTAMP'].includes(field.type.id);
  const leastWidth = Math.max(Math.min(width, LEAST_TEXT_WIDTH), isRigid ? widest(cells) : 0);
  return { name, type, cells, alignRight, width, leastWidth };
}

/** As many columns as fit, taken from both ends, with a column of ellipses for the rest. */
function chooseColumns(columns: readonly Column[], width: number): { shown: readonly Column[]; hidden: number } {
  const needed = (some: readonly Column[]) => some.reduce((sum, column) => sum + column.leastWidth + FRAME, 1);
  if (columns.length === 1 || needed(columns) <= width) return { shown: columns, hidden: 0 };
  const cells = columns[0].cells.map(() => ELLIPSIS);
  const gap: Column = { name: ELLIPSIS, type: '', cells, alignRight: false, width: 1, leastWidth: 1 };
  const ends = (count: number) => [
    ...columns.slice(0, Math.ceil(count / 2)),
    gap,
    ...columns.slice(columns.length - Math.floor(count / 2)),
  ];
  let count = 1;
  while (needed(ends(count + 1)) <= width) count++;
  return { shown: ends(count), hidden: columns.length - count };
}

/** Narrows the widest columns first. */
function fitWidths(columns: readonly Column[], width: number): number[] {
  const room = width - 1 - FRAME * columns.length;
  const cappedAt = (cap: number) => columns.map((column) => Math.min(column.width, Math.max(cap, column.leastWidth)));
  let cap = Math.min(room, Math.max(...columns.map((column) => column.width)));
  while (cap > 1 && cappedAt(cap).reduce((sum, each) => sum + each) > room) cap--;
  return cappedAt(cap);
}

function cut(text: string, width: number): string {
  let kept = '';
  let used = ELLIPSIS.length;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    used += stringWidth(segment);
    if (used > width) break;
    kept += segment;
  }
  return kept + ELLIPSIS;
}

function fit(text: string, width: number, alignRight: boolean): string {
  const shown = stringWidth(text) > width ? cut(text, width) : text;
  const padding = ' '.repeat(Math.max(0, width - stringWidth(shown)));
  return alignRight ? padding + shown : shown + padding;
}

function render(fields: readonly Field[], rows: readonly Row[], rowCount: number, style: TableStyle): string {
  const { paint } = style;
  const all = fields.map((field, index) =>
    columnOf(
      field,
      rows.map((row) => row[index]),
    ),
  );
  const { shown, hidden } = chooseColumns(all, style.width);
  const widths = fitWidths(shown, style.width);
  const border = paint('dim', '│');
  const rule = ([left, middle, right]: string) =>
    paint('dim', left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right);
  const line = (textOf: (column: Column) => string | null, look?: 'bold' | 'dim') => {
    const cells = shown.map((column, index) => {
      const text = textOf(column);
      const fitted = fit(text ?? NULL_TEXT, widths[index], column.alignRight);
      const cellLook = text === null ? 'dim' : look;
      return cellLook ? paint(cellLook, fitted) : fitted;
    });
    return `${border} ${cells.join(` ${border} `)} ${border}`;
  };
  const body = rows.map((_, row) => line((column) => column.cells[row]));
  if (rowCount > rows.length)
    body.splice(
      Math.ceil(rows.length / 2),
      0,
      line(() => '⋮', 'dim'),
    );

  const summary = [counted(rowCount, 'row') + (rowCount > rows.length ? ` (${rows.length} shown)` : '')];
  if (hidden > 0) summary.push(`${counted(all.length, 'column')} (${all.length - hidden} shown)`);
  return [
    rule('┌┬┐'),
    line((column) => column.name, 'bold'),
    line((column) => column.type, 'dim'),
    ...(body.length > 0 ? [rule('├┼┤'), ...body] : []),
    rule('└┴┘'),
    `${paint('dim', summary.join(', '))}\n`,
  ].join('\n');
}

/** Keeps only the rows that will be shown, the first and the last, so a result of any length takes little memory. */
export function tableEncoder(fields: readonly Field[], style: TableStyle): Encoder {
  const headSize = Math.ceil(style.maxRows / 2);
  const tailSize = Math.floor(style.maxRows / 2);
  const head: Row[] = [];
  let tail: Row[] = [];
  let rowCount = 0;

  function rowAt({ columns }: Chunk, row: number): Row {
    return fields.map(({ type }, index) => {
      const value = valueAt(columns[index], row);
      return value === null ? null : escapeControls(formatValue(value, type).slice(0, style.width * UNITS_PER_COLUMN));
    });
  }

  return {
    write(chunk) {
      let row = 0;
      for (; row < chunk.size && head.length < headSize; row++) head.push(rowAt(chunk, row));
      for (row = Math.max(row, chunk.size - tailSize); row < chunk.size; row++) tail.push(rowAt(chunk, row));
      tail = tail.slice(Math.max(0, tail.length - tailSize));
      rowCount += chunk.size;
      return new Uint8Array();
    },
    end: () => encodeText(render(fields, [...head, ...tail], rowCount, style)),
  };
}
