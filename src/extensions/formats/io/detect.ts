import type { InputFile, ReadContext } from '../../../core/catalog/file-format.js';
import type { Work } from '../../../core/common/work.js';
import { headOf } from './bytes.js';
import { unreadable } from './errors.js';
import { formatOfPath } from './paths.js';

const HEAD_BYTES = 4096;
const BINARY_STARTS = [
  ['PAR1\x15', 'parquet'],
  ['ARROW1\0', 'arrow'],
  ['FEA1\0', 'arrow'],
  ['\xff\xff\xff\xff', 'arrow'],
];
const OTHER_STARTS = [
  ['PK\x03\x04', 'a ZIP archive or an Excel workbook; unpack it or save it as CSV'],
  ['\xd0\xcf\x11\xe0', 'an Excel workbook; save it as CSV'],
  ['BZh91AY', 'compressed with bzip2; only gzip and Zstandard are supported'],
  ['\xfd7zXZ\0', 'compressed with xz; only gzip and Zstandard are supported'],
];
/** Strict enough to leave a CSV header such as `[id],[name]` alone. */
const JSON_START = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(\{\s*["}]|\[\s*([-\d"{[\]]|true\b|false\b|null\b))/;

/** The head may end in the middle of one. */
const JSON_TOKENS = /\s*("(?:[^"\\\n]|\\.)*(?:"|\\?$)|[-+.\deE]+|true|false|null|NaN|Infinity|[{}[\],:]|\w*$)/gy;
const AFTER_JSON_RECORD = /^ *($|[\r\n]\s*($|[{[])|\{)/;

/** Whether the head is JSON and not a table whose first cell is, as in `[2023],[2024]`. */
function isOnlyJson(head: string): boolean {
  if (!JSON_START.test(head)) return false;
  const text = head.slice(head.search(/[{[]/));
  let depth = 0;
  let end = 0;
  for (const [spelling, token] of text.matchAll(JSON_TOKENS)) {
    end += spelling.length;
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (depth === 0) return AFTER_JSON_RECORD.test(text.slice(end));
  }
  return end === text.length;
}

/** The format by the file's name or, where that does not tell or JSON is named as CSV, by its first bytes. */
export function* detectFormat(file: InputFile, { formats, memory, warn }: ReadContext): Work<string> {
  const named = formatOfPath(file.name, formats);
  if (named !== undefined && named !== 'csv' && named !== 'tsv') return named;
  const head = String.fromCharCode(...(yield* headOf(file.blocks(memory), HEAD_BYTES)));
  // Without its zero bytes, the punctuation of UTF-16 reads as ASCII.
  const text = head.replaceAll('\0', '');
  if (named !== undefined) {
    if (!isOnlyJson(text)) return named;
    warn(`'${file.name}' holds JSON and was read as that, despite its name. read_csv reads it as CSV.`);
    return 'json';
  }
  const other = OTHER_STARTS.find(([start]) => head.startsWith(start));
  if (other) throw unreadable(file.name, `it is ${other[1]}`);
  const binary = BINARY_STARTS.find(([start]) => head.startsWith(start));
  return binary?.[1] ?? (JSON_START.test(text) ? 'json' : 'csv');
}
