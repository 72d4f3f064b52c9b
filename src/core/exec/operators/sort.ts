import { complete, type Stream } from '../../common/work.js';
import type { Allocator } from '../../memory/allocator.js';
import { builtIn, or } from '../../plan/build.js';
import { type Column, constant, type ExprNodeDesc, FALSE, TRUE } from '../../plan/expr.js';
import { ONE_ROW, type SortKey, type SortLimitDesc } from '../../plan/plan.js';
import type { Value } from '../../types/value.js';
import { type Batch, batchOf, type Chunk } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import { gather, VectorScratch } from '../../vector/gather.js';
import { allRows, type Selection } from '../../vector/selection.js';
import { sortRows } from '../../vector/sort.js';
import { type Vector, valueAt } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { Sink } from '../pipeline.js';
import type { SinkReplica } from '../replicas.js';

/** Up to this limit, rows that can no longer make the cut are shed as they come. */
const MAX_TOP_N = 50_000;
const MIN_BUFFER = 4096;

/** The predicate for values of the key that do not sort after `last`. */
function notAfter({ expr, descending, nullsFirst }: SortKey, last: Value): ExprNodeDesc {
  const nullsCome = nullsFirst ? builtIn('is null', [expr]) : FALSE;
  if (last === null) return nullsFirst ? nullsCome : TRUE;
  return or([builtIn(descending ? '>=' : '<=', [expr, constant(expr.type, last)]), nullsCome]);
}

/** Sort and top-N. */
export class SortOperator implements Sink {
  /** The input's columns, and then the keys that are not among them. */
  private readonly held: readonly ExprNodeDesc[];
  private readonly keyPositions: readonly number[];
  private readonly compute: (batch: Batch, rows: Selection) => Vector[];
  private readonly wanted: number;
  private buffer: ChunkBuilder;
  private bufferMemory: Allocator;
  /** Once `wanted` rows are known, drops the rows whose first key is worse than all of theirs. */
  private thresholdFilter = (batch: Batch): Selection => batch.rows;

  constructor(
    private readonly desc: SortLimitDesc,
    private readonly layout: readonly Column[],
    private readonly context: OperatorContext,
  ) {
    const held: ExprNodeDesc[] = [...layout];
    this.keyPositions = desc.keys.map(({ expr }) => {
      const position = held.findIndex((other) => other.key === expr.key);
      return position >= 0 && expr.deterministic ? position : held.push(expr) - 1;
    });
    this.held = held;
    this.compute = new ExprNodeEvaluatorFactory(layout, held, context).values(held);
    this.wanted = desc.offset + desc.fetch;
    this.bufferMemory = context.memory.child('a sort');
    this.buffer = this.newBuffer();
  }

  consume(batch: Batch): void {
    const rows = this.thresholdFilter(batch);
    if (rows.length === 0) return;
    this.buffer.append(batchOf(this.compute(batch, rows), batch.size, rows));
    if (this.wanted <= MAX_TOP_N && this.buffer.size >= Math.max(2 * this.wanted, MIN_BUFFER)) this.pruneToTopN();
  }

  replica(): SinkReplica | undefined {
    return this.wanted > MAX_TOP_N ? { desc: { ...this.desc, input: ONE_ROW }, layout: this.layout } : undefined;
  }

  *results(): Stream<Batch> {
    const chunk = this.buffer.finish();
    const order = (yield* this.sort(chunk)).subarray(this.desc.offset, this.wanted);
    const scratch = this.layout.map(() => new VectorScratch());
    for (let from = 0; from < order.length; from += this.context.batchSize) {
      const indices = order.subarray(from, from + this.context.batchSize);
      const rows = allRows(indices.length);
      const columns = scratch.map((buffers, position) => gather(chunk.columns[position], indices, rows, buffers));
      yield batchOf(columns, indices.length, rows);
    }
    this.context.memory.close();
  }

  private sort({ columns, size }: Chunk): ReturnType<typeof sortRows> {
    const keys = this.keyPositions.map((position) => columns[position]);
    return sortRows(keys, this.desc.keys, size, this.bufferMemory);
  }

  private newBuffer(): ChunkBuilder {
    return new ChunkBuilder(
      this.held.map((expr) => expr.type),
      this.bufferMemory,
    );
  }

  private pruneToTopN(): void {
    const chunk = this.buffer.finish();
    const best = complete(this.sort(chunk)).subarray(0, this.wanted);
    this.bufferMemory.close();
    this.bufferMemory = this.context.memory.child('a sort');
    this.buffer = this.newBuffer();
    for (const [position, column] of this.buffer.columns.entries()) column.appendAt(chunk.columns[position], best);
    this.buffer.size = best.length;

    const [first] = this.desc.keys;
    if (!first.expr.deterministic || best.length === 0) return;
    const predicate = notAfter(first, valueAt(chunk.columns[this.keyPositions[0]], best[best.length - 1]));
    const context = { ...this.context, connectives: undefined };
    this.thresholdFilter = new ExprNodeEvaluatorFactory(this.layout, [], context).predicate(predicate);
  }
}
