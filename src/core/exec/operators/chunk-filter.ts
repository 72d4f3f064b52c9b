import type { Stream } from '../../common/work.js';
import { Scratch } from '../../memory/allocator.js';
import { type Batch, batchesOf, batchOf } from '../../vector/batch.js';
import { gather, VectorScratch } from '../../vector/gather.js';
import { allRows, type Selection, shiftRows } from '../../vector/selection.js';
import { constantVector } from '../../vector/vector.js';
import type { OperatorContext } from '../evaluators/factory.js';
import type { Operator } from '../operator.js';
import type { FilterOperator } from './streaming.js';

/** A batch of which under this share is left costs the operators above more for being a batch than for its rows. */
const SPARSE = 1 / 8;

/** Filters a whole chunk, a batch at a time, and compacts what is left of sparse batches into dense ones. */
export class ChunkFilterOperator implements Operator {
  /** The chunk's rows that have passed and wait to be gathered. */
  private readonly held: Scratch<Int32Array>;
  private heldCount = 0;
  private forwardedCount = 0;
  private readonly scratch: VectorScratch;
  private readonly batchSize: number;

  constructor(
    private readonly filter: FilterOperator,
    private readonly spent: readonly number[],
    { batchSize, memory }: OperatorContext,
  ) {
    this.batchSize = batchSize;
    this.held = new Scratch(Int32Array, memory);
    this.scratch = new VectorScratch(memory);
  }

  process(chunk: Batch): Batch | Stream<Batch> {
    const isWhole = chunk.size > this.batchSize && chunk.rows.length === chunk.size && !chunk.load;
    return isWhole ? this.inBatches(chunk) : this.filter.process(chunk);
  }

  private *inBatches(chunk: Batch): Stream<Batch> {
    let from = 0;
    for (const batch of batchesOf(chunk, this.batchSize)) {
      let rows: Selection;
      try {
        rows = this.filter.select(batch);
      } catch (error) {
        // The rows before a failure come first, and may be all that a LIMIT wants.
        yield this.release(chunk);
        throw error;
      }
      // Holding no more rows than have gone on keeps the work that a LIMIT makes needless in proportion.
      const room = Math.min(this.batchSize, this.forwardedCount) - this.heldCount;
      if (rows.length < batch.size * SPARSE && rows.length <= room) {
        shiftRows(rows, from, this.held.take(this.batchSize).subarray(this.heldCount));
        this.heldCount += rows.length;
        yield;
      } else {
        if (this.heldCount > 0) yield this.release(chunk);
        this.forwardedCount += rows.length;
        yield this.filter.forward(batch, rows);
      }
      from += batch.size;
    }
    yield this.release(chunk);
  }

  private release(chunk: Batch): Batch | undefined {
    const size = this.heldCount;
    if (size === 0) return undefined;
    this.heldCount = 0;
    this.forwardedCount += size;
    const held = this.held.take(size).subarray(0, size);
    const { columns } = this.filter.forward(chunk, held);
    return batchOf(
      columns.map((column, position) =>
        this.spent.includes(position)
          ? constantVector(column.type, null)
          : gather(column, held, allRows(size), this.scratch.field(position)),
      ),
      size,
    );
  }
}
