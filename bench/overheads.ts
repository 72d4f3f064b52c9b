// What Skep costs when there is little to do, and how its cost grows with the rows.
import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { withDuckdb } from './engines/duckdb.js';
import { quoted, readerOf } from './engines/engine.js';
import { withEngines } from './engines/index.js';
import { generateTables } from './files.js';
import { footprintOf } from './footprint.js';
import { counted, figure, megabytes, printTable } from './markdown.js';
import type { Options } from './options.js';
import { geometricMean, median, medianRatio, takeTurns } from './timing.js';
import { QUERIES } from './workload.js';

const SMALL_ROWS = 1000;
/** One short query is too little for a turn: it would mostly time the change of engine. */
const QUERIES_A_TURN = 100;
const GROWTH = 10;
const IMPORT_ROUNDS = 101;
const COMMAND = fileURLToPath(new URL('../dist/skep.js', import.meta.url));

async function reportCommand({ scratch }: Options): Promise<void> {
  const { sales } = await generateTables(SMALL_ROWS, scratch);
  const csv = quoted(join(scratch, 'small.csv'));
  await withDuckdb((connection) => connection.run(`COPY (FROM ${readerOf(sales)}) TO ${csv}`));
  const calls = [
    [COMMAND, `SELECT channel, sum(price) FROM ${csv} GROUP BY channel`],
    ['-e', '0'],
  ];
  const works = calls.map((call) => () => promisify(execFile)(process.execPath, call));
  const [skep, node] = (await takeTurns(works, { rounds: 11 })).map(median);
  printTable(
    ['The command', 'skep, ms', '`node -e 0`, ms', 'Difference, ms'],
    [[`A GROUP BY on a CSV file of ${counted(SMALL_ROWS, 'row')}`, ...[skep, node, skep - node].map(figure)]],
  );
}

function reportImport(): void {
  const scripts = [
    "await import('skep')",
    "await (await import('@duckdb/node-api')).DuckDBInstance.create(':memory:')",
  ];
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  // Each process times itself, which leaves out the start of Node.
  const timeOf = (script: string): number => {
    const timed = `const start = performance.now(); ${script}; console.log(performance.now() - start);`;
    return Number(execFileSync(process.execPath, ['--input-type=module', '-e', timed], { cwd }));
  };
  const rounds = Array.from({ length: IMPORT_ROUNDS }, () => scripts.map(timeOf));
  const [skep, duckdb] = scripts.map((_, index) => rounds.map((round) => round[index]));
  const figures = [figure(median(skep)), figure(median(duckdb)), medianRatio(skep, duckdb).toFixed(2)];
  printTable(
    ['In a new process', 'Skep, ms', 'DuckDB, ms', 'Ratio'],
    [['Importing the library, and for DuckDB opening an instance', ...figures]],
  );
}

async function reportOneLiner({ threads, scratch }: Options): Promise<void> {
  const tables = await generateTables(SMALL_ROWS, scratch);
  const [skep, duckdb] = await withEngines({ peers: [], threads, tables }, (engines) => {
    const works = engines.map((engine) => {
      // The text is new each time, so that it has to be parsed.
      let limit = 500;
      return async () => {
        for (let query = 0; query < QUERIES_A_TURN; query++) {
          limit += 0.01;
          await engine.run({ name: 'One line', sql: `SELECT count(*) FROM sales WHERE price > ${limit.toFixed(2)}` });
        }
      };
    });
    return takeTurns(works, { rounds: 3, milliseconds: 4000 });
  });
  const figures = [skep[0], median(skep), median(duckdb)].map((time) => figure(time / QUERIES_A_TURN));
  printTable(
    ['A one-line query', `Skep, mean of the first ${QUERIES_A_TURN}, ms`, 'Skep, ms', 'DuckDB, ms'],
    [[`A filtered count of ${counted(SMALL_ROWS, 'row')}, with parsing`, ...figures]],
  );
}

async function reportGrowth({ rows, threads, only, scratch }: Options): Promise<void> {
  const chosen = QUERIES.filter(({ name }) => only.test(name));
  if (chosen.length === 0) throw new Error(`${only} matches no query.`);
  const measure = async (size: number) =>
    footprintOf({ threads, tables: await generateTables(size, scratch), queries: chosen.map(({ sql }) => sql) });
  const fewer = Math.ceil(rows / GROWTH);
  const [small, large] = [await measure(fewer), await measure(rows)];
  const line = (name: string, before: number, after: number, format = figure): string[] => [
    name,
    format(before),
    format(after),
    (after / before).toFixed(1),
  ];
  printTable(
    ['Ten times the rows', counted(fewer, 'row'), counted(rows, 'row'), 'Growth'],
    [
      ...chosen.map(({ name }, index) => line(`${name}, ms`, small.times[index], large.times[index])),
      line('**Geometric mean, ms**', geometricMean(small.times), geometricMean(large.times)),
      line('**Peak resident memory above the start, MB**', small.peak, large.peak, megabytes),
    ],
  );
}

export async function run(options: Options): Promise<void> {
  console.log(`### Overheads: medians, ${counted(options.threads, 'thread')}\n`);
  reportImport();
  await reportCommand(options);
  await reportOneLiner(options);
  await reportGrowth(options);
}
