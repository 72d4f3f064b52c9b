import { defaultValue, positionsOf } from '../analyzer/dml.js';
import { analyzeQuery } from '../analyzer/query.js';
import type { Analysis } from '../analyzer/scope.js';
import { conform } from '../analyzer/set-operations.js';
import { renamed, unknownTable } from '../analyzer/tables.js';
import { resolveType } from '../analyzer/type-names.js';
import { at } from '../analyzer/walker.js';
import { Table, type TableColumn, type TableSchema } from '../catalog/table.js';
import { addNew } from '../common/collections.js';
import { errorAt } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import { distinctNames } from '../common/names.js';
import { fullName } from '../common/qualified-name.js';
import type { Work } from '../common/work.js';
import type { CreateTable, CreateView, Statement } from '../parser/ast.js';
import { contains } from '../parser/traverse.js';
import type { Query } from '../plan/plan.js';
import { INTEGER } from '../types/sql-type.js';
import type { Engine } from './engine.js';
import type { Output } from './outputs.js';
import { countOutput, fieldsOf, NOTHING } from './outputs.js';
import { executeIntoTable, resolveAndAnalyze } from './stages.js';
import type { StatementContext } from './statement-context.js';

/** False if IF NOT EXISTS leaves things as they are. */
function mayCreate({ catalog }: Engine, { kind, name, ifExists }: CreateTable | CreateView): boolean {
  const existing = catalog.get(name);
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
  return node.columns.map(({ name, type, notNull, default: given }) => {
    if (!addNew(names, name.name.toLowerCase()))
      throw errorAt(name, 'NAME', `The column "${name.name}" is named twice.`);
    const text = given && analysis.environment.sql.slice(given.start, given.end);
    const column = { name: name.name, type: resolveType(type, analysis.dialect.bareDecimal), notNull, default: text };
    if (given) at(given, () => defaultValue(analysis, column));
    return column;
  });
}

function analyzeTable(analysis: Analysis, node: CreateTable): { schema: TableSchema; query?: Query } {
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
    name: fullName(node.name),
    columns: columns.map((column, position) =>
      primary[0]?.includes(position) ? { ...column, notNull: true } : column,
    ),
    keys,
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

export function* createTable(context: StatementContext, node: CreateTable): Work<Output> {
  const { engine } = context;
  if (!mayCreate(engine, node)) return NOTHING;
  const { schema, query } = yield* resolveAndAnalyze(context, node, (analysis) => analyzeTable(analysis, node));
  const chunks = query ? yield* executeIntoTable(context, query) : [];
  const table = new Table(schema).withChunks(chunks, context.memory);
  context.memory.close();
  // Another statement may have taken the name while this one ran.
  if (mayCreate(engine, node)) engine.catalog.put(table);
  return query ? countOutput(table.rowCount) : NOTHING;
}

export function* createView(context: StatementContext, node: CreateView): Work<Output> {
  const { engine, query } = context;
  if (!mayCreate(engine, node)) return NOTHING;
  const name = fullName(node.name);
  if (contains(node.query, ({ kind }) => kind === 'parameter'))
    throw errorAt(node, 'SEMANTIC', 'A view cannot have parameters.');
  yield* resolveAndAnalyze(context, node, (analysis) => {
    const { names } = analyzeQuery(node.query, { ...analysis, views: [name] });
    renamed(names, node.columns);
  });
  const columnNames = node.columns.map((column) => column.name);
  engine.catalog.put({
    name,
    sql: query.sql.slice(node.start, node.end),
    dialect: engine.settings.dialect,
    columnNames,
  });
  return NOTHING;
}

export function drop({ catalog }: Engine, { what, name, ifExists }: Extract<Statement, { kind: 'drop' }>): Output {
  const entry = catalog.get(name);
  if (!entry && !ifExists) throw unknownTable(name, catalog.snapshot().values());
  const kind = entry instanceof Table ? 'table' : 'view';
  if (entry && kind !== what)
    throw errorAt(name, 'SEMANTIC', `"${entry.name}" is a ${kind}: use DROP ${kind.toUpperCase()}.`);
  catalog.remove(name);
  return NOTHING;
}
