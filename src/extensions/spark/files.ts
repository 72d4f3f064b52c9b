import type { FileFormat, OptionValue } from '../../core/catalog/file-format.js';
import { SkepError } from '../../core/common/errors.js';
import type { FileRequest } from '../formats/io/open.js';
import { formatOfPath } from '../formats/io/paths.js';
import type { Relation } from './protocol.js';

interface SparkFormat {
  readonly format: string;
  /** What makes Spark's reader behave like Skep's. Above all, a bad row is an error and not a row of NULLs. */
  readonly options: Record<string, string>;
}

const CSV = {
  header: 'true',
  inferSchema: 'true',
  escape: '"',
  multiLine: 'true',
  mode: 'FAILFAST',
  enforceSchema: 'false',
};
const JSON_LINES = { format: 'json', options: { mode: 'FAILFAST' } };

const FORMATS = new Map<string | undefined, SparkFormat>([
  ['csv', { format: 'csv', options: CSV }],
  ['tsv', { format: 'csv', options: { ...CSV, sep: '\t' } }],
  ['json', JSON_LINES],
  ['jsonl', JSON_LINES],
  ['parquet', { format: 'parquet', options: {} }],
]);

const CSV_OPTIONS = new Map(Object.entries({ header: 'header', delim: 'sep', sep: 'sep', nullstr: 'nullValue' }));

function sparkOption(format: string, name: string, value: OptionValue): [string, string] {
  if (format === 'json' && name === 'format' && value === 'array') return ['multiLine', 'true'];
  const sparkName = format === 'csv' && typeof value !== 'object' && CSV_OPTIONS.get(name);
  if (sparkName) return [sparkName, String(value)];
  throw new SkepError('UNSUPPORTED', `Spark cannot read ${format.toUpperCase()} with this option: ${name}.`);
}

/** How Spark is to read the files, and whether it guesses their types. */
export function readFiles(
  { paths, format: given, options, optionsByFormat }: FileRequest,
  formats: readonly FileFormat[],
): {
  relation: Relation;
  isCsv: boolean;
} {
  const known = FORMATS.get(given ?? formatOfPath(paths[0], formats));
  if (!known) {
    const advice = 'Name its format with read_csv, read_json or read_parquet, which are all that it reads.';
    throw new SkepError('UNSUPPORTED', `Spark cannot read '${paths[0]}'. ${advice}`);
  }
  const { format } = known;
  const added = Object.fromEntries(
    [...(optionsByFormat?.[format] ?? []), ...options].map(([name, value]) => sparkOption(format, name, value)),
  );
  const files = { format, paths, options: { ...known.options, ...added } };
  return { relation: { read: { files } }, isCsv: format === 'csv' };
}
