import { complete } from '../../common/work.js';
import type { Allocator } from '../../memory/allocator.js';
import type { SinkDesc } from '../../physical/pipeline.js';
import { builtIn, or } from '../../plan/build.js';
import type { ExprNodeDesc } from '../../plan/expr.js';
import { constant, FALSE, TRUE } from '../../plan/expr.js';
import { INTEGER } from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import type { Batch } from '../../vector/batch.js';
import { batchOf } from '../../vector/batch.js';
import { ChunkBuilder } from '../../vector/builder.js';
import type { Selection } from '../../vector/selection.js';
import type { SortOrder } from '../../vector/sort.js';
import { sortRows } from '../../vector/sort.js';
import type { Vector } from '../../vector/vector.js';
import { constantVector, valueAt } from '../../vector/vector.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { ExprNodeEvaluatorFactory } from '../evaluators/factory.js';
import type { RowsPart, Sink } from '../operator.js';

const MIN_BUFFER = 4096;

/** The predicate for values of the key that do not sort after `last`. */
export function notAfter(key: ExprNodeDesc, { descending, nullsFirst }: SortOrder, last: Value): ExprNodeDesc {
  const nullsCome = nullsFirst ? builtIn('is null', [key]) : FALSE;
  if (last === null) return nullsFirst ? nullsCome : TRUE;
  return or([builtIn(descending ? '>=' : '<=', [key, constant(key.type, last)]), nullsCome]);
}

/** Keeps the rows that can still be among the first few. Each has its split's number as a last column, to break ties by. */
export class TopNSink implements Sink<RowsPart> {
  private readonly compute: (batch: Batch, rows: Selection) => Vector[];
  private readonly wanted: number;
  private buffer: ChunkBuilder;
  private bufferMemory: Allocator;
  /** Once `wanted` rows are known, drops the rows whose first key is worse than all of theirs. */
  private thresholdFilter = (batch: Batch): Selection => batch.rows;

  constructor(
    private readonly desc: Extract<SinkDesc, { kind: 'topN' }>,
    private readonly context: OperatorContext,
    private readonly memory: Allocator,
  ) {
    this.compute = new ExprNodeEvaluatorFactory(desc.layout, desc.exprs, context).values(desc.exprs);
    this.wanted = desc.sort.offset + desc.sort.fetch;
    this.bufferMemory = memory.child();
    this.buffer = this.newBuffer();
  }

  consume(batch: Batch, split: number): void {
    const rows = this.thresholdFilter(batch);
    if (rows.length === 0) return;
    this.buffer.append(batchOf([...this.compute(batch, rows), constantVector(INTEGER, split)], batch.size, rows));
    if (this.buffer.size >= Math.max(2 * this.wanted, MIN_BUFFER)) this.prune();
  }

  flush(): RowsPart[] {
    if (this.buffer.size >= MIN_BUFFER / 16 + this.wanted) this.prune();
    const chunk = this.buffer.finish();
    this.bufferMemory = this.memory.child();
    this.buffer = this.newBuffer();
    return [{ split: 0, chunk }];
  }

  private newBuffer(): ChunkBuilder {
    return new ChunkBuilder([...this.desc.exprs.map(({ type }) => type), INTEGER], this.bufferMemory);
  }

  private prune(): void {
    const { exprs, sort, layout } = this.desc;
    const { columns, size } = this.buffer.finish();
    const keys = sort.keys.map(({ position }) => columns[position]);
    const best = complete(sortRows(keys, sort.keys, size, this.bufferMemory)).subarray(0, this.wanted);
    this.bufferMemory.close();
    this.bufferMemory = this.memory.child();
    this.buffer = this.newBuffer();
    for (const [position, column] of this.buffer.columns.entries()) column.appendAt(columns[position], best);
    this.buffer.size = best.length;

    const first = exprs[sort.keys[0].position];
    if (!first.deterministic || best.length === 0) return;
    const predicate = notAfter(first, sort.keys[0], valueAt(keys[0], best[best.length - 1]));
    this.thresholdFilter = new ExprNodeEvaluatorFactory(layout, [], {
      ...this.context,
      connectives: undefined,
    }).predicate(predicate);
  }
}
