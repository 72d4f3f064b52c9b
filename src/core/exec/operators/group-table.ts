import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { SqlType } from '../../types/sql-type.js';
import { firstRowsOf, KeyHashTable } from '../../vector/keys/key-hash-table.js';
import { NO_ROWS, rowsWithId, type Selection } from '../../vector/selection.js';
import type { Vector } from '../../vector/vector.js';

/** Numbers the groups of a stream of batches, and says which rows opened new ones. */
export class GroupTable {
  /** After `add`, each row's group. */
  ids: Int32Array = NO_ROWS;
  private readonly index: KeyHashTable;
  private readonly idBuffer: Scratch<Int32Array>;
  private readonly newRows: Scratch<Int32Array>;
  private readonly firstRows: Scratch<Int32Array>;

  constructor(types: readonly SqlType[], memory: Allocator) {
    this.index = new KeyHashTable(types, memory);
    this.idBuffer = new Scratch(Int32Array, memory);
    this.newRows = new Scratch(Int32Array, memory);
    this.firstRows = new Scratch(Int32Array, memory);
  }

  get size(): number {
    return this.index.size;
  }

  get isDirect(): boolean {
    return this.index.isDirect;
  }

  /** Gives the first row of each new group, in the order of the groups. */
  add(keys: readonly Vector[], rows: Selection, size: number): Int32Array {
    const known = this.index.size;
    this.ids = this.idBuffer.take(size);
    this.index.add(keys, rows, this.ids);
    if (this.index.size === known) return NO_ROWS;
    const hasFewNew = (this.index.size - known) * 4 < rows.length;
    const candidates = hasFewNew ? rowsWithId(this.ids, rows, this.newRows.take(rows.length), known) : rows;
    return firstRowsOf(this.ids, candidates, known, this.index.size, this.firstRows.take(rows.length + 1));
  }

  /** The rows whose key was never seen before. */
  addDistinct(keys: readonly Vector[], rows: Selection, size: number): Selection {
    const firsts = this.add(keys, rows, size);
    for (let k = 1; k < firsts.length; k++) if (firsts[k] < firsts[k - 1]) return firsts.sort();
    return firsts;
  }

  /** The rows whose key is known, with `ids` set for them. */
  find(keys: readonly Vector[], rows: Selection, size: number): Selection {
    this.ids = this.idBuffer.take(size);
    return this.index.find(keys, rows, this.ids);
  }
}
