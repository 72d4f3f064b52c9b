import type { Stream } from '../../common/work.js';
import { drain, type Work } from '../../common/work.js';
import type { Allocator } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import { type Batch, withRows } from '../../vector/batch.js';
import { NO_ROWS } from '../../vector/selection.js';
import type { Operator } from '../operator.js';
import { GroupTable } from './group-table.js';

function tableFor(layout: readonly Column[], memory: Allocator): GroupTable {
  return new GroupTable(
    layout.map((column) => column.type),
    memory,
  );
}

/** Forwards the first of each set of equal rows, as it comes. */
export class DistinctOperator implements Operator {
  private readonly seen: GroupTable;

  constructor(layout: readonly Column[], memory: Allocator) {
    this.seen = tableFor(layout, memory);
  }

  process(batch: Batch): Batch {
    return withRows(batch, this.seen.addDistinct(batch.columns, batch.rows, batch.size));
  }
}

/**
 * INTERSECT ALL and EXCEPT ALL: each row of the other input cancels one equal row of this one. INTERSECT keeps the rows
 * that are cancelled and EXCEPT the rest. After a DistinctOperator it gives the forms without ALL.
 */
export class IntersectExceptOperator implements Operator {
  private readonly others: GroupTable;
  private counts: Int32Array = NO_ROWS;

  constructor(
    layout: readonly Column[],
    private readonly keepsCancelled: boolean,
    private readonly memory: Allocator,
  ) {
    this.others = tableFor(layout, memory);
  }

  /** Must come before the first batch. */
  *count(other: Stream<Batch>): Work {
    yield* drain(other, ({ columns, rows, size }) => {
      this.others.add(columns, rows, size);
      this.counts = this.memory.grow(this.counts, this.others.size);
      const { ids } = this.others;
      for (let k = 0; k < rows.length; k++) this.counts[ids[rows[k]]]++;
    });
  }

  process(batch: Batch): Batch {
    const cancelled = new Uint8Array(batch.size);
    for (const row of this.others.find(batch.columns, batch.rows, batch.size)) {
      if (this.counts[this.others.ids[row]]-- > 0) cancelled[row] = 1;
    }
    const wanted = this.keepsCancelled ? 1 : 0;
    return withRows(
      batch,
      batch.rows.filter((row) => cancelled[row] === wanted),
    );
  }
}
