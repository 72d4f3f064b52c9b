import type { InputFile } from '../../../core/catalog/file-format.js';
import { isPause, type Stream, type Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';

/**
 * Copies a file's bytes, in order, into the caller's buffers: by positioned reads if it has them, else from its stream.
 */
export class ByteSource {
  /** How much of the file has been taken. */
  bytesTaken = 0;
  private readonly stream: Stream<Uint8Array>;
  private readonly queue: Uint8Array[] = [];
  private queuedBytes = 0;
  /** Where the next positioned read begins. */
  private fileOffset = 0;

  constructor(
    private readonly file: InputFile,
    memory: Allocator,
  ) {
    this.stream = file.blocks(memory);
  }

  /** How many bytes are left, counting no further than `limit`. */
  *ahead(limit: number): Work<number> {
    if (this.file.readInto) return Math.min(limit, this.queuedBytes + this.file.size - this.fileOffset);
    while (this.queuedBytes < limit) {
      const step = this.stream.next();
      if (step.done) break;
      if (isPause(step.value)) {
        yield step.value;
      } else {
        this.queue.push(step.value);
        this.queuedBytes += step.value.length;
      }
    }
    return Math.min(limit, this.queuedBytes);
  }

  /** Fills `target`, for which `ahead` must have found enough. */
  *take(target: Uint8Array): Work {
    const rest = target.subarray(this.takeQueued(target));
    if (rest.length > 0 && this.file.readInto) yield* this.file.readInto(rest, this.fileOffset);
    this.fileOffset += rest.length;
    this.bytesTaken += target.length;
  }

  /** Unreads the ranges, which are taken next. They must not change until then. */
  putBack(ranges: readonly Uint8Array[]): void {
    const length = ranges.reduce((sum, bytes) => sum + bytes.length, 0);
    this.queue.unshift(...ranges.filter((bytes) => bytes.length > 0));
    this.queuedBytes += length;
    this.bytesTaken -= length;
  }

  close(): void {
    this.stream.return();
  }

  private takeQueued(target: Uint8Array): number {
    const total = Math.min(target.length, this.queuedBytes);
    let emptied = 0;
    for (let filled = 0; filled < total; ) {
      const block = this.queue[emptied];
      const length = Math.min(block.length, total - filled);
      target.set(block.subarray(0, length), filled);
      filled += length;
      if (length === block.length) emptied++;
      else this.queue[emptied] = block.subarray(length);
    }
    this.queue.splice(0, emptied);
    this.queuedBytes -= total;
    return total;
  }
}
