import type { ExprNodeDesc } from '../../plan/expr.js';
import { LOOKUP_COST } from '../../plan/expr-cost.js';
import type { TermHistory } from '../../plan/term-history.js';
import { countBits } from '../../vector/words.js';

/** Rows on which every term is tried when the order is reconsidered. */
export const SAMPLE_ROWS = 256;
const WORDS = SAMPLE_ROWS / 32;
/** The share of the work that goes to sampling at first. */
const SAMPLING_BUDGET = 0.01;
/** A smaller share of the work is within a sample's error. The order then stays, and sampling halves, down to a limit. */
const WORTHWHILE_SAVING = 0.05;
const MAX_PATIENCE = 4;
/** Work this many times what the last sample promised means that the data has changed. */
const DRIFT = 1.25;
/** What a term's sample costs apart from its rows, in nanoseconds. The code runs too seldom for V8 to compile it. */
const SAMPLE_OVERHEAD = 30_000;
/** A call on fewer rows measures overhead, not the term. */
const MIN_TIMED_ROWS = 32;
/** A cost is taken once the clock has moved in this many calls, so a coarse clock only makes it take longer. */
const TICKS_PER_MEASUREMENT = 6;
/** The first batches are all timed, as the costs are still guesses, unless they prove quicker than this in nanoseconds. */
const LEARNING_BATCHES = 12;
const QUICK_BATCH = 150_000;
/** After them one in every few is, and no more than one for so many nanoseconds of work. */
const TIMED_BATCH_INTERVAL = 4;
const WORK_PER_TIMING = 1_000_000;
/** Until it has seen this many rows, a term may still be running in V8's interpreter. */
const WARM_ROWS = 30_000;
/** What a call costs whatever its rows, in nanoseconds. */
const CALL_COST = 200;

/** No scattering of its rows makes a cheap term take this long for each. */
const MAX_CHEAP_TIME = 100;

const NO_CALL = { time: 0, rows: 1 };

/** One term of an AND or an OR, and what it has done. */
export class Term {
  rowsIn = 0;
  /** The rows that it left undecided. */
  rowsOut = 0;
  milliseconds = 0;
  /** Nanoseconds for each row: a guess at first, then measured. */
  cost: number;
  /** A bit for each row of the last sample that it left undecided. */
  readonly undecided = new Int32Array(WORDS);
  private windowTime = 0;
  private windowRows = 0;
  private windowTicks = 0;
  /** The window's call that took longest for each row. */
  private slowest = NO_CALL;
  private timedRows = 0;
  private lastMeasured = 0;

  /** `label` is a description, for a term that is not part of the query. */
  constructor(
    readonly label: ExprNodeDesc | string,
    readonly guessedCost: number,
  ) {
    this.cost = Math.max(guessedCost, 0.5);
  }

  get isRuntimeFilter(): boolean {
    return typeof this.label === 'string';
  }

  /** One that has had no rows is taken to decide them all. */
  get undecidedShare(): number {
    return this.rowsOut / (this.rowsIn + 1);
  }

  /** Its cost for each row that it has decided. */
  get rank(): number {
    return this.cost / (1 - this.undecidedShare);
  }

