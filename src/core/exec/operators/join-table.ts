import type { Work } from '../../common/work.js';
import { type Allocator, Scratch } from '../../memory/allocator.js';
import { sortById } from '../../vector/counting-sort.js';
import { gatherArray } from '../../vector/gather.js';
import { KeyHashTable } from '../../vector/keys/key-hash-table.js';
import { rowLoop } from '../../vector/loops.js';
import { allRows, NO_ROWS, type Selection } from '../../vector/selection.js';
import type { Vector } from '../../vector/vector.js';

/** Rows indexed between two pauses. */
const SLICE = 1 << 18;

const placeById = rowLoop('scatter', ['slot'], (id: number) => id);

/** Candidate pairs of rows. For each of `rows`, `buildRows` has the build row and `probeRows` the probe row. */
export interface Pairs {
  readonly size: number;
  readonly rows: Selection;
  readonly buildRows: Int32Array;
  /** Null when each pair sits in its probe row's own slot, so that the probe columns need no copying. */
  readonly probeRows: Int32Array | null;
}

type Runs = Pick<JoinTable, 'starts' | 'rowsById'>;

/** Fills a batch's worth of pairs at a time. */
export class PairBuffer {
  private readonly probe = new Scratch(Int32Array);
  private readonly build = new Scratch(Int32Array);

  constructor(private readonly capacity: number) {}

  /** Each of the probe rows with the one build row of its key. */
  oneEach(size: number, rows: Selection, ids: Int32Array, { rowsById, idsAreRows }: JoinTable): Pairs {
    const buildRows = idsAreRows ? ids : gatherArray(rowsById, ids, rows, this.build.take(size));
    return { size, rows, probeRows: null, buildRows };
  }

  /** Each of the probe rows with all the build rows of its key, but no more once it is `settled`. */
  *byKey(rows: Selection, ids: Int32Array, table: Runs, settled: Uint8Array | null): Generator<Pairs> {
    const { starts, rowsById } = table;
    const cursor = { k: 0, next: starts[ids[rows[0]]] };
    const capacity = Math.min(this.capacity, rows.length * rowsById.length);
    while (cursor.k < rows.length) {
      yield this.pairs(this.fill(cursor, rows, ids, table, capacity));
      if (settled?.[rows[cursor.k]]) cursor.next = starts[ids[rows[cursor.k]] + 1];
    }
  }

  /** Every probe row with every build row, but no more once it is `settled`. This is the nested loop. */
  *everyPair(size: number, rows: Selection, buildRows: Selection, settled: Uint8Array | null): Generator<Pairs> {
    let pending = rows;
    for (let next = 0; next < buildRows.length && pending.length > 0; ) {
      const turns = Math.min(buildRows.length - next, Math.floor(this.capacity / pending.length));
      if (turns <= 1) {
        yield { size, rows: pending, probeRows: null, buildRows: this.build.take(size).fill(buildRows[next++]) };
      } else {
        const count = turns * pending.length;
        const [probe, build] = [this.probe.take(count), this.build.take(count)];
        for (let k = 0, slot = 0; k < pending.length; k++) {
          for (let turn = 0; turn < turns; turn++, slot++) {
            probe[slot] = pending[k];
            build[slot] = buildRows[next + turn];
          }
        }
        next += turns;
        yield this.pairs(count);
      }
      if (settled && next < buildRows.length) pending = pending.filter((row) => settled[row] === 0);
    }
  }

  private fill(cursor: { k: number; next: number }, rows: Selection, ids: Int32Array, table: Runs, capacity: number) {
    const { starts, rowsById } = table;
    const [probe, build] = [this.probe.take(capacity), this.build.take(capacity)];
    let { k, next } = cursor;
    let count = 0;
    while (count < capacity) {
      const row = rows[k];
      const end = starts[ids[row] + 1];
      for (; next < end && count < capacity; count++) {
        probe[count] = row;
        build[count] = rowsById[next++];
      }
      if (next < end || ++k === rows.length) break;
      next = starts[ids[rows[k]]];
    }
    cursor.k = k;
    cursor.next = next;
    return count;
  }

  private pairs(count: number): Pairs {
    return { size: count, rows: allRows(count), probeRows: this.probe.take(count), buildRows: this.build.take(count) };
  }
}

function isIdentity(ids: Int32Array): boolean {
  for (let row = 0; row < ids.length; row++) if (ids[row] !== row) return false;
  return true;
}

/** A join's build rows, grouped by key. */
export class JoinTable {
  private constructor(
    readonly index: KeyHashTable,
    /** The rows of key `id` are `rowsById[starts[id]]` up to `rowsById[starts[id + 1]]`. Empty if keys are unique. */
    readonly starts: Int32Array,
    readonly rowsById: Int32Array,
    /** Unique keys are mostly numbered as their rows are, which spares each probe a read from `rowsById`. */
    readonly idsAreRows: boolean,
  ) {}

  static *build(keys: readonly Vector[], rows: Selection, size: number, memory: Allocator): Work<JoinTable> {
    const index = new KeyHashTable(
      keys.map((key) => key.type),
      memory,
    );
    const ids = memory.allocate(Int32Array, size);
    for (let from = 0; from < rows.length; from += SLICE) {
      index.add(keys, rows.subarray(from, from + SLICE), ids);
      yield;
    }
    const isUnique = index.size === rows.length;
    if (isUnique && rows.length === size && isIdentity(ids)) return new JoinTable(index, NO_ROWS, ids, true);
    const rowsById = memory.allocate(Int32Array, rows.length);
    const starts = memory.allocate(Int32Array, isUnique ? 0 : index.size + 1);
    if (isUnique) placeById(rows, rowsById, ids);
    else sortById(rows, ids, starts, rowsById);
    memory.free(ids);
    return new JoinTable(index, starts, rowsById, false);
  }

  get isUnique(): boolean {
    return this.starts.length === 0;
  }

  /** Sets `matched` for every build row that has the key of one of the probe rows. */
  markKeys(rows: Selection, ids: Int32Array, matched: Uint8Array): void {
    const { starts, rowsById, isUnique } = this;
    for (let k = 0; k < rows.length; k++) {
      const id = ids[rows[k]];
      if (isUnique) matched[rowsById[id]] = 1;
      else if (matched[rowsById[starts[id]]] === 0)
        for (let i = starts[id]; i < starts[id + 1]; i++) matched[rowsById[i]] = 1;
    }
  }
}
