import type { ExprNodeDesc } from '../plan/expr.js';
import { filter, type JoinDesc, type Plan, rejoin } from '../plan/plan.js';
import { defineRule, type Rule } from './rule.js';

export type Side = 'left' | 'right';

/** Whether a row of this input that matches nothing leaves no trace in the result. */
export function dropsUnmatched({ type }: JoinDesc, side: Side): boolean {
  return side === 'left'
    ? type === 'inner' || type === 'semi' || type === 'right'
    : type !== 'right' && type !== 'full';
}

/**
 * A rule that filters a join's inputs by terms that every matching row must meet. It applies only to inputs whose
 * unmatched rows are dropped anyway, and adds each term once.
 */
export function impliedFilterRule(
  name: string,
  description: string,
  implied: (join: JoinDesc, side: Side) => ExprNodeDesc[],
): Rule {
  return defineRule({
    name,
    description,
    pattern: ['join'],
    matches: ([join]) => 'args' in join.condition,
    onMatch([join], { derived }) {
      const filtered = (side: Side): Plan => {
        const terms = dropsUnmatched(join, side)
          ? implied(join, side).filter((term) => term.deterministic && !term.canFail)
          : [];
        return filter(join[side], derived.fresh(join.condition.key, terms));
      };
      return rejoin(join, filtered('left'), filtered('right'));
    },
  });
}
