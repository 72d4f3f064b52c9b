import { ValuesNeeded } from '../analyzer/early-queries.js';
import type { ExternalReference } from '../analyzer/external-references.js';
import { externalReferences } from '../analyzer/external-references.js';
import { startAnalysis } from '../analyzer/query.js';
import type { Analysis } from '../analyzer/scope.js';
import { tableArguments } from '../analyzer/table-arguments.js';
import { inView } from '../analyzer/tables.js';
import { at } from '../analyzer/walker.js';
import type { TableProvider } from '../catalog/table-provider.js';
import { SkepError, UnknownColumnError } from '../common/errors.js';
import type { Stream, Work } from '../common/work.js';
import { drain, isPause } from '../common/work.js';
import { runPlan, storePlan } from '../exec/execution.js';
import { optimize } from '../optimizer/optimizer.js';
import type { ASTNode } from '../parser/ast.js';
import { contains } from '../parser/traverse.js';
import { planPipelines } from '../physical/planner.js';
import type { Branch, Query } from '../plan/plan.js';
import type { Value } from '../types/value.js';
import type { Batch, Chunk } from '../vector/batch.js';
import { MAX_CHUNK_BYTES } from '../vector/batch.js';
import { ChunkBuilder } from '../vector/builder.js';
import { valueAt } from '../vector/vector.js';
import type { StatementContext } from './statement-context.js';

// The stages of a statement that need more than a call. `run-script.ts` has them in order.

/** Files of this many times the rows that are worth sharing have workers started for them early. */
const EARLY_START = 4;

function* openCall(context: StatementContext, { node, view }: Extract<ExternalReference, { kind: 'call' }>): Work {
  const open = context.extensions.tableFunctions.get(node.name);
  if (!open || context.externalTables.has(node)) return;
  const analysis = startAnalysis(context.environment());
  const { args, options } = at(node, () => tableArguments(view ? inView(analysis, view) : analysis, node));
  // Equal calls share a table, so that its schema is inferred once.
  const key = JSON.stringify([node.name, args, options], (_key, value) => (value instanceof Map ? [...value] : value));
  const provider =
    context.externalTables.get(key) ?? (yield* at(node, () => open(args, options, context.openContext())));
  context.externalTables.set(key, provider).set(node, provider);
}

/** The work of opening the external table, if an extension takes the name. */
export function externalTable(
  context: StatementContext,
  name: string,
  isPath: boolean,
): Work<TableProvider> | undefined {
  return (
    (isPath ? undefined : context.extensions.ask((extension) => extension.catalogTable?.(name, context))) ??
    context.extensions.ask(({ resolveTable }) => resolveTable?.(name, isPath, context.openContext()))
  );
}

function* openName(context: StatementContext, { name, isPath }: Extract<ExternalReference, { kind: 'name' }>): Work {
  if (context.externalTables.has(name)) return;
  const opening = externalTable(context, name, isPath);
  if (opening) context.externalTables.set(name, yield* opening);
}

/** Opens the files and other external tables that a statement names. The analyzer itself never waits. */
export function* resolveFiles(context: StatementContext, node: ASTNode, path = context.searchPath): Work {
  for (const reference of externalReferences(node, context.tables, path)) {
    if (reference.kind === 'call') yield* openCall(context, reference);
    else if (reference.kind === 'name') yield* openName(context, reference);
    else if (!context.externalTables.has(reference.table))
      context.externalTables.set(reference.table, yield* reference.table.open(context.openContext()));
  }
  // A file's types are the whole answer of a DESCRIBE, so they are made certain first.
  if (context.externalTables.size > 0 && contains(node, ({ kind }) => kind === 'describe'))
    yield* confirmSchemas(context);
  // Workers take a while to start, which they can do while the statement is planned.
  const { workers, parallel } = context.engine;
  const isLarge = [...context.externalTables.values()].some(
    ({ rowCount }) => rowCount >= EARLY_START * parallel.minRows,
  );
  if (isLarge) workers?.start(context.threadCount - 1);
}

