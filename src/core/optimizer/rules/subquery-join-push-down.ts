import { type ExprNodeDesc, readsAny } from '../../plan/expr.js';
import type { JoinDesc, Plan } from '../../plan/plan.js';
import { outputIds } from '../../plan/traverse.js';
import { flattenRegion, isRegion } from '../joins/graph.js';
import { defineRule } from '../rule.js';

/** The run of inner joins with one input replaced. */
function replaceInput(region: Plan, input: Plan, replacement: Plan): Plan {
  if (region === input) return replacement;
  if (!isRegion(region)) return region;
  if (region.kind === 'select') return replaceInput(region.input, input, replacement);
  const { left, right } = region as JoinDesc;
  return {
    ...(region as JoinDesc),
    left: replaceInput(left, input, replacement),
    right: replaceInput(right, input, replacement),
  };
}

/** The one input of the run that the term reads. */
function soleInput(region: Plan, term: ExprNodeDesc): Plan | undefined {
  const read = flattenRegion(region).inputs.filter((input) => readsAny(term, outputIds(input)));
  return read.length === 1 && term.deterministic && !term.canFail ? read[0] : undefined;
}

/**
 * A semi join is a filter on the one table that it reads, and commutes with inner joins as every filter does. It moves
 * only if its right input is the smaller: otherwise it is cheaper after the other joins have thinned the rows.
 */
export const SubqueryJoinPushDown = defineRule({
  name: 'SubqueryJoinPushDown',
  description: 'Applies a subquery to the one table that it filters, before the joins.',
  pattern: ['join', 'any'],
  onMatch([top, input], { estimator }) {
    const target = top.type === 'semi' && isRegion(input) ? soleInput(input, top.condition) : undefined;
    const pays = target && estimator.rows(top.right) < estimator.rows(target);
    return pays ? replaceInput(input, target, { ...top, left: target }) : undefined;
  },
});
