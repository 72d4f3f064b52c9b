import { Decompress } from 'fzstd';
import type { Stream, Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { ByteReader, concatBytes } from './bytes.js';
import { damaged } from './errors.js';
import { XxHash64 } from './xxhash.js';

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const BLOCK_HEADER_BYTES = 3;
const CHECKSUM_BYTES = 4;
const RUN_LENGTH_BLOCK = 1;

function littleEndian(bytes: Uint8Array): number {
  return bytes.reduceRight((value, byte) => value * 256 + byte, 0);
}

function isSkippable(magic: number): boolean {
  return magic >>> 4 === SKIPPABLE_MAGIC;
}

export function isZstd(head: Uint8Array): boolean {
  const magic = littleEndian(head.subarray(0, 4));
  return magic === FRAME_MAGIC || isSkippable(magic);
}

interface FrameHeader {
  readonly bytes: Uint8Array;
  readonly windowSize: number;
  readonly contentSize: number | undefined;
  readonly hasChecksum: boolean;
}

/**
 * Walks the frames of RFC 8878 and hands the decoder one block at a time. Left to itself, the decoder allocates whatever
 * window a header asks for, expands all of its input at once, and ignores sizes and checksums.
 */
class FrameReader {
  constructor(
    private readonly input: ByteReader,
    private readonly name: string,
    private readonly memory: Allocator,
  ) {}

  *frames(): Stream<Uint8Array> {
    while (yield* this.input.hasMore()) {
      const magic = yield* this.take(4);
      if (isSkippable(littleEndian(magic))) {
        yield* this.take(littleEndian(yield* this.take(4)));
        continue;
      }
      if (littleEndian(magic) !== FRAME_MAGIC) throw this.damaged('a frame has no header');
      const header = yield* this.header(magic);
      this.memory.reserve(header.windowSize);
      yield* this.content(header);
      this.memory.release(header.windowSize);
    }
  }

  private *header(magic: Uint8Array): Work<FrameHeader> {
    const descriptor = yield* this.take(1);
    const [flags] = descriptor;
    const singleSegment = (flags & 0x20) !== 0;
    const window = yield* this.take(singleSegment ? 0 : 1);
    const dictionary = yield* this.take([0, 1, 2, 4][flags & 3]);
    if (littleEndian(dictionary) !== 0) throw this.damaged('it needs a dictionary');
    const size = yield* this.take([singleSegment ? 1 : 0, 2, 4, 8][flags >> 6]);
    const contentSize = littleEndian(size) + (size.length === 2 ? 256 : 0);
    return {
      bytes: concatBytes([magic, descriptor, window, dictionary, size]),
      windowSize: singleSegment ? contentSize : 2 ** (10 + (window[0] >> 3)) * (1 + (window[0] & 7) / 8),
      contentSize: size.length > 0 ? contentSize : undefined,
      hasChecksum: (flags & 4) !== 0,
    };
  }

  private *content({ bytes, contentSize, hasChecksum }: FrameHeader): Stream<Uint8Array> {
    const decoded: Uint8Array[] = [];
    const decoder = new Decompress((block) => decoded.push(block));
    const hash = new XxHash64();
    let size = 0;
    let trailer = yield* this.take(BLOCK_HEADER_BYTES);
    let pending = [bytes, trailer];
    for (let last = false; !last; pending = []) {
      const blockHeader = littleEndian(trailer);
      last = (blockHeader & 1) !== 0;
      const body = yield* this.take(((blockHeader >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : blockHeader >> 3);
      // What follows a block goes in with it: the decoder keeps hold of any input that ends between two blocks.
      trailer = yield* this.take(last ? Number(hasChecksum) * CHECKSUM_BYTES : BLOCK_HEADER_BYTES);
      try {
        decoder.push(concatBytes([...pending, body, trailer]), last);
      } catch (cause) {
        throw this.damaged(cause);
      }
      for (const block of decoded.splice(0)) {
        if (hasChecksum) hash.update(block);
        size += block.length;
        yield block;
      }
    }
    if (size !== (contentSize ?? size)) throw this.damaged('a frame has the wrong size');
    if (hasChecksum && hash.lowerHalf() !== littleEndian(trailer)) throw this.damaged('the checksum does not match');
  }

  private *take(length: number): Work<Uint8Array> {
    const bytes = yield* this.input.take(length);
    if (bytes.length < length) throw this.damaged('it ends too soon');
    return bytes;
  }

  private damaged(cause: unknown): Error {
    return damaged(this.name, 'Zstandard', cause);
  }
}

export function* unzstd(compressed: Stream<Uint8Array>, name: string, parent: Allocator): Stream<Uint8Array> {
  const input = new ByteReader(compressed);
  const memory = parent.child(`the decompression of '${name}'`);
  try {
    yield* new FrameReader(input, name, memory).frames();
  } finally {
    input.close();
    memory.close();
  }
}
