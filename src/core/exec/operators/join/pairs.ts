import { type Allocator, Scratch } from '../../../memory/allocator.js';
import type { Lookup } from '../../../physical/join-spec.js';
import type { Column } from '../../../plan/expr.js';
import { isConstant } from '../../../plan/expr.js';
import { MAX_INT32 } from '../../../types/exact.js';
import type { Batch, Failures } from '../../../vector/batch.js';
import { batchOf } from '../../../vector/batch.js';
import { flatten } from '../../../vector/builder.js';
import { gather, VectorScratch } from '../../../vector/gather.js';
import { rowLoop } from '../../../vector/loops.js';
import type { Selection } from '../../../vector/selection.js';
import { allRows } from '../../../vector/selection.js';
import type { StoredVector } from '../../../vector/stored.js';
import { gatherStored } from '../../../vector/stored.js';
import type { Vector } from '../../../vector/vector.js';
import { constantVector, relabel } from '../../../vector/vector.js';
import type { ExprNodeEvaluator } from '../../evaluators/evaluator.js';
import type { OperatorContext } from '../../evaluators/factory.js';
import { ExprNodeEvaluatorFactory } from '../../evaluators/factory.js';

/** Candidate pairs of rows. For each of `rows`, `buildRows` has the build row and `probeRows` the probe row. */
export interface Pairs {
  readonly size: number;
  readonly rows: Selection;
  readonly buildRows: Int32Array;
  /** Null when each pair sits in its probe row's own slot, so that the probe columns need no copying. */
  readonly probeRows: Int32Array | null;
}

/** Each of the probe `rows` has as candidates the `buildRows` from `starts[row]` up to `ends[row]`. */
export interface Candidates {
  readonly rows: Selection;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly buildRows: Int32Array;
}

/** Fills a batch's worth of pairs at a time. A probe row that is `settled` gets no more. */
export class PairBuffer {
  private readonly probe: Scratch<Int32Array>;
  private readonly build: Scratch<Int32Array>;

  constructor(
    private readonly capacity: number,
    memory: Allocator,
  ) {
    this.probe = new Scratch(Int32Array, memory);
    this.build = new Scratch(Int32Array, memory);
  }

  /** It moves the `starts` on. Where the first match settles a row, each round takes only a few candidates of it. */
  *ofCandidates(candidates: Candidates, settled: Uint8Array | null): Generator<Pairs> {
    const { starts, ends } = candidates;
    let { rows } = candidates;
    for (let most = settled ? 1 : MAX_INT32; rows.length > 0; most = Math.min(MAX_INT32, 4 * most)) {
      for (const cursor = { k: 0 }; cursor.k < rows.length; ) {
        const count = this.fill(cursor, rows, candidates, most, settled);
        if (count > 0) yield this.pairs(count);
      }
      if (!settled) return;
      rows = rows.filter((row) => starts[row] < ends[row] && settled[row] === 0);
    }
  }

  /** Every probe row with every build row. */
  *ofAll(size: number, rows: Selection, buildRows: Selection, settled: Uint8Array | null): Generator<Pairs> {
    let pending = settled ? rows.filter((row) => settled[row] === 0) : rows;
    for (let next = 0; next < buildRows.length && pending.length > 0; ) {
      const turns = Math.min(buildRows.length - next, Math.floor(this.capacity / pending.length));
      if (turns <= 1) {
        yield { size, rows: pending, probeRows: null, buildRows: this.build.take(size).fill(buildRows[next++]) };
      } else {
        const count = turns * pending.length;
        const [probe, build] = [this.probe.take(count), this.build.take(count)];
        for (let k = 0, slot = 0; k < pending.length; k++) {
          for (let turn = 0; turn < turns; turn++, slot++) {
            probe[slot] = pending[k];
            build[slot] = buildRows[next + turn];
          }
        }
        next += turns;
        yield this.pairs(count);
      }
      if (settled && next < buildRows.length) pending = pending.filter((row) => settled[row] === 0);
    }
  }

