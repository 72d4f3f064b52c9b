import { errorAt } from '../../common/errors.js';
import type { DirectoryInsert, Expression, HiveCommand, HiveStatement, Insert, Query } from '../ast.js';
import {
  AddPartitionsContext,
  type AlterStatementContext,
  AnalyzeTableContext,
  type BranchContext,
  DescribeFormattedContext,
  type DirectoryContext,
  DropPartitionsContext,
  type HiveAlterationContext,
  type HiveCommandContext,
  LoadDataContext,
  type PartitionFilterContext,
  type PartitionSpecContext,
  type QueryStatementContext,
  RepairTableContext,
  SetLocationContext,
  SetPropertiesContext,
  ShowCreateContext,
  ShowMatchingContext,
  ShowPartitionsContext,
  ShowVariableContext,
  type TruncatePartitionContext,
  UncheckedConstraintContext,
} from '../generated/SqlParser.js';
import { unsupported } from '../unsupported.js';
import { buildPartition, buildTarget } from './changes.js';
import { buildProperties, buildStorage, enforced } from './hive-clauses.js';
import { buildList } from './lists.js';
import { bareName, operatorNode } from './nodes.js';
import { buildQuery, withCommonTables } from './queries.js';
import {
  type Builder,
  dottedName,
  firstToken,
  identifiers,
  misplaced,
  NONE,
  optional,
  present,
  spanOf,
} from './tree.js';

function buildDirectory(context: DirectoryContext, query: Query): DirectoryInsert {
  const other = context
    .tableOption()
    .find((option) => !(option.ROW() || option.USING() || (option.STORED() && !option.SKEWED())));
  if (other) throw misplaced(firstToken(other), 'a directory takes only ROW FORMAT and STORED AS');
  const path = context.STRING().getText();
  return { kind: 'directory', path, storage: buildStorage(context.tableOption()), query, ...spanOf(context) };
}

function buildBranch(builder: Builder, context: BranchContext): Insert | DirectoryInsert {
  const query = builder.query(context.query());
  if (query.body.kind !== 'select' || query.body.from || query.with.length > 0) {
    throw errorAt(query, 'SYNTAX', 'After FROM … INSERT, expected one SELECT with no FROM of its own.');
  }
  const directory = context.directory();
  if (directory) return buildDirectory(directory, query);
  return {
    kind: 'insert',
    table: buildTarget(present(context.qualifiedName())),
    overwrite: context.OVERWRITE() !== null,
    columns: identifiers(context.nameList()),
    byName: false,
    partition: buildPartition(builder, context.partitionSpec()),
    returning: NONE,
    query,
    ...spanOf(context),
  };
}

/** `INSERT OVERWRITE DIRECTORY`, or `FROM … INSERT … INSERT …`. */
export function buildHiveInsert(builder: Builder, context: QueryStatementContext): HiveStatement {
  const common = { kind: 'hive', action: 'insert', ...spanOf(context) } as const;
  const directory = context.directory();
  if (directory) {
    const query = withCommonTables(builder, context.withClause(), builder.query(present(context.query())));
    return { ...common, branches: [buildDirectory(directory, query)] };
  }
  const [first] = context.branch();
  const isBareFrom =
    context.queryTerm()?.simpleQuery()?.select()?.children.length === 1 && !context.queryTail()?.children.length;
  const { body, with: tables, recursive } = buildQuery(builder, context);
  if (!isBareFrom || body.kind !== 'select' || !body.from) {
    throw misplaced(firstToken(first), 'this can follow only a FROM clause; is a semicolon missing?');
  }
  const branches = context.branch().map((branch) => buildBranch(builder, branch));
  return { ...common, source: { with: tables, recursive, from: body.from }, branches };
}

/** `PARTITION (a = 1, b < 2)` as a condition. */
function buildFilter(builder: Builder, context: PartitionFilterContext): Expression {
  const terms = buildList(builder, context.expressionList());
  const isComparison = (term: Expression) =>
    term.kind === 'operator' && /^[<=>]+$/.test(term.name) && bareName(term.children[0]) !== undefined;
  const other = terms.find((term) => !isComparison(term));
  if (other) throw errorAt(other, 'SYNTAX', 'Expected a partition column compared with a value.');
  return terms.length === 1 ? terms[0] : operatorNode(spanOf(context), 'and', terms);
}

