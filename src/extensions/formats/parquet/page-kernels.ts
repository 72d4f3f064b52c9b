import { type Kernels, lazyKernels, newKernels } from '../../kernels/instances.js';
import { expect } from '../columnar/decoding.js';

/** A larger page gets an instance of its own, which the collector frees. */
const USUAL_BYTES = 16 << 20;
/** Kernels that are compiled to JavaScript have signed addresses. */
const MAX_BYTES = 2 ** 31 - 2 ** 20;

const usualKernels = lazyKernels({ input: USUAL_BYTES, output: USUAL_BYTES });

/** Kernels that hold a copy of the input, and room for the output after it. */
export function kernelsWith(input: Uint8Array, outputBytes: number): Kernels<'input' | 'output'> {
  expect(input.length + outputBytes <= MAX_BYTES, 'a page is too large to decode');
  const isUsual = Math.max(input.length, outputBytes) <= USUAL_BYTES;
  const kernels = isUsual ? usualKernels() : newKernels({ input: input.length, output: outputBytes });
  kernels.bytes.set(input, kernels.addresses.input);
  return kernels;
}
