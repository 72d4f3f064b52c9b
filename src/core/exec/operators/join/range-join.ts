import type { Batch } from '../../../vector/batch.js';
import { flatten } from '../../../vector/builder.js';
import { VectorScratch } from '../../../vector/gather.js';
import { KeyNormalizer } from '../../../vector/normalize.js';
import { nonNullRows } from '../../../vector/selection.js';
import { ExprNodeEvaluatorFactory } from '../../evaluators/factory.js';
import { HashJoinOperator } from './hash-join.js';
import type { Candidates } from './pairs.js';
import { narrowCandidates } from './range-index.js';

/** Searches the sorted build rows, or those with the probe row's key, for the ones that its inequalities can hold for. */
export class RangeJoinOperator extends HashJoinOperator {
  private readonly computeValues = new ExprNodeEvaluatorFactory(this.layout, [], this.context).values(
    this.spec.bounds.map((bound) => bound.probe),
  );
  private readonly normalizer = new KeyNormalizer(this.context.memory);
  private readonly buffers = new VectorScratch(this.context.memory);

  protected override narrow(all: Candidates, batch: Batch): Candidates {
    const { ranges } = this.built;
    if (!ranges) return all;
    const values = this.computeValues(batch, all.rows).map((vector) => flatten(vector, batch.size));
    const out = this.buffers.field(0).int32.take(all.rows.length);
    const rows = values.reduce((present, { nulls }) => nonNullRows(nulls, present, out), all.rows);
    const candidates = { ...all, rows, buildRows: ranges.rows };
    for (const [index, bound] of this.spec.bounds.entries()) {
      narrowCandidates(
        candidates,
        ranges.limits[index],
        this.normalizer.normalize(values[index], rows),
        bound,
        this.buffers,
      );
    }
    return candidates;
  }
}
