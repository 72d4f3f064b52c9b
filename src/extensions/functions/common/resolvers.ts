import { type Argument, overloads, type ScalarOverload } from '../../../core/functions/definition.js';
import { overload, type Resolve } from '../../../core/functions/signatures.js';
import { BINARY, NULL_TYPE, type SqlType, VARCHAR } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { encodeText } from '../../../core/vector/utf8.js';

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

/** A function of the bytes of one text or binary value. */
export function onBytes(returns: SqlType, convert: (bytes: Uint8Array) => Value, cost = 200): Resolve {
  return overloads(
    overload([VARCHAR], returns, (text: string) => convert(encodeText(text)), { cost }),
    overload([BINARY], returns, convert, { cost }),
  );
}
