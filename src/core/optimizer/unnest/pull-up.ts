import { and, builtIn, conjunctsOf } from '../../plan/build.js';
import { type ColumnFactory, constant, type ExprNodeDesc, isCall, readsAny, readsOnly } from '../../plan/expr.js';
import {
  type Assignment,
  filter,
  type GroupByDesc,
  type JoinDesc,
  join,
  type Plan,
  passOn,
  select,
} from '../../plan/plan.js';
import { expressionsOf, extend, outerReferences, outputIds, outputOf } from '../../plan/traverse.js';

/** A plan that no longer reads the outer columns, and the terms that its rows must still meet. */
export interface Pulled {
  readonly plan: Plan;
  readonly terms: readonly ExprNodeDesc[];
}

/** Lifts the correlated terms out of a subquery, where they can pass every operator above them. */
export class PullUp {
  constructor(
    private readonly outer: ReadonlySet<number>,
    private readonly columns: ColumnFactory,
  ) {}

  from(plan: Plan): Pulled | undefined {
    if (![...outerReferences(plan)].some((id) => this.outer.has(id))) return { plan, terms: [] };
    switch (plan.kind) {
      case 'filter': {
        const below = this.from(plan.input);
        return below && this.sort(plan.predicate, below.terms, (kept) => filter(below.plan, kept));
      }
      case 'select': {
        const below = this.isNeutral(plan) ? this.from(plan.input) : undefined;
        if (!below) return undefined;
        const isNeeded = (id: number): boolean => below.terms.some((term) => term.columns.includes(id));
        const needed = outputOf(below.plan).filter(({ id }) => isNeeded(id) && !outputIds(plan).has(id));
        return { plan: select(below.plan, [...plan.assignments, ...needed.map(passOn)]), terms: below.terms };
      }
      case 'join':
        return this.fromJoin(plan);
      case 'groupBy':
        return plan.keys.length > 0 ? this.fromGroupBy(plan) : undefined;
      default:
        return undefined;
    }
  }

  /** An equality with an outer value picks out whole groups, once its inner side is a key too. */
  fromGroupBy(plan: GroupByDesc): (Pulled & { readonly plan: GroupByDesc }) | undefined {
    // Every group is computed, also those that no outer row asks for.
    const canFail = plan.calls.some(({ fn }) => fn.canFail);
    const below = !plan.grouping && !canFail && this.isNeutral(plan) ? this.from(plan.input) : undefined;
    if (!below) return undefined;
    const inner = outputIds(below.plan);
    const keys: Assignment[] = [...plan.keys];
    const terms: ExprNodeDesc[] = [];
    for (const term of below.terms) {
      if (term.canFail) return undefined;
      if (!readsAny(term, inner)) {
        terms.push(term);
        continue;
      }
      if (!isCall(term, '=') && !isCall(term, '<=>')) return undefined;
      const [outerSide, expr] = readsAny(term.args[0], inner) ? term.args.toReversed() : term.args;
      if (readsAny(outerSide, inner) || !readsOnly(expr, inner)) return undefined;
      const column = this.columns.holding(expr);
      keys.push({ column, expr });
      terms.push(builtIn(term.fn.id, [outerSide, column]));
    }
    return { plan: { ...plan, input: below.plan, keys }, terms };
  }

  /** Whether the operator can run on rows that the lifted terms would have dropped, without harm. */
  private isNeutral(plan: Plan): boolean {
    return expressionsOf(plan).every((expr) => !expr.canFail && expr.deterministic && !readsAny(expr, this.outer));
  }

  /**
   * A term that can fail goes up with the correlated ones, which may be guarding it. So do the terms after it: they are
   * pushed down again behind its lenient copy, and so keep the written order.
   */
  private sort(
    predicate: ExprNodeDesc,
    lifted: readonly ExprNodeDesc[],
    rebuild: (kept: ExprNodeDesc[]) => Plan,
  ): Pulled | undefined {
    if (!predicate.deterministic) return undefined;
    const terms = conjunctsOf(predicate);
    const firstFallible = terms.findIndex((term) => term.canFail);
    const kept = (firstFallible < 0 ? terms : terms.slice(0, firstFallible)).filter(
      (term) => !readsAny(term, this.outer),
    );
    return { plan: rebuild(kept), terms: [...lifted, ...terms.filter((term) => !kept.includes(term))] };
  }

  private fromJoin(plan: JoinDesc): Pulled | undefined {
    const [left, right] = [this.from(plan.left), this.from(plan.right)];
    if (!left || !right) return undefined;
    if (plan.type === 'inner') {
      return this.sort(plan.condition, [...left.terms, ...right.terms], (kept) =>
        join('inner', left.plan, right.plan, and(kept)),
      );
    }
    const keepsLeftRows = plan.type !== 'right' && plan.type !== 'full' && plan.type !== 'single';
    if (!keepsLeftRows || right.plan !== plan.right || !this.isNeutral(plan)) return undefined;
    return { plan: { ...plan, left: left.plan }, terms: left.terms };
  }
}

/**
 * Each left row with its group of an aggregation that had no keys of its own. Such an aggregation gives a row even for
 * no input, so a left row without a group gets the results for none: COUNT gives 0, not NULL.
 */
export function joinWithGroups(
  left: Plan,
  groups: GroupByDesc,
  condition: ExprNodeDesc,
  columns: ColumnFactory,
  type: 'left' | 'full' = 'left',
): Plan {
  const filled: Assignment[] = [];
  const calls = groups.calls.map((call) => {
    if (call.fn.empty === undefined) return call;
    const column = columns.holding(call.column);
    filled.push({
      column: call.column,
      expr: builtIn('coalesce', [column, constant(column.type, call.fn.empty)]),
    });
    return { ...call, column };
  });
  const joined = join(type, left, { ...groups, calls }, condition);
  return filled.length === 0 ? joined : extend(joined, filled);
}
