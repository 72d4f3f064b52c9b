import { flatMap } from '../../common/collections.js';
import { conjunctsOf } from '../../plan/build.js';
import { type ExprNodeDesc, isCall, substitute } from '../../plan/expr.js';
import { confinementOf } from '../../plan/intervals.js';
import { comparisonAcross } from '../../plan/join-keys.js';
import { outputIds } from '../../plan/traverse.js';
import { impliedFilterRule } from '../implied-filters.js';
import { columnTests } from '../logical-properties.js';

/** For two tests of one column. */
function implies(test: ExprNodeDesc, other: ExprNodeDesc): boolean {
  if (test.key === other.key) return true;
  const [inner, outer] = [confinementOf(test), confinementOf(other)];
  return inner !== undefined && outer?.exact === true && inner.min >= outer.min && inner.max <= outer.max;
}

/** Carrying every bound along a chain of joins would take time in the square of its length. */
function tightest(tests: readonly ExprNodeDesc[]): ExprNodeDesc[] {
  let kept: ExprNodeDesc[] = [];
  for (const test of tests) {
    if (!kept.some((other) => implies(other, test))) kept = [...kept.filter((other) => !implies(test, other)), test];
  }
  return kept;
}

/** Equal values compare alike with any constant: `a.k = b.k AND a.k > 5` gives `b.k > 5`. */
export const TransitivePredicates = impliedFilterRule(
  'TransitivePredicates',
  "Applies what is known of one input's join key to the other's.",
  (join, side) =>
    flatMap(conjunctsOf(join.condition), (term) => {
      const comparison = comparisonAcross(term, outputIds(join.left), outputIds(join.right));
      const other = side === 'left' ? 'right' : 'left';
      if (comparison?.operator !== '=') return [];
      const [from, to] = [comparison[other], comparison[side]];
      if (from.kind !== 'column' || to.kind !== 'column') return [];
      const tests = columnTests(join[other]).filter((test) => test.columns[0] === from.id && !isCall(test, 'is null'));
      if (tests.length === 0) return [];
      const carried = tests.map((test) => substitute(test, new Map([[from.id, to]])));
      const known = columnTests(join[side]).filter((test) => test.columns[0] === to.id);
      return tightest(carried).filter((test) => !known.some((other) => implies(other, test)));
    }),
);
