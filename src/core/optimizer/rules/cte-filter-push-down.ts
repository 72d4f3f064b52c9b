import { and, conjunctsOf, or } from '../../plan/build.js';
import { type ExprNodeDesc, substitute } from '../../plan/expr.js';
import { definitionsOf, filter, type Plan } from '../../plan/plan.js';
import { inputsOf, mapInputs, outputIds } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';

/** For each scan of the CTE, the terms of the filter right above it that read one column, restated on the definition. */
function filtersOfScans(plan: Plan, cte: number, above: readonly ExprNodeDesc[] = []): ExprNodeDesc[][] {
  if (plan.kind !== 'cteScan') {
    const terms = plan.kind === 'filter' ? conjunctsOf(plan.predicate) : [];
    return inputsOf(plan).flatMap((input) => filtersOfScans(input, cte, terms));
  }
  if (plan.cte !== cte) return [];
  const canMove = ({ deterministic, canFail, columns }: ExprNodeDesc): boolean =>
    deterministic && !canFail && columns.length === 1 && outputIds(plan).has(columns[0]);
  return [above.filter(canMove).map((term) => substitute(term, definitionsOf(plan.assignments)))];
}

/**
 * A row that every reader of a CTE drops need not be computed. If each reader tests some column, the OR of those tests
 * holds for every row that is wanted. One reader without a test needs them all.
 */
export const CteFilterPushDown = defineRule({
  name: 'CteFilterPushDown',
  description: 'Filters a CTE that is read several times by the OR of what its readers want.',
  pattern: ['root'],
  onMatch([root]) {
    const visit = (plan: Plan): Plan => {
      if (plan.kind !== 'with') return mapInputs(plan, visit);
      const scans = filtersOfScans(plan.body, plan.cte);
      const terms = [...outputIds(plan.definition)].flatMap((id) => {
        const tests = scans.map((scan) => scan.filter((term) => term.columns[0] === id));
        return tests.length > 0 && tests.every((test) => test.length > 0) ? [or(tests.map(and))] : [];
      });
      return mapInputs(terms.length === 0 ? plan : { ...plan, definition: filter(plan.definition, terms) }, visit);
    };
    return visit(root);
  },
});
