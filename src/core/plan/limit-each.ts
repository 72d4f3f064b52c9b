import type { BoundFunction } from '../functions/registry.js';
import { bindFunction } from '../functions/registry.js';
import type { WindowOverload } from '../functions/windows/window.js';
import { BIGINT } from '../types/sql-type.js';
import { builtIn, coreFunction } from './build.js';
import { type ColumnFactory, constant, type ExprNodeDesc, TRUE } from './expr.js';
import { filter, type Plan, type SortLimitDesc } from './plan.js';

/** ORDER BY and LIMIT applied to each partition on its own, by numbering the rows. */
export function limitEach(
  input: Plan,
  partitionBy: readonly ExprNodeDesc[],
  { keys, offset, fetch }: Pick<SortLimitDesc, 'keys' | 'offset' | 'fetch'>,
  columns: ColumnFactory,
): Plan {
  const { fn } = bindFunction(coreFunction('window', 'row_number'), []) as BoundFunction<WindowOverload>;
  const column = columns.create(fn.name, BIGINT);
  const frame = { unit: 'rows', from: { side: 'preceding' }, to: { side: 'current' } } as const;
  const calls = [{ column, fn, args: [], distinct: false, ignoreNulls: false, filter: TRUE, ...frame }];
  const position = (count: number): ExprNodeDesc => constant(BIGINT, Math.min(count, Number.MAX_SAFE_INTEGER));
  const kept = [builtIn('>', [column, position(offset)]), builtIn('<=', [column, position(offset + fetch)])];
  return filter({ kind: 'window', input, partitionBy, orderBy: keys, calls }, kept);
}
