import { analyzeQuery } from '../core/analyzer/query.js';
import type { Work } from '../core/common/work.js';
import { overloads } from '../core/functions/definition.js';
import { unlisted } from '../core/functions/operators/syntax.js';
import { optimize } from '../core/optimizer/optimizer.js';
import type { Expression } from '../core/parser/ast.js';
import type { Dialect } from '../core/parser/tokens.js';
import { and, conjunctsOf, withoutLenience } from '../core/plan/build.js';
import {
  type ExprNodeDesc,
  type ExprNodeGenericFuncDesc,
  isCall,
  isConnective,
  mapOperands,
} from '../core/plan/expr.js';
import { joinKey } from '../core/plan/join-keys.js';
import { type FilterDesc, type JoinDesc, join, type Plan } from '../core/plan/plan.js';
import { printExpr } from '../core/plan/print-expr.js';
import { forEachNode, inputsOf, mapExpressions, mapInputs, outputIds } from '../core/plan/traverse.js';
import type { Extension } from '../core/session/extension.js';
import { resolveAndAnalyze } from '../core/session/stages.js';
import type { StatementContext } from '../core/session/statement-context.js';
import { BOOLEAN, INTEGER } from '../core/types/sql-type.js';
import { MARKER, onOneLine, type WrittenQuery } from './written-query.js';

/** These add terms that nobody wrote. The rules that merge terms cannot see through a marker. */
const ADDING_RULES = ['joinaddnotnull', 'orderivedfilters', 'transitivepredicates'];

const MARKER_FUNCTION = unlisted(
  MARKER,
  overloads({ args: [BOOLEAN, INTEGER], returns: BOOLEAN, scalar: (value: boolean) => value, cost: 0 }),
);

/** What a statement needs beside the database's own extensions to be analyzed with markers. */
export const MARKERS: Extension = {
  name: 'lab',
  functions: [{ title: 'Markers', kind: 'scalar', functions: [MARKER_FUNCTION] }],
};

export function isMarker(
  expr: ExprNodeDesc,
): expr is ExprNodeGenericFuncDesc<'call'> & { readonly fn: { readonly name: typeof MARKER } } {
  return isCall(expr, `${MARKERS.name}.${MARKER}`);
}

/** The expression as it runs. */
export function unmarked(expr: ExprNodeDesc): ExprNodeDesc {
  return isMarker(expr) ? unmarked(expr.args[0]) : mapOperands(expr, unmarked);
}

function mapAllExpressions(plan: Plan, change: (expr: ExprNodeDesc) => ExprNodeDesc): Plan {
  return mapInputs(mapExpressions(plan, change), (input) => mapAllExpressions(input, change));
}

/** A join's condition, less its keys, is a filter on the pairs that the keys match. */
function residualOf({ left, right, condition, buildLeft }: JoinDesc): FilterDesc {
  const terms = conjunctsOf(condition);
  const keys = terms.filter((term) => joinKey(term, outputIds(left), outputIds(right)));
  const input = { ...join('inner', left, right, and(keys)), buildLeft };
  return { kind: 'filter', input, predicate: and(terms.filter((term) => !keys.includes(term))) };
}

/** The filters of a plan, lowest first, each with an input that can run by itself. */
function filtersIn(plan: Plan, enclose: (input: Plan) => Plan): FilterDesc[] {
  const below = inputsOf(plan).flatMap((input) => {
    if (plan.kind === 'with' && input === plan.body) return filtersIn(input, (body) => enclose({ ...plan, body }));
    // A recursive step has another input in each round.
    return plan.kind === 'recursion' && input === plan.step.plan ? [] : filtersIn(input, enclose);
  });
  const own = plan.kind === 'join' ? residualOf(plan) : plan;
  return own.kind === 'filter' ? [...below, { ...own, input: mapAllExpressions(enclose(own.input), unmarked) }] : below;
}

/** Finds where the optimizer has put the user's terms, and leads back from each to its text. */
export class TermTracker {
  /** Terms whose markers had to go, by key. */
  private readonly exposed = new Map<string, Expression>();

  constructor(
    readonly written: WrittenQuery,
    private readonly dialect: Dialect,
  ) {}

  /** The filters of the optimized query. Their predicates are in the written order, with markers. */
  *filters(context: StatementContext): Work<FilterDesc[]> {
    const { marked } = this.written;
    const analyzed = yield* resolveAndAnalyze(context, marked, (analysis) => analyzeQuery(marked, analysis));
    let hasJoin = false;
    forEachNode(analyzed.plan, (node) => {
      hasJoin ||= node.kind === 'join';
    });
    const plan = hasJoin ? mapAllExpressions(analyzed.plan, (expr) => this.exposeJoinTerms(expr)) : analyzed.plan;
    const { settings } = context;
    const disabledRules = [...settings.disabledRules, ...ADDING_RULES];
    const query = optimize(
      { ...analyzed, plan },
      { ...context, settings: { ...settings, disabledRules, predicateOrder: 'written' } },
    );
    return filtersIn(query.plan, (input) => input);
  }

  /** The term in the query's text, unless it comes from elsewhere, such as a view. */
  nodeOf(given: ExprNodeDesc): Expression | undefined {
    const term = withoutLenience(given);
    if (isMarker(term) && term.args[1].kind === 'constant') return this.written.terms[Number(term.args[1].value)];
    if (!isConnective(term)) return this.exposed.get(term.key);
    const member = term.args.map((arg) => this.nodeOf(arg)).find(Boolean);
    return member && this.written.parentOf(member);
  }

  /** The term on one line. */
  labelOf(given: ExprNodeDesc): string {
    const term = withoutLenience(given);
    if (isConnective(term))
      return `(${term.args.map((arg) => this.labelOf(arg)).join(` ${term.kind.toUpperCase()} `)})`;
    const node = this.nodeOf(term);
    return node ? onOneLine(this.written.textOf(node), this.dialect) : printExpr(unmarked(term));
  }

  /** The optimizer must see the terms that it makes joins of: equalities of columns, IN and EXISTS. */
  private exposeJoinTerms(expr: ExprNodeDesc): ExprNodeDesc {
    const node = isMarker(expr) ? this.nodeOf(expr) : undefined;
    if (!node) return mapOperands(expr, (operand) => this.exposeJoinTerms(operand));
    const term = unmarked(expr);
    const tested = node.kind === 'operator' && node.name === 'not' ? node.children[0] : node;
    const isKey = (part: ExprNodeDesc): boolean =>
      (isCall(part, '=') || isCall(part, '<=>')) && part.args.every((arg) => arg.columns.length > 0);
    if (tested.kind !== 'subquery' && !conjunctsOf(term).some(isKey)) return expr;
    this.exposed.set(term.key, node);
    return term;
  }
}
