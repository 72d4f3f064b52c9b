import { flatMap } from '../common/collections.js';
import { builtIn, conjunctsOf, withoutLenience } from '../plan/build.js';
import {
  type Column,
  constant,
  type ExprNodeDesc,
  hasFunction,
  isCall,
  isConnective,
  operandsOf,
  readsOnly,
  substitute,
} from '../plan/expr.js';
import { constantTest } from '../plan/intervals.js';
import type { Assignment, JoinDesc, Plan } from '../plan/plan.js';
import { derived, outputIds } from '../plan/traverse.js';
import { type Exact, fitsType } from '../types/exact.js';
import { isFloating, isIntegral, isNested, type SqlType } from '../types/sql-type.js';

// What is certain of a plan's rows. Estimates are elsewhere: only what is proven here may justify a rewrite.

type Ids = { has(id: number): boolean };

/** Whether equal values of the type are the same value, unlike 0 and -0, or a month and 30 days. */
export function equalMeansSame(type: SqlType): boolean {
  return !isFloating(type) && !isNested(type) && type.id !== 'INTERVAL';
}

/** Whether the expression is NULL whenever all the given columns are. */
function isNullWith(expr: ExprNodeDesc, nulls: Ids): boolean {
  if (expr.kind === 'column') return nulls.has(expr.id);
  if (expr.kind === 'field') return isNullWith(expr.struct, nulls);
  return hasFunction(expr) && !expr.fn.handlesNulls && expr.args.some((arg) => isNullWith(arg, nulls));
}

/** Whether the predicate cannot be TRUE when all the given columns are NULL. */
export function rejectsNulls(given: ExprNodeDesc, nulls: Ids): boolean {
  const predicate = withoutLenience(given);
  if (predicate.kind === 'and') return predicate.args.some((term) => rejectsNulls(term, nulls));
  if (predicate.kind === 'or') return predicate.args.every((term) => rejectsNulls(term, nulls));
  const isTest = isCall(predicate, 'is not null') || isCall(predicate, 'is true') || isCall(predicate, 'is false');
  return isNullWith(isTest ? predicate.args[0] : predicate, nulls);
}

/** The columns that cannot be NULL where the predicate is TRUE. */
export function forcedNotNull(predicate: ExprNodeDesc): number[] {
  const certain = conjunctsOf(predicate).filter((term) => term === withoutLenience(term));
  return flatMap(certain, (term) => term.columns.filter((id) => rejectsNulls(term, { has: (other) => other === id })));
}

/** The inputs of a join whose columns are never replaced by NULLs. */
function intactInputs({ type, left, right }: JoinDesc): Plan[] {
  if (type === 'inner') return [left, right];
  return type === 'full' ? [] : [type === 'right' ? right : left];
}

const NULL_ONLY_FOR_NULL = new Set(['+', '-', '*', '<', '<=', '>', '>=', '=', '<>', 'cast']);

export function isNeverNull(expr: ExprNodeDesc, notNull: Ids): boolean {
  if (expr.kind === 'constant') return expr.value !== null;
  if (expr.kind === 'column') return notNull.has(expr.id);
  if (expr.kind === 'coalesce') return expr.args.some((arg) => isNeverNull(arg, notNull));
  const isTotal = isConnective(expr) || (hasFunction(expr) && NULL_ONLY_FOR_NULL.has(expr.fn.id));
  return isTotal && operandsOf(expr).every((arg) => isNeverNull(arg, notNull));
}

function notNullAmong(assignments: readonly Assignment[], input: Plan): number[] {
  return assignments.filter(({ expr }) => isNeverNull(expr, notNullColumns(input))).map(({ column }) => column.id);
}

function findNotNull(plan: Plan): Iterable<number> {
  switch (plan.kind) {
    case 'scan':
      return plan.columns.filter((_, index) => plan.table.columns[plan.positions[index]].notNull).map(({ id }) => id);
    case 'filter':
      return [...notNullColumns(plan.input), ...forcedNotNull(plan.predicate)];
    case 'select':
      return notNullAmong(plan.assignments, plan.input);
    case 'join': {
      const forced = plan.type === 'inner' || plan.type === 'semi' ? forcedNotNull(plan.condition) : [];
      return [...flatMap(intactInputs(plan), (input) => [...notNullColumns(input)]), ...forced];
    }
    case 'groupBy': {
      const counts = plan.calls.filter((call) => call.fn.id === 'count').map((call) => call.column.id);
      return plan.grouping ? counts : [...notNullAmong(plan.keys, plan.input), ...counts];
    }
    case 'sortLimit':
    case 'window':
    case 'unnest':
      return notNullColumns(plan.input);
    default:
      return [];
  }
}

