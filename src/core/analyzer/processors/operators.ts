import { Failure, SkepError } from '../../common/errors.js';
import { resolveCast } from '../../functions/cast.js';
import type { ScalarOverload } from '../../functions/definition.js';
import type { CaseNode, CastNode, OperatorNode } from '../../parser/ast.js';
import { and, builtIn, connect } from '../../plan/build.js';
import { call, constant, type ExprNodeDesc, isCall } from '../../plan/expr.js';
import { MIRRORED } from '../../plan/join-keys.js';
import { BIGINT, isNumber, NULL_TYPE, sameType, typeName } from '../../types/sql-type.js';
import { apply, asCondition, explicitCast } from '../overloads.js';
import { resolveType } from '../type-names.js';
import { compare, isIn } from './comparisons.js';
import { isNegativeLiteral, type Processor } from './literals.js';

export const operatorProcessor: Processor<OperatorNode> = (node, operands, scope) => {
  const { analysis } = scope;
  const { name } = node;
  const [first, second, third] = operands;
  if (MIRRORED.has(name)) return compare(scope, name, first, second);
  switch (name) {
    case 'and':
    case 'or':
      return connect(
        name,
        operands.map((operand) => asCondition(operand, name.toUpperCase())),
      );
    case 'not':
      return isCall(first, 'is null') ? builtIn('is not null', first.args) : builtIn(name, [asCondition(first, 'NOT')]);
    case 'between': {
      const value = isCall(first, 'row') ? first : scope.once(first);
      return and([compare(scope, '>=', value, second), compare(scope, '<=', value, third)]);
    }
    case 'in':
      return isIn(scope, first, operands.slice(1));
    case '+':
      if (second) break;
      if (isNumber(first.type) || first.type.id === 'NULL' || first.type.id === 'INTERVAL') return first;
      throw new SkepError('TYPE', `Cannot apply + to ${typeName(first.type)}.`);
    case '-':
      if (isNegativeLiteral(node)) return first;
      break;
    case '/':
      return apply(analysis, analysis.environment.settings.integerDivision ? '//' : name, operands);
    case '**':
      return apply(analysis, 'power', operands);
    case '^':
      return apply(analysis, analysis.dialect.caret, operands);
  }
  return apply(analysis, name, operands);
};

export const caseProcessor: Processor<CaseNode> = ({ hasOperand, hasElse }, children, scope) => {
  const operand = hasOperand ? scope.once(children[0]) : undefined;
  const otherwise = hasElse ? children[children.length - 1] : constant(NULL_TYPE, null);
  const branches = children.slice(hasOperand ? 1 : 0, hasElse ? -1 : undefined).map((child, index): ExprNodeDesc => {
    if (index % 2 === 1) return child;
    return operand ? compare(scope, '=', operand, child) : asCondition(child, 'WHEN');
  });
  return apply(scope.analysis, 'case', [...branches, otherwise]);
};

/** The cast with NULL in place of its own failures. Those of its operand stay. */
function orNull(cast: ScalarOverload): ScalarOverload {
  const scalar = (value: never) => {
    const result = cast.scalar(value);
    return result instanceof Failure ? null : result;
  };
  return { args: cast.args, returns: cast.returns, cost: cast.cost, scalar };
}

export const castProcessor: Processor<CastNode> = (node, [operand], { analysis }) => {
  const type = resolveType(node.type, analysis.dialect.bareDecimal);
  const overload = node.isTry && !sameType(operand.type, type) ? resolveCast(operand.type, type) : undefined;
  const cast = overload ? call('try_cast', orNull(overload), [operand]) : explicitCast(analysis, operand, type);
  const length = type.id === 'VARCHAR' && analysis.dialect.castStyle === 'hive' ? node.type.sizes.at(0) : undefined;
  return length === undefined ? cast : builtIn('left', [cast, constant(BIGINT, length)]);
};
