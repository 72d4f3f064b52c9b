import { and, builtIn } from '../../plan/build.js';
import { type Column, type ColumnFactory, constant, type ExprNodeDesc, substitute } from '../../plan/expr.js';
import { limitEach } from '../../plan/limit-each.js';
import {
  type Assignment,
  type Branch,
  type GroupByDesc,
  type JoinDesc,
  join,
  type Plan,
  passOn,
} from '../../plan/plan.js';
import { columnsOf, extend, inputsOf, mapExpressions, outerReferences, outputOf } from '../../plan/traverse.js';
import type { SqlType } from '../../types/sql-type.js';
import { equalMeansSame } from '../logical-properties.js';
import { joinWithGroups } from './pull-up.js';

/** A subquery's rows for every outer value at once. `domain` says which value each row is for. */
interface Pushed {
  readonly plan: Plan;
  readonly domain: readonly Column[];
}

type Grouping = NonNullable<GroupByDesc['grouping']>;

function sameValues(left: readonly Column[], right: readonly Column[]): ExprNodeDesc[] {
  return left.map((column, index) => builtIn('<=>', [column, right[index]]));
}

/**
 * Neumann and Kemper's unnesting, which works for any subquery. The distinct outer values, the domain, are joined in
 * at the subquery's leaves, and each operator above them learns to keep the rows of different values apart.
 */
class DomainPushDown {
  /** For each CTE that depends on the outer values, the columns of its definition that hold them. */
  private readonly correlatedTables = new Map<number, readonly Column[]>();

  constructor(
    private readonly outer: readonly Column[],
    private readonly outerTable: number,
    private readonly columns: ColumnFactory,
  ) {}

  push(plan: Plan): Pushed {
    if (!this.isCorrelated(plan)) {
      const { plan: values, domain } = this.newDomain();
      return { plan: join('inner', plan, values), domain };
    }
    switch (plan.kind) {
      case 'join':
        return this.pushJoin(plan);
      case 'groupBy':
        return this.pushGroupBy(plan);
      case 'setOperation': {
        const domain = columnsOf(this.copies(this.outer));
        const branches = plan.branches.map((branch) => this.pushBranch(branch));
        return { plan: { ...plan, branches, columns: [...plan.columns, ...domain] }, domain };
      }
      case 'recursion': {
        const domain = columnsOf(this.copies(this.outer));
        this.correlatedTables.set(plan.cte, domain);
        const [anchor, step] = [this.pushBranch(plan.anchor), this.pushBranch(plan.step)];
        return { plan: { ...plan, anchor, step, columns: [...plan.columns, ...domain] }, domain };
      }
      case 'with': {
        const definition = this.isCorrelated(plan.definition) ? this.push(plan.definition) : undefined;
        if (definition) this.correlatedTables.set(plan.cte, definition.domain);
        const body = this.push(plan.body);
        return {
          plan: { ...plan, definition: definition?.plan ?? plan.definition, body: body.plan },
          domain: body.domain,
        };
      }
      case 'cteScan': {
        const added = this.copies(this.correlatedTables.get(plan.cte) ?? []);
        return { plan: { ...plan, assignments: [...plan.assignments, ...added] }, domain: columnsOf(added) };
      }
      case 'scan':
      case 'values':
        throw new Error('A leaf cannot be correlated');
      default:
        return this.pushUnary(plan);
    }
  }

  private isCorrelated(plan: Plan): boolean {
    return (
      this.outer.some(({ id }) => outerReferences(plan).has(id)) ||
      (this.correlatedTables.size > 0 && this.readsCorrelatedTable(plan))
    );
  }

  private readsCorrelatedTable(plan: Plan): boolean {
    return plan.kind === 'cteScan'
      ? this.correlatedTables.has(plan.cte)
      : inputsOf(plan).some((input) => this.readsCorrelatedTable(input));
  }

  private copies(columns: readonly Column[]): { column: Column; expr: Column }[] {
    return columns.map((expr) => ({ column: this.columns.holding(expr), expr }));
  }

  private newDomain(): Pushed {
    const assignments = this.copies(this.outer);
    const keys = this.copies(columnsOf(assignments));
    const input: Plan = { kind: 'cteScan', cte: this.outerTable, name: 'outer rows', assignments };
    return { plan: { kind: 'groupBy', input, keys, calls: [] }, domain: columnsOf(keys) };
  }

  /** The operator reading the domain's columns in place of the outer ones. */
  private rebind<Node extends Plan>(plan: Node, domain: readonly Column[]): Node {
    const replacements = new Map(this.outer.map(({ id }, index) => [id, domain[index]]));
    return mapExpressions(plan, (expr) => substitute(expr, replacements)) as Node;
  }

  private pushBranch(branch: Branch): Branch {
    const { plan, domain } = this.push(branch.plan);
    return { plan, columns: [...branch.columns, ...domain] };
  }

  private pushUnary(original: Extract<Plan, { input: Plan }>): Pushed {
    const { plan: input, domain } = this.push(original.input);
    const plan = this.rebind({ ...original, input }, domain);
    if (plan.kind === 'select')
      return { plan: { ...plan, assignments: [...plan.assignments, ...domain.map(passOn)] }, domain };
    if (plan.kind === 'window') return { plan: { ...plan, partitionBy: [...domain, ...plan.partitionBy] }, domain };
    const isLimit = plan.kind === 'sortLimit' && (plan.offset > 0 || Number.isFinite(plan.fetch));
    if (!isLimit) return { plan, domain };
    // The order may still matter to an aggregate above, such as array_agg.
    const limited = limitEach(input, domain, plan, this.columns);
    return {
      plan: plan.keys.length > 0 ? { ...plan, input: limited, offset: 0, fetch: Number.POSITIVE_INFINITY } : limited,
      domain,
    };
  }

