import { Scratch } from '../memory/allocator.js';
import { mapLoop } from './row-loops.js';
import type { Selection } from './selection.js';
import {
  boxedVector,
  dictionaryVector,
  type FlatVector,
  type Nulls,
  type NumericArray,
  numericVector,
  type TextVector,
  textVector,
  type Vector,
} from './vector.js';

const gatherLoop = mapLoop((row, source: NumericArray, indices: Int32Array) => source[indices[row]]);

/** For each of the rows, `target[row] = source[indices[row]]`. */
export function gatherArray<Values extends NumericArray>(
  source: NumericArray,
  indices: Int32Array,
  rows: Selection,
  target: Values,
): Values {
  gatherLoop(rows, target, source, indices, null);
  return target;
}

/** One vector's worth of reusable buffers, in whichever lane a batch turns out to need. */
export class VectorScratch {
  readonly nulls = new Scratch(Uint8Array);
  readonly byte = new Scratch(Uint8Array);
  readonly int32 = new Scratch(Int32Array);
  readonly float64 = new Scratch(Float64Array);
  readonly ends = new Scratch(Int32Array);

  like(values: NumericArray, size: number): NumericArray {
    if (values instanceof Int32Array) return this.int32.take(size);
    return values instanceof Float64Array ? this.float64.take(size) : this.byte.take(size);
  }
}

function slotsFor(rows: Selection): number {
  return rows.length === 0 ? 0 : rows[rows.length - 1] + 1;
}

function gatherText(
  { type, bytes, starts, ends }: TextVector,
  indices: Int32Array,
  rows: Selection,
  scratch: VectorScratch,
  nulls: Nulls,
): TextVector {
  const size = slotsFor(rows);
  const newStarts = gatherArray(starts, indices, rows, scratch.int32.take(size));
  return textVector(type, bytes, newStarts, gatherArray(ends, indices, rows, scratch.ends.take(size)), nulls);
}

/** A vector in which each of the rows holds the source's value at `indices[row]`. Text shares the source's bytes. */
export function gather(source: FlatVector, indices: Int32Array, rows: Selection, scratch?: VectorScratch): FlatVector;
export function gather(source: Vector, indices: Int32Array, rows: Selection, scratch?: VectorScratch): Vector;
export function gather(source: Vector, indices: Int32Array, rows: Selection, scratch = new VectorScratch()): Vector {
  if (source.kind === 'constant') return source;
  const size = slotsFor(rows);
  const nulls = source.nulls && gatherArray(source.nulls, indices, rows, scratch.nulls.take(size));
  switch (source.kind) {
    case 'numeric': {
      const values = gatherArray(source.values, indices, rows, scratch.like(source.values, size));
      return numericVector(source.type, values, nulls, source.bound);
    }
    case 'text':
      return gatherText(source, indices, rows, scratch, nulls);
    case 'dictionary':
      return dictionaryVector(
        gatherArray(source.codes, indices, rows, scratch.int32.take(size)),
        source.entries,
        nulls,
      );
    case 'boxed': {
      const values = new Array(size).fill(null);
      for (const row of rows) values[row] = source.values[indices[row]];
      return boxedVector(source.type, values, nulls);
    }
  }
}

/** The rows, none of them NULL, of a text or dictionary vector as plain text. */
export function asText(vector: FlatVector, rows: Selection, scratch?: VectorScratch): TextVector {
  if (vector.kind !== 'dictionary') return vector as TextVector;
  return gatherText(vector.entries, vector.codes, rows, scratch ?? new VectorScratch(), vector.nulls);
}
