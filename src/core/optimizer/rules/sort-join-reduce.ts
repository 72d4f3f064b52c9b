import { readsOnly } from '../../plan/expr.js';
import { outputIds } from '../../plan/traverse.js';
import { limitEarly } from '../early-limit.js';
import { defineRule } from '../rule.js';

/**
 * Each row of an outer join's preserved input gives at least one row, so its first n rows give the first n of the join.
 * An inner join may drop them all.
 */
export const SortJoinReduce = defineRule({
  name: 'SortJoinReduce',
  description: 'Copies a LIMIT onto the preserved input of an outer join.',
  pattern: ['sortLimit', 'join'],
  matches: ([sort, { type }]) => Number.isFinite(sort.fetch) && ['left', 'right', 'single', 'mark'].includes(type),
  onMatch([sort, join], { estimator }) {
    const side = join.type === 'right' ? 'right' : 'left';
    if (!sort.keys.every(({ expr }) => readsOnly(expr, outputIds(join[side])))) return undefined;
    const limited = limitEarly(sort, join[side], sort.keys, estimator);
    return limited === join[side] ? undefined : { ...sort, input: { ...join, [side]: limited } };
  },
});
