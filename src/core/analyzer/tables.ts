import type { Macro, View } from '../catalog/snapshot.js';
import { isView } from '../catalog/snapshot.js';
import type { TableProvider } from '../catalog/table-provider.js';
import { addNew } from '../common/collections.js';
import type { Span } from '../common/errors.js';
import { errorAt, SkepError } from '../common/errors.js';
import { DEFAULT_SCHEMA, fullName, qualify } from '../common/qualified-name.js';
import { didYouMean } from '../common/suggest.js';
import type { Aliased, Identifier, Query as QueryNode, TableName, TableRef } from '../parser/ast.js';
import { parseScript } from '../parser/parse.js';
import type { Assignment, Plan, Query } from '../plan/plan.js';
import { extend } from '../plan/traverse.js';
import { RowResolver } from './row-resolver.js';
import type { Analysis, CommonTableInfo } from './scope.js';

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

/** The query's columns under the node's alias, or else under the table's own name. */
export function relationOf({ plan, columns, names }: Query, node: Aliased, table?: string, schema?: string): Relation {
  const { alias, columnAliases } = node;
  const resolver = RowResolver.of(
    alias?.name ?? table,
    renamed(names, columnAliases),
    columns,
    alias ? undefined : schema,
  );
  return { plan, resolver };
}

/** A query may give one column twice, but a table's columns must differ: `CUBE (a, b)` can leave out only one of them. */
export function withSeparateColumns(analysis: Analysis, query: Query): Query {
  const seen = new Set<number>();
  const copies: Assignment[] = [];
  const columns = query.columns.map((expr, index) => {
    if (addNew(seen, expr.id)) return expr;
    const column = analysis.columns.holding(expr, query.names[index]);
    copies.push({ column, expr });
    return column;
  });
  return copies.length === 0 ? query : { ...query, plan: extend(query.plan, copies), columns };
}

export function scanOf(analysis: Analysis, provider: TableProvider, alias: string): Query {
  const table = analysis.environment.bindings.describe(provider);
  const columns = table.columns.map(({ name, type, typeNote }, position) => {
    const column = analysis.columns.create(name, type, provider.boundOf?.(position), alias);
    if (typeNote) analysis.typeNotes.set(column.id, typeNote);
    return column;
  });
  const plan: Plan = { kind: 'scan', table, columns, positions: columns.map((_, position) => position) };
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

export function definitionOf(view: View): QueryNode {
  const query = parsedViews.get(view) ?? parseScript(view.sql, () => view.dialect).next().value.query;
  parsedViews.set(view, query);
  return query;
}

/** The analysis as the text of a view or a macro sees it. */
export function inView(analysis: Analysis, view: View | Macro): Analysis {
  return {
    ...analysis,
    environment: { ...analysis.environment, sql: view.sql, searchPath: view.searchPath },
    dialect: analysis.environment.dialect(view.dialect),
    commonTables: new Map(),
    views: view.kind === 'view' ? [...analysis.views, view.name] : analysis.views,
    macro: undefined,
  };
}

function expandView(analysis: Analysis, view: View, node: TableRef): Query {
  if (analysis.views.includes(view.name))
    throw errorAt(node, 'SEMANTIC', `The view ${view.name} is defined by itself.`);
  if (analysis.views.length >= MAX_VIEW_DEPTH)
    throw errorAt(node, 'LIMIT', `Views nest at most ${MAX_VIEW_DEPTH} deep.`);
  return within(`the view ${view.name}`, node, () => {
    const query = withSeparateColumns(analysis, analysis.analyzeQuery(definitionOf(view), inView(analysis, view)));
    return { ...query, names: query.names.map((name, index) => view.columnNames[index] ?? name) };
  });
}

/** An error in stored text is shown at the place that uses it. */
export function within<Result>(what: string, { start, end }: Span, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (error instanceof SkepError) {
      error.message = `In ${what}: ${error.message}`;
      error.span = { start, end };
    }
    throw error;
  }
}

export function unknownTable(
  node: TableName,
  known: Iterable<{ readonly name: string }>,
  problem = `Unknown table "${fullName(node)}".`,
): SkepError {
  const names = [...known].map((entry) => entry.name);
  return errorAt(node, 'NAME', problem + didYouMean(fullName(node), names));
}

/** A name in FROM: a CTE, a table, a view, or else an external table such as a file. */
export function analyzeTableRef(analysis: Analysis, node: TableRef): Relation {
  const { environment, commonTables } = analysis;
  const commonTable = commonTables.get(fullName(node).toLowerCase());
  const stored = commonTable ? undefined : environment.tables.relation(node, environment.searchPath);
  const entry: View | TableProvider | undefined = commonTable
    ? undefined
    : (environment.externalTables.get(stored ?? fullName(node)) ?? stored);
  const { schema = DEFAULT_SCHEMA, name } =
    entry && !isView(entry) && entry.alias !== undefined
      ? { name: entry.alias }
      : qualify(stored?.name ?? fullName(node));
  const alias = node.alias?.name ?? name;
  let query: Query;
  if (commonTable) query = scanOfCommonTable(analysis, commonTable, alias);
  else if (!entry) throw unknownTable(node, [...commonTables.values(), ...environment.tables.relations]);
  else query = isView(entry) ? expandView(analysis, entry, node) : scanOf(analysis, entry, alias);
  return relationOf(query, node, name, schema);
}
