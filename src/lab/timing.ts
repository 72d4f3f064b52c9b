import { Bench } from 'tinybench';
import type { Work } from '../core/common/work.js';

/** With fewer samples there is no telling the spread, and more add little. */
const MIN_ROUNDS = 3;
export const PLANNED_ROUNDS = 12;
const MAX_ROUNDS = 30;
/** A run shorter than this is repeated within its round, and the mean taken, which a coarse clock allows. */
const SLICE_MILLISECONDS = 0.2;
/** However steady the samples, a difference below this share does not carry over to another process. */
const NOISE_FLOOR = 0.02;

/** For normal noise: 1.4826 gives the standard deviation, and a median varies 1.2533 times as much as a mean. */
const DEVIATION_TO_ERROR = 1.4826 * 1.2533;

export interface Timing {
  readonly median: number;
  readonly margin: number;
  readonly samples: number;
}

/** Sets up one run, untimed, and gives the function to time. */
export type Contender = () => () => void;

function medianOf(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median and its 95% margin. The spread is the median absolute deviation, which a few slow samples do not widen. */
export function summarize(samples: readonly number[]): Timing {
  const median = medianOf(samples);
  const deviation = medianOf(samples.map((sample) => Math.abs(sample - median)));
  const standardError = (DEVIATION_TO_ERROR * deviation) / Math.sqrt(samples.length);
  // Close to Student's t.
  const critical = 1.96 + 4.7 / (samples.length - 1);
  return { median, margin: critical * standardError, samples: samples.length };
}

/** For timings sorted by median: each one's place, shared with the fastest from which it cannot be told apart. */
export function placesOf(timings: readonly Timing[]): number[] {
  let leader = 0;
  return timings.map(({ median, margin }, index) => {
    const { median: leading, margin: leadingMargin } = timings[leader];
    if (median - leading > Math.max(margin + leadingMargin, leading * NOISE_FLOOR)) leader = index;
    return leader + 1;
  });
}

/** Times the contenders in turns, so that a busy moment on the machine slows them all alike. */
export function* race(contenders: readonly Contender[], deadline: number): Work<Timing[]> {
  const slice = Math.min(SLICE_MILLISECONDS, (deadline - performance.now()) / (4 * PLANNED_ROUNDS * contenders.length));
  const clock = (): number => performance.now();
  const bench = new Bench({ time: Math.max(0, slice), iterations: 1, warmup: false, throws: true, now: clock });
  for (const [index, setUp] of contenders.entries()) {
    let run = (): void => {};
    const beforeEach = (): void => {
      run = setUp();
    };
    bench.add(String(index), () => run(), { beforeEach, async: false });
  }
  const samples = contenders.map((): number[] => []);
  // Round 0 is the warm-up.
  for (let round = 0; round <= MAX_ROUNDS; round++) {
    const started = performance.now();
    for (const [index, task] of bench.tasks.entries()) {
      task.reset();
      const { result } = task.runSync();
      if (round > 0 && result.state === 'completed') samples[index].push(result.latency.mean);
      yield;
    }
    const now = performance.now();
    if (round >= MIN_ROUNDS && now + (now - started) > deadline) break;
  }
  return samples.map(summarize);
}
