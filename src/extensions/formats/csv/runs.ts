import type { Stream } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { BlockReader, ReaderState } from './blocks.js';
import { RowBuffers } from './row-buffers.js';
import { type Layout, RowSplitter, type Rows } from './rows.js';

/** A run of rows and how far into the file it reaches. */
export interface Run extends Rows {
  readonly bytesRead: number;
  readonly endsBlock: boolean;
  readonly endsFile: boolean;
  /** After a block's last run, where another reader could take over. Undefined if the file is being transcoded. */
  readonly next: ReaderState | undefined;
}

/** Cuts a file's blocks into runs of the wanted columns. Each run is valid until the next. */
export class RunReader {
  private buffers: RowBuffers | undefined;
  private readonly wanted: Int32Array;

  constructor(
    private readonly layout: Layout,
    wanted: readonly number[],
    private readonly memory: Allocator,
  ) {
    this.wanted = Int32Array.from(wanted);
  }

  /** From the first row, or from `start`, to the end of the file. */
  *read(blocks: BlockReader, start?: ReaderState): Stream<Run> {
    let block = yield* start?.bytesRead ? blocks.resume(start) : blocks.first(this.layout.skippedLines);
    const maxRows = block.isLast && !start?.bytesRead ? block.length : Number.POSITIVE_INFINITY;
    this.buffers ??= new RowBuffers(this.wanted.length, maxRows, this.memory);
    for (;;) {
      const splitter = new RowSplitter(block, this.layout, this.wanted, this.buffers);
      for (let endsBlock = false; !endsBlock; ) {
        const rows = splitter.next();
        endsBlock = rows.size < this.buffers.capacity;
        const next = endsBlock ? blocks.stateAt(splitter.cursor) : undefined;
        yield { ...rows, bytesRead: blocks.source.bytesTaken, endsBlock, endsFile: endsBlock && block.isLast, next };
      }
      if (block.isLast) return;
      block = yield* blocks.next(splitter.cursor);
    }
  }
}

/** A run that outlives the next. Its cells still lie in their block. */
export function copyRun(run: Run, memory: Allocator): Run {
  const { size, columns } = run;
  if (columns.length === 0) return run;
  const lines = memory.copy(columns[0].lines.subarray(0, size));
  const offsets = memory.allocate(Int32Array, 2 * columns.length * size);
  const copy = (values: Int32Array, slot: number) => {
    offsets.set(values, slot * size);
    return offsets.subarray(slot * size, (slot + 1) * size);
  };
  const copies = columns.map((cells, k) => ({
    ...cells,
    starts: copy(cells.starts, 2 * k),
    ends: copy(cells.ends, 2 * k + 1),
    lines,
  }));
  return { ...run, columns: copies };
}

/** Adds to the line numbers of a copied run, which is used up. */
export function shiftLines(run: Run, by: number): Run {
  const lines = run.columns[0]?.lines ?? [];
  for (let row = 0; row < lines.length; row++) lines[row] += by;
  const shift = <Finding extends { line: number }>(finding: Finding) => ({ ...finding, line: finding.line + by });
  return { ...run, notices: run.notices.map(shift), badRows: run.badRows.map(shift) };
}
