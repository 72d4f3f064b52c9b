import { drain, type Stream, type Work } from '../../common/work.js';
import type { Batch, Chunk } from '../../vector/batch.js';
import type { TextVector } from '../../vector/vector.js';
import type { ExecutionContext } from '../context.js';
import type { OperatorContext } from '../evaluators/factory.js';
import type { Operator, SharedScan, Sink } from '../pipeline.js';
import type { OperatorReplica, SinkReplica } from '../replicas.js';
import { takeExchange } from '../shuffle/exchange.js';
import { planShuffle, shuffleKeys } from '../shuffle/plan-shuffle.js';
import { shuffle } from '../shuffle/shuffle.js';
import { Crew } from './crew.js';
import { cutMorsels, type MorselSink } from './morsels.js';
import type { Task } from './protocol.js';
import { moveToSharedMemory } from './shared-memory.js';
import { withRecipes } from './wire.js';

/** Each thread builds its own hash tables, so a join is shared only if it probes with this many times the rows. */
const MIN_PROBES_PER_BUILD_ROW = 3;
/** Helpers are idle while hash tables are built for a sample. An aggregation that could do without one waits for no more rows. */
const MAX_SAMPLED_BUILD_ROWS = 65_536;

/** A table of this many morsels is cut into larger ones, which need fewer messages. */
const MANY_MORSELS = 128;

type Threads = NonNullable<ExecutionContext['threads']>;

function buildRowsOf(replicas: readonly OperatorReplica[]): number {
  return replicas.reduce((rows, replica) => rows + (replica.kind === 'join' ? replica.rows.size : 0), 0);
}

/** The scan of a stored table, and the operators, from the first on, that other threads can run too. */
export class SharedPipeline {
  readonly rowCount: number;
  readonly operators: readonly Operator[];
  readonly replicas: OperatorReplica[] = [];
  readonly dictionaries = new Set<TextVector>();
  readonly local: OperatorContext;

  constructor(
    readonly chunks: readonly Chunk[],
    operators: readonly Operator[],
    readonly threads: Threads,
    private readonly context: ExecutionContext,
    private readonly progress: (fraction: number) => void,
  ) {
    const { batchSize, predicateOrder } = context.settings;
    this.local = { memory: context.memory.child('a shuffle', context.loan), batchSize, predicateOrder };
    this.rowCount = chunks.reduce((rows, chunk) => rows + chunk.size, 0);
    for (const { columns } of chunks) {
      for (const vector of columns) if (vector.kind === 'dictionary') this.dictionaries.add(vector.entries);
    }
    const maxBuildRows = threads.sharing.isEager ? Number.POSITIVE_INFINITY : this.rowCount / MIN_PROBES_PER_BUILD_ROW;
    for (const operator of operators) {
      const replica = operator.replica?.();
      const isWorthIt = replica && buildRowsOf([...this.replicas, replica]) <= maxBuildRows;
      const portable = isWorthIt && withRecipes(replica, this.dictionaries);
      if (!portable) break;
      this.replicas.push(portable);
    }
    this.operators = operators.slice(0, this.replicas.length);
  }

  /** Has a crew do the task, with this thread's own operators and sink. */
  *run(task: Task, operators: readonly Operator[], sink?: MorselSink): Stream<Batch> {
    const { pool, sharing, count } = this.threads;
    const { batchSize, predicateOrder, timeout } = this.context.settings;
    const isScan = task.chunks === this.chunks;
    if (isScan && count > 1) yield* moveToSharedMemory(this.chunks);
    const memory = this.context.memory.child('a worker thread');
    const job = {
      ...task,
      dictionaries: [...this.dictionaries],
      batchSize,
      predicateOrder,
      memoryLimit: memory.available,
      isTimed: Number.isFinite(timeout),
    };
    const helpers = pool.lease(Math.min(count - 1, Math.ceil(task.morsels.length / 2)), sharing.isEager);
    const crew = new Crew(job, helpers, operators, sink, memory, isScan ? this.progress : () => {});
    yield* crew.run(sharing.isEager && helpers.length > 0);
  }

  /** The sink's results by way of a shuffle, if a sample shows that it is the better way. */
  *shuffled(sink: SinkReplica): Work<Stream<Batch> | undefined> {
    const { chunks, operators, threads } = this;
    if (sink.merges && buildRowsOf(this.replicas) > MAX_SAMPLED_BUILD_ROWS) return undefined;
    for (const operator of operators) yield* operator.prepare?.() ?? [];
    // A join that keeps track of its build rows has more to give after the last morsel.
    if (operators.some((operator) => operator.partial?.())) return undefined;
    const memory = this.local.memory.child('a shuffle');
    const plan = yield* planShuffle(chunks, operators, sink, threads.sharing, { ...this.local, memory });
    memory.close();
    const exchange = plan && takeExchange(plan.bytes);
    return exchange && shuffle(this, sink, plan, exchange);
  }
}

/** Shares out a scan of a stored table among threads, with as much of its pipeline as can go, if that is worth it. */
export function* shareScan(
  scan: Stream<Chunk>,
  operators: readonly Operator[],
  sink: Sink | undefined,
  context: ExecutionContext,
  progress: (fraction: number) => void,
): Work<SharedScan | undefined> {
  const { threads } = context;
  if (!threads || operators.some((operator) => operator.done)) return undefined;
  const { sharing, count } = threads;
  const offered = sink?.replica?.();
  const mayShuffle = offered !== undefined && shuffleKeys(offered).length > 0;
  if (count === 1 && !mayShuffle) return undefined;
  const chunks: Chunk[] = [];
  yield* drain(scan, (chunk) => chunks.push(chunk));
  // BigInts and nested values live on one thread's heap.
  const isBoxed = chunks.some(({ columns }) => columns.some((vector) => vector.kind === 'boxed'));
  if (isBoxed && !sharing.isEager) return undefined;
  const shared = new SharedPipeline(chunks, operators, threads, context, progress);
  if (shared.rowCount < sharing.minRows) return undefined;

  const { replicas, dictionaries } = shared;
  const sinkReplica = replicas.length === operators.length ? withRecipes(offered, dictionaries) : undefined;
  const results = mayShuffle && sinkReplica && (yield* shared.shuffled(sinkReplica));
  if (results) return { batches: results, operatorCount: operators.length, includesSink: true };

  const merged = sinkReplica?.merges ? sinkReplica : undefined;
  const hasWork =
    merged ||
    replicas.some((replica) => replica.kind !== 'select' || replica.exprs.some((expr) => expr.kind === 'call'));
  if (!hasWork || count === 1) return undefined;
  const morselRows = sharing.morselRows * (shared.rowCount >= MANY_MORSELS * sharing.morselRows ? 4 : 1);
  const task = { chunks, morsels: cutMorsels(chunks, morselRows), operators: replicas, sink: merged };
  return { batches: shared.run(task, shared.operators, merged && sink), operatorCount: replicas.length };
}
