import { fitsType } from '../../../core/types/exact.js';
import { parseValue } from '../../../core/types/parse.js';
import { BIGINT, DATE, MAX_PRECISION, type SqlType, TIME, TIMESTAMP } from '../../../core/types/sql-type.js';
import { encodeText } from '../../../core/vector/utf8.js';
import { SAFE_DIGITS } from '../text/digits.js';
import * as Token from './tape.js';
import { MINUS, type Tape, TOKEN_SLOTS } from './tape.js';

/** What a value looks like, as a bit, so that the looks of many values make a set. NULL has none. */
export const Look = {
  boolean: 1,
  integer: 2,
  /** Past BIGINT, but within 38 digits. */
  wideInteger: 4,
  fraction: 8,
  date: 16,
  timestamp: 32,
  time: 64,
  /** The string "NaN", "Infinity" or "-Infinity". */
  notFinite: 128,
  /** Any other string, or a number that no type holds. */
  text: 256,
  array: 512,
  object: 1024,
  emptyObject: 2048,
} as const;

export const NUMBER_LOOKS = Look.integer | Look.wideInteger | Look.fraction;

/** Written without an exponent, a number needs more digits than this to leave the range of a double. */
const FINITE_DIGITS = 300;
/** An ISO timestamp with nine decimals and an offset. */
const LONGEST_SPECIAL_STRING = 35;

const ISO_DATE = String.raw`\d{4}-\d\d-\d\d`;
/** Digits past the microseconds would be lost, unless they are zeros. */
const ISO_SECONDS = String.raw`:\d\d(?:\.\d{1,6}0*)?`;
const TEMPORAL_LOOKS: readonly { pattern: RegExp; look: number; type: SqlType }[] = [
  { pattern: new RegExp(`^${ISO_DATE}$`), look: Look.date, type: DATE },
  {
    pattern: new RegExp(String.raw`^${ISO_DATE}[T ]\d\d:\d\d(?:${ISO_SECONDS})?(?:Z|[+-]\d\d(?::?\d\d)?)?$`),
    look: Look.timestamp,
    type: TIMESTAMP,
  },
  { pattern: new RegExp(String.raw`^\d\d:\d\d${ISO_SECONDS}$`), look: Look.time, type: TIME },
];

/** Such as 13/02/2024, 2024.02.13, 13 Feb 2024 and February 13, 2024, perhaps with a time. */
const OTHER_DATE =
  /^((\d\d?[-/. ](\d\d?|[a-z]{3,9})[-/. ]|[a-z]{3,9} \d\d?, )\d{4}|\d{4}[/.]\d\d?[/.]\d\d?)($| \d\d?:)/i;

function integerLook(tape: Tape, token: number): number {
  const digits = tape.end(token) - tape.start(token) - (tape.bytes[tape.start(token)] === MINUS ? 1 : 0);
  if (digits <= SAFE_DIGITS) return Look.integer;
  if (digits > MAX_PRECISION) return Look.text;
  return fitsType(BigInt(tape.text(token)), BIGINT) ? Look.integer : Look.wideInteger;
}

function scientificLook(text: string): number {
  const value = Number(text);
  const outOfRange = value === 0 ? /^[^e]*[1-9]/i.test(text) : !Number.isFinite(value) && /\d/.test(text);
  return outOfRange ? Look.text : Look.fraction;
}

function stringLook(text: string): number {
  if (text === 'NaN' || text === 'Infinity' || text === '-Infinity') return Look.notFinite;
  const temporal = TEMPORAL_LOOKS.find(({ pattern }) => pattern.test(text));
  return temporal && parseValue(text, temporal.type) !== undefined ? temporal.look : Look.text;
}

export function lookOf(tape: Tape, token: number): number {
  const length = tape.end(token) - tape.start(token);
  switch (tape.kind(token)) {
    case Token.NULL:
      return 0;
    case Token.BOOLEAN:
      return Look.boolean;
    case Token.INTEGER:
      return integerLook(tape, token);
    case Token.FRACTION:
      return length <= FINITE_DIGITS ? Look.fraction : scientificLook(tape.text(token));
    case Token.SCIENTIFIC:
      return scientificLook(tape.text(token));
    case Token.STRING:
      return length - 2 <= LONGEST_SPECIAL_STRING ? stringLook(tape.text(token)) : Look.text;
    case Token.ESCAPED_STRING:
      return stringLook(tape.text(token));
    case Token.ARRAY:
      return Look.array;
    default:
      return tape.next(token) === token + TOKEN_SLOTS ? Look.emptyObject : Look.object;
  }
}

