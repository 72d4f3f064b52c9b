import { flatMap } from '../common/collections.js';
import { errorAt, SkepError } from '../common/errors.js';
import type { Expression, Grouping, Select } from '../parser/ast.js';
import { builtIn } from '../plan/build.js';
import { type ExprNodeDesc, isCall } from '../plan/expr.js';
import type { Assignment, GroupByDesc, Plan } from '../plan/plan.js';
import { expressionsOf, mapExpressions, mapInputs, outerReferences } from '../plan/traverse.js';
import { INTEGER } from '../types/sql-type.js';
import { replaceParts } from './closures.js';
import { ALL_STAGES, type Deferred, type Scope } from './scope.js';
import type { SelectList } from './select-list.js';

type KeySet = readonly number[];

const MAX_GROUPING_SETS = 4096;

/** Every way to take one set from each list. */
function product(lists: readonly (readonly KeySet[])[]): KeySet[] {
  let sets: KeySet[] = [[]];
  for (const list of lists) {
    if (sets.length * list.length > MAX_GROUPING_SETS)
      throw new SkepError('LIMIT', `A query has at most ${MAX_GROUPING_SETS} grouping sets.`);
    sets = flatMap(sets, (start) => list.map((set) => [...start, ...set]));
  }
  return sets;
}

/** The select items that repeat a constant which GROUP BY spells out, and the columns of those keys. */
function repeatsOfConstants(keys: readonly Assignment[], list: SelectList): Assignment[] {
  const constants = keys.filter(({ expr }) => expr.columns.length === 0 && expr.deterministic);
  const items = constants.length > 0 ? list.items.map((item) => list.exprOf(item)) : [];
  return constants
    .filter(({ expr }) => !items.includes(expr))
    .flatMap(({ column, expr: { key } }) => items.filter((item) => item.key === key).map((expr) => ({ column, expr })));
}

/** Works out the keys and the grouping sets, and leaves them in the scope. */
export function analyzeGroupBy(scope: Scope, list: SelectList, groupBy: NonNullable<Select['groupBy']>): void {
  const keys: Assignment[] = [];
  const positionOf = (expr: ExprNodeDesc): number => {
    scope.forbid('GROUP BY', [expr]);
    const known = keys.findIndex((key) => key.expr.key === expr.key);
    return known >= 0 ? known : keys.push({ column: scope.analysis.columns.holding(expr), expr }) - 1;
  };
  const setOf = (node: Expression): KeySet => {
    if (node.kind === 'row') return node.children.flatMap(setOf);
    const isPastList = node.kind === 'number' && Number(node.text) > list.items.length;
    const item = isPastList && scope.analysis.dialect.groupsByNumbers ? undefined : list.atPosition(node, 'GROUP BY');
    return [positionOf(item ? list.exprOf(item) : scope.analyze(node))];
  };
  const setsOf = (grouping: Grouping): KeySet[] => {
    if (grouping.kind === 'key') return [setOf(grouping.expression)];
    if (grouping.kind === 'sets') {
      for (const key of grouping.keys ?? []) setOf(key);
      return grouping.sets.flatMap(setsOf);
    }
    const parts = grouping.expressions.map(setOf);
    if (grouping.kind === 'cube') return product(parts.map((part) => [part, []]));
    return [...parts.map((_, dropped) => parts.slice(0, parts.length - dropped).flat()), []];
  };

  if (groupBy === 'all') {
    const plain = list.items.map((item) => list.exprOf(item)).filter((expr) => !scope.stageOf(expr, ALL_STAGES));
    for (const expr of plain) if (expr.columns.length > 0) positionOf(expr);
    scope.groupBy = keys.length > 0 ? { keys } : undefined;
    return;
  }
  const sets = product(groupBy.map(setsOf)).map((set) => [...new Set(set)].sort((left, right) => left - right));
  const grouping =
    sets.length > 1 || sets[0].length < keys.length
      ? { sets, column: scope.analysis.columns.create('grouping set', INTEGER) }
      : undefined;
  scope.groupBy = { keys, grouping };
  // This analyzes the select list, whose calls of grouping() need the keys in the scope.
  if (grouping) scope.groupBy = { keys, grouping, repeats: repeatsOfConstants(keys, list) };
}

function columnsByKey(keys: readonly Assignment[]): Map<string, ExprNodeDesc> {
  const byKey = new Map<string, ExprNodeDesc>(keys.map(({ expr, column }) => [expr.key, column]));
  // NOT over IS NULL has become one call, which hides such a key.
  for (const { expr, column } of keys) {
    const negation = isCall(expr, 'is null') ? builtIn('is not null', expr.args).key : undefined;
    if (negation && !byKey.has(negation)) byKey.set(negation, builtIn('not', [column]));
  }
  return byKey;
}

/** The GROUP BY operator, and a function that restates an expression in terms of its output. */
export function placeGroupBy(scope: Scope, input: Plan): { plan: Plan; regroup(expr: ExprNodeDesc): ExprNodeDesc } {
  const { keys = [], grouping, repeats = [] } = scope.groupBy ?? {};
  const desc: GroupByDesc = { kind: 'groupBy', input, keys, calls: [...scope.aggregates.values()], grouping };
  const plan = { ...desc, input: scope.attach(input, expressionsOf(desc)) };

  // As in PostgreSQL, a literal stands for a key only as a whole select item, which GROUP BY refers to or repeats, and
  // no constant of a subquery does.
  const inSubquery = columnsByKey(keys.filter(({ expr }) => expr.columns.length > 0 || !expr.deterministic));
  const byKey = grouping ? columnsByKey(keys.filter(({ expr }) => expr.kind !== 'constant')) : inSubquery;
  const wholeKeys = [...keys, ...repeats];
  const restate = (expr: ExprNodeDesc, parts: Map<string, ExprNodeDesc>): ExprNodeDesc =>
    wholeKeys.find((key) => key.expr === expr)?.column ?? replaceParts(expr, parts, scope.analysis.columns);
  const restateAll = (node: Plan): Plan =>
    outerReferences(node).size === 0
      ? node
      : mapExpressions(mapInputs(node, restateAll), (expr) => restate(expr, inSubquery));
  for (const [id, deferred] of scope.deferred) scope.deferred.set(id, restateAll(deferred) as Deferred);

  const regroup = (expr: ExprNodeDesc): ExprNodeDesc => {
    const restated = restate(expr, byKey);
    const stray = scope.readBy(restated).find((id) => scope.owns(id));
    const info = stray !== undefined && scope.resolver.infos.find(({ column }) => column.id === stray);
    if (!info) return restated;
    const message = `The column "${info.name}" must be in GROUP BY, or inside an aggregate such as any_value(${info.name}).`;
    throw errorAt(scope.mentions.get(info.column.id) ?? { start: 0, end: 0 }, 'SEMANTIC', message);
  };
  return { plan, regroup };
}
