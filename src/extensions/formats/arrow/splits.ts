import type { StoredBatch } from './messages.js';
import type { RowRange } from './scan.js';

/** A record batch of more rows is cut, so that threads can share it. */
const SPLIT_ROWS = 1 << 17;
/** A batch's length comes from the file, and may be absurd. */
const MAX_SPLITS_PER_BATCH = 1024;

/** A split for each record batch, or several. A compressed one stays whole, as its buffers expand only as a whole. */
export function splitsOf(batches: readonly StoredBatch[], canSeek: boolean): RowRange[] {
  return batches.flatMap(({ length, dictionary, compression }, batch) => {
    if (dictionary) return [];
    const isCut = canSeek && compression === undefined && length > SPLIT_ROWS;
    if (!isCut) return [{ batch, from: 0, to: length }];
    const step = SPLIT_ROWS * Math.ceil(length / SPLIT_ROWS / MAX_SPLITS_PER_BATCH);
    return Array.from({ length: Math.ceil(length / step) }, (_, index) => {
      return { batch, from: index * step, to: Math.min(length, (index + 1) * step) };
    });
  });
}
