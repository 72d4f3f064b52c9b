import { drain, isPause, type Stream } from '../../common/work.js';
import type { Allocator } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import type { CteScanDesc, RecursionDesc } from '../../plan/plan.js';
import { type Batch, batchesOf, type Chunk } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import { type Pipeline, pipe, run } from '../pipeline.js';
import { DistinctOperator } from './set-operations.js';

/** Rows that several scans read. They are made when they are first asked for. */
export interface CommonTable {
  readonly pipeline: Pipeline;
  readonly memory: Allocator;
  rows?: Chunk;
}

function builderFor(layout: readonly Column[], memory: Allocator): ChunkBuilder {
  return new ChunkBuilder(
    layout.map((column) => column.type),
    memory,
  );
}

export function* commonTableScan({ assignments }: CteScanDesc, table: CommonTable, batchSize: number): Stream<Batch> {
  const { pipeline, memory } = table;
  if (!table.rows) {
    const builder = builderFor(pipeline.layout, memory);
    yield* drain(run(pipeline), (batch) => builder.append(batch));
    table.rows = builder.finish();
  }
  const { columns, size } = table.rows;
  const positions = assignments.map(({ expr }) => pipeline.layout.findIndex((column) => column.id === expr.id));
  yield* batchesOf({ columns: positions.map((position) => columns[position]), size }, batchSize);
}

/** Gives each round's rows as they come, so that a LIMIT above can end a recursion that would not end by itself. */
export function* recursion(
  { all, columns }: RecursionDesc,
  anchor: Pipeline,
  compileStep: (previous: CommonTable, memory: Allocator) => Pipeline,
  memory: Allocator,
): Stream<Batch> {
  const distinct = all ? undefined : new DistinctOperator(columns, memory);
  let round = anchor;
  let roundMemory = memory.child('a recursive CTE');
  for (;;) {
    const nextMemory = memory.child('a recursive CTE');
    const builder = builderFor(columns, nextMemory);
    for (const step of run(distinct ? pipe(round, distinct) : round)) {
      if (!isPause(step)) builder.append(step);
      yield step;
    }
    roundMemory.close();
    if (builder.size === 0) return;
    roundMemory = nextMemory;
    round = compileStep({ pipeline: { ...anchor, layout: columns }, memory, rows: builder.finish() }, roundMemory);
    yield;
  }
}
