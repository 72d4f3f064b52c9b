import { and, builtIn, castTo, conjunctsOf } from '../../plan/build.js';
import { type ColumnFactory, type ExprNodeDesc, readsAny, readsOnly, substitute } from '../../plan/expr.js';
import { type Comparison, comparisonAcross, isEquality } from '../../plan/join-keys.js';
import { type AggregateCall, definitionsOf, join, type Plan } from '../../plan/plan.js';
import { outputIds, outputOf } from '../../plan/traverse.js';
import { commonType } from '../../types/coercion.js';
import { isFloating } from '../../types/sql-type.js';
import { flattenRegion, isRegion } from '../joins/graph.js';
import { uniqueKeys } from '../logical-properties.js';
import { defineRule } from '../rule.js';
import { hasFewMatches } from '../stats/few-matches.js';
import { windowAggregates } from '../window-aggregates.js';

/** Up to here, even matching every pair is cheaper than sorting. */
const FEW_ROWS = 32;

/** A run of inner joins as one of its inputs joined last, by `terms`, to the rest. */
function pulledOut(region: Plan, input: Plan): { rest: Plan; terms: readonly ExprNodeDesc[] } | undefined {
  if (region.kind !== 'join' || !isRegion(region)) return undefined;
  const { left, right, condition } = region;
  if (left === input || right === input) return { rest: left === input ? right : left, terms: conjunctsOf(condition) };
  if (condition.canFail || readsAny(condition, outputIds(input))) return undefined;
  for (const side of ['left', 'right'] as const) {
    const below = pulledOut(region[side], input);
    if (below) return { ...below, rest: { ...region, [side]: below.rest } };
  }
  return undefined;
}

/** The term as a comparison of two operands of one type, which can therefore be sorted together. */
function sortable(term: ExprNodeDesc, groups: Plan, rest: Plan): Comparison | undefined {
  const comparison = comparisonAcross(term, outputIds(groups), outputIds(rest));
  const type = comparison && commonType(comparison.left.type, comparison.right.type);
  if (!comparison || !type) return undefined;
  if (isFloating(type) && !isFloating(comparison.left.type)) return undefined;
  const [left, right] = [comparison.left, comparison.right].map((operand) => castTo(operand, type));
  const addsFailure = left.canFail !== comparison.left.canFail || right.canFail !== comparison.right.canFail;
  return addsFailure || (isEquality(comparison) && term.canFail) ? undefined : { ...comparison, left, right };
}

function canRun({ fn, args, filter, orderBy }: AggregateCall, rest: Plan): boolean {
  const isPlain = fn.deterministic && !fn.orderMatters && orderBy.length === 0;
  return isPlain && [...args, filter].every((expr) => expr.deterministic && readsOnly(expr, outputIds(rest)));
}

/** Gives `build` only those of the other rows whose keys the groups have, so that few groups mean a small sort. */
function withMatchingKeys(
  groups: Plan,
  rest: Plan,
  keys: readonly Comparison[],
  columns: ColumnFactory,
  build: (groups: Plan, rest: Plan) => Plan,
): Plan {
  if (keys.length === 0) return build(groups, rest);
  const table = { cte: columns.newId(), name: 'groups' };
  const copies = outputOf(groups).map((expr) => ({ column: columns.holding(expr), expr }));
  const toCopies = definitionsOf(copies.map(({ column, expr }) => ({ column: expr, expr: column })));
  const condition = and(
    keys.map(({ operator, left, right }) => builtIn(operator, [right, substitute(left, toCopies)])),
  );
  const body = build(
    { kind: 'cteScan', ...table, assignments: outputOf(groups).map((column) => ({ column, expr: column })) },
    join('semi', rest, { kind: 'cteScan', ...table, assignments: copies }, condition),
  );
  return { kind: 'with', ...table, definition: groups, body };
}

/**
 * Where the keys of a GROUP BY are unique in one input of a join, each group is one of its rows with all that it matches.
 * Under one inequality those are a stretch of the other rows in sorted order, so a window aggregate gives the same result
 * without forming the pairs. `(SELECT max(x) FROM b WHERE b.t < a.t)` is unnested to this shape.
 */
export const InequalityJoinToWindow = defineRule({
  name: 'InequalityJoinToWindow',
  description: "Computes aggregates over each row's matches under one inequality in a window, without the pairs.",
  pattern: ['groupBy', 'join'],
  matches: ([{ keys, grouping }, region]) =>
    keys.length > 0 && !grouping && isRegion(region) && keys.every(({ expr }) => expr.kind === 'column'),
  onMatch([groupBy, region], { columns, estimator }) {
    const ids = groupBy.keys.map(({ expr }) => expr.columns[0]);
    const groups = flattenRegion(region).inputs.find((input) => ids.every((id) => outputIds(input).has(id)));
    const pulled =
      groups && uniqueKeys(groups).some((key) => key.every((id) => ids.includes(id))) && pulledOut(region, groups);
    if (!pulled || !groupBy.calls.every((call) => canRun(call, pulled.rest))) return undefined;
    const comparisons = pulled.terms.map((term) => sortable(term, groups, pulled.rest));
    if (!comparisons.every((comparison) => comparison !== undefined)) return undefined;
    const keys = comparisons.filter(isEquality);
    if (comparisons.length - keys.length !== 1) return undefined;
    // Under `<>` the rows that match nothing stay in the window, where their arguments are computed.
    const canFail = groupBy.calls.some(({ args, filter }) => filter.canFail || args.some((arg) => arg.canFail));
    if (canFail && comparisons.some(({ operator }) => operator === '<>')) return undefined;
    if (Math.min(estimator.rows(groups), estimator.rows(pulled.rest)) <= FEW_ROWS) return undefined;
    if (hasFewMatches(pulled.rest, keys, estimator)) return undefined;
    return withMatchingKeys(groups, pulled.rest, keys, columns, (left, right) =>
      windowAggregates(groupBy, left, right, comparisons, columns),
    );
  },
});
