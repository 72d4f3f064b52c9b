import { Failure } from '../../../core/common/errors.js';
import type { Kernel } from '../../../core/functions/definition.js';
import type { Batch } from '../../../core/vector/batch.js';
import { narrowed, type Selection } from '../../../core/vector/selection.js';
import { viewOf } from '../../../core/vector/utf8.js';
import type { TextVector } from '../../../core/vector/vector.js';
import { bytePredicate } from './byte-kernel.js';
import type { LikePattern } from './like.js';
import { MAX_PART_LENGTH, MAX_PARTS, rowsHaving } from './part-search.js';

/** A store here keeps the reads of `prefetchTexts` from being optimized away. */
const prefetched = new Uint8Array(1);

/** A search branches on each byte, so it would wait for scattered rows one by one. These reads are under way together. */
function prefetchTexts({ bytes, starts, ends }: TextVector, rows: Selection): void {
  let sum = 0;
  for (let k = 0; k < rows.length; k++) {
    const start = starts[rows[k]];
    const end = ends[rows[k]];
    if (start < end) sum ^= bytes[start] ^ bytes[end - 1];
  }
  prefetched[0] = sum;
}

function totalLength(parts: readonly Uint8Array[]): number {
  return parts.reduce((total, { length }) => total + length, 0);
}

/** A function that gives the rows which match the pattern. */
export function likeSelector(pattern: LikePattern): (text: TextVector, rows: Selection, out: Int32Array) => Selection {
  // Only a text that has the starts of the inner segments, in order, can match.
  const parts = pattern.inner
    .map(({ literalStart }) => literalStart.subarray(0, MAX_PART_LENGTH))
    .filter(({ length }) => length > 0)
    .slice(0, MAX_PARTS);
  const asksNoMore = totalLength(parts) === totalLength(pattern.pieces);
  return (text, rows, out) => {
    const { bytes, starts, ends } = text;
    const found = parts.length > 0 ? rowsHaving(text, rows, parts) : undefined;
    if (found && asksNoMore) {
      out.set(found);
      return narrowed(rows, out, found.length);
    }
    if (!found && pattern.inner.length > 0) prefetchTexts(text, rows);
    const candidates = found ?? rows;
    const words = viewOf(bytes);
    let count = 0;
    for (let k = 0; k < candidates.length; k++) {
      const row = candidates[k];
      if (pattern.matches(bytes, words, starts[row], ends[row])) out[count++] = row;
    }
    return narrowed(rows, out, count);
  };
}

/** Matches a column against a constant pattern, after `prepare`, if given, has had its turn at the column. */
export function matchKernel(
  compile: (pattern: string, escapeCharacter: string) => LikePattern | Failure,
  prepare?: (text: TextVector, args: Batch) => TextVector,
): Kernel {
  return bytePredicate((source: string, escapeCharacter = '') => {
    const pattern = compile(source, escapeCharacter);
    if (pattern instanceof Failure) return undefined;
    const select = likeSelector(pattern);
    return (text, args, out) => select(prepare?.(text, args) ?? text, args.rows, out);
  });
}
