import { defaultValue, positionsOf } from '../analyzer/dml.js';
import { analyzeQuery } from '../analyzer/query.js';
import type { Analysis } from '../analyzer/scope.js';
import { conform } from '../analyzer/set-operations.js';
import { renamed } from '../analyzer/tables.js';
import { resolveType } from '../analyzer/type-names.js';
import { at } from '../analyzer/walker.js';
import type { RelationEntry, View } from '../catalog/snapshot.js';
import { Table, type TableColumn, type TableSchema } from '../catalog/table.js';
import { addNew } from '../common/collections.js';
import { errorAt } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import { distinctNames } from '../common/names.js';
import { DEFAULT_SCHEMA, qualify, storedName } from '../common/qualified-name.js';
import type { Work } from '../common/work.js';
import type { Alter, ColumnDefinition, CreateTable, CreateView, Drop, Expression } from '../parser/ast.js';
import { contains } from '../parser/traverse.js';
import type { Query } from '../plan/plan.js';
import { INTEGER } from '../types/sql-type.js';
import { notStored } from './dml.js';
import { dropIndex } from './indexes.js';
import type { Output } from './outputs.js';
import { countOutput, fieldsOf, NOTHING } from './outputs.js';
import { dropSchema } from './schemas.js';
import { analyze, executeIntoTable, resolveAndAnalyze, resolveFiles } from './stages.js';
import type { StatementContext } from './statement-context.js';

/** False if IF NOT EXISTS leaves things as they are. */
export function mayCreate(
  { catalog, searchPath }: StatementContext,
  { kind, name, ifExists }: CreateTable | CreateView,
): boolean {
  const existing = catalog.snapshot().relation(name, searchPath.slice(0, 1));
  if (!existing) return true;
  const isTable = existing instanceof Table;
  if (ifExists === 'keep') return false;
  if (ifExists === 'replace' && isTable === (kind === 'createTable')) return true;
  throw errorAt(name, 'NAME', `A ${isTable ? 'table' : 'view'} named "${existing.name}" already exists.`);
}

function declaredColumns(analysis: Analysis, node: CreateTable): TableColumn[] {
  if (node.columns.length > LIMITS.columns)
    throw errorAt(node, 'LIMIT', `A table has at most ${LIMITS.columns} columns.`);
  const names = new Set<string>();
  return node.columns.map((definition) => {
    const { name } = definition;
    if (!addNew(names, name.name.toLowerCase()))
      throw errorAt(name, 'NAME', `The column "${name.name}" is named twice.`);
    return declaredColumn(analysis, definition);
  });
}

export function declaredColumn(
  analysis: Analysis,
  { name, type, notNull, default: given }: ColumnDefinition,
): TableColumn {
  return withDefault(
    analysis,
    { name: name.name, type: resolveType(type, analysis.dialect.bareDecimal), notNull },
    given,
  );
}

/** The column with that DEFAULT, which is checked, or with none. */
export function withDefault(analysis: Analysis, column: TableColumn, given: Expression | undefined): TableColumn {
  const result = { ...column, default: given && analysis.environment.sql.slice(given.start, given.end) };
  if (given) at(given, () => defaultValue(analysis, result));
  return result;
}

export function analyzeTable(analysis: Analysis, node: CreateTable): { schema: TableSchema; query?: Query } {
  const query = node.query && analyzeQuery(node.query, analysis);
  let columns = declaredColumns(analysis, node);
  if (query && columns.length === 0) {
    const names = distinctNames(query.names);
    columns = fieldsOf(query).map(({ type }, index) => ({
      name: names[index],
      type: type.id === 'NULL' ? INTEGER : type,
    }));
  }
  if (query && query.columns.length !== columns.length) {
    throw errorAt(
      node,
      'SEMANTIC',
      `The query gives ${query.columns.length} columns for a table of ${columns.length}.`,
    );
  }
  const keys = node.keys.map((key) => positionsOf(columns, key.columns));
  const primary = keys.filter((_, index) => node.keys[index].primary);
  if (primary.length > 1) throw errorAt(node, 'SEMANTIC', 'A table can have only one PRIMARY KEY.');
  const schema = {
    name: storedName(node.name, analysis.environment.searchPath[0]),
    columns: columns.map((column, position) =>
      primary[0]?.includes(position) ? { ...column, notNull: true } : column,
    ),
    keys,
    primaryKey: primary.length > 0 ? keys.indexOf(primary[0]) : undefined,
    partitionedBy: positionsOf(columns, node.partitionedBy),
  };
  return {
    schema,
    query: query && {
      ...query,
      ...conform(
        analysis,
        query,
        columns.map(({ type }) => type),
      ),
    },
  };
}

/** `extras` are an extension's own fields of the schema, which every later version keeps. */
export function* createTable(context: StatementContext, node: CreateTable, extras: object = {}): Work<Output> {
  if (!mayCreate(context, node)) return NOTHING;
  const { schema, query } = yield* resolveAndAnalyze(context, node, (analysis) => analyzeTable(analysis, node));
  const chunks = query ? yield* executeIntoTable(context, query) : [];
  const table = new Table({ ...schema, ...extras }).withChunks(chunks, context.memory);
  context.memory.close();
  // Another statement may have taken the name while this one ran.
  if (mayCreate(context, node)) context.catalog.put(table);
  return query ? countOutput(table.rowCount) : NOTHING;
}

export function* createView(context: StatementContext, node: CreateView): Work<Output> {
  const { query, searchPath } = context;
  if (!mayCreate(context, node)) return NOTHING;
  const name = storedName(node.name, searchPath[0]);
  if (contains(node.query, ({ kind }) => kind === 'parameter'))
    throw errorAt(node, 'SEMANTIC', 'A view cannot have parameters.');
  // The query may name the tables beside the view without their schema.
  const path = [...new Set([...searchPath, qualify(name).schema ?? DEFAULT_SCHEMA])];
  const view: View = {
    kind: 'view',
    name,
    sql: query.sql.slice(node.start, node.end),
    dialect: context.settings.dialect,
    searchPath: path,
    columnNames: node.columns.map((column) => column.name),
  };
  yield* resolveFiles(context, node, path);
  yield* analyze(context, (analysis) => {
    const environment = { ...analysis.environment, searchPath: path };
    renamed(analyzeQuery(node.query, { ...analysis, environment, views: [name] }).names, node.columns);
  });
  if (mayCreate(context, node)) context.catalog.put(view);
  return NOTHING;
}

/** The table or view that a DROP or an ALTER names. It is undefined only under IF EXISTS. */
export function relationFor(
  context: StatementContext,
  { kind, what, name, ifExists }: Drop | Alter,
): RelationEntry | undefined {
  const entry = context.catalog.snapshot().relation(name, context.searchPath);
  if (!entry && !ifExists) throw notStored(context, name);
  if (!entry || entry.kind === what) return entry;
  throw errorAt(name, 'SEMANTIC', `"${entry.name}" is a ${entry.kind}: use ${`${kind} ${entry.kind}`.toUpperCase()}.`);
}

export function drop(context: StatementContext, node: Drop): Output {
  if (node.what === 'schema') return dropSchema(context, node);
  if (node.what === 'index') return dropIndex(context, node);
  const entry = relationFor(context, node);
  if (entry) context.catalog.remove(entry);
  return NOTHING;
}
