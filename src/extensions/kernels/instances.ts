import { type Instance, KernelModule } from '../../core/kernels/module.js';
import { instantiateInJavaScript, WASM_BASE64 } from './generated/kernels.js';

/** Parses `count` cells, given by their offsets from `text`, to doubles. */
export type CellKernel = (
  text: number,
  starts: number,
  ends: number,
  values: number,
  count: number,
  ...options: number[]
) => void;

/** The exports of kernels/index.ts, which describes them. Arrays are passed as addresses in the kernels' memory. */
export interface KernelExports {
  searchRows(
    start: number,
    end: number,
    list: number,
    width: number,
    delimiter: number,
    quote: number,
    takesQuotes: number,
  ): number;
  numberRows(
    list: number,
    width: number,
    rows: number,
    lines: number,
    firstLine: number,
    headerStart: number,
    headerLength: number,
    comment: number,
    delimiter: number,
  ): number;
  locateCells(
    list: number,
    width: number,
    column: number,
    rows: number,
    quote: number,
    shift: number,
    starts: number,
    ends: number,
  ): void;
  readonly readNumbers: CellKernel;
  readonly readDates: CellKernel;
  readonly readTimes: CellKernel;
  readonly readTimestamps: CellKernel;
  expandHybrid(inputStart: number, inputEnd: number, width: number, output: number, count: number): number;
  expandSnappy(inputStart: number, inputEnd: number, outputStart: number, outputEnd: number): number;
}

export type Kernels<Region extends string> = Instance<KernelExports, Region>;

const kernels = new KernelModule<KernelExports>(WASM_BASE64, instantiateInJavaScript);
export const newKernels = kernels.newKernels;
export const lazyKernels = kernels.lazyKernels;
