import { closeSync, openSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { InputFile } from '../../core/catalog/file-format.js';
import type { Stream, Work } from '../../core/common/work.js';
import { BLOCK_BYTES } from '../../extensions/formats/io/bytes.js';
import { onFile, readRange, readSome, writeAll } from './descriptors.js';

export const STDIN_DESCRIPTOR = 0;

/** A pipe that can be read many times: as far as anyone has read it, it is copied to a temporary file with no name. */
export class Spool implements InputFile {
  size = 0;
  private readonly copyPath = join(tmpdir(), `skep-${crypto.randomUUID()}`);
  private readonly copy: number;
  private readonly buffer = new Uint8Array(BLOCK_BYTES);

  constructor(
    readonly name: string,
    private pipe: number | undefined,
  ) {
    try {
      this.copy = onFile('write', this.copyPath, () => openSync(this.copyPath, 'wx+', 0o600));
    } catch (error) {
      this.closePipe();
      throw error;
    }
    unlinkSync(this.copyPath);
  }

  *blocks(): Stream<Uint8Array> {
    for (let offset = 0; ; ) {
      yield* this.fill(offset + 1);
      if (offset === this.size) return;
      const block = this.read(offset, BLOCK_BYTES);
      offset += block.length;
      yield block;
    }
  }

  *readAt(offset: number, length: number): Work<Uint8Array> {
    yield* this.fill(Number.POSITIVE_INFINITY);
    return this.read(offset, length);
  }

  close(): void {
    this.closePipe();
    closeSync(this.copy);
  }

  private read(offset: number, length: number): Uint8Array {
    const [start, end] = [Math.min(this.size, offset), Math.min(this.size, offset + length)];
    return onFile('read', this.name, () => readRange(this.copy, start, new Uint8Array(end - start)));
  }

  private *fill(size: number): Work {
    while (this.pipe !== undefined && this.size < size) {
      const count = yield* readSome(this.pipe, this.name, this.buffer);
      if (count === 0) this.closePipe();
      yield* writeAll(this.copy, this.copyPath, this.buffer.subarray(0, count));
      this.size += count;
      yield;
    }
  }

  private closePipe(): void {
    if (this.pipe !== undefined && this.pipe !== STDIN_DESCRIPTOR) closeSync(this.pipe);
    this.pipe = undefined;
  }
}
