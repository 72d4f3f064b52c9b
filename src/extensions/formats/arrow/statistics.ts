import type { InputFile } from '../../../core/catalog/file-format.js';
import { type ColumnStatistics, SAMPLE_SIZE } from '../../../core/catalog/table-provider.js';
import { drain, type Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { isText } from '../../../core/types/sql-type.js';
import { ColumnBuilder } from '../../../core/vector/builder.js';
import type { Vector } from '../../../core/vector/vector.js';
import { reading } from '../columnar/decoding.js';
import { type ColumnSample, ifReady, SampleStatistics, stretchesOf } from '../io/sample-statistics.js';
import { layOut, regionsOf } from './batch.js';
import type { StoredBatch } from './messages.js';
import { ArrowScan, type RowRange, type ScanPlan } from './scan.js';
import { nameOf } from './types.js';

/** The time to read and check a stored byte, in the units of `costOf`. */
const PLAIN_BYTE_COST = 0.3;
const COMPRESSED_BYTE_COST = 5;
/** A column is not sampled if that would read more. */
const MAX_SAMPLE_BYTES = 1 << 22;

/** The rows to sample. A compressed buffer expands only as a whole, so of such a file they are at its two ends. */
function sampledRanges(batches: readonly StoredBatch[], rowCount: number, isCompressed: boolean): RowRange[] {
  const stretches = isCompressed ? stretchesOf(rowCount, SAMPLE_SIZE, 2) : stretchesOf(rowCount);
  let first = 0;
  return batches.flatMap(({ length, dictionary }, batch) => {
    if (dictionary) return [];
    const start = first;
    first += length;
    return stretches
      .filter(({ from, to }) => length > 0 && from < first && to > start)
      .map(({ from, to }) => ({ batch, from: Math.max(0, from - start), to: Math.min(length, to - start) }));
  });
}

function* sampleOf(file: InputFile, plan: ScanPlan, parent: Allocator): Work<ColumnSample> {
  const memory = parent.child();
  const builder = new ColumnBuilder(plan.wanted[0].type, parent);
  const scan = new ArrowScan(file, plan, { canMatch: () => true, memory, warn() {}, progress() {} });
  try {
    for (const split of plan.splits.keys()) {
      yield* drain(scan.read(split), ({ load, rows }) => builder.append(load?.(0, rows) as Vector, rows));
    }
    return { values: builder.finish(), size: builder.length };
  } finally {
    memory.close();
  }
}

function* storedBytes({ stored, wanted }: ScanPlan, batch: StoredBatch): Work<number> {
  yield;
  return regionsOf(layOut(batch, stored)[wanted[0].position]).reduce((sum, { length }) => sum + length, 0);
}

/** The statistics of the plan's one column. Arrow's metadata has none, so they come from a sample. */
export function arrowStatistics(
  file: InputFile,
  plan: ScanPlan,
  rowCount: number,
  memory: Allocator,
): ColumnStatistics {
  const batch = plan.batches.find(({ length, dictionary }) => length > 0 && !dictionary);
  const bytes = batch && ifReady(reading(file.name, 'Arrow', storedBytes(plan, batch)));
  if (!batch || bytes === undefined) return {};
  const [{ position, type }] = plan.wanted;
  const isCompressed = batch.compression !== undefined;
  const rowBytes = bytes / batch.length;
  // A file without a location is not read by ranges, or not without waiting.
  const isCheap = file.location && (isCompressed ? bytes : rowBytes * SAMPLE_SIZE) <= MAX_SAMPLE_BYTES;
  const takeSample = () => {
    const splits = sampledRanges(plan.batches, rowCount, isCompressed);
    return ifReady(sampleOf(file, { ...plan, splits, readAhead: 0 }, memory));
  };
  return Object.assign(isCheap ? new SampleStatistics(rowCount, takeSample) : {}, {
    isDictionary: nameOf(plan.stored[position]) === 'Dictionary' && isText(type),
    decodeCost: rowBytes * (isCompressed ? COMPRESSED_BYTE_COST : PLAIN_BYTE_COST),
  });
}
