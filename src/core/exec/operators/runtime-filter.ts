import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { FilterTarget } from '../../physical/pipeline.js';
import type { Column } from '../../plan/expr.js';
import type { Batch } from '../../vector/batch.js';
import { flatten } from '../../vector/builder.js';
import { Hasher } from '../../vector/hash.js';
import { bitmapOf, type KeyBitmap, selectMembers } from '../../vector/key-bitmap.js';
import { rowLoop } from '../../vector/loops.js';
import type { Selection } from '../../vector/selection.js';
import { nonNullRows, slotsFor } from '../../vector/selection.js';
import type { IntegralVector, NumericArray, Vector } from '../../vector/vector.js';
import type { NumberRange } from '../../vector/zone-map.js';
import { rangeOfVector } from '../../vector/zone-map.js';
import { ExprNodeEvaluator } from '../evaluators/evaluator.js';
import type { ExtraTerm } from '../evaluators/factory.js';
import { ExprNodeColumnEvaluator } from '../evaluators/simple.js';
import { Term } from '../evaluators/term-order.js';

/** A bitmap of this many bits takes 8 MB. */
const MAX_BITS = 2 ** 26;
const MIN_BITS = 2 ** 18;
const BITS_PER_KEY = 256;
/** A filter that keeps more than this share of a batch skips the next few. */
const USELESS = 0.8;
const SKIPPED_BATCHES = 15;

/**
 * The whole-number keys that a join's build side holds, for the scans of its probe side. The bitmap holds the keys,
 * exactly where they are small, or the hashes of wide ones. So it may let a few more rows through.
 */
export interface RuntimeFilter {
  readonly range: NumberRange;
  readonly bitmap: KeyBitmap;
  readonly isHashed: boolean;
}

export interface AppliedFilter {
  readonly filter: RuntimeFilter;
  readonly column: Column;
}

/** Those of the filters that their joins have published. */
export function appliedFilters(
  targets: readonly FilterTarget[],
  published: ReadonlyMap<number, RuntimeFilter>,
): AppliedFilter[] {
  return targets.flatMap(({ filter: id, column }) => {
    const filter = published.get(id);
    return filter ? [{ filter, column }] : [];
  });
}

const lowWords = rowLoop(
  'map',
  ['row', 'whole', 'int'],
  (row: number, words: Int32Array, width: number) => words[row * width],
);

/** No key of the probe side is larger in magnitude than `probeBound`. */
export function runtimeFilterOf(
  keys: IntegralVector,
  rows: Selection,
  probeBound: number,
  memory: Allocator,
): RuntimeFilter {
  const isHashed = keys.kind === 'wide';
  const wanted = Math.min(
    MAX_BITS,
    isHashed ? MAX_BITS : probeBound + 1,
    Math.max(MIN_BITS, rows.length * BITS_PER_KEY),
  );
  const values =
    keys.kind === 'numeric'
      ? keys.values
      : new Hasher(memory).hash([keys], rows, memory.newArray(Int32Array, slotsFor(rows)));
  const bitmap = bitmapOf(values, rows, wanted, memory);
  return { range: isHashed ? rangeOfVector(keys, rows) : bitmap.range, bitmap, isHashed };
}

class RuntimeFilterEvaluator extends ExprNodeEvaluator {
  private skipBatches = 0;
  private readonly hasher: Hasher;
  private readonly places: Scratch<Int32Array>;

  constructor(
    private readonly filter: RuntimeFilter,
    private readonly keys: ExprNodeColumnEvaluator,
    memory: Allocator,
  ) {
    super(memory);
    this.hasher = new Hasher(memory);
    this.places = new Scratch(Int32Array, memory);
  }

  evaluate(): Vector {
    throw new Error('A runtime filter only selects');
  }

  override select(batch: Batch, rows: Selection): Selection {
    if (this.skipBatches-- > 0) return rows;
    const keys = flatten(this.keys.evaluate(batch, rows), batch.size) as IntegralVector;
    const out = this.selected.take(rows.length);
    const members = selectMembers(this.filter.bitmap, this.placesOf(keys, rows), rows, out);
    if (members.length > rows.length * USELESS && rows.length >= 32) this.skipBatches = SKIPPED_BATCHES;
    return nonNullRows(keys.nulls, members, out);
  }

  private placesOf(keys: IntegralVector, rows: Selection): NumericArray {
    if (keys.kind === 'numeric' && !this.filter.isHashed) return keys.values;
    const places = this.places.take(slotsFor(rows));
    if (keys.kind === 'wide' && !this.filter.isHashed) lowWords(rows, places, null, keys.words, keys.width);
    else this.hasher.hash([keys], rows, places);
    return places;
  }
}

/** The filters as terms of a scan's own filter, where they are ordered along with the query's. */
export function runtimeTerms(
  filters: readonly AppliedFilter[],
  layout: readonly Column[],
  memory: Allocator,
): ExtraTerm[] {
  return filters.map(({ filter, column }) => {
    const keys = new ExprNodeColumnEvaluator(layout.findIndex(({ id }) => id === column.id));
    const term = new Term(`${column.name} is among a join's keys`, filter.isHashed ? 5 : 1.5);
    return { term, evaluator: new RuntimeFilterEvaluator(filter, keys, memory) };
  });
}
