import type { ScanRequest, TableProvider } from '../../catalog/table-provider.js';
import { isPause, type Stream } from '../../common/work.js';
import { and, conjunctsOf } from '../../plan/build.js';
import { type ExprNodeDesc, isCall } from '../../plan/expr.js';
import { chunkTest, type ZoneMapLookup } from '../../plan/intervals.js';
import type { TableScanDesc, ValuesDesc } from '../../plan/plan.js';
import { type Batch, batchesOf, batchOf, type Chunk } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import type { ExecutionContext } from '../context.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { Pipeline } from '../pipeline.js';
import type { PendingFilter } from './runtime-filter.js';

function* inBatches(chunks: Stream<Chunk>, batchSize: number): Stream<Batch> {
  for (const step of chunks) {
    if (isPause(step)) yield step;
    else yield* batchesOf(step, batchSize);
  }
}

/**
 * The source of a pipeline that starts at a table or a file. Each chunk is a morsel, independent of the others, and is
 * skipped unread if its zone maps show that the filter above, or a join's, would drop all its rows.
 */
export function tableScan(
  { table, columns, positions }: TableScanDesc,
  predicate: ExprNodeDesc,
  runtimeFilters: readonly PendingFilter[],
  { functions, memory, batchSize }: OperatorContext,
  context: ExecutionContext,
): Pipeline {
  const source = context.bindings.providerOf(table);
  const threads = context.threads && source.rowCount >= context.threads.sharing.minRows ? context.threads : undefined;
  const mayPass = chunkTest(predicate, functions);
  const request: ScanRequest = {
    columns: positions,
    memory,
    warn: context.warn,
    batchSize,
    progress: context.trackScan(source.rowCount),
    canMatch(zoneMapAt) {
      const zoneMapOf: ZoneMapLookup = (id) => zoneMapAt(positions[columns.findIndex((column) => column.id === id)]);
      return mayPass(zoneMapOf) && runtimeFilters.every(({ filter, column }) => filter.canMatch(zoneMapOf(column.id)));
    },
  };
  const pipeline = { layout: columns, source: () => inBatches(source.scan(request), batchSize), operators: [] };
  if (!threads || !source.isResident) return pipeline;
  const morsels = (): Stream<Chunk> => source.scan({ ...request, progress() {} });
  return {
    ...pipeline,
    share: (operators, sink) => threads.shareScan(morsels(), operators, sink, context, request.progress),
  };
}

/** The predicate without its tests for NULL on columns that have none. */
export function withoutIdleTests(
  { columns, positions }: TableScanDesc,
  source: TableProvider,
  predicate: ExprNodeDesc,
): ExprNodeDesc {
  const terms = conjunctsOf(predicate);
  const needed = terms.filter((term) => {
    const index = isCall(term, 'is not null') ? columns.findIndex((column) => column.key === term.args[0].key) : -1;
    return index < 0 || (source.mayHaveNulls?.(positions[index]) ?? true);
  });
  return needed.length === terms.length ? predicate : and(needed);
}

export function* valuesScan({ columns, rows }: ValuesDesc, context: OperatorContext): Stream<Batch> {
  const builder = new ChunkBuilder(
    columns.map((column) => column.type),
    context.memory,
  );
  const evaluators = new ExprNodeEvaluatorFactory([], [], context);
  const oneRow = batchOf([], 1);
  for (const row of rows) {
    for (const [index, cell] of row.entries()) {
      if (cell.kind === 'constant') builder.columns[index].appendValue(cell.value);
      else builder.columns[index].append(evaluators.values([cell])(oneRow)[0], oneRow.rows);
    }
  }
  yield* batchesOf({ columns: builder.finish().columns, size: rows.length }, context.batchSize);
}
