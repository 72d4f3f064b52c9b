import { SkepError } from '../../common/errors.js';
import type { Allocator } from '../../memory/allocator.js';
import { type Exact, fitsType, MAX_SAFE, powerOfTen, toExact } from '../../types/exact.js';
import { BIGINT, DOUBLE, isFloating, type SqlType, scaleOf, typeName } from '../../types/sql-type.js';
import { type Value, valueBytes } from '../../types/value.js';
import { perShape } from '../../vector/codegen.js';
import { groupSumLoop, type Subtotals } from '../../vector/row-loops.js';
import type { Selection } from '../../vector/selection.js';
import type { FlatVector, Nulls, NumericArray, NumericVector, Vector } from '../../vector/vector.js';
import type { Accumulator } from '../definition.js';
import { growFilled, NO_NUMBERS, numberResult, valueResult, withNull } from './state.js';

const countByGroup = groupSumLoop(() => 1);

export class Counts implements Accumulator {
  counts = NO_NUMBERS;

  constructor(private readonly memory: Allocator) {}

  resize(groupCount: number): void {
    this.counts = this.memory.grow(this.counts, groupCount);
  }

  update(_args: readonly FlatVector[], rows: Selection, groups: Int32Array | null, known?: Subtotals[]): void {
    if (groups === null) this.counts[0] += rows.length;
    else countByGroup(rows, this.counts, null, groups, known);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    const { counts } = this;
    for (let k = 0; k < from.length; k++) counts[into[k]] += source.counts[from[k]];
  }

  share(): object {
    return { counts: this.counts };
  }

  finish(from: number, to: number): Vector {
    return numberResult(BIGINT, this.counts.slice(from, to), null);
  }
}

// A sum starts as -0, which no addition of 0 or of anything else gives, so it needs no flag to say that it is empty.
const sumByGroup = groupSumLoop((row, values: NumericArray) => values[row] + 0);

/** Four sums side by side, as each addition waits for the one before it. */
const sumAll = perShape((values: NumericArray, rows: Selection) => {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let k = 0;
  for (; k + 4 <= rows.length; k += 4) {
    first += values[rows[k]];
    second += values[rows[k + 1]];
    third += values[rows[k + 2]];
    fourth += values[rows[k + 3]];
  }
  for (; k < rows.length; k++) first += values[rows[k]];
  return first + second + (third + fourth);
});

/** Sums doubles, or whole numbers exactly: those add up as doubles too, and carry into a BigInt short of 2^53. */
export class Sums implements Accumulator {
  sums = NO_NUMBERS;
  /** What has carried, by group. It is empty until the first carry. */
  readonly carried: bigint[] = [];
  private readonly limit: number;
  /** No sum is larger in magnitude. While that leaves room for a batch, its loop needs no checks. */
  private bound = 0;
  private rowsSinceLook = 0;

  constructor(
    private readonly type: SqlType,
    private readonly memory: Allocator,
  ) {
    this.limit = isFloating(type) ? Number.POSITIVE_INFINITY : MAX_SAFE;
  }

  resize(groupCount: number): void {
    this.sums = growFilled(this.sums, groupCount, -0, this.memory);
  }

  update([vector]: readonly FlatVector[], rows: Selection, groups: Int32Array | null, known?: Subtotals[]): void {
    if (vector.kind !== 'boxed') {
      this.addNumbers(vector as NumericVector, rows, groups, known);
      return;
    }
    for (const row of rows) {
      const value = vector.values[row] as Exact;
      const group = groups === null ? 0 : groups[row];
      if (typeof value === 'number') this.add(group, value + 0);
      else this.carry(group, value);
    }
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    const { sums, carried } = source;
    for (let k = 0; k < from.length; k++) {
      this.add(into[k], sums[from[k]]);
      if (from[k] < carried.length && carried[from[k]] !== 0n) this.carry(into[k], carried[from[k]]);
    }
  }

  share(): object {
    return { sums: this.sums, carried: this.carried };
  }

  finish(from: number, to: number): Vector {
    if (from < this.carried.length) return valueResult(this.type, from, to, (group) => this.checkedTotal(group));
    const sums = this.sums.slice(from, to);
    let nulls: Nulls = null;
    for (let i = 0; i < sums.length; i++) {
      if (Object.is(sums[i], -0)) nulls = withNull(nulls, i, sums.length);
    }
    return numberResult(this.type, sums, nulls);
  }

  /** The exact sum of a group of whole numbers. */
  total(group: number): Exact {
    const carried = this.carried[group];
    return carried ? toExact(carried + BigInt(this.sums[group])) : this.sums[group];
  }

