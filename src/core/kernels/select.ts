import { WASM_BASE64 } from './generated/select.js';
import { copyIn, KernelModule } from './module.js';

// The first term of a filter sees every row of a batch, and is quicker with SIMD though its input has to be copied.
// Each selection here gives the number of rows that it has kept in `out`, or undefined to leave them to a generated loop.

type SelectKernel = (values: number, count: number, out: number, ...test: number[]) => number;

/** The exports of kernels/select.ts, which describes them. */
type SelectExports = Readonly<Record<'selectInts' | 'selectDoubles' | 'selectLongs' | 'selectBytes', SelectKernel>>;

type Values = Uint8Array | Int32Array | Float64Array;

/** Fewer rows do not pay for the call. */
const MIN_ROWS = 256;
const MAX_ROWS = 1 << 16;

const kernels = new KernelModule<SelectExports | undefined>(WASM_BASE64).lazyKernels({
  values: 8 * MAX_ROWS,
  out: 4 * MAX_ROWS,
});

function suitsKernels(rows: Int32Array): boolean {
  return rows.length >= MIN_ROWS && rows.length <= MAX_ROWS && rows[rows.length - 1] === rows.length - 1;
}

function select(
  name: keyof SelectExports,
  values: Values,
  count: number,
  out: Int32Array,
  ...test: number[]
): number | undefined {
  const instance = kernels();
  const { run, words, addresses } = instance;
  if (!run) return undefined;
  const input = copyIn(values, instance, addresses.values);
  const kept = run[name](input, count, addresses.out, ...test);
  out.set(words.subarray(addresses.out / 4, addresses.out / 4 + kept));
  return kept;
}

/** Whether a comparison holds for a value that is below, equal to or within, and above what it is compared with. */
export type Holds = readonly [number, number, number];

export function bitsOf(holds: Holds): number {
  return holds[0] | (holds[1] << 1) | (holds[2] << 2);
}

export function areInts(values: Values, low: number, high: number): boolean {
  return values instanceof Int32Array && (low | 0) === low && (high | 0) === high;
}

export function selectByRange(
  values: Values,
  rows: Int32Array,
  out: Int32Array,
  low: number,
  high: number,
  holds: Holds,
): number | undefined {
  if (!suitsKernels(rows) || !(low <= high)) return undefined;
  const bits = bitsOf(holds);
  if (values instanceof Float64Array)
    return select('selectDoubles', values.subarray(0, rows.length), rows.length, out, low, high, bits);
  return areInts(values, low, high)
    ? select('selectInts', values.subarray(0, rows.length), rows.length, out, low, high, bits)
    : undefined;
}

/** Compares 64-bit integers with the first of `other`. Both are pairs of words. */
export function selectByLong(
  words: Int32Array,
  rows: Int32Array,
  out: Int32Array,
  other: Int32Array,
  holds: Holds,
): number | undefined {
  return suitsKernels(rows)
    ? select('selectLongs', words.subarray(0, 2 * rows.length), rows.length, out, other[0], other[1], bitsOf(holds))
    : undefined;
}

export function selectByByte(bytes: Uint8Array, rows: Int32Array, out: Int32Array, wanted: number): number | undefined {
  return suitsKernels(rows)
    ? select('selectBytes', bytes.subarray(0, rows.length), rows.length, out, wanted)
    : undefined;
}
