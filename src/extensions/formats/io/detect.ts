import type { InputFile, ReadContext } from '../../../core/catalog/file-format.js';
import type { Work } from '../../../core/common/work.js';
import { Allocator } from '../../../core/memory/allocator.js';
import { decodeText, encodeText } from '../../../core/vector/utf8.js';
import { FAILED, FILE_SYNTAX, skipSpace, Tape } from '../../functions/json/tape.js';
import { sniffEncoding } from '../text/encoding.js';
import { unshared } from '../text/utf8-check.js';
import { headOf } from './bytes.js';
import { unreadable } from './errors.js';
import { formatOfPath } from './paths.js';

const HEAD_BYTES = 4096;
const MAGIC_BYTES = [
  ['PAR1\x15', 'parquet'],
  ['ARROW1\0', 'arrow'],
  ['FEA1\0', 'arrow'],
  ['\xff\xff\xff\xff', 'arrow'],
];
const UNSUPPORTED_MAGIC_BYTES = [
  ['PK\x03\x04', 'a ZIP archive or an Excel workbook; unpack it or save it as CSV'],
  ['\xd0\xcf\x11\xe0', 'an Excel workbook; save it as CSV'],
  ['BZh91AY', 'compressed with bzip2; only gzip and Zstandard are supported'],
  ['\xfd7zXZ\0', 'compressed with xz; only gzip and Zstandard are supported'],
];
/** Strict enough to leave a CSV header such as `[id],[name]` alone. */
const JSON_START = /^\s*(\{\s*["}]|\[\s*([-\d"{[\]]|true\b|false\b|null\b))/;
const AFTER_JSON_RECORD = /^ *($|[\r\n]\s*($|[{[])|\{)/;

/** What each punctuation mark of JSON adds to the depth. */
const DEPTH_CHANGES: Partial<Record<string, number>> = { '{': 1, '[': 1, '}': -1, ']': -1, ',': 0, ':': 0 };

/**
 * Whether the head is JSON and not a table whose first cell is, as in `[2023],[2024]`. It forgives misplaced
 * punctuation, bad escapes and bad numbers, so that such JSON gets the reader's error and is not read as CSV.
 */
function isOnlyJson(head: string): boolean {
  if (!JSON_START.test(head)) return false;
  const bytes = encodeText(`${head.trimStart().replace(/\\.|[.\d][-+.\deE]*/g, '1')}\0`);
  const tape = new Tape(new Allocator(), FILE_SYNTAX);
  return tape.load(bytes, () => isOneRecord(tape));
}

function isOneRecord(tape: Tape): boolean {
  const { bytes } = tape;
  const last = bytes.length - 1;
  for (let at = 0, depth = 0; ; at = skipSpace(bytes, at)) {
    const change = DEPTH_CHANGES[String.fromCharCode(bytes[at])];
    at = change === undefined ? tape.read(at) : at + 1;
    if (at === FAILED) return tape.faultAt === last;
    depth += change ?? 0;
    if (depth === 0) return AFTER_JSON_RECORD.test(decodeText(bytes, at, last));
  }
}

/** The format by the file's name or, where that does not tell or JSON is named as CSV, by its first bytes. */
export function* detectFormat(file: InputFile, { formats, memory, warn }: ReadContext): Work<string> {
  const named = formatOfPath(file.name, formats);
  if (named !== undefined && named !== 'csv' && named !== 'tsv') return named;
  const bytes = unshared(yield* headOf(file.blocks(memory), HEAD_BYTES));
  const text = new TextDecoder(sniffEncoding(bytes)).decode(bytes, { stream: true });
  if (named !== undefined) {
    if (!isOnlyJson(text)) return named;
    warn(`'${file.name}' holds JSON and was read as that, despite its name. read_csv reads it as CSV.`);
    return 'json';
  }
  const head = String.fromCharCode(...bytes);
  const other = UNSUPPORTED_MAGIC_BYTES.find(([start]) => head.startsWith(start));
  if (other) throw unreadable(file.name, `it is ${other[1]}`);
  const binary = MAGIC_BYTES.find(([start]) => head.startsWith(start));
  return binary?.[1] ?? (JSON_START.test(text) ? 'json' : 'csv');
}
