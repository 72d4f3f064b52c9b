import { drain, isPause, type Stream, type Work } from '../../common/work.js';
import type { FunctionRegistry } from '../../functions/registry.js';
import { Allocator } from '../../memory/allocator.js';
import type { SqlType } from '../../types/sql-type.js';
import { type Batch, batchesOf, type Chunk } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import { sliceVector } from '../../vector/vector.js';
import { OWNERS } from '../owners.js';
import { type Operator, push, type Sink } from '../pipeline.js';
import { sinkFrom } from './copies.js';
import { type Job, MORSEL_LIMIT, type Morsel, NEXT_MORSEL, type Slice, type Task } from './protocol.js';

/** A sink of which each thread has a copy. */
export interface MorselSink extends Pick<Sink, 'consume' | 'partial' | 'absorb'> {
  endMorsel?(morsel: number): Work;
}

export function cutMorsels(chunks: readonly Chunk[], morselRows: number): Morsel[] {
  const morsels: Slice[][] = [];
  let room = 0;
  for (const [chunk, { size }] of chunks.entries()) {
    for (let from = 0; from < size; ) {
      if (room === 0) morsels.push([]);
      room ||= morselRows;
      const to = Math.min(size, from + room);
      morsels[morsels.length - 1].push({ chunk, from, to });
      room -= to - from;
      from = to;
    }
  }
  return morsels;
}

/** The number of the next morsel, which is now this thread's; or undefined if it lies at the limit. */
export function claimMorsel(counters: Int32Array): number | undefined {
  for (;;) {
    const next = Atomics.load(counters, NEXT_MORSEL);
    if (next >= Atomics.load(counters, MORSEL_LIMIT)) return undefined;
    if (Atomics.compareExchange(counters, NEXT_MORSEL, next, next + 1) === next) return next;
  }
}

function* batchesIn({ chunks, morsels }: Task, number: number, batchSize: number): Stream<Batch> {
  for (const { chunk, from, to } of morsels[number]) {
    const columns = chunks[chunk].columns.map((column) => sliceVector(column, from, to));
    yield* batchesOf({ columns, size: to - from }, batchSize);
  }
}

/** What the operators, or else a reducer of its own, make of one morsel. */
export function* runMorsel(
  job: Omit<Job, 'helper' | 'counters'>,
  number: number,
  operators: readonly Operator[],
  parent: Allocator,
  functions: FunctionRegistry,
): Stream<Batch> {
  const { reducer, batchSize, predicateOrder } = job;
  const batches = push(batchesIn(job, number, batchSize), operators, 0);
  if (!reducer) return yield* batches;
  // The next partition gets the same buffers, which are still in the cache.
  const memory = new Allocator(OWNERS[reducer.desc.kind], parent, { pooled: true });
  try {
    const sink = sinkFrom(reducer, { functions, memory, batchSize, predicateOrder });
    yield* drain(batches, (batch) => sink.consume(batch));
    yield* sink.results();
  } finally {
    memory.close();
  }
}

export function* consumeMorsel(batches: Stream<Batch>, number: number, sink: MorselSink): Work {
  yield* drain(batches, (batch) => sink.consume(batch));
  yield* sink.endMorsel?.(number) ?? [];
}

/** The rows of a stream as one chunk, to be kept until their turn comes. */
export function* collect(stream: Stream<Batch>, memory: Allocator): Work<Chunk> {
  let builder: ChunkBuilder | undefined;
  for (const step of stream) {
    if (!isPause(step)) {
      builder ??= new ChunkBuilder(
        step.columns.map((column): SqlType => column.type),
        memory,
      );
      builder.append(step);
    }
    yield;
  }
  return builder?.finish() ?? { columns: [], size: 0 };
}
