import type { Bindings } from '../../catalog/bindings.js';
import type { ColumnStatistics, TableStatistics } from '../../catalog/table-provider.js';
import { SAMPLE_SIZE } from '../../catalog/table-provider.js';
import { cached } from '../../common/collections.js';
import { ExprNodeEvaluatorFactory } from '../../exec/evaluators/factory.js';
import type { FunctionRegistry } from '../../functions/registry.js';
import { Allocator } from '../../memory/allocator.js';
import { type ExprNodeDesc, isCall, readsOnly } from '../../plan/expr.js';
import type { Plan, TableScanDesc } from '../../plan/plan.js';
import { outputIds } from '../../plan/traverse.js';
import { batchOf } from '../../vector/batch.js';
import { markRows, type Selection } from '../../vector/selection.js';
import type { Vector } from '../../vector/vector.js';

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
  readonly size: number;
  /** Whether the sample is the whole table. */
  readonly isComplete: boolean;
  private readonly passes = new Map<string, Mask>();

  private constructor(
    readonly scan: TableScanDesc,
    private readonly statistics: TableStatistics,
    private readonly functions: FunctionRegistry,
  ) {
    this.size = Math.min(SAMPLE_SIZE, scan.table.rowCount);
    this.isComplete = this.size === scan.table.rowCount;
  }

  static of(plan: Plan, bindings: Bindings): Sample | undefined {
    if (plan.kind !== 'scan' || plan.table.rowCount === 0) return undefined;
    const { statistics } = bindings.providerOf(plan.table);
    return statistics && new Sample(plan, statistics, bindings.functions);
  }

  canTry(term: ExprNodeDesc): boolean {
    return term.deterministic && readsOnly(term, outputIds(this.scan));
  }

  /** On how many rows all the terms are TRUE. */
  count(terms: readonly ExprNodeDesc[]): number {
    const masks = terms.filter((term) => this.nullTested(term)?.nullCount !== 0).map((term) => this.maskOf(term));
    return masks.length === 0 ? this.size : countCommon(masks);
  }

  /** Whether the column is kept as a dictionary, which makes most tests of it a lookup. */
  isDictionary(id: number): boolean {
    const position = this.positionOf(id);
    return position !== undefined && this.statistics(position).isDictionary;
  }

  private positionOf(id: number): number {
    return this.scan.positions[this.scan.columns.findIndex((column) => column.id === id)];
  }

  /** The column's statistics, if the term is `column IS NOT NULL`. */
  private nullTested(term: ExprNodeDesc): ColumnStatistics | undefined {
    const tested = isCall(term, 'is not null') ? term.args[0] : undefined;
    return tested?.kind === 'column' ? this.statistics(this.positionOf(tested.id)) : undefined;
  }

  private maskOf(term: ExprNodeDesc): Mask {
    const column = this.nullTested(term)?.sample;
    if (column) return cached(notNullMasks, column, () => this.evaluate(term));
    return cached(this.passes, term.key, () => this.evaluate(term));
  }

  private evaluate(term: ExprNodeDesc): Mask {
    const layout = this.scan.columns.filter((column) => term.columns.includes(column.id));
    const batch = batchOf(
      layout.map(({ id }) => this.statistics(this.positionOf(id)).sample),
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
