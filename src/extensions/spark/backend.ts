import { setTimeout as sleep } from 'node:timers/promises';
import { tableFromIPC, tableToIPC } from 'apache-arrow';
import type { OpenContext } from '../../core/catalog/external-tables.js';
import { StoredRows } from '../../core/catalog/stored-rows.js';
import { Table } from '../../core/catalog/table.js';
import type { TableProvider } from '../../core/catalog/table-provider.js';
import { cached } from '../../core/common/collections.js';
import { SkepError } from '../../core/common/errors.js';
import { drain, isPause, type Stream, type Work, waitFor } from '../../core/common/work.js';
import { Allocator } from '../../core/memory/allocator.js';
import type { PlanningContext } from '../../core/optimizer/rule.js';
import type { Query } from '../../core/plan/plan.js';
import type { Extension } from '../../core/session/extension.js';
import { BIGINT, type Field, inZone, isInteger, typeName } from '../../core/types/sql-type.js';
import type { Chunk } from '../../core/vector/batch.js';
import { exportArrow } from '../formats/arrow/export.js';
import { importArrow } from '../formats/arrow/import.js';
import { ARROW_FUNCTIONS } from '../formats/arrow/index.js';
import { CSV_FUNCTIONS } from '../formats/csv/index.js';
import type { FileOpener } from '../formats/io/index.js';
import { fileResolver, readFunctions } from '../formats/io/index.js';
import type { FileRequest } from '../formats/io/open.js';
import { aliasOfPath } from '../formats/io/paths.js';
import { JSON_READ_FUNCTIONS } from '../formats/json/index.js';
import { PARQUET_FUNCTIONS } from '../formats/parquet/index.js';
import { XLSX_FUNCTIONS } from '../formats/xlsx/index.js';
import type { SparkClient } from './client.js';
import { readFiles } from './files.js';
import type { Relation, RemotePlan } from './protocol.js';
import { SessionLost, WHY_LOST } from './session-lost.js';
import { existsInSpark, quoteIdentifier } from './sql/literals.js';
import { printSparkQuery, type SparkSource } from './sql/query.js';

type Warn = (message: string) => void;

const MAX_UPLOAD_MEGABYTES = 64;
/** How often a statement that waits for Spark notices its timeout, or that the database was closed. */
const POLL_MILLISECONDS = 100;

function* waitPolling<Value>(promise: Promise<Value>): Work<Value> {
  const settled = promise.then((value) => ({ value }));
  for (;;) {
    const outcome = yield* waitFor(Promise.race([settled, sleep(POLL_MILLISECONDS, undefined, { ref: false })]));
    if (outcome) return outcome.value;
  }
}

/** The table as an Arrow IPC stream, without the columns that no query on Spark can read. */
function serialize(table: Table): Uint8Array {
  const kept = [...table.columns.keys()].filter((position) => existsInSpark(table.columns[position].type));
  const pick = <Item>(items: readonly Item[]): Item[] => kept.map((position) => items[position]);
  const chunks = table.chunks.map(({ columns, size }) => ({ columns: pick(columns), size }));
  const limit = MAX_UPLOAD_MEGABYTES * 1e6;
  const bytes = StoredRows.of(chunks).bytes <= limit && tableToIPC(exportArrow(pick(table.columns), chunks), 'stream');
  if (bytes && bytes.length <= limit) return bytes;
  const advice = 'Write it to a Parquet file that the cluster can read.';
  throw new SkepError(
    'LIMIT',
    `The table ${table.name} is over the ${MAX_UPLOAD_MEGABYTES} MB that can be sent to Spark. ${advice}`,
  );
}

/** Runs a database's queries on Spark. */
class SparkBackend {
  /** A version of a table never changes, so it is sent once. */
  private readonly tableViews = new WeakMap<TableProvider, string>();
  private readonly fileViews = new Map<string, Relation>();
  /** The views that the present session has. */
  private created = new Set<string>();
  /** By the views of the session that was lost. */
  private readonly renewals = new WeakMap<Set<string>, Promise<void>>();
  private viewCount = 0;

  constructor(
    private readonly client: SparkClient,
    private readonly mayReadFiles: boolean,
  ) {}

  *openFiles(request: FileRequest, { formats, warn }: OpenContext): Work<SparkSource> {
    const name = request.paths.join(', ');
    const { relation, isCsv } = readFiles(request, formats);
    if (!this.mayReadFiles) {
      throw new SkepError(
        'PERMISSION',
        `Cannot read '${name}': on Spark, any limit in the files option forbids all paths.`,
      );
    }
    const sparkName = this.newViewName();
    this.fileViews.set(sparkName, relation);
    const table = yield* this.openTable(name, warn, sparkName);
    // Skep reads every whole number of a CSV file as a BIGINT.
    const columns = table.columns.map((field) => (isCsv && isInteger(field.type) ? { ...field, type: BIGINT } : field));
    return { ...table, columns, alias: aliasOfPath(request.paths[0]) };
  }

