import { isConstant } from '../../plan/expr.js';
import type { AggregateCall } from '../../plan/plan.js';
import { equalMeansSame } from '../logical-properties.js';
import { defineRule } from '../rule.js';

function isPlainDistinct({ distinct, args, filter, orderBy, fn }: AggregateCall): boolean {
  const isPlain = args.length === 1 && args[0].deterministic && isConstant(filter, true) && orderBy.length === 0;
  return distinct && isPlain && !fn.orderMatters && equalMeansSame(args[0].type);
}

/** Threads can share out the values of one big DISTINCT, but not a single group. */
export const ExpandDistinctAggregates = defineRule({
  name: 'ExpandDistinctAggregates',
  description: 'Moves the DISTINCT of aggregates without groups, all on one argument, into an operator beneath them.',
  pattern: ['groupBy'],
  matches: ([{ keys, calls, grouping }]) =>
    keys.length === 0 &&
    !grouping &&
    calls.length > 0 &&
    calls.every((call) => isPlainDistinct(call) && call.args[0].key === calls[0].args[0].key),
  onMatch([groupBy], { columns }) {
    const [expr] = groupBy.calls[0].args;
    const column = columns.create(expr.kind === 'column' ? expr.name : 'value', expr.type);
    const input = { kind: 'groupBy', input: groupBy.input, keys: [{ column, expr }], calls: [] } as const;
    return { ...groupBy, input, calls: groupBy.calls.map((call) => ({ ...call, args: [column], distinct: false })) };
  },
});
