import { conjunctsOf } from '../plan/build.js';
import type { Column, ExprNodeDesc } from '../plan/expr.js';
import { joinKey } from '../plan/join-keys.js';
import type { Assignment, JoinDesc, Plan } from '../plan/plan.js';
import { outputIds } from '../plan/traverse.js';
import type { FilterTarget } from './pipeline.js';

function renamed(
  filters: readonly FilterTarget[],
  sourceOf: (column: Column) => ExprNodeDesc | undefined,
): FilterTarget[] {
  return filters.flatMap(({ filter, column }) => {
    const source = sourceOf(column);
    return source?.kind === 'column' ? [{ filter, column: source }] : [];
  });
}

function throughAssignments(filters: readonly FilterTarget[], assignments: readonly Assignment[]): FilterTarget[] {
  return renamed(filters, ({ id }) => assignments.find(({ column }) => column.id === id)?.expr);
}

/** A filter goes to the input that has its column, and across an equality to the other input too. */
function throughJoin(filters: readonly FilterTarget[], join: JoinDesc, input: Plan): FilterTarget[] {
  const { type, left, right, condition } = join;
  if (filters.length === 0 || type === 'full') return [];
  const isLeft = input === left;
  const isOptional = isLeft ? type === 'right' : type !== 'inner' && type !== 'right';
  const own = isOptional ? [] : filters.filter(({ column }) => outputIds(input).has(column.id));
  if (!isOptional && type !== 'inner') return own;
  const keys = conjunctsOf(condition).flatMap((term) => joinKey(term, outputIds(left), outputIds(right)) ?? []);
  const across = renamed(filters, (column) => {
    const key = keys.find((candidate) => (isLeft ? candidate.right : candidate.left).key === column.key);
    return key && (isLeft ? key.left : key.right);
  });
  return [...own, ...across];
}

/**
 * Of the joins' filters on a plan's output, those that may be applied to one of its inputs. A row that fails one could
 * only lead to rows that the join above would drop.
 */
export function filtersFor(input: Plan, plan: Plan, filters: readonly FilterTarget[]): readonly FilterTarget[] {
  if (filters.length === 0) return filters;
  switch (plan.kind) {
    case 'filter':
      return filters;
    case 'select':
      return throughAssignments(filters, plan.assignments);
    case 'groupBy':
      return plan.grouping ? [] : throughAssignments(filters, plan.keys);
    case 'join':
      return throughJoin(filters, plan, input);
    case 'setOperation': {
      const branch = plan.branches.find((candidate) => candidate.plan === input);
      return renamed(filters, ({ id }) => branch?.columns[plan.columns.findIndex((column) => column.id === id)]);
    }
    case 'with':
      return input === plan.body ? filters : [];
    default:
      return [];
  }
}
