import { copyBytes, viewOf } from '../../../core/vector/utf8.js';
import { bytesAt, expect } from './decoding.js';

const DAMAGED = 'its LZ4 data is damaged';
const FRAME_MAGIC = 0x184d2204;
const MIN_MATCH = 4;

/** No LZ4 data grows more than this many times. */
export const LZ4_MAX_RATIO = 255;

/** Decodes one block at `start`, and gives the offset after it. Matches may reach back into earlier blocks. */
export function decodeLz4Block(input: Uint8Array, output: Uint8Array, start: number): number {
  let read = 0;
  let written = start;
  while (read < input.length) {
    const token = input[read++];
    let literals = token >> 4;
    for (let more = literals === 15; more && read < input.length; more = input[read++] === 255) literals += input[read];
    expect(read + literals <= input.length && written + literals <= output.length, DAMAGED);
    written = copyBytes(input, read, read + literals, output, written);
    read += literals;
    if (read === input.length) break;

    const distance = input[read] | (input[read + 1] << 8);
    read += 2;
    let length = token & 15;
    for (let more = length === 15; more && read < input.length; more = input[read++] === 255) length += input[read];
    const end = written + length + MIN_MATCH;
    expect(read <= input.length && distance > 0 && distance <= written && end <= output.length, DAMAGED);
    // A match may overlap its own output, so it is copied a byte at a time.
    for (; written < end; written++) output[written] = output[written - distance];
  }
  return written;
}

const PRIMES = [0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f, 0x165667b1].map((prime) => prime | 0);

function rotate(value: number, bits: number): number {
  return (value << bits) | (value >>> (32 - bits));
}

/** xxHash32 with a seed of zero, the checksum of the frame format. */
function checksum(bytes: Uint8Array): number {
  const [p1, p2, p3, p4, p5] = PRIMES;
  const view = viewOf(bytes);
  let at = 0;
  let hash = p5;
  if (bytes.length >= 16) {
    const lanes = Int32Array.of(p1 + p2, p2, 0, -p1);
    for (const end = bytes.length & ~15; at < end; at += 4) {
      const lane = (at >> 2) & 3;
      lanes[lane] = Math.imul(rotate((lanes[lane] + Math.imul(view.getInt32(at, true), p2)) | 0, 13), p1);
    }
    hash = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
  }
  hash += bytes.length;
  for (; at + 4 <= bytes.length; at += 4)
    hash = Math.imul(rotate(hash + Math.imul(view.getInt32(at, true), p3), 17), p4);
  for (; at < bytes.length; at++) hash = Math.imul(rotate(hash + Math.imul(bytes[at], p5), 11), p1);
  hash = Math.imul(hash ^ (hash >>> 15), p2);
  hash = Math.imul(hash ^ (hash >>> 13), p3);
  return hash ^ (hash >>> 16);
}

const HAS_CONTENT_CHECKSUM = 4;
const HAS_CONTENT_SIZE = 8;
const HAS_BLOCK_CHECKSUMS = 16;

/** Decodes one frame, which must fill `output` exactly. */
export function decodeLz4Frame(input: Uint8Array, output: Uint8Array): void {
  const view = viewOf(input);
  const flags = input[4];
  // The mask covers the version, which is 1, and the flag for an outside dictionary.
  expect(view.getUint32(0, true) === FRAME_MAGIC && (flags & 0xc1) === 0x40, DAMAGED);
  let read = flags & HAS_CONTENT_SIZE ? 15 : 7;
  let written = 0;
  for (let header = view.getInt32(read, true); header !== 0; header = view.getInt32(read, true)) {
    const block = bytesAt(input, read + 4, header & 0x7fffffff);
    read += 4 + block.length;
    if (flags & HAS_BLOCK_CHECKSUMS) {
      expect(view.getInt32(read, true) === checksum(block), DAMAGED);
      read += 4;
    }
    const isStored = header < 0;
    written = isStored ? copyBytes(block, 0, block.length, output, written) : decodeLz4Block(block, output, written);
  }
  expect(written === output.length, DAMAGED);
  if (flags & HAS_CONTENT_CHECKSUM) expect(view.getInt32(read + 4, true) === checksum(output), DAMAGED);
}
