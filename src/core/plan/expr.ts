import { LIMITS } from '../common/limits.js';
import type { ScalarOverload } from '../functions/definition.js';
import { boundOfType, rangeOfType } from '../types/exact.js';
import { BOOLEAN, isIntegral, type SqlType, type StructType, typeName } from '../types/sql-type.js';
import type { Value } from '../types/value.js';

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

/** Every operator, cast and call. */
export interface ExprNodeGenericFuncDesc extends Traits {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly ExprNodeDesc[];
  readonly overload: ScalarOverload;
}

export interface ExprNodeFieldDesc extends Traits {
  readonly kind: 'field';
  readonly struct: ExprNodeDesc;
  readonly index: number;
}

export type ExprNodeDesc = ExprNodeConstantDesc | ExprNodeColumnDesc | ExprNodeGenericFuncDesc | ExprNodeFieldDesc;
export type Column = ExprNodeColumnDesc;

const NO_COLUMNS: readonly number[] = [];

/** Unlike equality in SQL, this tells 0 from -0 and a month from 30 days. */
function identityOf(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value === null || typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
  if ('months' in value) return `${value.months}/${value.days}/${value.micros}`;
  return `[${Array.from(value, identityOf)}]`;
}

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

  create(name: string, type: SqlType, knownBound = Number.POSITIVE_INFINITY, table?: string): Column {
    const id = this.newId();
    const bound = Math.min(knownBound, boundOfType(type));
    return {
      kind: 'column',
      type,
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

/** A predicate that is TRUE where its argument fails. A copy of a term can be moved in this form and add no error. */
export const LENIENT = 'lenient';

/** These give one of their arguments, so they cannot overflow. */
const CHOICES = new Set(['case', 'coalesce']);

/** A call whose arguments already have the overload's types. */
export function call(name: string, overload: ScalarOverload, args: readonly ExprNodeDesc[]): ExprNodeGenericFuncDesc {
  const type = overload.returns;
  const estimate = isIntegral(type) ? overload.bound?.(...args.map((arg) => arg.bound)) : undefined;
  // Past 2^53 a bound has been rounded, so one that only just fits proves nothing.
  const fits = (bound: number): boolean => (bound < 2 ** 53 ? bound : bound * (1 + 1e-9)) <= rangeOfType(type).max;
  const canOverflow = estimate !== undefined && !CHOICES.has(name) && !fits(estimate);
  let key = `${name}:${typeName(type)}(`;
  let size = 1;
  let depth = 1;
  for (const arg of args) {
    key += `${arg.key},`;
    size += arg.size;
    depth = Math.max(depth, arg.depth + 1);
  }
  return {
    kind: 'call',
    type,
    key: `${key})`,
    columns: columnsOfAll(args),
    deterministic: overload.deterministic !== false && args.every((arg) => arg.deterministic),
    canFail: name !== LENIENT && (overload.canFail === true || canOverflow || args.some((arg) => arg.canFail)),
    bound: estimate !== undefined && estimate < boundOfType(type) ? estimate : boundOfType(type),
    size,
    depth,
    name,
    args,
    overload,
  };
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

export function isCall<Name extends string>(
  expr: ExprNodeDesc,
  name: Name,
): expr is ExprNodeGenericFuncDesc & { readonly name: Name } {
  return expr.kind === 'call' && expr.name === name;
}

export function isConstant(expr: ExprNodeDesc, value: Value): boolean {
  return expr.kind === 'constant' && expr.value === value;
}

export function operandsOf(expr: ExprNodeDesc): readonly ExprNodeDesc[] {
  if (expr.kind === 'call') return expr.args;
  return expr.kind === 'field' ? [expr.struct] : [];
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
  if (expr.kind !== 'call') return expr;
  const args = mapSame(expr.args, change);
  return args === expr.args ? expr : call(expr.name, expr.overload, args);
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

/** Replaces the largest parts that have one of the given keys. */
export function replaceParts(expr: ExprNodeDesc, replacements: ReadonlyMap<string, ExprNodeDesc>): ExprNodeDesc {
  return replacements.get(expr.key) ?? mapOperands(expr, (operand) => replaceParts(operand, replacements));
}

/** Visits the expression and all its parts, parents first. */
export function forEachPart(expr: ExprNodeDesc, visit: (part: ExprNodeDesc) => void): void {
  visit(expr);
  for (const operand of operandsOf(expr)) forEachPart(operand, visit);
}

export function readsOnly(expr: ExprNodeDesc, ids: { has(id: number): boolean }): boolean {
  return expr.columns.every((id) => ids.has(id));
}

export function readsAny(expr: ExprNodeDesc, ids: { has(id: number): boolean }): boolean {
  return expr.columns.some((id) => ids.has(id));
}
