import { LIMITS } from '../../../core/common/limits.js';
import { decodeText, encodeText } from '../../../core/vector/utf8.js';
import { excerpt, lineError, type Report } from '../text/report.js';
import type { CellFormats } from './cell-formats.js';
import { TEXT } from './cell-parser.js';
import { columnNames, hasHeader, type SampleRecord, strayHeading } from './header.js';
import { type CsvOptions, toDelimiter } from './options.js';
import { type Block, type Dialect, isQuoted, NO_BYTE, RecordCursor, SPACE } from './records.js';
import { cellText, type Layout, quoteProblem } from './rows.js';

const DELIMITERS = [',', '\t', ';', '|'].map(encodeText);
const [COMMA, TAB] = DELIMITERS;
const DOUBLE_QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SAMPLE_RECORDS = 200;
/** Past this, a single record is sample enough. */
const MAX_SAMPLE_BYTES = 4 * 1024 * 1024;
const MAX_TITLE_RECORDS = 30;

export interface TableShape {
  readonly layout: Layout;
  readonly names: readonly string[];
}

/** The first records of a file under one dialect, without blank lines. */
interface Sample {
  readonly dialect: Dialect;
  readonly records: readonly SampleRecord[];
  /** How many of the records stand above the table. */
  readonly titles: number;
  readonly faults: number;
  /** Every delimiter is followed by a space or a quote, and some by a space. */
  readonly isSpaced: boolean;
}

function filledCells({ cells }: SampleRecord): number {
  return cells.filter((cell) => cell !== '').length;
}

function share<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return items.filter(test).length / Math.max(1, items.length);
}

/** Sniffs a file's dialect, title lines and header from its first block. */
export class Sniffer {
  constructor(
    private readonly block: Block,
    private readonly options: CsvOptions,
    private readonly formats: CellFormats,
    private readonly report: Report,
  ) {}

  /** Undefined if the block is too short to tell. */
  sniff(): TableShape | undefined {
    const { options, block, report } = this;
    const { dialect, records, titles } = this.bestSample();
    const needed = block.length < MAX_SAMPLE_BYTES ? titles + 2 : 1;
    if (!block.isLast && records.length < needed) return undefined;
    const table = records.slice(titles);
    const [first] = table;
    const header = first && (options.header ?? hasHeader(table, this.formats, options.names)) ? first : undefined;
    if (header?.fault) throw lineError(report.file, header.line, `${header.fault.problem}. ${header.fault.remedy}.`);
    if (!first && !options.names) throw lineError(report.file, block.line, 'the file is empty: it has no columns.');

    const rows = header ? table.slice(1) : table;
    const { width, spareCells } = this.measure(header, rows);
    if (width > LIMITS.columns) {
      throw lineError(report.file, first?.line ?? 1, `a table may have at most ${LIMITS.columns} columns.`, 'LIMIT');
    }
    this.noteTitle(records.slice(0, titles));
    const heading = header && strayHeading(rows, this.formats);
    if (heading) {
      const remedy = `If the names are on this line, set skip = ${heading.line - 1}; else set skip = ${heading.nextLine - 1}, header = false and names.`;
      const message = `the row looks like a heading, and was read as data. ${remedy}`;
      report.notice({ topic: 'heading', line: heading.line, message });
    }
    const firstLine =
      header?.nextLine ?? (titles > 0 ? first.line : block.line + Number(this.separatorLine() !== undefined));
    const { padsShortRows, skipsEmptyRows } = options;
    return {
      layout: { dialect, skippedLines: firstLine - 1, width, spareCells, padsShortRows, skipsEmptyRows },
      names: columnNames(width, header?.cells ?? [], options.names ?? []),
    };
  }

