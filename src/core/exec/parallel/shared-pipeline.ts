import type { Stream } from '../../common/work.js';
import type { FunctionRef } from '../../functions/registry.js';
import type { Allocator } from '../../memory/allocator.js';
import type { Batch, Chunk } from '../../vector/batch.js';
import type { TextVector } from '../../vector/vector.js';
import type { ExecutionContext } from '../context.js';
import type { Operator } from '../pipeline.js';
import type { OperatorReplica, SinkReplica } from '../replicas.js';
import { Crew } from './crew.js';
import { cutMorsels, type MorselSink } from './morsels.js';
import type { Task } from './protocol.js';
import { moveToSharedMemory } from './shared-memory.js';
import { isPortable } from './wire.js';

/** Each thread builds its own hash tables, so a join is shared only if it probes with this many times the rows. */
const MIN_PROBES_PER_BUILD_ROW = 3;

/** The scan of a stored table, and the operators, from the first on, that other threads can run too. */
export class SharedPipeline {
  readonly rowCount: number;
  readonly operators: Operator[] = [];
  readonly replicas: OperatorReplica[] = [];
  readonly dictionaries = new Set<TextVector>();
  /** In the hash tables of those operators. */
  readonly buildRows: number = 0;

  constructor(
    readonly chunks: readonly Chunk[],
    operators: readonly Operator[],
    readonly threads: NonNullable<ExecutionContext['threads']>,
    readonly context: ExecutionContext,
    private readonly progress: (fraction: number) => void,
  ) {
    this.rowCount = chunks.reduce((rows, chunk) => rows + chunk.size, 0);
    for (const { columns } of chunks) {
      for (const vector of columns) if (vector.kind === 'dictionary') this.dictionaries.add(vector.entries);
    }
    const maxBuildRows = threads.sharing.isEager ? Number.POSITIVE_INFINITY : this.rowCount / MIN_PROBES_PER_BUILD_ROW;
    for (const operator of operators) {
      const replica = operator.replica?.();
      const buildRows: number = this.buildRows + (replica?.kind === 'join' ? replica.rows.size : 0);
      if (!replica || buildRows > maxBuildRows || !this.canSend(replica)) break;
      this.buildRows = buildRows;
      this.operators.push(operator);
      this.replicas.push(replica);
    }
  }

  /** A user's function lives on the calling thread, and so does any that is not deterministic. */
  canSend(replica: OperatorReplica | SinkReplica): boolean {
    const [own, theirs] = [this.context.bindings.functions, this.threads.functions()];
    const mayRun = ({ kind, id, deterministic }: FunctionRef): boolean =>
      deterministic && own.withId(kind, id)?.definition === theirs.withId(kind, id)?.definition;
    return isPortable(replica, this.dictionaries, mayRun);
  }

  /** Runs the pipeline on threads. Its rows come out in order, unless there is a sink: this thread's, and what the helpers copy. */
  *scan(
    morselRows: number,
    memory: Allocator,
    copied: Pick<Task, 'sink' | 'exchange'>,
    sink?: MorselSink,
  ): Stream<Batch> {
    const { chunks } = this;
    if (this.threads.count > 1) yield* moveToSharedMemory(chunks);
    const task = { ...copied, chunks, morsels: cutMorsels(chunks, morselRows), operators: this.replicas };
    yield* this.runCrew(task, memory, this.operators, sink, this.progress);
  }

  /** Has threads do a task that follows from the scan. */
  *runCrew(
    task: Task,
    parent: Allocator,
    operators: readonly Operator[] = [],
    sink?: MorselSink,
    progress = (_fraction: number): void => {},
  ): Stream<Batch> {
    const { pool, sharing, count } = this.threads;
    const { batchSize, predicateOrder, timeout } = this.context.settings;
    const memory = parent.child('a worker thread');
    const job = {
      ...task,
      dictionaries: [...this.dictionaries],
      batchSize,
      predicateOrder,
      memoryLimit: memory.available,
      isTimed: Number.isFinite(timeout),
    };
    const helpers = pool.lease(Math.min(count - 1, Math.ceil(task.morsels.length / 2)), sharing.isEager);
    yield* new Crew(job, this.context.bindings.functions, helpers, operators, sink, memory, progress).run(
      sharing.isEager && helpers.length > 0,
    );
  }
}
