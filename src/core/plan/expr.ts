import { LIMITS } from '../common/limits.js';
import type { LambdaOperation } from '../functions/lambdas.js';
import type { SpecialForm } from '../functions/operators/logic.js';
import type { FunctionRef } from '../functions/registry.js';
import { boundOfType, rangeOfType } from '../types/exact.js';
import { arrayOf, BOOLEAN, inZone, isIntegral, type SqlType, type StructType, typeName } from '../types/sql-type.js';
import { identityOf, type Value } from '../types/value.js';

/** What every expression knows of itself. It is all worked out when the node is made. */
interface Traits {
  readonly type: SqlType;
  /** Two expressions with the same key are the same expression. */
  readonly key: string;
  /** The ids of the columns that it reads. */
  readonly columns: readonly number[];
  readonly deterministic: boolean;
  /** Whether some row could make it, or any part of it, fail. */
  readonly canFail: boolean;
  /** For an integral type, no value is larger in magnitude. */
  readonly bound: number;
  /** The nodes of its tree, where a part that it holds twice counts twice. */
  readonly size: number;
  readonly depth: number;
}

export interface ExprNodeConstantDesc extends Traits {
  readonly kind: 'constant';
  readonly value: Value;
  /** A quoted literal that has not yet been given a type by its surroundings. */
  readonly untyped: boolean;
}

/** A column of some operator's output. Its id is unique in the query, so no rewrite ever renumbers anything. */
export interface ExprNodeColumnDesc extends Traits {
  readonly kind: 'column';
  readonly id: number;
  readonly name: string;
  /** The table alias, which tells columns of one name apart in EXPLAIN. */
  readonly table: string | undefined;
}

/** An operator or a function. A cast is told apart by its kind, and its `fn` says in which style it converts. */
export interface ExprNodeGenericFuncDesc<Kind extends 'call' | 'cast' = 'call' | 'cast'> extends Traits {
  readonly kind: Kind;
  readonly fn: FunctionRef;
  readonly args: readonly ExprNodeDesc[];
  /** How large the result could be for these arguments, if the function can tell. Past its type's range it overflows. */
  readonly rawBound: number | undefined;
}

/**
 * Unlike a call, it computes an operand only for the rows that need it. `case` has each WHEN and its THEN, then the
 * ELSE. `lenient` is TRUE where its operand fails, so a copy of a term can be moved in that form and add no error.
 */
export interface ExprNodeSpecialFormDesc<Kind extends SpecialForm = SpecialForm> extends Traits {
  readonly kind: Kind;
  readonly args: readonly ExprNodeDesc[];
}

export type ConnectiveDesc = ExprNodeSpecialFormDesc<'and'> | ExprNodeSpecialFormDesc<'or'>;

export interface ExprNodeFieldDesc extends Traits {
  readonly kind: 'field';
  readonly struct: ExprNodeDesc;
  readonly index: number;
}

/**
 * A lambda over the elements of a list, the first operand. Its body is closed: it reads only `parameters`, whose ids are
 * their positions. Those are the element, its index from 1, and one for each further operand, which is a value that the
 * lambda captures. So a rule sees only the operands. For `list_reduce` the second operand is the initial value, and its
 * parameter the accumulator; with `hasInitial` false it is a NULL, and the first element takes its place.
 */
export interface ExprNodeLambdaDesc extends Traits {
  readonly kind: 'lambda';
  readonly operation: LambdaOperation;
  readonly args: readonly ExprNodeDesc[];
  readonly parameters: readonly Column[];
  readonly body: ExprNodeDesc;
  readonly hasInitial: boolean;
}

/** A typed expression: plain data that never changes. Evaluators hold the state. */
export type ExprNodeDesc =
  | ExprNodeConstantDesc
  | ExprNodeColumnDesc
  | ExprNodeGenericFuncDesc<'call'>
  | ExprNodeGenericFuncDesc<'cast'>
  | { [Kind in SpecialForm]: ExprNodeSpecialFormDesc<Kind> }[SpecialForm]
  | ExprNodeFieldDesc
  | ExprNodeLambdaDesc;
export type Column = ExprNodeColumnDesc;

const NO_COLUMNS: readonly number[] = [];

export function constant(type: SqlType, value: Value, untyped = false): ExprNodeConstantDesc {
  const key = `${typeName(type)} ${identityOf(value)}`;
  const bound = typeof value === 'number' || typeof value === 'bigint' ? Math.abs(Number(value)) : 0;
  return {
    kind: 'constant',
    type,
    key,
    columns: NO_COLUMNS,
    deterministic: true,
    canFail: false,
    bound,
    size: 1,
    depth: 1,
    value,
    untyped,
  };
}

