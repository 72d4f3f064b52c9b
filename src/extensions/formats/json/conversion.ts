import type { Allocator } from '../../../core/memory/allocator.js';
import { parseValue } from '../../../core/types/parse.js';
import { typeName } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import type { Nulls } from '../../../core/vector/vector.js';
import { ESCAPED_STRING, NULL, type Tape, TOKEN_SLOTS } from '../../functions/json/tape.js';
import { unreadable } from '../io/errors.js';
import { losesDigits } from '../text/digits.js';
import { excerpt, lineError, type Report } from '../text/report.js';
import type { Block } from './records.js';
import { classify } from './type-inference.js';
import type { ValueParser } from './value-parser.js';

/** In place of the token of a key that an object lacks. */
export const ABSENT = -1;

/** Thrown at a value or a key that does not fit the inferred schema. */
export class SchemaMismatch extends Error {}

/** For a mismatch with a schema that was inferred from the whole file. */
export function changedFile(name: string): Error {
  return unreadable(name, 'it changed while it was being read');
}

/** What the conversion of one chunk's tokens to vectors works with. */
export class Conversion {
  readonly tape: Tape;
  /** The column at hand, for warnings. */
  columnName = '';

  constructor(
    private readonly block: Block,
    private readonly report: Report,
    readonly memory: Allocator,
  ) {
    this.tape = block.tape;
  }

  kindOf(token: number): number {
    return token === ABSENT ? NULL : this.tape.kind(token);
  }

  /** Marks a row in a mask that is made on first use. */
  withNull(nulls: Nulls, row: number, size: number): Uint8Array {
    const mask = nulls ?? this.memory.allocate(Uint8Array, size);
    mask[row] = 1;
    return mask;
  }

  checkClass(token: number, { accepts }: ValueParser): void {
    if (accepts !== undefined && (classify(this.tape, token) & accepts) === 0) throw new SchemaMismatch();
  }

  /** The slow way, through a string, for a value that is not NULL and that no loop over bytes takes. */
  valueOf(token: number, parser: ValueParser): Value {
    const { tape, columnName } = this;
    const { type } = parser;
    this.checkClass(token, parser);
    const text = tape.text(token);
    if (tape.kind(token) === ESCAPED_STRING && /\p{Surrogate}/u.test(text)) this.loneSurrogate(token);
    const value = parseValue(text, type);
    if (value === undefined) {
      const message = `cannot convert ${excerpt(text)} to ${typeName(type)}.`;
      throw lineError(this.report.file, this.block.lineAt(tape.start(token)), message, 'CONVERSION');
    }
    if (type.id === 'DOUBLE' && losesDigits(text, value as number)) {
      const cell = `${text} in the column ${excerpt(columnName)}`;
      const message = `${cell} loses digits as a DOUBLE. The option types can ask for a DECIMAL.`;
      this.notice(`digits ${columnName}`, token, message);
    }
    return value;
  }

  loneSurrogate(token: number): void {
    this.notice('surrogate', token, 'half of a surrogate pair is read as U+FFFD.');
  }

  /** `value` is the token after the key. */
  repeatedKey(value: number): void {
    const key = excerpt(this.tape.text(value - TOKEN_SLOTS));
    this.notice('repeated key', value, `an object has the key ${key} twice, and the last value is used.`);
  }

  private notice(topic: string, token: number, message: string): void {
    if (this.report.hasNoticed(topic)) return;
    this.report.notice({ topic, line: this.block.lineAt(this.tape.start(token)), message });
  }
}