  /** The delimiter that a first line such as `sep=;` names. */
  private separatorLine(): Uint8Array | undefined {
    const { bytes } = this.block;
    const match = /^("?)sep=(\\t|[^\r\n])\1[,;\t]*[\r\n]/i.exec(decodeText(bytes, 0, Math.min(bytes.length, 256)));
    return match ? toDelimiter(match[2]) : undefined;
  }

  private bestSample(): Sample {
    const given = this.options.delimiter ?? this.separatorLine();
    if (given) return this.sampleWith(given);
    const usual = /\.(tsv|tab)(\.\w+)?$/i.test(this.report.file) ? TAB : COMMA;
    const others = DELIMITERS.filter((delimiter) => delimiter !== usual && this.block.bytes.includes(delimiter[0]));
    let best = this.sampleWith(usual);
    for (const delimiter of others) {
      const sample = this.sampleWith(delimiter);
      // In a file named for tabs, a first line without another delimiter is the header of one column and no title.
      if ((usual !== TAB || sample.titles === 0) && this.isBetter(sample, best)) best = sample;
    }
    return best;
  }

  /** The better delimiter gives more rows the header's width, then more cells a type, then more columns. */
  private isBetter(sample: Sample, other: Sample): boolean {
    const widthOf = ({ records, titles }: Sample) => records[titles]?.count ?? 0;
    if (widthOf(sample) < 2) return false;
    if (widthOf(other) < 2) return true;
    const evenness = (of: Sample) => share(of.records, ({ count, isSound }) => isSound && count === widthOf(of));
    const typed = ({ records, titles }: Sample) => {
      const cells = records.slice(titles, titles + 10).flatMap((record) => record.cells.slice(0, 50));
      return share(cells, (cell) => this.formats.parserFor(cell) !== TEXT);
    };
    return (evenness(sample) - evenness(other) || typed(sample) - typed(other) || widthOf(sample) - widthOf(other)) > 0;
  }

  private sampleWith(delimiter: Uint8Array): Sample {
    const { options } = this;
    const quote = options.quote ?? (delimiter.includes(DOUBLE_QUOTE) ? NO_BYTE : DOUBLE_QUOTE);
    const dialect = { delimiter, quote, escape: options.escape ?? quote, spaced: false };
    let sample = this.read(dialect);
    if (sample.isSpaced && !options.delimiter) sample = this.read({ ...dialect, spaced: true });
    if (sample.faults === 0 || options.escape !== undefined) return sample;
    const backslashed = this.read({ ...sample.dialect, escape: BACKSLASH });
    return backslashed.faults === 0 ? backslashed : sample;
  }

  private read(dialect: Dialect): Sample {
    const { bytes, length } = this.block;
    const cursor = new RecordCursor(this.block, dialect, Math.min(length, LIMITS.columns) + 1);
    if (this.separatorLine()) cursor.resumeBelowFirstLine();
    const records: SampleRecord[] = [];
    const spaces = { after: 0, lacking: 0 };
    while (records.length < SAMPLE_RECORDS && cursor.next()) {
      if (cursor.isBlank()) continue;
      const { starts, ends, count, line, nextLine } = cursor;
      const cells: string[] = [];
      for (let cell = 0; cell < Math.min(count, starts.length); cell++) {
        cells.push(cellText(bytes, starts[cell], ends[cell], dialect).trim());
        if (cell === 0 || starts[cell] === ends[cell] || isQuoted(bytes, starts[cell], dialect)) continue;
        spaces[bytes[starts[cell]] === SPACE ? 'after' : 'lacking']++;
      }
      records.push({ cells, count, line, nextLine, isSound: !cursor.fault, fault: quoteProblem(cursor) });
    }
    const faults = records.filter((record) => !record.isSound).length;
    const isSpaced = spaces.after > 0 && spaces.lacking === 0;
    return { dialect, records, titles: this.countTitles(records), faults, isSpaced };
  }

  /** Lines with one filled cell or none, above the header of a wider table. */
  private countTitles(records: readonly SampleRecord[]): number {
    if (this.options.skip !== undefined || this.options.header === false) return 0;
    const titles = records.findIndex((record) => filledCells(record) > 1 && !isComment(record, records));
    if (titles <= 0 || titles > MAX_TITLE_RECORDS) return 0;
    const [last, next, ...below] = records.slice(titles - 1);
    const isSetApart = last.count === 1 && next.line > last.nextLine;
    if (share([next, ...below], ({ count }) => count === next.count) <= 0.5) return 0;
    // `,value` is the header of an unnamed index and one column.
    const isIndexHeader = last.count === 2 && last.cells[0] === '' && last.cells[1] !== '';
    const isMainPart = below.length > 0 ? titles <= below.length + 3 : last.count > 1 && titles === 2;
    const isAboveHeader = isMainPart && !isIndexHeader && hasHeader([next, ...below], this.formats);
    return isSetApart || isAboveHeader ? titles : 0;
  }

  private noteTitle(titles: readonly SampleRecord[]): void {
    const title = titles.find((record) => filledCells(record) > 0);
    if (!title) return;
    const text = excerpt(title.cells.filter((cell) => cell !== '').join(', '));
    const lines = titles.length > 1 ? `, with all else down to line ${titles[titles.length - 1].nextLine - 1}` : '';
    const message = `${text} was skipped as a title${lines}. Set skip = 0 to read it.`;
    this.report.notice({ topic: 'title', line: title.line, message });
  }

  /** A delimiter at the end of every line makes no column. */
  private measure(header: SampleRecord | undefined, rows: readonly SampleRecord[]) {
    const { names = [], width: given } = this.options;
    const longest = Math.max(0, ...rows.map((row) => row.count));
    if (!header && given === undefined) return { width: Math.max(rows[0]?.count ?? 0, names.length), spareCells: 0 };
    const isUnused = (cell: number) => !header?.cells[cell] && rows.every((row) => !row.cells[cell]);
    const full = given ?? Math.max(header?.count ?? 0, names.length);
    let width = full;
    while (given === undefined && width > Math.max(1, names.length) && width <= LIMITS.columns && isUnused(width - 1)) {
      width--;
    }
    const allEndInDelimiter = longest === full + 1 && rows.every((row) => row.count === longest) && isUnused(full);
    return { width, spareCells: full - width + Number(allEndInDelimiter) };
  }
}

/** A line such as `# Source: Smith, 2020`, which is no header unless it is as wide as the table. */
function isComment({ cells, count }: SampleRecord, records: readonly SampleRecord[]): boolean {
  return cells[0].startsWith('#') && count !== records.at(-1)?.count;
}
