import type { FileRequest } from '../../extensions/formats/io/open.js';
import { looksLikePath } from '../../extensions/formats/io/paths.js';
import type { Analysis, Environment } from '../analyzer/environment.js';
import { analyzeQuery, startAnalysis } from '../analyzer/query.js';
import { resolveType } from '../analyzer/type-names.js';
import type { Snapshot } from '../catalog/catalog.js';
import type { TableProvider } from '../catalog/table-provider.js';
import { SkepError } from '../common/errors.js';
import { isPause, type Stream, type Work } from '../common/work.js';
import { compile } from '../exec/compile.js';
import type { ExecutionContext } from '../exec/context.js';
import { run } from '../exec/pipeline.js';
import type { Profile } from '../exec/profile.js';
import { type Allocator, BufferLease, withScratchFrom } from '../memory/allocator.js';
import { optimize } from '../optimizer/optimizer.js';
import type { Query as QueryNode } from '../parser/ast.js';
import { parseType } from '../parser/parse.js';
import type { Query } from '../plan/plan.js';
import type { Field, SqlType } from '../types/sql-type.js';
import type { Batch, Chunk } from '../vector/batch.js';
import { ChunkBuilder } from '../vector/builder.js';
import type { Engine } from './engine.js';
import type { QueryParameters } from './options.js';
import { inferValue } from './values/import.js';

/** Each thread has hash tables of its own, so under a tight memory limit a query takes fewer threads. */
const BYTES_PER_THREAD = 256e6;

/** One call of `query` or its kin: a script, its parameters, and what it has to report. */
export class QueryContext {
  readonly warnings = new Set<string>();
  /** Whether the driver can wait for promises, as work with other threads needs. */
  canWait = false;
  /** The scans of the statement that is running. */
  scans: { readonly rowCount: number; fraction: number }[] = [];

  constructor(
    readonly engine: Engine,
    readonly sql: string,
    readonly parameters: QueryParameters = [],
  ) {}

  get fractionRead(): number {
    const total = this.scans.reduce((sum, scan) => sum + scan.rowCount, 0);
    return total === 0 ? 0 : this.scans.reduce((sum, scan) => sum + scan.rowCount * scan.fraction, 0) / total;
  }
}

/** What a statement gives. Its chunks are made only as they are asked for. */
export interface Output {
  readonly fields: readonly Field[];
  readonly chunks: Iterable<Chunk> | Stream<Chunk>;
}

/** Thrown through the analyzer, which is started again once the file is open. */
class FileNotOpen extends Error {
  constructor(readonly request: FileRequest) {
    super();
  }
}

export function typeNamed(text: string): SqlType {
  try {
    return resolveType(parseType(text));
  } catch (error) {
    // The error's place is in the type's text, which is not the statement's.
    throw error instanceof SkepError ? new SkepError(error.code, `In the type '${text}': ${error.message}`) : error;
  }
}

export function fieldsOf({ columns, names }: Query): Field[] {
  return columns.map(({ type }, index) => ({ name: names[index], type }));
}

function keyOf(request: FileRequest): string {
  return JSON.stringify(request, (_key, value) => (value instanceof Map ? [...value] : value));
}

/** The life of one statement: the files that it opens, the memory that it holds, and its attempts to run. */
export class StatementContext {
  readonly engine: Engine;
  /** For one attempt. */
  memory: Allocator;
  private readonly statementMemory: Allocator;
  private readonly lease: BufferLease;
  private readonly files = new Map<string, TableProvider>();
  /** Of this attempt's scans. They may rest on a guess that the next attempt has corrected. */
  private readonly scanWarnings: string[] = [];
  /** The tables as they were when the statement began. */
  private tables: Snapshot;
  private readonly now = Date.now() * 1000;

  constructor(readonly call: QueryContext) {
    this.engine = call.engine;
    this.statementMemory = this.engine.memory.child('the query');
    this.memory = this.statementMemory.child('the result');
    this.lease = new BufferLease(this.memory.available);
    this.tables = this.engine.catalog.snapshot();
    call.scans = [];
  }

  readonly warn = (message: string): void => {
    this.call.warnings.add(message);
  };

  /** Drops what a failed attempt holds. The files stay open, with what it learnt of them. */
  startOver(tables: 'same' | 'current' = 'same'): void {
    if (tables === 'current') this.tables = this.engine.catalog.snapshot();
    this.memory.close();
    this.memory = this.statementMemory.child('the result');
    this.call.scans = [];
    for (const message of this.scanWarnings.splice(0)) this.call.warnings.delete(message);
  }

  close(): void {
    this.statementMemory.close();
    this.lease.end();
  }

  /** Makes the guessed types of the open files certain, and says whether any changed. */
  *confirmSchemas(): Work<boolean> {
    let changed = false;
    for (const source of this.files.values())
      if (source.confirmSchema && (yield* source.confirmSchema())) changed = true;
    return changed;
  }

