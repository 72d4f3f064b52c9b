import type { SchemaElement, SchemaTree } from 'hyparquet';
import type { FieldPath } from '../../../core/catalog/table-provider.js';
import { LIMITS } from '../../../core/common/limits.js';
import { arrayOf, mapOf, type SqlType, structOf } from '../../../core/types/sql-type.js';
import { type ConstantVector, constantVector } from '../../../core/vector/vector.js';
import { expect } from '../columnar/decoding.js';
import { UnsupportedType, withDistinctNames } from '../columnar/table.js';
import { annotationOf, type LeafType, leafTypeOf } from './leaf-types.js';

/** Levels are decoded into bytes. */
export const MAX_LEVEL = 255;

/** How many optional or repeated fields, and how many repeated ones, lie on the path to a field, itself included. */
interface Levels {
  readonly definition: number;
  readonly repetition: number;
}

/** A column as it is stored: one chunk in each row group. */
export interface Leaf extends LeafType, Levels {
  /** Its position among a row group's chunks. */
  readonly index: number;
  readonly element: SchemaElement;
}

interface ShapeBase {
  readonly type: SqlType;
  /** The value is NULL where its leaves' definition levels are below this. */
  readonly definition: number;
  readonly leaves: readonly Leaf[];
}

/** How a value is put together from leaves. A map is a list of two-field structs. A field that is `unread` has none. */
export type Shape =
  | (ShapeBase & { readonly kind: 'leaf' })
  | (ShapeBase & { readonly kind: 'struct'; readonly fields: readonly Shape[] })
  | (ShapeBase & { readonly kind: 'list'; readonly item: Shape; readonly itemLevels: Levels })
  | (ShapeBase & { readonly kind: 'unread'; readonly nulls: ConstantVector });

/** A top-level column's part of the schema, as plain data. */
export interface ColumnNode {
  readonly node: SchemaTree;
  readonly firstLeaf: number;
  readonly binaryAsString: boolean;
}

export interface ParquetColumn {
  readonly name: string;
  readonly stored: ColumnNode;
  readonly shape: Shape | UnsupportedType;
}

function levelsOf({ repetition_type: kind }: SchemaElement, parent: Levels): Levels {
  return {
    definition: parent.definition + Number(kind === 'OPTIONAL' || kind === 'REPEATED'),
    repetition: parent.repetition + Number(kind === 'REPEATED'),
  };
}

function listShape(item: Shape, { definition }: Levels, itemLevels: Levels, type: SqlType = arrayOf(item.type)): Shape {
  return { kind: 'list', type, definition, leaves: item.leaves, item, itemLevels };
}

function isRepeated({ element }: SchemaTree): boolean {
  return element.repetition_type === 'REPEATED';
}

/** Whether the repeated group in a list only wraps the element. In the lists of older writers it is the element. */
function wrapsElement(list: SchemaTree, repeated: SchemaTree): boolean {
  const { name } = repeated.element;
  if (repeated.children.length !== 1 || isRepeated(repeated.children[0])) return false;
  return name !== 'array' && name !== `${list.element.name}_tuple`;
}

/** Walks one top-level column, numbering its leaves from `nextLeaf`. It throws an `UnsupportedType`. */
class ShapeReader {
  constructor(
    private nextLeaf: number,
    private readonly binaryAsString: boolean,
  ) {}

  /** A repeated field outside a LIST or a MAP is a list that cannot be NULL. */
  field(node: SchemaTree, parent: Levels): Shape {
    const levels = levelsOf(node.element, parent);
    const shape = this.value(node, levels);
    return isRepeated(node) ? listShape(shape, parent, levels) : shape;
  }

  private value(node: SchemaTree, levels: Levels): Shape {
    expect(node.path.length <= Math.min(LIMITS.nesting, MAX_LEVEL), 'its columns are nested too deeply');
    if (node.children.length === 0) return this.leaf(node.element, levels);
    const annotation = annotationOf(node.element)?.type;
    if (annotation === 'VARIANT') throw new UnsupportedType(annotation);
    const [repeated] = node.children;
    const isCollection = (annotation === 'LIST' || annotation === 'MAP') && node.children.length === 1;
    if (!isCollection || !isRepeated(repeated)) return this.struct(node, levels);

    const itemLevels = levelsOf(repeated.element, levels);
    if (annotation === 'MAP' && repeated.children.length === 2) {
      const entry = this.struct(repeated, itemLevels);
      return listShape(entry, levels, itemLevels, mapOf(entry.fields[0].type, entry.fields[1].type));
    }
    const wraps = wrapsElement(node, repeated);
    const item = wraps ? this.field(repeated.children[0], itemLevels) : this.value(repeated, itemLevels);
    return listShape(item, levels, itemLevels);
  }

  private struct({ children }: SchemaTree, levels: Levels): Shape & { kind: 'struct' } {
    const fields = children.map((child) => this.field(child, levels));
    const named = fields.map(({ type }, index) => ({ name: children[index].element.name, type }));
    const leaves = fields.flatMap((field) => field.leaves);
    return { kind: 'struct', type: structOf(withDistinctNames(named)), definition: levels.definition, leaves, fields };
  }

  private leaf(element: SchemaElement, levels: Levels): Shape {
    const leafType = leafTypeOf(element, this.binaryAsString);
    if (leafType instanceof UnsupportedType) throw leafType;
    const { type, decode } = leafType;
    const { definition, repetition } = levels;
    const leaf = { type, decode, definition, repetition, index: this.nextLeaf++, element };
    return { kind: 'leaf', type, definition, leaves: [leaf] };
  }
}

export function countLeaves({ element, children }: SchemaTree): number {
  return children.reduce((count, child) => count + countLeaves(child), Number(children.length === 0 && !!element.type));
}

/** It throws an `UnsupportedType`. */
export function shapeOf({ node, firstLeaf, binaryAsString }: ColumnNode): Shape {
  return new ShapeReader(firstLeaf, binaryAsString).field(node, { definition: 0, repetition: 0 });
}

export function columnsOf(root: SchemaTree, binaryAsString: boolean): ParquetColumn[] {
  let firstLeaf = 0;
  return root.children.map((node) => {
    const stored = { node, firstLeaf, binaryAsString };
    firstLeaf += countLeaves(node);
    return { name: node.element.name, stored, shape: UnsupportedType.orResultOf(() => shapeOf(stored)) };
  });
}

/** The shape with only the leaves of some fields, or with all if there are no paths. */
export function withFields(shape: Shape, paths: readonly FieldPath[] = []): Shape {
  if (shape.kind !== 'struct' || paths.length === 0 || paths.some((path) => path.length === 0)) return shape;
  const fields = shape.fields.map((field, index): Shape => {
    const rests = paths.filter(([first]) => first === index).map((path) => path.slice(1));
    if (rests.length > 0) return withFields(field, rests);
    const { type, definition } = field;
    return { kind: 'unread', type, definition, leaves: [], nulls: constantVector(type, null) };
  });
  return { ...shape, fields, leaves: fields.flatMap((field) => field.leaves) };
}
