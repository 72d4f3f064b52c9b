import { Allocator, type ArrayClass, type TypedArray } from '../../memory/allocator.js';

/**
 * The shared memory in which a shuffle's rows wait. A collector feels no pressure from shared buffers, so one is kept
 * and used again, and not left as garbage by each query. It starts with two counters.
 */
export type ExchangeBuffer = Int32Array;

/** How many threads may touch the buffer. A helper can still be in a batch after its query has ended. */
const USERS = 0;
/** The start of the free space, in units. */
const NEXT_UNIT = 1;
const UNIT = 64;

/** Pages that are never touched cost nothing, so a buffer is at least this large, and two to four times the estimate. */
const MIN_BYTES = 2 ** 28;
const MAX_BYTES = 2 ** 32 - UNIT;
const KEPT_MILLISECONDS = 20_000;

/** The last buffer. The timer keeps it from the collector for a while after each use. */
let kept: { buffer: WeakRef<ExchangeBuffer>; touchedBytes: number; timer: ReturnType<typeof setTimeout> } | undefined;

function newBuffer(bytes: number): ExchangeBuffer | undefined {
  try {
    return new Int32Array(new SharedArrayBuffer(Math.min(MAX_BYTES, 2 ** Math.ceil(Math.log2(bytes)))));
  } catch {
    return undefined;
  }
}

/** An empty buffer for about so many bytes, which the caller has entered; or undefined if the system refuses one. */
export function takeExchange(bytes: number): ExchangeBuffer | undefined {
  const used = kept?.buffer.deref();
  const fits = used && used.byteLength >= Math.min(MAX_BYTES, bytes) && Atomics.load(used, USERS) === 0;
  const buffer = fits ? used : newBuffer(Math.max(MIN_BYTES, 2 * bytes));
  if (!buffer) return undefined;
  enterExchange(buffer);
  Atomics.store(buffer, NEXT_UNIT, 1);
  return buffer;
}

export function enterExchange(buffer: ExchangeBuffer): void {
  Atomics.add(buffer, USERS, 1);
}

export function leaveExchange(buffer: ExchangeBuffer): void {
  Atomics.sub(buffer, USERS, 1);
}

/** Helpers hold on to each shared buffer that they have seen, so the pool is told of one that is no longer kept. */
export function returnExchange(buffer: ExchangeBuffer, pool: { forget(bytes: number): void }): void {
  const bytes = UNIT * Atomics.load(buffer, NEXT_UNIT);
  leaveExchange(buffer);
  const isKept = kept?.buffer.deref() === buffer;
  if (!isKept) pool.forget(kept?.touchedBytes ?? 0);
  const touchedBytes = Math.max(bytes, isKept ? (kept?.touchedBytes ?? 0) : 0);
  clearTimeout(kept?.timer);
  const timer = setTimeout(() => pool.forget(Math.min(touchedBytes, buffer.byteLength)), KEPT_MILLISECONDS);
  kept = { buffer: new WeakRef(buffer), touchedBytes, timer: timer.unref() };
}

/** Allocates in the exchange buffer. Once that is full it gives plain arrays, which messages then copy. */
export class ExchangeMemory extends Allocator {
  constructor(
    private readonly buffer: ExchangeBuffer,
    parent: Allocator,
  ) {
    super('a shuffle', parent);
  }

  override allocate<Values extends TypedArray>(arrayClass: ArrayClass<Values>, length: number): Values {
    const bytes = length * arrayClass.BYTES_PER_ELEMENT;
    const offset = UNIT * Atomics.add(this.buffer, NEXT_UNIT, Math.ceil(bytes / UNIT));
    // The counter goes on past the end, and could wrap round.
    if (offset + bytes > this.buffer.byteLength || offset <= 0) return super.allocate(arrayClass, length);
    this.reserve(bytes);
    // Clearing shared memory is quickest in the widest steps.
    new Float64Array(this.buffer.buffer, offset, Math.ceil(bytes / 8)).fill(0);
    return new arrayClass(this.buffer.buffer as ArrayBuffer, offset, length);
  }
}
