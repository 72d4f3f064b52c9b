import { type Allocator, Scratch } from '../memory/allocator.js';
import { boundOfType, MAX_INT32, MAX_SAFE } from '../types/exact.js';
import type { SqlType } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { type Batch, batchOf } from '../vector/batch.js';
import { flatten } from '../vector/builder.js';
import { VectorScratch } from '../vector/gather.js';
import { rowLoop } from '../vector/loops.js';
import { allRows, type Selection } from '../vector/selection.js';
import {
  boundOf,
  type IntegralVector,
  laneFor,
  numericVector,
  type Vector,
  wideVector,
  widthFor,
} from '../vector/vector.js';
import { wordsOf } from '../vector/wide.js';
import { resizeWords, type Width, wordsToDouble, writeNumber } from '../vector/words.js';
import type { Kernel, ScalarOverload } from './definition.js';
import { type Attempt, partialKernel } from './partial-kernel.js';
import { isPlainNumber, measuredBounds, ScalarKernel } from './scalar-kernel.js';

// Exact numbers past 2^53 are computed on words. A result that is near the end of its type's range, or past it, is left
// to the function's `scalar`.

/** More than the error of a value as a double. */
const MARGIN = 1e-12;

/** Leaves a row to `scalar`, by giving it a value at the very end of the width's range. */
export function defer(out: Int32Array, at: number, width: number): void {
  out[at + width - 1] = 1 << 31;
  out[at + width - 2] = 0;
}

const copyLoop = rowLoop('map', ['slot'], (value: number) => value);

/**
 * Fills `nearest` and gives the largest magnitude, but zeroes and defers rows at or past the limit. The loop has a function
 * to itself, since V8 would compile it before any code after it had run, and then drop it at the end of every batch.
 */
function measure(
  rows: Selection,
  words: Int32Array,
  width: number,
  limit: number,
  nearest: Float64Array,
  deferred: number[],
): number {
  let bound = 0;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    let value = wordsToDouble(words, row * width, width);
    if (Math.abs(value) >= limit) {
      deferred.push(row);
      writeNumber(words, row * width, width, 0);
      value = 0;
    }
    nearest[row] = value;
    if (Math.abs(value) > bound) bound = Math.abs(value);
  }
  return bound;
}

/** The words that a loop fills, and the vector that they become. */
export class WideOutput {
  private readonly words = new Scratch(Int32Array);
  private readonly sizes = new Scratch(Float64Array);
  private readonly narrow = new VectorScratch();

  constructor(private readonly type: SqlType) {}

  take(size: number, width: Width): Int32Array {
    return this.words.take(size * width);
  }

  /** The rows in the narrowest lane that holds them. Those that may be out of range go to `deferred`. */
  finish({ rows, size }: Batch, width: Width, deferred: number[]): IntegralVector {
    const { type } = this;
    const words = this.take(size, width);
    const nearest = this.sizes.take(size);
    const limit = Math.min(boundOfType(type), 2 ** (32 * width - 1)) * (1 - 1e-9);
    const bound = measure(rows, words, width, limit, nearest, deferred);
    const lane = laneFor(type, bound);
    if (lane === 'float64') return numericVector(type, nearest, null, bound);
    if (lane === 'int32') {
      const values = this.narrow.int32.take(size);
      copyLoop(rows, values, nearest);
      return numericVector(type, values, null, bound);
    }
    const least = Math.min(width, widthFor(type, bound)) as Width;
    const kept = least === width ? words : this.narrow.int32.take(size * least);
    if (least < width) for (const row of rows) resizeWords(words, row * width, width, kept, row * least, least);
    return wideVector(type, kept, least, null, bound * (1 + MARGIN));
  }
}

/** Fills `out` for the rows. It and the operands have the same width. */
export type WordLoop = (rows: Selection, width: number, out: Int32Array, ...operands: Int32Array[]) => void;

/** An operand as words. A constant is widened once, not for each batch. */
class WideInput {
  private readonly scratch = new Scratch(Int32Array);
  private constant: { value: Value; width: Width; size: number; words: Int32Array } | undefined;

  read(column: Vector, { rows, size }: Batch, width: Width): Int32Array {
    if (column.kind !== 'constant') return wordsOf(column as IntegralVector, rows, width, this.scratch);
    const { value } = column;
    if (this.constant?.value !== value || this.constant.width !== width || this.constant.size < size) {
      const words = wordsOf(flatten(column, size) as IntegralVector, allRows(size), width, new Scratch(Int32Array));
      this.constant = { value, width, size, words };
    }
    return this.constant.words;
  }
}

function onWords({ returns, bound }: ScalarOverload, loop: WordLoop): Attempt {
  const output = new WideOutput(returns);
  const inputs = [new WideInput(), new WideInput()];
  return (args, deferred) => {
    const { columns } = args;
    const widths = columns.map((column) => widthFor(column.type, boundOf(column)));
    const width = Math.max(widthFor(returns, bound?.(...columns.map(boundOf))), ...widths) as Width;
    const operands = columns.map((column, index) => inputs[index].read(column, args, width));
    loop(args.rows, width, output.take(args.size, width), ...operands);
    return output.finish(args, width, deferred);
  };
}

/** The kernel of a function of one or two exact numbers, for the batches that its `numeric` logic cannot take. */
export function wideKernel(name: string, overload: ScalarOverload, loop: WordLoop): (memory: Allocator) => Kernel {
  const { bound } = overload;
  // Logic that gives no bound, such as that of a bit operator, is fast on 32 bits.
  const isNarrow = (bounds: number[]) => (bound ? bound(...bounds) <= MAX_SAFE : Math.max(...bounds) <= MAX_INT32);
  return (memory) => {
    let wide: Kernel | undefined;
    let narrow: ScalarKernel | undefined;
    return {
      evaluate(args, failures) {
        if (args.columns.every(isPlainNumber)) {
          if (isNarrow(args.columns.map(boundOf))) return undefined;
          const bounds = measuredBounds(args);
          if (isNarrow(bounds)) {
            // With the true bounds, the loop need not measure them again.
            const columns = args.columns.map((column, index) =>
              column.kind === 'numeric'
                ? numericVector(column.type, column.values, column.nulls, bounds[index])
                : column,
            );
            narrow ??= new ScalarKernel(name, overload, memory);
            return narrow.evaluate(batchOf(columns, args.size, args.rows), failures);
          }
        }
        wide ??= partialKernel(name, overload, memory, onWords(overload, loop));
        return wide.evaluate?.(args, failures);
      },
    };
  };
}
