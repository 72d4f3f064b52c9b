import { errorAt } from '../../common/errors.js';
import type {
  Change,
  Expression,
  Insert,
  MergeClause,
  NamedArgument,
  OnConflict,
  Statement,
  TableRef,
} from '../ast.js';
import {
  type ChangeContext,
  DeleteChangeContext,
  InsertChangeContext,
  type MergeChangeContext,
  type MergeClauseContext,
  type OnConflictContext,
  type PartitionSpecContext,
  type QualifiedNameContext,
  type QueryStatementContext,
  type SetListContext,
  type TableAliasContext,
  UpdateChangeContext,
} from '../generated/SqlParser.js';
import { buildItem } from './items.js';
import { buildList } from './lists.js';
import { tableNode } from './nodes.js';
import { buildCommonTables, withCommonTables } from './queries.js';
import { buildAlias, buildFrom, buildSource } from './relations.js';
import {
  type Builder,
  dottedName,
  firstToken,
  identifier,
  identifiers,
  misplaced,
  NONE,
  optional,
  present,
  spanOf,
} from './tree.js';

export function buildTarget(name: QualifiedNameContext, alias: TableAliasContext | null = null): TableRef {
  return { ...tableNode(dottedName(name)), ...buildAlias(alias) };
}

/** INSERT, UPDATE, DELETE or MERGE. */
export function buildChange(builder: Builder, statement: QueryStatementContext, context: ChangeContext): Statement {
  const returning = statement.selectItem().map((item) => buildItem(builder, item));
  const withClause = statement.withClause();
  if (context instanceof InsertChangeContext) {
    const query = optional(context.query(), builder.query);
    return {
      ...buildInsert(builder, context),
      returning,
      ...spanOf(statement),
      query: query && withCommonTables(builder, withClause, query),
    };
  }
  const common = { ...buildCommonTables(builder, withClause), returning, ...spanOf(statement) };
  const target = context as UpdateChangeContext | DeleteChangeContext | MergeChangeContext;
  const table = buildTarget(target.qualifiedName(), target.tableAlias());
  if (context instanceof UpdateChangeContext || context instanceof DeleteChangeContext) {
    const where = optional(context.expression(), builder.expression);
    const from = context.relation().length > 0 ? buildFrom(builder, context) : undefined;
    return context instanceof UpdateChangeContext
      ? { kind: 'update', table, assignments: buildAssignments(builder, context.setList()), from, where, ...common }
      : { kind: 'delete', table, from, where, ...common };
  }
  const merge = context as MergeChangeContext;
  return {
    kind: 'merge',
    table,
    source: buildSource(builder, merge.tableSource()),
    on: optional(merge.joinCondition().expression(), builder.expression),
    using: optional(merge.joinCondition().nameList(), identifiers),
    clauses: merge.mergeClause().map((clause) => buildMergeClause(builder, clause)),
    ...common,
  };
}

function buildInsert(
  builder: Builder,
  context: InsertChangeContext,
): Omit<Insert, keyof Change> & Pick<Insert, 'table'> {
  const [clause, shorthand] = [context.onConflict(), context.OR()];
  if (clause && shorthand) throw misplaced(firstToken(clause), 'INSERT OR … cannot have ON CONFLICT as well');
  if (context.NAME() && context.nameList()) throw misplaced(firstToken(context), 'BY NAME takes no list of columns');
  const short: OnConflict = { columns: NONE, action: context.REPLACE() ? 'replace' : 'nothing' };
  return {
    kind: 'insert',
    table: { ...buildTarget(context.qualifiedName()), alias: optional(context.word(), identifier) },
    overwrite: context.OVERWRITE() !== null,
    columns: identifiers(context.nameList()),
    byName: context.NAME() !== null,
    partition: buildPartition(builder, context.partitionSpec()),
    onConflict: shorthand ? short : optional(clause, (given) => buildOnConflict(builder, given)),
  };
}

export function buildPartition(builder: Builder, context: PartitionSpecContext | null): Insert['partition'] {
  return (context?.partitionValue() ?? NONE).map((column) => ({
    name: identifier(column.name()),
    value: optional(column.expression(), builder.expression),
  }));
}

function buildOnConflict(builder: Builder, context: OnConflictContext): OnConflict {
  return {
    columns: identifiers(context.nameList()),
    action: optional(context.setList(), (list) => buildAssignments(builder, list)) ?? 'nothing',
    where: optional(context.expression(), builder.expression),
  };
}

/** `(a, b) = (1, 2)` is two assignments. */
function buildAssignments(builder: Builder, context: SetListContext): NamedArgument[] {
  return context.assignment().flatMap((assignment) => {
    const names = optional(assignment.nameList(), identifiers) ?? [identifier(present(assignment.name()))];
    const value = builder.expression(assignment.expression());
    const values: readonly Expression[] = names.length > 1 && value.kind === 'row' ? value.children : [value];
    if (values.length !== names.length)
      throw errorAt(value, 'SYNTAX', `Expected a list of ${names.length} values, one for each column.`);
    return names.map((name, index) => ({ name, value: values[index] }));
  });
}

function buildMergeClause(builder: Builder, context: MergeClauseContext): MergeClause {
  const unmatched = context.SOURCE() ? 'not matched by source' : 'not matched';
  const when = context.NOT() ? unmatched : 'matched';
  const action = context.mergeAction();
  const verb = action.DO() ? 'nothing' : (firstToken(action).text.toLowerCase() as MergeClause['action']);
  if (verb !== 'nothing' && (verb === 'insert') !== (when === 'not matched'))
    throw misplaced(firstToken(action), `a row that is ${when} cannot take ${verb.toUpperCase()}`);
  const row = action.valueRow();
  const byPosition = action.DEFAULT() || row || action.setList() ? undefined : 'position';
  return {
    when,
    condition: optional(context.expression(), builder.expression),
    action: verb,
    assignments: optional(action.setList(), (list) => buildAssignments(builder, list)) ?? NONE,
    columns: identifiers(action.nameList()),
    values: row ? buildList(builder, row.expressionList()) : NONE,
    wholeRowBy: action.NAME() ? 'name' : byPosition,
    ...spanOf(context),
  };
}
