import { defineRule } from '../rule.js';

/** A range of rows within a range of rows is one range. An upper node that sorts would choose other rows. */
export const SortMerge = defineRule({
  name: 'SortMerge',
  description: 'Merges a LIMIT into the sort or limit beneath it.',
  pattern: ['sortLimit', 'sortLimit'],
  matches: ([upper]) => upper.keys.length === 0,
  onMatch: ([upper, lower]) => ({
    ...lower,
    offset: lower.offset + upper.offset,
    fetch: Math.max(0, Math.min(upper.fetch, lower.fetch - upper.offset)),
    advisory: upper.advisory && lower.advisory,
  }),
});
