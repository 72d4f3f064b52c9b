import type { InputFile } from '../../../core/catalog/file-format.js';
import { LIMITS } from '../../../core/common/limits.js';
import type { Stream } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { decodeText } from '../../../core/vector/utf8.js';
import {
  CLOSE_BRACKET,
  COMMA,
  FAILED,
  FILE_SYNTAX,
  NULL,
  OBJECT,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSpace,
  Tape,
} from '../../functions/json/tape.js';
import { CR, LF } from '../csv/records.js';
import { BLOCK_BYTES, ByteReader } from '../io/bytes.js';
import { Transcoder } from '../text/encoding.js';
import { excerpt, lineError, type Report } from '../text/report.js';

/** Records are the elements of an array, or values one after another, as in JSON Lines. */
export type Layout = 'array' | 'values';

export interface RecordSettings {
  readonly layout: Layout | undefined;
  readonly encoding: string | undefined;
}

/** The whole records of one part of a file, tokenized. Valid until the next block is read. */
export interface Block {
  readonly tape: Tape;
  /** The first token of each record. */
  readonly records: Int32Array;
  lineAt(offset: number): number;
}

/** What the reader expects next. `values` lasts to the end; the others are the states in and around an array. */
type State = 'values' | 'array' | 'firstElement' | 'element' | 'comma';

export const FIRST_BLOCK_BYTES = 1 << 18;
const EXCERPT_BYTES = 24;
const MORE_TO_COME = Uint8Array.of(0);
/** The line break ends a number that the file ends with. */
const END_OF_FILE = Uint8Array.of(LF, 0);

function countLines(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (bytes[at] === LF) count++;
  return count;
}

/** What a reader knows between two lines of JSON Lines, and needs to start there. */
export interface Progress {
  readonly line: number;
  readonly encoding: string | undefined;
  /** Whether the records are objects, once one that is not null has shown it. */
  readonly ofObjects: boolean | undefined;
}

/** Finds the records in a file's bytes, which it is fed in order. */
export class RecordReader {
  private readonly tape: Tape;
  private transcoder: Transcoder;
  private state: State | undefined;
  private ofObjects: boolean | undefined;
  private text: Uint8Array = new Uint8Array(0);
  /** Where in the text the record begins that must wait for more bytes. */
  private used = 0;
  private end = 0;
  private records: Int32Array = new Int32Array(0);
  private recordCount = 0;
  private isLast = false;
  /** The line at an offset of the block, kept so that asking in order counts each line once. */
  private mark = { offset: 0, line: 1 };

  constructor(
    settings: RecordSettings,
    private report: Report,
    private readonly memory: Allocator,
  ) {
    this.tape = new Tape(memory, FILE_SYNTAX);
    this.transcoder = new Transcoder(settings.encoding, report);
    this.state = settings.layout;
  }

  /** The bytes of an unfinished record. */
  get pending(): number {
    return this.end - this.used;
  }

  get progress(): Progress {
    return { line: this.lineAt(this.used), encoding: this.transcoder.encoding, ofObjects: this.ofObjects };
  }

  get isBetweenRecords(): boolean {
    return this.pending === 0 && this.transcoder.carriedBytes === 0;
  }

  get isInArray(): boolean {
    return this.state !== 'values';
  }

  /** Forgets what it was fed, to go on from the start of a line. */
  restart(report: Report, { line, encoding, ofObjects }: Progress, isAtStart: boolean): void {
    this.report = report;
    this.transcoder = new Transcoder(encoding, report);
    if (!isAtStart) this.transcoder.resume(false);
    this.ofObjects = ofObjects;
    this.used = 0;
    this.end = 0;
    this.mark = { offset: 0, line };
  }

  /** For a reader that was started before its line was known. */
  addLines(count: number): void {
    this.mark = { ...this.mark, line: this.mark.line + count };
  }

  feed(raw: Uint8Array, isLast: boolean): Block {
    const { tape, lineAt, used, pending } = this;
    const line = lineAt(used);
    if (pending > LIMITS.valueBytes) {
      throw lineError(this.report.file, line, `a record is over ${LIMITS.valueBytes} bytes long.`, 'LIMIT');
    }
    const fresh = this.transcoder.toUtf8(raw, isLast, (offset) => lineAt(used + pending) + countLines(raw, 0, offset));
    const ending = isLast ? END_OF_FILE : MORE_TO_COME;
    const length = pending + fresh.length + ending.length;
    this.text = this.memory.grow(this.text.copyWithin(0, used, used + pending), length);
    this.text.set(fresh, pending);
    this.text.set(ending, pending + fresh.length);
    this.end = length - 1;
    this.isLast = isLast;
    this.used = tape.load(this.text.subarray(0, length), () => {
      this.mark = { offset: this.end, line: line + tape.countLineFeeds() };
      return this.split();
    });
    return { tape, records: this.records.subarray(0, this.recordCount), lineAt };
  }

