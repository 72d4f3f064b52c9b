import type { Stream } from '../../common/work.js';
import type { SortReducerDesc } from '../../physical/pipeline.js';
import type { Batch } from '../../vector/batch.js';
import { batchOf } from '../../vector/batch.js';
import { VectorScratch } from '../../vector/gather.js';
import { allRows } from '../../vector/selection.js';
import { sortRows } from '../../vector/sort.js';
import type { StoredVector } from '../../vector/stored.js';
import { gatherSize, gatherStored } from '../../vector/stored.js';
import type { OperatorContext } from '../evaluators/factory.js';

/** Gives the rows in order, from the offset on and up to the limit. */
export function* sortedBatches(
  { keys, width, offset, fetch }: SortReducerDesc,
  columns: readonly StoredVector[],
  size: number,
  { memory, batchSize }: OperatorContext,
): Stream<Batch> {
  const sorted = yield* sortRows(
    keys.map(({ position }) => columns[position]),
    keys,
    size,
    memory,
  );
  const order = sorted.subarray(offset, offset + fetch);
  const scratch = new VectorScratch(memory);
  const step = gatherSize(columns, batchSize);
  for (let from = 0; from < order.length; from += step) {
    const indices = order.subarray(from, from + step);
    const rows = allRows(indices.length);
    const gathered = columns
      .slice(0, width)
      .map((column, position) => gatherStored(column, indices, rows, scratch.field(position)));
    yield batchOf(gathered, indices.length, rows);
  }
}
