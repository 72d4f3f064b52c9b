import { outputIds } from '../../plan/traverse.js';
import { rejectsNulls } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** The rows that an outer join adds have NULLs for one side. If the filter above drops all such rows, it need not add them. */
export const OuterJoinToInner = defineRule({
  name: 'OuterJoinToInner',
  description: 'Makes an outer join inner where a filter drops its unmatched rows.',
  pattern: ['filter', 'join'],
  matches: ([, { type }]) => type === 'left' || type === 'right' || type === 'full',
  onMatch([filter, join]) {
    const keepsLeft = join.type !== 'right' && !rejectsNulls(filter.predicate, outputIds(join.right));
    const keepsRight = join.type !== 'left' && !rejectsNulls(filter.predicate, outputIds(join.left));
    const type = keepsLeft ? (keepsRight ? 'full' : 'left') : keepsRight ? 'right' : 'inner';
    return type === join.type ? undefined : { ...filter, input: { ...join, type } };
  },
});
