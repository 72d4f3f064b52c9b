import type { Stream } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { ByteReader } from '../io/bytes.js';
import { ZstdDecoder } from './zstd-decoder.js';

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const MAX_HEADER_BYTES = 18;
const SINGLE_SEGMENT = 0x20;

/** The decoder refuses a larger window, as the zstd command does by default. */
const MAX_WINDOW_LOG = 27;
const MAX_WINDOW = 2 ** MAX_WINDOW_LOG;

/** A frame that is valid, but may refer further back than the decoder can. */
export class WindowTooLarge extends Error {
  override readonly message = 'a Zstandard frame of over 128 MiB has a window of over 128 MiB';
}

function littleEndian(bytes: Uint8Array): number {
  return bytes.reduceRight((value, byte) => value * 256 + byte, 0);
}

export function isZstd(head: Uint8Array): boolean {
  const magic = littleEndian(head.subarray(0, 4));
  return magic === FRAME_MAGIC || magic >>> 4 === SKIPPABLE_MAGIC;
}

/** The window that a frame header asks for (RFC 8878, 3.1.1.1), which the decoder allocates without asking. */
function windowSize(header: Uint8Array): number {
  if (littleEndian(header.subarray(0, 4)) !== FRAME_MAGIC || header.length < 6) return 0;
  const [flags, descriptor] = header.subarray(4);
  if (!(flags & SINGLE_SEGMENT)) return 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
  const contentSize = header.subarray(5 + [0, 1, 2, 4][flags & 3]).subarray(0, 1 << (flags >> 6));
  return littleEndian(contentSize) + (contentSize.length === 2 ? 256 : 0);
}

function* decodeFrame(input: ByteReader, decoder: ZstdDecoder, memory: Allocator): Stream<Uint8Array> {
  const header = yield* input.peek(MAX_HEADER_BYTES);
  const window = windowSize(header);
  const reserved = Math.min(window, MAX_WINDOW);
  memory.reserve(reserved);
  if (window > MAX_WINDOW) {
    if (header[4] & SINGLE_SEGMENT) throw new WindowTooLarge();
    // `zstd --long=30` on a pipe declares its whole window, however short the data. A smaller one serves up to its size.
    decoder.decode(Uint8Array.of(...(yield* input.take(6)).subarray(0, 5), (MAX_WINDOW_LOG - 10) << 3));
  }
  for (let size = 0, isFrameEnd = false; !isFrameEnd; ) {
    const step = decoder.decode(yield* input.peek(1));
    if (step.bytesRead === 0 && step.output.length === 0 && !step.isFrameEnd) throw new Error('it ends too soon');
    yield* input.take(step.bytesRead);
    size += step.output.length;
    if (window > MAX_WINDOW && size > MAX_WINDOW) throw new WindowTooLarge();
    isFrameEnd = step.isFrameEnd;
    yield step.output.length > 0 ? step.output : undefined;
  }
  memory.release(reserved);
}

/** Decompresses any number of frames. Each block is valid only until the next is asked for. */
export function* unzstd(compressed: Stream<Uint8Array>, memory: Allocator): Stream<Uint8Array> {
  const input = new ByteReader(compressed);
  const decoder = ZstdDecoder.open();
  try {
    while (yield* input.hasMore()) yield* decodeFrame(input, decoder, memory);
  } finally {
    input.close();
    decoder.close();
  }
}
