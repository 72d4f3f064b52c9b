import { Failure } from '../../../core/common/errors.js';
import { inserted, withConstant, without } from '../../../core/functions/constant-argument.js';
import type { Argument, ScalarOverload } from '../../../core/functions/definition.js';
import { VARCHAR } from '../../../core/types/sql-type.js';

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
