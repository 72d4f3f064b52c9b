import { conjunctsOf } from '../../plan/build.js';
import { constant, isCall } from '../../plan/expr.js';
import { filter } from '../../plan/plan.js';
import { extend, outputIds, outputOf } from '../../plan/traverse.js';
import { forcedNotNull, notNullColumns } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/**
 * A right column that is never NULL in a match is NULL exactly in the unmatched rows. Any other would not do: in
 * `pet LEFT JOIN visit ON … WHERE fee IS NULL`, a visit may have no fee.
 */
export const LeftJoinToAnti = defineRule({
  name: 'LeftJoinToAnti',
  description: 'Turns a LEFT JOIN whose matches an IS NULL drops into an anti join.',
  pattern: ['filter', 'join'],
  matches: ([, join]) => join.type === 'left',
  onMatch([{ predicate }, join]) {
    const isSetByMatch = (id: number): boolean =>
      outputIds(join.right).has(id) &&
      (notNullColumns(join.right).has(id) || forcedNotNull(join.condition).includes(id));
    const terms = conjunctsOf(predicate);
    const test = terms.find(
      (term) => isCall(term, 'is null') && term.args[0].kind === 'column' && isSetByMatch(term.args[0].id),
    );
    if (!test) return undefined;
    const nulls = outputOf(join.right).map((column) => ({ column, expr: constant(column.type, null) }));
    return filter(
      extend({ ...join, type: 'anti' }, nulls),
      terms.filter((term) => term !== test),
    );
  },
});
