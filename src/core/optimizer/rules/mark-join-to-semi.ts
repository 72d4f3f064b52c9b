import { and, conjunctsOf } from '../../plan/build.js';
import { type ExprNodeDesc, FALSE, isCall, TRUE } from '../../plan/expr.js';
import { filter } from '../../plan/plan.js';
import { extend } from '../../plan/traverse.js';
import { isNeverNull, notNullColumns } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/**
 * A mark is TRUE exactly for the rows that a semi join keeps. It is FALSE for those of an anti join only if the test is
 * never NULL: `1 NOT IN (SELECT NULL)` keeps no row, though nothing matches.
 */
export const MarkJoinToSemi = defineRule({
  name: 'MarkJoinToSemi',
  description: 'Turns IN and EXISTS in a filter into a semi join, and their negations into an anti join.',
  pattern: ['filter', 'join'],
  onMatch([{ predicate }, join]) {
    const { mark } = join;
    if (!mark) return undefined;
    const isMark = (term: ExprNodeDesc): boolean => term.key === mark.column.key;
    const notNull = { has: (id: number) => notNullColumns(join.left).has(id) || notNullColumns(join.right).has(id) };
    const terms = conjunctsOf(predicate);
    const used = terms.find(
      (term) => isMark(term) || (isCall(term, 'not') && isMark(term.args[0]) && isNeverNull(mark.test, notNull)),
    );
    if (!used) return undefined;
    const type = isMark(used) ? 'semi' : 'anti';
    const known = { column: mark.column, expr: type === 'semi' ? TRUE : FALSE };
    const joined = extend({ ...join, type, mark: undefined, condition: and([join.condition, mark.test]) }, [known]);
    return filter(
      joined,
      terms.filter((term) => term !== used),
    );
  },
});
