import type { ExprNodeDesc } from '../../plan/expr.js';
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
/**
 * A sample can save no more than the work to come, of which the work so far is the only sign. So even when the order
 * looks wrong, the first waits for this share of that to pay for it.
 */
const FIRST_SAMPLE_SHARE = 0.1;
/** The order looks wrong when a term's rank so far is this many times that of a later one. */
const INVERSION = 2;
/** What a term's sample costs apart from its rows, in nanoseconds. The code runs too seldom for V8 to compile it. */
const SAMPLE_OVERHEAD = 30_000;
/** A call on fewer rows measures overhead, not the term. */
const MIN_TIMED_ROWS = 32;
/** A cost is taken once the clock has moved in this many calls, so a coarse clock only makes it take longer. */
const TICKS_PER_MEASUREMENT = 6;
/** The first batches are all timed, as the costs are still guesses. After them, one in every few is. */
const LEARNING_BATCHES = 12;
const TIMED_BATCH_INTERVAL = 4;
/** Until it has seen this many rows, a term may still be running in V8's interpreter. */
const WARM_ROWS = 30_000;
/** What a call costs whatever its rows, in nanoseconds. */
const CALL_COST = 200;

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

  /** Its cost for each row that it has decided. One that has had no rows is taken to decide them all. */
  get rank(): number {
    return (this.cost * (this.rowsIn + 1)) / (this.rowsIn - this.rowsOut + 1);
  }

  recordTime(rows: number, milliseconds: number): void {
    this.milliseconds += milliseconds;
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
    const interval = this.batches < LEARNING_BATCHES ? 1 : TIMED_BATCH_INTERVAL * this.backoff;
    this.timing = this.batches++ % interval === 0 || this.profiling;
    if (rows < MIN_TIMED_ROWS) return false;
    if (this.credit >= this.sampleCost) return true;
    const mayHurry = !this.hasSampled && this.credit * FIRST_SAMPLE_SHARE >= this.sampleCost * SAMPLING_BUDGET;
    return mayHurry && this.looksWrong();
  }

  /** Ends a batch that took about `work` nanoseconds. Work beyond the expected brings the next sample forward. */
  endBatch(rows: number, work: number): void {
    if (!this.adaptive) return;
    if (!this.hasSampled) {
      // A guessed cost may be far too low, and a coarse clock may not have moved.
      const measured = this.timing ? this.terms.reduce((sum, term) => sum + term.milliseconds * 1e6, 0) : 0;
      this.credit = Math.max(this.credit + work * SAMPLING_BUDGET, measured * SAMPLING_BUDGET);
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

  /** By the rows that each term has decided so far, at its guessed cost. What is measured this early is mostly warm-up. */
  private byRank(): number[] {
    const ranks = this.terms.map(({ rank, cost, guessedCost }) => (rank * guessedCost) / cost);
    return this.order.toSorted((left, right) => ranks[left] - ranks[right]);
  }

  private looksWrong(): boolean {
    let highest = 0;
    for (const index of this.order) {
      const { rank } = this.terms[index];
      if (rank * INVERSION < highest) return true;
      highest = Math.max(highest, rank);
    }
    return false;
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