  /** Feeds itself the whole file. With each block comes the number of bytes read so far. */
  *blocksOf(file: InputFile): Stream<Block & { readonly position: number; readonly isLast: boolean }> {
    const input = new ByteReader(file.blocks(this.memory));
    try {
      for (let position = 0, isLast = false; !isLast; ) {
        // Doubling keeps the cost of a record that spans many blocks linear.
        const length = Math.max(this.pending, position === 0 ? FIRST_BLOCK_BYTES : BLOCK_BYTES);
        this.memory.reserve(length);
        const raw = yield* input.take(length);
        position += raw.length;
        isLast = raw.length < length;
        yield { ...this.feed(raw, isLast), position, isLast };
        this.memory.release(length);
      }
      this.report.finish();
    } finally {
      input.close();
    }
  }

  private readonly lineAt = (offset: number): number => {
    const { mark } = this;
    const [from, to] = [Math.min(offset, mark.offset), Math.max(offset, mark.offset)];
    const line = mark.line + Math.sign(offset - mark.offset) * countLines(this.tape.bytes, from, to);
    this.mark = { offset, line };
    return line;
  };

  /** Finds the block's whole records, and gives the offset of what must wait for the next block. */
  private split(): number {
    const { tape, end } = this;
    this.recordCount = 0;
    let at = skipSpace(tape.bytes, 0);
    while (at < end) {
      this.state ??= this.sniffLayout(at);
      let next = this.step(at);
      if (next === FAILED) next = this.recover(at, end);
      if (next === FAILED) return at;
      at = skipSpace(tape.bytes, next);
    }
    if (this.isLast && this.state !== undefined && this.state !== 'values' && this.state !== 'array') {
      throw lineError(this.report.file, this.lineAt(end - 1), 'the array never closes, so the file is truncated.');
    }
    return at;
  }

  /** Arrays one after another are records themselves, unless they hold objects. */
  private sniffLayout(at: number): Layout {
    const { tape } = this;
    if (tape.bytes[at] !== OPEN_BRACKET) return 'values';
    const first = tape.bytes[skipSpace(tape.bytes, at + 1)];
    if (first === OPEN_BRACE) return 'array';
    const end = tape.read(at);
    return end !== FAILED && tape.bytes[skipSpace(tape.bytes, end)] !== 0 ? 'values' : 'array';
  }

  /** Reads one record, or one bracket or comma of the enclosing array. */
  private step(at: number): number {
    const { tape, state } = this;
    const byte = tape.bytes[at];
    if (state === 'array') {
      if (byte !== OPEN_BRACKET) return tape.fail(at, 'an array or the end of the file');
      this.state = 'firstElement';
    } else if (byte === CLOSE_BRACKET && (state === 'firstElement' || state === 'comma')) {
      this.state = 'array';
    } else if (state === 'comma') {
      if (byte !== COMMA) return tape.fail(at, 'a comma or "]"');
      this.state = 'element';
    } else {
      return this.readRecord(at);
    }
    return at + 1;
  }

  private readRecord(at: number): number {
    const { tape } = this;
    const record = tape.length;
    const end = tape.read(at);
    if (end === FAILED) return FAILED;
    if (this.state !== 'values') this.state = 'comma';
    const kind = tape.kind(record);
    if (kind !== NULL) this.ofObjects ??= kind === OBJECT;
    if (this.ofObjects && kind !== OBJECT && kind !== NULL) {
      const problem = `the record ${excerpt(tape.text(record))} is not an object, as those before it are`;
      this.report.badRow({ line: this.lineAt(at), problem, remedy: 'Correct it' });
    } else {
      this.records = this.memory.grow(this.records, this.recordCount + 1);
      this.records[this.recordCount++] = record;
    }
    return end;
  }

  /** After a failure in the step from `at`: gives where to go on, or FAILED if that takes more of the file. */
  private recover(at: number, end: number): number {
    const { bytes, faultAt, expected } = this.tape;
    const lineEnd = bytes.indexOf(LF, at);
    const ended = skipSpace(bytes, faultAt) >= end;
    const canSkip = this.state === 'values';
    if (!this.isLast && (faultAt >= end || (canSkip && this.report.ignoreErrors && lineEnd < 0))) return FAILED;

    const shown = bytes.subarray(faultAt, Math.min(end, faultAt + EXCERPT_BYTES));
    const breaks = shown[0] === LF || shown[0] === CR;
    const found = breaks ? 'a line break' : excerpt(decodeText(shown, 0, shown.length).split(/[\r\n]/)[0]);
    const truncated = ended && this.isLast;
    const problem = truncated
      ? 'the file ends inside this record, so it is truncated'
      : `the JSON has ${found} where ${expected} should be`;
    const line = this.lineAt(truncated || (canSkip && this.report.ignoreErrors) ? at : faultAt);
    if (!canSkip) throw lineError(this.report.file, line, `${problem}.`);
    this.report.badRow({ line, problem, remedy: 'Correct it' });
    return lineEnd + 1;
  }
}
