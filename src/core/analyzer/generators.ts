import { SkepError, type Span } from '../common/errors.js';
import { castTo } from '../plan/build.js';
import type { Column, ExprNodeDesc } from '../plan/expr.js';
import type { Plan } from '../plan/plan.js';
import { arrayOf, BIGINT, INTEGER, typeName } from '../types/sql-type.js';
import type { NamedExpr, RowGenerator } from './environment.js';
import { apply, knownValue } from './overloads.js';
import type { Scope } from './scope.js';

export const unnestEach: RowGenerator = (args, { unnest }) =>
  args.map((arg) => ({ name: 'unnest', expr: unnest(arg) }));

export function ordinalOf(scope: Scope): Column {
  scope.ordinal ??= scope.analysis.columns.create('ordinality', BIGINT, 2 ** 31);
  return scope.ordinal;
}

/** Notes a generator's arrays for the scope's UNNEST operator, and gives the generator's columns. */
export function generate(scope: Scope, name: string, args: readonly ExprNodeDesc[], span: Span): NamedExpr[] {
  scope.forbid(`the arguments of ${name}`, args, ['unnest']);
  const { analysis } = scope;
  const unnest = (given: ExprNodeDesc): Column => {
    const expr = given.type.id === 'NULL' ? castTo(given, arrayOf(INTEGER)) : given;
    if (expr.type.id !== 'ARRAY') throw new SkepError('TYPE', `${name} needs an ARRAY, not ${typeName(expr.type)}.`);
    const known = expr.deterministic ? scope.unnests.find((other) => other.expr.key === expr.key) : undefined;
    const column = known?.column ?? analysis.columns.create(name, expr.type.element);
    if (!known) scope.unnests.push({ column, expr });
    return scope.markStage(column, 'unnest', span);
  };
  const columns = analysis.environment.generators.get(name)?.(args, {
    apply: (callee, operands) => apply(analysis, callee, operands),
    constantValue: (expr) => knownValue(analysis, expr),
    unnest,
    ordinal: () => ordinalOf(scope),
  });
  if (!columns?.length) throw new SkepError('TYPE', `${name} needs an argument.`);
  return columns;
}

/** The plan under the UNNEST operator that the scope's generators call for, if they call for one. */
export function placeUnnests(scope: Scope, plan: Plan, arrays = scope.unnests, outer = false): Plan {
  if (arrays.length === 0) return plan;
  const input = scope.attach(
    plan,
    arrays.map((array) => array.expr),
  );
  return { kind: 'unnest', input, arrays, ordinal: ordinalOf(scope), outer };
}
