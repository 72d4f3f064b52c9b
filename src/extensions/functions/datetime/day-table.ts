const SLOTS = 8192;
/** A function that is called only a few times gets no table. */
const MISSES_BEFORE_TABLE = 32;

/**
 * Remembers a function of a day. Rows have few different days, so the calendar is seldom consulted. And a loop that
 * calls `get` has one callee whatever the function, which V8 can inline.
 */
export class DayTable {
  /** A slot holds a day that ends in the slot's bits. Slot 0 starts with a value, so the other zeros match no day. */
  private days = new Int32Array(1);
  private values = new Float64Array(1);
  private misses = 0;

  constructor(private readonly compute: (days: number) => number) {
    this.values[0] = compute(0);
  }

  get(day: number): number {
    const slot = day & (this.days.length - 1);
    return this.days[slot] === day ? this.values[slot] : this.learn(day);
  }

  private learn(day: number): number {
    if (++this.misses === MISSES_BEFORE_TABLE) {
      this.days = new Int32Array(SLOTS);
      this.values = new Float64Array(SLOTS);
      this.values[0] = this.compute(0);
    }
    const slot = day & (this.days.length - 1);
    this.days[slot] = day;
    this.values[slot] = this.compute(day);
    return this.values[slot];
  }
}
