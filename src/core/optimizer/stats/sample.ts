import { type ColumnStatistics, SAMPLE_SIZE } from '../../catalog/table-provider.js';
import { cached } from '../../common/collections.js';
import { ExprNodeEvaluatorFactory } from '../../exec/evaluators/factory.js';
import type { FunctionRegistry } from '../../functions/registry.js';
import { Allocator } from '../../memory/allocator.js';
import { type ExprNodeDesc, isCall } from '../../plan/expr.js';
import type { TableScanDesc } from '../../plan/plan.js';
import { batchOf } from '../../vector/batch.js';
import { markRows, type Selection } from '../../vector/selection.js';
import type { Vector } from '../../vector/vector.js';
import { countBySummary } from './histogram.js';

/** A byte for each row, 1 or 0, read four at a time. */
type Mask = Int32Array;

function maskOfRows(rows: Selection, size: number): Mask {
  const mask = new Int32Array(Math.ceil(size / 4));
  markRows(new Uint8Array(mask.buffer), rows, 1);
  return mask;
}

function countCommon(masks: readonly Mask[]): number {
  let count = 0;
  for (let word = 0; word < masks[0].length; word++) {
    let common = masks[0][word];
    for (let index = 1; index < masks.length; index++) common &= masks[index][word];
    // The product's top byte is the sum of the four.
    count += Math.imul(common, 0x01010101) >>> 24;
  }
  return count;
}

/** For each sampled column, where it is not NULL. Every join asks that of its keys. */
const notNullMasks = new WeakMap<Vector, Mask>();

/** A table's sample, on which predicates are simply tried. That answers for LIKE and for any function. */
export class Sample {
  /** Known once a term has been found that can be tried. */
  size = 0;
  private readonly passes = new Map<string, Mask>();

  constructor(
    readonly scan: TableScanDesc,
    private readonly statistics: (id: number) => ColumnStatistics,
    private readonly functions: FunctionRegistry,
  ) {}

  /** Whether the sample is the whole table. */
  get isComplete(): boolean {
    return this.size >= this.scan.table.rowCount;
  }

  /** A test for NULLs where there are none is not worth gathering a sample. */
  canTry(term: ExprNodeDesc): boolean {
    if (!term.deterministic || term.columns.length === 0 || this.nullTested(term)?.nullCount === 0) return false;
    return term.columns.every((id) => {
      const { sample, sampleSize = Math.min(SAMPLE_SIZE, this.scan.table.rowCount) } = this.statistics(id);
      if (sample) this.size = sampleSize;
      return sample !== undefined && this.size > 0;
    });
  }

  /** On how many rows all the terms are TRUE. */
  count(terms: readonly ExprNodeDesc[]): number {
    const [first] = terms;
    const sample = terms.length === 1 && first.columns.length === 1 && this.statistics(first.columns[0]).sample;
    const summarized = sample ? countBySummary(first, sample, this.size) : undefined;
    return summarized ?? countCommon(terms.map((term) => this.maskOf(term)));
  }

  /** The column's statistics, if the term is `column IS NOT NULL`. */
  private nullTested(term: ExprNodeDesc): ColumnStatistics | undefined {
    const tested = isCall(term, 'is not null') ? term.args[0] : undefined;
    return tested?.kind === 'column' ? this.statistics(tested.id) : undefined;
  }

  private maskOf(term: ExprNodeDesc): Mask {
    const column = this.nullTested(term)?.sample;
    if (column) return cached(notNullMasks, column, () => this.evaluate(term));
    return cached(this.passes, term.key, () => this.evaluate(term));
  }

  private evaluate(term: ExprNodeDesc): Mask {
    const layout = this.scan.columns.filter((column) => term.columns.includes(column.id));
    const batch = batchOf(
      layout.map(({ id }) => this.statistics(id).sample as Vector),
      this.size,
    );
    const context = {
      functions: this.functions,
      memory: new Allocator(),
      batchSize: this.size,
      predicateOrder: 'written',
    } as const;
    const evaluator = new ExprNodeEvaluatorFactory(layout, [], context).get(term);
    return maskOfRows(evaluator.select(batch, batch.rows, new Map()), this.size);
  }
}
