import type { Allocator } from '../../../core/memory/allocator.js';
import { ColumnBuilder } from '../../../core/vector/builder.js';
import { gather, VectorScratch } from '../../../core/vector/gather.js';
import { allRows, type Selection } from '../../../core/vector/selection.js';
import { dictionaryVector, type FlatVector, relabel, sliceVector } from '../../../core/vector/vector.js';
import type { Codec } from '../columnar/codec.js';
import { type Decoding, expect } from '../columnar/decoding.js';
import type { ChunkBytes } from './chunk-bytes.js';
import { readPageHeader } from './page-headers.js';
import { Page, type PageSource, withDictionary } from './pages.js';
import type { Leaf } from './schema.js';

/** The slots that some rows take in a leaf: one for each value, NULL or empty list. */
export interface Slots {
  readonly count: number;
  readonly values: FlatVector;
  /** Null when every slot holds a value. */
  readonly definitions: Uint8Array | null;
  /** Null when the leaf is not in a list. */
  readonly repetitions: Uint8Array | null;
}

/** A page and the rows that start in it. In a list, its first slots may belong to the row before those. */
interface PlacedPage {
  readonly page: Page;
  readonly firstRow: number;
  readonly endRow: number;
  readonly lists?: { readonly repetitions: Uint8Array; readonly rowStarts: Int32Array };
}

function countRows(repetitions: Uint8Array): number {
  let rows = 0;
  for (let slot = 0; slot < repetitions.length; slot++) rows += (repetitions[slot] - 1) >>> 31;
  return rows;
}

function findRowStarts(repetitions: Uint8Array, memory: Allocator): Int32Array {
  const rows = countRows(repetitions);
  const starts = memory.allocate(Int32Array, rows + 1);
  for (let slot = 0, row = 0; slot < repetitions.length; slot++) {
    starts[row] = slot;
    row += (repetitions[slot] - 1) >>> 31;
  }
  return starts.subarray(0, rows);
}

/** The first of the page's slots that does not come before the row. */
function slotOf({ page, firstRow, endRow, lists }: PlacedPage, row: number): number {
  if (row < firstRow) return 0;
  if (row >= endRow) return page.size;
  return lists ? lists.rowStarts[row - firstRow] : row - firstRow;
}

/** Slots `from` to `to` of a page, of which `live` are good. */
function pick(page: Page, from: number, to: number, live: Selection, scratch: VectorScratch): FlatVector {
  const { values, positions, nulls: all, isDictionary } = page.values();
  if (!positions) return sliceVector(values, from, to);
  const nulls = all?.subarray(from, to) ?? null;
  const places = positions.subarray(from, to);
  if (isDictionary && values.kind === 'text') return dictionaryVector(places, values, nulls);
  return relabel(gather(values, places, live, scratch, to - from), values.type, nulls);
}

/** Reads ranges of rows from one column chunk, never going back to before the start of the last range. */
export class LeafReader {
  private source: PageSource;
  private readonly pages: PlacedPage[] = [];
  private readonly scratch: VectorScratch;
  private offset = 0;
  private rowsSeen = 0;

  constructor(
    private readonly leaf: Leaf,
    readonly bytes: ChunkBytes,
    codec: Codec | undefined,
    private readonly rowCount: number,
    /** Slots in the pages that are still to come. */
    private remaining: number,
    { memory, warn }: Decoding,
  ) {
    this.source = { leaf, bytes, codec, memory, warn };
    this.scratch = new VectorScratch(memory);
  }

  /** Rows `from` to `to`. Outside lists only the `live` ones are good, and a page without any is not decoded. */
  read(from: number, to: number, live: Selection, memory: Allocator): Slots {
    this.advance(from, to);
    const pieces = this.pages.filter((placed) => slotOf(placed, from) < slotOf(placed, to));
    if (pieces.length > 1) return this.join(pieces, from, to, live, memory);
    const [{ page, lists }] = pieces;
    const [start, end] = [slotOf(pieces[0], from), slotOf(pieces[0], to)];
    return {
      count: end - start,
      values: pick(page, start, end, lists ? allRows(end - start) : live, this.scratch),
      definitions: page.values().definitions?.subarray(start, end) ?? null,
      repetitions: lists?.repetitions.subarray(start, end) ?? null,
    };
  }

