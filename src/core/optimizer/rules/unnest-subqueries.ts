import { and } from '../../plan/build.js';
import { type ColumnFactory, isConstant, staysSmall, substitute } from '../../plan/expr.js';
import { definitionsOf, filter, type JoinDesc, join, type Plan } from '../../plan/plan.js';
import {
  expressionsOf,
  extend,
  mapExpressions,
  mapInputs,
  outerReferences,
  outputIds,
  showsRight,
} from '../../plan/traverse.js';
import { isExactlyOneRow } from '../logical-properties.js';
import { defineRule } from '../rule.js';
import { joinThroughDomain } from '../unnest/domain.js';
import { joinWithGroups, PullUp } from '../unnest/pull-up.js';

/** Where only the existence of a right row matters, a select on top of it can be folded into the join's own tests. */
function withoutTopSelect(plan: JoinDesc): JoinDesc {
  const { right } = plan;
  if (showsRight(plan) || right.kind !== 'select') return plan;
  const read = new Set(expressionsOf(plan).flatMap((expr) => expr.columns));
  if (right.assignments.some(({ column, expr }) => read.has(column.id) && !expr.deterministic)) return plan;
  const definitions = definitionsOf(right.assignments);
  if (!expressionsOf(plan).every((expr) => staysSmall(expr, definitions))) return plan;
  return withoutTopSelect(
    mapExpressions({ ...plan, right: right.input }, (expr) => substitute(expr, definitions)) as JoinDesc,
  );
}

/** A subquery that always gives one row simply adds columns to each left row. */
function addColumns(left: Plan, right: Plan, columns: ColumnFactory): Plan | undefined {
  if (right.kind === 'values' && right.columns.length === 0) return left;
  if (right.kind === 'select') {
    const added = right.assignments.filter(({ column }) => !outputIds(right.input).has(column.id));
    return extend(unnest(join('inner', left, right.input), columns), added);
  }
  const pulled = right.kind === 'groupBy' ? new PullUp(outputIds(left), columns).fromGroupBy(right) : undefined;
  return pulled && joinWithGroups(left, pulled.plan, and(pulled.terms), columns);
}

function unnest(given: JoinDesc, columns: ColumnFactory): Plan {
  const plan = withoutTopSelect({ ...given, dependent: false });
  const { type, left, right, condition } = plan;
  if (![...outerReferences(right)].some((id) => outputIds(left).has(id))) return plan;
  if (showsRight(plan) && isExactlyOneRow(right) && (type === 'inner' || isConstant(condition, true))) {
    const extended = addColumns(left, right, columns);
    if (extended) return filter(extended, [condition]);
  }
  const pulled = new PullUp(outputIds(left), columns).from(right);
  return pulled
    ? { ...plan, right: pulled.plan, condition: and([...pulled.terms, condition]) }
    : joinThroughDomain(plan, columns);
}

/**
 * A dependent join runs its right input once for each left row. Lifting the correlated terms into the join's condition
 * gives the same pairs, and where they cannot be lifted, running the right input for all outer values at once does.
 * Inner subqueries go first, so that no dependent join is ever inside the one being unnested.
 */
export const UnnestSubqueries = defineRule({
  name: 'UnnestSubqueries',
  description: 'Turns correlated subqueries into ordinary joins.',
  required: true,
  pattern: ['root'],
  onMatch([root], { columns }) {
    const visit = (node: Plan): Plan => {
      const plan = mapInputs(node, visit);
      return plan.kind === 'join' && plan.dependent ? unnest(plan, columns) : plan;
    };
    return visit(root);
  },
});
