import { flatMap } from '../../common/collections.js';
import { builtIn, conjunctsOf } from '../../plan/build.js';
import { comparisonAcross } from '../../plan/join-keys.js';
import { outputIds } from '../../plan/traverse.js';
import { impliedFilterRule } from '../implied-filters.js';
import { isNeverNull, notNullColumns } from '../logical-properties.js';

const REJECTING_NULL = ['=', '<', '<=', '>', '>='];

/**
 * A comparison with NULL is never TRUE, so a row whose key is NULL matches nothing. The test is on the whole key, not on
 * its columns: under `coalesce(a.k, 0) = b.k`, a NULL in `a.k` can match. `<=>` matches NULLs, and the test of an IN
 * must see them, so neither gives a filter.
 */
export const JoinAddNotNull = impliedFilterRule(
  'JoinAddNotNull',
  'Drops the rows whose join key is NULL before the join.',
  (join, side) =>
    flatMap(conjunctsOf(join.condition), (term) => {
      const comparison = comparisonAcross(term, outputIds(join.left), outputIds(join.right));
      if (!comparison || !REJECTING_NULL.includes(comparison.operator)) return [];
      // Testing a cast would compute it twice.
      let key = comparison[side];
      while (key.kind === 'cast' && key.fn.id === 'cast') [key] = key.args;
      return isNeverNull(key, notNullColumns(join[side])) ? [] : [builtIn('is not null', [key])];
    }),
);
