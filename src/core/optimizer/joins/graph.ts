import { flatMap } from '../../common/collections.js';
import { checkInterrupt } from '../../common/guard.js';
import { and, builtIn, conjunctsOf, lenient } from '../../plan/build.js';
import type { Column, ExprNodeDesc } from '../../plan/expr.js';
import { isCall } from '../../plan/expr.js';
import { joinKey } from '../../plan/join-keys.js';
import { filter, isPassedOn, join, type Plan } from '../../plan/plan.js';
import { outputIds, outputOf } from '../../plan/traverse.js';
import type { Estimator } from '../stats/estimator.js';
import { asJoinKeys, compositeDivisor, equalityDivisor } from '../stats/join-estimate.js';
import { guessSelectivity, type ValueEstimate } from '../stats/selectivity.js';

/** An order of joins: an input's number, or two trees joined. */
export type JoinTree = number | readonly [JoinTree, JoinTree];

/** For each input, 1 if it is among those meant, else 0. */
type Membership = Uint8Array;

interface Member {
  readonly input: number;
  readonly column: Column;
  readonly estimate: ValueEstimate;
}

interface Predicate {
  readonly term: ExprNodeDesc;
  readonly inputs: readonly number[];
  readonly share: number;
}

/** Whether the plan is an inner join that may be taken apart, perhaps under selects that only drop columns. */
export function isRegion(plan: Plan): boolean {
  if (plan.kind === 'select') return plan.assignments.every(isPassedOn) && isRegion(plan.input);
  return plan.kind === 'join' && plan.type === 'inner' && !plan.dependent && plan.condition.deterministic;
}

/** The inputs of a run of inner joins, and all their conditions. */
export function flattenRegion(
  plan: Plan,
  inputs: Plan[] = [],
  terms: ExprNodeDesc[] = [],
): { inputs: Plan[]; terms: ExprNodeDesc[] } {
  if (!isRegion(plan)) inputs.push(plan);
  else if (plan.kind === 'select') flattenRegion(plan.input, inputs, terms);
  else if (plan.kind === 'join') {
    flattenRegion(plan.left, inputs, terms);
    flattenRegion(plan.right, inputs, terms);
    terms.push(...conjunctsOf(plan.condition));
  }
  return { inputs, terms };
}

/** The inputs of a run of inner joins and what links them, with a size estimate for any subset of them. */
export class JoinGraph {
  /** For each input, those that a condition links it to, and whether by an equality. */
  readonly links: readonly Map<number, boolean>[];
  private readonly rows: readonly number[];
  private readonly logRows: readonly number[];
  /** Columns that are all equal. Any two of them can be joined, whether or not the query says so. */
  private readonly classes: Member[][];
  private readonly predicates: Predicate[] = [];
  /** Terms that can fail. They wait for the last join, and lenient copies do the work before it. */
  private readonly fallible: readonly ExprNodeDesc[];
  /** For each input, the earlier ones that share a composite key with it, and by what factor its parts would underestimate. */
  private readonly composites: { first: number; factor: number }[][];

  constructor(
    readonly inputs: readonly Plan[],
    terms: readonly ExprNodeDesc[],
    estimator: Estimator,
  ) {
    const owners = new Map<number, number>();
    inputs.forEach((input, index) => {
      for (const { id } of outputOf(input)) owners.set(id, index);
    });
    const estimateOf = estimator.lookup(...inputs);
    const classOf = new Map<number, Member[]>();
    const classFor = (column: Column): Member[] =>
      classOf.get(column.id) ?? [{ input: owners.get(column.id) as number, column, estimate: estimateOf(column) }];
    this.links = inputs.map(() => new Map());
    this.composites = inputs.map(() => []);
    this.rows = inputs.map((input) => estimator.rows(input));
    this.logRows = this.rows.map(Math.log);
    this.fallible = terms.filter((term) => term.canFail);

    for (const term of conjunctsOf(and(terms.map(lenient)))) {
      const involved = [...new Set(term.columns.map((id) => owners.get(id)).filter((owner) => owner !== undefined))];
      const [left, right] = isCall(term, '=') ? term.args : [];
      if (involved.length === 2 && left?.kind === 'column' && right.kind === 'column') {
        const merged = [...new Set([...classFor(left), ...classFor(right)])];
        for (const member of merged) classOf.set(member.column.id, merged);
        continue;
      }
      this.predicates.push({ term, inputs: involved, share: guessSelectivity(term, estimateOf) });
      const [first, second] = involved;
      if (involved.length === 2)
        this.link(first, second, joinKey(term, outputIds(inputs[first]), outputIds(inputs[second])) !== undefined);
    }
    this.classes = [...new Set(classOf.values())]
      .map((members) => {
        const estimates = asJoinKeys(members.map(({ estimate }) => estimate));
        return members.map((member, index) => ({ ...member, estimate: estimates[index] }));
      })
      .map((members) => members.sort((left, right) => left.input - right.input))
      .sort((left, right) => left[0].input - right[0].input || left[0].column.id - right[0].column.id);
    this.linkClasses(estimator);
  }

