import { compareValues } from '../../../core/types/value.js';
import { excerpt } from '../text/report.js';
import type { AmbiguousPair, CellFormats } from './cell-formats.js';
import { type CellParser, TEXT } from './cell-parser.js';
import { parseCell, readPlain } from './convert.js';
import { type Cells, textAt } from './rows.js';

/** The result of type inference for one column. */
export interface InferredType {
  readonly parser: CellParser;
  /** Set if the cells could be read in another way. */
  readonly warning?: LineMessage;
  /** Why a column is text though it looks like something else. */
  readonly note?: LineMessage;
}

export interface LineMessage {
  readonly line: number;
  readonly message: string;
}

/** What the other columns and the delimiter suggest about a column's number format. */
export interface LocaleHints {
  readonly decimalMark: string | undefined;
  readonly isCommaDelimited: boolean;
}

interface Cell {
  readonly text: string;
  readonly line: number;
}

/** The state of a column's open `TypeCandidates`, as plain data. Parsers and pairs are given by their places. */
export interface Observations {
  readonly candidates: readonly number[];
  readonly hasValues: boolean;
  readonly ambiguous: (Cell & { readonly pair: number }) | undefined;
  readonly separated: Cell | undefined;
}

export function sameInference(left: InferredType, right: InferredType): boolean {
  return left.parser === right.parser && left.warning?.message === right.warning?.message;
}

/** How many cells decide whether a text column looks like one of another type. */
const OUTLIER_SAMPLE_CELLS = 40;

/** Room for a BIGINT. */
const DISCARDED_WORDS = new Int32Array(2);

const KINDS: Partial<Record<string, string>> = {
  DOUBLE: 'a number',
  TIMESTAMP: 'a date',
  TIME: 'a time',
  BOOLEAN: 'true or false',
};

/** Such as `$5`, `5 €`, `12%`, `(20.25)`, `20.25-`, and full-width digits. */
const FORMATTED_AMOUNT =
  /^(-?\p{Sc} ?-?\d[\d.,]*|-?\d[\d.,]*( ?[\p{Sc}%]|-)|\(\p{Sc}?\d[\d.,]*\)|-?[０-９][０-９．，]*)$/u;

/** An identifier such as `007`, `12b` or `+1555`. Unlike `#DIV/0!` or `$5`, it is expected in a column of text. */
function isCode(text: string): boolean {
  return /^\+?[\w.:/-]+$/.test(text) && /\d/.test(text) && !FORMATTED_AMOUNT.test(text);
}

function cellAt(cells: Cells, row: number): Cell {
  return { text: textAt(cells, row).trim(), line: cells.lines[row] };
}

function withWarning(name: string, { text, line }: Cell, parser: CellParser, remedy: string): InferredType {
  const message = `${excerpt(text)} in the column ${excerpt(name)} was read as ${parser.parse(text)}. ${remedy}`;
  return { parser, warning: { line, message } };
}

function ambiguousDates(name: string, { text, line }: Cell): InferredType {
  const format = (parts: string) => `'${parts.replaceAll(' ', text.match(/[-/.]/)?.[0] ?? '/')}'`;
  const problem = `${excerpt(text)} in the column ${excerpt(name)} may have its day or its month first`;
  const remedy = `Set dateformat = ${format('%d %m %Y')} or ${format('%m %d %Y')}.`;
  const warning = { line, message: `${problem}, so the column is text. ${remedy}` };
  return { parser: TEXT, warning, note: warning };
}

const IP_ADDRESS = /^[12]?\d?\d(\.[012]\d\d){3}$/;

/** `612 345 678` may be a telephone number, and `1,2` among commas a list. */
function separatedNumbers(name: string, cell: Cell, parser: CellParser, hints: LocaleHints): InferredType {
  const isWhole = parser.type.id === 'BIGINT';
  if (isWhole && IP_ADDRESS.test(cell.text)) return { parser: TEXT };
  const mayBeText = isWhole ? /[ .]/.test(cell.text) : parser.decimalMark === ',' && hints.isCommaDelimited;
  return mayBeText ? withWarning(name, cell, parser, 'The option types can keep it as VARCHAR.') : { parser };
}

/**
 * Type inference for one column, by elimination: every parser starts as a candidate, and a cell that it rejects removes
 * it. Observing a cell twice changes nothing.
 */
export class TypeCandidates {
  private candidates: readonly CellParser[];
  private hasValues = false;
  /** The first cell to which two candidates give different values. */
  private ambiguous: (Cell & { readonly pair: AmbiguousPair }) | undefined;
  /** The first cell that is no number unless it has thousands separators or a decimal comma. */
  private separated: Cell | undefined;
  /** The cell that made text of a column which looks like something else. */
  private outlier: (Cell & { readonly parser: CellParser }) | undefined;

  constructor(private readonly formats: CellFormats) {
    this.candidates = formats.parsers;
  }

  static restore(formats: CellFormats, { candidates, hasValues, ambiguous, separated }: Observations): TypeCandidates {
    const restored = new TypeCandidates(formats);
    restored.candidates = candidates.map((place) => formats.parsers[place]);
    restored.hasValues = hasValues;
    restored.ambiguous = ambiguous && { ...ambiguous, pair: formats.ambiguousPairs[ambiguous.pair] };
    restored.separated = separated;
    return restored;
  }

  save(): Observations {
    const { formats, hasValues, ambiguous, separated } = this;
    return {
      candidates: this.candidates.map((parser) => formats.parsers.indexOf(parser)),
      hasValues,
      ambiguous: ambiguous && { ...ambiguous, pair: formats.ambiguousPairs.indexOf(ambiguous.pair) },
      separated,
    };
  }

