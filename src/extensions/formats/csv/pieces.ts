import type { InputFile } from '../../../core/catalog/file-format.js';
import { LIMITS } from '../../../core/common/limits.js';
import type { Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { encodeText } from '../../../core/vector/utf8.js';
import { Transcoder } from '../text/encoding.js';
import { lineError, type Report } from '../text/report.js';
import { Feed } from './feed.js';
import { endsLine, LF, NO_BYTE, PADDING, type Piece, RecordCursor } from './records.js';

/** The first piece is the sample, so it is small. The others are as large as stays in a processor's cache. */
const FIRST_PIECE_BYTES = 256 * 1024;
export const PIECE_BYTES = 512 * 1024;

/** Where a cursor stopped in a piece. */
export interface Place {
  readonly offset: number;
  readonly nextLine: number;
}

const WHOLE_LINES = { delimiter: encodeText('\n'), quote: NO_BYTE, escape: NO_BYTE, spaced: false };

/**
 * Cuts a file into pieces of UTF-8, each good until the next is asked for. Where they are cut does not depend on how the
 * file's blocks fall.
 */
export class PieceReader {
  /** Closed with the reader. */
  readonly memory: Allocator;
  readonly feed: Feed;
  /** The buffer of the piece before the current one. */
  private spare: Uint8Array | undefined;
  private piece: Piece = { bytes: new Uint8Array(0), length: 0, line: 1, isLast: false };
  private readonly transcoder: Transcoder;

  constructor(
    file: InputFile,
    encoding: string | undefined,
    memory: Allocator,
    private readonly report: Report,
  ) {
    this.memory = memory.child(`the reader of ${file.name}`);
    this.feed = new Feed(file, this.memory);
    this.transcoder = new Transcoder(encoding, report);
  }

  /** The first piece that follows the given number of lines. */
  *first(skippedLines: number): Work<Piece> {
    let piece = yield* this.next({ offset: 0, nextLine: 1 });
    for (;;) {
      const cursor = new RecordCursor(piece, WHOLE_LINES, 1);
      while (cursor.nextLine <= skippedLines && cursor.next());
      if (cursor.nextLine > skippedLines || piece.isLast) {
        const { offset, nextLine } = cursor;
        this.piece = { ...piece, bytes: piece.bytes.subarray(offset), length: piece.length - offset, line: nextLine };
        return this.piece;
      }
      piece = yield* this.next(cursor);
    }
  }

  /** The rest of the current piece from `place`, and more of the file. */
  *next({ offset, nextLine: line }: Place): Work<Piece> {
    const rest = this.piece.bytes.subarray(offset, this.piece.length);
    if (rest.length > LIMITS.valueBytes) {
      const message = `the row is longer than ${LIMITS.valueBytes} bytes. Is a quote left open?`;
      throw lineError(this.report.file, line, message, 'LIMIT');
    }
    // Doubling keeps the cost of a long row linear, though each piece reads it again from its start.
    const doubled = Math.min(rest.length, LIMITS.valueBytes + 1 - rest.length);
    const wanted = Math.max(this.feed.bytesTaken === 0 ? FIRST_PIECE_BYTES : PIECE_BYTES, doubled);
    const ahead = yield* this.feed.ahead(wanted + 1);
    const isLast = ahead <= wanted;

    let length = rest.length + Math.min(wanted, ahead);
    let bytes = this.allocate(rest, length, line);
    const raw = bytes.subarray(rest.length, length);
    yield* this.feed.take(raw);
    const text = this.transcoder.toUtf8(raw, isLast, (at) => line + countLines(bytes, rest.length + at));
    length = rest.length + text.length;
    if (text.buffer !== raw.buffer || text.byteOffset !== raw.byteOffset) {
      this.memory.release(bytes.buffer.byteLength);
      bytes = this.allocate(rest, length, line);
      bytes.set(text, rest.length);
    }
    bytes.fill(LF, length);
    this.spare = new Uint8Array(this.piece.bytes.buffer);
    this.piece = { bytes, length, line, isLast };
    return this.piece;
  }

  get isKnownUtf8(): boolean {
    return this.transcoder.isKnownUtf8;
  }

  /** Makes the current piece's rest unread again, and the piece empty, if its bytes are the file's own. */
  rewindTo({ offset }: Place): boolean {
    if (!this.transcoder.isTransparent) return false;
    this.feed.putBack([this.piece.bytes.slice(offset, this.piece.length)]);
    this.piece = { ...this.piece, length: 0 };
    return true;
  }

  /** Fills `room` with the next lines as the file has them, and then padding. The file's end is left to `next`. */
  *wholeLines(room: Uint8Array): Work<Uint8Array | undefined> {
    const raw = room.subarray(0, -PADDING);
    if ((yield* this.feed.ahead(2 * raw.length)) < 2 * raw.length) return undefined;
    yield* this.feed.take(raw);
    const length = raw.lastIndexOf(LF) + 1;
    this.feed.putBack([raw.slice(length)]);
    return length === 0 ? undefined : room.subarray(0, length + PADDING).fill(LF, length);
  }

  close(): void {
    this.feed.close();
    this.memory.close();
  }

  private allocate(rest: Uint8Array, length: number, line: number): Uint8Array {
    let buffer = this.spare;
    this.spare = undefined;
    try {
      if (!buffer || buffer.length < length + PADDING) {
        if (buffer) this.memory.free(buffer);
        // A little slack lets the buffer serve for later pieces, which begin with rests of other lengths.
        buffer = this.memory.allocate(Uint8Array, length + PADDING + (length >> 6));
      }
      buffer.set(rest);
      return buffer.subarray(0, length + PADDING);
    } catch (error) {
      if (rest.length <= PIECE_BYTES) throw error;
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
