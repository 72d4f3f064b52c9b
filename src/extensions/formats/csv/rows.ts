import { decodeText } from '../../../core/vector/utf8.js';
import { type BadRow, excerpt, type Notice } from '../text/report.js';
import { PlainRows } from './plain-rows.js';
import { type Block, CR, copyCell, type Dialect, isQuoted, LF, RecordCursor, SPACE } from './records.js';
import type { RowBuffers } from './row-buffers.js';

/** How the records of a file make a table. */
export interface Layout {
  readonly dialect: Dialect;
  /** The lines above the first row, the header among them. */
  readonly skippedLines: number;
  readonly width: number;
  /** The empty cells that a row may have past its last column, in a file whose lines end with a delimiter. */
  readonly spareCells: number;
  readonly padsShortRows: boolean;
  /** Whether rows of bare delimiters are skipped. If undefined, only two or more that end the file are. */
  readonly skipsEmptyRows: boolean | undefined;
}

/** Where the cells of one column lie, for a run of rows. */
export interface Cells {
  readonly bytes: Uint8Array;
  readonly dialect: Dialect;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly lines: Float64Array;
  readonly size: number;
  /** Some cell may hold an escaped quote. */
  readonly hasEscapes: boolean;
}

/** A run of rows, cut into the wanted columns. */
export interface Rows {
  readonly columns: readonly Cells[];
  readonly size: number;
  readonly notices: readonly Notice[];
  readonly badRows: readonly BadRow[];
}

export function cellText(bytes: Uint8Array, start: number, end: number, dialect: Dialect): string {
  if (!isQuoted(bytes, start, dialect)) return decodeText(bytes, start, end);
  const plain = new Uint8Array(end - start);
  return decodeText(plain, 0, copyCell(bytes, start, end, dialect, plain, 0));
}

export function textAt({ bytes, starts, ends, dialect }: Cells, row: number): string {
  return cellText(bytes, starts[row], ends[row], dialect);
}

/** The cells that a short row lacks are empty ones at the end of the block's padding, where no real cell lies. */
function missingOffset(bytes: Uint8Array): number {
  return bytes.length - 1;
}

export function isMissing({ bytes, starts }: Cells, row: number): boolean {
  return starts[row] === missingOffset(bytes);
}

const QUOTE_REMEDY = "Set escape, or quote = '' if quotes are plain text";
const QUOTE_PROBLEMS = {
  unclosed: 'a quoted field never closes',
  broken: 'a quoted field has text after its closing quote',
};

export function quoteProblem({ fault, line }: RecordCursor): BadRow | undefined {
  if (fault === undefined || fault === 'stray') return undefined;
  return { line, problem: QUOTE_PROBLEMS[fault], remedy: QUOTE_REMEDY };
}

/** Cuts one block into runs of rows. What it finds depends on its arguments alone. */
export class RowSplitter {
  readonly cursor: RecordCursor;
  /** From here on the block holds only delimiters and line breaks. */
  private fillerStart: number;
  private notices: Notice[] = [];
  private badRows: BadRow[] = [];

  constructor(
    block: Block,
    private readonly layout: Layout,
    private readonly wanted: Int32Array,
    private readonly buffers: RowBuffers,
  ) {
    this.cursor = new RecordCursor(block, layout.dialect, layout.width + layout.spareCells);
    this.fillerStart = layout.skipsEmptyRows === undefined ? startOfFiller(block, layout) : block.length;
  }

  /** The next run, which is short of the buffers' capacity when the block has no more rows in full. */
  next(): Rows {
    const { cursor, wanted } = this;
    const { width, dialect, skipsEmptyRows } = this.layout;
    const { starts, ends, lines, capacity } = this.buffers;
    const { starts: cellStarts, ends: cellEnds } = cursor;
    this.notices = [];
    this.badRows = [];
    let hasEscapes = false;
    let size = 0;
    // The last row goes through the cursor, which knows a whole line break from half of one.
    const limit = Math.min(this.fillerStart, cursor.block.length - 2);
    const plainRows = skipsEmptyRows ? undefined : PlainRows.over(this.buffers, cursor, width, limit);
    for (;;) {
      if (plainRows) size = plainRows.take(wanted, size);
      if (size === capacity) break;
      if (cursor.offset >= this.fillerStart && this.stopsAtFiller()) break;
      if (!cursor.next()) break;
      if ((cursor.count !== width || cursor.fault !== undefined) && !this.repair()) continue;
      if (skipsEmptyRows === true && this.isEmptyRow()) continue;
      for (let k = 0, slot = size; k < wanted.length; k++, slot += capacity) {
        starts[slot] = cellStarts[wanted[k]];
        ends[slot] = cellEnds[wanted[k]];
      }
      hasEscapes ||= cursor.hasEscapes;
      lines[size++] = cursor.line;
    }
    if (size > 0 && cursor.offset >= this.fillerStart && cursor.block.isLast) this.noteTotals();
    const { bytes } = cursor.block;
    const columns = this.buffers
      .copyOut(size)
      .map(({ starts, ends, lines }): Cells => ({ bytes, dialect, starts, ends, lines, size, hasEscapes }));
    return { columns, size, notices: this.notices, badRows: this.badRows };
  }

