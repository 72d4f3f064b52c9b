import type { InputFile } from '../../../core/catalog/file-format.js';
import { type ScanRequest, SchemaChanged, type TableProvider } from '../../../core/catalog/table-provider.js';
import { SkepError } from '../../../core/common/errors.js';
import { didYouMean } from '../../../core/common/suggest.js';
import { drain, isPause, type Stream, type Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { ColumnSchema } from '../../../core/plan/plan.js';
import { type SqlType, typeName } from '../../../core/types/sql-type.js';
import { batchOf, type Chunk } from '../../../core/vector/batch.js';
import { compact } from '../../../core/vector/builder.js';
import { allRows } from '../../../core/vector/selection.js';
import { Arena } from '../text/arena.js';
import { atLine, type BadRow, excerpt, lineError, Report } from '../text/report.js';
import { BlockReader } from './blocks.js';
import type { CellFormats } from './cell-formats.js';
import { TEXT } from './cell-parser.js';
import { convert } from './convert.js';
import type { CsvOptions } from './options.js';
import { RowBuffers } from './row-buffers.js';
import { type Layout, RowSplitter, type Rows, textAt } from './rows.js';
import { type InferredType, type LocaleHints, TypeCandidates } from './type-inference.js';

interface Column {
  readonly name: string;
  /** The type that the user gave it. */
  readonly declared: SqlType | undefined;
  readonly candidates: TypeCandidates;
  inferred: InferredType;
}

/** A run of rows and how far into the file it reaches. */
interface Run extends Rows {
  readonly bytesRead: number;
  readonly endsBlock: boolean;
  readonly endsFile: boolean;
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

function sameInference(left: InferredType, right: InferredType): boolean {
  return left.parser === right.parser && left.warning?.message === right.warning?.message;
}

/** A CSV file as a table. Its types are inferred from a sample, and every scan validates them. */
export class CsvSource implements TableProvider {
  readonly name: string;
  columns: readonly ColumnSchema[] = [];
  rowCount = 0;
  private readonly state: readonly Column[];
  private hints: LocaleHints = { decimalMark: undefined, isCommaDelimited: false };
  private isFullyInferred = false;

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
    const { ignoreErrors } = this.options;
    const report = new Report(this.name, ignoreErrors, (message) => request.warn(message));
    // Which rows are skipped must not depend on the columns that a query names.
    const canFail = ({ declared }: Column) => ignoreErrors && declared !== undefined && declared.id !== 'VARCHAR';
    const wanted = [...new Set([...request.columns, ...this.positionsWhere(canFail)])];
    const planned = wanted.map((position) => ({ ...this.state[position] }));
    for (const { name, inferred } of planned)
      if (inferred.warning) report.notice({ topic: `warning ${name}`, ...inferred.warning });

    const arena = new Arena();
    for (const run of this.runs(wanted, request.memory, report)) {
      if (isPause(run)) {
        yield run;
        continue;
      }

      request.progress(Math.min(1, run.bytesRead / Math.max(1, this.file.size)));
      arena.clear();
      const chunk = run.size > 0 ? yield* this.toChunk(run, wanted, planned, report, arena) : undefined;
      yield chunk?.size ? { columns: chunk.columns.slice(0, request.columns.length), size: chunk.size } : undefined;
    }
    report.finish();
  }

  private *toChunk(
    rows: Rows,
    wanted: readonly number[],
    planned: readonly Column[],
    report: Report,
    arena: Arena,
  ): Work<Chunk> {
    const badRows = new Map<number, BadRow>();
    const columns = [];
    for (const [index, column] of planned.entries()) {
      const { name, declared, candidates, inferred } = column;
      const cells = rows.columns[index];
      const { vector, misses, rounded } = convert(cells, inferred.parser, this.formats, arena);
      const isObserved = !declared && !this.isFullyInferred && candidates.needsObserving(inferred);
      if (isObserved) candidates.observe(cells);
      if ((!declared && misses.length > 0) || (isObserved && !sameInference(this.inferType(column), inferred))) {
        yield* this.confirmSchema();
        if (!sameInference(this.state[wanted[index]].inferred, inferred) || misses.length === 0)
          throw new SchemaChanged();
        throw lineError(this.name, cells.lines[misses[0]], 'the file changed while it was being read.');
      }
      const cellAt = (row: number) => `${excerpt(textAt(cells, row))} in the column ${excerpt(name)}`;
      for (const row of misses) {
        const problem = `${cellAt(row)} is no ${typeName(vector.type)}`;
        const remedy = 'Change its type, set nullstr, decimal_separator or dateformat';
        if (!badRows.has(row)) badRows.set(row, { line: cells.lines[row], problem, remedy });
      }
      if (rounded !== undefined) {
        const message = `${cellAt(rounded)} loses digits as a DOUBLE. The option types can ask for DECIMAL or VARCHAR.`;
        report.notice({ topic: `digits ${name}`, line: cells.lines[rounded], message });
      }
      columns.push(vector);
    }
    if (badRows.size === 0) return { columns, size: rows.size };
    for (const badRow of [...badRows.values()].sort((left, right) => left.line - right.line)) report.badRow(badRow);
    const kept = allRows(rows.size).filter((row) => !badRows.has(row));
    return compact(batchOf(columns, rows.size, kept));
  }

  private positionsWhere(test: (column: Column) => boolean): number[] {
    return [...this.state.keys()].filter((position) => test(this.state[position]));
  }

  private inferType({ name, declared, candidates }: Column): InferredType {
    const sampled = candidates.infer(name, this.hints);
    if (!declared) return sampled;
    // A declared column takes its format from the sample, unless a later cell could still change it.
    const isShown = this.isFullyInferred || sampled.warning !== undefined || !candidates.needsObserving(sampled);
    const parser = this.formats.declared(declared, isShown ? sampled.parser : TEXT);
    return { parser, warning: sampled.parser === TEXT ? undefined : sampled.warning };
  }

  private describe(): void {
    this.columns = this.state.map(({ name, inferred: { parser, note } }) => ({
      name,
      type: parser.type,
      typeNote: note && atLine(this.name, note.line, note.message),
    }));
  }

  /** Runs type inference over the given columns. Warnings are left to the scan. */
  private *observe(wanted: readonly number[]): Stream<Run> {
    for (const run of this.runs(wanted, this.memory, new Report(this.name, this.options.ignoreErrors))) {
      if (!isPause(run) && run.size > 0) {
        for (const [index, position] of wanted.entries()) this.state[position].candidates.observe(run.columns[index]);
      }
      yield run;
    }
  }

  private *runs(wanted: readonly number[], memory: Allocator, report: Report): Stream<Run> {
    const blocks = new BlockReader(this.file, this.options.encoding, memory, report);
    try {
      let block = yield* blocks.first(this.layout.skippedLines);
      const buffers = new RowBuffers(
        wanted.length,
        block.isLast ? block.length : Number.POSITIVE_INFINITY,
        blocks.memory,
      );
      const positions = Int32Array.from(wanted);
      for (;;) {
        const splitter = new RowSplitter(block, this.layout, positions, buffers);
        for (let endsBlock = false; !endsBlock; ) {
          const rows = splitter.next();
          for (const badRow of rows.badRows) report.badRow(badRow);
          for (const notice of rows.notices) report.notice(notice);
          endsBlock = rows.size < buffers.capacity;
          yield { ...rows, bytesRead: blocks.source.bytesTaken, endsBlock, endsFile: endsBlock && block.isLast };
        }
        if (block.isLast) return;
        block = yield* blocks.next(splitter.cursor);
      }
    } finally {
      blocks.close();
    }
  }
}
