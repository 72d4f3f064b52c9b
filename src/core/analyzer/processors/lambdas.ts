import { errorAt, SkepError } from '../../common/errors.js';
import type { LambdaOperation } from '../../functions/lambdas.js';
import { isLambdaOperation } from '../../functions/lambdas.js';
import type { CallNode, LambdaNode } from '../../parser/ast.js';
import { MISPLACED_LAMBDA } from '../../parser/ast-builder/nodes.js';
import { castTo } from '../../plan/build.js';
import type { Column, ExprNodeDesc } from '../../plan/expr.js';
import { constant } from '../../plan/expr.js';
import { commonType } from '../../types/coercion.js';
import { MAX_INT32 } from '../../types/exact.js';
import type { SqlType } from '../../types/sql-type.js';
import { arrayOf, BIGINT, NULL_TYPE, typeName } from '../../types/sql-type.js';
import { closeOver } from '../closures.js';
import { macroOf } from '../macros.js';
import { asCondition } from '../overloads.js';
import { sameName } from '../row-resolver.js';
import type { Scope } from '../scope.js';
import type { Processor } from './literals.js';

/** Stands in for the lambda among its call's arguments. The call analyzes the body, once it knows the element's type. */
export const lambdaProcessor: Processor<LambdaNode> = (_node, _children, { analysis }, stack) => {
  const call = stack.at(-2);
  const callee = call?.kind === 'call' && analysis.dialect.functions.find('scalar', call.name);
  // Of a call to an unknown function, that is the better thing to say.
  const isMacro = call?.kind === 'call' && macroOf(analysis.environment.tables, analysis.environment.searchPath, call);
  if (isMacro || (callee && !isLambdaOperation(callee.id))) throw new SkepError('SEMANTIC', MISPLACED_LAMBDA);
  return constant(NULL_TYPE, null);
};

function checkParameters(node: LambdaNode, call: CallNode, fewest: number): void {
  const { parameters } = node;
  if (parameters.length < fewest || parameters.length > fewest + 1)
    throw errorAt(node, 'SEMANTIC', `The lambda of ${call.name} takes ${fewest} or ${fewest + 1} parameters.`);
  const repeated = parameters.find(({ name }, at) => parameters.findIndex((other) => sameName(other.name, name)) < at);
  if (repeated) throw errorAt(repeated, 'NAME', `The lambda has two parameters named "${repeated.name}".`);
}

/** `list_transform(list, lambda)`, `list_filter(list, lambda)` or `list_reduce(list, lambda[, initial])`. */
export function lambdaCall(
  scope: Scope,
  call: CallNode,
  operation: LambdaOperation,
  args: readonly ExprNodeDesc[],
): ExprNodeDesc | undefined {
  const isReduce = operation === 'list_reduce';
  const [given, , initial] = args;
  const node = call.children[1];
  const lambdas = call.children.filter((child) => child.kind === 'lambda');
  if (node?.kind !== 'lambda' || lambdas.length > 1 || args.length > (isReduce ? 3 : 2)) return undefined;
  if (given.type.id !== 'ARRAY' && given.type.id !== 'NULL')
    throw new SkepError('TYPE', `${call.name} takes an array, not ${typeName(given.type)}.`);

  const givenType = given.type.id === 'ARRAY' ? given.type.element : NULL_TYPE;
  const elementType = (initial && commonType(givenType, initial.type)) ?? givenType;
  const totalType = initial ? (commonType(givenType, initial.type) ?? initial.type) : givenType;
  const names = node.parameters.map(({ name }) => name);
  const parameter = (position: number, type: SqlType, bound?: number): Column =>
    scope.analysis.columns.create(names[position] ?? '', type, bound);
  const accumulator = isReduce ? [parameter(0, totalType)] : [];
  const element = parameter(accumulator.length, elementType);
  const index = parameter(accumulator.length + 1, BIGINT, MAX_INT32);

  const visible = [...[...accumulator, element, index].slice(0, names.length), ...scope.lambdaParameters];
  checkParameters(node, call, isReduce ? 2 : 1);
  let body = scope.withLambdaParameters(visible, () =>
    scope.analysis.sizes.nested(node, () => scope.analyze(node.body)),
  );
  if (operation === 'list_filter') body = asCondition(body, call.name);
  // With no type to fold in, the array and all its elements are NULL.
  else if (isReduce) body = totalType.id === 'NULL' ? constant(NULL_TYPE, null) : castTo(body, totalType);
  const start = isReduce ? [castTo(initial ?? constant(NULL_TYPE, null), totalType)] : [];
  const operands = [castTo(given, arrayOf(elementType)), ...start];
  return closeOver({ operation, hasInitial: initial !== undefined }, operands, [element, index, ...accumulator], body);
}
