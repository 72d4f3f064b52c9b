import { compareValues } from '../../../core/types/value.js';
import { excerpt } from '../text/report.js';
import { parseCell, readPlain } from './convert.js';
import { type Reading, TEXT } from './reading.js';
import { type Cells, textAt } from './rows.js';
import type { Rivals, Spellings } from './spellings.js';

/** How a column is read, and what the user should know about that. */
export interface Verdict {
  readonly reading: Reading;
  /** A warning that the cells could be read in another way. */
  readonly doubt?: Remark;
  /** Why a column is text though it looks like something else. */
  readonly note?: Remark;
}

export interface Remark {
  readonly line: number;
  readonly message: string;
}

/** What the rest of a file suggests for a column's numbers. */
export interface Habits {
  readonly decimalMark: string | undefined;
  readonly isCommaDelimited: boolean;
}

interface Cell {
  readonly text: string;
  readonly line: number;
}

/** How many cells decide whether a text column looks like one of another type. */
const LOOK_CELLS = 40;

const KINDS: Partial<Record<string, string>> = {
  DOUBLE: 'a number',
  TIMESTAMP: 'a date',
  TIME: 'a time',
  BOOLEAN: 'true or false',
};

/** Amounts as people dress them: `$5`, `5 €`, `12%`, `(20.25)`, `20.25-`, and full-width digits. */
const DRESSED_NUMBER =
  /^(-?\p{Sc} ?-?\d[\d.,]*|-?\d[\d.,]*( ?[\p{Sc}%]|-)|\(\p{Sc}?\d[\d.,]*\)|-?[０-９][０-９．，]*)$/u;

/** As `007`, `12b` and `+1555` are. Unlike `#DIV/0!`, `unknown` or `$5`, such a cell belongs in a column of text. */
function isCode(text: string): boolean {
  return /^\+?[\w.:/-]+$/.test(text) && /\d/.test(text) && !DRESSED_NUMBER.test(text);
}

function cellAt(cells: Cells, row: number): Cell {
  return { text: textAt(cells, row).trim(), line: cells.lines[row] };
}

function readWithDoubt(name: string, { text, line }: Cell, reading: Reading, remedy: string): Verdict {
  const message = `${excerpt(text)} in the column ${excerpt(name)} was read as ${reading.parse(text)}. ${remedy}`;
  return { reading, doubt: { line, message } };
}

function undecidedDates(name: string, { text, line }: Cell): Verdict {
  const format = (parts: string) => `'${parts.replaceAll(' ', text.match(/[-/.]/)?.[0] ?? '/')}'`;
  const problem = `${excerpt(text)} in the column ${excerpt(name)} may have its day or its month first`;
  const remedy = `Set dateformat = ${format('%d %m %Y')} or ${format('%m %d %Y')}.`;
  const doubt = { line, message: `${problem}, so the column is text. ${remedy}` };
  return { reading: TEXT, doubt, note: doubt };
}

const IP_ADDRESS = /^[12]?\d?\d(\.[012]\d\d){3}$/;

/** `612 345 678` may be a telephone number, and `1,2` among commas a list. */
function separatedNumbers(name: string, cell: Cell, reading: Reading, habits: Habits): Verdict {
  const isWhole = reading.type.id === 'BIGINT';
  if (isWhole && IP_ADDRESS.test(cell.text)) return { reading: TEXT };
  const mayBeText = isWhole ? /[ .]/.test(cell.text) : reading.decimalMark === ',' && habits.isCommaDelimited;
  return mayBeText ? readWithDoubt(name, cell, reading, 'The option types can keep it as VARCHAR.') : { reading };
}

/** What a column's cells have shown so far: the readings that take them all. Seeing a cell twice changes nothing. */
export class Evidence {
  private viable: readonly Reading[];
  private hasValues = false;
  /** The first cell to which two viable readings give different values. */
  private disputed: (Cell & { readonly rivals: Rivals }) | undefined;
  /** The first cell that is no number unless it has thousands separators or a decimal comma. */
  private separated: Cell | undefined;
  /** The cell that made text of a column which looks like something else. */
  private stray: (Cell & { readonly reading: Reading }) | undefined;

  constructor(private readonly spellings: Spellings) {
    this.viable = spellings.readings;
  }

  observe(cells: Cells): void {
    const before = this.viable;
    if (before.length === 0) return;
    const proven = new Set<Reading>();
    this.viable = before.filter((reading) => {
      if (!proven.has(reading) && this.firstMiss(cells, reading) < cells.size) return false;
      for (const wider of reading.wider) proven.add(wider);
      return true;
    });
    if (this.viable.length === 0) this.findStray(cells, before);
    const { usualNumbers } = this.spellings;
    if (usualNumbers && this.isOpen && before.includes(usualNumbers) && !this.viable.includes(usualNumbers)) {
      this.separated = cellAt(cells, this.firstMiss(cells, usualNumbers));
    }
    this.hasValues ||= this.viable.length < before.length;
    const rivals = this.openRivals();
    if (rivals && this.disputed?.rivals !== rivals) this.findDispute(cells, rivals);
  }

