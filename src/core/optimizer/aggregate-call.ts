import type { AggregateOverload } from '../functions/definition.js';
import { type BoundFunction, bindFunction } from '../functions/registry.js';
import { argumentOf, coreFunction } from '../plan/build.js';
import { type ColumnFactory, type ExprNodeDesc, TRUE } from '../plan/expr.js';
import type { AggregateCall } from '../plan/plan.js';

/** A call of one of the core's aggregates, into a new column, on arguments that it takes without a cast. */
export function aggregateCall(id: string, args: readonly ExprNodeDesc[], columns: ColumnFactory): AggregateCall {
  const bound = bindFunction(coreFunction('aggregate', id), args.map(argumentOf));
  const { fn, overload } = bound as BoundFunction<AggregateOverload>;
  const name = `${id}(${args.map((arg) => (arg.kind === 'column' ? arg.name : 'expr')).join(', ') || '*'})`;
  const column = columns.create(name, fn.returns, overload.bound?.(...args.map((arg) => arg.bound)));
  return { column, fn, args, distinct: false, filter: TRUE, orderBy: [] };
}
