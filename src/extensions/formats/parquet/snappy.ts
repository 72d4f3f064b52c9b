import { expect } from '../columnar/decoding.js';
import { lazyKernels, newKernels } from '../io/kernels.js';
import { ByteReader } from './byte-reader.js';

const DAMAGED = 'its Snappy data is damaged';
/** A larger page gets an instance of its own, which the collector frees. */
const USUAL_BYTES = 16 << 20;
/** Kernels that are compiled to JavaScript have signed addresses. */
const MAX_BYTES = 2 ** 31 - 2 ** 20;

const usualKernels = lazyKernels({ input: USUAL_BYTES, output: USUAL_BYTES });

/** Snappy is most of the time it takes to read a typical file, and hyparquet's decoder copies a byte at a time. */
export function decodeSnappy(compressed: Uint8Array, output: Uint8Array): void {
  const header = new ByteReader(compressed);
  expect(header.varint() === output.length, DAMAGED);
  const input = header.rest();
  expect(input.length + output.length <= MAX_BYTES, 'a Snappy page is too large');
  const isUsual = Math.max(input.length, output.length) <= USUAL_BYTES;
  const { run, bytes, addresses } = isUsual
    ? usualKernels()
    : newKernels({ input: input.length, output: output.length });
  const outputEnd = addresses.output + output.length;
  bytes.set(input, addresses.input);
  expect(run.expandSnappy(addresses.input, addresses.input + input.length, addresses.output, outputEnd) !== 0, DAMAGED);
  output.set(bytes.subarray(addresses.output, outputEnd));
}
