import { defineRule } from '../rule.js';

/** An early copy that keeps more than this share of its input costs more than it saves. */
const MAX_KEPT_SHARE = 0.5;

/** An early copy of a limit only saves work, as the original still stands above it. The user's own limits are never touched. */
export const SortRemove = defineRule({
  name: 'SortRemove',
  description: 'Removes an early copy of a LIMIT that would shed too few rows.',
  pattern: ['sortLimit'],
  matches: ([sort], { estimator }) =>
    sort.advisory === true && sort.fetch > estimator.rows(sort.input) * MAX_KEPT_SHARE,
  onMatch: ([sort]) => sort.input,
});
