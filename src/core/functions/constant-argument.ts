import { Failure } from '../common/errors.js';
import { type SqlType, VARCHAR } from '../types/sql-type.js';
import { batchOf } from '../vector/batch.js';
import type { Argument, ScalarOverload } from './definition.js';
import { ScalarKernel } from './scalar-kernel.js';

function without<Item>(items: readonly Item[], position: number): Item[] {
  return items.filter((_, index) => index !== position);
}

function inserted(types: readonly SqlType[], position: number, type: SqlType): SqlType[] {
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
      const kernel = new ScalarKernel(name, inner, memory);
      return {
        evaluate: ({ columns, size, rows }, failures) =>
          kernel.evaluate(batchOf(without(columns, position), size, rows), failures),
      };
    },
  };
}

const MAX_REMEMBERED_OPTIONS = 256;

/**
 * An overload with a text option, such as a unit or a pattern, that `build` turns into an overload of the other
 * arguments. A constant option is checked at once. For one that varies, `sample` is an option that shows the types.
 */
export function withOption(
  name: string,
  position: number,
  option: Argument,
  sample: string,
  build: (option: string) => ScalarOverload | Failure,
): ScalarOverload {
  const constant = typeof option.constant === 'string' ? option.constant : undefined;
  const first = build(constant ?? sample);
  if (first instanceof Failure) throw first.toError();
  if (constant !== undefined) return withConstant(`${name} ${constant}`, position, VARCHAR, first);

  const built = new Map<string, ScalarOverload | Failure>();
  const scalar = (...args: never[]) => {
    const text: string = args[position];
    if (built.size >= MAX_REMEMBERED_OPTIONS) built.clear();
    const overload = built.get(text) ?? build(text);
    built.set(text, overload);
    return overload instanceof Failure ? overload : overload.scalar(...without(args, position));
  };
  return { args: inserted(first.args, position, VARCHAR), returns: first.returns, scalar, canFail: true };
}
