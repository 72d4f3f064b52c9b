import type { SqlType } from '../types/sql-type.js';
import { batchOf } from '../vector/batch.js';
import type { ScalarOverload } from './definition.js';
import { evaluatorOf } from './scalar-kernel.js';

export function without<Item>(items: readonly Item[], position: number): Item[] {
  return items.filter((_, index) => index !== position);
}

export function inserted(types: readonly SqlType[], position: number, type: SqlType): SqlType[] {
  return [...types.slice(0, position), type, ...types.slice(position)];
}

/**
 * Adds an argument to an overload that was made for that argument's one value. The loop runs without it, so it stays
 * a loop over plain numbers. Each `name` gets loops of its own.
 */
export function withConstant(name: string, position: number, type: SqlType, inner: ScalarOverload): ScalarOverload {
  const { returns, canFail, cost, scalar, bound } = inner;
  return {
    args: inserted(inner.args, position, type),
    returns,
    canFail,
    cost: cost ?? 2,
    scalar: (...args) => scalar(...without(args, position)),
    bound: bound && ((...bounds) => bound(...without(bounds, position))),
    kernel: (memory) => {
      const evaluate = evaluatorOf(name, inner, memory);
      return {
        evaluate: ({ columns, size, rows }, failures) =>
          evaluate(batchOf(without(columns, position), size, rows), failures),
      };
    },
  };
}