/** Makes the inferred schemas of the open files certain, by reading them in full, and says whether any changed. */
export function* confirmSchemas({ externalTables }: StatementContext): Work<boolean> {
  let changed = false;
  for (const table of new Set(externalTables.values())) {
    if (table.confirmSchema && (yield* table.confirmSchema())) changed = true;
  }
  return changed;
}

/** Runs the analyzer, and between its attempts any query whose values it needs. */
function* analyzeWithValues<Analyzed>(
  context: StatementContext,
  analyzer: (analysis: Analysis) => Analyzed,
): Work<Analyzed> {
  const results: Value[][] = [];
  for (;;) {
    try {
      return analyzer(startAnalysis(context.environment(), results));
    } catch (error) {
      if (!(error instanceof ValuesNeeded)) throw error;
      results.push(yield* firstColumn(context, error.query));
    }
  }
}

/** Runs a query, wherever queries run, for the values of its first column. */
function* firstColumn(context: StatementContext, query: Query): Work<Value[]> {
  const values: Value[] = [];
  yield* drain(runRemotely(context, query) ?? collect(context, query, execute(context, query)), ({ columns, size }) => {
    for (let row = 0; row < size; row++) values.push(valueAt(columns[0], row));
  });
  return values;
}

/** Runs the analyzer. An error that an inferred schema may have caused is believed only once that is certain. */
export function* analyze<Analyzed>(
  context: StatementContext,
  analyzer: (analysis: Analysis) => Analyzed,
): Work<Analyzed> {
  try {
    return yield* analyzeWithValues(context, analyzer);
  } catch (error) {
    const dependsOnSchema =
      error instanceof UnknownColumnError || (error instanceof SkepError && error.code === 'TYPE');
    if (!dependsOnSchema || !(yield* confirmSchemas(context))) throw error;
    return yield* analyzeWithValues(context, analyzer);
  }
}

export function* resolveAndAnalyze<Analyzed>(
  context: StatementContext,
  node: ASTNode,
  analyzer: (analysis: Analysis) => Analyzed,
): Work<Analyzed> {
  yield* resolveFiles(context, node);
  return yield* analyze(context, analyzer);
}

/** The batches of a plan that needs no more optimizing. */
export function executePlan(context: StatementContext, query: Branch): Stream<Batch> {
  const plan = planPipelines(query, context.physicalContext());
  return runPlan(plan, context.executionContext(query, plan));
}

/** The batches of an analyzed query, for a statement that consumes them. */
export function execute(context: StatementContext, query: Query): Stream<Batch> {
  return executePlan(context, optimize(query, context));
}

/** The rows of an analyzed query as the chunks of a table. */
export function executeIntoTable(context: StatementContext, query: Query): Work<Chunk[]> {
  const optimized = optimize(query, context);
  const plan = planPipelines(optimized, context.physicalContext());
  return storePlan(plan, context.executionContext(optimized, plan));
}

/** The rows of an analyzed query, if an extension such as Spark's runs it in the engine's place. */
export function runRemotely(context: StatementContext, query: Query): Stream<Chunk> | undefined {
  return context.extensions.ask(({ runQuery }) => runQuery?.(query, context, context.warn));
}

/** A query's rows in chunks of their own. Sparse batches are put together, up to about a batch's worth. */
export function* collect(context: StatementContext, { columns }: Query, batches: Stream<Batch>): Stream<Chunk> {
  const types = columns.map((column) => column.type);
  let memory = context.memory.child('the result');
  let builder = new ChunkBuilder(types, memory);
  // Whoever keeps a chunk counts it from then on.
  const finish = (): Chunk => {
    const chunk = builder.finish();
    memory.close();
    return chunk;
  };
  for (const step of batches) {
    if (!isPause(step)) builder.append(step);
    if (isPause(step) || (builder.size < context.settings.batchSize && memory.used < MAX_CHUNK_BYTES)) {
      yield isPause(step) ? step : undefined;
      continue;
    }
    yield finish();
    memory = context.memory.child('the result');
    builder = new ChunkBuilder(types, memory);
  }
  if (builder.size > 0) yield finish();
}
