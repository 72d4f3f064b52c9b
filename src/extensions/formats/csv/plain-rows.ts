import { LF, NO_BYTE, type RecordCursor } from './records.js';
import { type RowBuffers, STEP, WINDOW_BYTES } from './row-buffers.js';

/** A search that finds fewer rows costs more than the cursor, so the fast path backs off exponentially. */
const WORTHWHILE_ROWS = 3;
const MAX_ROWS_LEFT = 64;

/**
 * The SIMD fast path for plain rows, as kernels/csv-rows.ts defines them. It indexes the separators of many rows at once, and
 * then visits only the projected cells. Every other row is left to the cursor.
 */
export class PlainRows {
  private windowStart = 0;
  private windowEnd = 0;
  private rowsToLeave = 0;
  private rowsLeft = 0;

  private constructor(
    private readonly buffers: RowBuffers,
    private readonly cursor: RecordCursor,
    private readonly width: number,
    private readonly limit: number,
  ) {}

  /** For rows that end before `limit`; valid until the scan yields. Undefined if the fast path does not apply. */
  static over(buffers: RowBuffers, cursor: RecordCursor, width: number, limit: number): PlainRows | undefined {
    const { delimiter, spaced } = cursor.dialect;
    if (width < 2 || delimiter.length > 1 || delimiter[0] === LF || spaced) return undefined;
    return new PlainRows(buffers, cursor, width, limit);
  }

  /** Adds rows to the `size` in the buffers for as long as they are plain, and gives the new size. */
  take(wanted: Int32Array, size: number): number {
    const { cursor, width } = this;
    const { kernels, capacity, lines } = this.buffers;
    if (cursor.offset >= this.limit || this.rowsLeft++ < this.rowsToLeave) return size;
    if (cursor.offset >= this.windowEnd) this.moveWindow();
    const { window, list, starts, ends } = kernels.addresses;
    // What turns an address in the window into an offset in the block.
    const shift = this.windowStart - window;
    const count = Math.min(this.findRows(shift), capacity - size);
    this.rowsLeft = 0;
    this.rowsToLeave = count < WORTHWHILE_ROWS ? Math.min(2 * this.rowsToLeave + 1, MAX_ROWS_LEFT) : 0;
    if (count === 0) return size;

    for (let k = 0, slot = 4 * size; k < wanted.length; k++, slot += 4 * capacity) {
      kernels.run.locateCells(list, width, wanted[k], count, cursor.dialect.quote, shift, starts + slot, ends + slot);
    }
    const { nextLine } = cursor;
    for (let row = 0; row < count; row++) lines[size + row] = nextLine + row;
    cursor.nextLine += count;
    cursor.offset = kernels.words[list / 4 + count * width] + shift + 1;
    return size + count;
  }

  private moveWindow(): void {
    const { bytes, addresses } = this.buffers.kernels;
    this.windowStart = this.cursor.offset;
    this.windowEnd = Math.min(this.limit, this.windowStart + WINDOW_BYTES);
    const end = addresses.window + this.windowEnd - this.windowStart;
    bytes.set(this.cursor.block.bytes.subarray(this.windowStart, this.windowEnd), addresses.window);
    bytes.fill(0, end, end + STEP);
  }

  private findRows(shift: number): number {
    const { run, addresses } = this.buffers.kernels;
    const { delimiter, quote, escape: escapeByte } = this.cursor.dialect;
    const takesQuotes = Number(escapeByte === quote || escapeByte === NO_BYTE);
    const [start, end] = [this.cursor.offset - shift, this.windowEnd - shift];
    return run.searchRows(start, end, addresses.list, this.width, delimiter[0], quote, takesQuotes);
  }
}
