import { type Instance, KernelModule } from '../../core/kernels/module.js';
import { instantiateInJavaScript, WASM_BASE64 } from './generated/json.js';

/** The exports of kernels/json.ts, which describes them. */
interface JsonExports {
  readJson(
    text: number,
    from: number,
    tape: number,
    first: number,
    room: number,
    maxDepth: number,
    syntax: number,
  ): number;
  countLineFeeds(start: number, end: number): number;
}

export type Kernels<Region extends string> = Instance<JsonExports, Region>;

const kernels = new KernelModule<JsonExports>(WASM_BASE64, instantiateInJavaScript);
export const newKernels = kernels.newKernels;
export const lazyKernels = kernels.lazyKernels;
