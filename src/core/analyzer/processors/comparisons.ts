import { Failure, SkepError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { qualify } from '../../common/qualified-name.js';
import { commonTypeOf } from '../../functions/definition.js';
import type { ColumnNode, SubqueryNode } from '../../parser/ast.js';
import { and, argumentOf, builtIn, castBy, castTo, coreFunction, inList, or } from '../../plan/build.js';
import { constant, type ExprNodeDesc, isCall, TRUE } from '../../plan/expr.js';
import { NEGATED } from '../../plan/join-keys.js';
import { join, ONE_ROW } from '../../plan/plan.js';
import { type Exact, fitsType } from '../../types/exact.js';
import {
  arrayDepth,
  BOOLEAN,
  DOUBLE,
  decimalOf,
  INTEGER,
  isExactNumber,
  isJson,
  isNested,
  isNumber,
  NULL_TYPE,
  type SqlType,
  scaleOf,
} from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import { apply, explicitCast, inStandardDialect, knownValue } from '../overloads.js';
import type { Analysis, Scope } from '../scope.js';
import { isLambdaParameter } from './columns.js';
import { listingOf } from './list-subquery.js';
import type { Processor } from './literals.js';

function itemsOf(expr: ExprNodeDesc): readonly ExprNodeDesc[] {
  return isCall(expr, 'row') ? expr.args : [expr];
}

/** Rows compare item by item, as in a dictionary, and with the NULL rules that this implies. */
function compareItems(
  scope: Scope,
  operator: string,
  left: readonly ExprNodeDesc[],
  right: readonly ExprNodeDesc[],
): ExprNodeDesc {
  if (left.length !== right.length) {
    throw new SkepError('TYPE', `Cannot compare a row of ${left.length} columns with one of ${right.length}.`);
  }
  const pairwise = (name: string): ExprNodeDesc[] =>
    left.map((item, index) => compare(scope, name, item, right[index]));
  if (operator === '=' || operator === '<=>') return and(pairwise(operator));
  if (operator === '<>') return or(pairwise(operator));
  const [strict, equal] = [pairwise(operator[0]), pairwise('=')];
  let result = pairwise(operator)[left.length - 1];
  for (let index = left.length - 2; index >= 0; index--) result = or([strict[index], and([equal[index], result])]);
  return result;
}

/** An integer would round the fraction of a JSON number, and a DOUBLE the last digits of a BIGINT. */
function typeForJson(type: SqlType): SqlType {
  if (type.id === 'BIGINT') return decimalOf(38, 18);
  return isExactNumber(type) ? DOUBLE : type;
}

/**
 * JSON is read as the type that it is compared with, unless that is text. Like any quoted literal, `x'AB'` takes that
 * type too, and fails if a row meets it in the wrong one.
 */
function inTypeOf(analysis: Analysis, { type }: ExprNodeDesc, operand: ExprNodeDesc): ExprNodeDesc {
  if (isJson(operand.type) && type.id !== 'VARCHAR' && type.id !== 'NULL')
    return explicitCast(analysis, operand, typeForJson(type));
  if (operand.kind !== 'constant' || operand.type.id !== 'BINARY' || !isNumber(type)) return operand;
  return castBy(coreFunction('scalar', 'binary literal cast'), operand, type) ?? operand;
}

export function compare(scope: Scope, operator: string, left: ExprNodeDesc, right: ExprNodeDesc): ExprNodeDesc {
  if (!isCall(left, 'row') || !isCall(right, 'row')) {
    const { analysis } = scope;
    return apply(analysis, operator, [inTypeOf(analysis, right, left), inTypeOf(analysis, left, right)]);
  }
  const once = (item: ExprNodeDesc): ExprNodeDesc => scope.once(item);
  return compareItems(scope, operator, left.args.map(once), right.args.map(once));
}

/** The items of a list that is one constant array, as a parameter gives. */
function spread(
  { analysis }: Scope,
  items: readonly ExprNodeDesc[],
  value: ExprNodeDesc,
): readonly ExprNodeDesc[] | undefined {
  const [{ type }] = items;
  if (items.length > 1 || type.id !== 'ARRAY' || arrayDepth(type) <= arrayDepth(value.type)) return items;
  const array = knownValue(analysis, items[0]);
  if (array === null) return [constant(type.element, null)];
  return Array.isArray(array)
    ? array.map((item) => constant(type.element, item, type.element.id === 'VARCHAR'))
    : undefined;
}

/** As the OR of an equality for each element: NULL if none matches but one is NULL, and FALSE if there are none. */
function isInArray(scope: Scope, value: ExprNodeDesc, given: ExprNodeDesc): ExprNodeDesc {
  const analysis = inStandardDialect(scope.analysis);
  const array = scope.once(given);
  const isPositive = (name: string, ...args: ExprNodeDesc[]): ExprNodeDesc =>
    builtIn('>', [apply(analysis, name, [array, ...args]), constant(INTEGER, 0)]);
  const hasNull = builtIn('is true', [isPositive('array_position', constant(NULL_TYPE, null))]);
  const contains = apply(analysis, 'array_contains', [array, value]);
  return and([or([contains, and([hasNull, constant(BOOLEAN, null)])]), isPositive('array_length')]);
}

/** Constants become one lookup in a hash table. Any other item is an equality in an OR. */
export function isIn(scope: Scope, given: ExprNodeDesc, written: readonly ExprNodeDesc[]): ExprNodeDesc {
  const items = written.length === 0 ? written : spread(scope, written, given);
  if (!items) return isInArray(scope, given, written[0]);
  const value = isCall(given, 'row') ? given : scope.once(given);
  const type = commonTypeOf([value, ...items].map(argumentOf));
  const constants: Value[] = [];
  const others: ExprNodeDesc[] = [];
  for (const item of items) {
    const known =
      type && !isNested(type) && item.columns.length === 0 ? knownValue(scope.analysis, castTo(item, type)) : undefined;
    if (known === undefined || known instanceof Failure) others.push(compare(scope, '=', value, item));
    else if (known === null) others.push(constant(BOOLEAN, null));
    else constants.push(known);
  }
  if (!type || constants.length === 0) return or(others);
  const needsNoCast =
    isExactNumber(type) &&
    isExactNumber(value.type) &&
    scaleOf(type) === scaleOf(value.type) &&
    constants.every((item) => fitsType(item as Exact, value.type));
  return or([inList(needsNoCast ? value : castTo(value, type), constants), ...others]);
}

/** The name in `x IN name`, unless it is a table's. A parameter of a lambda or a macro hides a table. */
function namedList(scope: Scope, { orColumn }: SubqueryNode): ColumnNode | undefined {
  if (!orColumn) return undefined;
  const { commonTables, environment, macro } = scope.analysis;
  const [first] = orColumn.path;
  if (isLambdaParameter(scope, first) || macro?.args.has(first.toLowerCase())) return orColumn;
  const name = orColumn.path.join('.');
  const isTable =
    commonTables.has(name.toLowerCase()) ||
    environment.externalTables.has(name) ||
    environment.tables.relation(qualify(name), environment.searchPath);
  return isTable ? undefined : orColumn;
}

/** A subquery becomes a join, which is placed later, and the expression reads a column of that join. */
export const subqueryProcessor: Processor<SubqueryNode> = (node, [operand], scope) => {
  const { mode, comparison = '=', query, start, end } = node;
  const { analysis } = scope;
  if (scope.deferred.size >= LIMITS.planDepth)
    throw new SkepError('LIMIT', `One SELECT has at most ${LIMITS.planDepth} subqueries.`);
  const list = namedList(scope, node);
  if (list) return apply(inStandardDialect(analysis), 'contains', [scope.analyze(list), operand]);
  const given = analysis.analyzeQuery(query, analysis, scope);
  const { plan, columns } = mode === 'array' && given.columns.length === 1 ? listingOf(analysis, given) : given;
  if (mode === 'scalar' || mode === 'array') {
    if (columns.length !== 1)
      throw new SkepError('SEMANTIC', `A subquery used as a value must give one column, not ${columns.length}.`);
    // A view's text is not the statement's.
    const span = analysis.views.length === 0 ? { start, end } : undefined;
    return scope.defer(columns[0], { ...join('single', ONE_ROW, plan), span });
  }
  const column = analysis.columns.create(mode === 'exists' ? 'found' : 'matched', BOOLEAN);
  let test: ExprNodeDesc = TRUE;
  if (mode !== 'exists') {
    const items = (columns.length > 1 ? itemsOf(operand) : [operand]).map((item) => scope.once(item));
    test = compareItems(scope, mode === 'all' ? NEGATED[comparison] : comparison, items, columns);
  }
  scope.defer(column, { ...join('mark', ONE_ROW, plan), mark: { column, test } });
  return mode === 'all' ? builtIn('not', [column]) : column;
};
