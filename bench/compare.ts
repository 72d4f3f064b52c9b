// Times the same tasks on several engines, after checking that their answers agree.
import { type Digest, difference, digest } from './answers.js';
import type { Answer, Engine } from './engines/engine.js';
import type { Files } from './files.js';
import { figure, printTable } from './markdown.js';
import { geometricMean, median, takeTurns } from './timing.js';
import type { Query } from './workload.js';

const ROUNDS = { rounds: 3, milliseconds: 1000 };
/** A peer whose first run takes longer does not run that task again. */
const PEER_CAP_MILLISECONDS = 5000;
/** Their places in every list of engines. The peers follow. */
export const SKEP = 0;
const DUCKDB = 1;

export interface Task {
  readonly name: string;
  readonly ordered?: boolean;
  run(engine: Engine): Promise<Answer | undefined>;
}

interface Timing {
  readonly first: number;
  /** The median of the later runs, if there were any. */
  warm?: number;
}

export interface Comparison {
  readonly title: string;
  readonly engines: readonly string[];
  /** A timing for each engine that gave the right answer. */
  readonly rows: readonly { readonly name: string; readonly timings: readonly (Timing | undefined)[] }[];
}

export function tasksOf(queries: readonly Query[]): Task[] {
  return queries.map((query) => ({ ...query, run: (engine) => engine.run(query) }));
}

/** The answer to check is the first table's row count. */
export function loadTask(name: string, files: Files): Task {
  return {
    name,
    async run(engine) {
      for (const [table, path] of Object.entries(files)) await engine.load(table, path);
      return engine.run({ name, sql: `SELECT count(*) AS n FROM "${Object.keys(files)[0]}"` });
    },
  };
}

interface Attempt {
  readonly first: number;
  readonly answer?: Digest;
  readonly error?: string;
}

async function attempt(task: Task, engine: Engine): Promise<Attempt> {
  const start = performance.now();
  try {
    const answer = await task.run(engine);
    return { first: performance.now() - start, answer: answer && digest(answer, task.ordered) };
  } catch (error) {
    return { first: Number.NaN, error: String(error).split('\n')[0] };
  }
}

/** An error or a wrong answer is not timed. It gets a note, and fails the run. */
async function firstRuns(task: Task, engines: readonly Engine[], notes: string[]): Promise<(Timing | undefined)[]> {
  const attempts: Attempt[] = [];
  for (const engine of engines) attempts.push(await attempt(task, engine));
  const expected = attempts[DUCKDB].answer;
  return attempts.map(({ first, answer, error }, index) => {
    const wrong = answer && expected && difference(answer, expected);
    if (!error && !wrong) return answer && expected && { first };
    notes.push(`${task.name}: ${engines[index].name} ${error ? `fails with ${error}` : `gives ${wrong}`}`);
    process.exitCode = 1;
    return undefined;
  });
}

/** Prints a table. All first runs come before any warm run, so each task is timed in a process that has run the rest. */
export async function compare(
  title: string,
  engines: readonly Engine[],
  tasks: readonly Task[],
  only: RegExp,
): Promise<Comparison> {
  const chosen = tasks.filter(({ name }) => only.test(name));
  if (chosen.length === 0) throw new Error(`${only} matches none of: ${tasks.map(({ name }) => name).join(', ')}.`);
  const notes: string[] = [];
  const rows = [];
  for (const task of chosen) rows.push({ name: task.name, timings: await firstRuns(task, engines, notes) });
  for (const [row, { timings }] of rows.entries()) {
    const runners = timings.flatMap((timing, index) =>
      timing && (index <= DUCKDB || timing.first <= PEER_CAP_MILLISECONDS) ? [{ timing, engine: engines[index] }] : [],
    );
    if (runners.length === 0) continue;
    const works = runners.map((runner) => () => chosen[row].run(runner.engine));
    for (const [index, times] of (await takeTurns(works, ROUNDS)).entries()) runners[index].timing.warm = median(times);
  }
  const comparison = { title, engines: engines.map(({ name }) => name), rows };
  print(comparison, notes);
  return comparison;
}

/** An engine's time over DuckDB's, for each task. */
export function ratiosOf({ rows }: Comparison, engine: number): (number | undefined)[] {
  return rows.map(({ timings }) => {
    const [own, duckdb] = [timings[engine], timings[DUCKDB]];
    return own && duckdb && (own.warm ?? own.first) / (duckdb.warm ?? duckdb.first);
  });
}

export function meanRatio(comparison: Comparison, engine: number): number | undefined {
  const ratios = ratiosOf(comparison, engine).filter((ratio) => ratio !== undefined);
  return ratios.length > 0 ? geometricMean(ratios) : undefined;
}

function print(comparison: Comparison, notes: readonly string[]): void {
  const { title, engines, rows } = comparison;
  const ratio = (value?: number): string => value?.toFixed(2) ?? '–';
  const time = (timing?: Timing): string => {
    if (!timing) return '–';
    return timing.warm === undefined ? `${figure(timing.first)} (one run)` : figure(timing.warm);
  };
  const ratios = ratiosOf(comparison, SKEP);
  const body = rows.map(({ name, timings: [skep, duckdb, ...peers] }, index) => [
    name,
    skep ? figure(skep.first) : '–',
    time(skep),
    time(duckdb),
    ratio(ratios[index]),
    ...peers.map(time),
  ]);
  const [skepMean, , ...peerMeans] = engines.map((_, index) => ratio(meanRatio(comparison, index)));
  console.log(`### ${title}\n\nMedians in ms. A dash marks work that an engine cannot express or got wrong.\n`);
  printTable(
    ['Work', 'Skep, first run', 'Skep', 'DuckDB', 'Skep ÷ DuckDB', ...engines.slice(DUCKDB + 1)],
    [...body, ['**Geometric mean ÷ DuckDB**', '', '', '', `**${skepMean}**`, ...peerMeans]],
  );
  if (notes.length > 0) console.log(`${notes.map((note) => `- ${note}`).join('\n')}\n`);
}
