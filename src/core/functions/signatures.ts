import { BINARY, isNested, NULL_TYPE, type SqlType, VARCHAR } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { encodeText } from '../vector/utf8.js';
import { type Argument, commonTypeOf, overloads, type ScalarFunction, type ScalarOverload } from './definition.js';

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

/** The first overload that any of the resolvers finds. */
export function either(...resolvers: readonly Resolve[]): Resolve {
  return (args) => resolvers.reduce<ScalarOverload | undefined>((found, resolve) => found ?? resolve(args), undefined);
}

/** Resolves a call by the element type of its first argument, which must be an array or a bare NULL. */
export function onArray(resolverFor: (element: SqlType, args: readonly Argument[]) => Resolve | undefined): Resolve {
  return (args) => {
    const element = args.length > 0 && elementOf(args[0].type);
    return element ? resolverFor(element, args)?.(args) : undefined;
  };
}

/** The type of an array's elements. A bare NULL passes for an array. */
export function elementOf(type: SqlType): SqlType | undefined {
  if (type.id === 'NULL') return NULL_TYPE;
  return type.id === 'ARRAY' ? type.element : undefined;
}

export function typesOf(args: readonly Argument[]): SqlType[] {
  return args.map((arg) => arg.type);
}

/** A definition that takes the place of its standard namesake in the hive dialect. */
export function hiveVariant(definition: ScalarFunction): ScalarFunction {
  const [name, ...aliases] = [definition.name, ...(definition.aliases ?? [])].map((each) => `hive_${each}`);
  return { ...definition, name, aliases };
}

/** Remembers the last result, so that a pattern is compiled again only when it changes from one row to the next. */
export function rememberLast<Result>(
  compile: (source: string, options: string) => Result,
): (source: string, options?: string) => Result {
  let last: { source: string; options: string; result: Result } | undefined;
  return (source, options = '') => {
    if (last?.source !== source || last.options !== options) {
      last = { source, options, result: compile(source, options) };
    }
    return last.result;
  };
}

/** In Hive, text beside any other plain value makes them all text. */
export function hiveCommonTypeOf(args: readonly Argument[]): SqlType | undefined {
  const types = typesOf(args);
  return types.some((type) => type.id === 'VARCHAR') && !types.some(isNested) ? VARCHAR : commonTypeOf(args);
}

/** A function of the bytes of one text or binary value. */
export function onBytes(returns: SqlType, convert: (bytes: Uint8Array) => Value, cost = 200): Resolve {
  return overloads(
    overload([VARCHAR], returns, (text: string) => convert(encodeText(text)), { cost }),
    overload([BINARY], returns, convert, { cost }),
  );
}
