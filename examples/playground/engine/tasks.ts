// What the page needs of the worker beyond SQL. Each call comes with a port of its own, for the reply and for aborting.
import { type Database, type Dialect, type Inspection, parse, type Span, type Statement } from 'skep';
import type { LabOptions, PredicateReport } from 'skep/lab';

const READING: readonly Statement['kind'][] = ['query', 'describe', 'summarize', 'show'];

export type Findings = Omit<Inspection, 'toString'>;

export interface Outline {
  /** Whether the script only reads, so that running it again changes nothing. */
  readonly onlyReads: boolean;
  /** The last statement, without any EXPLAIN before it. */
  readonly last?: { readonly sql: string; readonly span: Span; readonly isQuery: boolean; readonly hasQuery: boolean };
}

export interface LabRun {
  readonly report: PredicateReport;
  readonly text: string;
  readonly html: string;
}

export type Reply = { readonly value: unknown } | { readonly error: string };

const tasksOf = (db: Database, signal: AbortSignal) => ({
  async outline(script: string, dialect: Dialect): Promise<Outline> {
    // `parse` knows no Hive variables, so each stands as a name of its own length.
    const text = script.replace(/\$\{[\w:.-]+\}/g, ({ length }) => 'v'.repeat(length));
    const statements = parse(text, { dialect }).map((each) => (each.kind === 'explain' ? each.statement : each));
    const onlyReads = statements.every(({ kind }) => READING.includes(kind));
    const last = statements.at(-1);
    if (!last) return { onlyReads };
    const isQuery = last.kind === 'query';
    const hasQuery = isQuery || ((last.kind === 'insert' || last.kind === 'createTable') && last.query !== undefined);
    const { start, end } = last;
    return { onlyReads, last: { sql: script.slice(start, end), span: { start, end }, isQuery, hasQuery } };
  },

  async inspect(name: string): Promise<Findings> {
    const { toString: _, ...findings } = await db.inspect(name, { signal });
    return findings;
  },

  async lab(sql: string, options: Pick<LabOptions, 'budget' | 'inPlace'>): Promise<LabRun> {
    const { benchmarkPredicates, renderHtml, renderText } = await import('skep/lab');
    const report = await benchmarkPredicates(db, sql, { ...options, signal });
    return { report, text: renderText(report), html: renderHtml(report) };
  },
});

export type Tasks = ReturnType<typeof tasksOf>;

export function serveTasks(db: Database): void {
  addEventListener('message', async ({ data, ports: [port] }) => {
    if (!port) return;
    const controller = new AbortController();
    port.onmessage = () => controller.abort();
    const task = tasksOf(db, controller.signal)[data.task as keyof Tasks] as (...args: unknown[]) => Promise<unknown>;
    const reply: Reply = await task(...data.args).then(
      (value) => ({ value }),
      (error: Error) => ({ error: error.message }),
    );
    port.postMessage(reply);
  });
}
