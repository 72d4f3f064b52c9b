// The JSON tokenizer. src/extensions/functions/json/tape.ts describes the tape, and names the same kinds and faults.
import { byteAt, digitAt, MINUS, PLUS, ZERO } from './cells';

const NULL = 0;
const BOOLEAN = 1;
const INTEGER = 2;
const FRACTION = 3;
const SCIENTIFIC = 4;
const STRING = 5;
const ESCAPED_STRING = 6;
const ARRAY = 7;
const OBJECT = 8;

/** What was expected. A function gives one of these in place of an address. */
const MORE_ROOM = -1;
const LESS_NESTING = -2;
const VALUE = -3;
const END_OF_VALUE = -4;
const END_OF_OBJECT = -5;
const END_OF_ARRAY = -6;
const KEY = -7;
const KEY_COLON = -8;
const CLOSING_QUOTE = -9;
const ESCAPE = -10;
const HEX_DIGITS = -11;
const SURROGATE_PAIRS = -12;
const DIGIT = -13;
const NO_LEADING_ZERO = -14;

const TRAILING_COMMAS = 1;
const SIGNED_NAN = 2;
const LONE_SURROGATES = 4;

const TAB: u32 = 0x09;
const LF: u32 = 0x0a;
const CR: u32 = 0x0d;
const SPACE: u32 = 0x20;
const QUOTE: u32 = 0x22;
const COMMA: u32 = 0x2c;
const POINT: u32 = 0x2e;
const COLON: u32 = 0x3a;
const OPEN_BRACKET: u32 = 0x5b;
const BACKSLASH: u32 = 0x5c;
const CLOSE_BRACKET: u32 = 0x5d;
const LETTER_A: u32 = 0x61;
const LETTER_E: u32 = 0x65;
const LETTER_U: u32 = 0x75;
const OPEN_BRACE: u32 = 0x7b;
const CLOSE_BRACE: u32 = 0x7d;
const LOWER_CASE_BIT: u32 = 0x20;

const TOKEN_BYTES = 16;
const NO_PARENT = -1;
const VECTOR_BYTES = 16;

/** The address of the last fault. */
let faultAt = 0;
/** The kind of the last value that a function skipped, where its first byte does not tell. */
let skippedKind = 0;

function fail(at: i32, expected: i32): i32 {
  faultAt = at;
  return expected;
}

function isSpace(byte: u32): bool {
  return byte <= SPACE && (byte === SPACE || byte === LF || byte === CR || byte === TAB);
}

function skipSpace(from: i32): i32 {
  let at = from;
  while (inline.always(isSpace(byteAt(at)))) at++;
  return at;
}

function skipDigits(from: i32): i32 {
  let at = from;
  while (digitAt(at) <= 9) at++;
  return at;
}

/** The first quote, backslash or control character. */
function skipPlainText(from: i32): i32 {
  let at = from;
  if (ASC_FEATURE_SIMD) {
    let mask = 0;
    for (; mask === 0; at += VECTOR_BYTES) {
      const bytes = v128.load(at, 0, 1);
      const marks = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
      mask = i8x16.bitmask(v128.or(marks, i8x16.lt_u(bytes, i8x16.splat(i8(SPACE)))));
    }
    at += ctz(mask) - VECTOR_BYTES;
  } else {
    while (byteAt(at) >= SPACE && byteAt(at) !== QUOTE && byteAt(at) !== BACKSLASH) at++;
  }
  return at;
}

function isOneOf(byte: u32, characters: string): bool {
  for (let k = 0; k < characters.length; k++) if (byte === u32(characters.charCodeAt(k))) return true;
  return false;
}

