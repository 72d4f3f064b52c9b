import type { Bindings } from '../catalog/bindings.js';
import type { Settings } from '../common/settings.js';
import type { Stream, Work } from '../common/work.js';
import type { FunctionRegistry } from '../functions/registry.js';
import type { Allocator } from '../memory/allocator.js';
import type { Chunk } from '../vector/batch.js';
import type { OperatorContext } from './evaluators/factory.js';
import type { TermOrder } from './evaluators/term-order.js';
import type { Sharing, ThreadPool } from './parallel/protocol.js';
import type { Operator, SharedScan, Sink } from './pipeline.js';
import type { Profile } from './profile.js';

/** A platform's threads. The code that uses them comes with them, so that a web page does not load it. */
export interface Threads {
  readonly pool: ThreadPool;
  /** The functions that its workers have. */
  functions(): FunctionRegistry;
  shareScan(
    scan: Stream<Chunk>,
    operators: readonly Operator[],
    sink: Sink | undefined,
    context: ExecutionContext,
    progress: (fraction: number) => void,
  ): Work<SharedScan | undefined>;
}

/** What the operators of one statement share. */
export interface ExecutionContext {
  readonly settings: Settings;
  readonly bindings: Bindings;
  readonly memory: Allocator;
  warn(message: string): void;
  /** Registers a scan of about so many rows, and gives the function through which it reports the share it has read. */
  trackScan(rowCount: number): (fraction: number) => void;
  /** `count` is how many the statement may use, with the calling one. */
  readonly threads?: Threads & { readonly sharing: Sharing; readonly count: number };
  /** Present under EXPLAIN ANALYZE. */
  readonly profile?: Profile;
}

export function operatorContext(
  { bindings, settings }: ExecutionContext,
  memory: Allocator,
  connectives?: TermOrder[],
): OperatorContext {
  const { batchSize, predicateOrder } = settings;
  return { functions: bindings.functions, memory, batchSize, predicateOrder, connectives };
}
