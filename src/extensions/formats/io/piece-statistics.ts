import { type ColumnStatistics, SAMPLE_SIZE } from '../../../core/catalog/table-provider.js';
import { isIntegral, type SqlType } from '../../../core/types/sql-type.js';
import type { FlatVector } from '../../../core/vector/vector.js';
import type { NumberRange } from '../../../core/vector/zone-map.js';

/** A file of a set, or a row group of a file. */
export interface Piece {
  readonly rows: number;
  readonly statistics: ColumnStatistics;
}

/** The most pieces that are looked at. */
const MAX_PIECES = 32;

/** A few of the items, evenly spaced, with the first and the last. */
export function someOf<Item>(items: readonly Item[]): readonly Item[] {
  if (items.length <= MAX_PIECES) return items;
  return Array.from({ length: MAX_PIECES }, (_, k) => items[Math.round((k * (items.length - 1)) / (MAX_PIECES - 1))]);
}

/** The distinct values that `total` random draws give, if the first `draws` gave `distinct`. */
export function extrapolateDistinct(distinct: number, draws: number, total: number): number {
  if (distinct >= draws) return total;
  const seen = (domain: number, count: number) => -domain * Math.expm1(-count / domain);
  let [low, high] = [Math.max(1, distinct), draws * draws];
  while (high > low * 1.001) {
    const middle = Math.sqrt(low * high);
    if (seen(middle, draws) < distinct) low = middle;
    else high = middle;
  }
  return Math.max(distinct, Math.round(seen(low, total)));
}

/** A column's statistics from those of some of its pieces. Whatever means reading data is asked of only one. */
export class PieceStatistics implements ColumnStatistics {
  /** The same for every column, so that their samples have the same rows. */
  protected readonly typical: Piece;

  /** There must be a piece, and none may be empty. */
  constructor(
    private readonly type: SqlType,
    protected readonly rowCount: number,
    protected readonly pieces: readonly Piece[],
  ) {
    const largest = Math.max(...pieces.map(({ rows }) => rows));
    const large = pieces.filter(({ rows }) => 2 * rows >= largest);
    this.typical = large[(large.length - 1) >> 1];
  }

  get nullCount(): number | undefined {
    const nulls = this.pieces.reduce((sum, { statistics }) => sum + (statistics.nullCount ?? Number.NaN), 0);
    const rows = this.pieces.reduce((sum, piece) => sum + piece.rows, 0);
    return Number.isNaN(nulls) ? undefined : Math.ceil((nulls * this.rowCount) / rows);
  }

  get range(): NumberRange | undefined {
    const ranges = this.pieces.flatMap(({ statistics }) => statistics.range ?? []);
    if (ranges.length < this.pieces.length) return undefined;
    return { min: Math.min(...ranges.map(({ min }) => min)), max: Math.max(...ranges.map(({ max }) => max)) };
  }

  get distinct(): number | undefined {
    const { range } = this;
    const values = this.rowCount - (this.nullCount ?? 0);
    const span = range && isIntegral(this.type) ? range.max - range.min + 1 : values;
    const estimate = this.estimateDistinct(values);
    return estimate === undefined ? undefined : Math.max(1, Math.min(estimate, span, values));
  }

  get sample(): FlatVector | undefined {
    return this.isClustered() ? undefined : this.typical.statistics.sample;
  }

  get sampleSize(): number {
    return this.typical.statistics.sampleSize ?? Math.min(SAMPLE_SIZE, this.typical.rows);
  }

  get width(): number | undefined {
    return this.typical.statistics.width;
  }

  get isDictionary(): boolean | undefined {
    return this.typical.statistics.isDictionary;
  }

  get decodeCost(): number | undefined {
    return this.typical.statistics.decodeCost;
  }

  /** Among so many values that are not NULL. */
  protected estimateDistinct(values: number): number | undefined {
    const { distinct, nullCount = 0 } = this.typical.statistics;
    const draws = this.typical.rows - nullCount;
    if (distinct === undefined || draws <= 0) return undefined;
    if (draws >= values) return distinct;
    return this.isClustered() ? (distinct * values) / draws : extrapolateDistinct(distinct, draws, values);
  }

  /** Whether the pieces hold different parts of the range, so that none stands for the others. */
  protected isClustered(): boolean {
    const [whole, own] = [this.range, this.typical.statistics.range];
    return whole !== undefined && own !== undefined && own.max - own.min < 0.6 * (whole.max - whole.min);
  }
}
