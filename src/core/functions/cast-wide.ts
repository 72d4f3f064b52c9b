import { type Allocator, Scratch } from '../memory/allocator.js';
import { MAX_SAFE, powerOfTen } from '../types/exact.js';
import { productError, type Rounding } from '../types/rounding.js';
import { scaleOf } from '../types/sql-type.js';
import { Magnitude, SMALL_POWERS, WORD_DIGITS } from '../vector/magnitude.js';
import { numericVector, widthFor } from '../vector/vector.js';
import { WORD_RANGE, wordsToDouble } from '../vector/words.js';
import type { Kernel, ScalarOverload } from './definition.js';
import { partialKernel } from './partial-kernel.js';
import { measuredBounds } from './scalar-kernel.js';
import { defer, WideOutput, type WordLoop } from './wide-kernel.js';

// Casts between numbers, where one side passes 2^53.

const value = new Magnitude();

function dropDigits(digits: number, rounding: Rounding): void {
  // What is dropped, in quarters: 0 for nothing, 2 for exactly a half, and 1 or 3 for less or more.
  let quarters = 0;
  for (let left = digits; left > 0; left -= WORD_DIGITS) {
    const divisor = SMALL_POWERS[Math.min(left, WORD_DIGITS)];
    const twice = 2 * value.divide(divisor) + (quarters > 0 ? 1 : 0);
    quarters = twice === 0 ? 0 : 2 + Math.sign(twice - divisor);
  }
  // That, the sign and the last bit are all that any rounding looks at.
  const lastBit = value.count > 0 ? value.words[0] & 1 : 0;
  const rounded = rounding.narrow((value.isNegative ? -1 : 1) * (4 * lastBit + quarters), 4);
  if (Math.abs(rounded) > lastBit) value.multiplyAdd(1, 1);
}

/** Moves the decimal point `shift` places to the right. */
export function rescalingRows(shift: number, rounding: Rounding): WordLoop {
  return (rows, width, out, operand) => {
    for (let k = 0; k < rows.length; k++) {
      const at = rows[k] * width;
      value.load(operand, at, width);
      if (shift >= 0) value.addZeros(shift);
      else dropDigits(-shift, rounding);
      if (!value.store(out, at, width)) defer(out, at, width);
    }
  };
}

/** The nearest double to `value` over a divisor, by double-double arithmetic; or NaN if that is too close to call. */
function nearestQuotient(divisorHigh: number, divisorLow: number): number {
  let high = 0;
  let low = 0;
  for (let k = value.count - 1; k >= 0; k--) {
    const shifted = high * WORD_RANGE;
    high = shifted + value.words[k];
    low = low * WORD_RANGE + (value.words[k] - (high - shifted));
  }
  const estimate = high / divisorHigh;
  const product = estimate * divisorHigh;
  const rest = high - product - productError(estimate, divisorHigh, product) + low - estimate * divisorLow;
  const correction = rest / divisorHigh;
  const nearest = estimate + correction * (1 + 1e-9);
  if (nearest !== estimate + correction * (1 - 1e-9)) return Number.NaN;
  return value.isNegative ? -nearest : nearest;
}

export function wideToFloating(cast: ScalarOverload, memory: Allocator): Kernel {
  const divisor = powerOfTen(scaleOf(cast.args[0]));
  const divisorHigh = Number(divisor);
  const divisorLow = Number(divisor - BigInt(divisorHigh));
  const isFloat = cast.returns.id === 'FLOAT';
  const scratch = new Scratch(Float64Array);
  return partialKernel('cast', cast, memory, ({ columns: [column], rows, size }, deferred) => {
    if (column.kind !== 'wide') return undefined;
    const { words, width } = column;
    const values = scratch.take(size);
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      let nearest: number;
      // Two words make a double with one rounding.
      if (width === 2 && divisorHigh === 1) {
        nearest = wordsToDouble(words, row * 2, 2);
      } else {
        value.load(words, row * width, width);
        nearest = nearestQuotient(divisorHigh, divisorLow);
        if (Number.isNaN(nearest)) deferred.push(row);
      }
      values[row] = isFloat ? Math.fround(nearest) : nearest;
    }
    return numericVector(cast.returns, values, null, Number.POSITIVE_INFINITY);
  });
}

export function floatingToWide(cast: ScalarOverload, memory: Allocator, factor: number, rounding: Rounding): Kernel {
  const output = new WideOutput(cast.returns);
  const width = widthFor(cast.returns);
  const limit = 2 ** (32 * width - 1);
  return partialKernel('cast', cast, memory, (args, deferred) => {
    const { columns, rows, size } = args;
    const [column] = columns;
    if (column.kind !== 'numeric' || measuredBounds(args)[0] * factor <= MAX_SAFE) return undefined;
    const out = output.take(size, width);
    for (let k = 0; k < rows.length; k++) {
      const at = rows[k] * width;
      const scaled = column.values[rows[k]] * factor;
      const whole = Math.abs(scaled) > MAX_SAFE ? scaled : rounding.double(scaled);
      for (let i = 0, rest = whole; i < width; i++, rest = Math.floor(rest / WORD_RANGE)) out[at + i] = rest;
      if (!(Math.abs(whole) < limit)) defer(out, at, width);
    }
    return output.finish(args, width, deferred);
  });
}
