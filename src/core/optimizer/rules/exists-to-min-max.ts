import { and, builtIn, conjunctsOf, or } from '../../plan/build.js';
import { type ColumnFactory, constant, type ExprNodeDesc, readsAny, TRUE } from '../../plan/expr.js';
import { type Comparison, comparisonAcross, isEquality } from '../../plan/join-keys.js';
import type { AggregateCall, Assignment, JoinDesc } from '../../plan/plan.js';
import { outputIds, showsRight } from '../../plan/traverse.js';
import { BOOLEAN } from '../../types/sql-type.js';
import { aggregateCall } from '../aggregate-call.js';
import { uniqueKeys } from '../logical-properties.js';
import { defineRule } from '../rule.js';
import { hasFewMatches } from '../stats/few-matches.js';

/** The extremes that decide whether a comparison holds for any value of a group. */
const DECIDING: Readonly<Record<string, readonly string[]>> = {
  '<': ['max'],
  '<=': ['max'],
  '>': ['min'],
  '>=': ['min'],
  '<>': ['min', 'max'],
};

function withGroupedRight(
  join: JoinDesc,
  comparisons: ReadonlyMap<ExprNodeDesc, Comparison>,
  columns: ColumnFactory,
): JoinDesc {
  const keys: Assignment[] = [];
  const calls: AggregateCall[] = [];
  const guards: ExprNodeDesc[] = [];
  const aggregate = (id: string, ...args: ExprNodeDesc[]): ExprNodeDesc => {
    calls.push(aggregateCall(id, args, columns));
    return calls[calls.length - 1].column;
  };
  const restate = (term: ExprNodeDesc, isTest: boolean): ExprNodeDesc => {
    const comparison = comparisons.get(term);
    if (!comparison) return term;
    const { operator, left, right } = comparison;
    if (isEquality(comparison)) {
      keys.push({ column: columns.holding(right), expr: right });
      return builtIn(operator, [left, keys[keys.length - 1].column]);
    }
    const tests = DECIDING[operator].map((id) => builtIn(operator, [left, aggregate(id, right)]));
    // The extremes skip NULLs, which make ANY unknown where it would be false.
    if (isTest) tests.push(and([aggregate('bool_or', builtIn('is null', [right])), constant(BOOLEAN, null)]));
    return or(tests);
  };
  const terms = conjunctsOf(join.condition).map((term) => restate(term, false));
  const mark = join.mark && { ...join.mark, test: restate(join.mark.test, true) };
  // Without keys there is a group even for no rows.
  if (keys.length === 0) guards.push(aggregate('bool_or', TRUE));
  return {
    ...join,
    right: { kind: 'groupBy', input: join.right, keys, calls },
    condition: and([...guards, ...terms]),
    mark,
  };
}

/**
 * Some value of a group is above x exactly if its largest is, and differs from x exactly if its smallest or its largest
 * does. So a join that only asks for a match needs one right row for each key, where it would try every pair that shares
 * a key. The right input's expressions are then computed for all its rows, so they must not fail.
 */
export const ExistsToMinMax = defineRule({
  name: 'ExistsToMinMax',
  description: "Answers EXISTS or ANY with one inequality from the minimum and maximum of each key's rows.",
  pattern: ['join'],
  matches: ([join]) => !showsRight(join) && join.condition.deterministic,
  onMatch([join], { columns, estimator }) {
    const [leftIds, rightIds] = [outputIds(join.left), outputIds(join.right)];
    const comparisons = new Map<ExprNodeDesc, Comparison>();
    for (const term of [...conjunctsOf(join.condition), join.mark?.test ?? TRUE]) {
      if (term.deterministic && !readsAny(term, rightIds)) continue;
      const comparison = comparisonAcross(term, leftIds, rightIds);
      if (!comparison || comparison.right.canFail) return undefined;
      comparisons.set(term, comparison);
    }
    const all = [...comparisons.values()];
    const keys = all.filter(isEquality).map(({ right }) => right);
    const isKey = (id: number): boolean => keys.some((key) => key.kind === 'column' && key.id === id);
    if (all.length - keys.length !== 1 || uniqueKeys(join.right).some((ids) => ids.every(isKey))) return undefined;
    return hasFewMatches(join.right, all, estimator) ? undefined : withGroupedRight(join, comparisons, columns);
  },
});
