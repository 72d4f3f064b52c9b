import { expect } from '../columnar/decoding.js';
import { ByteReader } from './byte-reader.js';
import { kernelsWith } from './page-kernels.js';

const DAMAGED = 'its Snappy data is damaged';

/** Snappy is most of the time it takes to read a typical file, and hyparquet's decoder copies a byte at a time. */
export function decodeSnappy(compressed: Uint8Array, output: Uint8Array): void {
  const header = new ByteReader(compressed);
  expect(header.varint() === output.length, DAMAGED);
  const input = header.rest();
  const { run, bytes, addresses } = kernelsWith(input, output.length);
  const outputEnd = addresses.output + output.length;
  expect(run.expandSnappy(addresses.input, addresses.input + input.length, addresses.output, outputEnd) !== 0, DAMAGED);
  output.set(bytes.subarray(addresses.output, outputEnd));
}
