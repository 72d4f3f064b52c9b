import type { Allocator } from '../../memory/allocator.js';
import type { Value } from '../../types/value.js';
import { rowLoop } from '../loops.js';
import type { FlatVector, Nulls, NumericArray } from '../vector.js';

/** Holds the values of a column that is being built. Its `ColumnBuilder` keeps the length and the NULLs. */
export interface ValueStorage {
  /** Adds the values at `indices` as the rows from `at` on. `dense` says that the indices count up from 0. */
  append(vector: FlatVector, indices: Int32Array, dense: boolean, at: number): void;
  appendValue(value: Value, at: number): void;
  /** Makes room for so many rows in all, and for text so many bytes. */
  reserve?(rows: number, bytes: number): void;
  finish(length: number, nulls: Nulls): FlatVector;
  /** Starts again in the same buffers. */
  clear(): void;
}

export const NO_BYTES = new Uint8Array(0);
export const NO_INTS = new Int32Array(0);

const appendLoop = rowLoop('append', ['slot'], (value: number) => value);

/** Copies the values at `indices` to `into` from `at` on, and gives it, or a longer copy if it had no room. */
export function appendArray<Values extends NumericArray>(
  source: NumericArray,
  indices: Int32Array,
  dense: boolean,
  into: Values,
  at: number,
  memory: Allocator,
): Values {
  const target = memory.grow(into, at + indices.length);
  if (dense) target.set(source.subarray(0, indices.length), at);
  else appendLoop(indices, target.subarray(at), source);
  return target;
}
