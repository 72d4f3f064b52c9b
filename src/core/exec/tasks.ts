import type { SplitReader } from '../catalog/table-provider.js';
import type { Stream, Work } from '../common/work.js';
import { drain, isPause, ready } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import type { OperatorDesc, SinkDesc, Step } from '../physical/pipeline.js';
import type { Batch, Chunk } from '../vector/batch.js';
import { batchesOf, CHUNK_SIZE } from '../vector/batch.js';
import { concatenate } from '../vector/stored.js';
import type { TaskContext } from './context.js';
import type { Partitioning } from './exchange/partitioner.js';
import { ReduceSinkOperator } from './exchange/reduce-sink.js';
import type { Operator, RowsPart, Sink, SinkPart } from './operator.js';
import { push } from './operator.js';
import { dealRows, groupRows, insertKeys } from './operators/join/table-tasks.js';
import type { Task } from './scheduler/protocol.js';
import type { SplitData } from './sources.js';
import { readerOf } from './sources.js';
import type { JobInputs } from './steps.js';
import { operatorFor, sinkFor } from './steps.js';

// The two kinds of job: to run a pipeline on a source's splits, and to take one step between pipelines.

export interface PipelineWork extends JobInputs {
  readonly kind: 'pipeline';
  readonly source: Step;
  readonly data: SplitData;
  readonly operators: readonly OperatorDesc[];
  readonly sink: SinkDesc | undefined;
  /** Names the sink's memory. */
  readonly owner: string;
  /** Splits are numbered through all the jobs that feed one sink. */
  readonly firstSplit: number;
  readonly rowsPerThread: number;
}

/** What a thread has at the end of a pipeline's job. */
export interface PipelineResult {
  readonly parts: readonly SinkPart[];
  readonly report: unknown;
}

/** A sink, and the split that it would take next if no other thread took any. */
export interface SinkState {
  readonly sink: Sink;
  nextSplit: number;
}

/** A chunk is cut into batches, and a batch stays as it is. */
function* inBatches(steps: Stream<Chunk | Batch>, batchSize: number): Stream<Batch> {
  for (const step of steps) {
    if (isPause(step) || 'rows' in step) yield step;
    else yield* batchesOf(step, batchSize);
  }
}

/** Reads a split, and pushes its batches through the operators and into the sink, all on one thread. */
export function pipelineTask(
  work: Pick<PipelineWork, 'source' | 'operators' | 'sink' | 'firstSplit'> & { readonly isTimed: boolean },
  reader: SplitReader,
  operators: readonly Operator[],
  state: SinkState | undefined,
  { batchSize, profile }: TaskContext,
): Task {
  const timed = <Result>(action: () => Result): Result =>
    profile && work.sink ? profile.time(work.sink, action) : action();
  // A ChunkFilterOperator cuts the chunks itself.
  const sourceRows = work.operators[0]?.kind === 'filter' ? CHUNK_SIZE : batchSize;
  return {
    *run(ownSplit) {
      const read = inBatches(reader.read(ownSplit), sourceRows);
      const batches = push(profile && work.isTimed ? profile.timeSteps(work.source, read) : read, operators);
      if (!state) return yield* batches;
      const split = work.firstSplit + ownSplit;
      if (split !== state.nextSplit) timed(() => state.sink.skipSplits?.());
      state.nextSplit = split + 1;
      yield* drain(batches, (batch: Batch) => timed(() => state.sink.consume(batch, split)));
    },
    finish: (isAlone): PipelineResult => ({
      parts: state && !isAlone ? timed(() => state.sink.flush()) : [],
      report: reader.report?.(),
    }),
  };
}

/** Each takes its data, a split's number, the memory for its result, and memory for the while. */
const STEPS = {
  dealRows,
  insertKeys,
  groupRows,
  concatenate: (chunks: readonly Chunk[], position: number, memory: Allocator) =>
    concatenate(chunks[0].columns[position].type, chunks, position, memory),
  reduceSink: (
    data: { parts: readonly RowsPart[]; partitioning: Partitioning; keys: readonly number[] },
    part: number,
    memory: Allocator,
  ) => ready(new ReduceSinkOperator(data.partitioning, data.keys, memory).deal(data.parts[part])),
} satisfies Record<string, (data: never, split: number, memory: Allocator, scratch: Allocator) => Work<unknown>>;

export type StepName = keyof typeof STEPS;
export type StepData<Name extends StepName> = Parameters<(typeof STEPS)[Name]>[0];
export type StepResult<Name extends StepName> =
  ReturnType<(typeof STEPS)[Name]> extends Work<infer Result> ? Result : never;

export interface StepWork {
  readonly kind: 'step';
  readonly step: Step;
  readonly name: StepName;
  readonly data: unknown;
}

export function stepTask(
  { step, name, data }: StepWork,
  { memory: parent, profile }: Pick<TaskContext, 'memory' | 'profile'>,
  memory: Allocator,
): Task {
  const results: [number, unknown][] = [];
  return {
    *run(split) {
      const scratch = parent.child(memory.owner, { pooled: true, shared: false });
      const work: Work<unknown> = STEPS[name](data as never, split, memory, scratch);
      results.push([split, yield* profile?.timeSteps(step, work) ?? work]);
      scratch.close();
      yield;
    },
    finish: () => results,
  };
}

export type JobWork = PipelineWork | StepWork;

/** A worker's task. What it gathers comes from `memory`. */
export function* createTask(work: JobWork, context: TaskContext, memory: Allocator): Work<Task> {
  if (work.kind === 'step') return stepTask(work, context, memory);
  const { profile } = context;
  const reader = yield* readerOf(work.source, work.data, work, context);
  const operators = work.operators.map((desc) => {
    const operator = operatorFor(desc, work, context);
    return profile?.timeOperator(desc, operator) ?? operator;
  });
  const sink = work.sink && sinkFor(work.sink, context, memory.child(work.owner), work.rowsPerThread);
  return pipelineTask(
    { ...work, isTimed: true },
    reader,
    operators,
    sink && { sink, nextSplit: work.firstSplit },
    context,
  );
}
