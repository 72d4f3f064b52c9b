import { SkepError } from '../common/errors.js';
import type { Allocator } from '../memory/allocator.js';
import type { Exact } from '../types/exact.js';
import { MAX_INT32 } from '../types/exact.js';
import { BINARY, isFloating } from '../types/sql-type.js';
import type { Interval } from '../types/value.js';
import { intervalLength } from '../types/value.js';
import { VectorScratch } from './gather.js';
import type { Selection } from './selection.js';
import { slotsFor } from './selection.js';
import { NO_BYTES } from './storage/storage.js';
import { viewOf } from './utf8.js';
import type { FlatVector, ListVector, TextVector } from './vector.js';
import { textVector, valueAt } from './vector.js';
import { significantWords, writeExact } from './words.js';

// Each value starts with a mark. The end of a list sorts before any value, and NULL after.
const END = 0;
const PRESENT = 1;
const NULL_MARK = 0xff;
/** A whole number's mark lies as far above this as it has words, or for a negative one as far below. */
const ZERO_MARK = 0x80;
/** In text, this byte and the one below it are written as this byte and one more. */
const ESCAPE = 1;
/** The longest value that is neither text nor a list. */
const MAX_SCALAR_BYTES = 1 + 8 * 4;
const SIGN = 1 << 31;

/**
 * Spells values of any type as bytes that compare as the values do, and are the same just for equal ones. Whatever can
 * compare, hash or sort text can then do so for arrays, maps and structs.
 */
export class KeyBytesEncoder {
  private bytes: Uint8Array = NO_BYTES;
  private view = viewOf(this.bytes);
  private at = 0;
  private readonly words = new Int32Array(4);
  private readonly ranges: VectorScratch;

  constructor(private readonly memory: Allocator) {
    this.ranges = new VectorScratch(memory);
  }

  /** The keys of the rows, with the vector's NULLs. They are good until the next call. */
  encode(vector: FlatVector, rows: Selection): TextVector {
    const [starts, ends] = [this.ranges.int32.take(slotsFor(rows)), this.ranges.ends.take(slotsFor(rows))];
    this.at = 0;
    for (const row of rows) {
      starts[row] = this.at;
      this.write(vector, row);
      ends[row] = this.at;
    }
    return textVector(BINARY, this.bytes, starts, ends, vector.nulls);
  }

  private write(vector: FlatVector, row: number): void {
    this.makeRoom(MAX_SCALAR_BYTES);
    if (vector.nulls !== null && vector.nulls[row] !== 0) {
      this.bytes[this.at++] = NULL_MARK;
    } else if (vector.kind === 'wide') {
      this.writeWords(vector.words, row * vector.width, vector.width);
    } else if (vector.type.id === 'INTERVAL') {
      this.writeWhole(intervalLength(valueAt(vector, row) as Interval));
    } else if (vector.kind === 'numeric') {
      if (isFloating(vector.type)) this.writeDouble(vector.values[row]);
      else this.writeWhole(vector.values[row]);
    } else if (vector.kind === 'text' || vector.kind === 'dictionary') {
      if (vector.kind === 'text') this.writeText(vector, row);
      else this.writeText(vector.entries, vector.codes[row]);
    } else {
      this.bytes[this.at++] = PRESENT;
      if (vector.kind === 'struct') for (const field of vector.fields) this.write(field, row);
      else this.writeElements(vector, row);
    }
  }

  private writeElements({ starts, ends, elements }: ListVector, row: number): void {
    for (let element = starts[row]; element < ends[row]; element++) this.write(elements, element);
    this.makeRoom(1);
    this.bytes[this.at++] = END;
  }

  private writeWhole(value: Exact): void {
    writeExact(this.words, 0, 4, value);
    this.writeWords(this.words, 0, 4);
  }

  private writeWords(words: Int32Array, from: number, width: number): void {
    const count = significantWords(words, from, width);
    this.bytes[this.at++] = words[from + count - 1] < 0 ? ZERO_MARK - count : ZERO_MARK + count;
    for (let k = count - 1; k >= 0; k--, this.at += 4) this.view.setInt32(this.at, words[from + k]);
  }

  /** With its sign flipped, and all else too if it is negative, a double's bits order it. NaN comes last. */
  private writeDouble(value: number): void {
    const { view } = this;
    const at = this.at + 1;
    this.bytes[this.at] = PRESENT;
    view.setFloat64(at, value + 0);
    const high = view.getInt32(at);
    view.setInt32(at + 4, Number.isNaN(value) ? -1 : view.getInt32(at + 4) ^ (high >> 31));
    view.setInt32(at, Number.isNaN(value) ? -1 : high ^ ((high >> 31) | SIGN));
    this.at = at + 8;
  }

  private writeText({ bytes: source, starts, ends }: TextVector, row: number): void {
    this.makeRoom(2 * (ends[row] - starts[row]) + 2);
    const { bytes } = this;
    let { at } = this;
    bytes[at++] = PRESENT;
    for (let i = starts[row]; i < ends[row]; i++) {
      if (source[i] <= ESCAPE) bytes[at++] = ESCAPE;
      bytes[at++] = source[i];
    }
    bytes[at++] = END;
    this.at = at;
  }

  private makeRoom(length: number): void {
    if (this.at + length <= this.bytes.length) return;
    if (this.at + length > MAX_INT32)
      throw new SkepError('LIMIT', 'The keys of one batch cannot exceed 2 GB: lower batch_size.');
    this.bytes = this.memory.grow(this.bytes, this.at + length);
    this.view = viewOf(this.bytes);
  }
}
