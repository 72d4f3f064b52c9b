import { builtIn, castTo } from '../../plan/build.js';
import { type ColumnFactory, constant, type ExprNodeDesc, isConstant } from '../../plan/expr.js';
import { type AggregateCall, type Assignment, type GroupByDesc, passOn, select } from '../../plan/plan.js';
import { outputOf } from '../../plan/traverse.js';
import { MAX_SAFE, rangeOfType } from '../../types/exact.js';
import { decimalOf, isInteger } from '../../types/sql-type.js';
import { aggregateCall } from '../aggregate-call.js';
import { equalMeansSame } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** The aggregates that can be computed in parts, and the one that combines the parts. */
const COMBINED_BY: Readonly<Record<string, string>> = {
  count: 'sum',
  count_if: 'sum',
  sum: 'sum',
  min: 'min',
  max: 'max',
  bool_and: 'bool_and',
  bool_or: 'bool_or',
};

const ANY_BIGINT = decimalOf(19, 0);

function isPlainDistinct({ args, filter, orderBy, fn }: AggregateCall): boolean {
  const isPlain = args.length === 1 && args[0].deterministic && isConstant(filter, true) && orderBy.length === 0;
  return isPlain && !fn.orderMatters && equalMeansSame(args[0].type);
}

/** A part of a sum must not overflow where the whole would not. */
function canSplit({ fn, args, orderBy }: AggregateCall): boolean {
  if (!Object.hasOwn(COMBINED_BY, fn.id) || orderBy.length > 0) return false;
  if (fn.id !== 'sum') return true;
  const { returns } = fn;
  return returns.id === 'DECIMAL' ? args[0].bound * MAX_SAFE < rangeOfType(returns).max : returns.id !== 'INTERVAL';
}

/** The call for each value of the DISTINCT argument, the call that combines those, and the result from that. */
function split(
  call: AggregateCall,
  columns: ColumnFactory,
): { part: AggregateCall; whole: AggregateCall; result: Assignment } {
  const { fn, args, filter, column } = call;
  const part =
    fn.id === 'sum' && isInteger(args[0].type)
      ? { ...aggregateCall('sum', [castTo(args[0], ANY_BIGINT)], columns), filter }
      : { ...call, column: columns.holding(column) };
  const whole = aggregateCall(COMBINED_BY[fn.id], [part.column], columns);
  const total = castTo(whole.column, column.type);
  const expr: ExprNodeDesc =
    fn.empty === undefined ? total : builtIn('coalesce', [total, constant(column.type, fn.empty)]);
  return { part, whole, result: { column, expr } };
}

/**
 * Grouping by the DISTINCT argument gives each value once. The other aggregates are computed there in parts, and combined
 * above. Threads can share both steps, but not one DISTINCT state. With keys they share the groups, which is quicker.
 */
export const ExpandDistinctAggregates = defineRule({
  name: 'ExpandDistinctAggregates',
  description: 'Moves the DISTINCT of aggregates, all on one argument, into a GROUP BY beneath them.',
  pattern: ['groupBy'],
  onMatch([groupBy], { columns }) {
    const distinct = groupBy.calls.filter((call) => call.distinct);
    const others = groupBy.calls.filter((call) => !call.distinct);
    const expr = distinct[0]?.args[0];
    const isOnExpr = (call: AggregateCall): boolean => isPlainDistinct(call) && call.args[0].key === expr.key;
    if (!expr || groupBy.keys.length > 0 || groupBy.grouping || !distinct.every(isOnExpr) || !others.every(canSplit))
      return undefined;

    const value = columns.holding(expr, expr.kind === 'column' ? expr.name : 'value');
    const splits = others.map((call) => split(call, columns));
    const input: GroupByDesc = {
      kind: 'groupBy',
      input: groupBy.input,
      keys: [{ column: value, expr }],
      calls: splits.map(({ part }) => part),
    };
    const combined: GroupByDesc = {
      ...groupBy,
      input,
      calls: [
        ...distinct.map((call) => ({ ...call, args: [value], distinct: false })),
        ...splits.map(({ whole }) => whole),
      ],
    };
    if (splits.length === 0) return combined;
    const resultOf = new Map(splits.map(({ result }) => [result.column, result]));
    return select(
      combined,
      outputOf(groupBy).map((column) => resultOf.get(column) ?? passOn(column)),
    );
  },
});
