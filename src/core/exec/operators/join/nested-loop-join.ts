import type { Stream } from '../../../common/work.js';
import type { Batch } from '../../../vector/batch.js';
import { allRows } from '../../../vector/selection.js';
import { JoinOperator } from './join.js';

/** Tests every pair of rows. */
export class NestedLoopJoinOperator extends JoinOperator {
  private readonly test = this.pairTest(this.spec.lookups[0]);
  private readonly buildRows = allRows(this.built.size);

  *process(batch: Batch): Stream<Batch> {
    const state = this.startBatch(batch, false);
    for (const pairs of this.buffer.ofAll(batch.size, batch.rows, this.buildRows, state.settled)) {
      yield this.match(pairs, this.test, state);
    }
    yield this.endBatch(state);
  }
}
