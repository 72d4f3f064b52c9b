import { and, builtIn } from '../../plan/build.js';
import { constant, type ExprNodeDesc } from '../../plan/expr.js';
import { type Confinement, confinementOf } from '../../plan/intervals.js';
import { expressionRule } from '../expression-rule.js';

function rangeTerm({ subject, min, max }: Confinement): ExprNodeDesc {
  const [low, high] = [constant(subject.type, min), constant(subject.type, max)];
  if (min === Number.NEGATIVE_INFINITY) return builtIn('<=', [subject, high]);
  return max === Number.POSITIVE_INFINITY ? builtIn('>=', [subject, low]) : builtIn('between', [subject, low, high]);
}

function mergeable(term: ExprNodeDesc): Confinement | undefined {
  const range = confinementOf(term);
  return range?.exact && range.subject.deterministic && (Number.isFinite(range.min) || Number.isFinite(range.max))
    ? range
    : undefined;
}

/**
 * A value is in two ranges exactly when it is in their overlap, and all three tests are NULL for NULL. An empty overlap
 * stays a BETWEEN, as FALSE would be wrong under a NOT.
 */
export const MergeRanges = expressionRule(
  'MergeRanges',
  'Merges the bounds on one expression into a single test.',
  (expr, { settings }) => {
    if (expr.kind !== 'and') return expr;
    const kept: { term: ExprNodeDesc; range?: Confinement }[] = [];
    for (const term of expr.args) {
      const range = mergeable(term);
      // To keep the written order, only neighbours merge.
      const candidates = settings.predicateOrder === 'written' ? kept.slice(-1) : kept;
      const earlier = range && candidates.find((other) => other.range?.subject.key === range.subject.key);
      if (range && earlier?.range) {
        earlier.range = {
          ...range,
          min: Math.max(range.min, earlier.range.min),
          max: Math.min(range.max, earlier.range.max),
        };
        earlier.term = rangeTerm(earlier.range);
      } else kept.push({ term, range });
    }
    return kept.length === expr.args.length ? expr : and(kept.map(({ term }) => term));
  },
);
