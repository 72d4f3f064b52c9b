import { flatMap } from '../../common/collections.js';
import { and, conjunctsOf, or } from '../../plan/build.js';
import { type ExprNodeDesc, readsOnly } from '../../plan/expr.js';
import { outputIds } from '../../plan/traverse.js';
import { impliedFilterRule } from '../implied-filters.js';

/**
 * If an OR is TRUE then so is one of its branches, and so is that branch's part on one input:
 * `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)` gives `a.x = 1 OR a.x = 3`. Every branch must have such a part.
 */
export const OrDerivedFilters = impliedFilterRule(
  'OrDerivedFilters',
  'Derives a filter on one input from an OR across both.',
  (join, side) =>
    flatMap(conjunctsOf(join.condition), (term) => {
      if (term.kind !== 'or' || readsOnly(term, outputIds(join[side]))) return [];
      const isOwn = (part: ExprNodeDesc): boolean => !part.canFail && readsOnly(part, outputIds(join[side]));
      const parts = term.args.map((branch) => conjunctsOf(branch).filter(isOwn));
      return parts.every((part) => part.length > 0) ? [or(parts.map(and))] : [];
    }),
);
