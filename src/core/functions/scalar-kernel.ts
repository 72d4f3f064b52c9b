import { cached } from '../common/collections.js';
import { Failure } from '../common/errors.js';
import { checkInterrupt, hasTimeout } from '../common/guard.js';
import { areInts, type Holds, selectByRange } from '../kernels/select.js';
import type { Allocator } from '../memory/allocator.js';
import { boundOfType, MAX_SAFE, rangeOfType } from '../types/exact.js';
import { isIntegral } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { type Batch, type Failures, withRows } from '../vector/batch.js';
import type { LoopShape, RowLogic, Store } from '../vector/loops.js';
import { type Access, generateLoop, type Loop, rowLoop, UNROLL } from '../vector/loops.js';
import { allRows, isDense, narrowed, type Selection } from '../vector/selection.js';
import type { NumericArray } from '../vector/vector.js';
import { boundOf, numericVector, type Vector, valueAt } from '../vector/vector.js';
import { VectorWriter } from '../vector/writer.js';
import { magnitude, rangeOf } from '../vector/zone-map.js';
import type { ScalarOverload } from './definition.js';

/** V8 inlines only so much into one loop, so only logic with a source this short is repeated in it. */
const MAX_UNROLLED_SOURCE = 100;
const MAX_CACHED_LOOPS = 4096;

/** Closures of the same source share a loop, as V8 can still inline them, so what one query has warmed up serves the next. */
const warmLoops = new Map<string, Loop>();

function loopFor(name: string, logic: RowLogic, variant: string, shape: Omit<LoopShape, 'unroll'>): Loop {
  const source = String(logic);
  const isSmall = source.length <= MAX_UNROLLED_SOURCE && shape.store !== 'slow' && !shape.accesses.includes('reader');
  if (warmLoops.size >= MAX_CACHED_LOOPS) warmLoops.clear();
  return cached(warmLoops, `${name} ${variant} ${source}`, () =>
    generateLoop({ ...shape, unroll: isSmall ? UNROLL : 1 }),
  );
}

export function isPlainNumber(vector: Vector): boolean {
  if (vector.kind !== 'constant') return vector.kind === 'numeric';
  return typeof vector.value === 'number' || typeof vector.value === 'boolean';
}

/** For logic that cannot fail, computing a few dead rows too is cheaper than looking up which rows are live. */
function withGapsFilled(batch: Batch): Batch {
  const end = batch.rows[batch.rows.length - 1] + 1;
  return end > batch.rows.length && end < batch.rows.length * 1.25 ? withRows(batch, allRows(end)) : batch;
}

/** One comparison, as a value below the range wraps round to beyond it. */
const selectBetweenInts = rowLoop(
  'select',
  ['slot', 'int', 'int'],
  (value: number, low: number, span: number) => (value - low) >>> 0 <= span >>> 0,
);

/** The number of rows kept, or undefined to leave the batch to the function's own logic. */
function compareWithConstants({ columns, rows }: Batch, holds: Holds, out: Int32Array): number | undefined {
  const [column, first, last = first] = columns;
  if (column.kind !== 'numeric' || first.kind !== 'constant' || last.kind !== 'constant') return undefined;
  const [low, high] = [first.value as number, last.value as number];
  // Only BETWEEN has two different constants.
  const isBetweenInts = low < high && areInts(column.values, low, high);
  return (
    selectByRange(column.values, rows, out, low, high, holds) ??
    (isBetweenInts ? selectBetweenInts(rows, out, column.values, low, (high - low) | 0) : undefined)
  );
}

const MAX_TIMED_ROWS = 128;

/** One row can take long, so under a timeout a batch goes in steps that start small, with a look at the clock for each. */
function inTimedSteps(batch: Batch, run: (step: Batch) => void): void {
  for (let from = 0; from < batch.rows.length; from += Math.min(from + 1, MAX_TIMED_ROWS)) {
    checkInterrupt();
    run(withRows(batch, batch.rows.subarray(from, from + Math.min(from + 1, MAX_TIMED_ROWS))));
  }
}

/** Runs a function's logic for one row over a batch, in the loop and the lane that suit the batch. */
export class ScalarKernel {
  private readonly writer: VectorWriter;
  /** Searching these few is quicker than making a key for each batch. */
  private readonly loops: { readonly traits: readonly unknown[]; readonly loop: Loop }[] = [];
  /** Results up to here are exact as doubles and fit the result's type. */
  private readonly safeBound: number;
  private failures: Failures | undefined;
  /** Results past 2^53, and their rows, wait here until the loop is done with the narrow lane. */
  private readonly wideResults: bigint[] = [];
  private readonly wideRows: number[] = [];

  constructor(
    private readonly name: string,
    private readonly overload: ScalarOverload,
    memory: Allocator,
  ) {
    this.writer = new VectorWriter(overload.returns, memory);
    this.safeBound = Math.min(MAX_SAFE, Number(rangeOfType(overload.returns).max));
  }

