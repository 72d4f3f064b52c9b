import { mapSame, substitute } from '../../plan/expr.js';
import { limitEarly } from '../early-limit.js';
import { defineRule } from '../rule.js';

/** The first n rows of a UNION ALL are among the first n of each branch. Without ALL, those may be n copies of one row. */
export const SortUnionReduce = defineRule({
  name: 'SortUnionReduce',
  description: 'Copies a LIMIT into the branches of a UNION ALL.',
  pattern: ['sortLimit', 'setOperation'],
  matches: ([sort, { operator, all }]) => Number.isFinite(sort.fetch) && operator === 'union' && all,
  onMatch([sort, union], { estimator }) {
    const branches = mapSame(union.branches, (branch) => {
      const sources = new Map(union.columns.map(({ id }, index) => [id, branch.columns[index]]));
      const keys = sort.keys.map((key) => ({ ...key, expr: substitute(key.expr, sources) }));
      const plan = limitEarly(sort, branch.plan, keys, estimator);
      return plan === branch.plan ? branch : { ...branch, plan };
    });
    return branches === union.branches ? undefined : { ...sort, input: { ...union, branches } };
  },
});
