import { SkepError } from '../common/errors.js';
import type { CallNode, Expression, OperatorNode } from '../parser/ast.js';
import { builtIn } from '../plan/build.js';
import { constant, type ExprNodeDesc } from '../plan/expr.js';
import { BINARY, BOOLEAN, NULL_TYPE } from '../types/sql-type.js';
import type { Analysis } from './environment.js';
import { callProcessor } from './processors/calls.js';
import { columnProcessor, fieldProcessor } from './processors/columns.js';
import { subqueryProcessor } from './processors/comparisons.js';
import {
  dateTimeProcessor,
  intervalProcessor,
  numberProcessor,
  type Processor,
  parameterProcessor,
  stringProcessor,
} from './processors/literals.js';
import { caseProcessor, castProcessor, operatorProcessor } from './processors/operators.js';
import type { RowResolver } from './row-resolver.js';
import { Scope } from './scope.js';
import { checkExpression } from './sizes.js';
import { GraphWalker, RuleDispatcher } from './walker.js';

/** Takes what no rule claims: operators and calls. */
const defaultProcessor: Processor<Expression> = (node, children, scope, stack) =>
  node.kind === 'call'
    ? callProcessor(node as CallNode, children, scope, stack)
    : operatorProcessor(node as OperatorNode, children, scope, stack);

const dispatcher = new RuleDispatcher<ExprNodeDesc, Scope>(defaultProcessor)
  .add(['null'], () => constant(NULL_TYPE, null))
  .add(['number'], numberProcessor)
  .add(['string'], stringProcessor)
  .add(['binary'], ({ bytes }) => constant(BINARY, bytes))
  .add(['boolean'], ({ value }) => constant(BOOLEAN, value))
  .add(['dateTime'], dateTimeProcessor)
  .add(['interval'], intervalProcessor)
  .add(['parameter'], parameterProcessor)
  .add(['column'], columnProcessor)
  .add(['field'], fieldProcessor)
  .add(['subquery'], subqueryProcessor)
  .add(['cast'], castProcessor)
  .add(['case'], caseProcessor)
  .add(['row'], (_node, items) => builtIn('row', items))
  .add(['star'], () => {
    throw new SkepError('SEMANTIC', '* is allowed only as a select item and in count(*).');
  });

const walker = new GraphWalker(dispatcher, checkExpression);
const walk = (node: Expression, scope: Scope): ExprNodeDesc => walker.walk(node, scope);

/** A scope in which syntax becomes typed `ExprNodeDesc` trees. */
export function createScope(analysis: Analysis, resolver?: RowResolver, outer?: Scope): Scope {
  return new Scope(analysis, walk, resolver, outer);
}