  /** The rows for which a predicate on plain numbers is true, or undefined if this is not one. */
  select(args: Batch, out: Int32Array): Selection | undefined {
    const { numeric, holds } = this.overload;
    if (!numeric || !this.allPlainNumbers(args)) return undefined;
    const count = holds && compareWithConstants(args, holds, out);
    return narrowed(args.rows, out, count ?? this.run(numeric, args, 'select', out));
  }

  evaluate(args: Batch, failures: Failures): Vector {
    const { numeric, scalar, returns } = this.overload;
    const { writer } = this;
    this.failures = failures;
    const plain = numeric !== undefined && this.allPlainNumbers(args);
    const bound = this.resultBound(args, plain);
    const inRange = bound === undefined || bound <= this.safeBound;
    const known = bound !== undefined && inRange;
    writer.start(args.size, known ? bound : Math.min(MAX_SAFE, boundOfType(returns)));
    const store = writer.lane === 'byte' ? 'boolean' : writer.isNumeric ? 'number' : 'slow';
    const logic = plain && inRange ? numeric : scalar;
    const isCheap = logic === numeric && (this.overload.cost ?? 0) === 1;
    const { slots } = writer;
    const run = (batch: Batch) => this.run(logic, batch, store, slots);
    if (logic === scalar && hasTimeout()) inTimedSteps(args, run);
    else run(isCheap ? withGapsFilled(args) : args);
    for (const [index, value] of this.wideResults.splice(0).entries()) writer.set(this.wideRows[index], value);
    this.wideRows.length = 0;

    const result = writer.finish();
    if (known || result.kind !== 'numeric' || !isIntegral(returns) || result.values instanceof Int32Array)
      return result;
    // The true bound keeps the functions above this one in a fast lane.
    const { nulls, values } = result;
    const rows = nulls ? args.rows.filter((row) => nulls[row] === 0) : args.rows;
    return numericVector(returns, values, nulls, magnitude(rangeOf(values, rows)));
  }

  private readonly slowPath = (row: number, result: unknown): void => {
    if (result instanceof Failure) {
      if (!this.failures?.has(row)) this.failures?.set(row, result);
      this.writer.setNull(row);
    } else if (typeof result === 'bigint') {
      this.wideRows.push(row);
      this.wideResults.push(result);
    } else {
      this.writer.set(row, result as Value);
    }
  };

  private allPlainNumbers({ columns }: Batch): boolean {
    return columns.every((column) => isPlainNumber(column) && !(this.overload.handlesNulls && column.nulls));
  }

  private resultBound(args: Batch, plain: boolean): number | undefined {
    const { bound } = this.overload;
    if (!bound) return undefined;
    const estimate = bound(...args.columns.map(boundOf));
    if (estimate <= this.safeBound || !plain) return estimate;
    // Bounds only grow from function to function. Before taking the slow lane, look at the values themselves.
    return bound(...measuredBounds(args));
  }

  private accessTo(vector: Vector): Access {
    if (vector.kind === 'constant') {
      const { value } = vector;
      return typeof value === 'number' && Object.is(value | 0, value) ? 'int' : 'whole';
    }
    if (vector.kind !== 'numeric' || (this.overload.handlesNulls && vector.nulls)) return 'reader';
    return vector.values instanceof Uint8Array ? 'flag' : 'slot';
  }

  private run(logic: RowLogic, { columns, rows }: Batch, store: Store, out: NumericArray): number {
    const dense = isDense(rows);
    const accesses = columns.map((column) => this.accessTo(column));
    const traits: unknown[] = [store, dense, logic === this.overload.scalar, out.BYTES_PER_ELEMENT];
    const inputs = columns.map((column, index) => {
      traits.push(accesses[index], column.kind === 'numeric' && column.values.BYTES_PER_ELEMENT);
      if (column.kind === 'constant') return column.value;
      return column.kind === 'numeric' && accesses[index] !== 'reader' ? column.values : valueAt.bind(null, column);
    });
    let loop = this.loops.find((known) => known.traits.every((trait, index) => trait === traits[index]))?.loop;
    if (!loop) {
      loop = loopFor(this.name, logic, traits.join(), { accesses, store, dense });
      this.loops.unshift({ traits, loop });
    }
    return loop(logic, rows, out, this.slowPath, ...inputs);
  }
}

export type EvaluateBatch = (args: Batch, failures: Failures) => Vector;

/** Runs an overload from inside another's kernel: by its own kernel where that takes the batch, else by its logic. */
export function evaluatorOf(name: string, overload: ScalarOverload, memory: Allocator): EvaluateBatch {
  const special = overload.kernel?.(memory);
  const general = new ScalarKernel(name, overload, memory);
  return (args, failures) => special?.evaluate?.(args, failures) ?? general.evaluate(args, failures);
}

/** The columns' bounds by the values of the live rows, which may be far below those that the vectors carry. */
export function measuredBounds({ columns, rows }: Batch): number[] {
  return columns.map((column) =>
    column.kind === 'numeric' ? magnitude(rangeOf(column.values, rows)) : boundOf(column),
  );
}
