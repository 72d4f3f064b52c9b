import { SAMPLE_SIZE } from '../../catalog/table-provider.js';
import { type ExprNodeDesc, isConnective, mapOperands, specialForm } from '../../plan/expr.js';
import { costOf } from '../../plan/expr-cost.js';
import type { Plan } from '../../plan/plan.js';
import { inputsOf, mapExpressions, mapInputs } from '../../plan/traverse.js';
import { defineRule } from '../rule.js';
import type { Estimator } from '../stats/estimator.js';
import { selectivity } from '../stats/selectivity.js';

/** What a test costs when it is a lookup by dictionary code. */
const DICTIONARY_COST = 1.5;
/** On a smaller table, trying the terms on a sample would cost about as much as running them. */
const MIN_SAMPLED_ROWS = 4 * SAMPLE_SIZE;

export interface TermEstimate {
  readonly passRate: number;
  readonly cost: number;
  /** Cost for each row decided. The lowest goes first. */
  readonly rank: number;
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
  const isLookup = term.columns.length === 1 && !term.canFail && sample?.isDictionary(term.columns[0]);
  const cost = Math.max(0.5, isLookup ? Math.min(costOf(term), DICTIONARY_COST) : costOf(term));
  return { passRate, cost, rank: cost / Math.max(name === 'and' ? 1 - passRate : passRate, 1e-4) };
}

/** The expression with every AND and OR in it in the order of rising rank. */
export function sortTerms(given: ExprNodeDesc, plan: Plan, estimator: Estimator): ExprNodeDesc {
  const expr = mapOperands(given, (operand) => sortTerms(operand, plan, estimator));
  if (!isConnective(expr) || !expr.deterministic) return expr;
  const ranked = expr.args.map((term) => ({ term, rank: estimateTerm(expr.kind, term, plan, estimator).rank }));
  const terms = ranked.sort((left, right) => left.rank - right.rank).map(({ term }) => term);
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
