import type { Allocator } from '../../../core/memory/allocator.js';
import { parseValue } from '../../../core/types/parse.js';
import { type MapType, type SqlType, typeName } from '../../../core/types/sql-type.js';
import { type Value, valueKey } from '../../../core/types/value.js';
import type { Vector } from '../../../core/vector/vector.js';
import { VectorWriter } from '../../../core/vector/writer.js';
import * as Token from '../../functions/json/tape.js';
import { MINUS, POINT, type Tape, TOKEN_SLOTS, ZERO } from '../../functions/json/tape.js';
import { losesDigits, SAFE_DIGITS } from '../text/digits.js';
import { excerpt, lineError, type Report } from '../text/report.js';
import type { Block } from './records.js';
import { classify } from './type-inference.js';
import { ANY_CLASS, type ValueParser } from './value-parser.js';

/** Thrown at a value or a key that does not fit the inferred schema. */
export class SchemaMismatch extends Error {}

/** In place of the token of a key that an object lacks. */
export const ABSENT = -1;

const POWERS_OF_TEN = Array.from({ length: SAFE_DIGITS + 1 }, (_, exponent) => Number(`1e${exponent}`));
const LETTER_T = 0x74;

/** A number without an exponent whose digits a double holds exactly, so that one division rounds it correctly. */
function shortNumber(bytes: Uint8Array, start: number, end: number): number {
  const negative = bytes[start] === MINUS;
  let digits = 0;
  let decimals = 0;
  for (let at = negative ? start + 1 : start; at < end; at++) {
    if (bytes[at] === POINT) decimals = end - at - 1;
    else digits = digits * 10 + bytes[at] - ZERO;
  }
  return (negative ? -digits : digits) / POWERS_OF_TEN[decimals];
}

/** Turns the tokens of one block into values. */
export class ValueReader {
  private readonly tape: Tape;
  private columnName = '';

  constructor(
    private readonly block: Block,
    private readonly report: Report,
  ) {
    this.tape = block.tape;
  }

  /** For each key of the object, calls `found` with the position of its field and the token of its value. */
  eachField(object: number, { keys, accepts }: ValueParser, found: (field: number, value: number) => void): void {
    const { tape } = this;
    const end = tape.next(object);
    let field = -1;
    for (let key = object + TOKEN_SLOTS; key < end; key = tape.next(key + TOKEN_SLOTS)) {
      field = keys.find(tape, key, field + 1);
      if (field >= 0) found(field, key + TOKEN_SLOTS);
      else if (accepts !== undefined) throw new SchemaMismatch();
    }
  }

  /** `value` is the token after the key. */
  repeatedKey(value: number): void {
    const key = excerpt(this.tape.text(value - TOKEN_SLOTS));
    this.notice('repeated key', value, `an object has the key ${key} twice, and the last value is used.`);
  }

  column(name: string, tokens: Int32Array, parser: ValueParser, memory: Allocator): Vector {
    const { tape } = this;
    this.columnName = name;
    const writer = new VectorWriter(parser.type, memory);
    const takesStrings = parser.type.id === 'VARCHAR' && (parser.accepts ?? ANY_CLASS) === ANY_CLASS;
    writer.start(tokens.length);
    for (let row = 0; row < tokens.length; row++) {
      const token = tokens[row];
      if (takesStrings && token !== ABSENT && tape.kind(token) === Token.STRING) {
        writer.setBytes(row, tape.bytes, tape.start(token) + 1, tape.end(token) - 1);
      } else {
        writer.set(row, this.value(token, parser));
      }
    }
    return writer.finish();
  }

  private value(token: number, parser: ValueParser): Value {
    const { tape } = this;
    if (token === ABSENT || tape.kind(token) === Token.NULL) return null;
    const { type, accepts } = parser;
    if (accepts !== undefined && accepts !== ANY_CLASS && (classify(tape, token) & accepts) === 0)
      throw new SchemaMismatch();
    const kind = tape.kind(token);
    const [start, end] = [tape.start(token), tape.end(token)];
    if (kind <= Token.FRACTION && end - start <= SAFE_DIGITS) {
      if (kind === Token.BOOLEAN && type.id === 'BOOLEAN') return tape.bytes[start] === LETTER_T;
      if (kind !== Token.BOOLEAN && type.id === 'DOUBLE') return shortNumber(tape.bytes, start, end);
      // Adding zero turns -0 into 0.
      if (kind === Token.INTEGER && type.id === 'BIGINT') return shortNumber(tape.bytes, start, end) + 0;
    }
    if (kind === Token.ARRAY && type.id === 'ARRAY') return this.array(token, parser.children[0]);
    if (kind === Token.OBJECT && type.id === 'STRUCT') return this.struct(token, parser);
    if (kind === Token.OBJECT && type.id === 'MAP') return this.map(token, type, parser.children[0]);
    return this.fromText(token, type);
  }

  private fromText(token: number, type: SqlType): Value {
    const text = this.tape.text(token);
    const kind = this.tape.kind(token);
    if (kind === Token.ESCAPED_STRING && /\p{Surrogate}/u.test(text)) {
      this.notice('surrogate', token, 'half of a surrogate pair is read as U+FFFD.');
    }
    const value = type.id === 'VARCHAR' ? text : parseValue(text, type);
    if (value === undefined) {
      const message = `cannot convert ${excerpt(text)} to ${typeName(type)}.`;
      throw lineError(this.report.file, this.block.lineAt(this.tape.start(token)), message, 'CONVERSION');
    }
    if (type.id === 'DOUBLE' && losesDigits(text, value as number)) {
      const cell = `${text} in the column ${excerpt(this.columnName)}`;
      const message = `${cell} loses digits as a DOUBLE. The option types can ask for a DECIMAL.`;
      this.notice(`digits ${this.columnName}`, token, message);
    }
    return value;
  }

  private array(token: number, element: ValueParser): Value[] {
    const { tape } = this;
    const elements: Value[] = [];
    for (let at = token + TOKEN_SLOTS; at < tape.next(token); at = tape.next(at))
      elements.push(this.value(at, element));
    return elements;
  }

  private struct(token: number, parser: ValueParser): Value[] {
    const tokens = parser.children.map(() => ABSENT);
    this.eachField(token, parser, (field, value) => {
      if (tokens[field] !== ABSENT) this.repeatedKey(value);
      tokens[field] = value;
    });
    return tokens.map((value, field) => this.value(value, parser.children[field]));
  }

  private map(token: number, type: MapType, parser: ValueParser): Value[] {
    const { tape } = this;
    const entries = new Map<string, Value>();
    for (let at = token + TOKEN_SLOTS; at < tape.next(token); at = tape.next(at + TOKEN_SLOTS)) {
      const key = this.fromText(at, type.key);
      if (entries.has(valueKey(key))) this.repeatedKey(at + TOKEN_SLOTS);
      entries.set(valueKey(key), [key, this.value(at + TOKEN_SLOTS, parser)]);
    }
    return [...entries.values()];
  }

  private notice(topic: string, token: number, message: string): void {
    if (this.report.hasNoticed(topic)) return;
    this.report.notice({ topic, line: this.block.lineAt(this.tape.start(token)), message });
  }
}
