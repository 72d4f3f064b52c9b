import type { Plan } from '../../plan/plan.js';
import { expressionsOf, mapInputs, showsRight } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';

function unsorted(plan: Plan): Plan {
  if (plan.kind === 'sortLimit' && plan.offset === 0 && !Number.isFinite(plan.fetch)) return plan.input;
  const isRowByRow = plan.kind === 'select' || plan.kind === 'filter';
  // A call that is not deterministic may count the rows, and so see their order.
  return isRowByRow && expressionsOf(plan).every((expr) => expr.deterministic) ? mapInputs(plan, unsorted) : plan;
}

/** An order is lost on another sort, on an aggregation that does not depend on it, and on a test for existence. */
export const RemoveNeedlessSort = defineRule({
  name: 'RemoveNeedlessSort',
  description: "Removes a subquery's ORDER BY where nothing can see the order.",
  pattern: ['any'],
  onMatch([plan]) {
    if (plan.kind === 'join' && !showsRight(plan))
      return mapInputs(plan, (input) => (input === plan.right ? unsorted(input) : input));
    const aggregatesAnyOrder =
      plan.kind === 'groupBy' && plan.calls.length > 0 && plan.calls.every((call) => !call.fn.orderMatters);
    return aggregatesAnyOrder || (plan.kind === 'sortLimit' && plan.keys.length > 0)
      ? mapInputs(plan, unsorted)
      : undefined;
  },
});
