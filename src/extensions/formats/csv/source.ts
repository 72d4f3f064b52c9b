import type { InputFile } from '../../../core/catalog/file-format.js';
import {
  type ScanRequest,
  SchemaChanged,
  type Splits,
  type TableProvider,
} from '../../../core/catalog/table-provider.js';
import { SkepError } from '../../../core/common/errors.js';
import { didYouMean } from '../../../core/common/suggest.js';
import { drain, isPause, type Stream, type Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { ColumnSchema } from '../../../core/plan/plan.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import type { Chunk } from '../../../core/vector/batch.js';
import { atLine, Report } from '../text/report.js';
import { BlockReader } from './blocks.js';
import type { CellFormats } from './cell-formats.js';
import { TEXT } from './cell-parser.js';
import { ChunkMaker, type ScanPlan } from './chunks.js';
import type { CsvOptions } from './options.js';
import type { Layout } from './rows.js';
import { type Run, readRuns } from './runs.js';
import { csvSplits } from './splits.js';
import { type InferredType, type LocaleHints, sameInference, TypeCandidates } from './type-inference.js';

interface Column {
  readonly name: string;
  /** The type that the user gave it. */
  readonly declared: SqlType | undefined;
  readonly candidates: TypeCandidates;
  /** Of a declared column, only its format. */
  inferred: InferredType;
}

function declaredTypes(names: readonly string[], { types = new Map() }: CsvOptions, file: string) {
  const positions = new Map(names.map((name, position) => [name.toLowerCase(), position]));
  const declared = new Map<number, SqlType>();
  for (const [key, type] of types) {
    const position = typeof key === 'number' ? key : positions.get(key.toLowerCase());
    if (position === undefined || position >= names.length) {
      const column = typeof key === 'number' ? `${key + 1}.` : `"${key}".${didYouMean(key, names)}`;
      throw new SkepError('ARGUMENT', `The option types does not fit ${file}, which has no column ${column}`);
    }
    declared.set(position, type);
  }
  return declared;
}

/** A file's decimal mark is the one that its columns agree on, or else a point unless semicolons part its cells. */
function localeHintsOf(columns: readonly Column[], { dialect }: Layout): LocaleHints {
  const delimiter = String.fromCharCode(...dialect.delimiter);
  const marks = new Set(columns.flatMap(({ candidates }) => candidates.decimalMark ?? []));
  if (marks.size === 0 && delimiter !== ';') marks.add('.');
  return { decimalMark: marks.size === 1 ? [...marks][0] : undefined, isCommaDelimited: delimiter === ',' };
}

/** A CSV file as a table. Its types are inferred from a sample, and every scan validates them. */
export class CsvSource implements TableProvider {
  readonly name: string;
  columns: readonly ColumnSchema[] = [];
  rowCount = 0;
  private readonly state: readonly Column[];
  private hints: LocaleHints = { decimalMark: undefined, isCommaDelimited: false };
  private isFullyInferred = false;
  private isTranscoded = false;

  constructor(
    private readonly file: InputFile,
    private readonly options: CsvOptions,
    private readonly formats: CellFormats,
    private readonly layout: Layout,
    names: readonly string[],
    private readonly memory: Allocator,
  ) {
    this.name = file.name;
    const types = declaredTypes(names, options, file.name);
    this.state = names.map((name, position) => ({
      name,
      declared: types.get(position) ?? (options.allText ? TEXT.type : undefined),
      candidates: new TypeCandidates(formats),
      inferred: { parser: TEXT },
    }));
  }

  /** Infers the types from the first block that holds a row. */
  *sample(): Work {
    const wanted = this.positionsWhere(({ declared }) => declared?.id !== 'VARCHAR');
    let rows = 0;
    for (const run of this.observe(wanted)) {
      if (isPause(run)) {
        yield run;
        continue;
      }
      rows += run.size;
      this.isFullyInferred = run.endsFile;
      this.isTranscoded = run.next === undefined;
      this.rowCount = run.endsFile ? rows : Math.round(rows * Math.max(1, this.file.size / run.bytesRead));
      if (run.endsBlock && rows > 0) break;
    }
    this.hints = localeHintsOf(this.state, this.layout);
    for (const column of this.state) column.inferred = this.inferType(column);
    this.describe();
  }

  *confirmSchema(): Work<boolean> {
    if (this.isFullyInferred) return false;
    const open = this.positionsWhere(({ declared, candidates }) => !declared && candidates.isOpen);
    let rows = 0;
    if (open.length > 0) {
      yield* drain(this.observe(open), (run: Run) => {
        rows += run.size;
      });
      this.rowCount = rows;
    }
    this.isFullyInferred = true;
    let changed = false;
    for (const column of this.state.filter(({ declared }) => !declared)) {
      const inferred = this.inferType(column);
      changed ||= !sameInference(inferred, column.inferred) || inferred.note?.message !== column.inferred.note?.message;
      column.inferred = inferred;
    }
    this.describe();
    return changed;
  }

  /** Each chunk is valid until the next is asked for, as its buffers are reused. */
  *scan(request: ScanRequest): Stream<Chunk> {
    const plan = this.planScan(request);
    const report = new Report(this.name, this.options.ignoreErrors, request.warn);
    for (const doubt of plan.doubts) report.notice(doubt);
    const memory = request.memory.child(`the reader of ${this.name}`);
    const chunks = new ChunkMaker(plan, report, memory);
    const wanted = plan.columns.map(({ position }) => position);
    try {
      for (const run of this.runs(wanted, request.memory, report)) {
        if (!isPause(run)) request.progress(Math.min(1, run.bytesRead / Math.max(1, this.file.size)));
        yield isPause(run) ? run : chunks.chunkOf(run);
      }
    } catch (error) {
      if (error instanceof SchemaChanged) yield* this.confirmSchema();
      throw error;
    } finally {
      memory.close();
    }
    report.finish();
  }

  *splits(request: ScanRequest): Work<Splits | undefined> {
    const { file } = this;
    if (!file.location || (request.threads ?? 1) === 1) return undefined;
    yield;
    const splits = csvSplits(
      file,
      { location: file.location, plan: this.planScan(request) },
      this.isTranscoded,
      request,
    );
    return { ...splits, correctSchema: () => this.correctSchema() };
  }

  private *correctSchema(): Work {
    yield* this.confirmSchema();
  }

  private planScan(request: ScanRequest): ScanPlan {
    const { options, layout, hints, isFullyInferred } = this;
    // Which rows are skipped must not depend on the columns that a query names.
    const canFail = ({ declared }: Column) =>
      options.ignoreErrors && declared !== undefined && declared.id !== 'VARCHAR';
    const columns = [...new Set([...request.columns, ...this.positionsWhere(canFail)])].map((position) => {
      const { name, declared, candidates, inferred } = this.state[position];
      const isObserved = !declared && !isFullyInferred && candidates.needsObserving(inferred);
      const format = this.formats.parsers.indexOf(inferred.parser);
      return { position, name, declared, format, observations: isObserved ? candidates.save() : undefined };
    });
    const doubts = columns.flatMap(({ position, name }) => {
      const { warning } = this.state[position].inferred;
      return warning ? { topic: `warning ${name}`, ...warning } : [];
    });
    return { options, layout, hints, isFullyInferred, columns, doubts, outputWidth: request.columns.length };
  }

  private positionsWhere(test: (column: Column) => boolean): number[] {
    return [...this.state.keys()].filter((position) => test(this.state[position]));
  }

  private inferType({ name, declared, candidates }: Column): InferredType {
    const sampled = candidates.infer(name, this.hints);
    if (!declared) return sampled;
    // A declared column takes its format from the sample, unless a later cell could still change it.
    const isShown = this.isFullyInferred || sampled.warning !== undefined || !candidates.needsObserving(sampled);
    return { parser: isShown ? sampled.parser : TEXT, warning: sampled.parser === TEXT ? undefined : sampled.warning };
  }

  private describe(): void {
    this.columns = this.state.map(({ name, declared, inferred: { parser, note } }) => ({
      name,
      type: this.formats.parserOf(declared, parser).type,
      typeNote: note && atLine(this.name, note.line, note.message),
    }));
  }

  /** Runs type inference over the given columns. Warnings are left to the scan. */
  private *observe(wanted: readonly number[]): Stream<Run> {
    const report = new Report(this.name, this.options.ignoreErrors);
    for (const run of this.runs(wanted, this.memory, report)) {
      if (!isPause(run)) {
        for (const badRow of run.badRows) report.badRow(badRow);
        for (const [index, cells] of run.columns.entries()) {
          if (cells.size > 0) this.state[wanted[index]].candidates.observe(cells);
        }
      }
      yield run;
    }
  }

  private *runs(wanted: readonly number[], memory: Allocator, report: Report): Stream<Run> {
    const blocks = new BlockReader(this.file, this.options.encoding, memory, report);
    try {
      yield* readRuns(blocks, this.layout, wanted);
    } finally {
      blocks.close();
    }
  }
}
