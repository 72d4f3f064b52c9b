import type { Allocator } from '../../memory/allocator.js';
import type { SqlType } from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import { vectorOf } from '../../vector/builder.js';
import { type FlatVector, laneFor, type Nulls, numericVector } from '../../vector/vector.js';

export const NO_NUMBERS: Float64Array = new Float64Array(0);

/** Makes room for a number per group, with `initial` in the new slots. */
export function growFilled(numbers: Float64Array, groupCount: number, initial: number, memory: Allocator) {
  const grown = memory.grow(numbers, groupCount);
  return grown === numbers ? numbers : grown.fill(initial, numbers.length);
}

/** A result of any numeric type, in its narrowest lane. It takes over `numbers`, which has zeros under the NULLs. */
export function numberResult(type: SqlType, numbers: Float64Array, nulls: Nulls): FlatVector {
  let bound = 0;
  for (let i = 0; i < numbers.length; i++) if (Math.abs(numbers[i]) > bound) bound = Math.abs(numbers[i]);
  const lane = laneFor(type, bound);
  if (lane === 'float64') return numericVector(type, numbers, nulls, bound);
  return numericVector(type, lane === 'byte' ? new Uint8Array(numbers) : new Int32Array(numbers), nulls, bound);
}

/** Marks a row as NULL, making the mask when the first one comes. */
export function withNull(nulls: Nulls, row: number, size: number): Uint8Array {
  const mask = nulls ?? new Uint8Array(size);
  mask[row] = 1;
  return mask;
}

/** The results of groups `from` to `to`, the slow way. */
export function valueResult(type: SqlType, from: number, to: number, resultOf: (group: number) => Value): FlatVector {
  const values: Value[] = [];
  for (let group = from; group < to; group++) values.push(resultOf(group));
  return vectorOf(type, values);
}
