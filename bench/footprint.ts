import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Files } from './files.js';

export interface Job {
  readonly threads: number;
  readonly tables: Files;
  readonly queries: readonly string[];
}

export interface Footprint {
  /** Bytes of heap and buffers that loading the tables added. Buffers made by workers are not seen. */
  readonly held: number;
  /** The most that the process's resident bytes grew. */
  readonly peak: number;
  /** The median milliseconds of each query. */
  readonly times: readonly number[];
  /** Milliseconds of CPU on all threads, for one warm run of every query. */
  readonly cpu: number;
  /** For each query, the share of its work that EXPLAIN ANALYZE gives as serial. */
  readonly serialShares: readonly number[];
}

/** Measures Skep alone in a new process, where no other engine's memory is counted. */
export function footprintOf(job: Job): Footprint {
  const script = fileURLToPath(new URL('./footprint-process.ts', import.meta.url));
  const output = execFileSync(process.execPath, [...process.execArgv, '--expose-gc', script, JSON.stringify(job)]);
  return JSON.parse(String(output));
}
