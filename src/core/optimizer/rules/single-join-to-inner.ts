import { isConstant } from '../../plan/expr.js';
import { isExactlyOneRow } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** With exactly one right row and no condition, every left row has one match. As an inner join it can be reordered. */
export const SingleJoinToInner = defineRule({
  name: 'SingleJoinToInner',
  description: 'Joins a scalar subquery that always gives one row like any other table.',
  pattern: ['join'],
  matches: ([{ type, dependent, condition, right }]) =>
    type === 'single' && !dependent && isConstant(condition, true) && isExactlyOneRow(right),
  onMatch: ([join]) => ({ ...join, type: 'inner' }),
});
