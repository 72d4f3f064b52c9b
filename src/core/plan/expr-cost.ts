import { SPECIAL_FORMS } from '../functions/operators/logic.js';
import { laneFor } from '../vector/vector.js';
import type { ExprNodeDesc, ExprNodeGenericFuncDesc } from './expr.js';
import { hasFunction } from './expr.js';

const COST_BY_LANE = { byte: 4, int32: 4, float64: 4, wide: 40, text: 80, list: 120, struct: 120 };

/** What a test costs when it is a lookup by dictionary code. */
export const LOOKUP_COST = 1.5;

/** A guess, for the cost of a lambda. */
const LIST_LENGTH = 8;

/** Logic on text or nested values goes through JavaScript objects, which is where its time goes. */
function defaultCost(expr: ExprNodeGenericFuncDesc): number {
  return [...expr.args, expr].reduce((most, { type }) => Math.max(most, COST_BY_LANE[laneFor(type, 0)]), 0);
}

/** The time to compute the expression for one row. A comparison of numbers, about a nanosecond, is 1. */
export function costOf(expr: ExprNodeDesc): number {
  if (expr.kind === 'field') return costOf(expr.struct);
  if (expr.kind === 'constant' || expr.kind === 'column') return 0;
  let own: number;
  if (expr.kind === 'lambda') own = LIST_LENGTH * (1 + costOf(expr.body));
  else own = hasFunction(expr) ? (expr.fn.cost ?? defaultCost(expr)) : SPECIAL_FORMS[expr.kind].cost;
  return expr.args.reduce((sum, arg) => sum + costOf(arg), own);
}