  /** Runs the analyzer, again whenever it needs a file opened, or may have failed on a guess about one. */
  *analyze<Analyzed>(analyze: (analysis: Analysis) => Analyzed): Work<{ analysis: Analysis; analyzed: Analyzed }> {
    const environment = this.environment();
    for (;;) {
      const analysis = startAnalysis(environment);
      try {
        return { analysis, analyzed: analyze(analysis) };
      } catch (error) {
        const mayBeGuess =
          error instanceof SkepError && (error.code === 'TYPE' || /^Unknown column|has no field/.test(error.message));
        if (error instanceof FileNotOpen) yield* this.open(error.request);
        else if (!mayBeGuess || !(yield* this.confirmSchemas())) throw error;
      }
    }
  }

  /** The optimized plan of whatever query `analyze` makes. */
  *plan(analyze: (analysis: Analysis) => Query): Work<Query> {
    const { analysis, analyzed } = yield* this.analyze(analyze);
    return optimize(analyzed, analysis.columns, analysis.environment.settings);
  }

  /** The rows of a query that the user wrote, from the back end if there is one. */
  *output(node: QueryNode): Work<{ fields: Field[]; chunks: Stream<Chunk> }> {
    const { analysis, analyzed } = yield* this.analyze((started) => analyzeQuery(node, started));
    const chunks =
      this.engine.backend?.run(analysis, analyzed, this.warn) ??
      this.chunks(optimize(analyzed, analysis.columns, analysis.environment.settings));
    return { fields: fieldsOf(analyzed), chunks };
  }

  batches(query: Query, profile?: Profile): Stream<Batch> {
    const trackScan: ExecutionContext['trackScan'] = (rowCount) => {
      const scan = { rowCount, fraction: 0 };
      this.call.scans.push(scan);
      return (fraction) => {
        scan.fraction = fraction;
      };
    };
    const warn = (message: string) => {
      if (!this.call.warnings.has(message)) this.scanWarnings.push(message);
      this.warn(message);
    };
    const { settings, platform, sharing } = this.engine;
    const affordable = sharing.isEager ? settings.threads : Math.floor(this.memory.available / BYTES_PER_THREAD);
    const count = this.call.canWait ? Math.max(1, Math.min(settings.threads, affordable)) : 1;
    const threads = platform.threads && { ...platform.threads, sharing, count };
    const { memory, lease } = this;
    const context = { settings, memory, lease, warn, trackScan, threads, profile };
    return run(withScratchFrom(lease, () => compile(query, context)));
  }

  /** The query's rows in chunks of their own. Sparse batches are put together, up to about a batch's worth. */
  *chunks(query: Query): Stream<Chunk> {
    const types = query.columns.map((column) => column.type);
    let memory = this.memory.child('the result');
    let builder = new ChunkBuilder(types, memory);
    // Whoever keeps a chunk counts it from then on.
    const finish = (): Chunk => {
      const chunk = builder.finish();
      memory.close();
      return chunk;
    };
    for (const step of this.batches(query)) {
      if (!isPause(step)) builder.append(step);
      if (builder.size < this.engine.settings.batchSize) {
        yield isPause(step) ? step : undefined;
        continue;
      }
      yield finish();
      memory = this.memory.child('the result');
      builder = new ChunkBuilder(types, memory);
    }
    if (builder.size > 0) yield finish();
  }

  private *open(request: FileRequest): Work {
    const { fileSystem, files: registered } = this.engine;
    const context = {
      memory: this.statementMemory.child('a file reader'),
      warn: this.warn,
      parseType: typeNamed,
      fileSystem,
      registered,
    };
    const opening = this.engine.backend?.open(request, this.warn) ?? this.engine.platform.openFiles(request, context);
    this.files.set(keyOf(request), yield* opening);
  }

  private environment(): Environment {
    const { functions, settings, readDefaults, files: registered } = this.engine;
    const { sql, parameters } = this.call;
    return {
      tables: this.tables,
      functions,
      settings,
      sql,
      now: this.now,
      readDefaults,
      hasBackend: this.engine.backend !== undefined,
      isFile: (name) => registered.has(name) || looksLikePath(name),
      openFile: (request) => {
        const source = this.files.get(keyOf(request));
        if (!source) throw new FileNotOpen(request);
        return source;
      },
      parameter(key) {
        const property = Array.isArray(parameters) ? (typeof key === 'number' ? key - 1 : -1) : key;
        const value = Object.hasOwn(parameters, property)
          ? (parameters as Record<string | number, unknown>)[property]
          : undefined;
        if (value === undefined) throw new SkepError('ARGUMENT', `No value was given for the parameter $${key}.`);
        return inferValue(value);
      },
    };
  }
}
