import type { Scratch } from '../memory/allocator.js';
import type { Locations } from './copy-texts.js';
import type { FlatVector, Nulls, StructVector, Vector } from './vector.js';
import { relabel } from './vector.js';

/** The vector with NULL also where `nulls` has it. Only the given rows, in any order, are good. */
export function withNulls(
  vector: FlatVector,
  nulls: Nulls,
  rows: Int32Array,
  scratch: Scratch<Uint8Array>,
): FlatVector {
  const own = vector.nulls;
  if (!nulls) return vector;
  if (!own || own === nulls) return relabel(vector, vector.type, nulls);
  const either = scratch.take(nulls.length);
  for (let k = 0; k < rows.length; k++) either[rows[k]] = nulls[rows[k]] | own[rows[k]];
  return relabel(vector, vector.type, either);
}

/** A field of a struct vector, NULL also where the struct is. Only the given rows, in any order, are good. */
export function fieldOf(
  struct: StructVector,
  index: number,
  rows: Int32Array,
  scratch: Scratch<Uint8Array>,
): FlatVector {
  return withNulls(struct.fields[index], struct.nulls, rows, scratch);
}

/** The positions of the elements in some ranges, one range after another. */
export function elementPositions({ starts, lengths, total }: Locations, scratch: Scratch<Int32Array>): Int32Array {
  const positions = scratch.take(total);
  for (let k = 0, at = 0; k < starts.length; k++) {
    for (let element = starts[k], end = element + lengths[k]; element < end; element++) positions[at++] = element;
  }
  return positions.subarray(0, total);
}

/** The same vector with each of its leaves changed. They are taken in the same order for all vectors of a type. */
export function mapLeaves(vector: FlatVector, change: (leaf: FlatVector) => FlatVector): FlatVector {
  if (vector.kind === 'list') return { ...vector, elements: mapLeaves(vector.elements, change) };
  if (vector.kind === 'struct') return { ...vector, fields: vector.fields.map((field) => mapLeaves(field, change)) };
  return change(vector);
}

export function leavesOf(vector: Vector): Vector[] {
  if (vector.kind === 'list') return leavesOf(vector.elements);
  return vector.kind === 'struct' ? vector.fields.flatMap(leavesOf) : [vector];
}
