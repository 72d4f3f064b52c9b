// JSON Lines by byte ranges. A split has the lines that begin in its range, and those that its last record runs on to.
import type { RemoteContext } from '../../../core/catalog/external-tables.js';
import type { FileLocation, InputFile } from '../../../core/catalog/file-format.js';
import {
  type ScanContext,
  SchemaChanged,
  type SplitReader,
  type Splits,
} from '../../../core/catalog/table-provider.js';
import { SkepError } from '../../../core/common/errors.js';
import type { Stream, Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { Chunk } from '../../../core/vector/batch.js';
import { LF } from '../csv/records.js';
import { BLOCK_BYTES } from '../io/bytes.js';
import { Report } from '../text/report.js';
import {
  awaitStart,
  type ChainState,
  knownStart,
  newSplitChain,
  publishEnd,
  releaseSuccessor,
  type SplitChain,
} from '../text/split-chain.js';
import { chunksOf, type Projection } from './chunks.js';
import { changedFile, SchemaMismatch } from './conversion.js';
import { type Block, FIRST_BLOCK_BYTES, type Progress, RecordReader } from './records.js';

/** Read past a range, to find the end of its last line. */
const OVERHANG_BYTES = 1 << 16;
/** What a file can turn out to be in, if its sample was ASCII or UTF-8. The chain holds a position in this list. */
const ENCODINGS = [undefined, 'utf-8', 'windows-1252'];

type Key = 'offset' | 'line' | 'encoding';

export interface LineScan {
  readonly location: FileLocation;
  readonly projection: Projection;
  readonly ignoreErrors: boolean;
  readonly isFullyInferred: boolean;
}

export interface LineSplits extends LineScan {
  readonly ofObjects: boolean | undefined;
  readonly chain: SplitChain<Key>;
}

/** The records of the bytes from `start` to `end`. */
interface Piece {
  readonly start: number;
  readonly end: number;
  readonly block: Block;
  /** Whether it ends with a line that ends a record, or with the file. */
  readonly isWhole: boolean;
}

/** The splits are the blocks that a scan reads. The first is the sample, so a query with a small LIMIT reads no more. */
function startOfSplit(split: number): number {
  return split === 0 ? 0 : FIRST_BLOCK_BYTES + (split - 1) * BLOCK_BYTES;
}

class LineSplitReader implements SplitReader {
  private readonly memory: Allocator;
  private readonly records: RecordReader;
  private readonly findings: Report;
  private buffer: Uint8Array = new Uint8Array(0);

  constructor(
    private readonly file: InputFile,
    private readonly splits: LineSplits,
    private readonly context: ScanContext,
  ) {
    this.memory = context.memory.child(`the reading of '${file.name}'`);
    this.findings = new Report(file.name, splits.ignoreErrors, context.warn);
    this.records = new RecordReader({ layout: 'values', encoding: undefined }, this.findings, this.memory);
  }

  *read(split: number): Stream<Chunk> {
    try {
      yield* this.readChained(split);
      this.context.progress(1);
    } catch (error) {
      if (!(error instanceof SchemaMismatch)) throw error;
      throw this.splits.isFullyInferred ? changedFile(this.file.name) : new SchemaChanged();
    } finally {
      releaseSuccessor(this.splits.chain, split);
    }
  }

  report(): number {
    return this.findings.skipped;
  }

  private *readChained(split: number): Stream<Chunk> {
    const { records, findings, memory } = this;
    const { chain, ofObjects, projection } = this.splits;
    const limit = Math.min(this.file.size, startOfSplit(split + 1));
    const guess = knownStart(chain, split) ? undefined : yield* this.guess(startOfSplit(split), limit);
    const start = yield* awaitStart(chain, split);
    if (!start) return;
    if (start.offset >= limit) {
      publishEnd(chain, split, start);
      return;
    }

    const encoding = ENCODINGS[start.encoding];
    let piece = guess?.start === start.offset && encoding !== 'windows-1252' ? guess : undefined;
    if (piece) {
      records.addLines(start.line);
    } else {
      records.restart(findings, { line: start.line, encoding, ofObjects }, split === 0);
      piece = yield* this.readPiece(start.offset, limit);
    }
    while (!piece.isWhole) {
      yield* chunksOf(piece.block, () => projection, findings, memory);
      // Doubling keeps the cost of a long record linear.
      piece = yield* this.readPiece(piece.end, piece.end + Math.max(OVERHANG_BYTES, records.pending));
    }
    publishEnd(
      chain,
      split,
      stateAt(piece.end, { ...records.progress, encoding: records.progress.encoding ?? encoding }),
    );
    yield* chunksOf(piece.block, () => projection, findings, memory);
  }

  /** Reads from the range's first line, as if a record began there. It gives up at anything that would be reported. */
  private *guess(from: number, limit: number): Work<Piece | undefined> {
    const lineBreak = (yield* this.bytesAt(from - 1, Math.min(limit - 1, from + OVERHANG_BYTES))).indexOf(LF);
    if (lineBreak < 0) return undefined;
    const strict = new Report(this.file.name, false);
    this.records.restart(strict, { line: 0, encoding: undefined, ofObjects: this.splits.ofObjects }, false);
    try {
      const piece = yield* this.readPiece(from + lineBreak, limit);
      return piece.isWhole && !strict.hasNoticed('encoding') ? piece : undefined;
    } catch (error) {
      if (error instanceof SkepError && error.code === 'FILE') return undefined;
      throw error;
    }
  }

  /** Reads up to `limit`, and on to the end of that line if it is near. */
  private *readPiece(start: number, limit: number): Work<Piece> {
    const { size } = this.file;
    const bytes = yield* this.bytesAt(start, Math.min(size, limit + OVERHANG_BYTES));
    const lineEnd = bytes.indexOf(LF, limit - start - 1) + 1;
    const end = start + (lineEnd || bytes.length);
    const block = this.records.feed(bytes.subarray(0, end - start), end === size);
    return { start, end, block, isWhole: end === size || (lineEnd > 0 && this.records.isBetweenRecords) };
  }

  private *bytesAt(start: number, end: number): Work<Uint8Array> {
    const { file, memory } = this;
    if (!file.readInto) return yield* file.readAt(start, end - start, memory);
    this.buffer = memory.grow(this.buffer, end - start);
    const bytes = this.buffer.subarray(0, end - start);
    yield* file.readInto(bytes, start);
    return bytes;
  }
}

function stateAt(offset: number, { line, encoding }: Progress): ChainState<Key> {
  return { offset, line, encoding: ENCODINGS.indexOf(encoding) };
}

export function openLineSplits(splits: LineSplits, context: RemoteContext): SplitReader {
  return new LineSplitReader(context.openFile(splits.location), splits, context);
}

export function lineSplits(file: InputFile, scan: LineScan, first: Progress, scanContext: ScanContext): Splits {
  const report = new Report(file.name, scan.ignoreErrors, scanContext.warn);
  const count = 1 + Math.ceil(Math.max(0, file.size - FIRST_BLOCK_BYTES) / BLOCK_BYTES);
  const data: LineSplits = { ...scan, ofObjects: first.ofObjects, chain: newSplitChain(count, stateAt(0, first)) };
  return {
    count,
    remote: { reader: 'jsonl', data },
    *open(context) {
      yield;
      return new LineSplitReader(file, data, context);
    },
    finish: (reports) => report.finish(reports as number[]),
  };
}
