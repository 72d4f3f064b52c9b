import { SkepError } from '../../../core/common/errors.js';
import { LIMITS } from '../../../core/common/limits.js';
import { TEXT_TOO_LONG } from '../../../core/functions/value-limits.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { MAX_INT32 } from '../../../core/types/exact.js';
import { VARCHAR } from '../../../core/types/sql-type.js';
import { NO_BYTES, NO_INTS } from '../../../core/vector/storage/storage.js';
import { copyBytes } from '../../../core/vector/utf8.js';
import { type FlatVector, type Nulls, type TextVector, textVector } from '../../../core/vector/vector.js';

/** Makes each row of a text vector out of any number of pieces, which are rows of other text vectors. */
export class TextJoiner {
  private bytes: Uint8Array = NO_BYTES;
  private starts: Int32Array = NO_INTS;
  private ends: Int32Array = NO_INTS;
  private length = 0;
  private rowStart = 0;

  constructor(private readonly memory: Allocator) {}

  start(size: number): void {
    this.starts = this.memory.grow(this.starts, size);
    this.ends = this.memory.grow(this.ends, size);
    this.length = this.rowStart = 0;
  }

  add(pieces: FlatVector, row: number): void {
    const { bytes, starts, ends } = pieces.kind === 'dictionary' ? pieces.entries : (pieces as TextVector);
    const index = pieces.kind === 'dictionary' ? pieces.codes[row] : row;
    const needed = this.length + ends[index] - starts[index];
    if (needed - this.rowStart > LIMITS.valueBytes) throw TEXT_TOO_LONG.toError();
    if (needed > MAX_INT32) throw new SkepError('LIMIT', 'One batch cannot hold over 2 GB of text: lower batch_size.');
    this.bytes = this.memory.grow(this.bytes, needed);
    this.length = copyBytes(bytes, starts[index], ends[index], this.bytes, this.length);
  }

  /** Gives the row all that has been added since the last one. */
  endRow(row: number): void {
    this.starts[row] = this.rowStart;
    this.ends[row] = this.rowStart = this.length;
  }

  /** The texts, which are good until the next `start`. */
  finish(nulls: Nulls): TextVector {
    return textVector(VARCHAR, this.bytes.subarray(0, this.length), this.starts, this.ends, nulls);
  }
}
