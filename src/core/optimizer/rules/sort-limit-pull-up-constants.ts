import { substitute } from '../../plan/expr.js';
import { type Plan, passOn, select } from '../../plan/plan.js';
import { outputOf } from '../../plan/traverse.js';
import { constantColumns } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** A constant orders nothing, and can be added back after the sort instead of being carried through it. */
export const SortLimitPullUpConstants = defineRule({
  name: 'SortLimitPullUpConstants',
  description: 'Takes constant columns out of a sort and its keys.',
  pattern: ['sortLimit'],
  onMatch([sort]) {
    const constants = constantColumns(sort.input);
    const columns = outputOf(sort);
    const varying = columns.filter(({ id }) => !constants.has(id));
    if (varying.length === columns.length || varying.length === 0) return undefined;
    const keys = sort.keys
      .map((key) => ({ ...key, expr: substitute(key.expr, constants) }))
      .filter(({ expr }) => expr.kind !== 'constant');
    const narrowed: Plan = { ...sort, keys, input: select(sort.input, varying.map(passOn)) };
    return select(
      narrowed,
      columns.map((column) => ({ column, expr: constants.get(column.id) ?? column })),
    );
  },
});
