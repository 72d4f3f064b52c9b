import { SkepError } from '../../common/errors.js';
import { didYouMean } from '../../common/suggest.js';
import type { ColumnNode, Expression, FieldNode } from '../../parser/ast.js';
import { builtIn } from '../../plan/build.js';
import { call, constant, type ExprNodeDesc, field } from '../../plan/expr.js';
import { arrayOf, typeName, VARCHAR } from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import { findFunction } from '../overloads.js';
import { sameName } from '../row-resolver.js';
import type { Scope } from '../scope.js';
import { groupingCall } from './aggregates.js';
import type { Processor } from './literals.js';

/** A struct's field, a map's value, or as in Hive that field of each struct in an array. */
function member(owner: ExprNodeDesc, name: string): ExprNodeDesc {
  if (owner.type.id === 'MAP') return builtIn('[]', [owner, constant(VARCHAR, name, true)]);
  const struct = owner.type.id === 'ARRAY' ? owner.type.element : owner.type;
  if (struct.id !== 'STRUCT') throw new SkepError('TYPE', `${typeName(owner.type)} has no field "${name}".`);
  const names = struct.fields.map((candidate) => candidate.name);
  const index = names.findIndex((candidate) => sameName(candidate, name));
  if (index < 0) throw new SkepError('NAME', `${typeName(struct)} has no field "${name}".${didYouMean(name, names)}`);
  if (struct === owner.type) return field(owner, index);
  const scalar = (structs: readonly (Value[] | null)[]): Value => structs.map((fields) => fields?.[index] ?? null);
  const overload = { args: [owner.type], returns: arrayOf(struct.fields[index].type), scalar };
  return call('fields', overload, [owner, constant(VARCHAR, names[index])]);
}

function isInsideAggregate({ analysis }: Scope, stack: readonly Expression[]): boolean {
  return stack.some((node) => node.kind === 'call' && !node.over && findFunction(analysis, 'aggregate', node.name));
}

/** The longest start of the path that names something in this one scope, and the fields that follow it. */
function resolveIn(scope: Scope, node: ColumnNode, stack: readonly Expression[]): [ExprNodeDesc, string[]] | undefined {
  const [first, ...rest] = node.path;
  const qualified = rest.length > 0 ? scope.resolver.find(rest[0], first) : undefined;
  // A schema's name before the table's is ignored.
  const inSchema = rest.length > 1 && !qualified ? scope.resolver.find(rest[1], rest[0]) : undefined;
  const info = qualified ?? inSchema ?? scope.resolver.find(first) ?? scope.resolver.findWholeTable(first);
  const fields = rest.slice(qualified ? 1 : inSchema ? 2 : 0);
  if (info) scope.mentions.set(info.column.id, node);

  const isUngrouped = (): boolean =>
    scope.prefersAliases &&
    !scope.groupBy?.keys.some((key) => key.expr === info?.column) &&
    !isInsideAggregate(scope, stack);
  const alias = !info || (rest.length === 0 && isUngrouped()) ? scope.findAlias(first) : undefined;
  const found = alias ?? info?.column;
  const isTableName = !qualified && rest.length > 0 && found && !/STRUCT|MAP/.test(typeName(found.type));
  return found && !isTableName ? [found, fields] : undefined;
}

function unknownColumn(scope: Scope, { path, doubleQuoted }: ColumnNode): SkepError {
  const scopes: Scope[] = [];
  for (let level: Scope | undefined = scope; level; level = level.outer) scopes.push(level);
  const infos = scopes.flatMap((level) => level.resolver.infos);
  const [table, name] = path.length > 1 ? path : [undefined, path[0]];
  if (table !== undefined && !scopes.some((level) => level.resolver.hasTable(table))) {
    const tables = infos.flatMap((info) => info.table ?? []);
    return new SkepError('NAME', `Unknown table "${table}" in ${path.join('.')}.${didYouMean(table, tables)}`);
  }
  const names = infos.filter((info) => table === undefined || sameName(info.table, table)).map((info) => info.name);
  const listed = names.length > 0 && names.length <= 12 ? ` The columns are ${names.join(', ')}.` : '';
  const quotes = doubleQuoted ? ` For text, use single quotes ('${name}') or --dialect hive.` : '';
  return new SkepError('NAME', `Unknown column "${path.join('.')}".${didYouMean(name, names) || listed}${quotes}`);
}

export const columnProcessor: Processor<ColumnNode> = (node, _children, scope, stack) => {
  for (let level: Scope | undefined = scope; level; level = level.outer) {
    const [found, fields] = resolveIn(level, node, stack) ?? [];
    if (found && fields) return fields.reduce(member, found);
  }
  if (scope.groupBy && sameName(node.path.join('.'), 'grouping__id')) return groupingCall(scope, node, []);
  throw unknownColumn(scope, node);
};

export const fieldProcessor: Processor<FieldNode> = ({ name }, [owner]) => member(owner, name);
