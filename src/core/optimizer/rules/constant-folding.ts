import { builtIn, connect, folded } from '../../plan/build.js';
import {
  constant,
  type ExprNodeDesc,
  type ExprNodeGenericFuncDesc,
  isCall,
  isConstant,
  LENIENT,
} from '../../plan/expr.js';
import { NEGATED } from '../../plan/join-keys.js';
import { expressionRule } from '../expression-rule.js';

const OPPOSITES = new Map(Object.entries({ ...NEGATED, 'is null': 'is not null', 'is not null': 'is null' }));

function simplifyConnective(name: 'and' | 'or', expr: ExprNodeGenericFuncDesc): ExprNodeDesc {
  const deciding = expr.args.find((term) => isConstant(term, name === 'or'));
  if (deciding) return deciding;
  return expr.args.some((term) => isCall(term, name) || isConstant(term, name === 'and'))
    ? connect(name, expr.args)
    : expr;
}

function simplifyCase(expr: ExprNodeGenericFuncDesc): ExprNodeDesc {
  const { args } = expr;
  const known = args.findIndex((arg, index) => index % 2 === 0 && index < args.length - 1 && arg.kind === 'constant');
  if (known < 0) return expr;
  const rest = isConstant(args[known], true) ? [...args.slice(0, known), args[known + 1]] : args.toSpliced(known, 2);
  return rest.length === 1 ? rest[0] : builtIn('case', rest);
}

function simplify(expr: ExprNodeGenericFuncDesc): ExprNodeDesc {
  const { name, args, overload } = expr;
  const [first] = args;
  if (args.every((arg) => arg.kind === 'constant')) return folded(expr);
  if (!overload.handlesNulls && args.some((arg) => isConstant(arg, null))) return constant(expr.type, null);
  if (name === 'and' || name === 'or') return simplifyConnective(name, expr);
  if (name === 'case') return simplifyCase(expr);
  if (name === 'coalesce' && first.kind === 'constant')
    return first.value === null ? builtIn(name, args.slice(1)) : first;
  if (name === LENIENT && !first.canFail) return first;
  if (name !== 'not' || first.kind !== 'call') return expr;
  const opposite = OPPOSITES.get(first.name);
  if (opposite) return builtIn(opposite, first.args);
  return first.name === 'not' ? first.args[0] : expr;
}

/**
 * A deterministic call on constants is its own result. One that fails is left as it is, so that it fails only if a row
 * reaches it: `CASE WHEN x > 0 THEN 1 ELSE CAST('a' AS INT) END` is fine while every x is positive.
 */
export const ConstantFolding = expressionRule(
  'ConstantFolding',
  'Computes what is constant, and simplifies logic around it.',
  simplify,
);
