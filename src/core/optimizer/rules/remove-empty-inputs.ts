import { conjunctsOf } from '../../plan/build.js';
import { type ExprNodeDesc, isConstant } from '../../plan/expr.js';
import type { Plan } from '../../plan/plan.js';
import { outputOf } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';

function isEmpty(plan: Plan): boolean {
  return plan.kind === 'values' && plan.rows.length === 0;
}

function isNeverTrue(predicate: ExprNodeDesc): boolean {
  return conjunctsOf(predicate).some((term) => isConstant(term, false) || isConstant(term, null));
}

function givesNothing(plan: Plan): boolean {
  switch (plan.kind) {
    case 'filter':
      return isEmpty(plan.input) || isNeverTrue(plan.predicate);
    case 'sortLimit':
      return isEmpty(plan.input) || plan.fetch === 0;
    case 'select':
    case 'window':
    case 'unnest':
      return isEmpty(plan.input);
    case 'groupBy':
      return isEmpty(plan.input) && plan.keys.length > 0 && !plan.grouping;
    case 'join': {
      const needsMatch = plan.type === 'inner' || plan.type === 'semi';
      if (plan.type === 'right' || plan.type === 'full')
        return isEmpty(plan.right) && (plan.type === 'right' || isEmpty(plan.left));
      return isEmpty(plan.left) || (needsMatch && (isEmpty(plan.right) || isNeverTrue(plan.condition)));
    }
    case 'setOperation': {
      const empty = plan.branches.map((branch) => isEmpty(branch.plan));
      return plan.operator === 'union'
        ? !empty.includes(false)
        : empty[0] || (plan.operator === 'intersect' && empty.includes(true));
    }
    default:
      return false;
  }
}

/** Most operators make no rows from none. An aggregation without keys makes one, and an outer join keeps a side. */
export const RemoveEmptyInputs = defineRule({
  name: 'RemoveEmptyInputs',
  description: 'Removes what can give no rows, and filters that keep all.',
  pattern: ['any'],
  onMatch([plan]) {
    if (givesNothing(plan)) return { kind: 'values', columns: outputOf(plan), rows: [] };
    if (plan.kind === 'filter' && isConstant(plan.predicate, true)) return plan.input;
    if (plan.kind !== 'setOperation' || !plan.branches.some((branch) => isEmpty(branch.plan))) return undefined;
    return { ...plan, branches: plan.branches.filter((branch) => !isEmpty(branch.plan)) };
  },
});
