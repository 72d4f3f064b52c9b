import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { SqlType } from '../../types/sql-type.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { type Comparer, comparerOf } from '../../vector/comparer.js';
import { gatherOrNull, VectorScratch } from '../../vector/gather.js';
import { allRows, type Selection } from '../../vector/selection.js';
import { NO_INTS } from '../../vector/storage/storage.js';
import { bytesOfVector, type FlatVector, type Vector } from '../../vector/vector.js';
import type { Accumulator } from '../definition.js';

/** 1 to seek the largest value and -1 the smallest. */
export type Direction = 1 | -1;

/** Compares the keys of later rows with those of earlier ones. A later row wins if that, times the direction, is positive. */
export type KeyOrder = (later: FlatVector, earlier: FlatVector) => Comparer;

/** Replaced rows may take this many bytes, besides as many as the live ones, before they are dropped. */
const SLACK_BYTES = 1 << 16;

/**
 * Keeps one row for each group: the one whose key, the last argument, comes first or last in an order. The result is its
 * first argument. Each batch's winners are appended, and the live rows are copied out when the columns have doubled.
 */
export class BestRows implements Accumulator {
  private columns: readonly FlatVector[];
  /** Each group's row in `columns`, counted from 1, or 0. While a batch is offered, `~row` stands for a row of that. */
  private places: Int32Array = NO_INTS;
  private builders: readonly ColumnBuilder[];
  /** Compaction goes back and forth between two sets, as pooled buffers are not freed until the statement ends. */
  private spares: readonly ColumnBuilder[] | undefined;
  private hasGarbage = false;
  private byteLimit = SLACK_BYTES;
  private readonly winners = new Scratch(Int32Array);
  private readonly changed = new Scratch(Int32Array);

  constructor(
    private readonly types: readonly SqlType[],
    private readonly direction: Direction,
    private readonly memory: Allocator,
    private readonly order: KeyOrder = comparerOf,
  ) {
    this.builders = types.map((type) => new ColumnBuilder(type, memory));
    this.columns = this.builders.map((builder) => builder.finish());
  }

  resize(groupCount: number): void {
    this.places = this.memory.grow(this.places, groupCount);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    this.offer(args, rows, groups, rows);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    if (source === this) {
      this.mergeOwn(from, into);
      return;
    }
    const rows = from.map((group) => source.places[group] - 1);
    this.offer(source.columns, rows, into, allRows(from.length));
  }

  share(): object {
    return { columns: this.columns, places: this.places };
  }

  finish(from: number, to: number): Vector {
    const rows = allRows(to - from);
    const indices = this.places.slice(from, to).map((place) => place - 1);
    const copy = new ColumnBuilder(this.types[0]);
    copy.append(gatherOrNull(this.columns[0], indices, rows, new VectorScratch()), rows);
    return copy.finish();
  }

  /** Offers each `rows[k]` that is not negative to the group `groups[slots[k]]`. */
  private offer(args: readonly FlatVector[], rows: Int32Array, groups: Int32Array | null, slots: Int32Array): void {
    const { places, direction } = this;
    const keys = args[args.length - 1];
    const [withKept, withOffered] = [this.order(keys, this.columns[args.length - 1]), this.order(keys, keys)];
    // Of a value and a key, only the value may be NULL.
    const skipped = args.length > 1 ? keys.nulls : null;
    const changed = this.changed.take(rows.length);
    let count = 0;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      if (row < 0 || (skipped !== null && skipped[row] !== 0)) continue;
      const group = groups === null ? 0 : groups[slots[k]];
      const place = places[group];
      if (place !== 0 && direction * (place > 0 ? withKept(row, place - 1) : withOffered(row, ~place)) <= 0) continue;
      if (place >= 0) changed[count++] = group;
      if (place > 0) this.hasGarbage = true;
      places[group] = ~row;
    }
    if (count === 0) return;
    const winners = this.winners.take(count).subarray(0, count);
    for (let k = 0, place = this.builders[0].length; k < count; k++) {
      winners[k] = ~places[changed[k]];
      places[changed[k]] = ++place;
    }
    this.append(args, winners);
    if (this.hasGarbage && this.bytes() > this.byteLimit) this.compact();
  }

  /** Groups may then have the same row. */
  private mergeOwn(from: Int32Array, into: Int32Array): void {
    const { places, direction } = this;
    const keys = this.columns[this.columns.length - 1];
    const compare = this.order(keys, keys);
    for (let k = 0; k < from.length; k++) {
      const later = places[from[k]];
      const earlier = places[into[k]];
      if (later !== 0 && (earlier === 0 || direction * compare(later - 1, earlier - 1) > 0)) places[into[k]] = later;
    }
  }

  private append(source: readonly FlatVector[], rows: Int32Array): void {
    for (const [index, builder] of this.builders.entries()) builder.appendAt(source[index], rows);
    this.columns = this.builders.map((builder) => builder.finish());
  }

  private bytes(): number {
    return this.columns.reduce((sum, column) => sum + bytesOfVector(column), 0);
  }

  private compact(): void {
    const { places, builders, memory } = this;
    const live = this.winners.take(places.length);
    let count = 0;
    for (let group = 0; group < places.length; group++) {
      if (places[group] === 0) continue;
      live[count] = places[group] - 1;
      places[group] = ++count;
    }
    this.builders = this.spares ?? this.types.map((type) => new ColumnBuilder(type, memory));
    this.append(this.columns, live.subarray(0, count));
    for (const builder of builders) builder.clear();
    this.spares = builders;
    this.hasGarbage = false;
    this.byteLimit = 2 * this.bytes() + places.byteLength + SLACK_BYTES;
  }
}
