import { bytesOfChunk } from '../../catalog/storage.js';
import { drain, type Stream } from '../../common/work.js';
import type { Batch } from '../../vector/batch.js';
import { LimitOperator } from '../operators/streaming.js';
import { cutMorsels } from '../parallel/morsels.js';
import type { Morsel } from '../parallel/protocol.js';
import type { SharedPipeline } from '../parallel/share-scan.js';
import { withOverloads } from '../parallel/wire.js';
import { push } from '../pipeline.js';
import type { SinkReplica } from '../replicas.js';
import { type ExchangeBuffer, returnExchange } from './exchange.js';
import type { ShufflePlan } from './plan-shuffle.js';
import { type ReduceSinkDesc, ReduceSinkOperator, type Segment } from './reduce-sink.js';

/** A morsel should give this many morsels' worth of rows, so that each partition's share of it makes a fair batch. */
const SEGMENT_MORSELS = 4;
/** With fewer morsels, threads would finish far apart. */
const MIN_MORSELS = 16;

/** A partition's rows, in the table's order. */
function partitionAsMorsel(segments: readonly Segment[], partition: number): Morsel {
  return segments
    .map(({ starts }, chunk) => ({ chunk, from: starts[partition], to: starts[partition + 1] }))
    .filter(({ from, to }) => from < to);
}

/**
 * Runs a sink as Hive does, in two stages. Threads first map the table's morsels and deal the rows to partitions. Then
 * each partition is a morsel for a sink of its own, and their results, one after another, are the whole sink's.
 */
export function* shuffle(
  pipeline: SharedPipeline,
  sink: SinkReplica,
  { keys, partitioning, columns, rowCount }: ShufflePlan,
  exchange: ExchangeBuffer,
): Stream<Batch> {
  const { chunks, operators, replicas, threads, local } = pipeline;
  try {
    const segmentRows = SEGMENT_MORSELS * threads.sharing.morselRows;
    const morsels = cutMorsels(chunks, Math.ceil(pipeline.rowCount / Math.max(MIN_MORSELS, rowCount / segmentRows)));
    const desc: ReduceSinkDesc = { kind: 'reduceSink', keys, partitioning, columns, exchange };
    const memory = local.memory.child('a shuffle');
    const mapper = new ReduceSinkOperator(withOverloads(desc), sink.layout, { ...local, memory });
    const mapping = { chunks, morsels, operators: replicas, sink: { desc, layout: sink.layout }, exchange };
    yield* pipeline.run(mapping, operators, mapper);
    for (const operator of operators) yield* drain(operator.finish?.() ?? [], () => {});
    memory.close();
    for (const { chunk } of mapper.segments) local.memory.reserve(bytesOfChunk(chunk));

    const segments = mapper.segments.sort((left, right) => left.morsel - right.morsel);
    const partitions = Array.from({ length: 2 ** partitioning.bits }, (_, index) => partitionAsMorsel(segments, index));
    const limit = sink.desc.kind === 'sortLimit' ? sink.desc : undefined;
    const reducing = {
      chunks: segments.map((segment) => segment.chunk),
      morsels: partitions.filter((morsel) => morsel.length > 0),
      operators: [],
      reducer: {
        desc: limit ? { ...limit, offset: 0, fetch: limit.offset + limit.fetch } : sink.desc,
        layout: columns,
      },
      exchange,
    };
    yield* push(pipeline.run(reducing, []), limit ? [new LimitOperator(limit.offset, limit.fetch)] : [], 0);
  } finally {
    local.memory.close();
    returnExchange(exchange, threads.pool);
  }
}
