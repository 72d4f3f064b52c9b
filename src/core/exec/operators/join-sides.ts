import { Scratch } from '../../memory/allocator.js';
import { type Column, type ExprNodeDesc, isConstant } from '../../plan/expr.js';
import { type Batch, batchOf, type Failures } from '../../vector/batch.js';
import { flatten } from '../../vector/builder.js';
import { gather, VectorScratch } from '../../vector/gather.js';
import { rowLoop } from '../../vector/loops.js';
import { NO_ROWS, nonNullRows, rowsExcept, type Selection } from '../../vector/selection.js';
import { constantVector, isNullAt, relabel, type Vector } from '../../vector/vector.js';
import type { ExprNodeEvaluator } from '../evaluators/evaluator.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { HashKey } from './join-spec.js';
import type { Pairs } from './join-table.js';

/** Computes one side's keys, and finds the rows that a hash table cannot answer for. */
export class KeyEvaluator {
  private readonly evaluators: readonly ExprNodeEvaluator[];
  private readonly failures: Failures = new Map();
  private readonly hashable = new Scratch(Int32Array);

  constructor(
    private readonly keys: readonly HashKey[],
    side: 'probe' | 'build',
    layout: readonly Column[],
    context: OperatorContext,
  ) {
    const exprs = keys.map((key) => key[side]);
    const factory = new ExprNodeEvaluatorFactory(layout, exprs, context);
    this.evaluators = exprs.map((expr) => factory.get(expr));
  }

  /**
   * A row is loose if its key fails, or is NULL under IN. A loose row meets every row of the other side under the whole
   * condition, just as it would in a nested loop, so using a key neither adds an error nor hides one.
   */
  evaluate(batch: Batch): { vectors: Vector[]; loose: Selection } {
    const { keys, failures } = this;
    const vectors = this.evaluators.map((evaluator) => evaluator.evaluate(batch, batch.rows, failures));
    if (keys.length === 0) return { vectors, loose: batch.rows };
    const unsure = vectors.filter(
      (vector, index) => keys[index].onNull === 'unknown' && (vector.nulls || isNullAt(vector, 0)),
    );
    if (failures.size === 0 && unsure.length === 0) return { vectors, loose: NO_ROWS };
    const loose = batch.rows.filter((row) => failures.has(row) || unsure.some((vector) => isNullAt(vector, row)));
    failures.clear();
    return { vectors, loose };
  }

  /** The rows that are neither loose nor unable to match. */
  hashableRows(vectors: readonly Vector[], { rows, size }: Omit<Batch, 'columns'>, loose: Selection): Selection {
    if (loose.length === rows.length) return NO_ROWS;
    let hashable = loose.length > 0 ? rowsExcept(rows, loose, size) : rows;
    for (const [index, vector] of vectors.entries()) {
      const { nulls } = flatten(vector, size);
      if (nulls && this.keys[index].onNull === 'drop')
        hashable = nonNullRows(nulls, hashable, this.hashable.take(rows.length));
    }
    return hashable;
  }
}

const eitherMask = rowLoop('map', ['slot', 'slot'], (left: number, right: number) => left | right);

/** Gathers chosen columns of both sides for pairs of rows. Nothing is gathered before it is needed. */
export class PairColumns {
  private readonly sources: readonly { column: Column; probe: number; build: number; scratch: VectorScratch }[];

  constructor(columns: readonly Column[], probeLayout: readonly Column[], buildLayout: readonly Column[]) {
    const positionsIn = (layout: readonly Column[]): Map<number, number> =>
      new Map(layout.map(({ id }, index) => [id, index]));
    const [probe, build] = [positionsIn(probeLayout), positionsIn(buildLayout)];
    this.sources = columns.map((column) => ({
      column,
      probe: probe.get(column.id) ?? -1,
      build: build.get(column.id) ?? -1,
      scratch: new VectorScratch(),
    }));
  }

  /** A side that is not given is all NULL, as are the build columns of the rows marked `unmatched`. */
  gather(
    pairs: Pairs,
    probeColumns?: readonly Vector[],
    buildColumns?: readonly Vector[],
    unmatched?: Uint8Array,
  ): Batch {
    const { size, rows, probeRows, buildRows } = pairs;
    const columns = this.sources.map(({ column, probe, build, scratch }) => {
      const source = probe >= 0 ? probeColumns?.[probe] : buildColumns?.[build];
      if (!source) return constantVector(column.type, null);
      if (probe >= 0) return probeRows ? gather(source, probeRows, rows, scratch) : source;
      const gathered = gather(source, buildRows, rows, scratch);
      if (!unmatched) return gathered;
      const flat = flatten(gathered, size);
      if (!flat.nulls) return relabel(flat, flat.type, unmatched);
      const nulls = scratch.nulls.take(size);
      eitherMask(rows, nulls, unmatched, flat.nulls);
      return relabel(flat, flat.type, nulls);
    });
    return batchOf(columns, size, rows);
  }
}

/** Tests pairs of rows against a condition and, in a mark join, computes the test for those that meet it. */
export class PairTest {
  private readonly columns: PairColumns;
  private readonly select: (batch: Batch) => Selection;
  private readonly computeTest: (batch: Batch, rows: Selection) => Vector[];
  readonly isTrivial: boolean;

  constructor(
    condition: ExprNodeDesc,
    test: ExprNodeDesc,
    probeLayout: readonly Column[],
    buildLayout: readonly Column[],
    context: OperatorContext,
  ) {
    const read = new Set([...condition.columns, ...test.columns]);
    const layout = [...probeLayout, ...buildLayout].filter((column) => read.has(column.id));
    const factory = new ExprNodeEvaluatorFactory(layout, [condition, test], context);
    this.columns = new PairColumns(layout, probeLayout, buildLayout);
    this.select = factory.predicate(condition);
    this.computeTest = factory.values([test]);
    this.isTrivial = isConstant(condition, true) && isConstant(test, true);
  }

  apply(
    pairs: Pairs,
    probeColumns: readonly Vector[],
    buildColumns: readonly Vector[],
  ): { rows: Selection; test?: Vector } {
    if (this.isTrivial) return pairs;
    const batch = this.columns.gather(pairs, probeColumns, buildColumns);
    const rows = this.select(batch);
    return { rows, test: rows.length > 0 ? this.computeTest(batch, rows)[0] : undefined };
  }
}
