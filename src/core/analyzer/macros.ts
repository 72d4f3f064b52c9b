import type { Macro, SearchPath, Snapshot } from '../catalog/snapshot.js';
import { cached } from '../common/collections.js';
import { errorAt, SkepError, type Span } from '../common/errors.js';
import { accepts } from '../functions/definition.js';
import type {
  CallNode,
  CreateMacro,
  Expression,
  MacroOverload,
  NamedArgument,
  TableFunction,
  TypeName,
} from '../parser/ast.js';
import { parseScript } from '../parser/parse.js';
import { argumentOf, castTo } from '../plan/build.js';
import type { ExprNodeDesc } from '../plan/expr.js';
import type { Query } from '../plan/plan.js';
import type { SqlType } from '../types/sql-type.js';
import { sameType } from '../types/sql-type.js';
import { inStatementZone } from './overloads.js';
import type { Analysis, Scope } from './scope.js';
import { inView, within } from './tables.js';
import { resolveType } from './type-names.js';

// A macro's body is analyzed at each call, and its parameters stand for the expressions that the call gives them.

const parsedMacros = new WeakMap<Macro, readonly MacroOverload[]>();

export function overloadsOf(macro: Macro): readonly MacroOverload[] {
  return cached(
    parsedMacros,
    macro,
    () => (parseScript(macro.sql, () => macro.dialect).next().value as CreateMacro).overloads,
  );
}

/** `a.f(x)` calls the macro `f` of the schema `a`, if there is one. Then `a` is no argument. */
export function qualifiedMacro(
  tables: Snapshot,
  { name, isMethod, children: [receiver] }: CallNode,
): Macro | undefined {
  return isMethod && receiver.kind === 'column' ? tables.macro({ schema: receiver.path.join('.'), name }) : undefined;
}

export function macroOf(tables: Snapshot, path: SearchPath, node: CallNode | TableFunction): Macro | undefined {
  return (node.kind === 'call' && qualifiedMacro(tables, node)) || tables.macro({ name: node.name }, path);
}

/** For each parameter its argument, or undefined where the default applies. */
type Arguments = readonly (ExprNodeDesc | undefined)[];

function matchArguments(
  { parameters }: MacroOverload,
  positional: Arguments,
  named: ReadonlyMap<string, ExprNodeDesc>,
): Arguments | undefined {
  const args = parameters.map(({ name }, index) => positional[index] ?? named.get(name.name.toLowerCase()));
  const usesAll = args.filter((arg) => arg).length === positional.length + named.size;
  return usesAll && parameters.every((parameter, index) => args[index] ?? parameter.default) ? args : undefined;
}

function parameterType(analysis: Analysis, type: TypeName): SqlType {
  return inStatementZone(analysis, resolveType(type, analysis.dialect.bareDecimal));
}

/** An argument of its parameter's very type fits best, then one that converts, then one whose parameter has no type. */
function misfit(analysis: Analysis, { parameters }: MacroOverload, args: Arguments): number {
  return parameters.reduce((sum, parameter, index) => {
    const [arg, type] = [args[index], parameter.type && parameterType(analysis, parameter.type)];
    if (!arg || (type && sameType(type, arg.type))) return sum;
    return sum + (!type ? 2 : accepts(type, argumentOf(arg)) ? 1 : Number.POSITIVE_INFINITY);
  }, 0);
}

function chooseOverload(
  scope: Scope,
  macro: Macro,
  positional: Arguments,
  options: readonly NamedArgument[],
): [MacroOverload, Arguments] {
  const named = new Map(options.map(({ name, value }) => [name.name.toLowerCase(), scope.analyze(value)]));
  const candidates = overloadsOf(macro).flatMap((overload) => {
    const args = named.size === options.length ? matchArguments(overload, positional, named) : undefined;
    const cost = args ? misfit(scope.analysis, overload, args) : Number.POSITIVE_INFINITY;
    return args && Number.isFinite(cost) ? [{ overload, args, cost }] : [];
  });
  const [best, next] = candidates.sort((left, right) => left.cost - right.cost);
  if (best && best.cost !== next?.cost) return [best.overload, best.args];
  const forms = overloadsOf(macro).map(({ parameters }) => {
    const texts = parameters.map(({ name, type, default: given }) =>
      macro.sql.slice(name.start, (given ?? type ?? name).end),
    );
    return `${macro.name}(${texts.join(', ')})`;
  });
  const problem = best ? 'fit several forms of the macro. Add a CAST' : 'do not fit the macro';
  throw new SkepError('TYPE', `These arguments ${problem}: ${forms.join(' or ')}.`);
}

/** Runs `analyzeBody` with the overload's parameters in reach of `scope`, in place of its columns. */
export function inMacro<Result>(
  scope: Scope,
  macro: Macro,
  overload: MacroOverload,
  given: Arguments,
  span: Span,
  analyzeBody: () => Result,
): Result {
  const around = scope.analysis.macro?.overloads ?? [];
  if (around.includes(overload)) throw errorAt(span, 'NAME', `The macro ${macro.name} is defined by itself.`);
  scope.analysis.sizes.countMacroCall(span);
  const args = new Map<string, ExprNodeDesc>();
  const analysis = {
    ...inView(scope.analysis, macro),
    macro: { caller: scope, args, overloads: [...around, overload] },
  };
  const expand = (): Result => {
    for (const [index, { name, type, default: fallback }] of overload.parameters.entries()) {
      const arg = given[index] ?? scope.analyze(fallback as Expression);
      args.set(name.name.toLowerCase(), type ? castTo(arg, parameterType(analysis, type)) : arg);
    }
    return analyzeBody();
  };
  return within(`the macro ${macro.name}`, span, () =>
    analysis.sizes.nested(span, () => scope.withAnalysis(analysis, expand)),
  );
}

export function macroCall(scope: Scope, node: CallNode, macro: Macro, children: readonly ExprNodeDesc[]): ExprNodeDesc {
  if (
    node.over ||
    node.distinct ||
    node.filter ||
    node.ignoreNulls ||
    node.orderBy.length + node.withinGroup.length > 0
  ) {
    throw new SkepError('SEMANTIC', `${macro.name} is a macro, so it takes no OVER, DISTINCT, FILTER or ORDER BY.`);
  }
  const positional = qualifiedMacro(scope.analysis.environment.tables, node) ? children.slice(1) : children;
  const [overload, args] = chooseOverload(scope, macro, positional, node.options ?? []);
  const { body } = overload;
  if (body.kind === 'query') throw new SkepError('SEMANTIC', `${macro.name} is a table macro, so it belongs in FROM.`);
  return inMacro(scope, macro, overload, args, node, () => scope.analyze(body));
}

/** The query of a table macro, which reads as outer columns those of `scope` that its arguments read. */
export function tableMacroCall(
  scope: Scope,
  node: TableFunction,
  macro: Macro,
): Query & { readonly args: readonly ExprNodeDesc[] } {
  const [overload, given] = chooseOverload(
    scope,
    macro,
    node.args.map((arg) => scope.analyze(arg)),
    node.options,
  );
  const { body } = overload;
  if (body.kind !== 'query')
    throw new SkepError('SEMANTIC', `${macro.name} is a macro for a value. A table macro is made with AS TABLE.`);
  const args = given.filter((arg) => arg !== undefined);
  scope.forbid('FROM', args);
  const query = inMacro(scope, macro, overload, given, node, () =>
    scope.analysis.analyzeQuery(body, scope.analysis, scope),
  );
  return { ...query, args };
}
