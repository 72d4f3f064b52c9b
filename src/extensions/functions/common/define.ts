import type { ScalarFunction } from '../../../core/functions/definition.js';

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
