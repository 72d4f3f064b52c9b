import { LIMITS } from '../../../core/common/limits.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { decodeText, encodeText, viewOf } from '../../../core/vector/utf8.js';

export const NULL = 0;
export const BOOLEAN = 1;
export const INTEGER = 2;
export const FRACTION = 3;
/** With an exponent, or the NaN and Infinity that Python writes. */
export const SCIENTIFIC = 4;
export const STRING = 5;
export const ESCAPED_STRING = 6;
export const ARRAY = 7;
export const OBJECT = 8;

/** A token is four slots: its kind, its first byte, the byte after it, and the token after all that it contains. */
export const TOKEN_SLOTS = 4;
export const FAILED = -1;
const NO_PARENT = -1;

export const OPEN_BRACKET = 0x5b;
export const CLOSE_BRACKET = 0x5d;
export const OPEN_BRACE = 0x7b;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const POINT = 0x2e;
export const ZERO = 0x30;
const CLOSE_BRACE = 0x7d;
const QUOTE = 0x22;
export const BACKSLASH = 0x5c;
const COLON = 0x3a;
const PLUS = 0x2b;
const LETTER_E = 0x65;
const LETTER_N = 0x4e;
export const LETTER_U = 0x75;
const LOWER_CASE_BIT = 0x20;

/** Where the syntax of JSON files and that of the JSON functions differ. */
export interface Syntax {
  readonly maxDepth: number;
  readonly trailingCommas: boolean;
  /** `-NaN`, as C prints it. */
  readonly signedNaN: boolean;
  /** A `\u` escape that is half of a surrogate pair, without the other half. */
  readonly loneSurrogates: boolean;
}

/** The depth is limited because the reader builds nested types and values by recursion. */
export const FILE_SYNTAX: Syntax = {
  maxDepth: LIMITS.nesting,
  trailingCommas: false,
  signedNaN: true,
  loneSurrogates: true,
};

/** As in DuckDB's JSON functions. */
export const SQL_SYNTAX: Syntax = {
  maxDepth: Number.POSITIVE_INFINITY,
  trailingCommas: true,
  signedNaN: false,
  loneSurrogates: false,
};

function byteSet(characters: string): Uint8Array {
  const set = new Uint8Array(256);
  for (const byte of encodeText(characters)) set[byte] = 1;
  return set;
}

const SPACES = byteSet(' \t\r\n');
const DIGITS = byteSet('0123456789');
const HEX_DIGITS = byteSet('0123456789abcdefABCDEF');
const ESCAPES = byteSet('"\\/bfnrt');
const AFTER_SCALAR = byteSet(' \t\r\n,]}');
const STRING_STOPS = byteSet('"\\').fill(1, 0, 0x20);

const WORDS = new Map(
  Object.entries({ null: NULL, true: BOOLEAN, false: BOOLEAN, NaN: SCIENTIFIC, Infinity: SCIENTIFIC }).map(
    ([word, kind]) => [word.charCodeAt(0), { letters: encodeText(word), kind }],
  ),
);

export function skipSpace(bytes: Uint8Array, from: number): number {
  let at = from;
  while (SPACES[bytes[at]] !== 0) at++;
  return at;
}

function skipDigits(bytes: Uint8Array, from: number): number {
  let at = from;
  while (DIGITS[bytes[at]] !== 0) at++;
  return at;
}

/**
 * The JSON tokenizer. Its output is a tape: a flat list of tokens that point into the text. Unlike `JSON.parse` it keeps
 * every digit, makes no strings or objects, and needs no recursion. In an object, each value's token follows its key's.
 */
export class Tape {
  /** UTF-8 that ends in a zero byte. No rule accepts that byte, so no loop has to check for the end. */
  bytes: Uint8Array = new Uint8Array(1);
  view = viewOf(this.bytes);
  tokens: Int32Array = new Int32Array(0);
  /** The slots in use. */
  length = 0;
  /** After a failure: where it was, and what should have been there. */
  faultAt = 0;
  expected = '';

  constructor(
    private readonly memory: Pick<Allocator, 'grow'>,
    private readonly syntax: Syntax,
  ) {}

  /** Starts again on another text. */
  load(bytes: Uint8Array): void {
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.length = 0;
  }

  kind(token: number): number {
    return this.tokens[token];
  }

  start(token: number): number {
    return this.tokens[token + 1];
  }

  end(token: number): number {
    return this.tokens[token + 2];
  }

  next(token: number): number {
    return this.tokens[token + 3];
  }

  /** A string's content, or any other value as it was written. */
  text(token: number): string {
    const quotes = this.kind(token) === STRING ? 1 : 0;
    const text = decodeText(this.bytes, this.start(token) + quotes, this.end(token) - quotes);
    return this.kind(token) === ESCAPED_STRING ? JSON.parse(text) : text;
  }

