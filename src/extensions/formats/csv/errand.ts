import type { ScanRequest } from '../../../core/catalog/table-provider.js';
import { isPause, type Pause, type Stream } from '../../../core/common/work.js';
import { Allocator } from '../../../core/memory/allocator.js';
import type { Chunk } from '../../../core/vector/batch.js';
import { type Errand, runErrands } from '../io/errands.js';
import { Arena } from '../text/arena.js';
import { checkUtf8 } from '../text/utf8-check.js';
import { BLOCK_BYTES, type BlockReader, type Offset } from './blocks.js';
import { CellFormats } from './cell-formats.js';
import { TEXT } from './cell-parser.js';
import { convert } from './convert.js';
import type { CsvOptions } from './options.js';
import { PADDING } from './records.js';
import { RowBuffers } from './row-buffers.js';
import { type Layout, RowSplitter } from './rows.js';

/** What a worker needs to parse any split of one file. */
export interface SplitSpec {
  readonly options: CsvOptions;
  readonly layout: Layout;
  readonly positions: Int32Array;
  /** For each column, its index in `CellFormats.parsers`, or -1 for text. */
  readonly parsers: readonly number[];
  /** For each column, whether the user has been told that it loses digits. */
  readonly mayRound: readonly boolean[];
}

interface Split extends SplitSpec {
  /** Whole lines, and then the padding. */
  readonly bytes: Uint8Array;
  readonly isKnownUtf8: boolean;
  /** The output buffer, for the arrays of its chunks. */
  readonly room: Uint8Array;
}

/** A split and its output lie in one shared buffer, so neither is copied between threads. */
const SPLIT_BYTES = BLOCK_BYTES + PADDING;
const BUFFER_BYTES = SPLIT_BYTES + 3 * BLOCK_BYTES;

let lastBuffers: { columns: number; buffers: RowBuffers } | undefined;

/**
 * Speculative parallel parsing. A split is cut at a line break, on the guess that the break is not inside quotes. The
 * guess holds if the previous split ended on a row boundary, so each task checks its own end, and results count only up
 * to the first split that fails. A split also fails on anything that needs a warning, an error or another type.
 */
export const errand: Errand<Split, { chunks: Chunk[]; lineCount: number }> = function* (split) {
  const { bytes, layout, positions, options } = split;
  const length = bytes.length - PADDING;
  // Nothing below yields, so the row buffers serve one task at a time.
  yield;
  const validity = checkUtf8(bytes.subarray(0, length));
  // The first text beyond ASCII decides the encoding, which is for the serial reader to do.
  if (validity !== 'ascii' && !(validity === 'utf-8' && split.isKnownUtf8)) return undefined;
  if (lastBuffers?.columns !== positions.length) {
    lastBuffers = {
      columns: positions.length,
      buffers: new RowBuffers(positions.length, Number.POSITIVE_INFINITY, new Allocator()),
    };
  }
  const { buffers } = lastBuffers;
  const formats = new CellFormats(options);
  const splitter = new RowSplitter({ bytes, length, line: 0, isLast: false }, layout, positions, buffers);
  const arena = new Arena(split.room);
  const chunks: Chunk[] = [];
  for (let size = buffers.capacity; size === buffers.capacity; ) {
    const rows = splitter.next();
    const converted = rows.columns.map((cells, index) =>
      convert(cells, formats.parsers[split.parsers[index]] ?? TEXT, formats, arena),
    );
    const isClean = converted.every(
      ({ misses, rounded }, index) => misses.length === 0 && (rounded === undefined || split.mayRound[index]),
    );
    if (!isClean || rows.badRows.length > 0 || rows.notices.length > 0) return undefined;
    size = rows.size;
    if (size > 0) chunks.push({ columns: converted.map(({ vector }) => vector), size });
  }
  return splitter.cursor.offset === length ? { chunks, lineCount: splitter.cursor.nextLine } : undefined;
};

/** Parses splits on worker threads until one fails, and gives the offset where the serial reader resumes. */
export function* parseInParallel(
  blocks: BlockReader,
  from: Offset,
  spec: SplitSpec,
  request: ScanRequest,
  onAdvance: () => void,
): Generator<Chunk | Pause, Offset> {
  if (!blocks.rewindTo(from)) return from;
  const memory = blocks.memory.child('a worker thread');
  const unread: Uint8Array[] = [];
  // Not reused after this call, as a worker may still be writing to one when it ends.
  const idleBuffers: ArrayBufferLike[] = [];
  function* splits(): Stream<Split> {
    for (;;) {
      if (idleBuffers.length === 0) memory.reserve(BUFFER_BYTES);
      const buffer = idleBuffers.pop() ?? new SharedArrayBuffer(BUFFER_BYTES);
      const bytes = yield* blocks.wholeLines(new Uint8Array(buffer, 0, SPLIT_BYTES));
      if (!bytes) return;
      unread.push(bytes.subarray(0, -PADDING));
      yield { ...spec, bytes, isKnownUtf8: blocks.isKnownUtf8, room: new Uint8Array(buffer, SPLIT_BYTES) };
    }
  }
  let { nextLine } = from;
  for (const step of runErrands('csv', errand, splits(), request)) {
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
  blocks.source.putBack(unread);
  return { offset: 0, nextLine };
}
