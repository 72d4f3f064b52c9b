import { SkepError } from '../common/errors.js';
import { checkInterrupt } from '../common/guard.js';
import { LIMITS } from '../common/limits.js';
import { Allocator, Scratch } from '../memory/allocator.js';
import { MAX_INT32 } from '../types/exact.js';
import { type SqlType, VARCHAR } from '../types/sql-type.js';
import { NO_BYTES, NO_INTS } from './storage/storage.js';
import { copyWords, decodeText, maxEncodedLength, viewOf, writeText } from './utf8.js';
import { type Nulls, type TextVector, textVector } from './vector.js';

const ZERO = 0x30;
/** After a value of this many bytes the clock is checked, as a batch of them takes long. */
const LARGE_VALUE = 10_000;

/** Builds a kernel's texts from bytes, one row after another, in buffers that it uses again for each batch. */
export class TextOutput {
  /** Whoever has reserved room may write here and advance `length`. */
  bytes: Uint8Array = NO_BYTES;
  view = viewOf(NO_BYTES);
  length = 0;
  private rowStart = 0;
  private starts: Int32Array = NO_INTS;
  private ends: Int32Array = NO_INTS;
  private readonly startScratch = new Scratch(Int32Array);
  private readonly endScratch = new Scratch(Int32Array);

  constructor(private readonly memory = new Allocator()) {}

  start(size: number): void {
    this.starts = this.startScratch.takeZeroed(size);
    this.ends = this.endScratch.takeZeroed(size);
    this.length = 0;
    this.rowStart = 0;
  }

  reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.grow(this.length + count);
  }

  add(source: DataView, start: number, end: number): void {
    this.reserve(end - start);
    this.length = copyWords(source, start, end, this.view, this.length);
  }

  addByte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  addText(text: string): void {
    this.reserve(maxEncodedLength(text));
    this.length = writeText(text, this.bytes, this.length);
  }

  /** Adds a number from 0 to 2^31, with zeros before it up to `width` digits. */
  addDigits(value: number, width: number): void {
    let count = 1;
    for (let limit = 10; limit <= value; limit *= 10) count++;
    if (count < width) count = width;
    this.reserve(count);
    const { bytes, length } = this;
    for (let at = length + count - 1, rest = value | 0; at >= length; at--) {
      const tens = (rest / 10) | 0;
      bytes[at] = ZERO + rest - tens * 10;
      rest = tens;
    }
    this.length = length + count;
  }

  /** What was added since the last row is this row's value. */
  endRow(row: number): void {
    if (this.length - this.rowStart > LARGE_VALUE) this.checkRow();
    this.starts[row] = this.rowStart;
    this.ends[row] = this.length;
    this.rowStart = this.length;
  }

  /** The vector, which is good until the next `start`. */
  finish(type: SqlType = VARCHAR, nulls: Nulls = null): TextVector {
    return textVector(type, this.bytes, this.starts, this.ends, nulls);
  }

  private checkRow(): void {
    checkInterrupt();
    if (this.length - this.rowStart > LIMITS.valueBytes) {
      throw new SkepError('LIMIT', `A text value cannot be longer than ${LIMITS.valueBytes} bytes.`);
    }
  }

  private grow(needed: number): void {
    this.checkRow();
    if (needed > MAX_INT32) throw new SkepError('LIMIT', 'One batch cannot hold over 2 GB of text: lower batch_size.');
    this.bytes = this.memory.grow(this.bytes, needed);
    this.view = viewOf(this.bytes);
  }
}

let single = new TextOutput();

/** One text as a string, so that a function's `scalar` can share its kernel's code. */
export function textOf(write: (output: TextOutput) => void): string {
  single.length = 0;
  write(single);
  const text = decodeText(single.bytes, 0, single.length);
  if (single.length > LARGE_VALUE) single = new TextOutput();
  return text;
}
