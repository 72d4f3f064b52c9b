import { drain, isPause, type Stream, type Work } from '../common/work.js';
import type { Column } from '../plan/expr.js';
import type { Batch } from '../vector/batch.js';
import type { OperatorReplica, SinkReplica } from './replicas.js';

/** What an operator or a sink offers so that several threads can each run a copy of it on their own morsels. */
interface Divisible<Replica> {
  /** Undefined if this one must see all the rows itself. */
  replica?(): Replica | undefined;
  /** In a copy: what it has gathered, as plain data. */
  partial?(): unknown;
  /** In the original: takes over a copy's partial. */
  absorb?(partial: unknown): Work;
}

/** A streaming step of a pipeline. Batches are pushed into it, and what it gives is pushed into the next. */
export interface Operator extends Divisible<OperatorReplica> {
  /** Does what must come before the first batch, such as reading a join's build side. */
  open?(): Work;
  /** The part of that which each thread does for itself, such as building a hash table. A second call does nothing. */
  prepare?(): Work;
  process(batch: Batch): Batch | Stream<Batch>;
  /** Gives any rows that had to wait for the end of the input. */
  finish?(): Stream<Batch>;
  /** True once no further input can matter. */
  readonly done?: boolean;
}

/** The end of a pipeline, which must see all its rows before it can give any. */
export interface Sink extends Divisible<SinkReplica> {
  consume(batch: Batch): void;
  results(): Stream<Batch>;
}

/** The batches that come out of the first so many operators, which several threads have run. */
export interface SharedScan {
  readonly batches: Stream<Batch>;
  readonly operatorCount: number;
  /** The batches are the results of the sink, whose work has been done by copies. */
  readonly includesSink?: boolean;
}

/** A source and the operators that its batches pass through. It runs once. */
export interface Pipeline {
  /** The columns of the batches that come out. */
  readonly layout: readonly Column[];
  /** Not a generator function made for the query: each of those is a class of its own to V8, which slows its readers. */
  readonly source: () => Stream<Batch>;
  readonly operators: readonly Operator[];
  /** Offered by a source that threads can divide. Rows that other threads put into the sink do not come out as batches. */
  readonly share?: (operators: readonly Operator[], sink: Sink | undefined) => Work<SharedScan | undefined>;
}

export function pipe(pipeline: Pipeline, operator: Operator, layout = pipeline.layout): Pipeline {
  return { ...pipeline, layout, operators: [...pipeline.operators, operator] };
}

function* resultsOf(pipeline: Pipeline, sink: Sink): Stream<Batch> {
  const shared = yield* open(pipeline, sink);
  if (shared?.includesSink) return yield* shared.batches;
  yield* drain(flow(pipeline, shared), (batch) => sink.consume(batch));
  yield* sink.results();
}

/** Ends a pipeline in a sink, and starts the next one from the sink's results. */
export function breakAt(pipeline: Pipeline, sink: Sink, layout: readonly Column[]): Pipeline {
  return { layout, source: () => resultsOf(pipeline, sink), operators: [] };
}

function isDone(operators: readonly Operator[], from: number): boolean {
  for (let index = from; index < operators.length; index++) if (operators[index].done) return true;
  return false;
}

/** Pushes each batch of the stream through the operators from `from` on. */
export function* push(stream: Stream<Batch>, operators: readonly Operator[], from: number): Stream<Batch> {
  if (isDone(operators, from)) return;
  for (const step of stream) {
    if (isPause(step)) {
      yield step;
      continue;
    }
    let output: Batch | Stream<Batch> = step;
    let next = from;
    while (next < operators.length && 'rows' in output && output.rows.length > 0) {
      output = operators[next++].process(output);
    }
    if (!('rows' in output)) yield* push(output, operators, next);
    else yield output.rows.length > 0 ? output : undefined;
    if (isDone(operators, from)) return;
  }
}

function* open({ operators, share }: Pipeline, sink?: Sink): Work<SharedScan | undefined> {
  // The last operator opens first, so that what a join learns from its build side can filter the builds beneath it.
  for (let index = operators.length - 1; index >= 0 && !isDone(operators, index + 1); index--) {
    yield* operators[index].open?.() ?? [];
  }
  return share && (yield* share(operators, sink));
}

function* flow({ source, operators }: Pipeline, shared: SharedScan | undefined): Stream<Batch> {
  const from = shared?.operatorCount ?? 0;
  // An outer join still has rows to give when an operator before it is done.
  for (let index = from; index < operators.length; index++) {
    if (!isDone(operators, index)) yield* operators[index].prepare?.() ?? [];
  }
  yield* push(shared?.batches ?? source(), operators, from);
  for (const [index, operator] of operators.entries()) {
    if (operator.finish) yield* push(operator.finish(), operators, index + 1);
  }
}

/** The pipeline's batches, none of them empty, with a pause at least once for each batch of input. */
export function* run(pipeline: Pipeline): Stream<Batch> {
  yield* flow(pipeline, yield* open(pipeline));
}
