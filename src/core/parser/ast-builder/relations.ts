import type {
  Aliased,
  Expression,
  Join,
  NamedArgument,
  Query,
  Relation,
  TableFunction,
  TableRef,
  Values,
} from '../ast.js';
import type {
  ClosedStepContext,
  FromClauseContext,
  InlineTableContext,
  JoinContext,
  JoinStepContext,
  LateralViewContext,
  PivotContext,
  ReshapingContext,
  TableAliasContext,
  TableCallContext,
  TableNameContext,
  TablePrimaryContext,
  TableSourceContext,
  UnpivotContext,
  ValueRowsContext,
} from '../generated/SqlParser.js';
import { buildArgument } from './calls.js';
import { buildList } from './lists.js';
import { asQuery, bareName, selectFrom, tableNode } from './nodes.js';
import { buildPivot, buildUnpivot } from './pivots.js';
import { buildSample } from './samples.js';
import {
  type Builder,
  dottedName,
  firstToken,
  identifier,
  identifiers,
  lastToken,
  misplaced,
  NONE,
  optional,
  present,
  spanOf,
} from './tree.js';

export function buildFrom(builder: Builder, context: Pick<FromClauseContext, 'relation'>): Relation {
  let from: Relation | undefined;
  for (const item of context.relation()) {
    // LATERAL VIEWs that end an item see the tables before the comma too.
    const steps = item.joinStep();
    const joinCount = steps.findLastIndex((step) => !step.lateralView()) + 1;
    const right = applySteps(builder, buildSource(builder, item.tableSource()), steps.slice(0, joinCount));
    const joined: Relation = from
      ? { kind: 'join', start: from.start, end: right.end, type: 'inner', left: from, right }
      : right;
    from = applySteps(builder, joined, steps.slice(joinCount));
  }
  return present(from);
}

type Step = JoinStepContext | ClosedStepContext;

function applySteps(builder: Builder, first: Relation, steps: readonly Step[]): Relation {
  let relation = first;
  for (const step of steps) {
    const join = step.join();
    const reshaping = step.reshaping(0);
    if (join) relation = buildJoin(builder, relation, join, step);
    else if (reshaping) relation = reshaped(builder, relation, reshaping);
    else relation = buildLateralView(builder, relation, present(step.lateralView()));
  }
  return relation;
}

function reshaped(builder: Builder, input: Relation, context: ReshapingContext): Relation {
  const pivot = context.pivotStep();
  const relation = pivot
    ? buildPivot(builder, input, pivot)
    : buildUnpivot(builder, input, present(context.unpivotStep()));
  return { ...relation, ...buildAlias(context.tableAlias()) };
}

/** The statement `PIVOT t ON …` or `UNPIVOT t ON …`. */
export function buildReshapingQuery(builder: Builder, context: PivotContext | UnpivotContext): Query {
  const steps = context.closedStep();
  const last = steps.at(-1)?.join();
  // The join has taken the statement's own ON for its condition.
  if (last?.CROSS()) throw misplaced(firstToken(last), 'put this join in parentheses');
  const input = applySteps(builder, buildSource(builder, context.tableSource()), steps);
  return selectFrom(
    'pivotKey' in context ? buildPivot(builder, input, context) : buildUnpivot(builder, input, context),
  );
}

function buildJoin(builder: Builder, left: Relation, context: JoinContext, step: Step): Join {
  const condition = step.joinCondition();
  if (context.NATURAL() && condition) throw misplaced(firstToken(condition), 'a NATURAL join takes no condition');
  return {
    kind: 'join',
    start: left.start,
    end: lastToken(step).end,
    type: joinType(context),
    isAsof: context.ASOF() ? true : undefined,
    left,
    right: step
      .reshaping()
      .reduce((input, next) => reshaped(builder, input, next), buildSource(builder, context.tableSource())),
    on: optional(condition?.expression(), builder.expression),
    using: context.NATURAL() ? 'natural' : optional(condition?.nameList(), identifiers),
  };
}

function joinType(context: JoinContext): Join['type'] {
  if (context.SEMI()) return 'semi';
  if (context.ANTI()) return 'anti';
  if (context.LEFT()) return 'left';
  if (context.RIGHT()) return 'right';
  return context.FULL() ? 'full' : 'inner';
}

