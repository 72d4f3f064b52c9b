import { at } from '../analyzer/walker.js';
import type { OptionValue } from '../catalog/file-format.js';
import { errorAt } from '../common/errors.js';
import { settingKey } from '../common/settings.js';
import type { Work } from '../common/work.js';
import type { Copy, Statement } from '../parser/ast.js';
import { createTable, createView, drop } from './ddl.js';
import { change, insert } from './dml.js';
import type { Output, StatementContext } from './execution.js';
import { explain } from './explain.js';
import { describe, show, summarize } from './inspect.js';
import { countOutput, NOTHING } from './outputs.js';

const CHANGES: readonly Statement['kind'][] = [
  'createTable',
  'createView',
  'drop',
  'insert',
  'update',
  'delete',
  'copy',
];

/** Settings of Hive and the systems under it, which scripts are full of and which mean nothing here. */
const FOREIGN_SETTING = /^(hiveconf:)?(hive|mapred|mapreduce|tez|spark|io|fs|dfs|yarn|parquet|orc)\./i;

function set({ engine, warn }: StatementContext, { name, value }: Extract<Statement, { kind: 'set' }>): Output {
  if (FOREIGN_SETTING.test(name.name)) warn(`The setting ${name.name} has no meaning in Skep and is ignored.`);
  else at(name, () => engine.set(settingKey(name.name), value));
  return NOTHING;
}

function* copy(execution: StatementContext, node: Copy): Work<Output> {
  const { fileSystem, platform } = execution.engine;
  if (!platform.writeFile)
    throw errorAt(node, 'UNSUPPORTED', `Cannot write '${node.path}': there is no file system here.`);
  const { fields, chunks } = yield* execution.output(node.query);
  const options = new Map<string, OptionValue>(node.options.map(({ name, value }) => [name.name, value]));
  return countOutput(yield* platform.writeFile(node.path, undefined, options, fields, chunks, fileSystem));
}

/** Does what the statement does, except for making the rows of a query, which its output does as they are read. */
export function* startStatement(execution: StatementContext, statement: Statement): Work<Output> {
  const { engine } = execution;
  if (engine.readOnly && CHANGES.includes(statement.kind))
    throw errorAt(statement, 'PERMISSION', 'The database is read-only.');
  switch (statement.kind) {
    case 'query':
      return yield* execution.output(statement);
    case 'createTable':
      return yield* createTable(execution, statement);
    case 'createView':
      return yield* createView(execution, statement);
    case 'drop':
      return drop(engine, statement);
    case 'insert':
      return yield* insert(execution, statement);
    case 'update':
    case 'delete':
      return yield* change(execution, statement);
    case 'copy':
      return yield* copy(execution, statement);
    case 'explain':
      return yield* explain(execution, statement);
    case 'set':
      return set(execution, statement);
    case 'show':
      return show(engine, statement.what);
    case 'describe':
      return yield* describe(execution, statement.query);
    case 'summarize':
      return yield* summarize(execution, statement.query);
  }
}
