import type { Options, OptionValue, ReadContext } from '../../../core/catalog/file-format.js';
import { SkepError } from '../../../core/common/errors.js';
import { didYouMean } from '../../../core/common/suggest.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import { encodeText } from '../../../core/vector/utf8.js';
import { encodingNamed } from '../text/encoding.js';
import { NO_BYTE } from './records.js';

/** The options of `read_csv`. Whatever is undefined is sniffed or inferred. */
export interface CsvOptions {
  readonly delimiter?: Uint8Array;
  readonly quote?: number;
  readonly escape?: number;
  readonly header?: boolean;
  readonly skip?: number;
  readonly encoding?: string;
  readonly nullTexts?: readonly string[];
  readonly dateFormat?: string;
  readonly timestampFormat?: string;
  readonly decimalMark?: string;
  readonly thousands?: string;
  /** Of the first columns. */
  readonly names?: readonly string[];
  /** The number of columns, where `columns` lists them all. */
  readonly width?: number;
  /** By name, or of the first columns. */
  readonly types?: ReadonlyMap<string | number, SqlType>;
  readonly allText: boolean;
  readonly ignoreErrors: boolean;
  readonly padsShortRows: boolean;
  readonly skipsEmptyRows?: boolean;
}

/** Each option's name, and then its synonyms. */
const NAMES = [
  ['delim', 'sep', 'delimiter', 'separator'],
  ['quote'],
  ['escape'],
  ['header'],
  ['skip'],
  ['encoding'],
  ['nullstr', 'null'],
  ['dateformat', 'date_format'],
  ['timestampformat', 'timestamp_format'],
  ['decimal_separator'],
  ['thousands'],
  ['names', 'column_names'],
  ['types', 'dtypes', 'column_types'],
  ['columns'],
  ['all_varchar'],
  ['ignore_errors'],
  ['null_padding'],
  ['skip_empty_rows'],
  ['auto_detect'],
  ['sample_size'],
] as const;

type Name = (typeof NAMES)[number][0];

/** These apply to files of every format, and are taken out before a reader sees the options. */
const FILE_OPTIONS = ['filename', 'union_by_name', 'hive_partitioning'];

const MAX_DELIMITER_BYTES = 4;

function invalid(message: string): SkepError {
  return new SkepError('ARGUMENT', message);
}

function byMainName(options: Options): Map<Name, OptionValue> {
  const values = new Map<Name, OptionValue>();
  for (const [name, value] of options) {
    const main = NAMES.find((synonyms: readonly string[]) => synonyms.includes(name))?.[0];
    if (!main)
      throw invalid(`read_csv has no option "${name}".${didYouMean(name, [...NAMES.flat(), ...FILE_OPTIONS])}`);
    if (values.has(main)) throw invalid(`The option ${main} is given twice, once as ${name}.`);
    values.set(main, value);
  }
  return values;
}

function toFlag(value: OptionValue): boolean | undefined {
  if (typeof value === 'object') return undefined;
  return /^(true|false|0|1)$/i.test(String(value)) ? /^[t1]/i.test(String(value)) : undefined;
}

function toText(value: OptionValue): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function toTexts(value: OptionValue): readonly string[] | undefined {
  const list = Array.isArray(value) ? value : [value];
  return list.every((item) => typeof item === 'string') ? list : undefined;
}

function toCount(value: OptionValue): number | undefined {
  return Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : undefined;
}

function toByte(value: OptionValue): number | undefined {
  if (typeof value !== 'string' || !/^[!-~]?$/.test(value)) return undefined;
  return value === '' ? NO_BYTE : value.charCodeAt(0);
}

export function toDelimiter(value: OptionValue): Uint8Array | undefined {
  if (typeof value !== 'string' || /[\r\n]/.test(value)) return undefined;
  const bytes = encodeText(value.replaceAll('\\t', '\t') || '\n');
  return bytes.length <= MAX_DELIMITER_BYTES ? bytes : undefined;
}

function toTypes(value: OptionValue, context: ReadContext): Map<string | number, SqlType> | undefined {
  const entries = value instanceof Map || Array.isArray(value) ? [...value.entries()] : [];
  if (entries.length === 0 || entries.some(([, type]) => typeof type !== 'string')) return undefined;
  return new Map(entries.map(([column, type]) => [column, context.parseType(type)]));
}

export function parseOptions(options: Options, context: ReadContext): CsvOptions {
  const values = byMainName(options);
  const read = <Result>(name: Name, convert: (value: OptionValue) => Result | undefined, expected: string) => {
    const value = values.get(name);
    const result = value === undefined ? undefined : convert(value);
    if (value !== undefined && result === undefined) throw invalid(`The option ${name} must be ${expected}.`);
    return result;
  };
  const flag = (name: Name) => read(name, toFlag, 'true or false');
  const matching = (pattern: RegExp) => (value: OptionValue) => toText(value)?.match(pattern)?.[0];

  const columns = read(
    'columns',
    (value) => (value instanceof Map ? toTypes(value, context) : undefined),
    "a struct such as {'id': 'BIGINT'}",
  );
  if (columns && (values.has('names') || values.has('types'))) {
    throw invalid('The option columns gives both names and types, so it goes with neither of those options.');
  }
  // Every cell is checked against its column's type, so no size of sample changes a result.
  read('sample_size', (value) => (Number.isInteger(value) ? value : undefined), 'a whole number');
  const detects = flag('auto_detect') ?? true;
  const parsed: CsvOptions = {
    delimiter:
      read('delim', toDelimiter, `a text of up to ${MAX_DELIMITER_BYTES} bytes, without a line break`) ??
      (detects ? undefined : toDelimiter(',')),
    quote: read('quote', toByte, "one ASCII character, or ''"),
    escape: read('escape', toByte, "one ASCII character, or ''"),
    header: flag('header') ?? (detects ? undefined : false),
    skip: read('skip', toCount, 'a number of lines'),
    encoding: read('encoding', (value) => encodingNamed(String(value)), "an encoding such as 'utf-16' or 'latin-1'"),
    nullTexts: read('nullstr', toTexts, 'a text or a list of texts'),
    dateFormat: read('dateformat', toText, "a format such as '%d/%m/%Y'"),
    timestampFormat: read('timestampformat', toText, "a format such as '%d/%m/%Y %H:%M'"),
    decimalMark: read('decimal_separator', matching(/^[.,]$/), "'.' or ','"),
    thousands: read('thousands', matching(/^\D?$/), "one character, or ''"),
    names: columns ? [...columns.keys()].map(String) : read('names', toTexts, 'a list of texts'),
    width: columns?.size,
    types:
      columns ??
      read('types', (value) => toTypes(value, context), "a list of types or a struct such as {'id': 'BIGINT'}"),
    allText: flag('all_varchar') ?? !detects,
    ignoreErrors: flag('ignore_errors') ?? false,
    padsShortRows: flag('null_padding') ?? true,
    skipsEmptyRows: flag('skip_empty_rows'),
  };
  if (parsed.quote !== undefined && parsed.delimiter?.includes(parsed.quote)) {
    throw invalid('The options delim and quote must differ.');
  }
  if (parsed.thousands !== undefined && parsed.thousands === parsed.decimalMark) {
    throw invalid('The options thousands and decimal_separator must differ.');
  }
  return parsed;
}
