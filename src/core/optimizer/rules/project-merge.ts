import { forEachPart, staysSmall, substitute } from '../../plan/expr.js';
import { definitionsOf, select } from '../../plan/plan.js';
import { defineRule } from '../rule.js';

/** Writing an expression out at each use can double a tree with each merge. Past this length of key it stays shared. */
const MAX_REPEATED_KEY = 400;

/**
 * A column can be replaced by its definition, unless that is not deterministic:
 * `SELECT r, r + 0 FROM (SELECT random() AS r)` must draw once.
 */
export const ProjectMerge = defineRule({
  name: 'ProjectMerge',
  description: 'Merges a select over a select into one.',
  pattern: ['select', 'select'],
  matches([upper, lower]) {
    const definitions = definitionsOf(lower.assignments);
    if (!upper.assignments.every(({ expr }) => expr.kind === 'column' || staysSmall(expr, definitions))) return false;
    const uses = new Map<string, number>();
    for (const { expr } of upper.assignments) forEachPart(expr, ({ key }) => uses.set(key, (uses.get(key) ?? 0) + 1));
    return lower.assignments.every(({ column, expr }) => {
      const count = uses.get(column.key) ?? 0;
      return count === 0 || (expr.deterministic && (count === 1 || expr.key.length <= MAX_REPEATED_KEY));
    });
  },
  onMatch([upper, lower]) {
    const definitions = definitionsOf(lower.assignments);
    return select(
      lower.input,
      upper.assignments.map(({ column, expr }) => ({ column, expr: substitute(expr, definitions) })),
    );
  },
});
