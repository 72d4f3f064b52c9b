import type { InputFile } from '../../../core/catalog/file-format.js';
import { LIMITS } from '../../../core/common/limits.js';
import type { Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { encodeText } from '../../../core/vector/utf8.js';
import { Transcoder } from '../text/encoding.js';
import { lineError, type Report } from '../text/report.js';
import { ByteSource } from './byte-source.js';
import { type Block, endsLine, LF, NO_BYTE, PADDING, RecordCursor } from './records.js';

/** The first block is the sample for sniffing and type inference, so it is small. The others fit the CPU cache. */
const FIRST_BLOCK_BYTES = 256 * 1024;
export const BLOCK_BYTES = 512 * 1024;

/** Where a cursor stopped in a block. */
export interface Offset {
  readonly offset: number;
  readonly nextLine: number;
}

const WHOLE_LINES = { delimiter: encodeText('\n'), quote: NO_BYTE, escape: NO_BYTE, spaced: false };

/**
 * Reads a file as blocks of UTF-8, each valid until the next is read. Block boundaries do not depend on how the input
 * stream is chunked, so neither does the sample.
 */
export class BlockReader {
  /** Closed with the reader. */
  readonly memory: Allocator;
  readonly source: ByteSource;
  /** The buffer of the block before the current one. */
  private spare: Uint8Array | undefined;
  private block: Block = { bytes: new Uint8Array(0), length: 0, line: 1, isLast: false };
  private readonly transcoder: Transcoder;

  constructor(
    file: InputFile,
    encoding: string | undefined,
    memory: Allocator,
    private readonly report: Report,
  ) {
    this.memory = memory.child(`the reader of ${file.name}`);
    this.source = new ByteSource(file, this.memory);
    this.transcoder = new Transcoder(encoding, report);
  }

  /** The first block that follows the given number of lines. */
  *first(skippedLines: number): Work<Block> {
    let block = yield* this.next({ offset: 0, nextLine: 1 });
    for (;;) {
      const cursor = new RecordCursor(block, WHOLE_LINES, 1);
      while (cursor.nextLine <= skippedLines && cursor.next());
      if (cursor.nextLine > skippedLines || block.isLast) {
        const { offset, nextLine } = cursor;
        this.block = { ...block, bytes: block.bytes.subarray(offset), length: block.length - offset, line: nextLine };
        return this.block;
      }
      block = yield* this.next(cursor);
    }
  }

  /** The next block: the unread rest of the current one, and more of the file. */
  *next({ offset, nextLine: line }: Offset): Work<Block> {
    const rest = this.block.bytes.subarray(offset, this.block.length);
    if (rest.length > LIMITS.valueBytes) {
      const message = `the row is longer than ${LIMITS.valueBytes} bytes. Is a quote left open?`;
      throw lineError(this.report.file, line, message, 'LIMIT');
    }
    // Doubling keeps the cost of a long row linear, though each block reads it again from its start.
    const doubled = Math.min(rest.length, LIMITS.valueBytes + 1 - rest.length);
    const wanted = Math.max(this.source.bytesTaken === 0 ? FIRST_BLOCK_BYTES : BLOCK_BYTES, doubled);
    const ahead = yield* this.source.ahead(wanted + 1);
    const isLast = ahead <= wanted;

    let length = rest.length + Math.min(wanted, ahead);
    let bytes = this.allocate(rest, length, line);
    const raw = bytes.subarray(rest.length, length);
    yield* this.source.take(raw);
    const text = this.transcoder.toUtf8(raw, isLast, (at) => line + countLines(bytes, rest.length + at));
    length = rest.length + text.length;
    if (text.buffer !== raw.buffer || text.byteOffset !== raw.byteOffset) {
      this.memory.release(bytes.buffer.byteLength);
      bytes = this.allocate(rest, length, line);
      bytes.set(text, rest.length);
    }
    bytes.fill(LF, length);
    this.spare = new Uint8Array(this.block.bytes.buffer);
    this.block = { bytes, length, line, isLast };
    return this.block;
  }

  get isKnownUtf8(): boolean {
    return this.transcoder.isKnownUtf8;
  }

  /** Unreads the rest of the block, so that splits can start there. False if the block was transcoded. */
  rewindTo({ offset }: Offset): boolean {
    if (!this.transcoder.isTransparent) return false;
    this.source.putBack([this.block.bytes.slice(offset, this.block.length)]);
    this.block = { ...this.block, length: 0 };
    return true;
  }

  /** Cuts the next split: whole lines of raw bytes, then padding. The end of the file is left to `next`. */
  *wholeLines(room: Uint8Array): Work<Uint8Array | undefined> {
    const raw = room.subarray(0, -PADDING);
    if ((yield* this.source.ahead(2 * raw.length)) < 2 * raw.length) return undefined;
    yield* this.source.take(raw);
    const length = raw.lastIndexOf(LF) + 1;
    this.source.putBack([raw.slice(length)]);
    return length === 0 ? undefined : room.subarray(0, length + PADDING).fill(LF, length);
  }

  close(): void {
    this.source.close();
    this.memory.close();
  }

  private allocate(rest: Uint8Array, length: number, line: number): Uint8Array {
    let buffer = this.spare;
    this.spare = undefined;
    try {
      if (!buffer || buffer.length < length + PADDING) {
        if (buffer) this.memory.free(buffer);
        // A little slack lets later blocks reuse the buffer, though they carry over rests of other lengths.
        buffer = this.memory.allocate(Uint8Array, length + PADDING + (length >> 6));
      }
      buffer.set(rest);
      return buffer.subarray(0, length + PADDING);
    } catch (error) {
      if (rest.length <= BLOCK_BYTES) throw error;
      const message = `the row is too long to hold. Is a quote left open? ${(error as Error).message}`;
      throw lineError(this.report.file, line, message, 'MEMORY');
    }
  }
}

function countLines(bytes: Uint8Array, end: number): number {
  let lines = 0;
  for (let at = 0; at < end; at++) if (endsLine(bytes, at)) lines++;
  return lines;
}