  /** `isCheap` is for a comparison or a lookup on columns in memory, whose time only says how scattered its rows are. */
  recordTime(rows: number, milliseconds: number, isCheap: boolean): void {
    this.milliseconds += milliseconds;
    if (isCheap && milliseconds * 1e6 <= rows * MAX_CHEAP_TIME) {
      this.cost = Math.min(this.cost, LOOKUP_COST);
      return;
    }
    if (rows < MIN_TIMED_ROWS) return;
    const time = milliseconds * 1e6 - CALL_COST;
    this.windowTime += time;
    this.windowRows += rows;
    this.timedRows += rows;
    if (milliseconds === 0) return;
    // A collection or a lost time slice only ever adds time. So one call can show that a guess is too high, the slowest
    // call of a window is left out, and a cost falls at once while a leap has to be seen twice.
    if (this.lastMeasured === 0) this.cost = Math.min(this.cost, (milliseconds * 1e6) / rows);
    if (time / rows > this.slowest.time / this.slowest.rows) this.slowest = { time, rows };
    if (++this.windowTicks < TICKS_PER_MEASUREMENT) return;
    const measured = Math.max((this.windowTime - this.slowest.time) / (this.windowRows - this.slowest.rows), 0.1);
    const isWarm = this.timedRows + this.rowsIn >= WARM_ROWS;
    const ceiling = isWarm ? Math.max(this.lastMeasured, this.cost * 2) : Math.max(4 * this.guessedCost, this.cost);
    this.cost = Math.min(measured, ceiling);
    this.lastMeasured = measured;
    this.windowTime = 0;
    this.windowRows = 0;
    this.windowTicks = 0;
    this.slowest = NO_CALL;
  }
}

function countCommon(left: Int32Array, right: Int32Array): number {
  let count = 0;
  for (let word = 0; word < WORDS; word++) count += countBits(left[word] & right[word]);
  return count;
}

/** Clears the bits of `open` that `other` lacks, and counts those that are left. */
function keepCommon(open: Int32Array, other: Int32Array): number {
  for (let word = 0; word < WORDS; word++) open[word] &= other[word];
  return countCommon(open, open);
}

/**
 * Decides in which order the terms of an AND or an OR run. When adaptive, it now and then has every term tried on a
 * sample of a batch. The term with the least cost for each row decided goes first, and the next is chosen on the rows
 * that this leaves, so terms that say the same thing are not counted twice.
 */
export class TermOrder {
  /** Positions in `terms`. */
  order: readonly number[];
  /** Whether this batch's calls are to be timed. */
  timing: boolean;
  /** A bit for each row of the sample that the terms so far leave undecided. */
  private readonly open = new Int32Array(WORDS);
  private batches = 0;
  /** Nanoseconds in the batches that were timed, and since the last of them. */
  private measuredWork = 0;
  private untimedWork = 0;
  private hasSampled = false;
  private readonly hasRuntimeTerms: boolean;
  /** Nanoseconds earned toward the next sample. */
  private credit = 0;
  /** For each place in the order, the share of the last sample that reached it. */
  private shares: readonly number[] = [];
  private sampleCost: number;
  /** How many times less often than at first it samples and times. */
  private backoff = 1;

  constructor(
    readonly name: 'and' | 'or',
    readonly terms: readonly Term[],
    private readonly adaptive: boolean,
    private readonly profiling: boolean,
    private readonly history?: TermHistory,
  ) {
    this.sampleCost = this.costOfSample(SAMPLE_ROWS);
    this.order = terms.map((_, index) => index);
    this.timing = profiling;
    this.hasRuntimeTerms = terms.some((term) => term.isRuntimeFilter);
  }

  /** Begins a batch, and says whether a sample of it is due. */
  startBatch(rows: number): boolean {
    if (!this.adaptive) return false;
    const isDue = this.batches % (TIMED_BATCH_INTERVAL * this.backoff) === 0 && this.untimedWork >= WORK_PER_TIMING;
    const isLearning = this.batches < LEARNING_BATCHES && this.measuredWork >= (this.batches - 1) * QUICK_BATCH;
    this.timing = isLearning || isDue || this.profiling;
    this.batches++;
    if (this.timing) this.untimedWork = 0;
    if (rows < MIN_TIMED_ROWS) return false;
    if (this.credit >= this.sampleCost) return true;
    // The first sample may come early, if it promises to save more than it costs. The work so far stands for that to come.
    const work = this.credit / SAMPLING_BUDGET;
    return (
      !this.hasSampled && this.timing && work > 2 * this.sampleCost && work * this.likelySaving() > 2 * this.sampleCost
    );
  }