function buildLateralView(builder: Builder, input: Relation, context: LateralViewContext): Relation {
  const { end } = lastToken(context);
  const generator = {
    ...buildTableCall(builder, context.tableCall()),
    alias: optional(context.bareAlias(), identifier),
    columnAliases: optional(context.nameList(), identifiers) ?? context.word().map(identifier),
  };
  return { kind: 'lateralView', start: input.start, end, input, outer: context.OUTER() !== null, generator };
}

export function buildSource(builder: Builder, context: TableSourceContext): Relation {
  const inline = context.inlineTable();
  if (!inline) return buildTablePrimary(builder, present(context.tablePrimary()));
  const query = asQuery(buildValues(builder, inline));
  return { kind: 'derivedTable', query, ...buildAlias(inline.tableAlias()), ...spanOf(inline) };
}

export function buildValues(builder: Builder, context: ValueRowsContext | InlineTableContext): Values {
  const rows = context.valueRow().map((row) => buildList(builder, row.expressionList()));
  return { kind: 'values', rows, ...spanOf(context) };
}

export function buildAlias(context: TableAliasContext | null): Pick<Aliased, 'alias' | 'columnAliases'> {
  if (!context) return { columnAliases: NONE };
  const alias = identifier(context.word() ?? present(context.bareAlias()));
  return { alias, columnAliases: identifiers(context.nameList()) };
}

export function buildTableName(context: TableNameContext): TableRef {
  const name = context.qualifiedName();
  return name ? tableNode(dottedName(name)) : tableNode({ ...spanOf(context), name: firstToken(context).text }, true);
}

/** Its alias may stand before it, as in `t: orders`, after it, or as in Hive after its sample. */
function buildTablePrimary(builder: Builder, context: TablePrimaryContext): Relation {
  const prefix = context.name();
  const [suffix = null, second] = context.tableAlias();
  if (suffix && (prefix || second)) throw misplaced(firstToken(second ?? suffix), 'the table already has an alias');
  const table = buildTable(
    builder,
    context,
    prefix ? { alias: identifier(prefix), columnAliases: NONE } : buildAlias(suffix),
  );
  return optional(context.sample(), (sample) => buildSample(builder, table, sample)) ?? table;
}

function buildTable(builder: Builder, context: TablePrimaryContext, alias: ReturnType<typeof buildAlias>): Relation {
  const name = context.tableName();
  if (name) return { ...buildTableName(name), ...alias };
  const call = context.tableCall();
  if (call) return { ...buildTableCall(builder, call), ...alias };
  const derived = (query: Query): Relation => ({ kind: 'derivedTable', query, ...alias, ...spanOf(context) });
  const subquery = context.subquery();
  if (subquery) return derived(builder.query(subquery));

  const inner = applySteps(builder, buildTablePrimary(builder, present(context.tablePrimary())), context.joinStep());
  const tail = present(context.queryTail());
  if (inner.kind === 'derivedTable' && !inner.alias) return derived(builder.continuedQuery(inner.query, tail));
  if (tail.children.length > 0) throw misplaced(firstToken(tail), 'this can only follow a query');
  return alias.alias ? derived(selectFrom(inner)) : inner;
}

function buildTableCall(builder: Builder, context: TableCallContext): TableFunction {
  const args: Expression[] = [];
  const options: NamedArgument[] = [];
  for (const argument of context.argumentList()?.argument() ?? NONE) {
    const value = buildArgument(builder, argument);
    const option = optional(argument.name(), (name) => ({ name: identifier(name), value })) ?? asOption(value);
    if (option) options.push(option);
    else args.push(value);
  }
  const name = firstToken(context).text.toLowerCase();
  const withOrdinality = context.ORDINALITY() !== null;
  return { kind: 'tableFunction', name, args, options, withOrdinality, columnAliases: NONE, ...spanOf(context) };
}

/** Among a table function's arguments, `header = true` names an option. */
function asOption(argument: Expression): NamedArgument | undefined {
  if (argument.kind !== 'operator' || argument.name !== '=') return undefined;
  const [left, value] = argument.children;
  const name = bareName(left);
  return name === undefined ? undefined : { name: { start: left.start, end: left.end, name }, value };
}
