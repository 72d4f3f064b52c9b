import { drain, type Stream, type Work } from '../../common/work.js';
import type { Chunk } from '../../vector/batch.js';
import type { ExecutionContext } from '../context.js';
import type { Operator, SharedScan, Sink } from '../pipeline.js';
import type { OperatorReplica } from '../replicas.js';
import { shuffleKeys } from '../shuffle/plan-shuffle.js';
import { tryShuffle } from '../shuffle/shuffle.js';
import { isShareable } from './shared-memory.js';
import { SharedPipeline } from './shared-pipeline.js';

/** A table of this many morsels is cut into larger ones, which need fewer messages. */
const MANY_MORSELS = 128;
const LARGER = 4;

function hasWork(replica: OperatorReplica): boolean {
  return replica.kind !== 'select' || replica.exprs.some((expr) => 'args' in expr);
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
  if (!sharing.isEager && !chunks.every(isShareable)) return undefined;
  const shared = new SharedPipeline(chunks, operators, threads, context, progress);
  const { rowCount, replicas } = shared;
  if (rowCount < sharing.minRows) return undefined;

  const sinkReplica = offered && replicas.length === operators.length && shared.canSend(offered) ? offered : undefined;
  const results = mayShuffle && sinkReplica && (yield* tryShuffle(shared, sinkReplica));
  if (results) return { batches: results, operatorCount: operators.length, includesSink: true };

  const merged = sinkReplica?.merges ? sinkReplica : undefined;
  if (count === 1 || !(merged || replicas.some(hasWork))) return undefined;
  const morselRows = sharing.morselRows * (rowCount >= MANY_MORSELS * sharing.morselRows ? LARGER : 1);
  const batches = shared.scan(morselRows, context.memory, { sink: merged }, merged && sink);
  return { batches, operatorCount: replicas.length };
}
