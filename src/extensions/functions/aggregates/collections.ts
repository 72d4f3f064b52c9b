import { SkepError } from '../../../core/common/errors.js';
import { LIMITS } from '../../../core/common/limits.js';
import { unary } from '../../../core/functions/aggregates/basic.js';
import {
  checkCollected,
  type Fold,
  FoldAccumulator,
  folding,
  type Heap,
  listing,
  reduction,
} from '../../../core/functions/aggregates/fold.js';
import type { AggregateFunction, AggregateOverload, Argument, Bag } from '../../../core/functions/definition.js';
import { Scratch } from '../../../core/memory/allocator.js';
import { arrayOf, BIGINT, VARCHAR } from '../../../core/types/sql-type.js';
import { type Value, valueBytes, valueKey } from '../../../core/types/value.js';
import { Hasher } from '../../../core/vector/hash.js';
import type { Selection } from '../../../core/vector/selection.js';
import { slotsFor } from '../../../core/vector/selection.js';
import { DistinctSketch, SKETCH_REGISTERS } from '../../../core/vector/sketch.js';
import { type FlatVector, numericVector, valueAt } from '../../../core/vector/vector.js';

const COPY = listing((values) => values.slice());

/** The text so far. The separator that came with its first row is only used if other text is put before it. */
interface Joined {
  readonly separator: string;
  readonly text: string;
}

const JOIN = reduction<Joined>(
  (args, row) => ({
    separator: args.length > 1 ? (valueAt(args[1], row) as string) : ',',
    text: valueAt(args[0], row) as string,
  }),
  (earlier, later) => {
    if (earlier.text.length + later.separator.length + later.text.length > LIMITS.valueBytes) {
      throw new SkepError('LIMIT', `A text value cannot be longer than ${LIMITS.valueBytes} bytes.`);
    }
    return { separator: earlier.separator, text: earlier.text + later.separator + later.text };
  },
  ({ text }) => text,
  ({ text }) => valueBytes(text),
);

function joining(args: readonly Argument[]): AggregateOverload | undefined {
  if (args.length < 1 || args.length > 2) return undefined;
  return folding({ args: args.map(() => VARCHAR), returns: VARCHAR, orderMatters: true, collects: 'all' }, JOIN);
}

interface Tally {
  readonly value: Value;
  count: number;
}

/** By a key that equal values share, in the order of first appearance. */
type Tallies = Map<unknown, Tally>;

const MAP_BYTES = 200;
const TALLY_BYTES = 64;
/** A Map throws at 2^24 entries. */
const MAX_TALLIES = 16_000_000;

function addTally(state: Tallies | undefined, value: Value, count: number, heap: Heap): Tallies {
  if (!state) heap.bytes += MAP_BYTES;
  const tallies: Tallies = state ?? new Map();
  const key = typeof value === 'object' ? valueKey(value) : value;
  const tally = tallies.get(key);
  if (tally) {
    tally.count += count;
  } else {
    checkCollected(tallies.set(key, { value, count }).size, MAX_TALLIES);
    heap.bytes += TALLY_BYTES + valueBytes(value);
  }
  return tallies;
}

function tallying(finish: (tallies: Tally[]) => Value): Fold<Tallies> {
  return {
    add: (state, args, row, heap) => addTally(state, valueAt(args[0], row), 1, heap),
    merge(state, later, heap) {
      let merged = state;
      for (const { value, count } of later.values()) merged = addTally(merged, value, count, heap);
      return merged ?? new Map();
    },
    finish: (tallies) => finish([...tallies.values()]),
  };
}

const MODE = tallying((tallies) => tallies.reduce((best, tally) => (tally.count > best.count ? tally : best)).value);
const SET = tallying((tallies) => tallies.map((tally) => tally.value));

/** A small group lists its hashes, as a sketch for each of millions of groups would not fit in memory. */
type Hashes = number[] | DistinctSketch;

const LISTED_HASHES = 64;
const HASH_BYTES = 16;

function sketchOf(state: Hashes | undefined, heap: Heap): DistinctSketch {
  if (state instanceof DistinctSketch) return state;
  const sketch = new DistinctSketch();
  heap.bytes += SKETCH_REGISTERS;
  for (const hash of state ?? []) sketch.addHash(hash);
  return sketch;
}

