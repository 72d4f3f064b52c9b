import type { Plan } from '../../plan/plan.js';
import { mapInputs, outputOf } from '../../plan/traverse.js';
import { compareStrings } from '../../types/value.js';
import { flattenRegion, isRegion, JoinGraph } from '../joins/graph.js';
import { bestJoinOrder } from '../joins/search.js';
import { defineRule } from '../rule.js';
import type { Estimator } from '../stats/estimator.js';

/** An order that owes nothing to the FROM clause, so that ties in cost fall the same way however that is written. */
function largestFirst(inputs: readonly Plan[], estimator: Estimator): Plan[] {
  const aliasOf = (input: Plan): string => outputOf(input)[0]?.table ?? '';
  return inputs.toSorted(
    (left, right) => estimator.rows(right) - estimator.rows(left) || compareStrings(aliasOf(left), aliasOf(right)),
  );
}

/** Inner joins commute and associate, and a condition holds wherever it is tested, once its columns are there. */
export const JoinReorder = defineRule({
  name: 'JoinReorder',
  description: 'Chooses the cheapest order for a run of inner joins.',
  pattern: ['root'],
  onMatch([root], { estimator }) {
    const visit = (plan: Plan): Plan => {
      estimator.notice(plan);
      const region = plan.kind === 'join' && isRegion(plan) ? flattenRegion(plan) : undefined;
      if (!region || region.inputs.length <= 2) return mapInputs(plan, visit);
      const graph = new JoinGraph(largestFirst(region.inputs.map(visit), estimator), region.terms, estimator);
      return graph.toPlan(bestJoinOrder(graph));
    };
    return visit(root);
  },
});
