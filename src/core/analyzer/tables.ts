import type { FileRequest } from '../../extensions/formats/io/open.js';
import type { View } from '../catalog/catalog.js';
import { RangeTable } from '../catalog/range-table.js';
import { Table } from '../catalog/table.js';
import type { TableProvider } from '../catalog/table-provider.js';
import { errorAt, SkepError } from '../common/errors.js';
import { didYouMean } from '../common/suggest.js';
import type { Aliased, Identifier, Query as QueryNode, TableRef } from '../parser/ast.js';
import { parseScript } from '../parser/parse.js';
import type { Assignment, Plan, Query } from '../plan/plan.js';
import { extend } from '../plan/traverse.js';
import { DIALECTS } from './dialect.js';
import type { Analysis, CommonTableInfo, Environment } from './environment.js';
import { RowResolver } from './row-resolver.js';

/** A FROM clause, or a part of one. */
export interface Relation {
  readonly plan: Plan;
  readonly resolver: RowResolver;
}

const MAX_VIEW_DEPTH = 64;

/** The names with the first few replaced. */
export function renamed(names: readonly string[], aliases: readonly Identifier[]): readonly string[] {
  if (aliases.length <= names.length) return names.map((name, index) => aliases[index]?.name ?? name);
  throw errorAt(
    aliases[names.length],
    'SEMANTIC',
    `There are ${aliases.length} column names for ${names.length} columns.`,
  );
}

export function relationOf({ plan, columns, names }: Query, node: Aliased, defaultAlias?: string): Relation {
  return {
    plan,
    resolver: RowResolver.of(node.alias?.name ?? defaultAlias, renamed(names, node.columnAliases), columns),
  };
}

/** A query may give one column twice, but a table's columns must differ: `CUBE (a, b)` can leave out only one of them. */
export function withSeparateColumns(analysis: Analysis, query: Query): Query {
  const seen = new Set<number>();
  const copies: Assignment[] = [];
  const columns = query.columns.map((expr, index) => {
    if (seen.size < seen.add(expr.id).size) return expr;
    const column = analysis.columns.holding(expr, query.names[index]);
    copies.push({ column, expr });
    return column;
  });
  return copies.length === 0 ? query : { ...query, plan: extend(query.plan, copies), columns };
}

export function scanOf(analysis: Analysis, source: TableProvider, alias: string): Query {
  const columns = source.columns.map(({ name, type, typeNote }, position) => {
    const bound =
      source instanceof Table
        ? source.statistics(position).bound
        : source instanceof RangeTable
          ? source.bound
          : undefined;
    const column = analysis.columns.create(name, type, bound, alias);
    if (typeNote) analysis.typeNotes.set(column.id, typeNote);
    return column;
  });
  const plan: Plan = { kind: 'scan', source, columns, positions: columns.map((_, position) => position) };
  return { plan, columns, names: columns.map((column) => column.name) };
}

function scanOfCommonTable(analysis: Analysis, info: CommonTableInfo, alias: string): Query {
  const { cte, name, names } = info;
  info.scans++;
  const assignments = info.columns.map((expr, index) => ({
    column: analysis.columns.create(names[index], expr.type, expr.bound, alias),
    expr,
  }));
  return { plan: { kind: 'cteScan', cte, name, assignments }, columns: assignments.map(({ column }) => column), names };
}

const parsedViews = new WeakMap<View, QueryNode>();

function definitionOf(view: View): QueryNode {
  const query = parsedViews.get(view) ?? parseScript(view.sql, () => view.dialect).next().value.query;
  parsedViews.set(view, query);
  return query;
}

function expandView(analysis: Analysis, view: View, node: TableRef): Query {
  if (analysis.views.includes(view.name))
    throw errorAt(node, 'SEMANTIC', `The view ${view.name} is defined by itself.`);
  if (analysis.views.length >= MAX_VIEW_DEPTH)
    throw errorAt(node, 'LIMIT', `Views nest at most ${MAX_VIEW_DEPTH} deep.`);
  const inner: Analysis = {
    ...analysis,
    environment: { ...analysis.environment, sql: view.sql },
    dialect: DIALECTS[view.dialect],
    commonTables: new Map(),
    views: [...analysis.views, view.name],
  };
  try {
    const query = withSeparateColumns(analysis, analysis.analyzeQuery(definitionOf(view), inner));
    return { ...query, names: query.names.map((name, index) => view.columnNames[index] ?? name) };
  } catch (error) {
    if (error instanceof SkepError) throw errorAt(node, error.code, `In the view ${view.name}: ${error.message}`);
    throw error;
  }
}

/** A file's name without folders and endings, by which a query may refer to it. */
export function aliasOfPath(path: string): string {
  return path.replace(/^.*[\\/]/, '').replace(/\..*$/, '');
}

export function unknownTable(name: Identifier, known: Iterable<{ readonly name: string }>): SkepError {
  const names = [...known].map((entry) => entry.name);
  return errorAt(name, 'NAME', `Unknown table "${name.name}".${didYouMean(name.name, names)}`);
}

function bareFile({ readDefaults }: Environment, path: string): FileRequest {
  return { ...readDefaults, paths: [path], options: new Map() };
}

function backendTable(name: string): FileRequest {
  return { format: 'table', paths: [name], options: new Map() };
}

/** A name in FROM: a CTE, a table, a view, or else a file. */
export function analyzeTableRef(analysis: Analysis, node: TableRef): Relation {
  const { environment, commonTables } = analysis;
  const key = node.name.toLowerCase();
  const [commonTable, entry] = [commonTables.get(key), environment.tables.get(key)];
  const isFile = !commonTable && !entry && (node.isPath || environment.isFile(node.name));
  const ownAlias = isFile ? aliasOfPath(node.name) : node.name.replace(/^.*\./, '');
  const alias = node.alias?.name ?? ownAlias;
  let query: Query;
  if (commonTable) query = scanOfCommonTable(analysis, commonTable, alias);
  else if (entry) query = entry instanceof Table ? scanOf(analysis, entry, alias) : expandView(analysis, entry, node);
  else if (isFile) query = scanOf(analysis, environment.openFile(bareFile(environment, node.name)), alias);
  else if (environment.hasBackend) query = scanOf(analysis, environment.openFile(backendTable(node.name)), alias);
  else throw unknownTable(node, [...commonTables.values(), ...environment.tables.values()]);
  return relationOf(query, node, ownAlias);
}
