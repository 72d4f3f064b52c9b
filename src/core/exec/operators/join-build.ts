import { drain, type Work } from '../../common/work.js';
import { type Column, TRUE } from '../../plan/expr.js';
import { INTEGER } from '../../types/sql-type.js';
import { batchOf } from '../../vector/batch.js';
import { ChunkBuilder, ColumnBuilder } from '../../vector/builder.js';
import { allRows } from '../../vector/selection.js';
import type { NumericVector } from '../../vector/vector.js';
import type { OperatorContext } from '../evaluators/factory.js';
import { type Pipeline, run } from '../pipeline.js';
import { KeyEvaluator } from './join-sides.js';
import type { BuildRows, JoinSpec } from './join-spec.js';

/** The build columns that the join gives or has to test. */
export function storedColumns(spec: JoinSpec, buildLayout: readonly Column[]): Column[] {
  const canBeLoose = spec.keys.some((key) => key.onNull === 'unknown' || key.probe.canFail || key.build.canFail);
  const tested = canBeLoose ? [spec.condition, spec.mark?.test ?? TRUE] : [spec.residual, spec.residualTest];
  const needed = new Set([...spec.shown, ...tested].flatMap((expr) => expr.columns));
  return buildLayout.filter((column) => needed.has(column.id));
}

/** Reads the build side, and tells the scans of the probe side which keys it has. */
export function* readBuildSide(
  { keys }: JoinSpec,
  stored: readonly Column[],
  side: Pipeline,
  context: OperatorContext,
): Work<BuildRows> {
  const { memory } = context;
  const keyEvaluator = new KeyEvaluator(keys, 'build', side.layout, context);
  const positions = stored.map((column) => side.layout.indexOf(column));
  // A key that is also a stored column is kept once.
  const keyPlaces = keys.map((key) => stored.findIndex((column) => column.key === key.build.key));
  const ownKeys = keys.flatMap((_, index) => (keyPlaces[index] < 0 ? [index] : []));
  const builder = new ChunkBuilder(
    [...stored, ...ownKeys.map((index) => keys[index].build)].map(({ type }) => type),
    memory,
  );
  const looseRows = new ColumnBuilder(INTEGER, memory);
  yield* drain(run(side), (batch) => {
    const { vectors, loose } = keyEvaluator.evaluate(batch);
    for (let k = 0, next = 0; next < loose.length; k++) {
      if (batch.rows[k] !== loose[next]) continue;
      looseRows.appendValue(builder.size + k);
      next++;
    }
    const kept = [...positions.map((position) => batch.columns[position]), ...ownKeys.map((index) => vectors[index])];
    builder.append(batchOf(kept, batch.size, batch.rows));
  });

  const { columns, size } = builder.finish();
  const keyColumns = keyPlaces.map(
    (place, index) => columns[place < 0 ? stored.length + ownKeys.indexOf(index) : place],
  );
  const loose = (looseRows.finish() as NumericVector).values as Int32Array;
  if (loose.length === 0 && keys.some((key) => key.filter) && !keys.some((key) => key.probe.canFail)) {
    const hashable = keyEvaluator.hashableRows(keyColumns, { rows: allRows(size), size }, loose);
    for (const [index, key] of keys.entries()) key.filter?.publish(keyColumns[index], hashable, memory);
  }
  return { size, columns: columns.slice(0, stored.length), keys: keyColumns, loose };
}
