import { checkArrayLength, TextBuilder } from '../../../core/functions/value-limits.js';

// JSON is read in place, by offsets into its text. No object is built, so long integers keep their digits, repeated
// keys their order, and no key can reach a prototype. Like DuckDB, it allows trailing commas, NaN and Infinity.

const INVALID = -1;
const WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|NaN|-?Infinity/y;
const ESCAPE =
  /\\(?:["\\/bfnrt]|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u(?![dD][89a-fA-F])[\da-fA-F]{4})/y;

function endOfMatch(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : INVALID;
}

function skipSpace(text: string, start: number): number {
  let at = start;
  while (text[at] === ' ' || text[at] === '\n' || text[at] === '\t' || text[at] === '\r') at++;
  return at;
}

function endOfString(text: string, start: number): number {
  if (text[start] !== '"') return INVALID;
  let at = start + 1;
  while (at !== INVALID && text.charCodeAt(at) >= 0x20) {
    if (text[at] === '"') return at + 1;
    at = text[at] === '\\' ? endOfMatch(ESCAPE, text, at) : at + 1;
  }
  return INVALID;
}

function endOfScalar(text: string, start: number): number {
  return text[start] === '"' ? endOfString(text, start) : endOfMatch(WORD, text, start);
}

/** Where the value begins whose key begins at `start`. */
function afterKey(text: string, start: number): number {
  const end = endOfString(text, start);
  const colon = end === INVALID ? INVALID : skipSpace(text, end);
  return text[colon] === ':' ? skipSpace(text, colon + 1) : INVALID;
}

/** The end of the value at `start`, checking it on the way. The stack is explicit, as JSON may nest deeply. */
function endOfValue(text: string, start: number): number {
  const closers: string[] = [];
  let at = start;
  while (at !== INVALID) {
    if (text[at] === '[' || text[at] === '{') {
      checkArrayLength(closers.push(text[at] === '[' ? ']' : '}'));
      at = skipSpace(text, at + 1);
    } else {
      at = endOfScalar(text, at);
      if (at === INVALID || closers.length === 0) return at;
      at = afterMember(text, at);
    }
    while (at !== INVALID && text[at] === closers.at(-1)) {
      closers.pop();
      if (closers.length === 0) return at + 1;
      at = afterMember(text, at + 1);
    }
    if (at !== INVALID && closers.at(-1) === '}') at = afterKey(text, at);
  }
  return INVALID;
}

/** Where the next member or the closing bracket begins, given the end of a member. */
function afterMember(text: string, end: number): number {
  const at = skipSpace(text, end);
  if (text[at] === ',') return skipSpace(text, at + 1);
  return text[at] === ']' || text[at] === '}' ? at : INVALID;
}

/** Where the document's value begins, or undefined if the text is not JSON. */
export function rootOf(text: string): number | undefined {
  const start = skipSpace(text, 0);
  const end = endOfValue(text, start);
  return end !== INVALID && skipSpace(text, end) === text.length ? start : undefined;
}

// From here on, the text is known to be valid, and a value is given by where it begins.

export function stringAt(text: string, start: number): string {
  const quoted = text.slice(start, endOfString(text, start));
  return quoted.includes('\\') ? JSON.parse(quoted) : quoted.slice(1, -1);
}

export function wordAt(text: string, start: number): string {
  return text.slice(start, endOfMatch(WORD, text, start));
}

export interface Member {
  /** Absent in an array. */
  readonly key?: string;
  readonly start: number;
}

/** The elements of an array or the members of an object. Other values have none. */
export function membersOf(text: string, start: number): Member[] {
  const members: Member[] = [];
  if (text[start] !== '[' && text[start] !== '{') return members;
  let at = skipSpace(text, start + 1);
  while (text[at] !== ']' && text[at] !== '}') {
    const member = text[start] === '{' ? { key: stringAt(text, at), start: afterKey(text, at) } : { start: at };
    checkArrayLength(members.push(member));
    at = afterMember(text, endOfValue(text, member.start));
  }
  return members;
}

export function doubleToJson(value: number): string {
  const text = Object.is(value, -0) ? '-0' : String(value).replace('e+', 'e');
  return /^-?\d+$/.test(text) ? `${text}.0` : text;
}

function normalWord(word: string): string {
  if (word === '-0') return '0';
  return /\d[.eE]/.test(word) && Number.isFinite(Number(word)) ? doubleToJson(Number(word)) : word;
}

/** The value's text without spaces or trailing commas, and with strings and fractions in one spelling. */
export function compactAt(text: string, start: number): string {
  const result = new TextBuilder();
  const end = endOfValue(text, start);
  for (let at = start; at < end; ) {
    const first = text[at];
    const isMark = '[]{}:,'.includes(first);
    const next = skipSpace(text, isMark ? at + 1 : endOfScalar(text, at));
    if (!isMark) result.add(first === '"' ? JSON.stringify(stringAt(text, at)) : normalWord(wordAt(text, at)));
    else if (first !== ',' || !']}'.includes(text[next])) result.add(first);
    at = next;
  }
  return result.finish();
}
