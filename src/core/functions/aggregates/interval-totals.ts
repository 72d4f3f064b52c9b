import { SkepError } from '../../common/errors.js';
import type { Allocator } from '../../memory/allocator.js';
import { fitsType, toExact } from '../../types/exact.js';
import { DAYS_PER_MONTH } from '../../types/interval.js';
import { BIGINT, INTEGER, INTERVAL } from '../../types/sql-type.js';
import { type Interval, MICROS_PER_DAY } from '../../types/value.js';
import type { Selection } from '../../vector/selection.js';
import { type FlatVector, fieldTypesOf, type StructVector, type Vector } from '../../vector/vector.js';
import type { Accumulator } from '../definition.js';
import { valueResult } from './state.js';
import { Counts, Sums } from './totals.js';

/** The sum of intervals, or their mean: what does not divide moves down to the next unit, at 30 days to the month. */
export class IntervalTotals implements Accumulator {
  /** Of the months, the days and the microseconds. */
  private readonly sums: readonly Sums[];
  private readonly counts: Counts;

  constructor(
    private readonly isMean: boolean,
    memory: Allocator,
  ) {
    this.sums = fieldTypesOf(INTERVAL).map(() => new Sums(BIGINT, memory));
    this.counts = new Counts(memory);
  }

  resize(groupCount: number): void {
    for (const part of [...this.sums, this.counts]) part.resize(groupCount);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    for (const [index, field] of (args[0] as StructVector).fields.entries())
      this.sums[index].update([field], rows, groups);
    this.counts.update(args, rows, groups);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    for (const [index, sums] of this.sums.entries()) sums.merge(source.sums[index], from, into);
    this.counts.merge(source.counts, from, into);
  }

  share(): object {
    return { sums: this.sums.map((sums) => sums.share()), counts: this.counts.share() };
  }

  finish(from: number, to: number): Vector {
    return valueResult(INTERVAL, from, to, (group) => (this.counts.counts[group] === 0 ? null : this.resultOf(group)));
  }

  private resultOf(group: number): Interval {
    const count = BigInt(this.isMean ? this.counts.counts[group] : 1);
    const [allMonths, ownDays, ownMicros] = this.sums.map((sums) => BigInt(sums.total(group)));
    const allDays = ownDays + (allMonths % count) * BigInt(DAYS_PER_MONTH);
    const allMicros = ownMicros + (allDays % count) * BigInt(MICROS_PER_DAY);
    const [months, days, micros] = [Number(allMonths / count), Number(allDays / count), toExact(allMicros / count)];
    if (fitsType(months, INTEGER) && fitsType(days, INTEGER) && fitsType(micros, BIGINT))
      return { months, days, micros };
    throw new SkepError('OVERFLOW', 'Numeric overflow: a sum is out of range for INTERVAL.');
  }
}
