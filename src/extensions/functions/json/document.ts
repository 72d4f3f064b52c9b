import { needHeap } from '../../../core/common/guard.js';
import { checkArrayLength, TextBuilder } from '../../../core/functions/value-limits.js';
import { Allocator } from '../../../core/memory/allocator.js';
import { decodeText, encodeText, maxEncodedLength, writeText } from '../../../core/vector/utf8.js';
import * as Token from './tape.js';
import { FAILED, SQL_SYNTAX, skipSpace, Tape, TOKEN_SLOTS } from './tape.js';

// A JSON argument is read from its tape. No object is built, so long integers keep their digits, repeated keys their
// order, and no key can reach a prototype.

/** The token of a document's own value. */
export const ROOT = 0;

/** The line break ends a number that the text ends with. */
const TERMINATOR = '\n\0';

/** A scalar function has no memory budget but the heap's, so its tape must fit in that. */
const HEAP_BOUNDED: Pick<Allocator, 'grow'> = {
  grow(array, length) {
    needHeap(2 * array.byteLength);
    return new Allocator().grow(array, length);
  },
};

/** Short documents share one buffer and one tape, as allocating them would cost more than tokenizing. */
const SHARED_BYTES = 64 * 1024;
let shared: { readonly tape: Tape; readonly bytes: Uint8Array } | undefined;

/** The text's tape, valid until the next call, or undefined if the text is not JSON. */
export function parseDocument(text: string): Tape | undefined {
  const isShort = maxEncodedLength(text) + TERMINATOR.length <= SHARED_BYTES;
  shared ??= { tape: new Tape(HEAP_BOUNDED, SQL_SYNTAX), bytes: new Uint8Array(SHARED_BYTES) };
  const tape = isShort ? shared.tape : new Tape(HEAP_BOUNDED, SQL_SYNTAX);
  const bytes = isShort
    ? shared.bytes.subarray(0, writeText(TERMINATOR, shared.bytes, writeText(text, shared.bytes, 0)))
    : encodeText(text + TERMINATOR);
  const end = tape.load(bytes, () => tape.read(skipSpace(bytes, 0)));
  return end !== FAILED && skipSpace(bytes, end) === bytes.length - 1 ? tape : undefined;
}

/** The tokens of an array's elements or an object's values. Other values have none. */
export function membersOf(tape: Tape, token: number): number[] {
  const members: number[] = [];
  const keySlots = tape.kind(token) === Token.OBJECT ? TOKEN_SLOTS : 0;
  for (let at = token + TOKEN_SLOTS; at < tape.next(token); at = tape.next(at + keySlots)) {
    checkArrayLength(members.push(at + keySlots));
  }
  return members;
}

/** The key of an object's member. */
export function keyOf(tape: Tape, member: number): string {
  return tape.text(member - TOKEN_SLOTS);
}

export function doubleToJson(value: number): string {
  const text = Object.is(value, -0) ? '-0' : String(value).replace('e+', 'e');
  return /^-?\d+$/.test(text) ? `${text}.0` : text;
}

function normalScalar(tape: Tape, token: number): string {
  const [kind, text] = [tape.kind(token), tape.text(token)];
  if (kind === Token.STRING || kind === Token.ESCAPED_STRING) return JSON.stringify(text);
  if (kind === Token.INTEGER) return text === '-0' ? '0' : text;
  return Number.isFinite(Number(text)) ? doubleToJson(Number(text)) : text;
}

/** The brackets, commas and colons between two scalars, without spaces or trailing commas. */
function punctuation({ bytes }: Tape, start: number, end: number): string {
  const text = decodeText(bytes, start, end);
  return text.length < 2 ? text : text.replace(/\s+|,(?=\s*[\]}])/g, '');
}

/** The value's text, minified, and with strings and fractions in canonical form. */
export function compactAt(tape: Tape, token: number): string {
  const result = new TextBuilder();
  let offset = tape.start(token);
  for (let at = token; at < tape.next(token); at += TOKEN_SLOTS) {
    if (tape.kind(at) === Token.ARRAY || tape.kind(at) === Token.OBJECT) continue;
    result.add(punctuation(tape, offset, tape.start(at)) + normalScalar(tape, at));
    offset = tape.end(at);
  }
  result.add(punctuation(tape, offset, tape.end(token)));
  return result.finish();
}
