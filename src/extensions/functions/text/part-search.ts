import { copyIn, KernelModule } from '../../../core/kernels/module.js';
import { type Selection, slotsFor } from '../../../core/vector/selection.js';
import type { TextVector } from '../../../core/vector/vector.js';
import { WASM_BASE64 } from '../../kernels/generated/search.js';
import { spanOf } from './byte-kernel.js';

/** The export of kernels/search.ts, which describes it. */
interface SearchExports {
  selectHaving(
    text: number,
    limit: number,
    starts: number,
    ends: number,
    rows: number,
    count: number,
    parts: number,
    partCount: number,
  ): number;
}

/** A part is compared in one step, which keeps the search linear. */
export const MAX_PART_LENGTH = 16;
export const MAX_PARTS = 8;
const PART_BYTES = 32;
/** Fewer rows do not pay for the copies. */
const MIN_ROWS = 64;
const MAX_ROWS = 1 << 16;
const MAX_TEXT_BYTES = 1 << 22;

const kernels = new KernelModule<SearchExports | undefined>(WASM_BASE64).lazyKernels({
  text: MAX_TEXT_BYTES,
  starts: 4 * MAX_ROWS,
  ends: 4 * MAX_ROWS,
  rows: 4 * MAX_ROWS,
  parts: PART_BYTES * MAX_PARTS,
});

/**
 * The rows whose text has the parts in order, found with SIMD in one pass over their bytes. Undefined where the rows are
 * few, scattered or very long, or there is no WebAssembly. The selection is good until the next call.
 */
export function rowsHaving(text: TextVector, rows: Selection, parts: readonly Uint8Array[]): Selection | undefined {
  const size = slotsFor(rows);
  const span = rows.length >= MIN_ROWS && size <= MAX_ROWS && spanOf(text, rows);
  if (!span || span[1] - span[0] > MAX_TEXT_BYTES) return undefined;
  const [from, to] = span;
  const instance = kernels();
  const { run, bytes, words, addresses } = instance;
  if (!run) return undefined;
  const base = copyIn(text.bytes.subarray(from, to), instance, addresses.text) - from;
  const starts = copyIn(text.starts.subarray(0, size), instance, addresses.starts);
  const ends = copyIn(text.ends.subarray(0, size), instance, addresses.ends);
  const list = copyIn(rows, instance, addresses.rows);
  for (const [index, part] of parts.entries()) {
    bytes.set(part, addresses.parts + index * PART_BYTES);
    bytes[addresses.parts + index * PART_BYTES + MAX_PART_LENGTH] = part.length;
  }
  const count = run.selectHaving(base, base + to, starts, ends, list, rows.length, addresses.parts, parts.length);
  return words.subarray(list / 4, list / 4 + count);
}