/** The rest of a string, from its first byte that is not plain. */
function skipEscapes(from: i32, syntax: i32): i32 {
  let at = from;
  // Where the second half of a surrogate pair must begin, or zero.
  let secondHalf = 0;
  let hasLoneHalf = false;
  for (; byteAt(at) !== QUOTE; at = skipPlainText(at)) {
    if (byteAt(at) !== BACKSLASH) return fail(at, CLOSING_QUOTE);
    if (byteAt(at + 1) !== LETTER_U) {
      if (!isOneOf(byteAt(at + 1), '"\\/bfnrt')) return fail(at + 1, ESCAPE);
      at += 2;
      continue;
    }
    let unit: u32 = 0;
    for (let digit = at + 2; digit < at + 6; digit++) {
      const letter = (byteAt(digit) | LOWER_CASE_BIT) - LETTER_A;
      if (digitAt(digit) > 9 && letter > 5) return fail(digit, HEX_DIGITS);
      unit = 16 * unit + (digitAt(digit) > 9 ? letter + 10 : digitAt(digit));
    }
    if ((unit & 0xfc00) === 0xdc00 ? secondHalf !== at : secondHalf !== 0) hasLoneHalf = true;
    at += 6;
    secondHalf = (unit & 0xfc00) === 0xd800 ? at : 0;
  }
  const isBroken = hasLoneHalf || secondHalf !== 0;
  return isBroken && (syntax & LONE_SURROGATES) === 0 ? fail(from, SURROGATE_PAIRS) : at + 1;
}

/** `first` is after any sign. */
function skipLetters(from: i32, first: i32, word: string, kind: i32): i32 {
  skippedKind = kind;
  for (let k = 0; k < word.length; k++) {
    if (byteAt(first + k) !== u32(word.charCodeAt(k))) return fail(byteAt(first + k) === 0 ? first + k : from, VALUE);
  }
  return first + word.length;
}

function begins(at: i32, word: string): bool {
  return byteAt(at) === u32(word.charCodeAt(0));
}

function skipWord(from: i32, first: i32, syntax: i32): i32 {
  if (begins(from, 'null')) return skipLetters(from, from, 'null', NULL);
  if (begins(from, 'true')) return skipLetters(from, from, 'true', BOOLEAN);
  if (begins(from, 'false')) return skipLetters(from, from, 'false', BOOLEAN);
  if (begins(first, 'Infinity')) return skipLetters(from, first, 'Infinity', SCIENTIFIC);
  if (begins(syntax & SIGNED_NAN ? first : from, 'NaN')) return skipLetters(from, first, 'NaN', SCIENTIFIC);
  return fail(first, VALUE);
}

function skipNumber(from: i32, first: i32): i32 {
  let at = inline.always(skipDigits(first));
  if (byteAt(first) === ZERO && at > first + 1) return fail(from, NO_LEADING_ZERO);
  skippedKind = INTEGER;
  if (byteAt(at) === POINT) {
    if (digitAt(++at) > 9) return fail(at, DIGIT);
    skippedKind = FRACTION;
    at = inline.always(skipDigits(at));
  }
  if ((byteAt(at) | LOWER_CASE_BIT) === LETTER_E) {
    at += byteAt(at + 1) === MINUS || byteAt(at + 1) === PLUS ? 2 : 1;
    if (digitAt(at) > 9) return fail(at, DIGIT);
    skippedKind = SCIENTIFIC;
    at = skipDigits(at);
  }
  return at;
}

function skipScalar(from: i32, syntax: i32): i32 {
  const first = byteAt(from) === MINUS ? from + 1 : from;
  const end = digitAt(first) > 9 ? skipWord(from, first, syntax) : inline.always(skipNumber(from, first));
  if (end < 0) return end;
  const next = byteAt(end);
  return next === COMMA || next === CLOSE_BRACE || next === CLOSE_BRACKET || isSpace(next)
    ? end
    : fail(end, END_OF_VALUE);
}

function skipString(from: i32, syntax: i32): i32 {
  const at = inline.always(skipPlainText(from + 1));
  skippedKind = byteAt(at) === QUOTE ? STRING : ESCAPED_STRING;
  return byteAt(at) === QUOTE ? at + 1 : skipEscapes(at, syntax);
}

