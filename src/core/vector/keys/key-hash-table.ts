import { Allocator, Scratch } from '../../memory/allocator.js';
import { BINARY, type SqlType } from '../../types/sql-type.js';
import { flatten } from '../builder.js';
import { VectorScratch } from '../gather.js';
import { KeyNormalizer } from '../normalize.js';
import { nonNullRows, rowsWithId, type Selection, slotsFor } from '../selection.js';
import { WORD } from '../utf8.js';
import type { FlatVector, Vector, WideVector } from '../vector.js';
import { textVector } from '../vector.js';
import { significantWords } from '../words.js';
import { CompositeKeyTable } from './composite-key-table.js';
import { NumberTable } from './number-table.js';
import type { IdCounter } from './prefetch.js';
import { TextTable } from './text-table.js';

/** Numbers the distinct values of one column, whatever form each vector of it takes. NULL is a value like any other. */
class ColumnIndex implements IdCounter {
  size = 0;
  private nullId = -1;
  readonly numbers: NumberTable;
  private texts: TextTable | undefined;
  private readonly normalizer: KeyNormalizer;
  private readonly present: Scratch<Int32Array>;
  private readonly ranges: VectorScratch;

  constructor(private readonly memory: Allocator) {
    this.numbers = new NumberTable(this, memory);
    this.normalizer = new KeyNormalizer(memory);
    this.present = new Scratch(Int32Array, memory);
    this.ranges = new VectorScratch(memory);
  }

  /** Says whether some value may be missing, and so have the id -1. */
  lookUp(column: FlatVector, allRows: Selection, ids: Int32Array, adding: boolean): boolean {
    const { nulls } = column;
    const rows = nulls ? nonNullRows(nulls, allRows, this.present.take(allRows.length)) : allRows;
    if (nulls && rows !== allRows) {
      if (this.nullId < 0 && adding) this.nullId = this.size++;
      ids.fill(this.nullId, allRows[0], allRows[allRows.length - 1] + 1);
    }
    const vector = this.normalizer.normalize(column, rows);
    if (vector.kind === 'text') this.textTable().lookUp(vector, rows, ids, adding);
    else if (vector.kind === 'dictionary') this.textTable().lookUpCodes(vector, rows, ids, adding);
    else if (vector.kind === 'wide' && vector.width > 2) this.lookUpLong(vector, rows, ids, adding);
    else if (adding) this.numbers.add(vector, rows, ids);
    else return this.numbers.find(vector, rows, ids) || rows !== allRows;
    return !adding;
  }

  private textTable(): TextTable {
    this.texts ??= new TextTable(this, this.memory);
    return this.texts;
  }

  /** Numbers that fit in 64 bits join those of the narrower lanes, and the others are numbered by their bytes. */
  private lookUpLong(vector: WideVector, rows: Selection, ids: Int32Array, adding: boolean): void {
    const { words, width } = vector;
    const [starts, ends] = [this.ranges.int32.take(slotsFor(rows)), this.ranges.ends.take(slotsFor(rows))];
    for (const row of rows) {
      starts[row] = WORD * row * width;
      ends[row] = starts[row] + WORD * significantWords(words, row * width, width);
    }
    const isShort = (row: number): boolean => ends[row] - starts[row] <= 2 * WORD;
    this.numbers[adding ? 'add' : 'find'](vector, rows.filter(isShort), ids);
    const bytes = new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
    const long = rows.filter((row) => !isShort(row));
    this.textTable().lookUp(textVector(BINARY, bytes, starts, ends, null), long, ids, adding);
  }
}

/**
 * Gives each distinct key a dense id, for groups, DISTINCT and IN. Each column is numbered on its own and the
 * numbers are then paired off, so every loop sees one simple kind of key, whatever the mix of types.
 */
export class KeyHashTable {
  private readonly columns: readonly ColumnIndex[];
  private readonly pairs: readonly CompositeKeyTable[];
  private readonly columnIds: Scratch<Int32Array>;
  private readonly found: Scratch<Int32Array>;

  /** There must be at least one key column. */
  constructor(types: readonly SqlType[], memory = new Allocator()) {
    this.columnIds = new Scratch(Int32Array, memory);
    this.found = new Scratch(Int32Array, memory);
    this.columns = types.map(() => new ColumnIndex(memory));
    this.pairs = types.slice(1).map(() => new CompositeKeyTable(memory));
  }

  /** How many distinct keys there are. */
  get size(): number {
    return (this.pairs.at(-1) ?? this.columns[0]).size;
  }

  /** Whether the keys are whole numbers so close together that they index an array. */
  get isDirect(): boolean {
    return this.columns.length === 1 && this.columns[0].numbers.isDirect;
  }

  /** Sets `ids[row]` for each of the rows. New keys take the next free ids, in no set order. */
  add(keys: readonly Vector[], rows: Selection, ids: Int32Array): void {
    const size = slotsFor(rows);
    this.columns[0].lookUp(flatten(keys[0], size), rows, ids, true);
    for (const [index, pairs] of this.pairs.entries()) {
      const column = this.columns[index + 1];
      const columnIds = this.columnIds.take(size);
      column.lookUp(flatten(keys[index + 1], size), rows, columnIds, true);
      pairs.resize((this.pairs[index - 1] ?? this.columns[0]).size, column.size, rows.length);
      pairs.lookUp(ids, columnIds, rows, true);
    }
  }

  /** The rows whose key has been added, with `ids[row]` set for them. The selection is good until the next call. */
  find(keys: readonly Vector[], rows: Selection, ids: Int32Array): Selection {
    const size = slotsFor(rows);
    const out = this.found.take(rows.length);
    let found = rows;
    if (this.columns[0].lookUp(flatten(keys[0], size), rows, ids, false)) found = rowsWithId(ids, rows, out);
    for (const [index, pairs] of this.pairs.entries()) {
      const columnIds = this.columnIds.take(size);
      const hasMissing = this.columns[index + 1].lookUp(flatten(keys[index + 1], size), found, columnIds, false);
      if (hasMissing) found = rowsWithId(columnIds, found, out);
      pairs.lookUp(ids, columnIds, found, false);
      found = rowsWithId(ids, found, out);
    }
    return found;
  }
}

/** Older ids all go to place 0, which spares a branch. */
function placeOf(id: number, firstId: number): number {
  const place = id - firstId + 1;
  return place & ~(place >> 31);
}

/** For each id from `firstId` to `endId`, the first of the rows that has it. `out` needs a slot to spare. */
export function firstRowsOf(ids: Int32Array, rows: Selection, firstId: number, endId: number, out: Int32Array) {
  // Going backwards, the first row is the last to be written.
  let k = rows.length - 1;
  // As in a generated loop, a turn reads before it writes.
  for (; k >= 3; k -= 4) {
    const fourth = placeOf(ids[rows[k]], firstId);
    const third = placeOf(ids[rows[k - 1]], firstId);
    const second = placeOf(ids[rows[k - 2]], firstId);
    const first = placeOf(ids[rows[k - 3]], firstId);
    out[fourth] = rows[k];
    out[third] = rows[k - 1];
    out[second] = rows[k - 2];
    out[first] = rows[k - 3];
  }
  for (; k >= 0; k--) out[placeOf(ids[rows[k]], firstId)] = rows[k];
  return out.subarray(1, endId - firstId + 1);
}