export const TRUE = constant(BOOLEAN, true);
export const FALSE = constant(BOOLEAN, false);

/** Makes the columns of one query. */
export class ColumnFactory {
  private nextId = 0;

  /** A table keeps the zone in which it was made, so each TIMESTAMPTZ column is given the statement's. */
  constructor(private readonly timeZone?: string) {}

  create(name: string, type: SqlType, knownBound = Number.POSITIVE_INFINITY, table?: string): Column {
    const id = this.newId();
    const bound = Math.min(knownBound, boundOfType(type));
    return {
      kind: 'column',
      type: this.timeZone ? inZone(type, this.timeZone) : type,
      key: `#${id}`,
      columns: [id],
      deterministic: true,
      canFail: false,
      bound,
      size: 1,
      depth: 1,
      id,
      name,
      table,
    };
  }

  /** A new column to hold the expression's values. */
  holding(expr: ExprNodeDesc, name = expr.kind === 'column' ? expr.name : 'expr'): Column {
    return this.create(name, expr.type, expr.bound, expr.kind === 'column' ? expr.table : undefined);
  }

  newId(): number {
    return this.nextId++;
  }
}

function columnsOfAll(args: readonly ExprNodeDesc[]): readonly number[] {
  const readers = args.filter((arg) => arg.columns.length > 0);
  if (readers.length <= 1) return readers[0]?.columns ?? NO_COLUMNS;
  const ids = new Set<number>();
  for (const arg of readers) for (const id of arg.columns) ids.add(id);
  return [...ids];
}

/** The traits of a node over the operands. `own` is what the node itself adds to them. */
function traitsOver(
  label: string,
  type: SqlType,
  args: readonly ExprNodeDesc[],
  own: Pick<Traits, 'deterministic' | 'canFail'> & { readonly bound: number | undefined },
): Traits {
  let key = `${label}:${typeName(type)}(`;
  let size = 1;
  let depth = 1;
  let { deterministic, canFail } = own;
  for (const arg of args) {
    key += `${arg.key},`;
    size += arg.size;
    depth = Math.max(depth, arg.depth + 1);
    deterministic &&= arg.deterministic;
    canFail ||= arg.canFail;
  }
  const bound = own.bound !== undefined && own.bound < boundOfType(type) ? own.bound : boundOfType(type);
  return { type, key: `${key})`, columns: columnsOfAll(args), deterministic, canFail, bound, size, depth };
}

/** Past 2^53 a bound has been rounded, so one that only just fits proves nothing. */
function fits(bound: number, type: SqlType): boolean {
  return (bound < 2 ** 53 ? bound : bound * (1 + 1e-9)) <= rangeOfType(type).max;
}

/** A call or a cast whose arguments already have the function's types. */
export function call(
  kind: 'call' | 'cast',
  fn: FunctionRef,
  args: readonly ExprNodeDesc[],
  rawBound?: number,
): ExprNodeDesc {
  const bound = isIntegral(fn.returns) ? rawBound : undefined;
  const canFail = fn.canFail || (bound !== undefined && !fits(bound, fn.returns));
  const traits = traitsOver(fn.id, fn.returns, args, { deterministic: fn.deterministic, canFail, bound });
  return { kind, fn, args, rawBound: bound, ...traits };
}

/** A special form whose operands already have the right types. */
export function specialForm(kind: SpecialForm, args: readonly ExprNodeDesc[]): ExprNodeDesc {
  const { type } = args[args.length - 1];
  const results = kind === 'case' ? args.filter((_, index) => index % 2 === 1 || index === args.length - 1) : args;
  const bound = isIntegral(type) ? results.reduce((most, result) => Math.max(most, result.bound), 0) : undefined;
  const traits = traitsOver(kind, type, args, { deterministic: true, canFail: false, bound });
  return { kind, args, ...traits, canFail: kind !== 'lenient' && kind !== 'try' && traits.canFail };
}

export function field(struct: ExprNodeDesc, index: number): ExprNodeFieldDesc {
  const { type } = (struct.type as StructType).fields[index];
  const { columns, deterministic, canFail } = struct;
  const key = `${struct.key}.${index}`;
  return {
    kind: 'field',
    type,
    key,
    columns,
    deterministic,
    canFail,
    bound: boundOfType(type),
    size: struct.size + 1,
    depth: struct.depth + 1,
    struct,
    index,
  };
}

