import { Bench } from 'tinybench';

export type Work = () => Promise<unknown>;

export interface Rounds {
  /** At least this many, and then more until the time is used up. */
  readonly rounds: number;
  readonly milliseconds?: number;
  /** The clock that times each run, if not the wall's. */
  readonly now?: () => number;
}

/** Runs each once a round, so that a busy moment slows them all alike. Gives the milliseconds of every run of each. */
export async function takeTurns(
  works: readonly Work[],
  { rounds, milliseconds = 0, now }: Rounds,
): Promise<number[][]> {
  const bench = new Bench({ now, time: 0, iterations: 1, warmup: false, throws: true });
  // Unless it is told, tinybench makes an extra call to learn whether a task is asynchronous.
  for (const [index, work] of works.entries()) bench.add(String(index), work, { async: true });
  const times = works.map((): number[] => []);
  const deadline = performance.now() + milliseconds;
  for (let round = 0; round < rounds || performance.now() < deadline; round++) {
    bench.reset();
    for (const [index, { result }] of (await bench.run()).entries()) {
      if (result.state === 'completed') times[index].push(result.latency.min);
    }
  }
  return times;
}

/** As `takeTurns`, but in every rotation, forwards and backwards, as each finds the caches as the one before left them. */
export async function takeEvenTurns(
  works: readonly Work[],
  { rounds, milliseconds = 0, now }: Rounds,
): Promise<number[][]> {
  const times = works.map((): number[] => []);
  const deadline = performance.now() + milliseconds;
  for (let round = 0; round < rounds || round % (2 * works.length) > 0 || performance.now() < deadline; round++) {
    const order = works.map((_, place) => (round + place) % works.length);
    if (Math.floor(round / works.length) % 2 === 1) order.reverse();
    const taken = await takeTurns(
      order.map((index) => works[index]),
      { rounds: 1, now },
    );
    for (const [place, index] of order.entries()) times[index].push(...taken[place]);
  }
  return times;
}

/** A short trial that ranks pieces of SQL by the fastest run of each. */
export async function fastestFirst(
  texts: readonly string[],
  workOf: (sql: string) => Work,
  trial: Rounds,
): Promise<{ sql: string; time: number }[]> {
  const times = await takeTurns(texts.map(workOf), trial);
  return texts
    .map((sql, index) => ({ sql, time: Math.min(...times[index]) }))
    .sort((left, right) => left.time - right.time);
}

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((left, right) => left - right);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/** Compares two works round by round, which cancels a slow spell of the machine that lasts longer than a round. */
export const medianRatio = (times: readonly number[], others: readonly number[]): number =>
  median(times.map((time, round) => time / others[round]));

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** A clock in milliseconds. On one thread it gives the work's time, and other work on the machine disturbs it little. */
export function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