  private checkedTotal(group: number): Value {
    if (Object.is(this.sums[group], -0)) return null;
    const total = this.total(group);
    if (fitsType(total, this.type)) return total;
    throw new SkepError('OVERFLOW', `Numeric overflow: a sum is out of range for ${typeName(this.type)}.`);
  }

  private addNumbers(
    { values, bound }: NumericVector,
    rows: Selection,
    groups: Int32Array | null,
    known?: Subtotals[],
  ): void {
    const { sums } = this;
    if (!this.makeRoom(bound * rows.length, rows.length)) {
      for (let k = 0; k < rows.length; k++) this.add(groups === null ? 0 : groups[rows[k]], values[rows[k]] + 0);
    } else if (groups !== null) sumByGroup(rows, sums, values, groups, known);
    else if (rows.length > 0) sums[0] += sumAll(values)(values, rows);
  }

  /** Whether every sum can take so much more. A look at the sums themselves is taken only when the rows have paid for it. */
  private makeRoom(growth: number, rowCount: number): boolean {
    const { sums, limit } = this;
    if (limit === Number.POSITIVE_INFINITY) return true;
    this.rowsSinceLook += rowCount;
    if (this.bound + growth > limit && growth <= limit / 2 && this.rowsSinceLook >= sums.length / 4) {
      this.rowsSinceLook = 0;
      this.bound = 0;
      for (let group = 0; group < sums.length; group++) {
        if (Math.abs(sums[group]) > limit / 2) {
          this.carry(group, BigInt(sums[group]));
          sums[group] = 0;
        }
        this.bound = Math.max(this.bound, Math.abs(sums[group]));
      }
    }
    this.bound += growth;
    return this.bound <= limit;
  }

  private add(group: number, value: number): void {
    const sum = this.sums[group] + value;
    if (Math.abs(sum) > this.limit) {
      this.carry(group, BigInt(this.sums[group]));
      this.sums[group] = value;
    } else this.sums[group] = sum;
    this.bound = Math.max(this.bound, Math.abs(this.sums[group]));
  }

  private carry(group: number, value: bigint): void {
    const { carried } = this;
    if (group >= carried.length) this.memory.reserve((group + 1 - carried.length) * valueBytes(value));
    while (carried.length <= group) carried.push(0n);
    carried[group] += value;
    // The group is no longer empty.
    this.sums[group] += 0;
  }
}

/** Enough binary places in a quotient of BigInts that only its conversion to a double rounds. */
const QUOTIENT_BITS = 256;

/** The mean of numbers as a DOUBLE, or of times in their own type. */
export class Means implements Accumulator {
  private readonly sums: Sums;
  private readonly counts: Counts;

  constructor(
    private readonly input: SqlType,
    private readonly returns: SqlType,
    memory: Allocator,
  ) {
    this.sums = new Sums(input, memory);
    this.counts = new Counts(memory);
  }

  resize(groupCount: number): void {
    this.sums.resize(groupCount);
    this.counts.resize(groupCount);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null, known?: Subtotals[]): void {
    this.sums.update(args, rows, groups, known);
    this.counts.update(args, rows, groups, known);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    this.sums.merge(source.sums, from, into);
    this.counts.merge(source.counts, from, into);
  }

  share(): object {
    return { sums: this.sums.share(), counts: this.counts.share() };
  }

  finish(from: number, to: number): Vector {
    const { counts } = this.counts;
    if (this.returns.id !== 'DOUBLE') return valueResult(this.returns, from, to, (group) => this.meanTime(group));
    const { sums, carried } = this.sums;
    const unit = Number(powerOfTen(scaleOf(this.input)));
    const means = new Float64Array(to - from);
    let nulls: Nulls = null;
    for (let group = from; group < to; group++) {
      if (counts[group] === 0) nulls = withNull(nulls, group - from, to - from);
      else if (group < carried.length) means[group - from] = this.wideMean(group);
      else means[group - from] = sums[group] / (counts[group] * unit);
    }
    return numberResult(DOUBLE, means, nulls);
  }

  private wideMean(group: number): number {
    const divisor = BigInt(this.counts.counts[group]) * powerOfTen(scaleOf(this.input));
    return Number((BigInt(this.sums.total(group)) << BigInt(QUOTIENT_BITS)) / divisor) / 2 ** QUOTIENT_BITS;
  }

  private meanTime(group: number): Value {
    const count = this.counts.counts[group];
    if (count === 0) return null;
    // Halves go towards zero.
    const total = BigInt(this.sums.total(group));
    const nudge = BigInt(count - 1) / 2n;
    return toExact((total < 0n ? total - nudge : total + nudge) / BigInt(count));
  }
}
