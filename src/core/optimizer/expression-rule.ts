import { type ExprNodeDesc, mapOperands } from '../plan/expr.js';
import { mapExpressions } from '../plan/traverse.js';
import { defineRule, type Rule, type RuleContext } from './rule.js';

/** A rule that rewrites the inner nodes, lowest first, in every expression of every operator. */
export function expressionRule(
  name: string,
  description: string,
  rewrite: (expr: ExprNodeDesc, context: RuleContext) => ExprNodeDesc,
): Rule {
  const onMatch: Rule['onMatch'] = (nodes, context) => {
    // Rules are tried again and again, so each remembers the expressions that it has nothing more to do for.
    const finished = context.derived.finishedBy(name);
    const visit = (given: ExprNodeDesc): ExprNodeDesc => {
      if (given.kind === 'column' || given.kind === 'constant' || finished.has(given)) return given;
      const expr = mapOperands(given, visit);
      const result = rewrite(expr, context);
      if (result !== expr) return visit(result);
      finished.add(result);
      return result;
    };
    return mapExpressions(nodes[0], visit);
  };
  return defineRule({ name, description, pattern: ['any'], onMatch });
}