  private pushGroupBy(original: GroupByDesc): Pushed {
    const below = this.push(original.input);
    const added: Assignment[] = this.copies(below.domain);
    const addedPositions = added.map((_, index) => original.keys.length + index);
    const rebound = this.rebind({ ...original, input: below.plan }, below.domain);
    const grouping = rebound.grouping && {
      ...rebound.grouping,
      sets: rebound.grouping.sets.map((set) => [...set, ...addedPositions]),
    };
    const plan = { ...rebound, keys: [...rebound.keys, ...added], grouping };
    const totals = original.grouping?.sets.flatMap((set, number) => (set.length === 0 ? [number] : [])) ?? [];
    if (grouping && totals.length > 0) return this.withTotals(plan, grouping, totals, columnsOf(added));
    if (original.keys.length > 0) return { plan, domain: columnsOf(added) };
    const { plan: values, domain } = this.newDomain();
    return { plan: joinWithGroups(values, plan, and(sameValues(domain, columnsOf(added))), this.columns), domain };
  }

  /** An empty grouping set gives a row for every outer value, even for one that has no rows. */
  private withTotals(groups: GroupByDesc, grouping: Grouping, totals: readonly number[], keys: Column[]): Pushed {
    const { plan: values, domain } = this.newDomain();
    const [wanted, found] = columnsOf(this.copies([grouping.column, grouping.column]));
    const sets: Plan = { kind: 'values', columns: [wanted], rows: totals.map((set) => [constant(wanted.type, set)]) };
    const [left, right] = [
      [...domain, wanted],
      [...keys, found],
    ];
    const renamed = { ...groups, grouping: { ...grouping, column: found } };
    const joined = joinWithGroups(
      join('inner', values, sets),
      renamed,
      and(sameValues(left, right)),
      this.columns,
      'full',
    );
    const merged = columnsOf(this.copies(domain));
    const assignments = [...merged, grouping.column].map((column, index) => ({
      column,
      expr: builtIn('coalesce', [left[index], right[index]]),
    }));
    return { plan: extend(joined, assignments), domain: merged };
  }

  /** A side whose rows may go unmatched needs the domain. Any other needs it only if it is correlated itself. */
  private pushJoin(plan: JoinDesc): Pushed {
    const { type } = plan;
    const pushesRight = type === 'right' || type === 'full' || this.isCorrelated(plan.right);
    const pushesLeft = (type !== 'inner' && type !== 'right') || !pushesRight || this.isCorrelated(plan.left);
    const left = pushesLeft ? this.push(plan.left) : undefined;
    const right = pushesRight ? this.push(plan.right) : undefined;
    const { domain } = (type === 'right' ? right : (left ?? right)) as Pushed;
    const rebound = this.rebind({ ...plan, left: left?.plan ?? plan.left, right: right?.plan ?? plan.right }, domain);
    if (!left || !right) return { plan: rebound, domain };
    const joined = { ...rebound, condition: and([...sameValues(left.domain, right.domain), rebound.condition]) };
    if (type !== 'full') return { plan: joined, domain };
    const merged = domain.map((column, index) => ({
      column: this.columns.holding(column),
      expr: builtIn('coalesce', [column, right.domain[index]]),
    }));
    return { plan: extend(joined, merged), domain: columnsOf(merged) };
  }
}

/** Whether values of the type can be equal without being the same. */
function hasRepresentations(type: SqlType): boolean {
  if (type.id === 'ARRAY') return hasRepresentations(type.element);
  if (type.id === 'MAP') return hasRepresentations(type.key) || hasRepresentations(type.value);
  return type.id === 'STRUCT' ? type.fields.some((field) => hasRepresentations(field.type)) : !equalMeansSame(type);
}

/**
 * The dependent join as an ordinary one. Its left input is computed once, for the join and for the domain. The subquery
 * may tell 0.0 from -0.0, which grouping and joining do not, so the domain also holds such values' representations.
 */
export function joinThroughDomain(plan: JoinDesc, columns: ColumnFactory): Plan {
  const cte = columns.newId();
  const name = 'outer rows';
  const read = outputOf(plan.left).filter(({ id }) => outerReferences(plan.right).has(id));
  const representations = read
    .filter(({ type }) => hasRepresentations(type))
    .map((column) => builtIn('representation', [column]))
    .map((expr) => ({ column: columns.holding(expr, 'representation'), expr }));
  const definition = representations.length > 0 ? extend(plan.left, representations) : plan.left;
  const outer = [...read, ...columnsOf(representations)];
  const { plan: right, domain } = new DomainPushDown(outer, cte, columns).push(plan.right);
  const left: Plan = {
    kind: 'cteScan',
    cte,
    name,
    assignments: outputOf(definition).map((column) => ({ column, expr: column })),
  };
  const body = {
    ...plan,
    left,
    right,
    condition: and([...sameValues(outer, domain), plan.condition]),
    dependent: false,
  };
  return { kind: 'with', cte, name, definition, body };
}
