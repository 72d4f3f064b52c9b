import { inSlices, type Work } from '../../../common/work.js';
import type { Bag } from '../../../functions/definition.js';
import type { Value } from '../../../types/value.js';
import { ColumnBuilder } from '../../../vector/builder.js';
import type { Ranking } from '../../../vector/sort.js';
import { type FlatVector, valueAt } from '../../../vector/vector.js';
import type { FrameAggregation } from './job.js';
import { slide } from './slide.js';

/** The values of a moving frame, counted by rank. Each of its two indexes is kept only once it has been asked for. */
class SlidingBag implements Bag {
  size = 0;
  distinctCount = 0;
  private readonly counts: Int32Array;
  /** For each rank in the bag, the first member that has it. */
  private readonly firsts: Int32Array;
  /** For each member, the next of the same rank. */
  private readonly nextAlike: Int32Array;
  /** A Fenwick tree of the weights. */
  private totals: Int32Array | undefined;
  /** A knockout tournament between the ranks. Slot 1 has the most frequent, and the ranks start at the middle. */
  private winners: Int32Array | undefined;

  constructor(
    private readonly job: FrameAggregation,
    private readonly ranking: Ranking,
    private readonly distinct: boolean,
  ) {
    this.counts = job.scratch.allocate(Int32Array, ranking.distinctCount);
    this.firsts = job.scratch.allocate(Int32Array, ranking.distinctCount);
    this.nextAlike = job.scratch.allocate(Int32Array, job.rows.length);
  }

  *link(): Work {
    const { firsts, nextAlike } = this;
    const last = nextAlike.length - 1;
    yield* inSlices(0, nextAlike.length, (from, to) => {
      for (let member = last - from; member > last - to; member--) {
        const rank = this.rankOf(member);
        nextAlike[member] = firsts[rank];
        firsts[rank] = member;
      }
    });
  }

  enter(member: number, atStart: boolean): void {
    const rank = this.rankOf(member);
    const isNew = this.counts[rank]++ === 0;
    if (isNew) this.distinctCount++;
    if (isNew || atStart) this.firsts[rank] = member;
    this.reweigh(rank, isNew || !this.distinct ? 1 : 0);
  }

  leave(member: number, atStart: boolean): void {
    const rank = this.rankOf(member);
    const isGone = --this.counts[rank] === 0;
    if (isGone) this.distinctCount--;
    if (atStart) this.firsts[rank] = this.nextAlike[member];
    this.reweigh(rank, isGone || !this.distinct ? -1 : 0);
  }

  nth(place: number): Value {
    this.totals ??= this.buildTotals();
    const { totals } = this;
    let rank = 0;
    let rest = place;
    for (let stride = 1 << (31 - Math.clz32(totals.length)); stride > 0; stride >>= 1) {
      if (rank + stride < totals.length && totals[rank + stride] <= rest) {
        rank += stride;
        rest -= totals[rank];
      }
    }
    return this.valueOfRank(rank);
  }

  mostFrequent(): Value {
    this.winners ??= this.buildWinners();
    return this.valueOfRank(this.winners[1]);
  }

  private rankOf(member: number): number {
    return this.ranking.ranks[this.job.rows[member]];
  }

  private valueOfRank(rank: number): Value {
    return valueAt(this.job.args[0], this.job.rows[this.firsts[rank]]);
  }

  private weight(rank: number): number {
    return this.distinct ? Math.min(1, this.counts[rank]) : this.counts[rank];
  }

  private reweigh(rank: number, change: number): void {
    const { totals, winners } = this;
    this.size += change;
    if (totals) for (let i = rank + 1; i < totals.length; i += i & -i) totals[i] += change;
    if (winners) for (let slot = (this.counts.length + rank) >> 1; slot > 0; slot >>= 1) this.play(winners, slot);
  }

  private play(winners: Int32Array, slot: number): void {
    const left = winners[2 * slot];
    const right = winners[2 * slot + 1];
    const lead = this.weight(left) - this.weight(right) || this.firsts[right] - this.firsts[left];
    winners[slot] = lead > 0 ? left : right;
  }

  private buildTotals(): Int32Array {
    const totals = this.job.scratch.allocate(Int32Array, this.counts.length + 1);
    for (let i = 1; i < totals.length; i++) {
      totals[i] += this.weight(i - 1);
      if (i + (i & -i) < totals.length) totals[i + (i & -i)] += totals[i];
    }
    return totals;
  }

  private buildWinners(): Int32Array {
    const rankCount = this.counts.length;
    const winners = this.job.scratch.allocate(Int32Array, 2 * rankCount);
    for (let rank = 0; rank < rankCount; rank++) winners[rankCount + rank] = rank;
    for (let slot = rankCount - 1; slot > 0; slot--) this.play(winners, slot);
    return winners;
  }
}

/** Slides one bag through all the frames. */
export function* aggregateByBag(
  job: FrameAggregation,
  ofBag: (bag: Bag) => Value,
  ranking: Ranking,
  distinct: boolean,
): Work<FlatVector> {
  const { returns, empty = null } = job.overload;
  const results = new ColumnBuilder(returns, job.memory);
  const bag = new SlidingBag(job, ranking, distinct);
  yield* bag.link();
  yield* slide(job.frames, {
    enter: (member, atStart) => bag.enter(member, atStart),
    leave: (member, atStart) => bag.leave(member, atStart),
    arrive: () => results.appendValue(bag.size === 0 ? empty : ofBag(bag)),
  });
  return results.finish();
}
