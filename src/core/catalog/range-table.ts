import { SkepError } from '../common/errors.js';
import type { Stream, Work } from '../common/work.js';
import { ready } from '../common/work.js';
import type { ColumnSchema } from '../plan/plan.js';
import { addExact, type Exact, MAX_SAFE, multiplyExact } from '../types/exact.js';
import { BIGINT } from '../types/sql-type.js';
import { CHUNK_SIZE, type Chunk } from '../vector/batch.js';
import { vectorOf } from '../vector/builder.js';
import { laneFor, numericVector, type Vector } from '../vector/vector.js';
import type { ColumnStatistics, ScanRequest, SplitReader, Splits, TableProvider } from './table-provider.js';

/** `range` and `generate_series` over integers, made a chunk at a time. */
export class RangeTable implements TableProvider {
  readonly columns: readonly ColumnSchema[];
  readonly rowCount: number;
  private readonly series: Series;

  constructor(
    readonly name: string,
    readonly start: Exact,
    stop: Exact,
    readonly step: Exact,
    includesStop: boolean,
  ) {
    if (step === 0) throw new SkepError('ARGUMENT', `The step of ${name} cannot be zero.`);
    const direction = step > 0 ? 1n : -1n;
    const span = (BigInt(stop) - BigInt(start)) * direction - (includesStop ? 0n : 1n);
    this.rowCount = span < 0n ? 0 : Number(span / (BigInt(step) * direction)) + 1;
    this.series = {
      start,
      step,
      count: this.rowCount,
      bound: Math.max(Math.abs(Number(start)), Math.abs(Number(stop))),
    };
    this.columns = [{ name, type: BIGINT, notNull: true }];
  }

  readonly statistics = (): ColumnStatistics => {
    const [first, last] = [0, this.rowCount - 1].map((index) => Number(this.start) + index * Number(this.step));
    return {
      nullCount: 0,
      distinct: this.rowCount,
      maxFrequency: 1,
      range: { min: Math.min(first, last), max: Math.max(first, last) },
    };
  };

  boundOf(): number {
    return this.series.bound;
  }

  *scan({ columns }: ScanRequest): Stream<Chunk> {
    const reader = seriesReader({ ...this.series, width: columns.length });
    for (let split = 0; split * CHUNK_SIZE < this.rowCount; split++) yield* reader.read(split);
  }

  splits({ columns }: ScanRequest): Work<Splits> {
    const data = { ...this.series, width: columns.length };
    const count = Math.ceil(this.rowCount / CHUNK_SIZE);
    // Splits are counted in 32 bits.
    return ready({
      count,
      open: () => ready(seriesReader(data)),
      remote: count < 2 ** 30 ? { reader: 'range', data } : undefined,
    });
  }
}

interface Series {
  readonly start: Exact;
  readonly step: Exact;
  readonly count: number;
  readonly bound: number;
}

function valuesOf({ start, step, bound }: Series, from: number, size: number): Vector {
  const valueAt = (index: number): Exact => addExact(start, multiplyExact(step, index));
  if (2 * bound > MAX_SAFE)
    return vectorOf(
      BIGINT,
      Array.from({ length: size }, (_, row) => valueAt(from + row)),
    );
  const [first, stride] = [Number(valueAt(from)), Number(step)];
  const values = laneFor(BIGINT, bound) === 'int32' ? new Int32Array(size) : new Float64Array(size);
  for (let row = 0; row < size; row++) values[row] = first + row * stride;
  return numericVector(BIGINT, values, null, bound);
}

/** Each split is one chunk, with `width` columns: the one that there is, or none. */
export function seriesReader(series: Series & { readonly width: number }): SplitReader {
  return {
    *read(split) {
      const size = Math.min(CHUNK_SIZE, series.count - split * CHUNK_SIZE);
      yield { columns: series.width === 0 ? [] : [valuesOf(series, split * CHUNK_SIZE, size)], size };
    },
  };
}
