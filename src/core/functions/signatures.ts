import type { SqlType } from '../types/sql-type.js';
import { type Argument, overloads, type ScalarOverload } from './definition.js';

export type Resolve = (args: readonly Argument[]) => ScalarOverload | undefined;
export type Traits = Omit<ScalarOverload, 'args' | 'returns' | 'scalar'>;

export function overload(
  args: readonly SqlType[],
  returns: SqlType,
  scalar: ScalarOverload['scalar'],
  traits: Traits = {},
): ScalarOverload {
  return { args, returns, scalar, ...traits };
}

/** The `resolve` of a function with one signature, whose last `optional` arguments may be left out. */
export function signature(
  args: readonly SqlType[],
  returns: SqlType,
  scalar: ScalarOverload['scalar'],
  { optional = 0, ...traits }: Traits & { readonly optional?: number } = {},
): Resolve {
  return (given) =>
    given.length < args.length - optional
      ? undefined
      : overloads(overload(args.slice(0, given.length), returns, scalar, traits))(given);
}

export function typesOf(args: readonly Argument[]): SqlType[] {
  return args.map((arg) => arg.type);
}
