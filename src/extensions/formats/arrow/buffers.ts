import type { InputFile } from '../../../core/catalog/file-format.js';
import type { FieldPath } from '../../../core/catalog/table-provider.js';
import { complete, type Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { viewOf } from '../../../core/vector/utf8.js';
import { type Codec, decompressed, ZSTD } from '../columnar/codec.js';
import { expect, TOO_SHORT } from '../columnar/decoding.js';
import { decodeLz4Frame, LZ4_MAX_RATIO } from '../columnar/lz4.js';
import { readExactly } from '../columnar/table.js';
import { type ArrowArray, type ArrowBuffer, bufferOf, type Dictionary } from './array.js';
import { type ArrayLayout, regionsOf } from './batch.js';
import type { StoredBatch } from './messages.js';
import type { Region } from './metadata.js';
import { NULL_ARROW_TYPE, nameOf } from './types.js';

/** By their numbers in the format. */
const CODECS: readonly Codec[] = [{ maxRatio: LZ4_MAX_RATIO, decode: decodeLz4Frame }, ZSTD];
const NOT_COMPRESSED = -1;

/** In a compressed batch, each buffer that is not empty starts with its plain length. */
function plainBytes(stored: Uint8Array, compression: number, memory: Allocator): Uint8Array {
  if (stored.length === 0) return stored;
  expect(CODECS[compression], 'its compression is of an unknown kind');
  const length = Number(viewOf(stored).getBigInt64(0, true));
  const payload = stored.subarray(8);
  return length === NOT_COMPRESSED ? payload : decompressed(CODECS[compression], payload, length, memory);
}

function expandedOnDemand(stored: ArrowBuffer, compression: number, memory: Allocator): ArrowBuffer {
  let plain: ArrowBuffer | undefined;
  return {
    size: stored.size,
    read(offset, length) {
      plain ??= bufferOf(plainBytes(stored.read(0), compression, memory));
      return plain.read(offset, length);
    },
  };
}

/** The layout with Null arrays in place of the struct fields that are on none of the paths. */
export function withOnly(layout: ArrayLayout, paths: readonly FieldPath[] | undefined): ArrayLayout {
  if (!paths || nameOf(layout.type) !== 'Struct' || paths.some((path) => path.length === 0)) return layout;
  const children = layout.children.map((child, index) => {
    const below = paths.filter((path) => path[0] === index).map((path) => path.slice(1));
    return below.length > 0 ? withOnly(child, below) : { ...child, type: NULL_ARROW_TYPE, buffers: [], children: [] };
  });
  return { ...layout, children };
}

/** The part of the file that was last read for a buffer. */
interface Block {
  bytes: Uint8Array;
  start: number;
  end: number;
}

/** Gives one column's arrays, batch after batch. Where the file allows, their buffers are read only on demand. */
export class ColumnBuffers {
  bytesRead = 0;
  /** One for each buffer, used again for the next batch. */
  private readonly blocks: Block[] = [];

  /** A read takes at least `readAhead` bytes, if its buffer has them. */
  constructor(
    private readonly file: InputFile,
    private readonly memory: Allocator,
    private readonly readAhead: number,
  ) {}

  /** The array is good until the next call. What lasts only as long comes from `memory`. */
  *arrayOf(
    { body, compression }: StoredBatch,
    layout: ArrayLayout,
    dictionaries: ReadonlyMap<number, Dictionary>,
    memory: Allocator,
  ): Work<ArrowArray> {
    const stored = this.file.readInto ? this.onDemand(body) : yield* this.inOnePiece(body, layout, memory);
    const plain = (region: Region) =>
      compression === undefined ? stored(region) : expandedOnDemand(stored(region), compression, memory);
    const arrayOf = ({ type, length, nullCount, buffers: [validity, ...rest], children }: ArrayLayout): ArrowArray => ({
      type,
      length,
      validity: validity && nullCount !== 0 ? plain(validity) : null,
      bitOffset: 0,
      buffers: rest.map(plain),
      children: children.map(arrayOf),
      dictionary: type.id === undefined ? undefined : dictionaries.get(type.id),
    });
    return arrayOf(layout);
  }

  private *inOnePiece(body: Region, layout: ArrayLayout, memory: Allocator): Work<(region: Region) => ArrowBuffer> {
    const regions = regionsOf(layout);
    const end = regions.reduce((most, { offset, length }) => Math.max(most, offset + length), 0);
    const start = regions.reduce((least, { offset }) => Math.min(least, offset), end);
    const bytes = yield* readExactly(this.file, body.offset + start, end - start, memory);
    this.bytesRead += bytes.length;
    return ({ offset, length }) => bufferOf(bytes.subarray(offset - start, offset - start + length));
  }

  private onDemand(body: Region): (region: Region) => ArrowBuffer {
    let count = 0;
    return ({ offset: inBody, length: size }) => {
      this.blocks[count] ??= { bytes: new Uint8Array(0), start: 0, end: 0 };
      const block = this.blocks[count++];
      const read = (offset: number, length = size - offset) => {
        expect(offset >= 0 && length >= 0 && offset + length <= size, TOO_SHORT);
        if (length === 0) return new Uint8Array(0);
        const start = body.offset + inBody + offset;
        if (start < block.start || start + length > block.end) {
          this.fill(block, start, Math.min(size - offset, Math.max(length, this.readAhead)));
        }
        return block.bytes.subarray(start - block.start, start - block.start + length);
      };
      return { size, read };
    };
  }

  private fill(block: Block, start: number, length: number): void {
    block.end = block.start;
    block.bytes = this.memory.grow(block.bytes, length);
    complete(this.file.readInto?.(block.bytes.subarray(0, length), start) as Work);
    block.start = start;
    block.end = start + length;
    this.bytesRead += length;
  }
}
