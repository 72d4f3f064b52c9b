import type { InputFile } from '../../../core/catalog/file-format.js';
import type { Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { viewOf } from '../../../core/vector/utf8.js';
import { type Codec, decompressed, ZSTD } from '../columnar/codec.js';
import { bytesAt, expect } from '../columnar/decoding.js';
import { decodeLz4Frame, LZ4_MAX_RATIO } from '../columnar/lz4.js';
import { readExactly } from '../columnar/table.js';
import type { ArrowArray, Dictionary } from './decode.js';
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
    const node = batch.nodes[nodes++];
    let count = BUFFER_COUNTS[name] ?? 2;
    if (name === 'Union' && type.mode === 1) count++;
    if (name === 'Utf8View' || name === 'BinaryView') {
      expect(batch.variadicCounts[views] >= 0, MISMATCH);
      count += batch.variadicCounts[views++];
    }
    expect(node && node.length >= 0 && buffers + count <= batch.buffers.length, MISMATCH);
    buffers += count;
    const own = batch.buffers.slice(buffers - count, buffers);
    for (const { offset, length } of own) {
      expect(offset >= 0 && length >= 0 && offset + length <= batch.body.length, 'a buffer lies outside its batch');
    }
    return { ...node, type, buffers: own, children: (type.children ?? []).map((child) => layOutArray(child.type)) };
  };
  const columns = types.map(layOutArray);
  expect(nodes === batch.nodes.length && buffers === batch.buffers.length, MISMATCH);
  for (const column of columns) expect(column.length === batch.length, 'its row counts disagree');
  return columns;
}

/** By their numbers in the format. */
const CODECS: readonly Codec[] = [{ maxRatio: LZ4_MAX_RATIO, decode: decodeLz4Frame }, ZSTD];
const NOT_COMPRESSED = -1;

/** In a compressed batch, each buffer that is not empty starts with its plain length. */
function plainBytes(stored: Uint8Array, compression: number | undefined, memory: Allocator): Uint8Array {
  if (compression === undefined || stored.length === 0) return stored;
  expect(CODECS[compression], 'its compression is of an unknown kind');
  const length = Number(viewOf(stored).getBigInt64(0, true));
  const payload = stored.subarray(8);
  return length === NOT_COMPRESSED ? payload : decompressed(CODECS[compression], payload, length, memory);
}

function regionsOf({ buffers, children }: ArrayLayout): Region[] {
  return [...buffers.filter((buffer) => buffer.length > 0), ...children.flatMap(regionsOf)];
}

/** Reads one column's buffers, in one piece, and nothing of the other columns. */
export function* readArray(
  file: InputFile,
  batch: StoredBatch,
  column: ArrayLayout,
  dictionaries: ReadonlyMap<number, Dictionary>,
  memory: Allocator,
): Work<ArrowArray> {
  const regions = regionsOf(column);
  const end = regions.reduce((most, { offset, length }) => Math.max(most, offset + length), 0);
  const start = regions.reduce((least, { offset }) => Math.min(least, offset), end);
  const bytes = yield* readExactly(file, batch.body.offset + start, end - start, memory);
  const bufferAt = ({ offset, length }: Region) =>
    plainBytes(bytesAt(bytes, length === 0 ? 0 : offset - start, length), batch.compression, memory);

  const arrayOf = ({
    type,
    length,
    nullCount,
    buffers: [validity, ...buffers],
    children,
  }: ArrayLayout): ArrowArray => ({
    type,
    length,
    validity: validity && nullCount !== 0 ? bufferAt(validity) : null,
    bitOffset: 0,
    buffers: buffers.map(bufferAt),
    children: children.map(arrayOf),
    dictionary: type.id === undefined ? undefined : dictionaries.get(type.id),
  });
  return arrayOf(column);
}
