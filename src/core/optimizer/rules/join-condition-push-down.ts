import { and, conjunctsOf, lenient } from '../../plan/build.js';
import { type ExprNodeDesc, readsAny } from '../../plan/expr.js';
import { filter, rejoin } from '../../plan/plan.js';
import { outputIds } from '../../plan/traverse.js';
import { dropsUnmatched, type Side } from '../implied-filters.js';
import { defineRule } from '../rule.js';

/**
 * A row that fails a term on its own columns matches nothing, so it can go early if unmatched rows go anyway. In
 * `a LEFT JOIN b ON a.x > 0` they do not. A term that can fail stays, and a lenient copy goes down.
 */
export const JoinConditionPushDown = defineRule({
  name: 'JoinConditionPushDown',
  description: "Moves the terms of a join's condition that read one input into that input.",
  pattern: ['join'],
  onMatch([join], { derived }) {
    const moved: Record<Side, ExprNodeDesc[]> = { left: [], right: [] };
    const leftIds = outputIds(join.left);
    const rightIds = outputIds(join.right);
    const kept = conjunctsOf(join.condition).filter((term) => {
      const goesLeft = dropsUnmatched(join, 'left') && !readsAny(term, rightIds);
      const goesRight = !goesLeft && dropsUnmatched(join, 'right') && !readsAny(term, leftIds);
      if (!term.deterministic || (!goesLeft && !goesRight)) return true;
      moved[goesLeft ? 'left' : 'right'].push(...(term.canFail ? derived.fresh('join copy', [lenient(term)]) : [term]));
      return term.canFail;
    });
    if (moved.left.length + moved.right.length === 0) return undefined;
    return rejoin(join, filter(join.left, moved.left), filter(join.right, moved.right), and(kept));
  },
});