function addHash(state: Hashes | undefined, hash: number, heap: Heap): Hashes {
  if (state instanceof DistinctSketch) {
    state.addHash(hash);
    return state;
  }
  const hashes = state ?? [];
  if (hashes.includes(hash)) return hashes;
  heap.bytes += HASH_BYTES;
  return hashes.push(hash) > LISTED_HASHES ? sketchOf(hashes, heap) : hashes;
}

/** Its argument is the hashes of the values. */
const ESTIMATE: Fold<Hashes> = {
  add: (state, args, row, heap) => addHash(state, valueAt(args[0], row) as number, heap),
  merge(state, later, heap) {
    if (Array.isArray(later)) return later.reduce<Hashes>((merged, hash) => addHash(merged, hash, heap), state ?? []);
    const sketch = sketchOf(state, heap);
    sketch.merge(later);
    return sketch;
  },
  finish: (state) => (Array.isArray(state) ? state.length : state.estimate()),
};

class DistinctEstimates extends FoldAccumulator<Hashes> {
  private readonly hasher = new Hasher();
  private readonly hashes = new Scratch(Int32Array);

  override update([vector]: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    super.update(
      [numericVector(BIGINT, this.hasher.hash([vector], rows, this.hashes.take(slotsFor(rows))), null, 2 ** 31)],
      rows,
      groups,
    );
  }
}

function estimating({ type }: Argument): AggregateOverload {
  const traits = { args: [type], returns: BIGINT, empty: 0, ofBag: (bag: Bag) => bag.distinctCount };
  return { ...traits, create: (memory) => new DistinctEstimates(traits, ESTIMATE, memory) };
}

const LETTERS = "FROM (VALUES ('a'), ('b'), (NULL), ('b')) t(x)";

export const COLLECTING_AGGREGATES: readonly AggregateFunction[] = [
  {
    name: 'array_agg',
    aliases: ['list'],
    usage: 'array_agg(value)',
    description: 'The values as an array, NULLs included.',
    example: ['array_agg(x) FROM (VALUES (1), (NULL)) t(x)', '[1, NULL]'],
    resolve: unary(({ type }) =>
      folding({ args: [type], returns: arrayOf(type), handlesNulls: true, orderMatters: true, collects: 'all' }, COPY),
    ),
  },
  {
    name: 'collect_list',
    usage: 'collect_list(value)',
    description: 'The values that are not NULL as an array, which is empty if there are none.',
    example: ['collect_list(x) FROM (VALUES (1), (NULL), (1)) t(x)', '[1, 1]'],
    resolve: unary(({ type }) =>
      folding({ args: [type], returns: arrayOf(type), empty: [], orderMatters: true, collects: 'all' }, COPY),
    ),
  },
  {
    name: 'collect_set',
    usage: 'collect_set(value)',
    description: 'The distinct values that are not NULL as an array, which is empty if there are none.',
    example: ['collect_set(x) FROM (VALUES (1), (NULL), (1)) t(x)', '[1]'],
    resolve: unary(({ type }) =>
      folding({ args: [type], returns: arrayOf(type), empty: [], orderMatters: true, collects: 'distinct' }, SET),
    ),
  },
  {
    name: 'string_agg',
    aliases: ['group_concat', 'listagg'],
    usage: 'string_agg(text[, separator])',
    description: 'The values joined by the separator, which is a comma by default.',
    example: [`string_agg(x, '-') ${LETTERS}`, 'a-b-b'],
    resolve: joining,
  },
  {
    name: 'mode',
    usage: 'mode(value)',
    description: 'The most frequent value; of several, the one that comes first.',
    example: [`mode(x) ${LETTERS}`, 'b'],
    resolve: unary(({ type }) =>
      folding({ args: [type], returns: type, orderMatters: true, ofBag: (bag) => bag.mostFrequent() }, MODE),
    ),
  },
  {
    name: 'approx_count_distinct',
    aliases: ['approx_distinct'],
    usage: 'approx_count_distinct(value)',
    description: 'An estimate of the number of distinct values, with a standard error of 1.6%.',
    example: [`approx_count_distinct(x) ${LETTERS}`, '2'],
    resolve: unary(estimating),
  },
];
