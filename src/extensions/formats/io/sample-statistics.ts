import { type ColumnStatistics, SAMPLE_SIZE } from '../../../core/catalog/table-provider.js';
import { SkepError } from '../../../core/common/errors.js';
import type { Work } from '../../../core/common/work.js';
import { isIntegral } from '../../../core/types/sql-type.js';
import { Hasher } from '../../../core/vector/hash.js';
import { allRows, nonNullRows } from '../../../core/vector/selection.js';
import type { FlatVector } from '../../../core/vector/vector.js';
import { type NumberRange, zoneMapOf } from '../../../core/vector/zone-map.js';

/** Neighbouring rows are cheap to read together, so a sample is a few stretches of them. */
const STRETCHES = 16;

export interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** Evenly spaced stretches of `total` items in all, from the first item to the last. */
export function stretchesOf(count: number, total = SAMPLE_SIZE, stretches = STRETCHES): Stretch[] {
  if (count <= total) return [{ from: 0, to: count }];
  const length = Math.floor(total / stretches);
  return Array.from({ length: stretches }, (_, index) => {
    const from = Math.floor((index * (count - length)) / (stretches - 1));
    return { from, to: from + length };
  });
}

/** The work's result, unless it has to wait or fails: planning cannot wait, and a fault is for the scan to report. */
export function ifReady<Result>(work: Work<Result>): Result | undefined {
  try {
    for (let step = work.next(); ; step = work.next()) {
      if (step.done) return step.value;
      if (!step.value) continue;
      work.return(undefined as never);
      return undefined;
    }
  } catch (error) {
    if (error instanceof SkepError) return undefined;
    throw error;
  }
}

export interface ColumnSample {
  readonly values: FlatVector;
  readonly size: number;
}

/** Haas and Stokes's Duj1. Equal neighbours count once, as they are no sign that a sorted column has few values. */
function estimateDistinct({ values, size }: ColumnSample, rowCount: number): number {
  const present = nonNullRows(values.nulls, allRows(size), new Int32Array(size));
  const hashes = new Hasher().hash([values], present, new Int32Array(size));
  const runsByHash = new Map<number, number>();
  let runs = 0;
  for (let k = 0; k < present.length; k++) {
    const hash = hashes[present[k]];
    if (k > 0 && hash === hashes[present[k - 1]]) continue;
    runsByHash.set(hash, (runsByHash.get(hash) ?? 0) + 1);
    runs++;
  }
  if (runs === 0) return 0;
  let singles = 0;
  for (const count of runsByHash.values()) if (count === 1) singles++;
  // A change from one stretch to the next says nothing of how long runs are.
  const allRuns = runs + Math.max(0, runs - STRETCHES) * Math.max(0, (rowCount - size) / (size - STRETCHES));
  return Math.round((runs * runsByHash.size) / (runs - singles + (singles * runs) / allRuns));
}

/** One column's statistics, from the rows of `stretchesOf`. The sample is taken when a figure is first needed. */
export class SampleStatistics implements ColumnStatistics {
  private known: ColumnStatistics | undefined;

  constructor(
    private readonly rowCount: number,
    private readonly takeSample: () => ColumnSample | undefined,
  ) {}

  get nullCount(): number | undefined {
    return this.figures().nullCount;
  }

  get range(): NumberRange | undefined {
    return this.figures().range;
  }

  get distinct(): number | undefined {
    return this.figures().distinct;
  }

  get width(): number | undefined {
    return this.figures().width;
  }

  get sample(): FlatVector | undefined {
    return this.figures().sample;
  }

  get sampleSize(): number | undefined {
    return this.figures().sampleSize;
  }

  private figures(): ColumnStatistics {
    this.known ??= this.measure(this.takeSample());
    return this.known;
  }

  private measure(sample: ColumnSample | undefined): ColumnStatistics {
    if (!sample || sample.size === 0) return {};
    const { values, size } = sample;
    const { nullCount, range } = zoneMapOf(values, size);
    const possible = range && isIntegral(values.type) ? range.max - range.min + 1 : Number.POSITIVE_INFINITY;
    return {
      nullCount: Math.round((nullCount / size) * this.rowCount),
      range,
      distinct: Math.max(1, Math.min(estimateDistinct(sample, this.rowCount), possible)),
      width: values.kind === 'text' ? Int32Array.BYTES_PER_ELEMENT + values.bytes.length / size : undefined,
      sample: values,
      sampleSize: size,
    };
  }
}
