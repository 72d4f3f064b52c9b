import { SkepError } from '../common/errors.js';
import type { Argument, Definition, Signature } from '../functions/definition.js';
import type { Definitions, FunctionKind } from '../functions/registry.js';
import { argumentOf, castTo } from '../plan/build.js';
import { call, type ExprNodeDesc, isCall } from '../plan/expr.js';
import { castOverload, resolveCall } from '../plan/recipes.js';
import {
  BOOLEAN,
  DATE,
  DOUBLE,
  isNested,
  isNumber,
  type SqlType,
  sameType,
  TIMESTAMP,
  typeName,
  VARCHAR,
} from '../types/sql-type.js';
import type { Interval } from '../types/value.js';
import type { Analysis } from './environment.js';

/** Conversions are tried in every combination, so only for calls this short. Longer ones convert all arguments alike. */
const MAX_COMBINED_ARGUMENTS = 4;
const WHOLE_DAY_UNIT = /^interval (day|week|month|quarter|year|decade|century|millennium)( to month)?$/;

export function findFunction<Kind extends FunctionKind>(
  { environment, dialect }: Analysis,
  kind: Kind,
  name: string,
): Definitions[Kind] | undefined {
  return environment.functions.find(kind, dialect.functionPrefix + name) ?? environment.functions.find(kind, name);
}

function isWholeDays(expr: ExprNodeDesc, argument: Argument): boolean {
  if (expr.kind === 'call' && expr.name.startsWith('interval ')) return WHOLE_DAY_UNIT.test(expr.name);
  if (argument.constant) return (argument.constant as Interval).micros === 0;
  if (!isCall(expr, '*') && !isCall(expr, '-') && !isCall(expr, '+')) return false;
  return expr.args.every((arg) => (arg.type.id === 'INTERVAL' ? describe(arg).wholeDays : arg.type.id.includes('INT')));
}

function describe(expr: ExprNodeDesc): Argument {
  const argument = argumentOf(expr);
  return expr.type.id === 'INTERVAL' ? { ...argument, wholeDays: isWholeDays(expr, argument) } : argument;
}

/** A CAST as the dialect means it. */
export function explicitCast({ dialect }: Analysis, expr: ExprNodeDesc, type: SqlType): ExprNodeDesc {
  if (dialect.castStyle === 'standard' || sameType(expr.type, type)) return castTo(expr, type);
  const overload = castOverload(expr.type, type, dialect.castStyle);
  return overload ? call('hive_cast', overload, [expr]) : castTo(expr, type);
}

/** In the Hive dialect: the lists of types to try when no overload takes the arguments as they are, best first. */
function conversions(types: readonly SqlType[], textFirst: boolean): SqlType[][] {
  const toText = types.map((type) => (isNested(type) || type.id === 'BOOLEAN' ? type : VARCHAR));
  const fromText = (target: SqlType): SqlType[] => types.map((type) => (type.id === 'VARCHAR' ? target : type));
  const temporal = types.some((type) => type.id === 'DATE') ? [DATE, TIMESTAMP] : [TIMESTAMP, DATE];
  const targets = types.some((type) => type.id === 'INTERVAL') ? temporal : [DOUBLE, ...temporal, BOOLEAN];
  const alike = textFirst ? [toText, ...targets.map(fromText)] : [...targets.map(fromText), toText];
  if (types.length > MAX_COMBINED_ARGUMENTS) return alike;
  let combined: SqlType[][] = [[]];
  for (const [index, type] of types.entries()) {
    const choices =
      type.id === 'VARCHAR' ? [type, DOUBLE, { id: 'INTEGER' } as const, DATE, TIMESTAMP] : [type, toText[index]];
    combined = combined.flatMap((start) => choices.map((choice) => [...start, choice]));
  }
  return [...alike, ...combined];
}

function mismatch(analysis: Analysis, definition: Definition<unknown>, args: readonly ExprNodeDesc[]): SkepError {
  const types = args.map((arg) => typeName(arg.type));
  const notes = args.flatMap((arg) => arg.columns.flatMap((id) => analysis.typeNotes.get(id) ?? []));
  const isOperator = !definition.usage.includes(`${definition.name.replace(/^hive_/, '')}(`);
  const hasText = args.some((arg) => arg.type.id === 'VARCHAR') && args.some((arg) => isNumber(arg.type));
  const problem = isOperator
    ? `Cannot apply ${definition.name.toUpperCase()} to ${types.join(' and ')}.${hasText ? ' Add a CAST.' : ''}`
    : `No form of ${definition.usage} takes ${args.length === 0 ? 'no arguments' : `(${types.join(', ')})`}.`;
  return new SkepError('TYPE', [problem, ...new Set(notes)].join(' '));
}

/** Chooses the overload for a call, and casts the arguments to its types. */
export function bind<Overload extends Signature>(
  analysis: Analysis,
  definition: Definition<Overload>,
  given: readonly ExprNodeDesc[],
): { overload: Overload; args: ExprNodeDesc[] } {
  const attempt = (args: readonly ExprNodeDesc[]) => {
    const overload = resolveCall(definition, args.map(describe), analysis.environment);
    return overload && { overload, args: args.map((arg, index) => castTo(arg, overload.args[index])) };
  };
  let bound = attempt(given);
  if (!bound && analysis.dialect.convertsText) {
    // Text meets a number as a number in arithmetic and comparisons, and as text everywhere else.
    const textFirst = /^(hive_)?(case|coalesce|array|map|greatest|least)$/.test(definition.name);
    for (const types of conversions(
      given.map((arg) => arg.type),
      textFirst,
    )) {
      bound ??= attempt(given.map((arg, index) => explicitCast(analysis, arg, types[index])));
    }
  }
  if (!bound) throw mismatch(analysis, definition, given);
  return bound;
}

/** A call of a scalar function or an operator that is known to exist. */
export function apply(analysis: Analysis, name: string, given: readonly ExprNodeDesc[]): ExprNodeDesc {
  const definition = findFunction(analysis, 'scalar', name);
  if (!definition) throw new SkepError('UNSUPPORTED', `${name.toUpperCase()} is not supported.`);
  const { overload, args } = bind(analysis, definition, given);
  return call(definition.name, overload, args);
}

/** The expression as a condition. As in DuckDB, a number is true unless it is zero. */
export function asCondition(expr: ExprNodeDesc, clause: string): ExprNodeDesc {
  const { type } = expr;
  const converts =
    type.id === 'BOOLEAN' || type.id === 'NULL' || isNumber(type) || (expr.kind === 'constant' && expr.untyped);
  if (converts) return castTo(expr, BOOLEAN);
  throw new SkepError('TYPE', `${clause} needs a BOOLEAN, not ${typeName(type)}.`);
}