  close(): void {
    for (const { page } of this.pages.splice(0)) page.close();
  }

  /** Copies the slots from several pages into one vector. */
  private join(pieces: readonly PlacedPage[], from: number, to: number, live: Selection, memory: Allocator): Slots {
    const { leaf } = this;
    const count = pieces.reduce((sum, placed) => sum + slotOf(placed, to) - slotOf(placed, from), 0);
    const repetitions = leaf.repetition > 0 ? memory.allocate(Uint8Array, count) : null;
    const wanted = repetitions ? allRows(count) : live;
    const builder = new ColumnBuilder(leaf.type, memory);
    const scratch = new VectorScratch(memory);
    let definitions: Uint8Array | null = null;
    let at = 0;
    for (const placed of pieces) {
      const { page, lists } = placed;
      const [start, end] = [slotOf(placed, from), slotOf(placed, to)];
      const own = wanted.length === count ? allRows(end - start) : shifted(wanted, builder.length, at, end - start);
      if (own.length > 0) {
        builder.append(pick(page, start, end, own, scratch), own);
        const levels = page.values().definitions;
        if (levels) definitions ??= memory.allocate(Uint8Array, count).fill(leaf.definition);
        if (levels) definitions?.set(levels.subarray(start, end), at);
        if (lists) repetitions?.set(lists.repetitions.subarray(start, end), at);
      }
      at += end - start;
    }
    if (wanted.length === count) return { count, values: builder.finish(), definitions, repetitions };
    const places = memory.allocate(Int32Array, count);
    for (let k = 0; k < wanted.length; k++) places[wanted[k]] = k;
    return { count, values: gather(builder.finish(), places, wanted, scratch, count), definitions, repetitions };
  }

  /** Leaves in `pages` all that hold a slot of the rows. */
  private advance(from: number, to: number): void {
    const { pages } = this;
    // Only the start of the next row shows that a list has ended.
    const rowsNeeded = this.leaf.repetition > 0 ? to + 1 : to;
    for (;;) {
      while (pages.length > 0 && pages[0].endRow <= from) pages.shift()?.page.close();
      if (this.rowsSeen >= rowsNeeded || this.remaining === 0) break;
      pages.push(this.place(this.nextPage()));
    }
    expect(this.rowsSeen >= to, 'a column has too few values');
    expect(this.rowsSeen <= this.rowCount, 'a column has too many values');
  }

  private nextPage(): Page {
    for (;;) {
      expect(this.offset < this.bytes.length, 'a column has too few values');
      const header = readPageHeader(this.bytes, this.offset, this.source.memory);
      this.offset = header.body.offset + header.body.length;
      if (header.kind === 'DICTIONARY_PAGE') {
        this.source = withDictionary(this.source, header);
      } else if (header.size > 0) {
        expect(header.size <= this.remaining, 'a column has too many values');
        this.remaining -= header.size;
        return new Page(this.source, header);
      }
    }
  }

  private place(page: Page): PlacedPage {
    const firstRow = this.rowsSeen;
    const repetitions = this.leaf.repetition > 0 ? page.readRepetitions() : undefined;
    expect(!repetitions || firstRow > 0 || repetitions[0] === 0, 'a column starts inside a list');
    const lists = repetitions && { repetitions, rowStarts: findRowStarts(repetitions, page.allocator) };
    this.rowsSeen += lists ? lists.rowStarts.length : page.size;
    return { page, firstRow, endRow: this.rowsSeen, lists };
  }
}

/** The rows from the `first` on that lie in the `length` slots from `start`, counted from there. */
function shifted(rows: Selection, first: number, start: number, length: number): Selection {
  let end = first;
  while (end < rows.length && rows[end] < start + length) end++;
  const own = rows.slice(first, end);
  for (let k = 0; k < own.length; k++) own[k] -= start;
  return own;
}
