import type { Allocator } from '../../../core/memory/allocator.js';
import { flatten } from '../../../core/vector/builder.js';
import { type FlatVector, listVector, type Nulls, structVector } from '../../../core/vector/vector.js';
import { expect } from '../columnar/decoding.js';
import type { Slots } from './leaf-reader.js';
import type { Shape } from './schema.js';

/*
 * Lists and structs from the levels of their leaves. Inside `depth` lists, a vector has a position for each slot whose
 * repetition level is at most `depth`. That includes the slot that an empty or NULL list takes in every leaf below it,
 * so no values are moved: the position is NULL, and lies in no list's range.
 */

/** By the index of the leaf. */
export type LeafSlots = ReadonlyMap<number, Slots>;

const DISAGREE = 'the parts of a nested column disagree';

function findNulls({ count, definitions, repetitions }: Slots, depth: number, level: number, nulls: Uint8Array): Nulls {
  if (!definitions) return null;
  let any = 0;
  for (let slot = 0, at = 0; slot < count; slot++) {
    if (repetitions !== null && repetitions[slot] > depth) continue;
    const isNull = (definitions[slot] - level) >>> 31;
    nulls[at++] = isNull;
    any |= isNull;
  }
  return any === 0 ? null : nulls;
}

/** Fills in the range of each list, and gives the number of positions that their elements take. */
function findRanges(slots: Slots, depth: number, itemLevel: number, starts: Int32Array, ends: Int32Array): number {
  const { count, definitions } = slots;
  const repetitions = slots.repetitions as Uint8Array;
  let list = -1;
  let items = 0;
  for (let slot = 0; slot < count; slot++) {
    const repetition = repetitions[slot];
    if (repetition > depth + 1) continue;
    if (repetition <= depth) starts[++list] = items;
    items++;
    ends[list] = definitions === null || definitions[slot] >= itemLevel ? items : starts[list];
  }
  expect(list + 1 === starts.length, DISAGREE);
  return items;
}

/** The vector of a shape that has `size` positions inside `depth` lists. */
export function assemble(shape: Shape, leaves: LeafSlots, size: number, memory: Allocator, depth = 0): FlatVector {
  if (shape.kind === 'unread') return flatten(shape.nulls, size);
  const slots = leaves.get(shape.leaves[0].index) as Slots;
  if (shape.kind === 'leaf') {
    expect(slots.count === size, DISAGREE);
    return slots.values;
  }
  const nulls = slots.definitions && findNulls(slots, depth, shape.definition, memory.allocate(Uint8Array, size));
  if (shape.kind === 'struct') {
    const fields = shape.fields.map((field) => assemble(field, leaves, size, memory, depth));
    return structVector(shape.type, fields, nulls);
  }
  const [starts, ends] = [memory.allocate(Int32Array, size), memory.allocate(Int32Array, size)];
  const items = findRanges(slots, depth, shape.itemLevels.definition, starts, ends);
  return listVector(shape.type, starts, ends, assemble(shape.item, leaves, items, memory, depth + 1), nulls);
}
