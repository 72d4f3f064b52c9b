import { Failure } from '../common/errors.js';
import { checkInterrupt, hasTimeout } from '../common/guard.js';
import type { Allocator } from '../memory/allocator.js';
import { boundOfType, MAX_SAFE, rangeOfType } from '../types/exact.js';
import { isIntegral } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { type Batch, type Failures, withRows } from '../vector/batch.js';
import { type Access, type Logic, type Loop, loopFor, type Output } from '../vector/loops.js';
import { allRows, isDense, narrowed, type Selection } from '../vector/selection.js';
import { boundOf, numericVector, type Vector, valueAt } from '../vector/vector.js';
import { VectorWriter } from '../vector/writer.js';
import { magnitude, rangeOf } from '../vector/zone-map.js';
import type { ScalarOverload } from './definition.js';

const ACCESS_CODES: Record<Access, number> = {
  constant: 1,
  int32: 2,
  float64: 3,
  boolean: 4,
  boxed: 5,
  reader: 6,
  smallConstant: 7,
};
const OUTPUT_CODES: Record<Output, number> = { int32: 0, float64: 1, boolean: 2, diverted: 3, selection: 4 };
/** Up to here a shape, at three bits for each argument, is a small integer. */
const MAX_CODED_ARGUMENTS = 8;

function isPlainNumber(vector: Vector): boolean {
  if (vector.kind !== 'constant') return vector.kind === 'numeric';
  return typeof vector.value === 'number' || typeof vector.value === 'boolean';
}

/** For logic that cannot fail, computing a few dead rows too is cheaper than looking up which rows are live. */
function withGapsFilled(batch: Batch): Batch {
  const end = batch.rows[batch.rows.length - 1] + 1;
  return end > batch.rows.length && end < batch.rows.length * 1.25 ? withRows(batch, allRows(end)) : batch;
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
  private readonly loops = new Map<number | string, Loop>();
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
    const { numeric } = this.overload;
    if (!numeric || !this.allPlainNumbers(args)) return undefined;
    return narrowed(args.rows, out, this.run(numeric, args, 'selection', out));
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
    const output = writer.lane === 'text' || writer.lane === 'boxed' ? 'diverted' : writer.lane;
    const logic = plain && inRange ? numeric : scalar;
    const isCheap = logic === numeric && (this.overload.cost ?? 0) === 1;
    const { slots } = writer;
    const run = (batch: Batch) =>
      this.run(logic, batch, output === 'byte' ? 'boolean' : output, output === 'diverted' ? null : slots);
    if (logic === scalar && hasTimeout()) inTimedSteps(args, run);
    else run(isCheap ? withGapsFilled(args) : args);
    if (this.wideRows.length > 0) writer.setWide(this.wideRows.splice(0), this.wideResults.splice(0));

    const result = writer.finish();
    if (known || result.kind !== 'numeric' || !isIntegral(returns) || result.values instanceof Int32Array)
      return result;
    // The true bound keeps the functions above this one in a fast lane.
    const { nulls, values } = result;
    const rows = nulls ? args.rows.filter((row) => nulls[row] === 0) : args.rows;
    return numericVector(returns, values, nulls, magnitude(rangeOf(values, rows)));
  }

  private readonly divert = (row: number, result: unknown): void => {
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

  private resultBound({ columns, rows }: Batch, plain: boolean): number | undefined {
    const { bound } = this.overload;
    if (!bound) return undefined;
    const estimate = bound(...columns.map(boundOf));
    if (estimate <= this.safeBound || !plain) return estimate;
    // Bounds only grow from function to function. Before taking the slow lane, look at the values themselves.
    const measured = columns.map((column) =>
      column.kind === 'numeric' ? magnitude(rangeOf(column.values, rows)) : boundOf(column),
    );
    return bound(...measured);
  }

  private accessTo(vector: Vector): Access {
    if (vector.kind === 'constant') {
      const { value } = vector;
      return typeof value === 'number' && Object.is(value | 0, value) ? 'smallConstant' : 'constant';
    }
    if (this.overload.handlesNulls && vector.nulls) return 'reader';
    if (vector.kind !== 'numeric') return vector.kind === 'boxed' ? 'boxed' : 'reader';
    if (vector.values instanceof Int32Array) return 'int32';
    return vector.values instanceof Float64Array ? 'float64' : 'boolean';
  }

  private run(logic: Logic, { columns, rows }: Batch, output: Output, out: { [row: number]: number } | null): number {
    const dense = isDense(rows);
    const accesses: Access[] = [];
    const inputs: unknown[] = [];
    let shape = OUTPUT_CODES[output] * 4 + (dense ? 2 : 0) + (logic === this.overload.scalar ? 1 : 0);
    for (const column of columns) {
      const access = this.accessTo(column);
      accesses.push(access);
      if (column.kind === 'constant') inputs.push(column.value);
      else inputs.push(access !== 'reader' && 'values' in column ? column.values : valueAt.bind(null, column));
      if (accesses.length <= MAX_CODED_ARGUMENTS) shape = shape * 8 + ACCESS_CODES[access];
    }
    const key = accesses.length <= MAX_CODED_ARGUMENTS ? shape : `${shape} ${accesses}`;
    let loop = this.loops.get(key);
    if (!loop) {
      loop = loopFor(this.name, logic, accesses, output, dense);
      this.loops.set(key, loop);
    }
    return loop(logic, inputs, rows, out, this.divert);
  }
}
