import type { ScanRequest } from '../../../core/catalog/table-provider.js';
import { isPause, type Pause, type Stream } from '../../../core/common/work.js';
import { Allocator } from '../../../core/memory/allocator.js';
import type { Chunk } from '../../../core/vector/batch.js';
import { type Errand, runErrands } from '../io/errands.js';
import { Arena } from '../text/arena.js';
import { isCleanText } from '../text/encoding.js';
import { convert } from './convert.js';
import type { CsvOptions } from './options.js';
import { PIECE_BYTES, type PieceReader, type Place } from './pieces.js';
import { TEXT } from './reading.js';
import { PADDING } from './records.js';
import { RowBuffers } from './row-buffers.js';
import { type Layout, RowSplitter } from './rows.js';
import { Spellings } from './spellings.js';

/** How to read any stretch of one file. */
export interface Instructions {
  readonly options: CsvOptions;
  readonly layout: Layout;
  readonly positions: Int32Array;
  /** For each column, its place among the spellings' readings, or -1 for text. */
  readonly readings: readonly number[];
  /** For each column, whether the user has been told that it loses digits. */
  readonly mayRound: readonly boolean[];
}

interface Stretch extends Instructions {
  /** Whole lines, and then the padding. */
  readonly bytes: Uint8Array;
  readonly isKnownUtf8: boolean;
  /** For the arrays of its chunks. */
  readonly room: Uint8Array;
}

/** A stretch and its room lie in one shared buffer, so neither is copied between threads. */
const STRETCH_BYTES = PIECE_BYTES + PADDING;
const BUFFER_BYTES = STRETCH_BYTES + 3 * PIECE_BYTES;

let lastBuffers: { columns: number; buffers: RowBuffers } | undefined;

/**
 * A stretch is cut at a line break, which may lie inside quotes. If the stretch before it ended on a whole row it does
 * not, so each errand checks its own end, and they are believed only as far as the first that fails.
 */
export const errand: Errand<Stretch, { chunks: Chunk[]; lineCount: number }> = function* (stretch) {
  const { bytes, layout, positions, options } = stretch;
  const length = bytes.length - PADDING;
  // The rest has no pause, so the buffers serve one errand at a time.
  yield;
  if (!isCleanText(bytes.subarray(0, length), stretch.isKnownUtf8)) return undefined;
  if (lastBuffers?.columns !== positions.length) {
    lastBuffers = {
      columns: positions.length,
      buffers: new RowBuffers(positions.length, Number.POSITIVE_INFINITY, new Allocator()),
    };
  }
  const { buffers } = lastBuffers;
  const spellings = new Spellings(options);
  const splitter = new RowSplitter({ bytes, length, line: 0, isLast: false }, layout, positions, buffers);
  const arena = new Arena(stretch.room);
  const chunks: Chunk[] = [];
  for (let size = buffers.capacity; size === buffers.capacity; ) {
    const rows = splitter.next();
    const converted = rows.columns.map((cells, index) =>
      convert(cells, spellings.readings[stretch.readings[index]] ?? TEXT, spellings, arena),
    );
    const isOrdinary = converted.every(
      ({ misses, rounded }, index) => misses.length === 0 && (rounded === undefined || stretch.mayRound[index]),
    );
    if (!isOrdinary || rows.badRows.length > 0 || rows.notices.length > 0) return undefined;
    size = rows.size;
    if (size > 0) chunks.push({ columns: converted.map(({ vector }) => vector), size });
  }
  return splitter.cursor.offset === length ? { chunks, lineCount: splitter.cursor.nextLine } : undefined;
};

/** Reads on from the place with other threads, for as long as the rows are ordinary, and gives the place where it stopped. */
export function* readWithHelpers(
  pieces: PieceReader,
  place: Place,
  instructions: Instructions,
  request: ScanRequest,
  onAdvance: () => void,
): Generator<Chunk | Pause, Place> {
  if (!pieces.rewindTo(place)) return place;
  const memory = pieces.memory.child('a worker thread');
  const unread: Uint8Array[] = [];
  // They serve this call alone, as a helper may still be writing to one when it ends.
  const idleBuffers: ArrayBufferLike[] = [];
  function* stretches(): Stream<Stretch> {
    for (;;) {
      if (idleBuffers.length === 0) memory.reserve(BUFFER_BYTES);
      const buffer = idleBuffers.pop() ?? new SharedArrayBuffer(BUFFER_BYTES);
      const bytes = yield* pieces.wholeLines(new Uint8Array(buffer, 0, STRETCH_BYTES));
      if (!bytes) return;
      unread.push(bytes.subarray(0, -PADDING));
      yield { ...instructions, bytes, isKnownUtf8: pieces.isKnownUtf8, room: new Uint8Array(buffer, STRETCH_BYTES) };
    }
  }
  let { nextLine } = place;
  for (const step of runErrands('csv', errand, stretches(), request)) {
    if (isPause(step)) {
      yield step;
      continue;
    }
    if (!step.output) break;
    unread.shift();
    nextLine += step.output.lineCount;
    onAdvance();
    yield* step.output.chunks;
    idleBuffers.push(step.input.bytes.buffer);
  }
  memory.close();
  pieces.feed.putBack(unread);
  return { offset: 0, nextLine };
}
