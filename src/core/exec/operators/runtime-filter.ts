import type { Allocator } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import { overlaps } from '../../plan/intervals.js';
import type { Batch } from '../../vector/batch.js';
import { NO_OUTPUT, rowLoop } from '../../vector/loops.js';
import { narrowed, nonNullRows, type Selection } from '../../vector/selection.js';
import type { Vector } from '../../vector/vector.js';
import { type NumberRange, rangeOf, type ZoneMap } from '../../vector/zone-map.js';
import { ExprNodeEvaluator } from '../evaluators/evaluator.js';
import type { ExtraTerm } from '../evaluators/factory.js';
import { Term } from '../evaluators/term-order.js';

/** A bitmap of this many bits takes 8 MB. */
const MAX_BITS = 2 ** 26;
const MIN_BITS = 2 ** 16;
const BITS_PER_KEY = 256;
/** A filter that keeps more than this share of a batch sits out the next few. */
const USELESS = 0.8;
const BATCHES_SAT_OUT = 15;

const selectMembers = rowLoop(
  'select',
  ['slot', 'whole', 'int'],
  (key: number, bits: Int32Array, wordMask: number) => (bits[(key >> 5) & wordMask] >> key) & 1,
);

const setMembers = rowLoop('none', ['slot', 'whole'], (key: number, bits: Int32Array) => {
  bits[(key >> 5) & (bits.length - 1)] |= 1 << key;
});

/**
 * The whole-number keys that a join's build side holds, sent to the scans of its probe side. Until then it passes all.
 * The bitmap is indexed by a key's low bits: it is exact where the keys are small, and otherwise lets a few more through.
 */
export class RuntimeFilter {
  range: NumberRange | undefined;
  bits: Int32Array | undefined;

  /** No key of the probe side is larger in magnitude than `probeBound`. */
  constructor(private readonly probeBound: number) {}

  publish(keys: Vector, rows: Selection, memory: Allocator): void {
    if (keys.kind !== 'numeric') return;
    this.range = rangeOf(keys.values, rows);
    const wanted = Math.min(MAX_BITS, this.probeBound + 1, Math.max(MIN_BITS, rows.length * BITS_PER_KEY));
    this.bits = memory.allocate(Int32Array, 2 ** Math.ceil(Math.log2(Math.ceil(wanted / 32))));
    setMembers(rows, NO_OUTPUT, keys.values, this.bits);
  }

  canMatch(summary: ZoneMap | undefined): boolean {
    return this.range === undefined || overlaps(summary?.range, this.range);
  }
}

/** A filter on its way down the plan, with the column that it applies to at this level. */
export interface PendingFilter {
  readonly filter: RuntimeFilter;
  readonly column: Column;
}

class RuntimeFilterEvaluator extends ExprNodeEvaluator {
  private skipBatches = 0;

  constructor(
    private readonly filter: RuntimeFilter,
    private readonly position: number,
  ) {
    super();
  }

  evaluate(): Vector {
    throw new Error('A runtime filter only selects');
  }

  override select(batch: Batch, rows: Selection): Selection {
    const { bits } = this.filter;
    const keys = batch.columns[this.position];
    if (!bits || keys.kind !== 'numeric' || this.skipBatches-- > 0) return rows;
    const out = this.selected.take(rows.length);
    const count = selectMembers(rows, out, keys.values, bits, bits.length - 1);
    if (count > rows.length * USELESS && rows.length >= 32) this.skipBatches = BATCHES_SAT_OUT;
    return nonNullRows(keys.nulls, narrowed(rows, out, count), out);
  }
}

/** The filters as terms of a scan's own filter, where they are ordered along with the query's. */
export function runtimeTerms(filters: readonly PendingFilter[], layout: readonly Column[]): ExtraTerm[] {
  return filters.map(({ filter, column }) => ({
    term: new Term(`${column.name} is among a join's keys`, 1.5),
    evaluator: new RuntimeFilterEvaluator(
      filter,
      layout.findIndex(({ id }) => id === column.id),
    ),
  }));
}
