import { resolveHiveCast } from '../../extensions/hive/casts.js';
import { resolveCast } from '../functions/cast.js';
import type { Argument, CallContext, Definition, ScalarOverload, Signature } from '../functions/definition.js';
import { LENIENT_COPY } from '../functions/operators/logic.js';
import { BUILT_INS } from '../functions/registry.js';
import type { SqlType } from '../types/sql-type.js';

/** An overload is code, which cannot be sent to another thread. This is the plain data from which it can be made again. */
export type Recipe =
  | { readonly kind: 'cast'; readonly from: SqlType; readonly to: SqlType; readonly style: 'standard' | 'hive' }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Argument[]; readonly now: number };

const CASTS = { standard: resolveCast, hive: resolveHiveCast };

const recipes = new WeakMap<Signature, Recipe>();

function builtInNamed(name: string): Definition<Signature> | undefined {
  if (name === LENIENT_COPY.name) return LENIENT_COPY;
  return BUILT_INS.find('scalar', name) ?? BUILT_INS.find('aggregate', name) ?? BUILT_INS.find('window', name);
}

export function castOverload(
  from: SqlType,
  to: SqlType,
  style: 'standard' | 'hive' = 'standard',
): ScalarOverload | undefined {
  const overload = CASTS[style](from, to);
  if (overload) recipes.set(overload, { kind: 'cast', from, to, style });
  return overload;
}

export function resolveCall<Overload extends Signature>(
  definition: Definition<Overload>,
  args: readonly Argument[],
  { now }: CallContext = { now: 0 },
): Overload | undefined {
  const { name } = definition;
  const overload = definition.resolve(args, { now });
  if (overload && builtInNamed(name) === definition) recipes.set(overload, { kind: 'call', name, args, now });
  return overload;
}

/** There is none for a user's function, which lives on the calling thread. */
export function recipeOf(overload: Signature): Recipe | undefined {
  return recipes.get(overload);
}

export function overloadFrom(recipe: Recipe): Signature {
  const overload =
    recipe.kind === 'cast'
      ? CASTS[recipe.style](recipe.from, recipe.to)
      : builtInNamed(recipe.name)?.resolve(recipe.args, recipe);
  return overload as Signature;
}
