import { flatten } from '../../../vector/builder.js';
import { VectorScratch } from '../../../vector/gather.js';
import { KeyNormalizer } from '../../../vector/normalize.js';
import { nonNullRows } from '../../../vector/selection.js';
import type { Vector } from '../../../vector/vector.js';
import { HashJoinOperator } from './hash-join.js';
import type { Candidates } from './pairs.js';
import { narrowCandidates } from './range-index.js';

/** Searches the sorted build rows, or those with the probe row's key, for the ones that its inequalities can hold for. */
export class RangeJoinOperator extends HashJoinOperator {
  private readonly normalizer = new KeyNormalizer(this.context.memory);
  private readonly buffers = new VectorScratch(this.context.memory);

  protected override narrow(all: Candidates, bounds: readonly Vector[], size: number): Candidates {
    const { ranges } = this.built;
    if (!ranges) return all;
    const values = bounds.map((vector) => flatten(vector, size));
    const out = this.buffers.field(0).int32.take(all.rows.length);
    const rows = values.reduce((present, { nulls }) => nonNullRows(nulls, present, out), all.rows);
    const candidates = { ...all, rows, buildRows: ranges.rows };
    for (const [index, bound] of this.spec.bounds.entries()) {
      const keys = this.normalizer.normalize(values[index], rows);
      narrowCandidates(candidates, ranges.limits[index], keys, bound, this.buffers);
    }
    return candidates;
  }
}
