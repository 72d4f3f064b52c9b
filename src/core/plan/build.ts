import { addNew, flatMap } from '../common/collections.js';
import { SkepError } from '../common/errors.js';
import { CORE_FUNCTIONS } from '../functions/core.js';
import type { Argument, ScalarOverload } from '../functions/definition.js';
import type { SpecialForm } from '../functions/operators/logic.js';
import { SPECIAL_FORMS } from '../functions/operators/logic.js';
import type { BoundFunction, FunctionKind, Overloads, RegisteredFunction } from '../functions/registry.js';
import { bindFunction } from '../functions/registry.js';
import { arrayOf, BOOLEAN, type SqlType, sameType, typeName } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { folded } from './constant-value.js';
import { call, constant, type ExprNodeDesc, FALSE, isConnective, isConstant, specialForm, TRUE } from './expr.js';

/** A function of the core that is known to exist. */
export function coreFunction<Kind extends FunctionKind>(kind: Kind, id: string): RegisteredFunction<Overloads[Kind]> {
  return CORE_FUNCTIONS.withId(kind, id) as RegisteredFunction<Overloads[Kind]>;
}

const STANDARD_CAST = coreFunction('scalar', 'cast');

/** The conversion by one of the cast functions, if that has one for these types. */
export function castBy(
  cast: RegisteredFunction<ScalarOverload>,
  expr: ExprNodeDesc,
  type: SqlType,
): ExprNodeDesc | undefined {
  const bound = bindFunction(cast, [{ type: expr.type }, { type }]);
  return bound && call('cast', bound.fn, [expr], bound.overload.bound?.(expr.bound));
}

export function castTo(expr: ExprNodeDesc, type: SqlType): ExprNodeDesc {
  if (sameType(expr.type, type)) return expr.kind === 'constant' && expr.untyped ? constant(type, expr.value) : expr;
  const cast = castBy(STANDARD_CAST, expr, type);
  if (!cast) throw new SkepError('TYPE', `Cannot convert ${typeName(expr.type)} to ${typeName(type)}.`);
  return expr.kind === 'constant' ? folded(cast, CORE_FUNCTIONS) : cast;
}

export function argumentOf(expr: ExprNodeDesc): Argument {
  return expr.kind === 'constant'
    ? { type: expr.type, constant: expr.value, untyped: expr.untyped }
    : { type: expr.type };
}

function isSpecialForm(id: string): id is SpecialForm {
  return Object.hasOwn(SPECIAL_FORMS, id);
}

/** The node for a function whose overload has been chosen, with its implicit casts. */
export function applied({ fn, overload }: BoundFunction<ScalarOverload>, given: readonly ExprNodeDesc[]): ExprNodeDesc {
  const args = given.map((arg, index) => castTo(arg, overload.args[index]));
  if (isSpecialForm(fn.id)) return specialForm(fn.id, args);
  return call('call', fn, args, overload.bound?.(...args.map((arg) => arg.bound)));
}

/** A call of one of the core's functions on arguments that are known to suit it. */
export function builtIn(id: string, args: readonly ExprNodeDesc[]): ExprNodeDesc {
  const bound = bindFunction(coreFunction('scalar', id), args.map(argumentOf));
  if (bound) return applied(bound, args);
  throw new SkepError('TYPE', `Cannot apply ${id} to ${args.map((arg) => typeName(arg.type)).join(' and ')}.`);
}

/** The terms of an AND or an OR. Anything else is its own only term, and the neutral value has none. */
export function termsOf(kind: 'and' | 'or', expr: ExprNodeDesc): readonly ExprNodeDesc[] {
  if (!isConnective(expr) || expr.kind !== kind) return isConstant(expr, kind === 'and') ? [] : [expr];
  return expr.args.some((arg) => arg.kind === kind) ? flatMap(expr.args, (arg) => termsOf(kind, arg)) : expr.args;
}

export function conjunctsOf(expr: ExprNodeDesc): readonly ExprNodeDesc[] {
  return termsOf('and', expr);
}

function withoutRepeats(terms: readonly ExprNodeDesc[]): ExprNodeDesc[] {
  const seen = new Set<string>();
  return terms.filter((term) => !term.deterministic || addNew(seen, term.key));
}

/** A flat AND or OR of the terms, in their order, without repeats. */
export function connect(kind: 'and' | 'or', given: readonly ExprNodeDesc[]): ExprNodeDesc {
  const all = flatMap(given, (term) => termsOf(kind, term));
  const terms = (all.length > 1 ? withoutRepeats(all) : all).map((term) => castTo(term, BOOLEAN));
  if (terms.length === 0) return kind === 'and' ? TRUE : FALSE;
  return terms.length === 1 ? terms[0] : specialForm(kind, terms);
}

export function and(terms: readonly ExprNodeDesc[]): ExprNodeDesc {
  return connect('and', terms);
}

export function or(terms: readonly ExprNodeDesc[]): ExprNodeDesc {
  return connect('or', terms);
}

/** `value IN (…)` for constants of the value's own type, none of them NULL. */
export function inList(value: ExprNodeDesc, list: readonly Value[]): ExprNodeDesc {
  if (list.length === 1) return builtIn('=', [value, constant(value.type, list[0])]);
  return list.length === 0 ? FALSE : builtIn('in', [value, constant(arrayOf(value.type), list)]);
}

/** The predicate in a form that can be tested early: rows on which it fails get through, to meet the original later. */
export function lenient(predicate: ExprNodeDesc): ExprNodeDesc {
  return predicate.canFail ? specialForm('lenient', [predicate]) : predicate;
}

export function withoutLenience(predicate: ExprNodeDesc): ExprNodeDesc {
  return predicate.kind === 'lenient' ? predicate.args[0] : predicate;
}
