import { SkepError } from '../../../core/common/errors.js';
import { folding, listing } from '../../../core/functions/aggregates/fold.js';
import { NO_NUMBERS, valueResult } from '../../../core/functions/aggregates/state.js';
import type { Accumulator, AggregateOverload, Bag } from '../../../core/functions/definition.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { boundOfType, MAX_INT32, MAX_SAFE } from '../../../core/types/exact.js';
import { isFloating, isIntegral, type SqlType } from '../../../core/types/sql-type.js';
import { compareValues, type Value } from '../../../core/types/value.js';
import { NO_ROWS, type Selection } from '../../../core/vector/selection.js';
import type { FlatVector, NumericVector, Vector } from '../../../core/vector/vector.js';

export type Ordered = Pick<Bag, 'size' | 'nth'>;

/** Moves the number that belongs at `place` there, by Hoare's selection. There must be no NaN. */
function select(numbers: Float64Array, from: number, to: number, place: number): number {
  for (let low = from, high = to - 1; low < high; ) {
    // No order of the input can make random pivots slow, and the result does not depend on them.
    const pivot = numbers[low + Math.floor(Math.random() * (high - low + 1))];
    let i = low;
    let j = high;
    while (i <= j) {
      while (numbers[i] < pivot) i++;
      while (numbers[j] > pivot) j--;
      if (i > j) break;
      const swapped = numbers[i];
      numbers[i++] = numbers[j];
      numbers[j--] = swapped;
    }
    if (j < place) low = i;
    if (place < i) high = j;
  }
  return numbers[place];
}

/** It rearranges the numbers, as far as is needed. */
function numbersInOrder(numbers: Float64Array, from: number, to: number): Ordered {
  let end = to;
  for (let i = to - 1; i >= from; i--) {
    if (!Number.isNaN(numbers[i])) continue;
    numbers[i] = numbers[--end];
    numbers[end] = Number.NaN;
  }
  return {
    size: to - from,
    nth: (place) => (from + place < end ? select(numbers, from, end, from + place) : Number.NaN),
  };
}

function valuesInOrder(values: readonly Value[]): Ordered {
  if (values.every((value) => typeof value === 'number'))
    return numbersInOrder(new Float64Array(values), 0, values.length);
  const sorted = values.toSorted(compareValues);
  return { size: sorted.length, nth: (place) => sorted[place] };
}

const START = 0;
const END = 1;
const LIMIT = 2;
const WIDTH = 3;
const FIRST_ROOM = 4;

/** Each group's numbers lie in a slot of one pool. A full slot is exchanged for one twice as long. */
class NumberLists implements Accumulator {
  private pool = NO_NUMBERS;
  private used = 0;
  private slots = NO_ROWS;

  constructor(
    private readonly returns: SqlType,
    private readonly resultOf: (values: Ordered) => Value,
    private readonly memory: Allocator,
  ) {}

  resize(groupCount: number): void {
    this.slots = this.memory.grow(this.slots, groupCount * WIDTH);
  }

  update([vector]: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const { values } = vector as NumericVector;
    for (let k = 0; k < rows.length; k++) this.append(groups === null ? 0 : groups[rows[k]], values[rows[k]]);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    for (let k = 0; k < from.length; k++) {
      const end = source.slots[from[k] * WIDTH + END];
      for (let i = source.slots[from[k] * WIDTH + START]; i < end; i++) this.append(into[k], source.pool[i]);
    }
  }

  finish(from: number, to: number): Vector {
    return valueResult(this.returns, from, to, (group) => {
      const start = this.slots[group * WIDTH + START];
      const end = this.slots[group * WIDTH + END];
      return start === end ? null : this.resultOf(numbersInOrder(this.pool, start, end));
    });
  }

  private append(group: number, value: number): void {
    const at = group * WIDTH;
    if (this.slots[at + END] === this.slots[at + LIMIT]) this.enlarge(at);
    this.pool[this.slots[at + END]++] = value;
  }

  private enlarge(at: number): void {
    const { slots } = this;
    const size = slots[at + END] - slots[at + START];
    // The last slot in the pool can grow where it is.
    const start = slots[at + END] === this.used ? slots[at + START] : this.used;
    this.used = start + Math.max(FIRST_ROOM, 2 * size);
    if (this.used > MAX_INT32) throw new SkepError('LIMIT', 'There are too many values for one quantile to hold.');
    this.pool = this.memory.grow(this.pool, this.used);
    if (size > 0) this.pool.copyWithin(start, slots[at + START], slots[at + END]);
    slots[at + START] = start;
    slots[at + END] = start + size;
    slots[at + LIMIT] = this.used;
  }
}

/** An aggregate that keeps the values of its first argument, and finds its result by their order. */
export function ordering(
  args: readonly SqlType[],
  returns: SqlType,
  ofBag: (values: Ordered) => Value,
): AggregateOverload {
  const [type] = args;
  const traits = { args, returns, ofBag };
  if (isFloating(type) || (isIntegral(type) && boundOfType(type) <= MAX_SAFE)) {
    return { ...traits, create: (memory) => new NumberLists(returns, ofBag, memory) };
  }
  return folding(
    traits,
    listing((values) => ofBag(valuesInOrder(values))),
  );
}
