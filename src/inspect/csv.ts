import type { InputFile, Options, OptionValue, ReadContext } from '../core/catalog/file-format.js';
import { SkepError } from '../core/common/errors.js';
import type { Work } from '../core/common/work.js';
import { VARCHAR } from '../core/types/sql-type.js';
import { decodeText } from '../core/vector/utf8.js';
import { dateStylesIn } from '../extensions/formats/csv/dates.js';
import { NO_BYTE } from '../extensions/formats/csv/records.js';
import type { CsvSource } from '../extensions/formats/csv/source.js';
import { isSerialDate, NAMES_A_LIST } from '../extensions/formats/csv/type-inference.js';
import { Row } from '../extensions/formats/table/rows.js';
import { isBalance, isTotal } from '../extensions/formats/table/totals.js';
import type { Notice } from '../extensions/formats/text/report.js';
import { excerpt } from '../extensions/formats/text/report.js';
import { type Survey, surveyCsv, visitRows } from './csv-survey.js';
import type { ReadColumn, Reading } from './reading.js';
import type { Guess, LeftOut } from './report.js';

const REASONS: Partial<Record<string, string>> = {
  'a title': 'titles, comments or details above the table',
  units: 'units or more headings below the header',
  comment: 'a comment',
  'repeated header': 'the header again',
  'empty rows': 'rows of empty cells',
  'a footer': 'totals, notes or another table below the table',
};

/** Where the reader only warns, another reading is tried, and taken if it has no bad rows. */
function* bestSurvey(file: InputFile, given: Options, context: ReadContext): Work<Survey> {
  const survey = yield* surveyCsv(file, given, context);
  const { notices, badRows, source } = survey;
  const trials: [string, OptionValue][] = [];
  if (notices.has('single quotes') || badRows.length > 0) trials.push(['quote', "'"]);
  if (notices.has('rows in quotes') || badRows.some(({ problem }) => problem.includes('quote')))
    trials.unshift(['quote', '']);
  if (notices.has('heading') && !source.sniffed.header) trials.push(['header', true]);
  for (const trial of trials) {
    const other = yield* orUndefined(surveyCsv(file, new Map([...given, trial]), context));
    if (other?.badRows.length === 0) return other;
  }
  return survey;
}

function* orUndefined(survey: Work<Survey>): Work<Survey | undefined> {
  try {
    return yield* survey;
  } catch (error) {
    if (error instanceof SkepError && error.code === 'FILE') return undefined;
    throw error;
  }
}

function dialectGuesses({ source, notices }: Survey): Guess[] {
  const { dialect, width, options } = source.layout;
  const delimiter = decodeText(dialect.delimiter, 0, dialect.delimiter.length);
  const delim = dialect.spaced ? `${delimiter.replace(' ', '')} +` : delimiter.replace('\t', '\\t').replace('\n', '');
  const character = (byte: number) => (byte === NO_BYTE ? '' : String.fromCharCode(byte));
  const cells = width === 1 ? 'no delimiter parts the lines evenly' : `it gives the rows ${width} cells each`;
  const quotes = {
    '': 'taken as quotes, they would swallow lines or never close',
    "'": 'whole cells stand in single quotes',
    '"': notices.has('stray quote') ? 'the usual quote; cells with text after it keep theirs' : 'the usual quote',
  }[character(dialect.quote)];
  const escapes =
    dialect.escape === dialect.quote ? 'a quote in quotes is doubled' : 'only this makes the quotes pair up';
  return [
    { option: 'delim', value: delim, reason: options.delimiter ? 'it was given' : cells },
    { option: 'quote', value: character(dialect.quote), reason: quotes ?? 'it was given' },
    ...(dialect.quote === NO_BYTE ? [] : [{ option: 'escape', value: character(dialect.escape), reason: escapes }]),
  ];
}

