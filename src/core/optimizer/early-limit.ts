import type { Plan, SortKey, SortLimitDesc } from '../plan/plan.js';
import type { Estimator } from './stats/estimator.js';

/**
 * The input cut to the rows that could still make the cut above, or as it is if that would shed none. The copy takes no
 * offset, which the original will apply, and so must fetch the skipped rows too.
 */
export function limitEarly(sort: SortLimitDesc, input: Plan, keys: readonly SortKey[], estimator: Estimator): Plan {
  const fetch = sort.offset + sort.fetch;
  const sheds = fetch > 0 && fetch < estimator.rows(input) && keys.every(({ expr }) => expr.kind === 'column');
  return sheds ? { kind: 'sortLimit', input, keys, offset: 0, fetch, advisory: true } : input;
}
