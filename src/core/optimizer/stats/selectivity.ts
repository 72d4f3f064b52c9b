import { withoutLenience } from '../../plan/build.js';
import type { ExprNodeDesc } from '../../plan/expr.js';
import { confinementOf, constantTest } from '../../plan/intervals.js';
import { isIntegral } from '../../types/sql-type.js';
import type { NumberRange } from '../../vector/zone-map.js';
import type { Sample } from './sample.js';

/** What is estimated of an expression's values in some operator's output. */
export interface ValueEstimate {
  readonly distinct: number;
  /** How many values it is drawn from: `distinct` before filters on other columns thinned the rows. */
  readonly domain: number;
  /** Present where those two are only upper bounds: the distinct values to assume when it is compared in a filter. */
  readonly assumed?: number;
  readonly nullShare?: number;
  /** Average bytes. */
  readonly width: number;
  readonly range?: NumberRange;
}

export type ValueLookup = (expr: ExprNodeDesc) => ValueEstimate;

const RANGE_GUESS = 1 / 3;
const NULL_GUESS = 0.1;
const OTHER_GUESS = 0.25;
/** With fewer hits than this, a sample only says that rows are rare. */
const TRUSTED_HITS = 8;

function shareOfRange(term: ExprNodeDesc, estimateOf: ValueLookup): number {
  const confinement = confinementOf(term);
  const { range, nullShare = 0 } = confinement ? estimateOf(confinement.subject) : {};
  if (!confinement || !range || !(range.max > range.min) || !Number.isFinite(range.max - range.min)) return RANGE_GUESS;
  const step = isIntegral(confinement.subject.type) ? 1 : 0;
  const overlap = Math.min(range.max, confinement.max) - Math.max(range.min, confinement.min) + step;
  return (Math.max(0, overlap) / (range.max - range.min + step)) * (1 - nullShare);
}

/** The share of rows for which a predicate is TRUE, by formula. */
export function guessSelectivity(given: ExprNodeDesc, estimateOf: ValueLookup): number {
  const term = withoutLenience(given);
  if (term.kind === 'constant') return term.value === true ? 1 : 0;
  if (term.kind === 'column' || term.kind === 'field') return 0.5;
  const { args } = term;
  const equal = (): number =>
    1 / Math.max(...args.map(estimateOf).map(({ distinct, assumed = distinct }) => Math.min(distinct, assumed)));
  if (term.kind === 'and') return args.reduce((share, arg) => share * guessSelectivity(arg, estimateOf), 1);
  if (term.kind === 'or') return 1 - args.reduce((share, arg) => share * (1 - guessSelectivity(arg, estimateOf)), 1);
  if (term.kind !== 'call') return OTHER_GUESS;
  switch (term.fn.id) {
    case 'not':
      return 1 - guessSelectivity(args[0], estimateOf);
    case 'is null':
      return estimateOf(args[0]).nullShare ?? NULL_GUESS;
    case 'is not null':
      return 1 - (estimateOf(args[0]).nullShare ?? 0);
    case '=':
    case '<=>':
      return equal();
    case '<>':
      return Math.max(0.5, 1 - equal());
    case 'in':
      return Math.min(1, ((constantTest(term)?.value as readonly unknown[] | undefined)?.length ?? 1) * equal());
    case '<':
    case '<=':
    case '>':
    case '>=':
    case 'between':
      return shareOfRange(term, estimateOf);
    default:
      return OTHER_GUESS;
  }
}

/** The share of rows for which all the terms are TRUE: from the sample where it can tell, else by formula. */
export function selectivity(terms: readonly ExprNodeDesc[], estimateOf: ValueLookup, sample?: Sample): number {
  const tried = terms.filter((term) => sample?.canTry(term));
  const guessed = terms.reduce(
    (share, term) => (tried.includes(term) ? share : share * guessSelectivity(term, estimateOf)),
    1,
  );
  if (!sample || tried.length === 0) return guessed;
  const hits = sample.count(tried);
  if (sample.isComplete || hits >= TRUSTED_HITS) return (guessed * hits) / sample.size;
  const independent =
    tried.length === 1
      ? guessSelectivity(tried[0], estimateOf)
      : tried.reduce((share, term) => share * selectivity([term], estimateOf, sample), 1);
  return guessed * Math.min(Math.max(independent, (hits - 2) / sample.size), (hits + 1) / sample.size);
}
