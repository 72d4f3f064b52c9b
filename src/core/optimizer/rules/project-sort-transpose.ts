import { substitute } from '../../plan/expr.js';
import { outputOf } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';

/**
 * Columns that are dropped after a sort can be dropped before it, if the keys remain. A select that computes stays
 * above: beneath a limit it would do more work, and might fail on a row that misses the cut.
 */
export const ProjectSortTranspose = defineRule({
  name: 'ProjectSortTranspose',
  description: 'Moves a select that only drops columns beneath a sort, which then holds narrower rows.',
  pattern: ['select', 'sortLimit'],
  matches: ([{ assignments }, sort]) =>
    sort.keys.length > 0 &&
    assignments.length < outputOf(sort).length &&
    assignments.every(({ expr }) => expr.kind === 'column'),
  onMatch([select, sort]) {
    const copies = new Map(select.assignments.map(({ column, expr }) => [expr.columns[0], column]));
    if (!sort.keys.every(({ expr }) => expr.columns.every((id) => copies.has(id)))) return undefined;
    const keys = sort.keys.map((key) => ({ ...key, expr: substitute(key.expr, copies) }));
    return { ...sort, keys, input: { ...select, input: sort.input } };
  },
});
