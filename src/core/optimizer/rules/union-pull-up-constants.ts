import type { Column } from '../../plan/expr.js';
import { select } from '../../plan/plan.js';
import { constantColumns } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** A column with the same constant in every branch tells no two rows apart, so even a UNION without ALL can do without it. */
export const UnionPullUpConstants = defineRule({
  name: 'UnionPullUpConstants',
  description: 'Takes a column that is the same constant in every branch out of a UNION.',
  pattern: ['setOperation'],
  matches: ([{ operator, columns }]) => operator === 'union' && columns.length > 1,
  onMatch([union]) {
    const known = union.branches.map((branch) => {
      const constants = constantColumns(branch.plan);
      return branch.columns.map(({ id }) => constants.get(id));
    });
    const shared = known[0].map((value, index) =>
      known.every((row) => row[index]?.key === value?.key) ? value : undefined,
    );
    if (!shared.includes(undefined)) shared[0] = undefined;
    if (!shared.some(Boolean)) return undefined;
    const varying = (columns: readonly Column[]): Column[] => columns.filter((_, index) => !shared[index]);
    const branches = union.branches.map(({ plan, columns }) => ({ plan, columns: varying(columns) }));
    const assignments = union.columns.map((column, index) => ({ column, expr: shared[index] ?? column }));
    return select({ ...union, branches, columns: varying(union.columns) }, assignments);
  },
});
