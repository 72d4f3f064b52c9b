import { parseValue } from '../../../core/types/parse.js';
import { DATE, isNumber, type SqlType, TIMESTAMP } from '../../../core/types/sql-type.js';
import { DAY_FIRST, formattedDates, MONTH_FIRST, PLAIN_DATES, TIME_OF_DAY } from './dates.js';
import { declaredNumbers, type NumberStyle, numberStyle, plainIntegers } from './numbers.js';
import type { CsvOptions } from './options.js';
import { type Reading, TEXT, TRUE_OR_FALSE } from './reading.js';

const NULL_WORDS = new Set(['NA', 'N/A', 'n/a', '#N/A', 'NULL', 'Null', 'null', '\\N']);

/** What may follow a date in the user's format. */
const CLOCKS = ['', ' %H:%M', ' %H:%M:%S', ' %H:%M:%S.%f', ' %I:%M %p', ' %I:%M:%S %p'];

/** Two readings that may both take a cell, and give it different values. */
export type Rivals = readonly [Reading, Reading];

/** The ways in which a file's cells may be spelt, given its options. */
export class Spellings {
  /** A column gets the first of these that takes all its cells. */
  readonly readings: readonly Reading[];
  /** A decimal point against a decimal comma, and day first against month first. */
  readonly rivals: readonly Rivals[];
  /** Numbers with no separators but a decimal point. Undefined if the options say how numbers are spelt. */
  readonly usualNumbers: Reading | undefined;
  /** The texts that are NULL in a text column too, unless they are quoted. */
  readonly nullTexts: readonly string[];
  readonly hasOwnNulls: boolean;
  private readonly nullWords: ReadonlySet<string>;
  private readonly numberStyles: readonly NumberStyle[];
  private readonly formats: readonly Reading[];

  constructor(private readonly options: CsvOptions) {
    const { decimalMark, thousands, nullTexts, dateFormat, timestampFormat } = options;
    const marks = decimalMark ? [decimalMark] : ['.', ','].filter((mark) => mark !== thousands);
    this.numberStyles = marks.map((mark) => numberStyle(mark, thousands));
    const numbers = this.numberStyles.flatMap(({ groupedWhole, plain, grouped }) => [groupedWhole, plain, grouped]);
    this.formats = [
      ...(dateFormat === undefined ? [] : [formattedDates(DATE, [dateFormat])]),
      ...(timestampFormat === undefined ? [] : [formattedDates(TIMESTAMP, [timestampFormat])]),
      ...(dateFormat === undefined
        ? []
        : [
            formattedDates(
              TIMESTAMP,
              CLOCKS.map((clock) => dateFormat + clock),
            ),
          ]),
    ];
    const dateStyles = dateFormat === undefined ? [PLAIN_DATES, DAY_FIRST, MONTH_FIRST] : [PLAIN_DATES];
    const dates = dateStyles.flatMap(({ date, timestamp }) => [date, timestamp]);
    this.readings = [...this.formats, plainIntegers(numbers), ...numbers, TRUE_OR_FALSE, ...dates, TIME_OF_DAY];
    const [point, comma] = this.numberStyles;
    const dateRivals: Rivals = [DAY_FIRST.timestamp, MONTH_FIRST.timestamp];
    this.rivals = comma ? [[point.grouped, comma.grouped], dateRivals] : [dateRivals];
    this.usualNumbers = comma && thousands === undefined ? point.plain : undefined;
    this.nullTexts = nullTexts ?? [''];
    this.hasOwnNulls = nullTexts !== undefined;
    this.nullWords = nullTexts ? new Set(nullTexts.map((text) => text.trim())) : NULL_WORDS;
  }

  /** Whether a trimmed cell is NULL in a column that is not text. */
  isNull(text: string): boolean {
    return text === '' || this.nullWords.has(text);
  }

  /** The first reading that takes a trimmed cell. */
  readingOf(text: string): Reading {
    return this.readings.find((reading) => reading.parse(text) !== undefined) ?? TEXT;
  }

  /** The reading for a type that the user named, spelt as in the reading that the sample showed. */
  declared(type: SqlType, sampled: Reading): Reading {
    if (type.id === 'VARCHAR') return TEXT;
    if (isNumber(type)) {
      const [style] = this.numberStyles;
      const isGiven = this.options.thousands !== undefined;
      const isShown = sampled.normalize && !sampled.wider.includes(style.plain);
      return declaredNumbers(type, isShown ? sampled : isGiven ? style.grouped : style.plain);
    }
    const hasType = (reading: Reading) => reading.type.id === type.id;
    const usual = [PLAIN_DATES.date, PLAIN_DATES.timestamp, TRUE_OR_FALSE].find(hasType);
    const spelt = [...this.formats, sampled, ...sampled.wider].find(hasType);
    const parse = (text: string) => spelt?.parse(text) ?? parseValue(text, type);
    return { type, parse, readPlain: this.formats.length > 0 ? undefined : usual?.readPlain, wider: [] };
  }
}
