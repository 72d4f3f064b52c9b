import { expect } from '../columnar/decoding.js';
import type { StoredBatch } from './messages.js';
import type { Region } from './metadata.js';
import { type ArrowType, nameOf, type TypeName } from './types.js';

/** Where one array and those below it lie in a batch. */
export interface ArrayLayout {
  readonly type: ArrowType;
  readonly length: number;
  readonly nullCount: number;
  readonly buffers: readonly Region[];
  readonly children: readonly ArrayLayout[];
}

/** Buffers of an array, its validity included, where that is not two. */
const BUFFER_COUNTS: Partial<Record<TypeName, number>> = {
  Null: 0,
  RunEndEncoded: 0,
  Struct: 1,
  FixedSizeList: 1,
  Union: 1,
  Binary: 3,
  Utf8: 3,
  LargeBinary: 3,
  LargeUtf8: 3,
  ListView: 3,
  LargeListView: 3,
};

const MISMATCH = 'a batch does not match the schema';

/** Shares a batch's nodes and buffers out among its columns. */
export function layOut(batch: StoredBatch, types: readonly ArrowType[]): ArrayLayout[] {
  let nodes = 0;
  let buffers = 0;
  let views = 0;
  const layOutArray = (type: ArrowType): ArrayLayout => {
    const name = nameOf(type);
    const length = batch.nodes[nodes++];
    const nullCount = batch.nodes[nodes++];
    let count = BUFFER_COUNTS[name] ?? 2;
    if (name === 'Union' && type.mode === 1) count++;
    if (name === 'Utf8View' || name === 'BinaryView') {
      expect(batch.variadicCounts[views] >= 0, MISMATCH);
      count += batch.variadicCounts[views++];
    }
    expect(length >= 0 && buffers + 2 * count <= batch.buffers.length, MISMATCH);
    const own: Region[] = [];
    while (own.length < count) {
      const offset = batch.buffers[buffers++];
      const size = batch.buffers[buffers++];
      expect(offset >= 0 && size >= 0 && offset + size <= batch.body.length, 'a buffer lies outside its batch');
      own.push({ offset, length: size });
    }
    const children = (type.children ?? []).map((child) => layOutArray(child.type));
    return { type, length, nullCount, buffers: own, children };
  };
  const columns = types.map(layOutArray);
  expect(nodes === batch.nodes.length && buffers === batch.buffers.length, MISMATCH);
  for (const column of columns) expect(column.length === batch.length, 'its row counts disagree');
  return columns;
}

/** The buffers that are not empty, of an array and those below it. */
export function regionsOf({ buffers, children }: ArrayLayout): Region[] {
  return [...buffers.filter((buffer) => buffer.length > 0), ...children.flatMap(regionsOf)];
}