export function lambda(
  {
    operation,
    parameters,
    body,
    hasInitial,
  }: Pick<ExprNodeLambdaDesc, 'operation' | 'parameters' | 'body' | 'hasInitial'>,
  args: readonly ExprNodeDesc[],
): ExprNodeLambdaDesc {
  const type = { list_transform: arrayOf(body.type), list_filter: args[0].type, list_reduce: body.type }[operation];
  const canFail = body.canFail || (operation === 'list_reduce' && !hasInitial);
  const own = { deterministic: body.deterministic, canFail, bound: undefined };
  const traits = traitsOver(`${operation} ${hasInitial} ${body.key}`, type, args, own);
  const [size, depth] = [traits.size + body.size, Math.max(traits.depth, body.depth + 1)];
  return { kind: 'lambda', operation, args, parameters, body, hasInitial, ...traits, size, depth };
}

/** Whether it is a call of the function with that id. */
export function isCall<Id extends string>(
  expr: ExprNodeDesc,
  id: Id,
): expr is ExprNodeGenericFuncDesc<'call'> & { readonly fn: { readonly id: Id } } {
  return expr.kind === 'call' && expr.fn.id === id;
}

export function hasFunction(
  expr: ExprNodeDesc,
): expr is ExprNodeGenericFuncDesc<'call'> | ExprNodeGenericFuncDesc<'cast'> {
  return expr.kind === 'call' || expr.kind === 'cast';
}

export function isConnective(expr: ExprNodeDesc): expr is ConnectiveDesc {
  return expr.kind === 'and' || expr.kind === 'or';
}

export function isConstant(expr: ExprNodeDesc, value: Value): boolean {
  return expr.kind === 'constant' && expr.value === value;
}

export function operandsOf(expr: ExprNodeDesc): readonly ExprNodeDesc[] {
  if (expr.kind === 'constant' || expr.kind === 'column') return [];
  return expr.kind === 'field' ? [expr.struct] : expr.args;
}

/** Like `map`, but gives the same array when nothing changed. */
export function mapSame<Item>(items: readonly Item[], change: (item: Item) => Item): readonly Item[] {
  let changed: Item[] | undefined;
  for (let index = 0; index < items.length; index++) {
    const item = change(items[index]);
    if (item === items[index]) continue;
    changed ??= items.slice();
    changed[index] = item;
  }
  return changed ?? items;
}

/** The same expression over changed operands, which must keep their types; the same object if none changed. */
export function mapOperands(expr: ExprNodeDesc, change: (operand: ExprNodeDesc) => ExprNodeDesc): ExprNodeDesc {
  if (expr.kind === 'field') {
    const struct = change(expr.struct);
    return struct === expr.struct ? expr : field(struct, expr.index);
  }
  if (expr.kind === 'constant' || expr.kind === 'column') return expr;
  const args = mapSame(expr.args, change);
  if (args === expr.args) return expr;
  if (expr.kind === 'lambda') return lambda(expr, args);
  if (!hasFunction(expr)) return specialForm(expr.kind, args);
  const mayBeLarger = args.some((arg, index) => arg.bound > expr.args[index].bound);
  return call(expr.kind, expr.fn, args, mayBeLarger ? expr.fn.widestBound : expr.rawBound);
}

/** Replaces columns, given by id. */
export function substitute(expr: ExprNodeDesc, replacements: ReadonlyMap<number, ExprNodeDesc>): ExprNodeDesc {
  if (expr.kind === 'column') return replacements.get(expr.id) ?? expr;
  if (!expr.columns.some((id) => replacements.has(id))) return expr;
  return mapOperands(expr, (operand) => substitute(operand, replacements));
}

const MAX_GROWN_SIZE = 2000;

/**
 * Whether an expression is still of a sane size with definitions put in for its columns. A rule that does so at each
 * operator could otherwise double it each time.
 */
export function staysSmall(expr: ExprNodeDesc, replacements: ReadonlyMap<number, ExprNodeDesc>): boolean {
  const { size, depth } = substitute(expr, replacements);
  return size <= Math.max(expr.size, MAX_GROWN_SIZE) && depth <= Math.max(expr.depth, LIMITS.nesting);
}

/** Visits the expression and all its parts, parents first. */
export function forEachPart(expr: ExprNodeDesc, visit: (part: ExprNodeDesc) => void): void {
  visit(expr);
  for (const operand of operandsOf(expr)) forEachPart(operand, visit);
}

/** Visits every function that the expression calls, in a lambda's body too. */
export function forEachFunction(expr: ExprNodeDesc, visit: (fn: FunctionRef) => void): void {
  forEachPart(expr, (part) => {
    if (hasFunction(part)) visit(part.fn);
    else if (part.kind === 'lambda') forEachFunction(part.body, visit);
  });
}

export function readsOnly(expr: ExprNodeDesc, ids: { has(id: number): boolean }): boolean {
  return expr.columns.every((id) => ids.has(id));
}

export function readsAny(expr: ExprNodeDesc, ids: { has(id: number): boolean }): boolean {
  return expr.columns.some((id) => ids.has(id));
}