  /** The estimated rows of the join of some inputs. It does not depend on the order in which they are joined. */
  size(has: Membership): number {
    checkInterrupt();
    const isPresent = (input: number): boolean => has[input] === 1;
    let logRows = 0;
    for (let input = 0; input < has.length; input++) {
      if (!isPresent(input)) continue;
      const correction = this.composites[input].find(({ first }) => isPresent(first))?.factor;
      logRows += correction === undefined ? this.logRows[input] : Math.log(this.rows[input] * correction);
    }
    const present: ValueEstimate[] = [];
    for (const members of this.classes) {
      for (const { input, estimate } of members) if (isPresent(input)) present.push(estimate);
      if (present.length > 1) logRows -= Math.log(equalityDivisor(present));
      while (present.length > 0) present.pop();
    }
    for (const { inputs, share } of this.predicates) if (inputs.every(isPresent)) logRows += Math.log(share);
    return Math.max(1, Math.min(1e100, Math.exp(logRows)));
  }

  /** The plan for an order, with each condition at the lowest join that has its columns. */
  toPlan(root: JoinTree): Plan {
    let waiting = this.predicates;
    const take = (covered: ReadonlySet<number>): ExprNodeDesc[] => {
      const ready = waiting.filter(({ inputs }) => inputs.every((input) => covered.has(input)));
      waiting = waiting.filter((predicate) => !ready.includes(predicate));
      return ready.map(({ term }) => term);
    };
    const build = (tree: JoinTree): { plan: Plan; covered: ReadonlySet<number> } => {
      if (typeof tree === 'number') {
        const covered = new Set([tree]);
        return { plan: filter(this.inputs[tree], [...this.equalitiesWithin(tree), ...take(covered)]), covered };
      }
      const [left, right] = tree.map(build);
      const covered = new Set([...left.covered, ...right.covered]);
      let terms = [...this.equalitiesAcross(left.covered, right.covered), ...take(covered)];
      if (tree === root) {
        const copies = new Set(this.fallible.map((term) => lenient(term).key));
        terms = [...terms.filter((term) => !copies.has(term.key)), ...this.fallible];
      }
      return { plan: join('inner', left.plan, right.plan, and(terms)), covered };
    };
    return build(root).plan;
  }

  private equalitiesWithin(input: number): ExprNodeDesc[] {
    return flatMap(this.classes, (members) => {
      const [first, ...others] = members.filter((member) => member.input === input);
      return others.map((other) => builtIn('=', [first.column, other.column]));
    });
  }

  private equalitiesAcross(left: ReadonlySet<number>, right: ReadonlySet<number>): ExprNodeDesc[] {
    return flatMap(this.classes, (members) => {
      const [first, second] = [left, right].map((side) => members.find((member) => side.has(member.input)));
      return first && second ? [builtIn('=', [first.column, second.column])] : [];
    });
  }

  private link(first: number, second: number, isKey: boolean): void {
    const byKey = isKey || this.links[first].get(second) === true;
    this.links[first].set(second, byKey);
    this.links[second].set(first, byKey);
  }

  private linkClasses(estimator: Estimator): void {
    const count = this.inputs.length;
    const divisorsByPair = new Map<number, number[]>();
    for (const members of this.classes) {
      for (const first of members) {
        for (const second of members.filter((member) => member.input > first.input)) {
          this.link(first.input, second.input, true);
          const pair = second.input * count + first.input;
          divisorsByPair.set(pair, [
            ...(divisorsByPair.get(pair) ?? []),
            equalityDivisor([first.estimate, second.estimate]),
          ]);
        }
      }
    }
    for (const [pair, divisors] of divisorsByPair) {
      if (divisors.length < 2) continue;
      const [first, second] = [pair % count, Math.floor(pair / count)];
      const together = compositeDivisor(
        divisors,
        estimator.baseRows(this.inputs[first]),
        estimator.baseRows(this.inputs[second]),
      );
      this.composites[second].push({
        first,
        factor: divisors.reduce((product, divisor) => product * divisor) / together,
      });
    }
    for (const partners of this.composites) partners.sort((left, right) => right.factor - left.factor);
  }
}