  /** Spreadsheets leave rows of bare delimiters below a table. Whether these are such rows shows at the file's end. */
  private stopsAtFiller(): boolean {
    const { cursor } = this;
    const { block, offset, nextLine: line } = cursor;
    if (!block.isLast) return true;
    const ahead = new RecordCursor(block, cursor.dialect, 1);
    ahead.offset = offset;
    let rows = 0;
    while (rows < 2 && ahead.next()) if (this.layout.width === 1 || !ahead.isBlank()) rows++;
    if (rows === 1) {
      this.fillerStart = block.length;
      return false;
    }
    if (rows > 1) {
      const message = 'the empty rows from here to the end were skipped. skip_empty_rows = false keeps them as NULLs.';
      this.notices.push({ topic: 'empty rows', line, message });
    }
    cursor.offset = block.length;
    return true;
  }

  private isEmptyRow(from = 0): boolean {
    const { starts, ends, count, block, dialect } = this.cursor;
    for (let cell = from; cell < Math.min(count, starts.length); cell++) {
      if (starts[cell] !== ends[cell] || (from === 0 && isQuoted(block.bytes, starts[cell], dialect))) return false;
    }
    return true;
  }

  /** Makes a row of a record that is ragged or badly quoted. False if it gives none. */
  private repair(): boolean {
    const { cursor } = this;
    const { count, line } = cursor;
    const { width, spareCells, padsShortRows } = this.layout;
    const badQuotes = quoteProblem(cursor);
    if (badQuotes) {
      this.badRows.push(badQuotes);
      // The lines that an open quote swallowed may be sound rows.
      if (cursor.fault === 'unclosed') cursor.resumeBelowFirstLine();
      return false;
    }
    if (cursor.fault === 'stray') {
      this.noteOnce('quotes', `text follows a closing quote, so the cell was read with its quotes. ${QUOTE_REMEDY}.`);
    }
    if (count === width || (count > width && count <= width + spareCells && this.isEmptyRow(width))) return true;
    if (cursor.isBlank()) return false;
    const problem = `the row has ${count} ${count === 1 ? 'cell' : 'cells'} where the table has ${width}`;
    if (count > width || !padsShortRows) {
      this.badRows.push({ line, problem, remedy: 'Check delim, quote and skip' });
      return false;
    }
    this.noteOnce('short row', `${problem}. Short rows are padded with NULL.`);
    const missing = missingOffset(cursor.block.bytes);
    cursor.starts.fill(missing, count);
    cursor.ends.fill(missing, count);
    return true;
  }

  private noteOnce(topic: string, message: string): void {
    if (!this.notices.some((notice) => notice.topic === topic))
      this.notices.push({ topic, line: this.cursor.line, message });
  }

  private noteTotals(): void {
    const { block, starts, ends, dialect, line } = this.cursor;
    if (this.layout.width === 1 || line === this.layout.skippedLines + 1) return;
    const label = cellText(block.bytes, starts[0], ends[0], dialect).trim();
    if (!/^(grand )?totals?:?$/i.test(label)) return;
    const message = `the last row begins with ${excerpt(label)} and was read as data. If it holds totals, filter it out.`;
    this.noteOnce('totals', message);
  }
}

function startOfFiller({ bytes, length }: Block, { dialect, width }: Layout): number {
  const filler = width === 1 ? [LF, CR] : [LF, CR, SPACE, ...dialect.delimiter];
  let start = length;
  while (start > 0 && filler.includes(bytes[start - 1])) start--;
  return start;
}
