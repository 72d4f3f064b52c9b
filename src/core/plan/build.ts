import { flatMap } from '../common/collections.js';
import { Failure, SkepError } from '../common/errors.js';
import { checkInterrupt } from '../common/guard.js';
import type { Argument, ScalarOverload } from '../functions/definition.js';
import { LENIENT_COPY } from '../functions/operators/logic.js';
import { BUILT_INS } from '../functions/registry.js';
import { arrayOf, BOOLEAN, type SqlType, sameType, typeName } from '../types/sql-type.js';
import { type Value, valueBytes } from '../types/value.js';
import {
  call,
  constant,
  type ExprNodeDesc,
  type ExprNodeGenericFuncDesc,
  FALSE,
  isCall,
  isConstant,
  LENIENT,
  TRUE,
} from './expr.js';
import { castOverload, resolveCall } from './recipes.js';

/** A larger value is left for the operators to compute, where the memory limit counts it. */
const MAX_FOLDED_BYTES = 4_000_000;

/** The value of an expression that reads no column, unless it fails or is not deterministic. */
export function constantValue(expr: ExprNodeDesc): Value | Failure | undefined {
  if (expr.kind === 'constant') return expr.value;
  if (expr.columns.length > 0 || !expr.deterministic) return undefined;
  if (expr.kind === 'field') {
    const struct = constantValue(expr.struct);
    return Array.isArray(struct) ? struct[expr.index] : struct;
  }
  if (expr.kind !== 'call') return undefined;
  const values: Value[] = [];
  for (const arg of expr.args) {
    const value = constantValue(arg);
    if (value === undefined || value instanceof Failure) return value;
    values.push(value);
  }
  if (!expr.overload.handlesNulls && values.includes(null)) return null;
  checkInterrupt();
  const result = expr.overload.scalar(...(values as never[]));
  return result instanceof Failure || expr.name === 'cast' || valueBytes(result) <= MAX_FOLDED_BYTES
    ? result
    : undefined;
}

/** A constant in place of the expression, if it is one. One that fails stays, to fail only if a row reaches it. */
export function folded(expr: ExprNodeDesc): ExprNodeDesc {
  if (expr.kind === 'constant') return expr;
  const value = constantValue(expr);
  return value === undefined || value instanceof Failure ? expr : constant(expr.type, value);
}

export function castTo(expr: ExprNodeDesc, type: SqlType): ExprNodeDesc {
  if (sameType(expr.type, type)) return expr.kind === 'constant' && expr.untyped ? constant(type, expr.value) : expr;
  const overload = castOverload(expr.type, type);
  if (!overload) throw new SkepError('TYPE', `Cannot convert ${typeName(expr.type)} to ${typeName(type)}.`);
  const cast = call('cast', overload, [expr]);
  return expr.kind === 'constant' ? folded(cast) : cast;
}

export function argumentOf(expr: ExprNodeDesc): Argument {
  if (expr.kind === 'constant') return { type: expr.type, constant: expr.value, untyped: expr.untyped };
  const value = constantValue(expr);
  return { type: expr.type, constant: value instanceof Failure ? undefined : value };
}

/** A call with its implicit casts. */
export function castingCall(
  name: string,
  overload: ScalarOverload,
  args: readonly ExprNodeDesc[],
): ExprNodeGenericFuncDesc {
  return call(
    name,
    overload,
    args.map((arg, index) => castTo(arg, overload.args[index])),
  );
}

/** A call of a built-in function on arguments that are known to suit it. */
export function builtIn(name: string, args: readonly ExprNodeDesc[]): ExprNodeGenericFuncDesc {
  const definition = BUILT_INS.find('scalar', name);
  const overload = definition && resolveCall(definition, args.map(argumentOf));
  if (overload) return castingCall(name, overload, args);
  throw new SkepError('TYPE', `Cannot apply ${name} to ${args.map((arg) => typeName(arg.type)).join(' and ')}.`);
}

/** The terms of an AND or an OR. Anything else is its own only term, and the neutral value has none. */
export function termsOf(name: 'and' | 'or', expr: ExprNodeDesc): readonly ExprNodeDesc[] {
  if (isCall(expr, name))
    return expr.args.some((arg) => isCall(arg, name)) ? flatMap(expr.args, (arg) => termsOf(name, arg)) : expr.args;
  return isConstant(expr, name === 'and') ? [] : [expr];
}

export function conjunctsOf(expr: ExprNodeDesc): readonly ExprNodeDesc[] {
  return termsOf('and', expr);
}

/** By the number of terms. Moving a term makes a new AND at every operator that it passes, so overloads are kept. */
const CONNECTIVES: Record<'and' | 'or', ScalarOverload[]> = { and: [], or: [] };
const MAX_KEPT_TERMS = 64;

function withoutRepeats(terms: readonly ExprNodeDesc[]): ExprNodeDesc[] {
  const seen = new Set<string>();
  return terms.filter((term) => !term.deterministic || seen.size < seen.add(term.key).size);
}

/** A flat AND or OR of the terms, in their order, without repeats. */
export function connect(name: 'and' | 'or', given: readonly ExprNodeDesc[]): ExprNodeDesc {
  const all = flatMap(given, (term) => termsOf(name, term));
  const terms = all.length > 1 ? withoutRepeats(all) : all;
  if (terms.length === 0) return name === 'and' ? TRUE : FALSE;
  if (terms.length === 1) return castTo(terms[0], BOOLEAN);
  if (terms.length > MAX_KEPT_TERMS || terms.some((term) => term.type.id !== 'BOOLEAN')) return builtIn(name, terms);
  const overloads = CONNECTIVES[name];
  overloads[terms.length] ??= builtIn(
    name,
    terms.map(() => TRUE),
  ).overload;
  return call(name, overloads[terms.length], terms);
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
  if (!predicate.canFail) return predicate;
  return call(LENIENT, resolveCall(LENIENT_COPY, [{ type: BOOLEAN }]) as ScalarOverload, [predicate]);
}

export function withoutLenience(predicate: ExprNodeDesc): ExprNodeDesc {
  return isCall(predicate, LENIENT) ? predicate.args[0] : predicate;
}