/** `skipped` is the number of lines above the first row of data. */
function headGuesses({ source, notices }: Survey, skipped: number): Guess[] {
  const { header } = source.sniffed;
  const names = { option: 'names', value: source.columns.map(({ name }) => name) };
  const skip = (lines: number, what: string) => ({
    option: 'skip',
    value: lines,
    reason: `${what} on line ${lines + 1}`,
  });
  if (!header) {
    const reason =
      source.layout.options.header === false ? 'it was given' : 'the first row has values like those below it';
    return [skip(skipped, 'the data begins'), { option: 'header', value: false, reason }];
  }
  // No option skips lines below a header, and `comment` would skip one that begins with its mark.
  if (skipped >= header.nextLine || (notices.has('comment') && header.cells[0].startsWith('#'))) {
    return [
      skip(skipped, 'the data begins'),
      { option: 'header', value: false, reason: 'the header is among the skipped lines' },
      { ...names, reason: `line ${header.line} has them` },
    ];
  }
  const named = header.hasValues ? 'its cells name or number the columns' : 'the first row is all text';
  const reason = notices.has('header') ? 'the first row has a cell unlike those beneath it, but may be data' : named;
  return [
    skip(header.line - 1, 'the table begins'),
    { option: 'header', value: true, reason },
    ...(notices.has('row labels')
      ? [{ ...names, reason: 'the header has none for the row labels, as R writes it' }]
      : []),
  ];
}

function rowGuesses({ notices, badRows, encoding, hasHashes }: Survey): Guess[] {
  const guess = (topic: string, option: string, value: Guess['value'], what: string) =>
    (notices.get(topic) ?? []).slice(0, 1).map(({ line }) => ({ option, value, reason: `line ${line} ${what}` }));
  const damage = badRows.length > 0 ? `line ${badRows[0].line} cannot be read` : 'some bytes are not UTF-8';
  return [
    ...(hasHashes ? [] : guess('comment', 'comment', '#', 'is a comment')),
    ...guess('repeated header', 'skip_repeated_headers', true, 'repeats the header'),
    ...guess('empty rows', 'skip_empty_rows', true, 'has only empty cells'),
    ...guess('short row', 'null_padding', true, 'has too few cells'),
    ...(badRows.length > 0 || encoding.isDamaged ? [{ option: 'ignore_errors', value: true, reason: damage }] : []),
  ];
}

function columnsOf({ columns, state, sniffed, layout }: CsvSource): ReadColumn[] {
  const dayOrders = dateStylesIn(layout.options.timeZone)
    .slice(1)
    .flatMap((style) => Object.values(style));
  return columns.map(({ name, type }, position) => {
    const {
      own,
      inferred: { parser, warning, note },
    } = state[position];
    const { separated, hasQuantity, firstValue, hasUnsigned, outlier } = own.seen;
    const column = { name, type, isUnnamed: sniffed.header !== undefined && !sniffed.header.cells[position] };
    const mayBeList = separated?.text.includes(',') && (NAMES_A_LIST.test(name) || (!hasQuantity && !own.isAmbiguous));
    if (warning && type.id === 'BIGINT' && mayBeList) {
      return { ...column, type: VARCHAR, doubt: `${excerpt(separated?.text ?? '')} may be a list, so it stays text` };
    }
    if (note && firstValue && !hasUnsigned && !outlier)
      return { ...column, doubt: 'the cells may be codes, so it stays text' };
    if (warning && parser.decimalMark && isSerialDate(name, firstValue?.text ?? '')) {
      const doubt = "numbers that look like a spreadsheet's serial dates, and are converted as such";
      return { ...column, decimalMark: parser.decimalMark, doubt, hasSerialDates: true };
    }
    const usualMark = decodeText(layout.dialect.delimiter, 0, 1) === ';' ? ',' : '.';
    const isSpelled = note || warning || separated || dayOrders.includes(parser);
    const doubt = note || own.isAmbiguous ? undefined : warning?.message.replace(/\. .*/, '');
    return {
      ...column,
      spelling: isSpelled ? 'likely' : undefined,
      decimalMark: parser.decimalMark ?? usualMark,
      doubt,
    };
  });
}

