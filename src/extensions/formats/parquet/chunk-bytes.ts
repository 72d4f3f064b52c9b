import type { InputFile } from '../../../core/catalog/file-format.js';
import { complete, type Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { bytesAt, expect } from '../columnar/decoding.js';
import { readExactly, TRUNCATED } from '../columnar/table.js';

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

/** Up to this length, one read of a whole chunk costs less than two for each of its pages. */
const SMALL_CHUNK = 1 << 16;

/** Whether reading never waits for a promise, so that it can be put off until an evaluator asks for a column. */
export function readsAtOnce({ location }: InputFile): boolean {
  return location !== undefined && ('path' in location || ArrayBuffer.isView(location.content));
}

/** The bytes of a column chunk, read as its pages are needed. */
export class ChunkBytes {
  readonly length: number;
  /** How many have been read from the file. */
  bytesRead = 0;
  private whole: Uint8Array | undefined;
  private readUpTo = 0;

  constructor(
    private readonly file: InputFile,
    private readonly range: ByteRange,
  ) {
    this.length = range.length;
    expect(range.offset >= 0 && range.length >= 0 && range.offset + range.length <= file.size, TRUNCATED);
  }

  /** It must come first unless the file `readsAtOnce`. */
  *readWhole(memory: Allocator): Work {
    this.whole = yield* readExactly(this.file, this.range.offset, this.length, memory);
    this.bytesRead = this.length;
  }

  /** They are good for as long as `memory` is open. */
  read(offset: number, length: number, memory: Allocator): Uint8Array {
    const { file } = this;
    if (!this.whole && this.length <= SMALL_CHUNK) complete(this.readWhole(memory));
    if (this.whole) return bytesAt(this.whole, offset, length);
    this.bytesRead += Math.max(0, offset + length - Math.max(offset, this.readUpTo));
    this.readUpTo = Math.max(this.readUpTo, offset + length);
    if (!file.readInto) return complete(readExactly(file, this.range.offset + offset, length, memory));
    const bytes = memory.allocate(Uint8Array, length);
    complete(file.readInto(bytes, this.range.offset + offset));
    return bytes;
  }
}
