import { analyzeQuery } from '../analyzer/query.js';
import { errorAt } from '../common/errors.js';
import type { Work } from '../common/work.js';
import { drain } from '../common/work.js';
import { Profile } from '../exec/profile.js';
import { formatBytes } from '../memory/allocator.js';
import { optimize } from '../optimizer/optimizer.js';
import { Estimator } from '../optimizer/stats/estimator.js';
import type { Explain } from '../parser/ast.js';
import { printAst } from '../parser/print-ast.js';
import type { PhysicalPlan } from '../physical/pipeline.js';
import { planPipelines } from '../physical/planner.js';
import { printPipelines } from '../physical/print-pipelines.js';
import { isConstant } from '../plan/expr.js';
import type { Branch, Plan } from '../plan/plan.js';
import { printDescTree } from '../plan/print-expr.js';
import type { Annotator } from '../plan/print-plan.js';
import { printPlan } from '../plan/print-plan.js';
import { expressionsOf, forEachNode } from '../plan/traverse.js';
import { actuals, formatCount, totalLine } from './explain-analyze.js';
import type { Output } from './outputs.js';
import { textOutput } from './outputs.js';
import { execute, resolveAndAnalyze } from './stages.js';
import type { StatementContext } from './statement-context.js';

type Write = Exclude<Explain['statement'], { kind: 'query' }>;
type RunCommand = (context: StatementContext, statement: Write) => Work<Output>;

const DESTINATIONS = { query: 'Result', createTable: 'Table', insert: 'Table', copy: 'File' };

function estimates(root: Plan, { bindings }: StatementContext): (plan: Plan) => string {
  const estimator = new Estimator(bindings);
  forEachNode(root, (node) => estimator.notice(node));
  return (plan) => {
    const memory = estimator.memory(plan);
    return `~${formatCount(estimator.rows(plan))} rows${memory > 0 ? `, ~${formatBytes(memory)} held` : ''}`;
  };
}

/** Runs the statement as it would run by itself, on its threads, and with its effects. */
function* runAndMeasure(
  context: StatementContext,
  statement: Explain['statement'],
  runCommand: RunCommand,
): Work<string[]> {
  const profile = new Profile();
  let ran: { query: Branch; plan: PhysicalPlan; started: number } | undefined;
  context.onExecute = (query, plan) => {
    ran = { query, plan, started: performance.now() };
    return profile;
  };
  const { memory } = context;
  if (statement.kind === 'query') {
    const query = yield* resolveAndAnalyze(context, statement, (analysis) => analyzeQuery(statement, analysis));
    yield* drain(execute(context, query), () => {});
  } else yield* runCommand(context, statement);
  if (!ran) return ['The statement ran no query here.'];
  const total = totalLine(profile, performance.now() - ran.started, memory.peak);
  const [estimate, actual] = [estimates(ran.query.plan, context), actuals(ran.plan, profile)];
  const annotate: Annotator = (plan, nameOf) => {
    const { note, details } = actual(plan, nameOf);
    return { note: `${estimate(plan)}; ${note}`, details };
  };
  return [...printPlan(ran.query.plan, annotate), ...printPipelines(ran.plan, DESTINATIONS[statement.kind]), total];
}

const withDescTrees: Annotator = (plan, nameOf) => ({
  details: expressionsOf(plan).flatMap((expr) => (isConstant(expr, true) ? [] : printDescTree(expr, nameOf))),
});

function asLines(lines: readonly string[]): Output {
  return textOutput(
    ['plan'],
    lines.map((line) => [line]),
  );
}

/** Only EXPLAIN ANALYZE runs anything. The other modes show the query of a statement that writes. */
export function* explain(context: StatementContext, node: Explain, runCommand: RunCommand): Work<Output> {
  const { mode, statement } = node;
  if (mode === 'analyze') return asLines(yield* runAndMeasure(context, statement, runCommand));
  const syntax = statement.kind === 'query' ? statement : statement.query;
  if (!syntax) throw errorAt(statement, 'SEMANTIC', 'This statement has no query to explain.');
  if (mode === 'ast') return asLines(printAst(syntax));
  const written = yield* resolveAndAnalyze(context, node, (analysis) => analyzeQuery(syntax, analysis));
  if (mode === 'desc') return asLines(printPlan(written.plan, withDescTrees));
  if (mode === 'spark') {
    const explainer = context.extensions.ask((extension) => extension.explain?.[mode]);
    if (explainer) return asLines(yield* explainer(written, context));
    throw errorAt(node, 'UNSUPPORTED', 'This EXPLAIN needs an extension that this database does not have.');
  }

  const rewrites: string[][] = [];
  const query = optimize(written, context, (rule, result) => {
    if (mode === 'rules') rewrites.push([rule.name, printPlan(result).join('\n')]);
  });
  if (mode === 'rules') return textOutput(['rule', 'plan'], rewrites);
  const estimate = estimates(query.plan, context);
  const pipelines = printPipelines(planPipelines(query, context.physicalContext()), DESTINATIONS[statement.kind]);
  return asLines([...printPlan(query.plan, (plan) => ({ note: estimate(plan) })), ...pipelines]);
}