  /** Ends a batch that took about `work` nanoseconds. Work beyond the expected brings the next sample forward. */
  endBatch(rows: number, work: number): void {
    if (!this.adaptive) return;
    this.untimedWork += work;
    if (this.timing) this.measuredWork = this.terms.reduce((sum, term) => sum + term.milliseconds * 1e6, 0);
    if (!this.hasSampled) {
      // A guessed cost may be far too low, and a coarse clock may not have moved.
      this.credit = Math.max(this.credit + work * SAMPLING_BUDGET, this.measuredWork * SAMPLING_BUDGET);
      // No estimate has placed a run-time filter, and a sample may never pay. So after 1, 2, 4, … batches the counts do.
      if (this.hasRuntimeTerms && countBits(this.batches) === 1) this.order = this.byRank();
      return;
    }
    // At today's costs, as those of the last sample may have been measured before V8 had compiled the terms.
    const expected = this.costOf(this.order, this.shares) * rows;
    this.credit += (work * SAMPLING_BUDGET) / this.backoff + Math.max(0, work - expected * DRIFT) / 4;
  }

  /** Chooses the order from the terms' `undecided` bits for a sample of `size` rows. */
  reorder(size: number): void {
    const proposed = this.greedyOrder(size);
    const [before, after] = [this.order, proposed].map((order) => this.costOf(order, this.sharesOf(order, size)));
    const isBetter = after < before * (1 - WORTHWHILE_SAVING);
    if (isBetter) this.order = proposed;
    this.shares = this.sharesOf(this.order, size);
    this.backoff = isBetter ? 1 : Math.min(MAX_PATIENCE, this.backoff * 2);
    this.credit = 0;
    this.hasSampled = true;
    this.sampleCost = this.costOfSample(size);
    const ordered = this.order.map((index) => this.terms[index]);
    this.history?.record(
      this.name,
      ordered.flatMap(({ label, cost }) => (typeof label === 'string' ? [] : { expr: label, cost })),
    );
  }

  /** By the rows that each term has decided so far. */
  private byRank(): number[] {
    return this.order.toSorted((left, right) => this.terms[left].rank - this.terms[right].rank);
  }

  /** The share of the work that the order by rank would save, if the terms are independent. */
  private likelySaving(): number {
    const { terms, order } = this;
    const costIn = (some: readonly number[]): number =>
      some.reduceRight((rest, index) => terms[index].cost + rest * terms[index].undecidedShare, 0);
    return 1 - costIn(this.byRank()) / costIn(order);
  }

  private costOfSample(size: number): number {
    return this.terms.reduce((sum, term) => sum + (term.cost + 4) * size + SAMPLE_OVERHEAD, 0);
  }

  private sharesOf(order: readonly number[], size: number): number[] {
    const open = this.open.fill(-1);
    const reaching = [size, ...order.map((index) => keepCommon(open, this.terms[index].undecided))];
    return order.map((_, place) => (reaching[place] + 1) / size);
  }

  /** Nanoseconds for each row. */
  private costOf(order: readonly number[], shares: readonly number[]): number {
    return order.reduce((sum, index, place) => sum + this.terms[index].cost * shares[place], 0);
  }

  private greedyOrder(size: number): number[] {
    const open = this.open.fill(-1);
    const alone = this.terms.map((term) => 1 - countCommon(term.undecided, open) / size);
    const waiting = [...this.order];
    const order: number[] = [];
    let openCount = size;
    while (waiting.length > 0) {
      const ranks = waiting.map((index, place) => {
        const decided = openCount - countCommon(this.terms[index].undecided, open);
        // With few rows left, the term's rate on the whole sample fills in. The term in place wins a near tie.
        const rate = (decided + 2 * alone[index] + 0.01) / (openCount + 2);
        return (this.terms[index].cost / rate) * (place === 0 ? 0.9 : 1);
      });
      const [best] = waiting.splice(ranks.indexOf(Math.min(...ranks)), 1);
      order.push(best);
      openCount = keepCommon(open, this.terms[best].undecided);
    }
    return order;
  }
}
