import { BUILT_INS } from '../functions/registry.js';
import type { WindowFunction, WindowOverload } from '../functions/windows/index.js';
import { BIGINT } from '../types/sql-type.js';
import { builtIn } from './build.js';
import { type ColumnFactory, constant, type ExprNodeDesc, TRUE } from './expr.js';
import { filter, type Plan, type SortLimitDesc } from './plan.js';
import { resolveCall } from './recipes.js';

/** ORDER BY and LIMIT applied to each partition on its own, by numbering the rows. */
export function limitEach(
  input: Plan,
  partitionBy: readonly ExprNodeDesc[],
  { keys, offset, fetch }: Pick<SortLimitDesc, 'keys' | 'offset' | 'fetch'>,
  columns: ColumnFactory,
): Plan {
  const name = 'row_number';
  const overload = resolveCall(BUILT_INS.find('window', name) as WindowFunction, []) as WindowOverload;
  const column = columns.create(name, BIGINT);
  const frame = { unit: 'rows', from: { side: 'preceding' }, to: { side: 'current' } } as const;
  const calls = [{ column, name, overload, args: [], distinct: false, ignoreNulls: false, filter: TRUE, ...frame }];
  const position = (count: number): ExprNodeDesc => constant(BIGINT, Math.min(count, Number.MAX_SAFE_INTEGER));
  const kept = [builtIn('>', [column, position(offset)]), builtIn('<=', [column, position(offset + fetch)])];
  return filter({ kind: 'window', input, partitionBy, orderBy: keys, calls }, kept);
}
