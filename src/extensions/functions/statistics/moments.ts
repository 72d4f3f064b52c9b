import { NO_NUMBERS, numberResult, withNull } from '../../../core/functions/aggregates/state.js';
import type { Accumulator } from '../../../core/functions/definition.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { DOUBLE } from '../../../core/types/sql-type.js';
import type { Selection } from '../../../core/vector/selection.js';
import type { FlatVector, Nulls, NumericVector, Vector } from '../../../core/vector/vector.js';

/** Of pairs (y, x): the means, and the sums of squares and of products of the distances from them. */
export interface Moments {
  readonly count: number;
  readonly meanX: number;
  readonly meanY: number;
  readonly sxx: number;
  readonly syy: number;
  readonly sxy: number;
}

export type Statistic = (moments: Moments) => number | null;

const COUNT = 0;
const MEAN_X = 1;
const MEAN_Y = 2;
const SXX = 3;
const SYY = 4;
const SXY = 5;
const WIDTH = 6;

/** Updates by Welford's method and merges by Chan's, so a large mean costs no precision. A lone argument is y and x. */
export class MomentAccumulator implements Accumulator {
  private state = NO_NUMBERS;

  constructor(
    private readonly statistic: Statistic,
    private readonly memory: Allocator,
  ) {}

  resize(groupCount: number): void {
    this.state = this.memory.grow(this.state, groupCount * WIDTH);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const { state } = this;
    const ys = (args[0] as NumericVector).values;
    const xs = (args.at(-1) as NumericVector).values;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const at = groups === null ? 0 : groups[row] * WIDTH;
      const count = ++state[at + COUNT];
      const x = xs[row];
      const y = ys[row];
      const dx = x - state[at + MEAN_X];
      const dy = y - state[at + MEAN_Y];
      state[at + MEAN_X] += dx / count;
      state[at + MEAN_Y] += dy / count;
      state[at + SXX] += dx * (x - state[at + MEAN_X]);
      state[at + SYY] += dy * (y - state[at + MEAN_Y]);
      state[at + SXY] += dx * (y - state[at + MEAN_Y]);
    }
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    const { state } = this;
    const other = source.state;
    for (let k = 0; k < from.length; k++) {
      const at = into[k] * WIDTH;
      const otherAt = from[k] * WIDTH;
      if (other[otherAt + COUNT] === 0) continue;
      const share = other[otherAt + COUNT] / (state[at + COUNT] + other[otherAt + COUNT]);
      const weight = state[at + COUNT] * share;
      const dx = other[otherAt + MEAN_X] - state[at + MEAN_X];
      const dy = other[otherAt + MEAN_Y] - state[at + MEAN_Y];
      state[at + COUNT] += other[otherAt + COUNT];
      state[at + MEAN_X] += dx * share;
      state[at + MEAN_Y] += dy * share;
      state[at + SXX] += other[otherAt + SXX] + weight * dx * dx;
      state[at + SYY] += other[otherAt + SYY] + weight * dy * dy;
      state[at + SXY] += other[otherAt + SXY] + weight * dx * dy;
    }
  }

  share(): object {
    return { state: this.state };
  }

  finish(from: number, to: number): Vector {
    const results = new Float64Array(to - from);
    let nulls: Nulls = null;
    for (let group = from; group < to; group++) {
      const moments = this.momentsAt(group * WIDTH);
      const result = moments.count === 0 ? null : this.statistic(moments);
      if (result === null) nulls = withNull(nulls, group - from, to - from);
      else results[group - from] = result;
    }
    return numberResult(DOUBLE, results, nulls);
  }

  private momentsAt(at: number): Moments {
    const { state } = this;
    return {
      count: state[at + COUNT],
      meanX: state[at + MEAN_X],
      meanY: state[at + MEAN_Y],
      sxx: state[at + SXX],
      syy: state[at + SYY],
      sxy: state[at + SXY],
    };
  }
}
