import type { ScalarFunction } from './definition.js';
import { hiveVariant } from './signatures.js';

/** A function whose name is the first word of its usage. */
export function define(
  usage: string,
  description: string,
  example: ScalarFunction['example'],
  resolve: ScalarFunction['resolve'],
  ...aliases: string[]
): ScalarFunction {
  return { name: usage.slice(0, usage.indexOf('(')), aliases, usage, description, example, resolve };
}

/** What a name means in the Hive dialect, where that differs from the standard function. */
export function defineForHive(...parts: Parameters<typeof define>): ScalarFunction {
  return hiveVariant(define(...parts));
}