  observe(cells: Cells): void {
    const before = this.candidates;
    if (before.length === 0) return;
    const implied = new Set<CellParser>();
    this.candidates = before.filter((parser) => {
      if (!implied.has(parser) && this.firstMiss(cells, parser) < cells.size) return false;
      for (const wider of parser.wider) implied.add(wider);
      return true;
    });
    if (this.candidates.length === 0) this.findOutlier(cells, before);
    const { usualNumbers } = this.formats;
    if (usualNumbers && this.isOpen && before.includes(usualNumbers) && !this.candidates.includes(usualNumbers)) {
      this.separated = cellAt(cells, this.firstMiss(cells, usualNumbers));
    }
    this.hasValues ||= this.candidates.length < before.length;
    const pair = this.openPair();
    if (pair && this.ambiguous?.pair !== pair) this.findAmbiguousCell(cells, pair);
  }

  /** The column may yet be something other than text. */
  get isOpen(): boolean {
    return this.candidates.length > 0;
  }

  /** The decimal mark that the column's numbers must have, if they show one. */
  get decimalMark(): string | undefined {
    const marks = new Set(this.candidates.map((parser) => parser.decimalMark));
    return marks.size === 1 && this.candidates[0].type.id === 'DOUBLE' ? this.candidates[0].decimalMark : undefined;
  }

  infer(name: string, hints: LocaleHints): InferredType {
    const { outlier, separated } = this;
    if (outlier) {
      const message = `${excerpt(outlier.text)} is not ${KINDS[outlier.parser.type.id]}, so the column ${excerpt(name)} is text.`;
      const note = { line: outlier.line, message };
      // Such a column looks right in a result, yet it sorts and compares as text.
      return { parser: TEXT, note, warning: isCode(outlier.text) ? undefined : note };
    }
    const [first] = this.candidates;
    if (!first || !this.hasValues) return { parser: TEXT };
    const ambiguous = this.ambiguous?.pair === this.openPair() ? this.ambiguous : undefined;
    if (ambiguous) return first.decimalMark ? this.pickMark(name, ambiguous, hints) : ambiguousDates(name, ambiguous);
    return separated && first.decimalMark ? separatedNumbers(name, separated, first, hints) : { parser: first };
  }

  /**
   * Whether a cell that the inferred parser accepts could still change the inference. If not, converting the column
   * validates it.
   */
  needsObserving({ parser }: InferredType): boolean {
    if (!this.isOpen) return false;
    if (parser === TEXT) return true;
    return this.openPair() !== undefined && !this.ambiguous;
  }

  /** Chooses the decimal mark for a column that has only ambiguous numbers, such as 1,234 or 1.234. */
  private pickMark(name: string, cell: Cell, { decimalMark }: LocaleHints): InferredType {
    const mark = decimalMark ?? (cell.text.includes(',') ? ',' : '.');
    const parser = this.candidates.find((candidate) => candidate.decimalMark === mark) ?? this.candidates[0];
    if (decimalMark === '.' && !this.separated) return { parser };
    return withWarning(name, cell, parser, `Set decimal_separator = '${mark === '.' ? ',' : '.'}' if that is wrong.`);
  }

  /** An ambiguous pair of candidates, unless a narrower candidate on which both agree remains. */
  private openPair(): AmbiguousPair | undefined {
    const [first] = this.candidates;
    const pair = this.formats.ambiguousPairs.find((both) => both.every((parser) => this.candidates.includes(parser)));
    if (!pair || !this.hasValues) return undefined;
    const covered = pair.filter((parser) => parser === first || first.wider.includes(parser));
    return covered.length === 1 ? pair : undefined;
  }

  /** The first row whose cell the parser rejects, or the number of rows. */
  private firstMiss(cells: Cells, parser: CellParser): number {
    const misses = (row: number) =>
      !parser.readWide?.(cells, row, DISCARDED_WORDS, 0) && parseCell(cells, row, parser, this.formats) === undefined;
    if (misses(0)) return 0;
    const values = readPlain(cells, parser);
    let row = 1;
    while (row < cells.size && !(Number.isNaN(values[row]) && misses(row))) row++;
    return row;
  }

  private findAmbiguousCell(cells: Cells, pair: AmbiguousPair): void {
    for (let row = 0; row < cells.size; row++) {
      const [left, right] = pair.map((parser) => parseCell(cells, row, parser, this.formats) ?? null);
      if (compareValues(left, right) === 0) continue;
      this.ambiguous = { ...cellAt(cells, row), pair };
      return;
    }
  }

  private findOutlier(cells: Cells, previous: readonly CellParser[]): void {
    const texts: string[] = [];
    for (let row = 0; row < cells.size && texts.length < OUTLIER_SAMPLE_CELLS; row++) {
      const { text } = cellAt(cells, row);
      if (!this.formats.isNull(text)) texts.push(text);
    }
    let latest = -1;
    for (const parser of previous) {
      if (parser.wider.length > 0 || !KINDS[parser.type.id]) continue;
      const isAmount = (text: string) => parser.decimalMark !== undefined && FORMATTED_AMOUNT.test(text);
      const taken = texts.filter((text) => parser.parse(text) !== undefined || isAmount(text)).length;
      const row = this.hasValues || taken * 2 >= texts.length ? this.firstMiss(cells, parser) : -1;
      if (row <= latest) continue;
      latest = row;
      this.outlier = { ...cellAt(cells, row), parser };
    }
  }
}