  /** The column may yet be something other than text. */
  get isOpen(): boolean {
    return this.viable.length > 0;
  }

  /** The decimal mark that the column's numbers must have, if they show one. */
  get decimalMark(): string | undefined {
    const marks = new Set(this.viable.map((reading) => reading.decimalMark));
    return marks.size === 1 && this.viable[0].type.id === 'DOUBLE' ? this.viable[0].decimalMark : undefined;
  }

  verdict(name: string, habits: Habits): Verdict {
    const { stray, separated } = this;
    if (stray) {
      const message = `${excerpt(stray.text)} is not ${KINDS[stray.reading.type.id]}, so the column ${excerpt(name)} is text.`;
      const note = { line: stray.line, message };
      // Such a column looks right in a result, yet it sorts and compares as text.
      return { reading: TEXT, note, doubt: isCode(stray.text) ? undefined : note };
    }
    const [first] = this.viable;
    if (!first || !this.hasValues) return { reading: TEXT };
    const disputed = this.disputed?.rivals === this.openRivals() ? this.disputed : undefined;
    if (disputed) return first.decimalMark ? this.pickMark(name, disputed, habits) : undecidedDates(name, disputed);
    return separated && first.decimalMark ? separatedNumbers(name, separated, first, habits) : { reading: first };
  }

  /**
   * Whether a cell that `verdict`'s reading takes could still change the verdict. If not, converting the column is all
   * the checking that it needs.
   */
  needsWatching({ reading }: Verdict): boolean {
    if (!this.isOpen) return false;
    if (reading === TEXT) return true;
    return this.openRivals() !== undefined && !this.disputed;
  }

  /** For a column of numbers such as 1,234 or 1.234 and nothing that settles them. */
  private pickMark(name: string, cell: Cell, { decimalMark }: Habits): Verdict {
    const mark = decimalMark ?? (cell.text.includes(',') ? ',' : '.');
    const reading = this.viable.find((candidate) => candidate.decimalMark === mark) ?? this.viable[0];
    if (decimalMark === '.' && !this.separated) return { reading };
    return readWithDoubt(
      name,
      cell,
      reading,
      `Set decimal_separator = '${mark === '.' ? ',' : '.'}' if that is wrong.`,
    );
  }

  /** Two viable rivals, unless a reading that both of them widen is viable too. */
  private openRivals(): Rivals | undefined {
    const [first] = this.viable;
    const rivals = this.spellings.rivals.find((pair) => pair.every((reading) => this.viable.includes(reading)));
    if (!rivals || !this.hasValues) return undefined;
    const covered = rivals.filter((rival) => rival === first || first.wider.includes(rival));
    return covered.length === 1 ? rivals : undefined;
  }

  /** The first row whose cell the reading does not take, or the number of rows. */
  private firstMiss(cells: Cells, reading: Reading): number {
    const misses = (row: number) => parseCell(cells, row, reading, this.spellings) === undefined;
    if (misses(0)) return 0;
    const values = readPlain(cells, reading);
    let row = 1;
    while (row < cells.size && !(Number.isNaN(values[row]) && misses(row))) row++;
    return row;
  }

  private findDispute(cells: Cells, rivals: Rivals): void {
    for (let row = 0; row < cells.size; row++) {
      const [left, right] = rivals.map((reading) => parseCell(cells, row, reading, this.spellings) ?? null);
      if (compareValues(left, right) === 0) continue;
      this.disputed = { ...cellAt(cells, row), rivals };
      return;
    }
  }

  private findStray(cells: Cells, candidates: readonly Reading[]): void {
    const texts: string[] = [];
    for (let row = 0; row < cells.size && texts.length < LOOK_CELLS; row++) {
      const { text } = cellAt(cells, row);
      if (!this.spellings.isNull(text)) texts.push(text);
    }
    let latest = -1;
    for (const reading of candidates) {
      if (reading.wider.length > 0 || !KINDS[reading.type.id]) continue;
      const isDressed = (text: string) => reading.decimalMark !== undefined && DRESSED_NUMBER.test(text);
      const taken = texts.filter((text) => reading.parse(text) !== undefined || isDressed(text)).length;
      const row = this.hasValues || taken * 2 >= texts.length ? this.firstMiss(cells, reading) : -1;
      if (row <= latest) continue;
      latest = row;
      this.stray = { ...cellAt(cells, row), reading };
    }
  }
}
