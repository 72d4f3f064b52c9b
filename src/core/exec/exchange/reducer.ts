import type { Stream } from '../../common/work.js';
import { drain } from '../../common/work.js';
import type { ExchangeDesc } from '../../physical/pipeline.js';
import type { Batch, Chunk } from '../../vector/batch.js';
import { batchesOf, countRows } from '../../vector/batch.js';
import { allRows } from '../../vector/selection.js';
import type { StoredVector } from '../../vector/stored.js';
import { concatenate } from '../../vector/stored.js';
import { sliceVector } from '../../vector/vector.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { GroupByOperator } from '../operators/group-by.js';
import { sortedBatches } from '../operators/sort.js';
import { windowBatches } from '../operators/window/operator.js';
import type { GroupsPart } from '../sinks/partial-aggregate.js';
import type { Segment } from './reduce-sink.js';

export type ExchangePart = Segment | GroupsPart;

/** What the reducers of an exchange read, in the order of the rows. */
export interface ReduceInput {
  readonly exchange: ExchangeDesc;
  readonly parts: readonly ExchangePart[];
  /** How many neighbouring partitions a reducer takes. Without it, one takes everything. */
  readonly span: number | undefined;
}

/** The first partition, and the one after the last. */
type Partitions = readonly [number, number] | undefined;

export const REDUCER_OWNERS = { sort: 'a sort', window: 'a window', aggregate: 'an aggregation' };

function rowsIn({ chunk, starts }: Segment, partitions: Partitions): Chunk {
  if (!partitions || !starts) return chunk;
  const [from, to] = [starts[partitions[0]], starts[partitions[1]]];
  return { columns: from === to ? [] : chunk.columns.map((column) => sliceVector(column, from, to)), size: to - from };
}

function groupsIn({ groups, order, starts }: GroupsPart, partitions: Partitions): Int32Array {
  return partitions && order && starts
    ? order.subarray(starts[partitions[0]], starts[partitions[1]])
    : allRows(groups.size);
}

function* reduceWith(
  { exchange, parts }: ReduceInput,
  partitions: Partitions,
  context: OperatorContext,
): Stream<Batch> {
  const { reducer, exprs } = exchange;
  if (reducer.kind === 'aggregate') {
    const groupBy = new GroupByOperator(reducer.aggregate, reducer.layout, context);
    function* batches(): Stream<Batch> {
      for (const part of parts) {
        if ('groups' in part) yield* groupBy.merge(part.groups, groupsIn(part, partitions));
        else yield* batchesOf(rowsIn(part, partitions), context.batchSize);
      }
    }
    yield* drain(batches(), (batch: Batch) => groupBy.consume(batch));
    return yield* groupBy.results();
  }
  const chunks = parts.map((part) => rowsIn(part as Segment, partitions)).filter(({ size }) => size > 0);
  if (chunks.length === 0) return;
  const columns: StoredVector[] = [];
  for (const [position, { type }] of chunks[0].columns.entries())
    columns.push(yield* concatenate(type, chunks, position, context.memory));
  const size = countRows(chunks);
  yield* reducer.kind === 'sort'
    ? sortedBatches(reducer, columns, size, context)
    : windowBatches(reducer, exprs, columns, size, context);
}

/** The results of one reducer. The next gets the same buffers, which are still in the cache. */
export function* reduce(input: ReduceInput, split: number, context: OperatorContext): Stream<Batch> {
  const memory = context.memory.child(REDUCER_OWNERS[input.exchange.reducer.kind], { pooled: true, shared: false });
  try {
    const { span } = input;
    yield* reduceWith(input, span ? [split * span, (split + 1) * span] : undefined, { ...context, memory });
  } finally {
    memory.close();
  }
}
