import { numberResult } from '../../../core/functions/aggregates/state.js';
import type { Accumulator } from '../../../core/functions/definition.js';
import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import { BIGINT } from '../../../core/types/sql-type.js';
import { Hasher } from '../../../core/vector/hash.js';
import { type Selection, slotsFor } from '../../../core/vector/selection.js';
import { addToSketch, estimateOfSketch, SKETCH_REGISTERS } from '../../../core/vector/sketch.js';
import { NO_BYTES, NO_INTS } from '../../../core/vector/storage/storage.js';
import type { FlatVector, Vector } from '../../../core/vector/vector.js';
import { endOf, GroupLists, startOf } from './group-lists.js';

/** Up to this many hashes a group lists them, as a sketch for each of millions of groups would not fit in memory. */
const LISTED_HASHES = 64;

export class DistinctEstimates implements Accumulator {
  private readonly lists: GroupLists;
  /** Each group's sketch in `registers`, counted from 1, or 0 while it lists its hashes. */
  private sketches: Int32Array = NO_INTS;
  private registers: Uint8Array = NO_BYTES;
  private sketchCount = 0;
  private readonly hasher: Hasher;
  private readonly hashes = new Scratch(Int32Array);

  constructor(private readonly memory: Allocator) {
    this.lists = new GroupLists(memory);
    this.hasher = new Hasher(memory);
  }

  resize(groupCount: number): void {
    this.lists.resize(groupCount);
    this.sketches = this.memory.grow(this.sketches, groupCount);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const hashes = this.hasher.hash(args, rows, this.hashes.take(slotsFor(rows)));
    for (let k = 0; k < rows.length; k++) this.add(groups === null ? 0 : groups[rows[k]], hashes[rows[k]]);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    const { lists, sketches } = source;
    for (let k = 0; k < from.length; k++) {
      if (sketches[from[k]] === 0) {
        for (let at = startOf(lists, from[k]); at < endOf(lists, from[k]); at++) this.add(into[k], lists.items[at]);
        continue;
      }
      const [own, other] = [this.sketchAt(into[k]), (sketches[from[k]] - 1) * SKETCH_REGISTERS];
      const { registers } = this;
      for (let i = 0; i < SKETCH_REGISTERS; i++)
        registers[own + i] = Math.max(registers[own + i], source.registers[other + i]);
    }
  }

  share(): object {
    return { lists: this.lists.share(), sketches: this.sketches, registers: this.registers };
  }

  finish(from: number, to: number): Vector {
    const { lists, sketches, registers } = this;
    const estimates = new Float64Array(to - from);
    for (let group = from; group < to; group++) {
      estimates[group - from] =
        sketches[group] === 0
          ? endOf(lists, group) - startOf(lists, group)
          : estimateOfSketch(registers, this.sketchAt(group));
    }
    return numberResult(BIGINT, estimates, null);
  }

  private add(group: number, hash: number): void {
    const { lists } = this;
    if (this.sketches[group] === 0) {
      const [start, end] = [startOf(lists, group), endOf(lists, group)];
      for (let at = start; at < end; at++) if (lists.items[at] === hash) return;
      if (end - start < LISTED_HASHES) {
        lists.append(group, hash);
        return;
      }
    }
    const at = this.sketchAt(group);
    addToSketch(this.registers, at, hash);
  }

  /** Where the group's registers start. It makes them from the listed hashes if there are none yet. */
  private sketchAt(group: number): number {
    const { lists, sketches } = this;
    if (sketches[group] !== 0) return (sketches[group] - 1) * SKETCH_REGISTERS;
    const first = this.sketchCount * SKETCH_REGISTERS;
    this.registers = this.memory.grow(this.registers, first + SKETCH_REGISTERS);
    sketches[group] = ++this.sketchCount;
    for (let at = startOf(lists, group); at < endOf(lists, group); at++)
      addToSketch(this.registers, first, lists.items[at]);
    return first;
  }
}
