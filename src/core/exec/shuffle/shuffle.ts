import { SkepError } from '../../common/errors.js';
import { drain, type Stream, type Work } from '../../common/work.js';
import type { Allocator } from '../../memory/allocator.js';
import type { Batch } from '../../vector/batch.js';
import { bytesOfChunk } from '../../vector/batch.js';
import { operatorContext } from '../context.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { tracksBuildRows } from '../operators/join-spec.js';
import { LimitOperator } from '../operators/streaming.js';
import type { Morsel } from '../parallel/protocol.js';
import type { SharedPipeline } from '../parallel/shared-pipeline.js';
import { push } from '../pipeline.js';
import type { ReduceSinkDesc, SinkReplica } from '../replicas.js';
import { type ExchangeBuffer, returnExchange, takeExchange } from './exchange.js';
import { planShuffle, type ShufflePlan } from './plan-shuffle.js';
import { ReduceSinkOperator, type Segment } from './reduce-sink.js';

/** A morsel should give this many morsels' worth of rows, so that each partition's share of it makes a fair batch. */
const SEGMENT_MORSELS = 4;
/** With fewer morsels, threads would finish far apart. */
const MIN_MORSELS = 16;
/** Helpers are idle while hash tables are built for a sample. An aggregation that can be merged waits for no more rows. */
const MAX_SAMPLED_BUILD_ROWS = 65_536;

/** Runs a step that may take half of the free memory, and gives undefined if it needs more. */
function* withinBudget<Result>(
  { context }: SharedPipeline,
  step: (context: OperatorContext) => Work<Result>,
): Work<Result | undefined> {
  const memory = context.memory.child('a shuffle');
  memory.limit = memory.available / 2;
  try {
    return yield* step(operatorContext(context, memory));
  } catch (error) {
    if (error instanceof SkepError && error.code === 'MEMORY') return undefined;
    throw error;
  } finally {
    memory.close();
  }
}

class Shuffle {
  private readonly memory: Allocator;

  constructor(
    private readonly pipeline: SharedPipeline,
    private readonly sink: SinkReplica,
    private readonly plan: ShufflePlan,
    private readonly exchange: ExchangeBuffer,
  ) {
    this.memory = pipeline.context.memory.child('a shuffle');
  }

  /** Deals the pipeline's rows to partitions. */
  *map(context: OperatorContext): Work<Segment[]> {
    const { pipeline, exchange } = this;
    const { layout } = this.sink;
    const { keys, partitioning, columns, rowCount } = this.plan;
    const desc: ReduceSinkDesc = { kind: 'reduceSink', keys, partitioning, columns, exchange };
    const mapper = new ReduceSinkOperator(desc, layout, context);
    const morselCount = Math.max(MIN_MORSELS, rowCount / (SEGMENT_MORSELS * pipeline.threads.sharing.morselRows));
    const morselRows = Math.ceil(pipeline.rowCount / morselCount);
    yield* drain(pipeline.scan(morselRows, context.memory, { sink: { desc, layout }, exchange }, mapper), () => {});
    return mapper.segments.sort((left, right) => left.morsel - right.morsel);
  }

  /** Each partition is a morsel for a sink of its own. Their results, one after another, are the whole sink's. */
  *reduce(segments: readonly Segment[]): Stream<Batch> {
    const { pipeline, plan, memory, exchange } = this;
    const { desc } = this.sink;
    try {
      for (const operator of pipeline.operators) yield* drain(operator.finish?.() ?? [], () => {});
      const chunks = segments.map((segment) => segment.chunk);
      for (const chunk of chunks) memory.reserve(bytesOfChunk(chunk));
      const partitions = Array.from({ length: 2 ** plan.partitioning.bits }, (_, at) => asMorsel(segments, at));
      const morsels = partitions.filter((morsel) => morsel.length > 0);
      const limit = desc.kind === 'sortLimit' ? desc : undefined;
      const reducer = {
        desc: limit ? { ...limit, offset: 0, fetch: limit.offset + limit.fetch } : desc,
        layout: plan.columns,
      };
      const results = pipeline.runCrew({ chunks, morsels, operators: [], reducer, exchange }, memory);
      yield* push(results, limit ? [new LimitOperator(limit.offset, limit.fetch)] : [], 0);
    } finally {
      this.end();
    }
  }

  end(): void {
    this.memory.close();
    returnExchange(this.exchange, this.pipeline.threads.pool);
  }
}

/** A partition's rows, in the table's order. */
function asMorsel(segments: readonly Segment[], partition: number): Morsel {
  return segments
    .map(({ starts }, chunk) => ({ chunk, from: starts[partition], to: starts[partition + 1] }))
    .filter(({ from, to }) => from < to);
}

/**
 * The sink's results by way of a map stage and a reduce stage, as in Hive. It gives undefined, and the pipeline can be run
 * as if nothing had happened, if a sample speaks against that or the rows turn out not to fit.
 */
export function* tryShuffle(pipeline: SharedPipeline, sink: SinkReplica): Work<Stream<Batch> | undefined> {
  if (sink.merges && pipeline.buildRows > MAX_SAMPLED_BUILD_ROWS) return undefined;
  // Such a join has more rows to give after the last morsel.
  if (pipeline.replicas.some((replica) => replica.kind === 'join' && tracksBuildRows(replica.spec))) return undefined;
  for (const operator of pipeline.operators) yield* operator.prepare?.() ?? [];
  const plan = yield* withinBudget(pipeline, (context) => planShuffle(pipeline, sink, context));
  const exchange = plan && takeExchange(plan.bytes);
  if (!exchange) return undefined;
  const shuffle = new Shuffle(pipeline, sink, plan, exchange);
  let segments: Segment[] | undefined;
  try {
    segments = yield* withinBudget(pipeline, (context) => shuffle.map(context));
  } finally {
    if (!segments) shuffle.end();
  }
  return segments && shuffle.reduce(segments);
}
