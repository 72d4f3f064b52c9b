import { type ExprNodeDesc, substitute } from '../../plan/expr.js';
import type { Comparison } from '../../plan/join-keys.js';
import { definitionsOf, type Plan } from '../../plan/plan.js';
import type { Estimator } from './estimator.js';

const FEW_MATCHES = 64;
/** On a smaller table, either plan is done about as soon as its values are counted. */
const MIN_COUNTED_ROWS = 1000;

function isRare(plan: Plan, key: ExprNodeDesc, estimator: Estimator): boolean {
  if (key.kind !== 'column') return false;
  if (plan.kind === 'filter') return isRare(plan.input, key, estimator);
  if (plan.kind === 'select') return isRare(plan.input, substitute(key, definitionsOf(plan.assignments)), estimator);
  if (plan.kind !== 'scan' || plan.table.rowCount <= MIN_COUNTED_ROWS) return false;
  const { maxFrequency = Number.POSITIVE_INFINITY } = estimator.statistics(plan, key.id);
  return maxFrequency <= FEW_MATCHES;
}

/**
 * Whether every left row is certain to share its keys with only a few right rows. A hash join then takes linear time, and
 * less than the plans that are safe under skew. An average would not do: one large group is enough to make it quadratic.
 */
export function hasFewMatches(right: Plan, comparisons: readonly Comparison[], estimator: Estimator): boolean {
  return comparisons.some((comparison) => comparison.operator === '=' && isRare(right, comparison.right, estimator));
}