function buildCommand(builder: Builder, context: HiveCommandContext): HiveCommand {
  if (context instanceof ShowVariableContext) {
    const { start, end } = spanOf(context.settingName());
    const name = builder.sql.slice(start, end);
    if (/\s/.test(name)) throw errorAt({ start, end }, 'SYNTAX', 'Syntax error: SET needs "=" or TO before the value.');
    if (name === '-v') throw unsupported({ start, end }, 'SET -v');
    return { action: 'showVariable', name };
  }
  if (context instanceof ShowMatchingContext) {
    const what = context.children[1].getText().toLowerCase().replace('schemas', 'databases');
    if (what !== 'tables' && what !== 'databases')
      throw unsupported(spanOf(context), `this form of SHOW ${what.toUpperCase()}`);
    return {
      action: what === 'tables' ? 'showTables' : 'showDatabases',
      schema: optional(context.qualifiedName(), dottedName),
      pattern: context.STRING()?.getText(),
    };
  }
  const table = dottedName((context as TruncatePartitionContext).qualifiedName());
  if (context instanceof RepairTableContext) {
    return { action: 'repair', table, adds: !context.DROP(), drops: Boolean(context.DROP() ?? context.SYNC()) };
  }
  if (context instanceof LoadDataContext) {
    const [path, overwrite] = [context.STRING().getText(), context.OVERWRITE() !== null];
    return { action: 'load', table, path, overwrite, partition: buildPartition(builder, context.partitionSpec()) };
  }
  if (context instanceof AnalyzeTableContext) return { action: 'note', table };
  if (context instanceof ShowCreateContext) return { action: 'showCreate', table };
  if (context instanceof DescribeFormattedContext) return { action: 'describe', table };
  if (context instanceof ShowPartitionsContext) {
    return {
      action: 'showPartitions',
      table,
      filter: optional(context.partitionFilter(), (filter) => buildFilter(builder, filter)),
    };
  }
  return {
    action: 'truncatePartitions',
    table,
    filter: buildFilter(builder, (context as TruncatePartitionContext).partitionFilter()),
  };
}

export function buildHiveCommand(builder: Builder, context: HiveCommandContext): HiveStatement {
  return { kind: 'hive', ...buildCommand(builder, context), ...spanOf(context) };
}

export function buildHiveAlter(
  builder: Builder,
  statement: AlterStatementContext,
  context: HiveAlterationContext,
): HiveStatement {
  const common = {
    kind: 'hive',
    table: dottedName(statement.qualifiedName()),
    ifExists: statement.IF() !== null,
    ...spanOf(statement),
  } as const;
  const located = (spec: PartitionSpecContext | null, location?: string) => ({
    spec: buildPartition(builder, spec),
    location,
  });
  if (context instanceof AddPartitionsContext) {
    const partitions = context.newPartition().map((each) => located(each.partitionSpec(), each.STRING()?.getText()));
    return { ...common, action: 'addPartitions', ifNotExists: context.IF() !== null, partitions };
  }
  if (context instanceof DropPartitionsContext) {
    const filters = context.partitionFilter().map((filter) => buildFilter(builder, filter));
    return {
      ...common,
      action: 'dropPartitions',
      filter: filters.length === 1 ? filters[0] : operatorNode(common, 'or', filters),
    };
  }
  if (context instanceof SetLocationContext) {
    return {
      ...common,
      action: 'setLocation',
      ...located(context.partitionSpec()),
      location: context.STRING().getText(),
    };
  }
  if (context instanceof SetPropertiesContext) {
    const properties = new Map(buildProperties(context.properties()));
    return {
      ...common,
      action: 'setProperties',
      of: context.TBLPROPERTIES() ? 'properties' : 'serdeProperties',
      properties,
    };
  }
  if (!(context instanceof UncheckedConstraintContext))
    return { ...common, action: 'repair', adds: true, drops: false };
  if (enforced([context]).length === 0) return { ...common, action: 'note' };
  throw unsupported(spanOf(context), 'ENABLE on a new key; leave it out');
}