/** `slot` counts words. */
function put(tape: i32, slot: i32, kind: i32, start: i32, end: i32, next: i32): i32 {
  const token = tape + 4 * slot;
  store<i32>(token, kind, 0);
  store<i32>(token, start, 4);
  store<i32>(token, end, 8);
  store<i32>(token, next, 12);
  return slot + TOKEN_BYTES / 4;
}

function tokenize(text: i32, from: i32, tape: i32, first: i32, room: i32, maxDepth: i32, syntax: i32): i32 {
  // While a container is open, its last slot links to its parent, so the tape is its own stack.
  let container = NO_PARENT;
  let closer: u32 = 0;
  let depth = 0;
  let slot = first;
  let at = from;
  while (slot + 8 <= room) {
    if (closer === CLOSE_BRACE) {
      if (byteAt(at) !== QUOTE) return fail(at, KEY);
      const end = inline.always(skipString(at, syntax));
      if (end < 0) return end;
      slot = inline.always(put(tape, slot, skippedKind, at - text, end - text, slot + 4));
      at = inline.always(skipSpace(end));
      if (byteAt(at) !== COLON) return fail(at, KEY_COLON);
      at = inline.always(skipSpace(at + 1));
    }

    const lead = byteAt(at);
    if (lead === OPEN_BRACE || lead === OPEN_BRACKET) {
      if (depth++ === maxDepth) return fail(at, LESS_NESTING);
      const parent = container;
      container = slot;
      slot = put(tape, slot, lead === OPEN_BRACE ? OBJECT : ARRAY, at - text, 0, parent);
      closer = lead === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET;
      at = skipSpace(at + 1);
      if (byteAt(at) !== closer) continue;
    } else {
      const end = lead === QUOTE ? inline.always(skipString(at, syntax)) : inline.always(skipScalar(at, syntax));
      if (end < 0) return end;
      slot = inline.always(put(tape, slot, skippedKind, at - text, end - text, slot + 4));
      at = end;
    }

    // Close whatever ends here, up to a comma.
    while (depth > 0) {
      at = inline.always(skipSpace(at));
      if (byteAt(at) === COMMA) {
        at = inline.always(skipSpace(at + 1));
        if (byteAt(at) !== closer || (syntax & TRAILING_COMMAS) === 0) break;
      }
      if (byteAt(at) !== closer) return fail(at, closer === CLOSE_BRACE ? END_OF_OBJECT : END_OF_ARRAY);
      const token = tape + 4 * container;
      container = load<i32>(token, 12);
      store<i32>(token, ++at - text, 8);
      store<i32>(token, slot, 12);
      if (--depth > 0) closer = load<i32>(tape + 4 * container) === OBJECT ? CLOSE_BRACE : CLOSE_BRACKET;
    }
    if (depth === 0) return at - text;
  }
  return fail(at, MORE_ROOM);
}

/**
 * Writes the tokens of the value at the offset `from` to the tape, from the slot `first` up to at most `room`, and gives
 * the offset after the value. At a fault it gives what it expected, and the first slot says where.
 */
export function readJson(text: i32, from: i32, tape: i32, first: i32, room: i32, maxDepth: i32, syntax: i32): i32 {
  const end = tokenize(text, text + from, tape, first, room, maxDepth, syntax);
  if (end < 0) store<i32>(tape + 4 * first, faultAt - text);
  return end;
}

export function countLineFeeds(start: i32, end: i32): i32 {
  let count = 0;
  let at = start;
  if (ASC_FEATURE_SIMD) {
    for (; at + VECTOR_BYTES <= end; at += VECTOR_BYTES) {
      count += popcnt(i8x16.bitmask(i8x16.eq(v128.load(at, 0, 1), i8x16.splat(i8(LF)))));
    }
  }
  for (; at < end; at++) count += i32(byteAt(at) === LF);
  return count;
}
