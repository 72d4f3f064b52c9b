import { SkepError } from '../../common/errors.js';
import type { Allocator } from '../../memory/allocator.js';
import { type Value, valueBytes } from '../../types/value.js';
import type { Selection } from '../../vector/selection.js';
import { type FlatVector, type Vector, valueAt } from '../../vector/vector.js';
import type { Accumulator, AggregateOverload } from '../definition.js';
import { valueResult } from './state.js';

/** A running count of the heap that states hold. */
export interface Heap {
  bytes: number;
}

/** An aggregate whose state is an ordinary value. A group with no rows yet has the state undefined. */
export interface Fold<State> {
  add(state: State | undefined, args: readonly FlatVector[], row: number, heap: Heap): State | undefined;
  /** `later` stays in use, so it must not be changed, nor be shared if it can change. */
  merge(state: State | undefined, later: State, heap: Heap): State;
  finish(state: State): Value;
}

export type Traits = Omit<AggregateOverload, 'create'>;

const SLOT_BYTES = 8;
const LIST_BYTES = 64;
/** How far the heap may run ahead of what the allocator has been told. */
const UNREPORTED_BYTES = 1 << 20;

export class FoldAccumulator<State> implements Accumulator {
  readonly states: (State | undefined)[] = [];
  private readonly heap: Heap = { bytes: 0 };

  constructor(
    private readonly traits: Traits,
    private readonly fold: Fold<State>,
    private readonly memory: Allocator,
  ) {}

  resize(groupCount: number): void {
    this.memory.reserve(Math.max(0, groupCount - this.states.length) * SLOT_BYTES);
    while (this.states.length < groupCount) this.states.push(undefined);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const { states, fold, heap } = this;
    for (let k = 0; k < rows.length; k++) {
      const group = groups === null ? 0 : groups[rows[k]];
      states[group] = fold.add(states[group], args, rows[k], heap);
      if (heap.bytes > UNREPORTED_BYTES) this.report();
    }
    this.report();
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    const { states, fold, heap } = this;
    for (let k = 0; k < from.length; k++) {
      const later = source.states[from[k]];
      if (later !== undefined) states[into[k]] = fold.merge(states[into[k]], later, heap);
      if (heap.bytes > UNREPORTED_BYTES) this.report();
    }
    this.report();
  }

  finish(from: number, to: number): Vector {
    return valueResult(this.traits.returns, from, to, (group) => {
      const state = this.states[group];
      return state === undefined ? (this.traits.empty ?? null) : this.fold.finish(state);
    });
  }

  private report(): void {
    this.memory.reserve(this.heap.bytes);
    this.heap.bytes = 0;
  }
}

export function folding<State>(traits: Traits, fold: Fold<State>): AggregateOverload {
  return { ...traits, create: (memory) => new FoldAccumulator(traits, fold, memory) };
}

/** A fold whose states never change: each row is read as one, and `combine` makes one of two. */
export function reduction<State>(
  read: (args: readonly FlatVector[], row: number) => State | undefined,
  combine: (earlier: State, later: State) => State,
  finish: (state: State) => Value,
  bytesOf: (state: State) => number,
): Fold<State> {
  function merge(state: State | undefined, later: State, heap: Heap): State {
    const combined = state === undefined ? later : combine(state, later);
    if (combined !== state) heap.bytes += bytesOf(combined) - (state === undefined ? 0 : bytesOf(state));
    return combined;
  }
  return {
    add(state, args, row, heap) {
      const later = read(args, row);
      return later === undefined ? state : merge(state, later, heap);
    },
    merge,
    finish,
  };
}

/** A reduction of the first argument's values to one of the same kind. */
export function valueReduction<Item extends Value>(combine: (earlier: Item, later: Item) => Item): Fold<Item> {
  const read = (args: readonly FlatVector[], row: number) => valueAt(args[0], row) as Item;
  return reduction(read, combine, (value) => value, valueBytes);
}

/** A fold that keeps the first argument of every row. `finish` must leave the list as it is. */
export function listing(finish: (values: readonly Value[]) => Value): Fold<Value[]> {
  function append(state: Value[] | undefined, value: Value, heap: Heap): Value[] {
    heap.bytes += typeof value === 'number' ? 2 * SLOT_BYTES : valueBytes(value);
    if (state === undefined) {
      heap.bytes += LIST_BYTES;
      return [value];
    }
    checkCollected(state.push(value));
    return state;
  }
  return {
    add: (state, args, row, heap) => append(state, valueAt(args[0], row), heap),
    merge: (state, later, heap) => later.reduce<Value[]>((list, value) => append(list, value, heap), state ?? []),
    finish,
  };
}

/** JavaScript's arrays end not far above the default, and V8 then stops the process rather than throw. */
export function checkCollected(count: number, limit = 100_000_000): void {
  if (count > limit) throw new SkepError('LIMIT', `This aggregate cannot hold over ${limit} values in one group.`);
}
