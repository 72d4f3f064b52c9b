import { viewOf } from '../../../core/vector/utf8.js';
import { expect } from '../columnar/decoding.js';
import { ByteReader, copyWords, OVERRUN } from './byte-reader.js';
import { expandWithKernel, MIDDLE_COPY, NEAR_COPY, SHORT_LITERAL } from './snappy-kernel.js';

const DAMAGED = 'its Snappy data is damaged';
const LITERAL = 0;

/** Snappy is most of the time it takes to read a typical file, and hyparquet's decoder copies a byte at a time. */
export function decodeSnappy(input: Uint8Array, output: Uint8Array): void {
  const header = new ByteReader(input);
  expect(header.varint() === output.length, DAMAGED);
  const elements = header.rest();
  expect(expandWithKernel(elements, output) ?? expand(elements, output), DAMAGED);
}

/** Says whether the elements filled the output. */
function expand(input: Uint8Array, output: Uint8Array): boolean {
  const source = viewOf(input);
  const target = viewOf(output);
  const inputEnd = input.length;
  const outputEnd = output.length;
  let read = 0;
  let written = 0;
  while (read < inputEnd) {
    const tag = input[read++];
    const kind = tag & 3;
    let length = (tag >> 2) + 1;

    if (kind === LITERAL) {
      if (length > SHORT_LITERAL) {
        const lengthBytes = length - SHORT_LITERAL;
        length = 1;
        for (let k = 0; k < lengthBytes; k++) length = (length + (source.getUint8(read++) << (8 * k))) | 0;
      }
      expect(length > 0 && length <= inputEnd - read && length <= outputEnd - written, DAMAGED);
      if (length <= SHORT_LITERAL && read + length + OVERRUN <= inputEnd && written + length + OVERRUN <= outputEnd) {
        copyWords(source, read, target, written, length);
      } else {
        output.set(input.subarray(read, read + length), written);
      }
      read += length;
    } else {
      let distance: number;
      if (kind === NEAR_COPY) {
        length = ((tag >> 2) & 7) + 4;
        distance = ((tag >> 5) << 8) | source.getUint8(read);
      } else {
        distance = kind === MIDDLE_COPY ? source.getUint16(read, true) : source.getInt32(read, true);
      }
      read += 1 << (kind - 1);
      expect(distance > 0 && distance <= written && length <= outputEnd - written, DAMAGED);
      const from = written - distance;
      if (distance >= 4 && written + length + OVERRUN <= outputEnd) {
        copyWords(target, from, target, written, length);
      } else {
        for (let k = 0; k < length; k++) output[written + k] = output[from + k];
      }
    }
    written += length;
  }
  return written === outputEnd;
}