/** A row of words that stands above several columns of values is a second heading, as surveys have for their questions. */
function* linesAboveData({ source, notices }: Survey, context: ReadContext): Work<number> {
  const [heading] = (source.sniffed.header && notices.get('heading')) ?? [];
  let skipped = source.layout.skippedLines;
  if (!heading) return skipped;
  const words = new Set<string>();
  yield* visitRows(source, context, (line, cellsOf) => {
    if (line > heading.line && words.size > 1) skipped = line - 1;
    const isAboveValues = (cell: string, at: number) => cell !== '' && source.state[at].inferred.note !== undefined;
    if (line === heading.line) for (const word of cellsOf().filter(isAboveValues)) words.add(word);
    return line <= heading.line;
  });
  return skipped;
}

/** The rows that have the label of a balance, or that of a total and no other text, in the column where the given line has one. */
function* findSubtotals(source: CsvSource, doubtful: number, context: ReadContext) {
  const found: { column: number; label: string; line: number }[] = [];
  yield* visitRows(source, context, (line, cellsOf) => {
    const cells = cellsOf();
    const column = cells.findIndex(isTotal);
    const isAlone = column >= 0 && new Row(cells, line).kinds.filter((kind) => kind === 'text').length === 1;
    if (isAlone || isBalance(cells[column] ?? '')) found.push({ column, label: cells[column], line });
    return true;
  });
  const column = found.find(({ line }) => line === doubtful)?.column;
  return found.filter((total) => total.column === column);
}

export function* readingOfCsv(file: InputFile, given: Options, context: ReadContext): Work<Reading> {
  const survey = yield* bestSurvey(file, given, context);
  const { source, notices, badRows, lastLine } = survey;
  const span = ({ topic, line, lines = 1 }: Notice, reason = REASONS[topic]): LeftOut[] =>
    reason ? [{ from: line, to: line + lines - 1, reason }] : [];
  const leftOut = [...notices.values()].flat().flatMap((notice) => span(notice));
  leftOut.push(...badRows.map(({ line, problem }) => ({ from: line, to: line, reason: problem })));

  const skipped = yield* linesAboveData(survey, context);
  const { skippedLines } = source.layout;
  if (skipped > skippedLines)
    leftOut.push({ from: skippedLines + 1, to: skipped, reason: 'more headings below the header' });
  const [doubt] = notices.get('totals') ?? notices.get('subtotal') ?? notices.get('opening balance') ?? [];
  const totals = doubt ? yield* findSubtotals(source, doubt.line, context) : [];
  const endsInTotal = doubt?.lines !== undefined && doubt.line === lastLine && totals.length <= 1;
  const lines = endsInTotal ? [lastLine] : totals.map(({ line }) => line);
  leftOut.push(...lines.map((line) => ({ from: line, to: line, reason: 'probably a total, though it could be data' })));
  const footer = endsInTotal ? doubt : notices.get('a footer')?.[0];
  const reason = footer ? `the table ends above line ${footer.line}` : 'no other lines follow the table';
  const labels = [...new Set(totals.map(({ label }) => label))];
  return {
    reader: 'read_csv',
    guesses: [
      yield* survey.encoding.guess(context.memory),
      ...dialectGuesses(survey),
      ...headGuesses(survey, skipped),
      { option: 'skip_footer', value: footer?.lines ?? 0, reason },
      ...rowGuesses(survey),
    ],
    leftOut: leftOut.sort((left, right) => left.from - right.from),
    columns: columnsOf(source),
    takesTypes: true,
    doubtfulLines: lines,
    subtotals:
      totals.length > 0 && !endsInTotal ? { column: source.columns[totals[0].column].name, labels } : undefined,
    *linesOf(rows) {
      const found = new Map<number, number>();
      const dropsEmptyRows = notices.has('empty rows');
      let row = 0;
      yield* visitRows(source, context, (line, cellsOf) => {
        if (line <= skipped || (dropsEmptyRows && cellsOf().every((cell) => cell === ''))) return true;
        if (rows.has(row)) found.set(row, line);
        row++;
        return found.size < rows.size;
      });
      return found;
    },
  };
}
