import { analyzeQuery } from '../analyzer/query.js';
import { errorAt } from '../common/errors.js';
import { drain, type Work } from '../common/work.js';
import { compile } from '../exec/compile.js';
import type { TermOrder } from '../exec/evaluators/term-order.js';
import { run } from '../exec/pipeline.js';
import { Profile } from '../exec/profile.js';
import { formatBytes } from '../memory/allocator.js';
import { optimize } from '../optimizer/optimizer.js';
import { Estimator } from '../optimizer/stats/estimator.js';
import type { Explain } from '../parser/ast.js';
import { printAst } from '../parser/print-ast.js';
import { isConstant } from '../plan/expr.js';
import type { Plan, Query } from '../plan/plan.js';
import { type ColumnNamer, printDescTree, printExpr } from '../plan/print-expr.js';
import { type Annotator, printPlan } from '../plan/print-plan.js';
import { expressionsOf, forEachNode } from '../plan/traverse.js';
import type { Output } from './outputs.js';
import { textOutput } from './outputs.js';
import { resolveAndAnalyze } from './stages.js';
import type { StatementContext } from './statement-context.js';

function count(rows: number): string {
  return rows < 1e15 ? Math.round(rows).toLocaleString('en-US') : rows.toExponential(1);
}

function time(milliseconds: number): string {
  return `${milliseconds.toFixed(milliseconds < 10 ? 2 : 1)} ms`;
}

function estimates(root: Plan, { bindings }: StatementContext): (plan: Plan) => string {
  const estimator = new Estimator(bindings);
  forEachNode(root, (node) => estimator.notice(node));
  return (plan) => {
    const memory = estimator.memory(plan);
    return `~${count(estimator.rows(plan))} rows${memory > 0 ? `, ~${formatBytes(memory)} held` : ''}`;
  };
}

/** A line for each term, in the order that they had at the end. */
function describeTerms({ name, terms, order }: TermOrder, nameOf: ColumnNamer): string[] {
  const lines = order.map((index, place) => {
    const { label, rowsIn, rowsOut, milliseconds } = terms[index];
    const text = typeof label === 'string' ? label : printExpr(label, nameOf);
    return `  ${place + 1}. ${text}  (rows in ${count(rowsIn)}, rows out ${count(rowsOut)}, ${time(milliseconds)})`;
  });
  return [
    `${name.toUpperCase()}, final order${name === 'or' ? ' (rows out are those not yet accepted)' : ''}:`,
    ...lines,
  ];
}

function* analyzed(context: StatementContext, query: Query): Work<string[]> {
  const profile = new Profile();
  const started = performance.now();
  yield* drain(run(compile(query, context.executionContext(profile))), () => {});
  const total = `Total: ${time(performance.now() - started)}, peak memory ${formatBytes(context.memory.peak)}`;
  const estimate = estimates(query.plan, context);
  const annotate: Annotator = (plan, nameOf) => {
    const { rows, milliseconds, memory, connectives } = profile.of(plan);
    const peak = memory.reduce((most, allocator) => Math.max(most, allocator.peak), 0);
    return {
      note: `${estimate(plan)}; actual ${count(rows)} rows, ${time(milliseconds)}${peak > 0 ? `, peak ${formatBytes(peak)}` : ''}`,
      details: connectives.toReversed().flatMap((ordering) => describeTerms(ordering, nameOf)),
    };
  };
  return [...printPlan(query.plan, annotate), total];
}

const withDescTrees: Annotator = (plan, nameOf) => ({
  details: expressionsOf(plan).flatMap((expr) => (isConstant(expr, true) ? [] : printDescTree(expr, nameOf))),
});

export function* explain(context: StatementContext, statement: Explain): Work<Output> {
  const { mode } = statement;
  const asLines = (lines: readonly string[]): Output =>
    textOutput(
      ['plan'],
      lines.map((line) => [line]),
    );
  if (mode === 'ast') return asLines(printAst(statement.query));
  const written = yield* resolveAndAnalyze(context, statement, (analysis) => analyzeQuery(statement.query, analysis));
  if (mode === 'desc') return asLines(printPlan(written.plan, withDescTrees));
  if (mode === 'spark') {
    const explainer = context.extensions.ask((extension) => extension.explain?.[mode]);
    if (explainer) return asLines(yield* explainer(written, context));
    throw errorAt(statement, 'UNSUPPORTED', 'This EXPLAIN needs an extension that this database does not have.');
  }
  const rewrites: string[][] = [];
  const query = optimize(written, context, (rule, result) => {
    if (mode === 'rules') rewrites.push([rule.name, printPlan(result).join('\n')]);
  });
  if (mode === 'rules') return textOutput(['rule', 'plan'], rewrites);
  if (mode === 'analyze') return asLines(yield* analyzed(context, query));
  const estimate = estimates(query.plan, context);
  return asLines(printPlan(query.plan, (plan) => ({ note: estimate(plan) })));
}
