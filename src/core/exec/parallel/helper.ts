import { SkepError } from '../../common/errors.js';
import { underGuard } from '../../common/guard.js';
import type { Work } from '../../common/work.js';
import type { FunctionRegistry } from '../../functions/registry.js';
import { Allocator } from '../../memory/allocator.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { enterExchange, leaveExchange } from '../shuffle/exchange.js';
import { ReduceSinkOperator } from '../shuffle/reduce-sink.js';
import { operatorFrom, sinkFrom } from './copies.js';
import { claimMorsel, collect, consumeMorsel, type MorselSink, runMorsel } from './morsels.js';
import {
  INVITED,
  JOINED,
  type Job,
  MORSEL_LIMIT,
  memorySlot,
  NEXT_MORSEL,
  type Reply,
  STOPPED,
  stateSlot,
} from './protocol.js';
import { withoutDictionaries } from './wire.js';

function sinkFor(replica: NonNullable<Job['sink']>, context: OperatorContext): MorselSink {
  const { desc, layout } = replica;
  return desc.kind === 'reduceSink'
    ? new ReduceSinkOperator(desc, layout, context)
    : sinkFrom({ desc, layout }, context);
}

/** One helper thread's share of a job. */
class Shift {
  private readonly memory: Allocator;
  /** The morsel to blame for an error, or -1 if the caller is not waiting for one from this thread. */
  private morsel = -1;

  constructor(
    private readonly job: Job,
    private readonly functions: FunctionRegistry,
    private readonly send: (reply: Reply) => void,
  ) {
    this.memory = new Allocator('a worker thread', undefined, { pooled: true });
    this.memory.limit = job.memoryLimit;
  }

  run(): void {
    const { counters, helper, isTimed, exchange } = this.job;
    const check = (): void => {
      if (Atomics.load(counters, STOPPED) !== 0) throw new SkepError('ABORTED', 'The query has ended.');
    };
    if (exchange) enterExchange(exchange);
    try {
      for (const _pause of underGuard(this.work(), { isTimed, check })) {
        Atomics.store(counters, memorySlot(helper), this.memory.used / 1024);
        if (Atomics.load(counters, STOPPED) !== 0) return;
      }
    } catch (error) {
      const { code, message, span } =
        error instanceof SkepError ? error : new SkepError('INTERNAL', `In a worker thread: ${error}`);
      this.send({ kind: 'error', morsel: this.morsel, error: { code, message, span } });
    } finally {
      this.memory.close();
      if (exchange) leaveExchange(exchange);
    }
  }

  private *work(): Work {
    const { job, memory, functions } = this;
    const { counters, batchSize, predicateOrder } = job;
    const contextOf = (owner: string): OperatorContext => ({
      functions,
      memory: memory.child(owner),
      batchSize,
      predicateOrder,
    });
    yield;
    const { operators, sink } = {
      operators: job.operators.map((replica) => operatorFrom(replica, contextOf(`a ${replica.kind}`))),
      sink: job.sink && sinkFor(job.sink, contextOf(job.exchange ? 'a shuffle' : 'an aggregation')),
    };
    for (const operator of operators) yield* operator.prepare?.() ?? [];
    if (Atomics.compareExchange(counters, stateSlot(job.helper), INVITED, JOINED) !== INVITED) return;

    while (Atomics.load(counters, NEXT_MORSEL) < job.morsels.length) {
      const limit = Atomics.load(counters, MORSEL_LIMIT);
      const morsel = claimMorsel(counters);
      if (morsel === undefined) {
        if (limit > 0 && limit < job.morsels.length) Atomics.wait(counters, MORSEL_LIMIT, limit);
        yield;
        continue;
      }
      this.morsel = morsel;
      const batches = runMorsel(job, morsel, operators, memory, functions);
      if (sink) {
        yield* consumeMorsel(batches, morsel, sink);
        continue;
      }
      const held = memory.child('a scan');
      this.reply({ kind: 'rows', morsel, chunk: yield* collect(batches, held) });
      this.morsel = -1;
      held.close();
    }
    this.reply({ kind: 'end', partials: [...operators, sink].map((part) => part?.partial?.()) });
  }

  private reply(reply: Reply): void {
    this.send(withoutDictionaries(reply, this.job.dictionaries));
  }
}

/** What a helper thread does with a job. */
export function help(job: Job, functions: FunctionRegistry, send: (reply: Reply) => void): void {
  new Shift(job, functions, send).run();
}