  private fill(
    cursor: { k: number },
    rows: Selection,
    { starts, ends, buildRows }: Candidates,
    most: number,
    settled: Uint8Array | null,
  ): number {
    const capacity = Math.min(this.capacity, rows.length * buildRows.length);
    const [probe, build] = [this.probe.take(capacity), this.build.take(capacity)];
    let { k } = cursor;
    let count = 0;
    for (; k < rows.length; k++) {
      const row = rows[k];
      let next = starts[row];
      const end = settled !== null && settled[row] !== 0 ? next : Math.min(ends[row] - next, most) + next;
      for (; next < end && count < capacity; count++) {
        probe[count] = row;
        build[count] = buildRows[next++];
      }
      starts[row] = next;
      if (next < end) break;
    }
    cursor.k = k;
    return count;
  }

  private pairs(count: number): Pairs {
    return { size: count, rows: allRows(count), probeRows: this.probe.take(count), buildRows: this.build.take(count) };
  }
}

const eitherMask = rowLoop('map', ['slot', 'slot'], (left: number, right: number) => left | right);

/** Gathers chosen columns of both sides for pairs of rows. Nothing is gathered before it is needed. */
export class PairColumns {
  private readonly sources: readonly { column: Column; probe: number; build: number; scratch: VectorScratch }[];

  constructor(
    columns: readonly Column[],
    probeLayout: readonly Column[],
    buildLayout: readonly Column[],
    memory: Allocator,
  ) {
    const positionsIn = (layout: readonly Column[]): Map<number, number> =>
      new Map(layout.map(({ id }, index) => [id, index]));
    const [probe, build] = [positionsIn(probeLayout), positionsIn(buildLayout)];
    this.sources = columns.map((column) => ({
      column,
      probe: probe.get(column.id) ?? -1,
      build: build.get(column.id) ?? -1,
      scratch: new VectorScratch(memory),
    }));
  }

  /** A side that is not given is all NULL, as are the build columns of the rows marked `unmatched`. */
  gather(
    pairs: Pairs,
    probeColumns?: readonly Vector[],
    buildColumns?: readonly StoredVector[],
    unmatched?: Uint8Array,
  ): Batch {
    const { size, rows, probeRows, buildRows } = pairs;
    const columns = this.sources.map(({ column, probe, build, scratch }) => {
      if (probe >= 0 && probeColumns)
        return probeRows ? gather(probeColumns[probe], probeRows, rows, scratch) : probeColumns[probe];
      if (build < 0 || !buildColumns) return constantVector(column.type, null);
      const gathered = gatherStored(buildColumns[build], buildRows, rows, scratch);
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
  readonly isTrivial: boolean;
  private readonly columns: PairColumns;
  private readonly select: (batch: Batch, failures: Failures) => Selection;
  private readonly test: ExprNodeEvaluator;

  constructor(
    { residual, residualTest }: Pick<Lookup, 'residual' | 'residualTest'>,
    probeLayout: readonly Column[],
    buildLayout: readonly Column[],
    context: OperatorContext,
  ) {
    const read = new Set([...residual.columns, ...residualTest.columns]);
    const layout = [...probeLayout, ...buildLayout].filter((column) => read.has(column.id));
    const factory = new ExprNodeEvaluatorFactory(layout, [residual, residualTest], context);
    this.columns = new PairColumns(layout, probeLayout, buildLayout, context.memory);
    this.select = factory.condition(residual);
    this.test = factory.get(residualTest);
    this.isTrivial = isConstant(residual, true) && isConstant(residualTest, true);
  }

  apply(
    pairs: Pairs,
    probeColumns: readonly Vector[],
    buildColumns: readonly StoredVector[],
    failures: Failures,
  ): { rows: Selection; test?: Vector } {
    if (this.isTrivial) return pairs;
    const batch = this.columns.gather(pairs, probeColumns, buildColumns);
    const rows = this.select(batch, failures);
    const test = rows.length > 0 ? this.test.evaluate(batch, rows, failures) : undefined;
    // A pair that failed is no match, though no term has ruled it out.
    return { rows: failures.size > 0 ? rows.filter((pair) => !failures.has(pair)) : rows, test };
  }
}
