import { SkepError } from '../../common/errors.js';
import { type Stream, type Work, waitFor } from '../../common/work.js';
import type { FunctionRegistry } from '../../functions/registry.js';
import type { Allocator } from '../../memory/allocator.js';
import { type Batch, batchesOf, bytesOfChunk, type Chunk } from '../../vector/batch.js';
import type { Operator } from '../pipeline.js';
import { claimMorsel, collect, consumeMorsel, type MorselSink, runMorsel } from './morsels.js';
import {
  DISMISSED,
  type Helper,
  INVITED,
  type Job,
  MORSEL_LIMIT,
  memorySlot,
  NEXT_MORSEL,
  STOPPED,
  stateSlot,
} from './protocol.js';
import { withDictionaries } from './wire.js';

/** How many morsels, for each thread, may be done ahead of the one that is being read. */
const MORSELS_AHEAD = 4;

/** The calling thread's side of a job: it works too, and puts together what its helpers send. */
export class Crew {
  private readonly counters: Int32Array;
  /** Morsels that are done before their turn. A failure waits too, as a LIMIT may never reach it. */
  private readonly waiting = new Map<number, Chunk | Error>();
  private readonly partials: (readonly unknown[])[] = [];
  private working: readonly Helper[];
  private helperBytes = 0;

  constructor(
    private readonly job: Omit<Job, 'helper' | 'counters'>,
    private readonly functions: FunctionRegistry,
    private readonly helpers: readonly Helper[],
    private readonly operators: readonly Operator[],
    private readonly sink: MorselSink | undefined,
    private readonly memory: Allocator,
    private readonly progress: (fraction: number) => void,
  ) {
    this.counters = new Int32Array(new SharedArrayBuffer(4 * stateSlot(helpers.length)));
    this.working = helpers;
  }

  /** All rows go into the sink, the helpers' by way of their partials. Without a sink they come out, in order. */
  *run(isEager: boolean): Stream<Batch> {
    const { counters, helpers, job } = this;
    try {
      this.allowFrom(0);
      for (const [helper, thread] of helpers.entries()) thread.start({ ...job, helper, counters });
      for (const operator of this.operators) yield* operator.prepare?.() ?? [];
      while (isEager && Atomics.load(counters, NEXT_MORSEL) === 0) yield* this.receive(true);
      yield* this.sink ? this.ownShare(this.sink) : this.inOrder();

      this.working = this.working.filter(
        (thread) =>
          Atomics.compareExchange(counters, stateSlot(helpers.indexOf(thread)), INVITED, DISMISSED) !== INVITED,
      );
      while (this.working.length > 0) yield* this.receive(true);
      for (const partials of this.partials) {
        for (const [index, part] of [...this.operators, this.sink].entries())
          yield* part?.absorb?.(partials[index]) ?? [];
      }
    } finally {
      Atomics.store(counters, STOPPED, 1);
      Atomics.store(counters, MORSEL_LIMIT, 0);
      Atomics.notify(counters, MORSEL_LIMIT);
      for (const thread of helpers) thread.release();
      this.memory.close();
    }
  }

  private allowFrom(morsel: number): void {
    const ahead = this.sink ? Number.POSITIVE_INFINITY : MORSELS_AHEAD * (this.helpers.length + 1);
    Atomics.store(this.counters, MORSEL_LIMIT, Math.min(this.job.morsels.length, morsel + ahead));
    Atomics.notify(this.counters, MORSEL_LIMIT);
  }

  private batchesOf(morsel: number): Stream<Batch> {
    return runMorsel(this.job, morsel, this.operators, this.memory, this.functions);
  }

  private *ownShare(sink: MorselSink): Work {
    for (let morsel = claimMorsel(this.counters); morsel !== undefined; morsel = claimMorsel(this.counters)) {
      yield* consumeMorsel(this.batchesOf(morsel), morsel, sink);
      yield* this.receive(false);
      this.progress((morsel + 1) / this.job.morsels.length);
    }
    this.progress(1);
  }

  private *inOrder(): Stream<Batch> {
    const { job, waiting } = this;
    for (let turn = 0; turn < job.morsels.length; ) {
      if (!waiting.has(turn)) yield* this.receive(false);
      const done = waiting.get(turn);
      const own = done ? turn : claimMorsel(this.counters);
      if (own === undefined) {
        yield* this.receive(true);
      } else if (own > turn) {
        this.keep(own, yield* this.doAhead(own));
      } else {
        if (done instanceof Error) throw done;
        waiting.delete(turn);
        yield* done ? batchesOf(done, job.batchSize) : this.batchesOf(turn);
        if (done) this.memory.release(bytesOfChunk(done));
        this.allowFrom(++turn);
        this.progress(turn / job.morsels.length);
      }
    }
  }

  private keep(morsel: number, done: Chunk | Error): void {
    if (!(done instanceof Error)) this.memory.reserve(bytesOfChunk(done));
    this.waiting.set(morsel, done);
  }

  private *doAhead(morsel: number): Work<Chunk | Error> {
    const held = this.memory.child('a scan');
    try {
      return yield* collect(this.batchesOf(morsel), held);
    } catch (error) {
      return error as Error;
    } finally {
      held.close();
    }
  }

  /** Takes in the helpers' replies, first waiting for one if asked to, and counts the memory that they hold. */
  private *receive(wait: boolean): Work {
    if (wait) yield* waitFor(Promise.race(this.working.map((thread) => thread.activity())));
    for (const thread of this.working) {
      for (let sent = thread.poll(); sent; sent = this.working.includes(thread) ? thread.poll() : undefined) {
        const reply = withDictionaries(sent, this.job.dictionaries);
        if (reply.kind === 'rows') {
          this.keep(reply.morsel, reply.chunk);
          continue;
        }
        this.working = this.working.filter((other) => other !== thread);
        if (reply.kind === 'end') this.partials.push(reply.partials);
        else if (this.sink || reply.morsel < 0) throw new SkepError(reply.error.code, reply.error.message, reply.error);
        else this.waiting.set(reply.morsel, new SkepError(reply.error.code, reply.error.message, reply.error));
      }
    }
    const bytes = this.helpers.reduce(
      (sum, _thread, helper) => sum + 1024 * Atomics.load(this.counters, memorySlot(helper)),
      0,
    );
    if (bytes > this.helperBytes) this.memory.reserve(bytes - this.helperBytes);
    this.helperBytes = Math.max(bytes, this.helperBytes);
  }
}
