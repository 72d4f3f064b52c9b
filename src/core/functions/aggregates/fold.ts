import { SkepError } from '../../common/errors.js';
import type { Allocator } from '../../memory/allocator.js';
import type { Value } from '../../types/value.js';
import type { Selection } from '../../vector/selection.js';
import type { FlatVector, Vector } from '../../vector/vector.js';
import type { Accumulator, AggregateOverload } from '../definition.js';
import { valueResult } from './state.js';

/** A running count of the heap that states hold. */
export interface Heap {
  bytes: number;
}

/** A user's aggregate, whose state is an ordinary value. A group with no rows yet has the state undefined. */
export interface Fold<State> {
  add(state: State | undefined, args: readonly FlatVector[], row: number, heap: Heap): State | undefined;
  /** `later` stays in use, so it must not be changed, nor be shared if it can change. */
  merge(state: State | undefined, later: State, heap: Heap): State;
  finish(state: State): Value;
}

type Traits = Omit<AggregateOverload, 'create'>;

const SLOT_BYTES = 8;
/** How far the heap may run ahead of what the allocator has been told. */
const UNREPORTED_BYTES = 1 << 20;

class FoldAccumulator<State> implements Accumulator {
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

/** JavaScript's arrays end not far above this, and V8 then stops the process rather than throw. */
const MAX_COLLECTED = 100_000_000;

export function checkCollected(count: number): void {
  if (count > MAX_COLLECTED)
    throw new SkepError('LIMIT', `This aggregate cannot hold over ${MAX_COLLECTED} values in one group.`);
}
