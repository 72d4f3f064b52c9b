import { substitute } from '../../plan/expr.js';
import { mapExpressions } from '../../plan/traverse.js';
import { constantColumns } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** Above `WHERE x = 5`, x is 5. That does not hold for a DOUBLE: `x = 0` also keeps -0.0, which prints differently. */
export const ProjectFilterPullUpConstants = defineRule({
  name: 'ProjectFilterPullUpConstants',
  description: 'Replaces a column in a select by the constant that the filter beneath fixes it to.',
  pattern: ['select', 'filter'],
  matches: ([, filter]) => filter.predicate.deterministic,
  onMatch([select, filter]) {
    const constants = constantColumns(filter);
    return mapExpressions(select, (expr) => substitute(expr, constants));
  },
});
