import { isPause, type Work } from '../../common/work.js';
import type { Allocator } from '../../memory/allocator.js';
import type { Column, ExprNodeDesc } from '../../plan/expr.js';
import { expressionsOf } from '../../plan/traverse.js';
import { batchesOf, batchOf, bytesOfChunk, type Chunk } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import { allRows } from '../../vector/selection.js';
import { type FlatVector, sliceVector, type Vector } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import { GroupTable } from '../operators/group-table.js';
import { isShareable } from '../parallel/shared-memory.js';
import type { SharedPipeline } from '../parallel/shared-pipeline.js';
import { push } from '../pipeline.js';
import type { SinkReplica } from '../replicas.js';
import { Partitioner, type Partitioning, rangesFor } from './partitioner.js';

export interface ShufflePlan {
  readonly keys: readonly ExprNodeDesc[];
  readonly partitioning: Partitioning;
  readonly columns: readonly Column[];
  /** Estimates of what reaches the sink. */
  readonly rowCount: number;
  readonly bytes: number;
}

interface Sample {
  readonly keys: readonly FlatVector[];
  /** The columns that the sink needs. */
  readonly chunk: Chunk;
  /** The rows of the table for each one that was read. */
  readonly scale: number;
}

/** The sample is stretches of neighbouring rows, so that it shows keys that come in runs. Those aggregate well as they are. */
const STRETCHES = 32;
const MAX_STRETCH_ROWS = 1024;
const ROWS_PER_SAMPLED_ROW = 64;
/** Past this a join multiplies its rows too much for the sample to say how many there will be. */
const MAX_SAMPLE = 2 ** 16;

/** A partition of this many rows sorts within the processor's cache, and one of this many groups hashes there. */
const PARTITION_ROWS = 32_768;
const PARTITION_GROUPS = 8192;
const MIN_BITS = 2;
const MAX_BITS = 7;

/** The keys whose equal rows must meet in one partition, or none if the sink cannot be split so. */
export function shuffleKeys({ desc }: SinkReplica): readonly ExprNodeDesc[] {
  if (desc.kind === 'sortLimit') return [desc.keys[0].expr];
  if (desc.kind === 'window') return desc.partitionBy;
  return desc.grouping ? [] : desc.keys.map((key) => key.expr);
}

function neededColumns({ desc, layout }: SinkReplica): readonly Column[] {
  if (desc.kind !== 'groupBy') return layout;
  const read = new Set(expressionsOf(desc).flatMap((expr) => expr.columns));
  return layout.filter((column) => read.has(column.id));
}

function* stretchesOf(chunks: readonly Chunk[], rowCount: number): Generator<Chunk> {
  const length = Math.min(MAX_STRETCH_ROWS, Math.ceil(rowCount / STRETCHES / ROWS_PER_SAMPLED_ROW));
  const stride = Math.ceil(rowCount / STRETCHES);
  let from = 0;
  for (const { columns, size } of chunks) {
    for (; from < size; from += stride) {
      const to = Math.min(size, from + length);
      yield { columns: columns.map((column) => sliceVector(column, from, to)), size: to - from };
    }
    from -= size;
  }
}

/** What the operators make of a few rows from all over the table. They keep no state, so this changes no result. */
function* takeSample(
  { chunks, operators, rowCount }: SharedPipeline,
  sink: SinkReplica,
  context: OperatorContext,
): Work<Sample | undefined> {
  const keys = shuffleKeys(sink);
  const exprs = [...keys, ...neededColumns(sink)];
  const compute = new ExprNodeEvaluatorFactory(sink.layout, exprs, context).values(exprs);
  const held = new ChunkBuilder(
    exprs.map((expr) => expr.type),
    context.memory,
  );
  let read = 0;
  for (const stretch of stretchesOf(chunks, rowCount)) {
    read += stretch.size;
    for (const step of push(batchesOf(stretch, context.batchSize), operators, 0)) {
      if (!isPause(step)) held.append(batchOf(compute(step), step.size, step.rows));
      if (held.size > MAX_SAMPLE) return undefined;
      yield;
    }
  }
  const { columns, size } = held.finish();
  const chunk = { columns: columns.slice(keys.length), size };
  return { keys: (columns as FlatVector[]).slice(0, keys.length), chunk, scale: rowCount / read };
}

function tally(ids: Int32Array, idCount: number): Int32Array {
  const counts = new Int32Array(idCount);
  for (let row = 0; row < ids.length; row++) counts[ids[row]]++;
  return counts;
}

/** Chao's estimate of the distinct keys, from how many the sample has once and twice; or 0 if most rows repeat a key. */
function scatteredKeyCount(keys: readonly Vector[], size: number, memory: Allocator): number {
  const types = keys.map((key) => key.type);
  const table = new GroupTable(types, memory);
  table.add(keys, allRows(size), size);
  const [, once = 0, twice = 0] = tally(tally(table.ids.subarray(0, size), table.size), size + 1);
  return 2 * once < size ? 0 : table.size + once ** 2 / (2 * twice + 1);
}

/**
 * The entries in an aggregation's hash tables, where a shuffle pays only if they outgrow the cache. Undefined for sinks
 * that do so much for each row that it pays anyway.
 */
function entryCount(sink: SinkReplica, sample: Sample, threadCount: number, memory: Allocator): number | undefined {
  const { desc } = sink;
  if (desc.kind !== 'groupBy') return undefined;
  const distinct = desc.calls.filter((call) => call.distinct);
  if (!sink.merges && distinct.length === 0 && threadCount > 1) return undefined;
  const read = new Set(distinct.flatMap((call) => call.args).flatMap((arg) => arg.columns));
  const needed = neededColumns(sink);
  const args = sample.chunk.columns.filter((_, position) => read.has(needed[position].id));
  return scatteredKeyCount([...sample.keys, ...args], sample.chunk.size, memory);
}

/** Samples the sink's input, and gives a way to partition it if that will pay. */
export function* planShuffle(
  pipeline: SharedPipeline,
  sink: SinkReplica,
  context: OperatorContext,
): Work<ShufflePlan | undefined> {
  const { sharing, count } = pipeline.threads;
  const sample = yield* takeSample(pipeline, sink, context);
  if (!sample || !(sharing.isEager || isShareable(sample.chunk))) return undefined;
  const { size } = sample.chunk;
  const rowCount = size * sample.scale;
  const bytes = bytesOfChunk(sample.chunk) * sample.scale;
  if (rowCount < sharing.minRows || bytes > context.memory.available) return undefined;

  const entries = entryCount(sink, sample, count, context.memory);
  if (entries !== undefined && entries < sharing.minRows) return undefined;
  const wanted = entries === undefined ? rowCount / PARTITION_ROWS : Math.min(entries, rowCount) / PARTITION_GROUPS;
  const bits = Math.min(MAX_BITS, Math.max(MIN_BITS, Math.floor(Math.log2(wanted))));
  const { desc } = sink;
  const ranges = desc.kind === 'sortLimit' ? rangesFor(sample.keys[0], size, desc.keys[0], bits) : undefined;
  const partitioning = { bits, ranges };

  const partitions = new Partitioner().partitionsOf(partitioning, sample.keys, allRows(size), size);
  const isSpread = tally(partitions, 2 ** bits).every((count) => count <= 0.75 * size);
  return isSpread
    ? { keys: shuffleKeys(sink), partitioning, columns: neededColumns(sink), rowCount, bytes }
    : undefined;
}
