import type { InputFile } from '../../../core/catalog/file-format.js';
import {
  type ProviderColumn,
  type ScanRequest,
  SchemaChanged,
  type TableProvider,
} from '../../../core/catalog/table-provider.js';
import { SkepError } from '../../../core/common/errors.js';
import { didYouMean } from '../../../core/common/suggest.js';
import { drain, isPause, type Pause, type Stream, type Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { type SqlType, typeName } from '../../../core/types/sql-type.js';
import { batchOf, type Chunk } from '../../../core/vector/batch.js';
import { compact } from '../../../core/vector/builder.js';
import { allRows } from '../../../core/vector/selection.js';
import { Arena } from '../text/arena.js';
import { atLine, type BadRow, excerpt, lineError, Report } from '../text/report.js';
import { convert } from './convert.js';
import { readWithHelpers } from './errand.js';
import { Evidence, type Habits, type Verdict } from './evidence.js';
import type { CsvOptions } from './options.js';
import { PieceReader, type Place } from './pieces.js';
import { TEXT } from './reading.js';
import { RowBuffers } from './row-buffers.js';
import { type Layout, RowSplitter, type Rows, textAt } from './rows.js';
import type { Spellings } from './spellings.js';

interface Column {
  readonly name: string;
  /** The type that the user gave it. */
  readonly declared: SqlType | undefined;
  readonly evidence: Evidence;
  verdict: Verdict;
}

/** A run of rows and how far into the file it reaches. */
interface Run extends Rows {
  readonly bytesRead: number;
  readonly endsPiece: boolean;
  readonly endsFile: boolean;
}

/** Between two pieces, reads on in some other way, and gives the place where it stopped. */
type Detour<Item> = (pieces: PieceReader, place: Place) => Generator<Item | Pause, Place>;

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
function habitsOf(columns: readonly Column[], { dialect }: Layout): Habits {
  const delimiter = String.fromCharCode(...dialect.delimiter);
  const marks = new Set(columns.flatMap(({ evidence }) => evidence.decimalMark ?? []));
  if (marks.size === 0 && delimiter !== ';') marks.add('.');
  return { decimalMark: marks.size === 1 ? [...marks][0] : undefined, isCommaDelimited: delimiter === ',' };
}

function sameVerdict(left: Verdict, right: Verdict): boolean {
  return left.reading === right.reading && left.doubt?.message === right.doubt?.message;
}

/** A CSV file as a table. Its types come from a sample, and every scan checks them. */
export class CsvSource implements TableProvider {
  readonly name: string;
  columns: readonly ProviderColumn[] = [];
  rowCount = 0;
  private readonly state: readonly Column[];
  private habits: Habits = { decimalMark: undefined, isCommaDelimited: false };
  private isSettled = false;

  constructor(
    private readonly file: InputFile,
    private readonly options: CsvOptions,
    private readonly spellings: Spellings,
    private readonly layout: Layout,
    names: readonly string[],
    private readonly memory: Allocator,
  ) {
    this.name = file.name;
    const types = declaredTypes(names, options, file.name);
    this.state = names.map((name, position) => ({
      name,
      declared: types.get(position) ?? (options.allText ? TEXT.type : undefined),
      evidence: new Evidence(spellings),
      verdict: { reading: TEXT },
    }));
  }

  /** Guesses the types from the first piece of the file that holds a row. */
  *sample(): Work {
    const wanted = this.positionsWhere(({ declared }) => declared?.id !== 'VARCHAR');
    let rows = 0;
    for (const run of this.observe(wanted)) {
      if (isPause(run)) {
        yield run;
        continue;
      }
      rows += run.size;
      this.isSettled = run.endsFile;
      this.rowCount = run.endsFile ? rows : Math.round(rows * Math.max(1, this.file.size / run.bytesRead));
      if (run.endsPiece && rows > 0) break;
    }
    this.habits = habitsOf(this.state, this.layout);
    for (const column of this.state) column.verdict = this.judge(column);
    this.describe();
  }

  *confirmSchema(): Work<boolean> {
    if (this.isSettled) return false;
    const open = this.positionsWhere(({ declared, evidence }) => !declared && evidence.isOpen);
    let rows = 0;
    if (open.length > 0) {
      yield* drain(this.observe(open), (run: Run) => {
        rows += run.size;
      });
      this.rowCount = rows;
    }
    this.isSettled = true;
    let changed = false;
    for (const column of this.state.filter(({ declared }) => !declared)) {
      const verdict = this.judge(column);
      changed ||= !sameVerdict(verdict, column.verdict) || verdict.note?.message !== column.verdict.note?.message;
      column.verdict = verdict;
    }
    this.describe();
    return changed;
  }

  /** Like a batch, each chunk is only lent: its buffers are filled again once the next is asked for. */
  *scan(request: ScanRequest): Stream<Chunk> {
    const { ignoreErrors } = this.options;
    const report = new Report(this.name, ignoreErrors, (message) => request.warn(message));
    // Which rows are skipped must not depend on the columns that a query names.
    const canFail = ({ declared }: Column) => ignoreErrors && declared !== undefined && declared.id !== 'VARCHAR';
    const wanted = [...new Set([...request.columns, ...this.positionsWhere(canFail)])];
    const planned = wanted.map((position) => ({ ...this.state[position] }));
    for (const { name, verdict } of planned)
      if (verdict.doubt) report.notice({ topic: `doubt ${name}`, ...verdict.doubt });

    const arena = new Arena();
    for (const run of this.runs(wanted, request.memory, report, this.detour(wanted, planned, request, report))) {
      if (isPause(run)) {
        yield run;
        continue;
      }
      if (!('bytesRead' in run)) {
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

  /** A way to read with other threads, if there are any and the columns need nothing but converting. */
  private detour(
    wanted: readonly number[],
    planned: readonly Column[],
    request: ScanRequest,
    report: Report,
  ): Detour<Chunk> | undefined {
    const { options, layout, file } = this;
    const readings = planned.map(({ verdict }) => this.spellings.readings.indexOf(verdict.reading));
    const isPlain = planned.every(({ verdict }, index) => readings[index] >= 0 || verdict.reading === TEXT);
    if (!request.hireHelpers || !isPlain || wanted.length > request.columns.length) return undefined;
    const isWatched = ({ declared, evidence, verdict }: Column) =>
      !declared && !this.isSettled && evidence.needsWatching(verdict);
    let piecesToSitOut = 1;
    let satOut = 0;
    return function* (pieces, place) {
      if (satOut++ < piecesToSitOut || planned.some(isWatched)) return place;
      // Each return means a piece that was out of the ordinary, and a file that has many is best read by one thread.
      satOut = 0;
      piecesToSitOut *= 2;
      const progress = () => request.progress(Math.min(1, pieces.feed.bytesTaken / file.size));
      const mayRound = planned.map(({ name }) => report.hasNoticed(`digits ${name}`));
      return yield* readWithHelpers(
        pieces,
        place,
        { options, layout, positions: Int32Array.from(wanted), readings, mayRound },
        request,
        progress,
      );
    };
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
      const { name, declared, evidence, verdict } = column;
      const cells = rows.columns[index];
      const { vector, misses, rounded } = convert(cells, verdict.reading, this.spellings, arena);
      const isWatched = !declared && !this.isSettled && evidence.needsWatching(verdict);
      if (isWatched) evidence.observe(cells);
      if ((!declared && misses.length > 0) || (isWatched && !sameVerdict(this.judge(column), verdict))) {
        yield* this.confirmSchema();
        if (!sameVerdict(this.state[wanted[index]].verdict, verdict) || misses.length === 0) throw new SchemaChanged();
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

  private judge({ name, declared, evidence }: Column): Verdict {
    const guess = evidence.verdict(name, this.habits);
    if (!declared) return guess;
    // The sample shows how a declared column is spelt, unless a later cell could still show otherwise.
    const isShown = this.isSettled || guess.doubt !== undefined || !evidence.needsWatching(guess);
    const reading = this.spellings.declared(declared, isShown ? guess.reading : TEXT);
    return { reading, doubt: guess.reading === TEXT ? undefined : guess.doubt };
  }

  private describe(): void {
    this.columns = this.state.map(({ name, verdict: { reading, note } }) => ({
      name,
      type: reading.type,
      typeNote: note && atLine(this.name, note.line, note.message),
    }));
  }

  /** Shows the given columns' cells to their evidence. Warnings are left to the scan. */
  private *observe(wanted: readonly number[]): Stream<Run> {
    for (const run of this.runs(wanted, this.memory, new Report(this.name, this.options.ignoreErrors))) {
      if (!isPause(run) && run.size > 0) {
        for (const [index, position] of wanted.entries()) this.state[position].evidence.observe(run.columns[index]);
      }
      yield run;
    }
  }

  private *runs<Extra = never>(
    wanted: readonly number[],
    memory: Allocator,
    report: Report,
    detour?: Detour<Extra>,
  ): Stream<Run | Extra> {
    const pieces = new PieceReader(this.file, this.options.encoding, memory, report);
    try {
      let piece = yield* pieces.first(this.layout.skippedLines);
      const buffers = new RowBuffers(
        wanted.length,
        piece.isLast ? piece.length : Number.POSITIVE_INFINITY,
        pieces.memory,
      );
      const positions = Int32Array.from(wanted);
      for (;;) {
        const splitter = new RowSplitter(piece, this.layout, positions, buffers);
        for (let endsPiece = false; !endsPiece; ) {
          const rows = splitter.next();
          for (const badRow of rows.badRows) report.badRow(badRow);
          for (const notice of rows.notices) report.notice(notice);
          endsPiece = rows.size < buffers.capacity;
          yield { ...rows, bytesRead: pieces.feed.bytesTaken, endsPiece, endsFile: endsPiece && piece.isLast };
        }
        if (piece.isLast) return;
        piece = yield* pieces.next(detour ? yield* detour(pieces, splitter.cursor) : splitter.cursor);
      }
    } finally {
      pieces.close();
    }
  }
}