/** Numbers the keys of objects. Records mostly repeat their keys in order, so the likely key is tried as bytes first. */
export class Keys {
  readonly names: string[] = [];
  private readonly encoded: Uint8Array[] = [];
  private readonly positions = new Map<string, number>();

  constructor(names: readonly string[] = []) {
    for (const name of names) this.add(name);
  }

  add(name: string): number {
    this.positions.set(name, this.names.length);
    this.encoded.push(encodeText(JSON.stringify(name)));
    return this.names.push(name) - 1;
  }

  /** The key's position, or -1. */
  find(tape: Tape, token: number, likely: number): number {
    if (likely < this.encoded.length) {
      const { bytes } = tape;
      const expected = this.encoded[likely];
      const start = tape.start(token);
      let i = 1;
      while (i < expected.length && bytes[start + i] === expected[i]) i++;
      if (i === expected.length) return likely;
    }
    return this.positions.get(tape.text(token)) ?? -1;
  }
}

const NUMBER_TOKENS: readonly number[] = [Token.INTEGER, Token.FRACTION, Token.SCIENTIFIC];

/** Past this many different keys, the objects in one place are a MAP and not a STRUCT. */
const MAX_STRUCT_FIELDS = 1000;

/** Everything that has been seen in one place of the records: the top, a key's values, or an array's elements. */
export class Shape {
  looks = 0;
  keys = new Keys();
  fields: Shape[] = [];
  element: Shape | undefined;
  /** The values under all keys, once there are too many keys to keep apart. */
  mapValue: Shape | undefined;
  /** The value that made this place text. */
  firstText: { readonly text: string; readonly line: number; readonly isDate: boolean } | undefined;

  constructor(private readonly maxFields = MAX_STRUCT_FIELDS) {}

  /** The first text, if it may surprise: it stands among values of other looks, or is a date. */
  get stray(): Shape['firstText'] {
    return this.looks !== Look.text || this.firstText?.isDate ? this.firstText : undefined;
  }

  add(tape: Tape, token: number, lineAt: (offset: number) => number): void {
    if (this.looks & Look.text) {
      // Text holds anything, so all that is left to learn is whether numbers are among it.
      if (NUMBER_TOKENS.includes(tape.kind(token))) this.looks |= lookOf(tape, token);
      return;
    }
    const look = lookOf(tape, token);
    if (look === Look.text) {
      const text = tape.text(token);
      this.firstText = { text, line: lineAt(tape.start(token)), isDate: OTHER_DATE.test(text) };
    }
    this.looks |= look;
    const end = tape.next(token);
    if (look === Look.array) {
      this.element ??= new Shape();
      for (let at = token + TOKEN_SLOTS; at < end; at = tape.next(at)) this.element.add(tape, at, lineAt);
    } else if (look === Look.object) {
      let field = -1;
      for (let key = token + TOKEN_SLOTS; key < end; key = tape.next(key + TOKEN_SLOTS)) {
        field = this.keys.find(tape, key, field + 1);
        const shape = field < 0 ? this.newField(tape.text(key)) : this.fields[field];
        shape.add(tape, key + TOKEN_SLOTS, lineAt);
      }
    }
  }

  private newField(key: string): Shape {
    if (this.fields.length === this.maxFields) this.becomeMap();
    if (this.mapValue) return this.mapValue;
    const field = new Shape();
    this.fields[this.keys.add(key)] = field;
    return field;
  }

  private becomeMap(): Shape {
    this.mapValue ??= new Shape();
    for (const field of this.fields) this.mapValue.absorb(field);
    this.fields = [];
    this.keys = new Keys();
    return this.mapValue;
  }

  private absorb(other: Shape): void {
    this.looks |= other.looks;
    if (other.element) {
      this.element ??= new Shape();
      this.element.absorb(other.element);
    }
    if (other.mapValue) this.becomeMap().absorb(other.mapValue);
    for (const [index, key] of other.keys.names.entries()) {
      const field = this.fields[this.keys.names.indexOf(key)] ?? this.newField(key);
      field.absorb(other.fields[index]);
    }
  }
}
