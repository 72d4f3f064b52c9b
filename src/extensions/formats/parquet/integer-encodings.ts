import { readZigZagBigInt } from 'hyparquet/src/thrift.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { expect } from '../columnar/decoding.js';
import type { ByteReader } from './byte-reader.js';
import { kernelsWith } from './page-kernels.js';

const MALFORMED = 'a page holds malformed values';

/** The `width` bits, at most 32, that start `shift` bits into byte `at`. */
function bitsAt(view: DataView, at: number, shift: number, width: number): number {
  let value = 0;
  for (let held = -shift, next = at; held < width; held += 8, next++) {
    const byte = view.getUint8(next);
    value |= held < 0 ? byte >> -held : byte << held;
  }
  return width === 32 ? value : value & ~(-1 << width);
}

/** From this many values on, one call into the platform fills faster than a loop. */
const LONG_RUN = 64;

/** Fills `values` from Parquet's mixture of runs and bit-packed groups, and says whether none is above `maximum`. */
export function readHybrid(reader: ByteReader, width: number, maximum: number, values: Int32Array): boolean {
  expect(width <= 32, MALFORMED);
  if (width === 0) {
    values.fill(0);
    return maximum >= 0;
  }
  const input = reader.rest();
  const { run, words, addresses: at } = kernelsWith(input, values.byteLength);
  const largest = run.expandHybrid(at.input, at.input + input.length, width, at.output, values.length);
  expect(largest >= 0, MALFORMED);
  values.set(words.subarray(at.output / 4, at.output / 4 + values.length));
  return largest <= maximum || values.length === 0;
}

/** Fills slots `from` to `to` with values of up to eight bits. The result is negative if one is above `maximum`. */
function unpackLevels(
  { bytes, offset }: ByteReader,
  width: number,
  maximum: number,
  levels: Uint8Array,
  from: number,
  to: number,
) {
  const mask = (1 << width) - 1;
  let signs = 0;
  for (let i = from, at = offset, bits = 0, held = 0; i < to; i++) {
    if (held < width) {
      bits |= bytes[at++] << held;
      held += 8;
    }
    levels[i] = bits & mask;
    signs |= maximum - (bits & mask);
    bits >>= width;
    held -= width;
  }
  return signs;
}

/** `readHybrid` for definition and repetition levels, which take a byte each. */
export function readLevels(reader: ByteReader, maximum: number, levels: Uint8Array): boolean {
  const width = 32 - Math.clz32(maximum);
  let signs = 0;
  for (let filled = 0; filled < levels.length; ) {
    const header = reader.varint();
    const isPacked = (header & 1) === 1;
    const end = Math.min(levels.length, filled + (header >>> 1) * (isPacked ? 8 : 1));
    if (isPacked) {
      signs |= unpackLevels(reader, width, maximum, levels, filled, end);
      reader.offset += ((end - filled) * width + 7) >>> 3;
      expect(reader.offset <= reader.bytes.length, MALFORMED);
    } else {
      const level = reader.byte();
      if (end - filled >= LONG_RUN) levels.fill(level, filled, end);
      else for (let i = filled; i < end; i++) levels[i] = level;
      if (end > filled) signs |= maximum - level;
    }
    filled = end;
  }
  return signs >= 0;
}

/** Whether such a mixture opens with a run of at least `count` copies of a value below 256. */
export function isOneRun(reader: ByteReader, value: number, count: number): boolean {
  const header = reader.varint();
  return (header & 1) === 0 && header >>> 1 >= count && reader.byte() === value;
}

/** Not by `BigInt.asIntN`, with which the optimizing compiler of Node 20 aborts the process here. */
function wordsOf(value: bigint): [low: number, high: number] {
  return [Number(value & 0xffffffffn), Number((value >> 32n) & 0xffffffffn) | 0];
}

/** Reads DELTA_BINARY_PACKED integers of one or two words each. The sums wrap, as the format asks. */
export function readDeltas(reader: ByteReader, count: number, stride: number, memory: Allocator): Int32Array {
  const blockSize = reader.varint();
  const miniblocks = reader.varint();
  const miniblockSize = blockSize / miniblocks;
  expect(reader.varint() === count && miniblockSize > 0 && miniblockSize % 8 === 0, MALFORMED);
  const { view } = reader;
  const words = memory.allocate(Int32Array, count * stride);
  let [low, high] = wordsOf(readZigZagBigInt(reader));
  if (count > 0) words.set([low, high].slice(0, stride));

  for (let filled = 1; filled < count; ) {
    const [stepLow, stepHigh] = wordsOf(readZigZagBigInt(reader));
    for (const width of reader.take(miniblocks)) {
      if (filled === count) break;
      expect(width <= 64, MALFORMED);
      const end = Math.min(count, filled + miniblockSize);
      for (let at = reader.offset, shift = 0; filled < end; filled++) {
        const sum = low + stepLow + (bitsAt(view, at, shift, Math.min(width, 32)) >>> 0);
        low = sum >>> 0;
        words[filled * stride] = low;
        if (stride === 2) {
          const extra = width > 32 ? bitsAt(view, at + 4, shift, width - 32) : 0;
          high = (high + stepHigh + extra + (sum - low) / 2 ** 32) | 0;
          words[filled * 2 + 1] = high;
        }
        shift += width;
        at += shift >> 3;
        shift &= 7;
      }
      reader.offset += (miniblockSize / 8) * width;
    }
  }
  return words;
}
