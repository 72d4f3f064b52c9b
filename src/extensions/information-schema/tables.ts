import { analyzeQuery } from '../../core/analyzer/query.js';
import type { RelationEntry } from '../../core/catalog/snapshot.js';
import { schemasOf } from '../../core/catalog/snapshot.js';
import type { TableColumn } from '../../core/catalog/table.js';
import { Table } from '../../core/catalog/table.js';
import type { TableProvider } from '../../core/catalog/table-provider.js';
import type { ErrorCode } from '../../core/common/errors.js';
import { SkepError } from '../../core/common/errors.js';
import { CATALOG_NAME, DEFAULT_SCHEMA, qualify } from '../../core/common/qualified-name.js';
import type { Work } from '../../core/common/work.js';
import { selectFrom, tableNode } from '../../core/parser/ast-builder/nodes.js';
import { fieldsOf } from '../../core/session/outputs.js';
import { analyze, confirmSchemas, resolveFiles } from '../../core/session/stages.js';
import type { StatementContext } from '../../core/session/statement-context.js';
import type { SqlType } from '../../core/types/sql-type.js';
import { INTEGER, typeName, VARCHAR } from '../../core/types/sql-type.js';
import type { Value } from '../../core/types/value.js';
import { chunkOfRows } from '../../core/vector/builder.js';

type Row = Readonly<Record<string, Value | undefined>>;

/** The columns that DuckDB has, in its order. Those that say nothing about Skep's tables are NULL. */
const COLUMNS: Readonly<Record<string, string>> = {
  schemata: `catalog_name schema_name schema_owner default_character_set_catalog default_character_set_schema
    default_character_set_name sql_path`,
  tables: `table_catalog table_schema table_name table_type self_referencing_column_name reference_generation
    user_defined_type_catalog user_defined_type_schema user_defined_type_name is_insertable_into is_typed commit_action
    table_comment`,
  columns: `table_catalog table_schema table_name column_name ordinal_position column_default is_nullable data_type
    character_maximum_length character_octet_length numeric_precision numeric_precision_radix numeric_scale
    datetime_precision interval_type interval_precision character_set_catalog character_set_schema character_set_name
    collation_catalog collation_schema collation_name domain_catalog domain_schema domain_name udt_catalog udt_schema
    udt_name scope_catalog scope_schema scope_name maximum_cardinality dtd_identifier is_self_referencing is_identity
    identity_generation identity_start identity_increment identity_maximum identity_minimum identity_cycle is_generated
    generation_expression is_updatable column_comment`,
};
const NUMBERS = /_(position|length|precision|radix|scale|cardinality)$/;
const BITS: Partial<Record<SqlType['id'], number>> = {
  TINYINT: 8,
  SMALLINT: 16,
  INTEGER: 32,
  BIGINT: 64,
  FLOAT: 24,
  DOUBLE: 53,
};

function placeOf(entry: RelationEntry, { tables }: StatementContext): Row {
  const { schema = DEFAULT_SCHEMA, name } = qualify(entry.name);
  return { table_catalog: CATALOG_NAME, table_schema: tables.schema(schema)?.name, table_name: name };
}

function precisionOf(type: SqlType): Row {
  if (type.id === 'DECIMAL')
    return { numeric_precision: type.precision, numeric_precision_radix: 10, numeric_scale: type.scale };
  return BITS[type.id] ? { numeric_precision: BITS[type.id], numeric_precision_radix: 2, numeric_scale: 0 } : {};
}

/** Faults of a view itself, as when a table or a file that it reads is gone. */
const BROKEN: readonly ErrorCode[] = ['NAME', 'TYPE', 'SEMANTIC', 'FILE', 'PERMISSION'];

/** Spark says that a table or a path is gone by an error class, such as TABLE_OR_VIEW_NOT_FOUND. */
function isBroken({ code, message }: SkepError): boolean {
  return code === 'REMOTE' ? message.includes('_NOT_FOUND]') : BROKEN.includes(code);
}

/** A view is only text, so it has to be analyzed. */
function* columnsOf(entry: RelationEntry, context: StatementContext): Work<readonly TableColumn[]> {
  if (entry.kind === 'table') return entry.columns;
  const query = selectFrom(tableNode({ schema: DEFAULT_SCHEMA, ...qualify(entry.name), start: 0, end: 0 }));
  try {
    yield* resolveFiles(context, query);
    yield* confirmSchemas(context);
    return fieldsOf(yield* analyze(context, (analysis) => analyzeQuery(query, analysis)));
  } catch (error) {
    if (!(error instanceof SkepError && isBroken(error))) throw error;
    context.warn(`The columns of ${entry.name} are not listed. ${error.message}`);
    return [];
  }
}

/** The statements that are listing columns. A view that they analyze may read that very list. */
const listing = new WeakSet<StatementContext>();

function* rowsOf(view: string, context: StatementContext): Work<Row[]> {
  const { tables, externalTables } = context;
  if (view === 'schemata')
    return schemasOf(tables).map(({ name }) => ({ catalog_name: CATALOG_NAME, schema_name: name }));
  if (view === 'tables') {
    return tables.relations.map((entry) => ({
      ...placeOf(entry, context),
      table_type: entry.kind === 'table' ? 'BASE TABLE' : 'VIEW',
      is_insertable_into: entry.kind === 'table' ? 'YES' : 'NO',
      is_typed: 'NO',
    }));
  }
  if (listing.has(context)) return [];
  listing.add(context);
  const opened = new Set(externalTables.keys());
  const rows: Row[] = [];
  for (const entry of tables.relations) {
    for (const [position, column] of (yield* columnsOf(entry, context)).entries()) {
      rows.push({
        ...placeOf(entry, context),
        column_name: column.name,
        ordinal_position: position + 1,
        column_default: column.default,
        is_nullable: column.notNull ? 'NO' : 'YES',
        data_type: typeName(column.type),
        ...precisionOf(column.type),
      });
    }
  }
  // What was opened for the views, an empty stand-in for this list among it, is not for the statement itself.
  for (const key of externalTables.keys()) if (!opened.has(key)) externalTables.delete(key);
  listing.delete(context);
  return rows;
}

/** One of the tables of information_schema, as of the statement's snapshot. */
export function* informationTable(view: string, context: StatementContext): Work<TableProvider> {
  const name = `information_schema.${view}`;
  if (!Object.hasOwn(COLUMNS, view))
    throw new SkepError('NAME', `Unknown table "${name}". That schema has ${Object.keys(COLUMNS).join(', ')}.`);
  const columns = COLUMNS[view]
    .split(/\s+/)
    .map((column) => ({ name: column, type: NUMBERS.test(column) ? INTEGER : VARCHAR }));
  const rows = (yield* rowsOf(view, context)).map((row) => columns.map((column) => row[column.name] ?? null));
  const chunk = chunkOfRows(
    columns.map(({ type }) => type),
    rows,
  );
  return new Table({ name, columns, keys: [] }, [chunk]);
}
