import { type Plan, select } from '../../plan/plan.js';
import { inputsOf, mapInputs } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';

/** A scan in the step of a recursion runs many times. */
function countScans(plan: Plan, cte: number): number {
  if (plan.kind === 'cteScan') return plan.cte === cte ? 1 : 0;
  if (plan.kind === 'recursion') return countScans(plan.anchor.plan, cte) + 2 * countScans(plan.step.plan, cte);
  return inputsOf(plan).reduce((count, input) => count + countScans(input, cte), 0);
}

/**
 * A CTE that is read once is computed once either way. In place, it streams and takes filters from above, and a LIMIT
 * can stop a recursion that has no end of its own.
 */
export const InlineCte = defineRule({
  name: 'InlineCte',
  description: 'Puts a CTE that is read only once in the place where it is read.',
  required: true,
  pattern: ['with'],
  matches: ([{ body, cte }]) => countScans(body, cte) <= 1,
  onMatch([{ cte, definition, body }]) {
    const inline = (plan: Plan): Plan =>
      plan.kind === 'cteScan' && plan.cte === cte ? select(definition, plan.assignments) : mapInputs(plan, inline);
    return inline(body);
  },
});
