import { flatMap } from '../common/collections.js';
import { errorAt } from '../common/errors.js';
import type { Expression, OrderItem, Select } from '../parser/ast.js';
import { type Column, type ExprNodeDesc, readsAny, TRUE } from '../plan/expr.js';
import { limitEach } from '../plan/limit-each.js';
import {
  type Assignment,
  filter,
  type Plan,
  passOn,
  type Query,
  type SortKey,
  select,
  type WindowDesc,
} from '../plan/plan.js';
import { columnsOf, expressionsOf, mapExpressions, outputIds } from '../plan/traverse.js';
import { replaceParts } from './closures.js';
import { createScope } from './expressions.js';
import { analyzeFrom, NO_FROM } from './from.js';
import { placeUnnests } from './generators.js';
import { analyzeGroupBy, placeGroupBy } from './grouping.js';
import { asCondition } from './overloads.js';
import type { Analysis, Scope, Stage } from './scope.js';
import { SelectList } from './select-list.js';
import { sortKey } from './sort-keys.js';
import { expandColumns, expandCondition } from './stars.js';
import { at } from './walker.js';

/** A query whose plan also gives the columns that it is to be sorted by. */
export interface OrderedQuery extends Query {
  readonly sortKeys: readonly SortKey[];
}

function condition(
  scope: Scope,
  clause: string,
  node: Expression | undefined,
  forbidden?: readonly Stage[],
): ExprNodeDesc {
  return node
    ? at(node, () => asCondition(scope.analyzeIn(clause, expandCondition(scope, node), forbidden), clause))
    : TRUE;
}

function filtered(scope: Scope, plan: Plan, predicate: ExprNodeDesc): Plan {
  return filter(scope.attach(plan, [predicate]), [predicate]);
}

function orderKeys(scope: Scope, list: SelectList, orderBy: readonly OrderItem[]): SortKey[] {
  return flatMap(orderBy, (item) => {
    const { expression } = item;
    const exprs =
      expression.kind === 'star' && !expression.isColumns
        ? list.items.map((output) => list.exprOf(output))
        : expandColumns(scope, expression).map((key) => list.outputKey(key, 'ORDER BY'));
    return exprs.map((expr) => sortKey(scope.analysis, item, expr));
  });
}

/** The clauses of a SELECT, in the order in which they take effect. */
export function analyzeSelect(
  analysis: Analysis,
  node: Select,
  orderBy: readonly OrderItem[],
  outer: Scope | undefined,
): OrderedQuery {
  analysis.sizes.countSelect(node);
  const from = node.from ? analyzeFrom(analysis, node.from, outer) : NO_FROM;
  const scope = createScope(analysis, from.resolver, outer);
  for (const { name, spec } of node.windows) scope.namedWindows.set(name.name.toLowerCase(), spec);
  const list = new SelectList(scope, node.items);
  let plan = filtered(scope, from.plan, condition(scope, 'WHERE', node.where));
  if (node.groupBy) analyzeGroupBy(scope, list, node.groupBy);
  const items = list.items.map((item) => list.exprOf(item));
  scope.prefersAliases = scope.groupBy !== undefined || scope.aggregates.size > 0;
  const having = condition(scope, 'HAVING', node.having, ['window', 'unnest']);
  const qualify = condition(scope, 'QUALIFY', node.qualify, ['unnest']);
  const sortKeys = orderKeys(scope, list, orderBy);
  const distinctOn = flatMap(node.distinctOn, (key) => expandColumns(scope, key)).map((key) =>
    list.outputKey(key, 'DISTINCT ON'),
  );

  let regroup = (expr: ExprNodeDesc): ExprNodeDesc => expr;
  if (scope.groupBy || scope.aggregates.size > 0 || node.having) ({ plan, regroup } = placeGroupBy(scope, plan));
  plan = filtered(scope, plan, regroup(having));
  for (const template of scope.windows.values()) {
    const window = mapExpressions(template, regroup) as WindowDesc;
    plan = { ...window, input: scope.attach(plan, expressionsOf(window)) };
  }
  plan = filtered(scope, plan, regroup(qualify));
  plan = placeUnnests(
    scope,
    plan,
    scope.unnests.map((array) => ({ ...array, expr: regroup(array.expr) })),
  );

  const projection = new Projection(scope, plan, regroup);
  const names = list.items.map((item) => item.name);
  const columns = items.map((expr, index) => projection.add(expr, names[index]));
  if (node.distinct && distinctOn.length === 0) {
    return distinct(scope, node, { plan: projection.finish(), columns, names }, items, sortKeys);
  }
  const projectedKeys = sortKeys.map((key) => ({ ...key, expr: projection.add(key.expr) }));
  const partitionBy = distinctOn.map((expr) => projection.add(expr));
  plan = projection.finish();
  if (partitionBy.length > 0)
    plan = limitEach(plan, partitionBy, { keys: projectedKeys, offset: 0, fetch: 1 }, analysis.columns);
  return { plan, columns, names, sortKeys: projectedKeys };
}

/** Collects the expressions of a SELECT's own operator. */
class Projection {
  private readonly assignments = new Map<string | ExprNodeDesc, Assignment>();

  constructor(
    private readonly scope: Scope,
    private input: Plan,
    private readonly regroup: (expr: ExprNodeDesc) => ExprNodeDesc,
  ) {}

  add(written: ExprNodeDesc, name?: string): Column {
    const identity = written.deterministic && written.kind !== 'constant' ? written.key : written;
    const known = this.assignments.get(identity);
    if (known) return known.column;
    const expr = this.regroup(written);
    this.input = this.scope.attach(this.input, [expr]);
    const isOwnColumn = expr.kind === 'column' && outputIds(this.input).has(expr.id);
    const assignment = isOwnColumn ? passOn(expr) : { column: this.scope.analysis.columns.holding(expr, name), expr };
    this.assignments.set(identity, assignment);
    return assignment.column;
  }

  finish(): Plan {
    const byColumn = new Map([...this.assignments.values()].map((assignment) => [assignment.column, assignment]));
    return select(this.input, [...byColumn.values()]);
  }
}

function distinct(
  scope: Scope,
  node: Select,
  query: Query,
  items: readonly ExprNodeDesc[],
  sortKeys: readonly SortKey[],
): OrderedQuery {
  const keys = query.columns.map((expr) => ({ column: scope.analysis.columns.holding(expr), expr }));
  const plan: Plan = { kind: 'groupBy', input: query.plan, keys, calls: [] };
  const outputs = new Map(
    items.flatMap((item, index) => (item.kind === 'constant' ? [] : [[item.key, keys[index].column] as const])),
  );
  const restated = sortKeys.map((key) => ({ ...key, expr: replaceParts(key.expr, outputs, scope.analysis.columns) }));
  const isHidden = (id: number): boolean => !outputIds(plan).has(id);
  if (restated.some(({ expr }) => readsAny(expr, { has: isHidden }))) {
    throw errorAt(
      node,
      'SEMANTIC',
      'With SELECT DISTINCT, ORDER BY can use only what is in the select list. Add it, or use DISTINCT ON.',
    );
  }
  return { plan, columns: columnsOf(keys), names: query.names, sortKeys: restated };
}
