import { and, conjunctsOf, or } from '../../plan/build.js';
import { expressionRule } from '../expression-rule.js';

/** AND distributes over OR in three-valued logic too. Taken out of the OR, a common term can be a join key. */
export const OrFactoring = expressionRule(
  'OrFactoring',
  'Takes the terms that all branches of an OR share out of it.',
  (expr) => {
    if (expr.kind !== 'or' || !expr.deterministic) return expr;
    const branches = expr.args.map(conjunctsOf);
    const common = branches[0].filter((term) =>
      branches.every((branch) => branch.some((other) => other.key === term.key)),
    );
    if (common.length === 0) return expr;
    const rests = branches.map((branch) => branch.filter((term) => !common.some((other) => other.key === term.key)));
    return rests.some((rest) => rest.length === 0) ? and(common) : and([...common, or(rests.map(and))]);
  },
);
