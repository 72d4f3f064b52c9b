import { bytesOfChunk } from '../../catalog/storage.js';
import { isPause, type Work } from '../../common/work.js';
import type { Column, ExprNodeDesc } from '../../plan/expr.js';
import { expressionsOf } from '../../plan/traverse.js';
import { batchesOf, batchOf, type Chunk } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import { allRows } from '../../vector/selection.js';
import { type FlatVector, sliceVector } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import { GroupTable } from '../operators/group-table.js';
import type { Sharing } from '../parallel/protocol.js';
import { withOverloads } from '../parallel/wire.js';
import { type Operator, push } from '../pipeline.js';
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
  readonly size: number;
  readonly bytes: number;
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
  chunks: readonly Chunk[],
  operators: readonly Operator[],
  sink: SinkReplica,
  context: OperatorContext,
): Work<Sample | undefined> {
  const keys = shuffleKeys(sink);
  const exprs = [...keys, ...neededColumns(sink)];
  const compute = new ExprNodeEvaluatorFactory(sink.layout, exprs, context).values(exprs);
  const { memory } = context;
  const held = new ChunkBuilder(
    exprs.map((expr) => expr.type),
    memory,
  );
  const rowCount = chunks.reduce((rows, chunk) => rows + chunk.size, 0);
  let read = 0;
  for (const stretch of stretchesOf(chunks, rowCount)) {
    read += stretch.size;
    for (const step of push(batchesOf(stretch, context.batchSize), operators, 0)) {
      if (!isPause(step)) held.append(batchOf(compute(step), step.size, step.rows));
      if (held.size > MAX_SAMPLE || memory.used > memory.available / ROWS_PER_SAMPLED_ROW) return undefined;
      yield;
    }
  }
  const { columns, size } = held.finish();
  const bytes = bytesOfChunk({ columns: columns.slice(keys.length), size });
  return { keys: (columns as FlatVector[]).slice(0, keys.length), size, bytes, scale: rowCount / read };
}

function tally(ids: Int32Array, idCount: number): Int32Array {
  const counts = new Int32Array(idCount);
  for (let row = 0; row < ids.length; row++) counts[ids[row]]++;
  return counts;
}

/** Chao's estimate of the distinct keys, from how many the sample has once and twice; or 0 if most rows repeat a key. */
function scatteredKeyCount({ keys, size, scale }: Sample, { memory }: OperatorContext): number {
  const types = keys.map((key) => key.type);
  const table = new GroupTable(types, memory);
  table.add(keys, allRows(size), size);
  const [, once = 0, twice = 0] = tally(tally(table.ids.subarray(0, size), table.size), size + 1);
  return 2 * once < size ? 0 : Math.min(size * scale, table.size + once ** 2 / (2 * twice + 1));
}

/** Samples the sink's input, and gives a way to partition it if that will pay. */
export function* planShuffle(
  chunks: readonly Chunk[],
  operators: readonly Operator[],
  sink: SinkReplica,
  sharing: Sharing,
  context: OperatorContext,
): Work<ShufflePlan | undefined> {
  const sample = yield* takeSample(chunks, operators, withOverloads(sink), context);
  if (!sample || sample.size * sample.scale < sharing.minRows) return undefined;
  const rowCount = sample.size * sample.scale;
  const bytes = sample.bytes * sample.scale;
  // An aggregation that is not shuffled holds only its groups.
  if (bytes > context.memory.available / 2) return undefined;

  const groupCount = sink.merges ? scatteredKeyCount(sample, context) : Number.POSITIVE_INFINITY;
  if (groupCount < sharing.minRows) return undefined;
  const wanted = sink.merges ? groupCount / PARTITION_GROUPS : rowCount / PARTITION_ROWS;
  const bits = Math.min(MAX_BITS, Math.max(MIN_BITS, Math.floor(Math.log2(wanted))));
  const { desc } = sink;
  const ranges = desc.kind === 'sortLimit' ? rangesFor(sample.keys[0], sample.size, desc.keys[0], bits) : undefined;
  const partitioning = { bits, ranges };

  const partitions = new Partitioner().partitionsOf(partitioning, sample.keys, allRows(sample.size), sample.size);
  const isSpread = tally(partitions, 2 ** bits).every((count) => count <= 0.75 * sample.size);
  return isSpread
    ? { keys: shuffleKeys(sink), partitioning, columns: neededColumns(sink), rowCount, bytes }
    : undefined;
}
