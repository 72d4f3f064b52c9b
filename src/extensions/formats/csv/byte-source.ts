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

  constructor(
    private readonly file: InputFile,
    private readonly memory: Allocator,
  ) {
    this.stream = file.blocks(memory);
  }

  /** How many bytes are left, counting no further than `limit`. */
  *ahead(limit: number): Work<number> {
    if (this.file.readInto || this.file.location) return Math.min(limit, this.file.size - this.bytesTaken);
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
    const { file, bytesTaken } = this;
    if (file.readInto) yield* file.readInto(target, bytesTaken);
    else if (file.location) target.set(yield* file.readAt(bytesTaken, target.length, this.memory));
    else this.takeQueued(target);
    this.bytesTaken += target.length;
  }

  /** For a file with a `location`. */
  seek(offset: number): void {
    this.bytesTaken = offset;
  }

  close(): void {
    this.stream.return();
  }

  private takeQueued(target: Uint8Array): void {
    const total = target.length;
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
  }
}