  /** Adds the value that begins at `from`, and gives the offset after it or FAILED. */
  read(from: number): number {
    const { bytes } = this;
    const { maxDepth, trailingCommas } = this.syntax;
    // While a container is open, its last slot links to its parent, so the tape is its own stack.
    let container = NO_PARENT;
    let depth = 0;
    let at = from;
    for (;;) {
      const first = bytes[at];
      if (first === OPEN_BRACE || first === OPEN_BRACKET) {
        if (depth++ === maxDepth) return this.fail(at, `at most ${maxDepth} levels of nesting`);
        const token = this.length;
        this.push(first === OPEN_BRACE ? OBJECT : ARRAY, at, at);
        this.tokens[token + 3] = container;
        container = token;
        at = skipSpace(bytes, at + 1);
        if (bytes[at] !== (first === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET)) {
          if (first === OPEN_BRACE) at = this.readKey(at);
          if (at === FAILED) return FAILED;
          continue;
        }
      } else {
        at = first === QUOTE ? this.readString(at) : this.readScalar(at);
        if (at === FAILED) return FAILED;
      }

      // Close whatever ends here, up to a comma.
      for (;;) {
        if (depth === 0) return at;
        at = skipSpace(bytes, at);
        const isObject = this.tokens[container] === OBJECT;
        const closer = isObject ? CLOSE_BRACE : CLOSE_BRACKET;
        if (bytes[at] === COMMA) {
          at = skipSpace(bytes, at + 1);
          if (!trailingCommas || bytes[at] !== closer) {
            if (isObject) at = this.readKey(at);
            if (at === FAILED) return FAILED;
            break;
          }
        }
        if (bytes[at] !== closer) return this.fail(at, isObject ? 'a comma or "}"' : 'a comma or "]"');
        const parent = this.tokens[container + 3];
        this.tokens[container + 2] = ++at;
        this.tokens[container + 3] = this.length;
        container = parent;
        depth--;
      }
    }
  }

  fail(at: number, expected: string): number {
    this.faultAt = at;
    this.expected = expected;
    return FAILED;
  }

  private push(kind: number, start: number, end: number): number {
    const token = this.length;
    this.length += TOKEN_SLOTS;
    if (this.length > this.tokens.length) this.tokens = this.memory.grow(this.tokens, this.length);
    const { tokens } = this;
    tokens[token] = kind;
    tokens[token + 1] = start;
    tokens[token + 2] = end;
    tokens[token + 3] = this.length;
    return end;
  }

  /** Gives the offset of the key's value. */
  private readKey(from: number): number {
    const { bytes } = this;
    if (bytes[from] !== QUOTE) return this.fail(from, 'a key in double quotes');
    const end = this.readString(from);
    if (end === FAILED) return FAILED;
    const colon = skipSpace(bytes, end);
    return bytes[colon] === COLON ? skipSpace(bytes, colon + 1) : this.fail(colon, 'a colon');
  }

  private readString(from: number): number {
    const { bytes } = this;
    // Bundling turns a module's constants into variables, which the loop would load again for each byte.
    const stops = STRING_STOPS;
    let kind = STRING;
    let hasUnicodeEscape = false;
    for (let at = from + 1; ; at++) {
      while (stops[bytes[at]] === 0) at++;
      if (bytes[at] === QUOTE) {
        this.push(kind, from, at + 1);
        if (!hasUnicodeEscape || this.syntax.loneSurrogates) return at + 1;
        return /\p{Surrogate}/u.test(this.text(this.length - TOKEN_SLOTS))
          ? this.fail(from, 'whole surrogate pairs')
          : at + 1;
      }
      if (bytes[at] !== BACKSLASH) return this.fail(at, 'a closing quote');
      kind = ESCAPED_STRING;
      if (bytes[++at] === LETTER_U) {
        hasUnicodeEscape = true;
        for (let digit = 0; digit < 4; digit++) {
          if (HEX_DIGITS[bytes[++at]] === 0) return this.fail(at, 'four hexadecimal digits after \\u');
        }
      } else if (ESCAPES[bytes[at]] === 0) {
        return this.fail(at, 'one of " \\ / b f n r t u after a backslash');
      }
    }
  }

  private readScalar(from: number): number {
    const { bytes } = this;
    const first = bytes[from] === MINUS ? from + 1 : from;
    if (DIGITS[bytes[first]] === 0) return this.readWord(from, first);
    let kind = INTEGER;
    let at = skipDigits(bytes, first);
    if (bytes[first] === ZERO && at > first + 1) return this.fail(from, 'a number without a leading zero');
    if (bytes[at] === POINT) {
      if (DIGITS[bytes[++at]] === 0) return this.fail(at, 'a digit');
      kind = FRACTION;
      at = skipDigits(bytes, at);
    }
    if ((bytes[at] | LOWER_CASE_BIT) === LETTER_E) {
      at += bytes[at + 1] === MINUS || bytes[at + 1] === PLUS ? 2 : 1;
      if (DIGITS[bytes[at]] === 0) return this.fail(at, 'a digit');
      kind = SCIENTIFIC;
      at = skipDigits(bytes, at);
    }
    return this.endScalar(kind, from, at);
  }

  private readWord(from: number, first: number): number {
    const word = WORDS.get(this.bytes[first]);
    const takesSign = word?.kind === SCIENTIFIC && (this.syntax.signedNaN || this.bytes[first] !== LETTER_N);
    if (!word || (first > from && !takesSign)) return this.fail(first, 'a value');
    let at = first;
    for (const letter of word.letters) {
      if (this.bytes[at] !== letter) return this.fail(this.bytes[at] === 0 ? at : from, 'a value');
      at++;
    }
    return this.endScalar(word.kind, from, at);
  }

  private endScalar(kind: number, from: number, end: number): number {
    return AFTER_SCALAR[this.bytes[end]] === 0 ? this.fail(end, 'the end of the value') : this.push(kind, from, end);
  }
}
