import { analyzeQuery } from '../analyzer/query.js';
import { drain, type Work, waitFor } from '../common/work.js';
import type { TermOrder } from '../exec/evaluators/term-order.js';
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
import type { Output, StatementContext } from './execution.js';
import { textOutput } from './outputs.js';

function count(rows: number): string {
  return rows < 1e15 ? Math.round(rows).toLocaleString('en-US') : rows.toExponential(1);
}

function time(milliseconds: number): string {
  return `${milliseconds.toFixed(milliseconds < 10 ? 2 : 1)} ms`;
}

function estimates(root: Plan): (plan: Plan) => string {
  const estimator = new Estimator();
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

function* analyzed(execution: StatementContext, query: Query): Work<string[]> {
  const profile = new Profile();
  const started = performance.now();
  yield* drain(execution.batches(query, profile), () => {});
  const total = `Total: ${time(performance.now() - started)}, peak memory ${formatBytes(execution.memory.peak)}`;
  const estimate = estimates(query.plan);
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

export function* explain(execution: StatementContext, statement: Explain): Work<Output> {
  const { mode } = statement;
  const asLines = (lines: readonly string[]): Output =>
    textOutput(
      ['plan'],
      lines.map((line) => [line]),
    );
  if (mode === 'ast') return asLines(printAst(statement.query));
  const { analysis, analyzed: written } = yield* execution.analyze((started) => analyzeQuery(statement.query, started));
  if (mode === 'desc') return asLines(printPlan(written.plan, withDescTrees));
  if (mode === 'spark') {
    const { explainSpark } = yield* waitFor(import('../../extensions/spark/sql/query.js'));
    return asLines(explainSpark(analysis, written));
  }

  const rewrites: string[][] = [];
  const query = optimize(written, analysis.columns, analysis.environment.settings, (rule, result) => {
    if (mode === 'rules') rewrites.push([rule.name, printPlan(result).join('\n')]);
  });
  if (mode === 'rules') return textOutput(['rule', 'plan'], rewrites);
  if (mode === 'analyze') return asLines(yield* analyzed(execution, query));
  const estimate = estimates(query.plan);
  return asLines(printPlan(query.plan, (plan) => ({ note: estimate(plan) })));
}
