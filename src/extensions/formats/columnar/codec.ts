import { decompress } from 'fzstd';
import type { Allocator } from '../../../core/memory/allocator.js';
import { expect } from './decoding.js';

export interface Codec {
  /** No data in this format grows more than this many times, which limits what a header can ask for. */
  readonly maxRatio: number;
  /** Fills `output` exactly, or throws. */
  decode(input: Uint8Array, output: Uint8Array): void;
}

export function decompressed(codec: Codec, input: Uint8Array, length: number, memory: Allocator): Uint8Array {
  expect(length >= 0 && length <= input.length * codec.maxRatio, 'a compressed buffer has an impossible length');
  const output = memory.allocate(Uint8Array, length);
  if (length > 0) codec.decode(input, output);
  return output;
}

export const ZSTD: Codec = {
  // The four bytes of a run-length block give up to 128 KiB.
  maxRatio: 32_768,
  decode(input, output) {
    // The library hands back another array when it meets a second frame, and then has overwritten the first.
    // fzstd compares its target with a number. That would print all its bytes as text, at more cost than the decoding.
    const target = Object.assign(output.subarray(), { valueOf: () => 0 });
    expect(decompress(input, target) === target, 'a ZSTD buffer does not hold exactly one frame');
  },
};
