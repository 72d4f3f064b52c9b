import { SAMPLE_SIZE } from '../../catalog/table-provider.js';
import { type ExprNodeDesc, isConnective, mapOperands, readsAny, specialForm } from '../../plan/expr.js';
import { costOf, LOOKUP_COST } from '../../plan/expr-cost.js';
import type { Plan, TableScanDesc } from '../../plan/plan.js';
import { inputsOf, mapExpressions, mapInputs } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';
import type { Estimator } from '../stats/estimator.js';
import { selectivity } from '../stats/selectivity.js';

/** On a smaller table, trying the terms on a sample would cost about as much as running them. */
const MIN_SAMPLED_ROWS = 4 * SAMPLE_SIZE;

export interface TermEstimate {
  readonly passRate: number;
  readonly cost: number;
  /** Cost for each row decided. The lowest goes first. */
  readonly rank: number;
}

interface RankedTerm extends TermEstimate {
  readonly term: ExprNodeDesc;
}

/** A term on a dictionary's column is computed once for each entry, and then only looked up. */
function costOnScan(term: ExprNodeDesc, scan: TableScanDesc, estimator: Estimator): number {
  const cost = costOf(term);
  if (term.columns.length !== 1 || term.canFail || cost <= LOOKUP_COST) return cost;
  const statistics = estimator.statistics(scan, term.columns[0]);
  if (!statistics.isDictionary) return cost;
  const entries = statistics.sample?.kind === 'dictionary' ? statistics.sample.entries.starts.length : 0;
  return Math.min(cost, LOOKUP_COST + (cost * entries) / scan.table.rowCount);
}

function termCost(term: ExprNodeDesc, plan: Plan, estimator: Estimator): number {
  const scan = plan.kind === 'filter' ? estimator.sample(plan.input)?.scan : undefined;
  return Math.max(0.5, scan ? costOnScan(term, scan, estimator) : costOf(term));
}

/** The estimate for a term of an AND or an OR in a filter or a join. */
export function estimateTerm(name: string, term: ExprNodeDesc, plan: Plan, estimator: Estimator): TermEstimate {
  const inputs = inputsOf(plan);
  const sample = plan.kind === 'filter' ? estimator.sample(plan.input) : undefined;
  const passRate = selectivity(
    [term],
    estimator.lookup(...inputs),
    sample && sample.scan.table.rowCount >= MIN_SAMPLED_ROWS ? sample : undefined,
  );
  const cost = termCost(term, plan, estimator);
  return { passRate, cost, rank: cost / Math.max(name === 'and' ? 1 - passRate : passRate, 1e-4) };
}

/** What it costs to decode each column that a filter on a scan reads. */
function decodeCosts(expr: ExprNodeDesc, plan: Plan, estimator: Estimator): Map<number, number> {
  if (plan.kind !== 'filter') return new Map();
  const costs = expr.columns.map((id) => [id, estimator.statistics(plan.input, id).decodeCost ?? 0] as const);
  return new Map(costs.filter(([, cost]) => cost > 0));
}

/**
 * The expression with every AND and OR in it in the order of rising rank. The first term that reads a column pays for
 * decoding it, so the others are ranked again after it.
 */
export function sortTerms(
  expr: ExprNodeDesc,
  plan: Plan,
  estimator: Estimator,
  undecoded: ReadonlyMap<number, number> = decodeCosts(expr, plan, estimator),
): ExprNodeDesc {
  if (!isConnective(expr) || !expr.deterministic)
    return mapOperands(expr, (operand) => sortTerms(operand, plan, estimator, undecoded));
  const learnt = estimator.termHistory?.recall(expr.kind, expr.args);
  if (learnt) {
    const ordered = [...expr.args.keys()].sort((left, right) => learnt[left].place - learnt[right].place);
    return specialForm(
      expr.kind,
      ordered.map((index) => sortTerms(expr.args[index], plan, estimator, undecoded)),
    );
  }
  const unpaid = new Map(undecoded);
  const decodingOf = (term: ExprNodeDesc): number => term.columns.reduce((sum, id) => sum + (unpaid.get(id) ?? 0), 0);
  const rankOf = ({ term, cost, rank }: RankedTerm): number => rank * (1 + decodingOf(term) / cost);
  const ranked = (term: ExprNodeDesc): RankedTerm => ({ term, ...estimateTerm(expr.kind, term, plan, estimator) });
  // No rank is below its term's cost. So the costliest term, whose sample takes longest, often goes last without one.
  const costs = expr.args.map((term) => termCost(term, plan, estimator) + decodingOf(term));
  const costliest = costs.reduce((most, cost, index) => (cost >= costs[most] ? index : most), 0);
  const waiting = expr.args.toSpliced(costliest, 1).map(ranked);
  const isLast = waiting.every((other) => rankOf(other) < costs[costliest]);
  if (!isLast) waiting.splice(costliest, 0, ranked(expr.args[costliest]));
  const terms: ExprNodeDesc[] = [];
  while (waiting.length > 0) {
    waiting.sort((left, right) => rankOf(left) - rankOf(right));
    const payer = waiting.findIndex(({ term }) => readsAny(term, unpaid));
    for (const { term } of waiting.splice(0, payer + 1 || waiting.length)) {
      terms.push(sortTerms(term, plan, estimator, unpaid));
      for (const id of term.columns) unpaid.delete(id);
    }
  }
  if (isLast) terms.push(sortTerms(expr.args[costliest], plan, estimator, unpaid));
  return terms.every((term, index) => term === expr.args[index]) ? expr : specialForm(expr.kind, terms);
}

/**
 * A failure counts only if no other term decides the row, so every order of the terms gives the same rows or fails. For
 * independent terms, the cheapest order is by rising cost for each row decided.
 */
export const FilterSortPredicates = defineRule({
  name: 'FilterSortPredicates',
  description: 'Orders the terms of each AND and OR by their cost for each row decided.',
  pattern: ['root'],
  matches: (_nodes, { settings }) => settings.predicateOrder !== 'written',
  onMatch([root], { estimator }) {
    const visit = (plan: Plan): Plan => {
      estimator.notice(plan);
      const hasPredicate = plan.kind === 'filter' || plan.kind === 'join';
      return mapInputs(hasPredicate ? mapExpressions(plan, (expr) => sortTerms(expr, plan, estimator)) : plan, visit);
    };
    return visit(root);
  },
});
