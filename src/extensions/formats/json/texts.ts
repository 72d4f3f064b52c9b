import { VARCHAR } from '../../../core/types/sql-type.js';
import { copyBytes } from '../../../core/vector/utf8.js';
import { type Nulls, type TextVector, textVector } from '../../../core/vector/vector.js';
import { BACKSLASH, ESCAPED_STRING, LETTER_U, NULL, STRING } from '../../functions/json/tape.js';
import type { Conversion } from './conversion.js';
import { ANY_CLASS, type ValueParser } from './value-parser.js';

const UNESCAPED = Uint8Array.from({ length: 128 }, (_, letter) => {
  return ('\b\f\n\r\t'['bfnrt'.indexOf(String.fromCharCode(letter))] ?? String.fromCharCode(letter)).charCodeAt(0);
});
const UNICODE_ESCAPE_LENGTH = '\\u0000'.length;
const REPLACEMENT_CHARACTER = 0xfffd;

/** The code unit of the `\u` escape at `at`, or -1 if none is there. */
function escapedUnit(bytes: Uint8Array, at: number): number {
  if (bytes[at] !== BACKSLASH || bytes[at + 1] !== LETTER_U) return -1;
  let unit = 0;
  for (let i = at + 2; i < at + UNICODE_ESCAPE_LENGTH; i++) unit = unit * 16 + (bytes[i] & 15) + (bytes[i] >> 6) * 9;
  return unit;
}

/** As UTF-8. Gives the offset after it. */
function writeCodePoint(point: number, target: Uint8Array, offset: number): number {
  const more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  target[offset] = more === 0 ? point : (0xff80 >> more) | (point >> (6 * more));
  for (let k = 1; k <= more; k++) target[offset + k] = 0x80 | ((point >> (6 * (more - k))) & 0x3f);
  return offset + more + 1;
}

/** Writes a string's content, which is never longer than its spelling, and gives the offset after it. */
function writeUnescaped(conversion: Conversion, token: number, target: Uint8Array, offset: number): number {
  const { tape } = conversion;
  const { bytes } = tape;
  let written = offset;
  for (let at = tape.start(token) + 1, end = tape.end(token) - 1; at < end; ) {
    if (bytes[at] !== BACKSLASH) {
      target[written++] = bytes[at++];
    } else if (bytes[at + 1] !== LETTER_U) {
      target[written++] = UNESCAPED[bytes[at + 1]];
      at += 2;
    } else {
      let point = escapedUnit(bytes, at);
      at += UNICODE_ESCAPE_LENGTH;
      if ((point & 0xfc00) === 0xd800 && (escapedUnit(bytes, at) & 0xfc00) === 0xdc00) {
        point = 0x10000 + ((point & 0x3ff) << 10) + (escapedUnit(bytes, at) & 0x3ff);
        at += UNICODE_ESCAPE_LENGTH;
      } else if ((point & 0xf800) === 0xd800) {
        point = REPLACEMENT_CHARACTER;
        conversion.loneSurrogate(token);
      }
      written = writeCodePoint(point, target, written);
    }
  }
  return written;
}

/** Each string's content, or any other value as it was written. Unless one has an escape, they stay where they are. */
export function readTexts(conversion: Conversion, tokens: Int32Array, parser: ValueParser): TextVector {
  const { tape, memory } = conversion;
  const size = tokens.length;
  const starts = memory.allocate(Int32Array, size);
  const ends = memory.allocate(Int32Array, size);
  let nulls: Nulls = null;
  let hasEscapes = false;
  let length = 0;
  for (let row = 0; row < size; row++) {
    const token = tokens[row];
    const kind = conversion.kindOf(token);
    if (kind === NULL) {
      nulls = conversion.withNull(nulls, row, size);
      continue;
    }
    if (parser.accepts !== ANY_CLASS) conversion.checkClass(token, parser);
    const quotes = kind === STRING ? 1 : 0;
    starts[row] = tape.start(token) + quotes;
    ends[row] = tape.end(token) - quotes;
    length += ends[row] - starts[row];
    hasEscapes ||= kind === ESCAPED_STRING;
  }
  if (!hasEscapes) return textVector(VARCHAR, tape.bytes, starts, ends, nulls);

  const bytes = memory.allocate(Uint8Array, length);
  for (let row = 0, offset = 0; row < size; row++) {
    ends[row] =
      conversion.kindOf(tokens[row]) === ESCAPED_STRING
        ? writeUnescaped(conversion, tokens[row], bytes, offset)
        : copyBytes(tape.bytes, starts[row], ends[row], bytes, offset);
    starts[row] = offset;
    offset = ends[row];
  }
  return textVector(VARCHAR, bytes, starts, ends, nulls);
}
