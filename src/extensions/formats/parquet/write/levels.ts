import { SkepError } from '../../../../core/common/errors.js';
import { ColumnBuilder } from '../../../../core/vector/builder.js';
import { allRows } from '../../../../core/vector/selection.js';
import type { FlatVector, ListVector, StructVector } from '../../../../core/vector/vector.js';
import { MAX_LEVEL } from '../schema.js';
import type { SchemaElement, SchemaNode } from './schema.js';

// Takes nested vectors apart into leaves with definition and repetition levels.

export interface Levels {
  readonly maximum: number;
  /** One for each slot. */
  readonly levels: Uint8Array;
}

/** One for each value, NULL or empty list so far down the schema. */
interface Slots {
  /** Where each is in the vector, or -1 below a NULL or an empty list. */
  readonly positions: Int32Array;
  readonly definitions: Levels;
  readonly repetitions: Levels;
}

export interface LeafColumn extends Omit<Slots, 'positions'> {
  readonly element: SchemaElement;
  readonly path: readonly string[];
  /** The first `count` are those of the slots at the full definition level, so none of them is NULL. */
  readonly values: FlatVector;
  readonly count: number;
}

function belowOptional({ positions: outer, definitions, repetitions }: Slots, { nulls }: FlatVector): Slots {
  const [positions, levels] = [outer.slice(), definitions.levels.slice()];
  for (let slot = 0; slot < positions.length; slot++) {
    if (positions[slot] < 0) continue;
    if (nulls !== null && nulls[positions[slot]] !== 0) positions[slot] = -1;
    else levels[slot]++;
  }
  return { positions, definitions: { maximum: definitions.maximum + 1, levels }, repetitions };
}

function belowRepeated({ positions: lists, definitions, repetitions }: Slots, { starts, ends }: ListVector): Slots {
  const lengthAt = (slot: number) => (lists[slot] < 0 ? 0 : ends[lists[slot]] - starts[lists[slot]]);
  let count = 0;
  for (let slot = 0; slot < lists.length; slot++) count += Math.max(1, lengthAt(slot));
  const positions = new Int32Array(count).fill(-1);
  const defined = new Uint8Array(count).fill(definitions.maximum + 1);
  const repeated = new Uint8Array(count).fill(repetitions.maximum + 1);
  for (let slot = 0, at = 0; slot < lists.length; slot++) {
    const length = lengthAt(slot);
    repeated[at] = repetitions.levels[slot];
    if (length === 0) defined[at++] = definitions.levels[slot];
    for (let k = 0; k < length; k++) positions[at++] = starts[lists[slot]] + k;
  }
  return {
    positions,
    definitions: { maximum: definitions.maximum + 1, levels: defined },
    repetitions: { maximum: repetitions.maximum + 1, levels: repeated },
  };
}

function leafOf(element: SchemaElement, path: readonly string[], vector: FlatVector, slots: Slots): LeafColumn {
  const { positions, definitions, repetitions } = slots;
  if (definitions.maximum > MAX_LEVEL) throw new SkepError('LIMIT', 'A column is nested too deeply for Parquet.');
  const present = new Int32Array(positions.length);
  let count = 0;
  for (let slot = 0; slot < positions.length; slot++) if (positions[slot] >= 0) present[count++] = positions[slot];
  const leaf = { element, path, definitions, repetitions, count };
  if (present[count - 1] === count - 1) return { ...leaf, values: vector };
  const values = new ColumnBuilder(vector.type);
  values.appendAt(vector, present.subarray(0, count));
  return { ...leaf, values: values.finish() };
}

function* leavesBelow(
  node: SchemaNode,
  parents: readonly string[],
  vector: FlatVector,
  outer: Slots,
): Generator<LeafColumn> {
  const { element, children } = node;
  const path = [...parents, element.name];
  if (element.repetition_type === 'REPEATED') {
    const { elements, type } = vector as ListVector;
    const slots = belowRepeated(outer, vector as ListVector);
    const parts = type.id === 'MAP' ? (elements as StructVector).fields : [elements];
    for (const [index, child] of children.entries()) yield* leavesBelow(child, path, parts[index], slots);
    return;
  }
  const slots = element.repetition_type === 'OPTIONAL' ? belowOptional(outer, vector) : outer;
  if (element.type) yield leafOf(element, path, vector, slots);
  const parts = vector.kind === 'struct' ? vector.fields : [vector];
  for (const [index, child] of children.entries()) yield* leavesBelow(child, path, parts[index], slots);
}

/** The vector comes from a builder, so its lists lie in order. */
export function leavesOfColumn(node: SchemaNode, vector: FlatVector, size: number): Generator<LeafColumn> {
  const none = { maximum: 0, levels: new Uint8Array(size) };
  return leavesBelow(node, [], vector, { positions: allRows(size), definitions: none, repetitions: none });
}
