import type { Work } from '../../../core/common/work.js';

// A byte range of text does not know where its first row begins, nor on which line, and rows that a split has given
// cannot be taken back. So each split parses from a guess, waits for its predecessor's end, parses again if it must,
// publishes its own end, and only then gives its rows.

const [PENDING, PUBLISHED, ABANDONED] = [0, 1, 2];
const MAX_WAIT_MILLISECONDS = 1;

/** A reader's state between two rows, such as its offset and line number. */
export type ChainState<Key extends string> = Readonly<Record<Key, number>>;

/** Plain data in shared memory, good for one scan: the state at the start of each split. */
export interface SplitChain<Key extends string> {
  readonly keys: readonly Key[];
  readonly statuses: Int32Array;
  readonly states: Float64Array;
}

export function newSplitChain<Key extends string>(splits: number, first: ChainState<Key>): SplitChain<Key> {
  const keys = Object.keys(first) as Key[];
  const shared = (bytesPerSplit: number) => new SharedArrayBuffer((splits + 1) * bytesPerSplit);
  const statuses = new Int32Array(shared(Int32Array.BYTES_PER_ELEMENT));
  const states = new Float64Array(shared(keys.length * Float64Array.BYTES_PER_ELEMENT));
  const chain = { keys, statuses, states };
  publishEnd(chain, -1, first);
  return chain;
}

/** The state at the start of the split, if its predecessor has published it yet. */
export function knownStart<Key extends string>(chain: SplitChain<Key>, split: number): ChainState<Key> | undefined {
  const { keys, statuses, states } = chain;
  if (Atomics.load(statuses, split) !== PUBLISHED) return undefined;
  return Object.fromEntries(keys.map((key, k) => [key, states[split * keys.length + k]])) as ChainState<Key>;
}

/** Undefined if an earlier split failed or was closed. The scan ends there, so this split must give nothing. */
export function* awaitStart<Key extends string>(
  chain: SplitChain<Key>,
  split: number,
): Work<ChainState<Key> | undefined> {
  while (Atomics.wait(chain.statuses, split, PENDING, MAX_WAIT_MILLISECONDS) === 'timed-out') yield;
  return knownStart(chain, split);
}

export function publishEnd<Key extends string>(chain: SplitChain<Key>, split: number, end: ChainState<Key>): void {
  const { keys, states } = chain;
  for (const [k, key] of keys.entries()) states[(split + 1) * keys.length + k] = end[key];
  settle(chain, split + 1, PUBLISHED);
}

/** For a `finally` around the whole split. Unless its end was published, its successor stops waiting and gives nothing. */
export function releaseSuccessor(chain: SplitChain<string>, split: number): void {
  settle(chain, split + 1, ABANDONED);
}

function settle({ statuses }: SplitChain<string>, split: number, status: number): void {
  Atomics.compareExchange(statuses, split, PENDING, status);
  Atomics.notify(statuses, split);
}
