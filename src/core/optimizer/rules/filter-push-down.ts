import { flatMap } from '../../common/collections.js';
import { and, conjunctsOf, lenient } from '../../plan/build.js';
import { type Column, type ExprNodeDesc, readsAny, staysSmall, substitute } from '../../plan/expr.js';
import { constantTest } from '../../plan/intervals.js';
import { type Assignment, definitionsOf, filter, type JoinDesc, type Plan, rejoin } from '../../plan/plan.js';
import { mapInputs, outputIds, outputOf } from '../../plan/traverse.js';
import { equalMeansSame } from '../logical-properties.js';
import { defineRule } from '../rule.js';

/** How terms get beneath one operator. */
interface PushdownTarget {
  admits(term: ExprNodeDesc): boolean;
  /** Whether a term would meet no value beneath the operator that it does not meet above. */
  readonly seesSameValues: boolean;
  push(terms: readonly ExprNodeDesc[]): Plan;
}

/** Whether the term reads only these of the plan's columns, and cannot tell apart values that count as equal in them. */
function isDecidedBy(term: ExprNodeDesc, plan: Plan, keys: readonly ExprNodeDesc[]): boolean {
  const isPlainTest = constantTest(term)?.subject.kind === 'column';
  const isUsable = (id: number): boolean =>
    keys.some((key) => key.kind === 'column' && key.id === id && (isPlainTest || equalMeansSame(key.type)));
  return term.columns.every((id) => isUsable(id) || !outputIds(plan).has(id));
}

function restated(terms: readonly ExprNodeDesc[], assignments: readonly Assignment[]): ExprNodeDesc[] {
  const definitions = definitionsOf(assignments);
  return terms.map((term) => substitute(term, definitions));
}

function canRestate(term: ExprNodeDesc, definitions: ReadonlyMap<number, ExprNodeDesc>): boolean {
  return term.columns.every((id) => definitions.get(id)?.deterministic ?? true) && staysSmall(term, definitions);
}

function throughJoin(plan: JoinDesc): PushdownTarget | undefined {
  const { type, left, right, condition } = plan;
  if (type === 'full' || (type === 'inner' && !condition.deterministic)) return undefined;
  if (type === 'inner') {
    return {
      admits: () => true,
      seesSameValues: true,
      push: (terms) => rejoin(plan, left, right, and([condition, ...terms])),
    };
  }
  const side = type === 'right' ? 'right' : 'left';
  const isOfOtherSide = (id: number): boolean =>
    outputIds(plan).has(id) && !outputIds(side === 'left' ? left : right).has(id);
  return {
    admits: (term) => !readsAny(term, { has: isOfOtherSide }),
    seesSameValues: type !== 'semi' && type !== 'anti',
    push: (terms) => ({ ...plan, [side]: filter(plan[side], terms) }),
  };
}

function passageThrough(plan: Plan): PushdownTarget | undefined {
  const beneath = (
    node: Extract<Plan, { input: Plan }>,
    admits: PushdownTarget['admits'],
    assignments: readonly Assignment[] = [],
  ): PushdownTarget => {
    const definitions = definitionsOf(assignments);
    return {
      admits: (term) => admits(term) && canRestate(term, definitions),
      seesSameValues: node.kind !== 'unnest',
      push: (terms) => mapInputs(node, (input) => filter(input, restated(terms, assignments))),
    };
  };
  switch (plan.kind) {
    case 'select':
      return beneath(plan, () => true, plan.assignments);
    case 'join':
      return throughJoin(plan);
    case 'groupBy': {
      const { keys, grouping } = plan;
      if (keys.length === 0 || grouping?.sets.some((set) => set.length === 0)) return undefined;
      const inEverySet: Column[] = keys
        .filter((_, key) => grouping?.sets.every((set) => set.includes(key)) ?? true)
        .map(({ column }) => column);
      return beneath(plan, (term) => isDecidedBy(term, plan, inEverySet), keys);
    }
    case 'sortLimit':
      return plan.offset === 0 && !Number.isFinite(plan.fetch) ? beneath(plan, () => true) : undefined;
    case 'window':
      return beneath(plan, (term) => isDecidedBy(term, plan, plan.partitionBy));
    case 'unnest':
      return beneath(plan, (term) =>
        term.columns.every((id) => outputIds(plan.input).has(id) || !outputIds(plan).has(id)),
      );
    case 'setOperation': {
      const { operator, all, branches, columns } = plan;
      const push = (terms: readonly ExprNodeDesc[]): Plan => ({
        ...plan,
        branches: branches.map((branch) => {
          const assignments = columns.map((column, index) => ({ column, expr: branch.columns[index] }));
          return { ...branch, plan: filter(branch.plan, restated(terms, assignments)) };
        }),
      });
      const isUnion = operator === 'union';
      return {
        admits: (term) => (isUnion && all) || isDecidedBy(term, plan, outputOf(plan)),
        seesSameValues: isUnion,
        push,
      };
    }
    case 'with':
      return {
        admits: () => true,
        seesSameValues: true,
        push: (terms) => ({ ...plan, body: filter(plan.body, terms) }),
      };
    default:
      return undefined;
  }
}

/**
 * A term may run beneath an operator when dropping a row there drops exactly the rows that it would drop above: on the
 * preserved side of a join, on whole groups or partitions, and never beneath a LIMIT.
 *
 * A term that can fail must not meet new rows, nor leave behind a term that may be guarding it: in
 * `a JOIN b ON a.k = b.k WHERE CAST(a.text AS INT) > 0`, a row of `a` with no match may hold any text. Such a term
 * stays, and a lenient copy goes down.
 */
export const FilterPushDown = defineRule({
  name: 'FilterPushDown',
  description: 'Moves each term of a filter as close to the scans as is sound.',
  pattern: ['filter', 'any'],
  onMatch([{ predicate }, input], { derived }) {
    if (input.kind === 'filter') return filter(input.input, [input.predicate, predicate]);
    const passage = passageThrough(input);
    if (!passage) return undefined;
    const terms = conjunctsOf(predicate);
    const admitted = terms.filter((term) => term.deterministic && passage.admits(term));
    if (admitted.length === terms.length && passage.seesSameValues) return passage.push(terms);
    const moved = flatMap(admitted, (term) => (term.canFail ? derived.fresh('copy', [lenient(term)]) : [term]));
    if (moved.length === 0) return undefined;
    const movedKeys = new Set(moved.map((term) => term.key));
    return filter(
      passage.push(moved),
      terms.filter((term) => !movedKeys.has(term.key)),
    );
  },
});
