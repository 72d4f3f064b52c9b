import { typicalWidth } from '../../catalog/statistics.js';
import type { ColumnStatistics } from '../../catalog/table-provider.js';
import type { ColumnSchema } from '../../plan/plan.js';
import { isIntegral } from '../../types/sql-type.js';
import type { ValueEstimate } from './selectivity.js';

/** Too few rather than too many: a plan that expects one row and meets millions is the costly mistake. */
const ASSUMED_DISTINCT = 10;

/** A table column's values, from whichever statistics there are. */
export function scanEstimate({ type, notNull }: ColumnSchema, rows: number, known: ColumnStatistics): ValueEstimate {
  const { distinct, nullCount = notNull ? 0 : undefined, range, width = typicalWidth(type) } = known;
  const nullShare = nullCount === undefined ? undefined : Math.min(1, nullCount / rows);
  if (distinct !== undefined) {
    const count = Math.max(1, distinct);
    return { distinct: count, domain: count, nullShare, width, range };
  }
  const span = range && isIntegral(type) ? range.max - range.min + 1 : Number.POSITIVE_INFINITY;
  const most = Math.max(1, Math.min(rows - (nullCount ?? 0), type.id === 'BOOLEAN' ? 2 : span));
  // A range with no more values than there are rows is probably full.
  const assumed = span <= rows ? most : Math.min(most, ASSUMED_DISTINCT);
  return { distinct: most, domain: most, assumed, nullShare, width, range };
}