  *openTable(name: string, warn: Warn, sparkName = name.split('.').map(quoteIdentifier).join('.')): Work<SparkSource> {
    let columns: readonly Field[] = [];
    yield* drain(this.select(`SELECT * FROM ${sparkName} LIMIT 0`, warn), (rows) => {
      columns = rows.columns;
    });
    const scan = (): never => {
      throw new SkepError('UNSUPPORTED', `${name} is on Spark, where only a query or a COPY of one can read it.`);
    };
    return { name, sparkName, columns, rowCount: 0, scan };
  }

  *run(query: Query, context: PlanningContext, warn: Warn): Stream<Chunk> {
    const tables = new Map<string, Table>();
    const sql = printSparkQuery(query, context, (source) => {
      if (!(source instanceof Table)) {
        throw new SkepError(
          'UNSUPPORTED',
          `${source.name} is read on this machine, so a query on Spark cannot use it.`,
        );
      }
      const name = cached(this.tableViews, source, () => this.newViewName());
      tables.set(name, source);
      return name;
    });
    // One type of Spark's stands for both kinds of timestamp.
    const nameOf = ({ type }: Field) => typeName(inZone(type, undefined));
    const expected = query.columns.map(nameOf).join(', ');
    for (const step of this.select(sql, warn, tables)) {
      if (isPause(step)) {
        yield step;
        continue;
      }
      const given = step.columns.map(nameOf).join(', ');
      if (given !== expected) throw new SkepError('REMOTE', `Spark gave columns of (${given}), not of (${expected}).`);
      yield* step.chunks;
    }
  }

  private newViewName(): string {
    return `skep_view_${++this.viewCount}`;
  }

  /** Makes the views that the SQL names and the session lacks. */
  private *createViews(sql: string, tables: ReadonlyMap<string, Table>): Work {
    const { created } = this;
    for (const [name] of sql.matchAll(/skep_view_\d+/g)) {
      if (created.has(name)) continue;
      const table = tables.get(name);
      const input = table ? { local: { data: serialize(table) } } : this.fileViews.get(name);
      if (!input) continue;
      yield* drain(this.execute({ command: { createView: { input, name, replace: true } } }), () => {});
      created.add(name);
    }
  }

  /** If the session proves lost before any row has come, the query runs once more in a new one. */
  private *select(
    query: string,
    warn: Warn,
    tables = new Map<string, Table>(),
  ): Stream<ReturnType<typeof importArrow>> {
    for (let mayRepeat = true; ; mayRepeat = false) {
      const { created } = this;
      try {
        yield* this.createViews(query, tables);
        for (const step of this.execute({ root: { sql: { query } } })) {
          mayRepeat &&= isPause(step);
          yield isPause(step) ? step : importArrow(tableFromIPC(step), { memory: new Allocator(), warn });
        }
        return;
      } catch (error) {
        if (!(error instanceof SessionLost) || !mayRepeat) throw error;
        // Queries that run side by side share one renewal.
        yield* waitPolling(cached(this.renewals, created, () => this.renew(created)));
        warn(`Spark had lost the session, so Skep opened another and sent its tables again. ${WHY_LOST}`);
      }
    }
  }

  private async renew(lost: Set<string>): Promise<void> {
    await this.client.renew().catch((error) => {
      this.renewals.delete(lost);
      throw error;
    });
    this.created = new Set();
  }

  /** However the statement ends, with its last row, an error or a cancellation, Spark is told to let go. */
  private *execute(plan: RemotePlan): Stream<Uint8Array> {
    const ended = new AbortController();
    const batches = this.client.execute(plan, ended.signal);
    try {
      for (;;) {
        const { done, value } = yield* waitPolling(batches.next());
        if (done) return;
        yield value;
      }
    } finally {
      ended.abort();
    }
  }
}

/** Has Spark read the database's files and run its queries. Any other name is a table of Spark's catalog. */
export function sparkExtension(client: SparkClient, mayReadFiles: boolean): Extension {
  const backend = new SparkBackend(client, mayReadFiles);
  const openFiles: FileOpener = (request, context) => backend.openFiles(request, context);
  const resolveFile = fileResolver(openFiles);
  return {
    name: 'spark',
    tableFunctions: readFunctions(
      { ...CSV_FUNCTIONS, ...JSON_READ_FUNCTIONS, ...ARROW_FUNCTIONS, ...PARQUET_FUNCTIONS, ...XLSX_FUNCTIONS },
      openFiles,
    ),
    resolveTable: (name, isPath, context) =>
      resolveFile(name, isPath, context) ?? backend.openTable(name, context.warn),
    runQuery: (query, context, warn) => backend.run(query, context, warn),
    close: () => client.close(),
  };
}
