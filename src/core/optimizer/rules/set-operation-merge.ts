import type { Branch, SetOperationDesc } from '../../plan/plan.js';
import { defineRule } from '../rule.js';

function branchesOf(outer: SetOperationDesc, branch: Branch): readonly Branch[] {
  const { plan, columns } = branch;
  const isSame = plan.kind === 'setOperation' && plan.operator === outer.operator && plan.all === outer.all;
  const passesAll =
    isSame && columns.length === plan.columns.length && columns.every(({ id }, index) => id === plan.columns[index].id);
  return passesAll ? plan.branches : [branch];
}

/** UNION and INTERSECT are associative. EXCEPT is not. */
export const SetOperationMerge = defineRule({
  name: 'SetOperationMerge',
  description: 'Merges nested UNIONs, or nested INTERSECTs, into one.',
  pattern: ['setOperation'],
  matches: ([plan]) =>
    plan.operator !== 'except' && plan.branches.some((branch) => branchesOf(plan, branch)[0] !== branch),
  onMatch: ([plan]) => ({ ...plan, branches: plan.branches.flatMap((branch) => branchesOf(plan, branch)) }),
});
