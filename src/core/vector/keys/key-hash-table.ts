import { Allocator, Scratch } from '../../memory/allocator.js';
import { isFloating, type SqlType, VARCHAR } from '../../types/sql-type.js';
import { valueKey } from '../../types/value.js';
import { flatten } from '../builder.js';
import { scatterLoop } from '../row-loops.js';
import { nonNullRows, rowsWithId, type Selection } from '../selection.js';
import type { BoxedVector, FlatVector, TextVector, Vector } from '../vector.js';
import { VectorWriter } from '../writer.js';
import { CompositeKeyTable } from './composite-key-table.js';
import { type IdCounter, NumberTable } from './number-table.js';
import { TextTable } from './text-table.js';

/** Numbers the distinct values of one column, whatever form each vector of it takes. NULL is a value like any other. */
class ColumnIndex implements IdCounter {
  size = 0;
  private nullId = -1;
  private readonly numbers: NumberTable;
  private texts: TextTable | undefined;
  private readonly present = new Scratch(Int32Array);

  constructor(
    type: SqlType,
    private readonly memory: Allocator,
  ) {
    this.numbers = new NumberTable(!isFloating(type), this, memory);
  }

  /** Says whether some value may be missing, and so have the id -1. */
  lookUp(vector: FlatVector, allRows: Selection, ids: Int32Array, adding: boolean): boolean {
    const { nulls } = vector;
    const rows = nulls ? nonNullRows(nulls, allRows, this.present.take(allRows.length)) : allRows;
    if (nulls && rows !== allRows) {
      if (this.nullId < 0 && adding) this.nullId = this.size++;
      ids.fill(this.nullId, allRows[0], allRows[allRows.length - 1] + 1);
    }
    if (vector.kind === 'numeric' && !adding) return this.numbers.find(vector.values, rows, ids) || rows !== allRows;
    if (vector.kind === 'numeric') this.numbers.add(vector.values, rows, ids);
    else if (vector.kind === 'text') this.textTable().lookUp(vector, rows, ids, adding);
    else if (vector.kind === 'dictionary') this.textTable().lookUpCodes(vector, rows, ids, adding);
    else this.lookUpBoxed(vector, rows, ids, adding);
    return !adding;
  }

  private textTable(): TextTable {
    this.texts ??= new TextTable(this, this.memory);
    return this.texts;
  }

  /** Plain numbers join those of the narrower lanes, and anything else is numbered by its text. */
  private lookUpBoxed({ values }: BoxedVector, rows: Selection, ids: Int32Array, adding: boolean): void {
    const size = (rows.at(-1) ?? -1) + 1;
    const numberRows = rows.filter((row) => typeof values[row] === 'number');
    const numbers = new Float64Array(size);
    for (const row of numberRows) numbers[row] = values[row] as number;
    this.numbers[adding ? 'add' : 'find'](numbers, numberRows, ids);

    const otherRows = rows.filter((row) => typeof values[row] !== 'number');
    const keys = new VectorWriter(VARCHAR);
    keys.start(size);
    for (const row of otherRows) keys.set(row, valueKey(values[row]));
    this.textTable().lookUp(keys.finish() as TextVector, otherRows, ids, adding);
  }
}

/**
 * Gives each distinct key a dense id, for joins, groups, DISTINCT and IN. Each column is numbered on its own and the
 * numbers are then paired off, so every loop sees one simple kind of key, whatever the mix of types.
 */
export class KeyHashTable {
  private readonly columns: readonly ColumnIndex[];
  private readonly pairs: readonly CompositeKeyTable[];
  private readonly columnIds = new Scratch(Int32Array);
  private readonly found = new Scratch(Int32Array);

  /** There must be at least one key column. */
  constructor(types: readonly SqlType[], memory = new Allocator()) {
    this.columns = types.map((type) => new ColumnIndex(type, memory));
    this.pairs = types.slice(1).map(() => new CompositeKeyTable(memory));
  }

  /** How many distinct keys there are. */
  get size(): number {
    return (this.pairs.at(-1) ?? this.columns[0]).size;
  }

  /** Sets `ids[row]` for each of the rows. New keys take the next free ids, in no set order. */
  add(keys: readonly Vector[], rows: Selection, ids: Int32Array): void {
    const size = (rows.at(-1) ?? -1) + 1;
    this.columns[0].lookUp(flatten(keys[0], size), rows, ids, true);
    for (const [index, pairs] of this.pairs.entries()) {
      const column = this.columns[index + 1];
      const columnIds = this.columnIds.take(size);
      column.lookUp(flatten(keys[index + 1], size), rows, columnIds, true);
      pairs.resize((this.pairs[index - 1] ?? this.columns[0]).size, column.size);
      pairs.lookUp(ids, columnIds, rows, true);
    }
  }

  /** The rows whose key has been added, with `ids[row]` set for them. The selection is good until the next call. */
  find(keys: readonly Vector[], rows: Selection, ids: Int32Array): Selection {
    const size = (rows.at(-1) ?? -1) + 1;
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

/** The rows of older ids all go to slot 0, which leaves no branch to mispredict. */
const placeFirsts = scatterLoop((row, ids: Int32Array, firstId: number) => {
  const slot = ids[row] - firstId + 1;
  return slot & ~(slot >> 31);
}, 'backwards');

/** For each id from `firstId` to `endId`, the first of the rows that has it. `out` needs a slot to spare. */
export function firstRowsOf(ids: Int32Array, rows: Selection, firstId: number, endId: number, out: Int32Array) {
  placeFirsts(rows, out, ids, firstId, null);
  return out.subarray(1, endId - firstId + 1);
}
