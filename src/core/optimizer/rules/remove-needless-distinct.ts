import { select } from '../../plan/plan.js';
import { uniqueKeys } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** Rows that differ in a proven key are distinct already. A key that the statistics only suggest would not do. */
export const RemoveNeedlessDistinct = defineRule({
  name: 'RemoveNeedlessDistinct',
  description: 'Removes a DISTINCT over rows that have a unique key.',
  pattern: ['groupBy'],
  matches: ([{ input, keys, calls, grouping }]) =>
    calls.length === 0 &&
    keys.length > 0 &&
    !grouping &&
    uniqueKeys(input).some((unique) =>
      unique.every((id) => keys.some(({ expr }) => expr.kind === 'column' && expr.id === id)),
    ),
  onMatch: ([{ input, keys }]) => select(input, keys),
});
