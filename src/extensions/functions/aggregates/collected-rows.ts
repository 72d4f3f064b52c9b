import { checkInterrupt } from '../../../core/common/guard.js';
import type { Accumulator } from '../../../core/functions/definition.js';
import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import { MAX_INT32 } from '../../../core/types/exact.js';
import { INTEGER, type SqlType } from '../../../core/types/sql-type.js';
import { ColumnBuilder } from '../../../core/vector/builder.js';
import { gather, VectorScratch } from '../../../core/vector/gather.js';
import { KeyHashTable } from '../../../core/vector/keys/key-hash-table.js';
import { allRows, type Selection, slotsFor } from '../../../core/vector/selection.js';
import { NO_INTS } from '../../../core/vector/storage/storage.js';
import { type FlatVector, numericVector, type Vector } from '../../../core/vector/vector.js';
import { endOf, GroupLists, type Lists, startOf } from './group-lists.js';

/** Rows in columns, and for each group the positions of its own, in the order in which they came. */
export interface Collection {
  readonly columns: readonly FlatVector[];
  readonly lists: Lists;
  /** Where only distinct rows are kept, how many times each came. */
  readonly counts: Float64Array;
}

/** The results of groups `from` to `to`, in a vector that can be kept. */
export type Finisher = (collection: Collection, from: number, to: number, memory: Allocator) => Vector;

/** Rows that a merge takes over at a time. */
const MERGED_ROWS = 8192;

/** Keeps the first arguments of every row, one for each of `types`. */
export class CollectedRows implements Accumulator, Collection {
  columns: readonly FlatVector[];
  readonly lists: GroupLists;
  counts: Float64Array = new Float64Array(0);
  protected readonly builders: readonly ColumnBuilder[];
  private readonly mergedRows = new Scratch(Int32Array);
  private readonly mergedGroups = new Scratch(Int32Array);
  private readonly gathered = new VectorScratch();

  constructor(
    types: readonly SqlType[],
    private readonly finisher: Finisher,
    protected readonly memory: Allocator,
  ) {
    this.lists = new GroupLists(memory);
    this.builders = types.map((type) => new ColumnBuilder(type, memory));
    this.columns = this.builders.map((builder) => builder.finish());
  }

  resize(groupCount: number): void {
    this.lists.resize(groupCount);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    this.add(args, rows, groups);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    const [rows, groups] = [this.mergedRows.take(MERGED_ROWS), this.mergedGroups.take(MERGED_ROWS)];
    let count = 0;
    const flush = (): void => {
      const slots = allRows(count);
      const args = source.columns.map((column, index) => gather(column, rows, slots, this.gathered.field(index)));
      if (count > 0) this.add(args, slots, groups, (slot) => source.counts[rows[slot]]);
      count = 0;
      checkInterrupt();
    };
    for (let k = 0; k < from.length; k++) {
      for (let at = startOf(source.lists, from[k]), end = endOf(source.lists, from[k]); at < end; at++) {
        rows[count] = source.lists.items[at];
        groups[count++] = into[k];
        if (count === MERGED_ROWS) flush();
      }
      // The next step may read the group that this one adds to.
      if (source === this) flush();
    }
    flush();
  }

  share(): Collection {
    return { columns: this.columns, lists: this.lists.share(), counts: this.counts };
  }

  finish(from: number, to: number): Vector {
    const memory = this.memory.child(undefined, { pooled: false });
    const results = this.finisher(this, from, to, memory);
    memory.close();
    return results;
  }

  /** In a merge, `countOf` says how many rows each stands for. */
  protected add(
    args: readonly FlatVector[],
    rows: Selection,
    groups: Int32Array | null,
    _countOf?: (row: number) => number,
  ): void {
    const { lists, builders } = this;
    const first = builders[0].length;
    for (let k = 0; k < rows.length; k++) lists.append(groups === null ? 0 : groups[rows[k]], first + k);
    for (const [index, builder] of builders.entries()) builder.append(args[index], rows);
    this.columns = builders.map((builder) => builder.finish());
  }
}

/** Keeps the first row that has each value in a group, and counts those that have it. */
export class DistinctRows extends CollectedRows {
  private readonly pairs: KeyHashTable;
  /** For the id of a group and a value, the position of its row, counted from 1. */
  private places: Int32Array = NO_INTS;
  private readonly ids = new Scratch(Int32Array);
  private readonly newRows = new Scratch(Int32Array);
  private readonly zeros = new Scratch(Int32Array);

  constructor(type: SqlType, finisher: Finisher, memory: Allocator) {
    super([type], finisher, memory);
    this.pairs = new KeyHashTable([INTEGER, type], memory);
  }

  protected override add(
    args: readonly FlatVector[],
    rows: Selection,
    groups: Int32Array | null,
    countOf?: (row: number) => number,
  ): void {
    const size = slotsFor(rows);
    const [ids, newRows] = [this.ids.take(size), this.newRows.take(rows.length)];
    this.pairs.add([numericVector(INTEGER, groups ?? this.zeros.take(size), null, MAX_INT32), args[0]], rows, ids);
    this.places = this.memory.grow(this.places, this.pairs.size);
    this.counts = this.memory.grow(this.counts, this.pairs.size);
    const { places, counts } = this;
    const known = this.builders[0].length;
    let added = 0;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      if (places[ids[row]] === 0) {
        newRows[added++] = row;
        places[ids[row]] = known + added;
      }
      counts[places[ids[row]] - 1] += countOf ? countOf(row) : 1;
    }
    if (added > 0) super.add(args, newRows.subarray(0, added), groups);
  }
}
