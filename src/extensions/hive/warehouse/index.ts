import { errorAt } from '../../../core/common/errors.js';
import type { Work } from '../../../core/common/work.js';
import type { HiveStatement, Statement, TableName } from '../../../core/parser/ast.js';
import { tableNamed } from '../../../core/session/dml.js';
import { NOTHING, type Output } from '../../../core/session/outputs.js';
import type { StatementContext } from '../../../core/session/statement-context.js';
import { targetOf } from '../table-schema.js';
import { alterExternal, createHiveTable, setProperties } from './definitions.js';
import { describeFormatted, showCreate, showNames, showVariable } from './describe.js';
import type { ExternalTable } from './external-table.js';
import { loadData } from './load-data.js';
import { multiInsert } from './multi-insert.js';
import { addPartitions, dropPartitions, repair, setLocation, showPartitions } from './partition-statements.js';
import { allOrNothing, insertBranch } from './writes.js';

export { textSplitReader } from './text-files.js';

const READING = /^(show|describe|note)/;

function* runHive(node: HiveStatement, context: StatementContext): Work<Output> {
  const { readOnlyReason } = context.session;
  if (readOnlyReason && !READING.test(node.action)) throw errorAt(node, 'PERMISSION', readOnlyReason);
  switch (node.action) {
    case 'insert':
      return yield* multiInsert(context, node);
    case 'load':
      return yield* loadData(context, node);
    case 'showVariable':
      return showVariable(context, node.name);
    case 'showTables':
    case 'showDatabases':
      return showNames(context, node);
    case 'showCreate':
      return showCreate(context, node.table);
    case 'describe':
      return yield* describeFormatted(context, node.table);
  }
  const entry = context.catalog.snapshot().relation(node.table, context.searchPath);
  // A view keeps no properties.
  if (entry ? entry.kind === 'view' && node.action === 'setProperties' : node.ifExists) return NOTHING;
  const table = tableNamed(context, node.table);
  if (node.action === 'showPartitions') return yield* showPartitions(context, node, table);
  if (node.action === 'addPartitions') addPartitions(context, node, table);
  if (node.action === 'dropPartitions' || node.action === 'truncatePartitions')
    yield* dropPartitions(context, node, table);
  if (node.action === 'repair') yield* repair(context, node, table);
  if (node.action === 'setLocation') setLocation(context, node, table);
  if (node.action === 'setProperties') setProperties(context, node, table);
  return NOTHING;
}

/** Runs what `runStatement` has taken. */
export function* run(statement: Statement, context: StatementContext): Work<Output> {
  if (statement.kind === 'hive') return yield* runHive(statement, context);
  if (statement.kind === 'createTable' && statement.hive)
    return yield* createHiveTable(context, statement, statement.hive);
  if (statement.kind === 'insert')
    return yield* allOrNothing(context, (files) => insertBranch(context, statement, files));
  const table = tableNamed(context, targetOf(statement) as TableName) as ExternalTable;
  if (statement.kind !== 'alter') throw table.unchangeable();
  alterExternal(context, statement, table);
  return NOTHING;
}
