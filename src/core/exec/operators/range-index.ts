import type { Work } from '../../common/work.js';
import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import { type Batch, batchOf, type Chunk } from '../../vector/batch.js';
import { flatten } from '../../vector/builder.js';
import { allRows, narrowed, nonNullRows, type Selection } from '../../vector/selection.js';
import { ASCENDING, sortRows } from '../../vector/sort.js';
import type { IntegralVector, NumericVector, Vector } from '../../vector/vector.js';
import { numericVector } from '../../vector/vector.js';
import { doublesOf } from '../../vector/wide.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { RangeBound } from './join-spec.js';

/** A value as a double, in the same order: a BigInt may round, and NaN, which is above all, becomes Infinity. */
function asDouble(value: unknown): number {
  const double = Number(value);
  return Number.isNaN(double) ? Number.POSITIVE_INFINITY : double;
}

function valuesOf(vector: Vector, size: number): NumericVector {
  const flat = flatten(vector, size) as IntegralVector;
  if (flat.kind === 'numeric') return flat;
  return numericVector(flat.type, doublesOf(flat, allRows(size), new Float64Array(size)), flat.nulls, flat.bound);
}

/** How many of the ascending limits are below the value or, with `orEqual`, not above it. */
function countBelow(limits: Float64Array, value: number, orEqual: boolean): number {
  let low = 0;
  let high = limits.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (limits[middle] < value || (orEqual && limits[middle] === value)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** At each place in the order, the largest value up to it or, if not `isAbove`, the smallest from it on. Both ascend. */
function runningLimits(
  vector: Vector,
  order: Int32Array,
  size: number,
  isAbove: boolean,
  memory: Allocator,
): Float64Array {
  const { values } = valuesOf(vector, size);
  const limits = memory.allocate(Float64Array, order.length);
  for (let place = 0; place < order.length; place++) limits[place] = asDouble(values[order[place]]);
  if (isAbove) for (let i = 1; i < limits.length; i++) limits[i] = Math.max(limits[i], limits[i - 1]);
  else for (let i = limits.length - 2; i >= 0; i--) limits[i] = Math.min(limits[i], limits[i + 1]);
  return limits;
}

/**
 * For a join on inequalities. The build rows are sorted by one of the compared values, and each comparison then rules
 * out a run of them at one end. What lies between is the probe row's candidates, which the whole condition still tests.
 * That is tight for a band around a value and for intervals that seldom hold one another.
 */
export class RangeIndex {
  /** After `find`, a probe row's candidates are `rowsById` from `starts[ids[row]]` up to the next start. */
  starts: Int32Array = new Int32Array(0);
  private readonly startBuffer = new Scratch(Int32Array);
  private readonly found = new Scratch(Int32Array);

  private constructor(
    readonly rowsById: Int32Array,
    private readonly bounds: readonly RangeBound[],
    private readonly limits: readonly Float64Array[],
    private readonly computeProbeValues: (batch: Batch) => Vector[],
  ) {}

  static *build(
    bounds: readonly RangeBound[],
    { columns, size }: Chunk,
    buildLayout: readonly Column[],
    probeLayout: readonly Column[],
    context: OperatorContext,
  ): Work<RangeIndex> {
    const { memory } = context;
    const computer = (side: 'build' | 'probe', layout: readonly Column[]) =>
      new ExprNodeEvaluatorFactory(layout, [], context).values(bounds.map((bound) => bound[side]));
    const vectors = computer('build', buildLayout)(batchOf(columns, size)).map((vector) => valuesOf(vector, size));
    const sorted = yield* sortRows([vectors[0]], [ASCENDING], size, memory);
    const order = vectors.reduce((rows, { nulls }) => (nulls ? rows.filter((row) => nulls[row] === 0) : rows), sorted);
    const limits = vectors.map((vector, index) =>
      runningLimits(vector, order, size, bounds[index].isBuildAbove, memory),
    );
    return new RangeIndex(order, bounds, limits, computer('probe', probeLayout));
  }

  /** The probe rows that have candidates. */
  find(batch: Batch, ids: Int32Array): Selection {
    const vectors = this.computeProbeValues(batch).map((vector) => valuesOf(vector, batch.size));
    const out = this.found.take(batch.size);
    const rows = vectors.reduce((present, { nulls }) => nonNullRows(nulls, present, out), batch.rows);
    this.starts = this.startBuffer.take(2 * batch.size);
    const { starts, bounds, limits } = this;
    let count = 0;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      let from = 0;
      let to = this.rowsById.length;
      for (let index = 0; index < bounds.length; index++) {
        const value = asDouble(vectors[index].values[row]);
        if (bounds[index].isBuildAbove) from = Math.max(from, countBelow(limits[index], value, false));
        else to = Math.min(to, countBelow(limits[index], value, true));
      }
      ids[row] = 2 * row;
      starts[2 * row] = from;
      starts[2 * row + 1] = to;
      out[count] = row;
      count += +(from < to);
    }
    return narrowed(rows, out, count);
  }
}
