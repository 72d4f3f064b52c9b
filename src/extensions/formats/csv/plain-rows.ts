import type { Kernel } from '../io/wasm.js';
import { CR, LF, NO_BYTE, type RecordCursor } from './records.js';
import type { RowBuffers } from './row-buffers.js';
import { FIRST_OFFSET, rowSearch, STEP, WINDOW_BYTES } from './row-search.js';

/** A smaller block is parsed in less time than the kernel takes to compile. */
const MIN_BLOCK_BYTES = 16 * 1024;
/** A search that finds fewer rows costs more than the cursor, so the fast path backs off exponentially. */
const WORTHWHILE_ROWS = 3;
const MAX_ROWS_LEFT = 64;

/**
 * The SIMD fast path for plain rows, as `searchRows` defines them. It indexes the separators of many rows at once, and
 * then visits only the projected cells. Every other row is left to the cursor.
 */
export class PlainRows {
  private windowStart = 0;
  private windowEnd = 0;
  private rowsToLeave = 0;
  private rowsLeft = 0;

  private constructor(
    private readonly search: Kernel,
    private readonly cursor: RecordCursor,
    private readonly width: number,
    private readonly limit: number,
  ) {}

  /** For rows that end before `limit`; valid until the scan yields. Undefined if the fast path does not apply. */
  static over(cursor: RecordCursor, width: number, limit: number): PlainRows | undefined {
    const { delimiter, spaced } = cursor.dialect;
    if (width < 2 || delimiter.length > 1 || delimiter[0] === LF || spaced) return undefined;
    const search = cursor.block.length < MIN_BLOCK_BYTES ? null : rowSearch();
    return search ? new PlainRows(search, cursor, width, limit) : undefined;
  }

  /** Adds rows to the `size` in the buffers for as long as they are plain, and gives the new size. */
  take(wanted: Int32Array, buffers: RowBuffers, size: number): number {
    const { cursor, width } = this;
    if (cursor.offset >= this.limit || this.rowsLeft++ < this.rowsToLeave) return size;
    if (cursor.offset >= this.windowEnd) this.moveWindow();
    const count = Math.min(this.findRows(), buffers.capacity - size);
    this.rowsLeft = 0;
    this.rowsToLeave = count < WORTHWHILE_ROWS ? Math.min(2 * this.rowsToLeave + 1, MAX_ROWS_LEFT) : 0;
    if (count === 0) return size;

    for (let k = 0; k < wanted.length; k++) this.locateCells(wanted[k], count, buffers, k * buffers.capacity + size);
    const { lines } = buffers;
    const { nextLine } = cursor;
    for (let row = 0; row < count; row++) lines[size + row] = nextLine + row;
    cursor.nextLine += count;
    cursor.offset = this.windowStart + this.search.words[FIRST_OFFSET + count * width - 1] + 1;
    return size + count;
  }

  private moveWindow(): void {
    const { bytes } = this.cursor.block;
    // Shared memory is copied a byte at a time unless both sides are aligned.
    this.windowStart = this.cursor.offset & ~7;
    this.windowEnd = Math.min(this.limit, this.windowStart + WINDOW_BYTES);
    const length = this.windowEnd - this.windowStart;
    this.search.bytes.set(bytes.subarray(this.windowStart, this.windowEnd));
    this.search.bytes.fill(0, length, length + STEP);
  }

  private findRows(): number {
    const { search, windowStart } = this;
    const { delimiter, quote, escape: escapeByte } = this.cursor.dialect;
    const from = this.cursor.offset - windowStart;
    // As if a separator stood before the first cell.
    search.words[FIRST_OFFSET - 1] = from - 1;
    const takesQuotes = escapeByte === quote || escapeByte === NO_BYTE;
    return search.run(from, this.windowEnd - windowStart, this.width, delimiter[0], quote, Number(takesQuotes));
  }

  private locateCells(column: number, count: number, { starts, ends }: RowBuffers, firstSlot: number): void {
    const { width, windowStart } = this;
    const { bytes, words } = this.search;
    const { quote } = this.cursor.dialect;
    const isLast = column === width - 1;
    const endSlot = firstSlot + count;
    for (let slot = firstSlot, word = FIRST_OFFSET + column; slot < endSlot; slot++, word += width) {
      const start = words[word - 1] + 1;
      let end = words[word];
      if (isLast && bytes[end - 1] === CR) end--;
      const quotes = bytes[start] === quote ? 1 : 0;
      starts[slot] = windowStart + start + quotes;
      ends[slot] = windowStart + end - quotes;
    }
  }
}