export const notNullColumns: (plan: Plan) => ReadonlySet<number> = derived((plan) => new Set(findNotNull(plan)));

function testedColumn(term: ExprNodeDesc): Column | undefined {
  const subject = isCall(term, 'is null') ? term.args[0] : constantTest(term)?.subject;
  return subject?.kind === 'column' ? subject : undefined;
}

function testsAfter(assignments: readonly Assignment[], input: Plan): ExprNodeDesc[] {
  const known = columnTests(input);
  return flatMap(assignments, ({ column, expr }) => {
    if (expr.kind === 'column') {
      return known
        .filter((test) => test.columns[0] === expr.id)
        .map((test) => (column === expr ? test : substitute(test, new Map([[expr.id, column]]))));
    }
    if (expr.kind !== 'constant' || !equalMeansSame(expr.type)) return [];
    return [
      expr.value === null ? builtIn('is null', [column]) : builtIn('=', [column, constant(column.type, expr.value)]),
    ];
  });
}

/** Tests of one column against constants that hold for every row of the plan. */
export const columnTests: (plan: Plan) => readonly ExprNodeDesc[] = derived((plan) => {
  switch (plan.kind) {
    case 'filter': {
      const own = conjunctsOf(plan.predicate).filter((term) => testedColumn(term) && readsOnly(term, outputIds(plan)));
      return [...columnTests(plan.input), ...own];
    }
    case 'select':
      return testsAfter(plan.assignments, plan.input);
    case 'join':
      return flatMap(intactInputs(plan), columnTests);
    case 'groupBy':
      return plan.grouping ? [] : testsAfter(plan.keys, plan.input);
    case 'sortLimit':
    case 'window':
    case 'unnest':
      return columnTests(plan.input);
    default:
      return [];
  }
});

/** The columns that have one value in every row, by id. */
export function constantColumns(plan: Plan): Map<number, ExprNodeDesc> {
  const constants = new Map<number, ExprNodeDesc>();
  for (const term of columnTests(plan)) {
    const test = constantTest(term);
    const { id, type } = testedColumn(term) as Column;
    const isItsValue =
      test?.operator === '=' && equalMeansSame(type) && (!isIntegral(type) || fitsType(test.value as Exact, type));
    if (!test || isItsValue) constants.set(id, constant(type, test?.value ?? null));
  }
  return constants;
}

/** Sets of columns in which no two rows agree, NULLs counting as equal. */
export const uniqueKeys: (plan: Plan) => readonly (readonly number[])[] = derived((plan) => {
  switch (plan.kind) {
    case 'scan': {
      const { table, columns, positions } = plan;
      const usable = table.keys.filter((key) =>
        key.every((position) => table.columns[position].notNull && positions.includes(position)),
      );
      return usable.map((key) => key.map((position) => columns[positions.indexOf(position)].id));
    }
    case 'filter':
    case 'sortLimit':
    case 'window':
      return uniqueKeys(plan.input);
    case 'select': {
      const copies = new Map(
        plan.assignments.flatMap(({ column, expr }) => (expr.kind === 'column' ? [[expr.id, column.id] as const] : [])),
      );
      const kept = uniqueKeys(plan.input).filter((key) => key.every((id) => copies.has(id)));
      return kept.map((key) => key.map((id) => copies.get(id) as number));
    }
    case 'join':
      return ['semi', 'anti', 'mark', 'single'].includes(plan.type) ? uniqueKeys(plan.left) : [];
    case 'groupBy':
      return plan.grouping ? [] : [plan.keys.map(({ column }) => column.id)];
    case 'setOperation':
      return plan.all ? [] : [plan.columns.map(({ id }) => id)];
    default:
      return [];
  }
});

export function isExactlyOneRow(plan: Plan): boolean {
  if (plan.kind === 'select') return isExactlyOneRow(plan.input);
  return plan.kind === 'values'
    ? plan.rows.length === 1
    : plan.kind === 'groupBy' && plan.keys.length === 0 && !plan.grouping;
}
