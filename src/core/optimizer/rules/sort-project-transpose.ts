import { substitute } from '../../plan/expr.js';
import { definitionsOf } from '../../plan/plan.js';
import { defineRule } from '../rule.js';

/**
 * A select gives one row for each row, so the same rows make the cut before it, and only those are then computed. A call
 * that is not deterministic stays: a counter would number other rows.
 */
export const SortProjectTranspose = defineRule({
  name: 'SortProjectTranspose',
  description: 'Moves a LIMIT beneath a select, if its sort keys are plain columns.',
  pattern: ['sortLimit', 'select'],
  matches: ([sort, { assignments }]) =>
    Number.isFinite(sort.fetch) && assignments.every(({ expr }) => expr.deterministic),
  onMatch([sort, select]) {
    const definitions = definitionsOf(select.assignments);
    const keys = sort.keys.map((key) => ({ ...key, expr: substitute(key.expr, definitions) }));
    return keys.every(({ expr }) => expr.kind === 'column')
      ? { ...select, input: { ...sort, keys, input: select.input } }
      : undefined;
  },
});
