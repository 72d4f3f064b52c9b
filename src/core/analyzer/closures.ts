// A lambda's body is closed: what it reads of the row, it gets as operands.
import type { Column, ExprNodeDesc, ExprNodeLambdaDesc } from '../plan/expr.js';
import { ColumnFactory, lambda, mapOperands, readsAny, substitute } from '../plan/expr.js';

/**
 * The lambda of a body that reads the row and `own`, its parameters. Each largest part that is the same for all elements
 * joins the `operands`, unless to compute it for a row with no elements could fail.
 */
export function closeOver(
  call: Pick<ExprNodeLambdaDesc, 'operation' | 'hasInitial'>,
  operands: readonly ExprNodeDesc[],
  own: readonly Column[],
  body: ExprNodeDesc,
): ExprNodeDesc {
  const args = [...operands];
  const columns = new ColumnFactory();
  const parameters = new Map(own.map((column) => [column.key, columns.holding(column)]));
  const ownIds = new Set(own.map(({ id }) => id));
  const close = (part: ExprNodeDesc): ExprNodeDesc => {
    const isInvariant = part.columns.length > 0 && !readsAny(part, ownIds) && part.deterministic && !part.canFail;
    if (isInvariant && !parameters.has(part.key)) {
      args.push(part);
      parameters.set(part.key, columns.create(part.kind === 'column' ? part.name : 'expr', part.type));
    }
    return parameters.get(part.key) ?? mapOperands(part, close);
  };
  return lambda({ ...call, body: close(body), parameters: [...parameters.values()] }, args);
}

/** Replaces the largest parts that have one of the given keys, in the bodies of lambdas too. */
export function replaceParts(
  expr: ExprNodeDesc,
  replacements: ReadonlyMap<string, ExprNodeDesc>,
  columns: ColumnFactory,
): ExprNodeDesc {
  const replace = (part: ExprNodeDesc): ExprNodeDesc => replaceParts(part, replacements, columns);
  if (expr.kind !== 'lambda' || replacements.has(expr.key))
    return replacements.get(expr.key) ?? mapOperands(expr, replace);
  const firstCaptured = expr.operation === 'list_reduce' ? 2 : 1;
  const own = expr.parameters.slice(0, firstCaptured + 1).map((column) => columns.holding(column));
  const opened = substitute(expr.body, new Map([...own, ...expr.args.slice(firstCaptured)].entries()));
  return closeOver(expr, expr.args.slice(0, firstCaptured).map(replace), own, replace(opened));
}
