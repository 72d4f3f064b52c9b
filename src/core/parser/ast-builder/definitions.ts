import type { ColumnDefinition, CreateTable, CreateView, Identifier } from '../ast.js';
import type {
  ColumnDefinitionContext,
  CreateStatementContext,
  CreateTableContext,
  KeyKindContext,
} from '../generated/SqlParser.js';
import {
  type Builder,
  dottedName,
  firstToken,
  identifier,
  identifiers,
  misplaced,
  optional,
  present,
  spanOf,
  tokenOf,
} from './tree.js';
import { buildType } from './types.js';
import { buildValue } from './values.js';

type Key = CreateTable['keys'][number];

export function buildCreate(builder: Builder, context: CreateStatementContext): CreateTable | CreateView {
  const table = context.createTable();
  const target = table ?? present(context.createView());
  const ifNotExists = target.IF();
  if (ifNotExists && context.REPLACE()) throw misplaced(tokenOf(ifNotExists), 'IF NOT EXISTS contradicts OR REPLACE');
  const otherwise = ifNotExists ? 'keep' : 'fail';
  const ifExists = context.REPLACE() ? 'replace' : otherwise;
  const common = { name: dottedName(target.qualifiedName()), ifExists, ...spanOf(context) } as const;
  if (table) return { kind: 'createTable', ...common, ...buildTableContents(builder, table) };
  const view = present(context.createView());
  return { kind: 'createView', ...common, columns: identifiers(view.nameList()), query: builder.query(view.query()) };
}

function buildTableContents(
  builder: Builder,
  context: CreateTableContext,
): Pick<CreateTable, 'columns' | 'keys' | 'partitionedBy' | 'query'> {
  const elements = context.tableElement();
  const query = optional(context.query(), builder.query);
  if (elements.length === 0 && !query) {
    throw misplaced(
      firstToken(context.qualifiedName()),
      'expected a list of columns, or AS and a query, after the name',
    );
  }
  const partitionColumns = context.tableOption().flatMap((option) => option.partitionColumn());
  const definitions = [...elements, ...partitionColumns].flatMap((element) => element.columnDefinition() ?? []);
  const tableKeys = elements.flatMap((element) => buildKey(element.keyKind(), identifiers(element.nameList())));
  return {
    columns: definitions.map((definition) => buildColumn(builder, definition)),
    keys: [...definitions.flatMap(buildColumnKeys), ...tableKeys],
    partitionedBy: partitionColumns.map(identifier),
    query,
  };
}

function buildColumn(builder: Builder, context: ColumnDefinitionContext): ColumnDefinition {
  const options = context.columnOption();
  const [value, secondValue] = options.flatMap((option) => option.value() ?? []);
  if (secondValue) throw misplaced(firstToken(secondValue), 'a column can have only one DEFAULT');
  return {
    name: identifier(context.name()),
    type: buildType(context.typeName()),
    notNull: options.some((option) => option.NOT()),
    default: value && buildValue(builder, value),
  };
}

function buildColumnKeys(context: ColumnDefinitionContext): Key[] {
  return context.columnOption().flatMap((option) => buildKey(option.keyKind(), [identifier(context.name())]));
}

function buildKey(kind: KeyKindContext | null, columns: readonly Identifier[]): Key[] {
  return kind ? [{ primary: kind.PRIMARY() !== null, columns }] : [];
}
