import { ChunkWriter } from '../../catalog/storage.js';
import type { Allocator } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import type { Batch } from '../../vector/batch.js';
import type { RowsPart, Sink } from '../operator.js';

/** Writes the chunks of a table. They are complete once all threads' have been through `finishChunks`. */
export class TableSink implements Sink<RowsPart> {
  private readonly writer: ChunkWriter;
  private readonly parts: RowsPart[] = [];
  private split: number | undefined;

  constructor(layout: readonly Column[], memory: Allocator) {
    this.writer = new ChunkWriter(
      layout.map(({ type }) => type),
      memory,
    );
  }

  consume(batch: Batch, split: number): void {
    this.split ??= split;
    this.writer.append(batch);
  }

  skipSplits(): void {
    for (const chunk of this.writer.flush()) this.parts.push({ split: this.split as number, chunk });
    this.split = undefined;
  }

  flush(): RowsPart[] {
    this.skipSplits();
    return this.parts.splice(0);
  }
}
