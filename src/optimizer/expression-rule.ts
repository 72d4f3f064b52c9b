import { type ExprNodeDesc, type ExprNodeGenericFuncDesc, mapOperands } from '../plan/expr.js';
import type { Plan } from '../plan/plan.js';
import { inputsOf, mapExpressions, outputIds } from '../plan/traverse.js';
import { defineRule, type Rule, type RuleContext } from './rule.js';

/**
 * A subquery that lost its outer columns would run even with no outer row, and might then fail. So such a rewrite waits
 * until the subquery has been unnested.
 */
function dropsOuterColumn(plan: Plan, before: ExprNodeDesc, after: ExprNodeDesc): boolean {
  if (after.columns.length === before.columns.length) return false;
  const isOuter = (id: number): boolean => !inputsOf(plan).some((input) => outputIds(input).has(id));
  return before.columns.some((id) => isOuter(id) && !after.columns.includes(id));
}

/** A rule that rewrites calls, innermost first, in every expression of every operator. */
export function expressionRule(
  name: string,
  description: string,
  rewrite: (call: ExprNodeGenericFuncDesc, context: RuleContext) => ExprNodeDesc,
): Rule {
  const onMatch: Rule['onMatch'] = (nodes, context) => {
    // Rules are tried again and again, so each remembers the expressions that it has nothing more to do for.
    const finished = context.registry.finishedBy(name);
    const visit = (given: ExprNodeDesc): ExprNodeDesc => {
      if (given.kind === 'column' || given.kind === 'constant' || finished.has(given)) return given;
      const expr = mapOperands(given, visit);
      const result = expr.kind === 'call' ? rewrite(expr, context) : expr;
      if (result !== expr) return visit(result);
      finished.add(result);
      return result;
    };
    return mapExpressions(nodes[0], (expr) => {
      const result = visit(expr);
      return result !== expr && dropsOuterColumn(nodes[0], expr, result) ? expr : result;
    });
  };
  return defineRule({ name, description, pattern: ['any'], onMatch });
}
