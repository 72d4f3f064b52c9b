import { SkepError } from '../common/errors.js';
import type { Stream } from '../common/work.js';
import type { ColumnSchema } from '../plan/plan.js';
import { addExact, type Exact, MAX_SAFE, multiplyExact } from '../types/exact.js';
import { BIGINT } from '../types/sql-type.js';
import { CHUNK_SIZE, type Chunk } from '../vector/batch.js';
import { vectorOf } from '../vector/builder.js';
import { laneFor, numericVector, type Vector } from '../vector/vector.js';
import type { ColumnStatistics, ScanRequest, TableProvider } from './table-provider.js';

/** `range` and `generate_series` over integers, made a chunk at a time. */
export class RangeTable implements TableProvider {
  readonly columns: readonly ColumnSchema[];
  readonly rowCount: number;
  private readonly bound: number;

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
    this.bound = Math.max(Math.abs(Number(start)), Math.abs(Number(stop)));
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
    return this.bound;
  }

  *scan(request: ScanRequest): Stream<Chunk> {
    for (let from = 0; from < this.rowCount; from += CHUNK_SIZE) {
      const size = Math.min(CHUNK_SIZE, this.rowCount - from);
      yield { columns: request.columns.map(() => this.values(from, size)), size };
      request.progress((from + size) / this.rowCount);
    }
  }

  private values(from: number, size: number): Vector {
    const valueAt = (index: number): Exact => addExact(this.start, multiplyExact(this.step, index));
    if (2 * this.bound > MAX_SAFE)
      return vectorOf(
        BIGINT,
        Array.from({ length: size }, (_, row) => valueAt(from + row)),
      );
    const [first, step] = [Number(valueAt(from)), Number(this.step)];
    const values = laneFor(BIGINT, this.bound) === 'int32' ? new Int32Array(size) : new Float64Array(size);
    for (let row = 0; row < size; row++) values[row] = first + row * step;
    return numericVector(BIGINT, values, null, this.bound);
  }
}
