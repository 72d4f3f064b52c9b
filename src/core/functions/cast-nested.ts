import { Failure } from '../common/errors.js';
import { matchFields, widensTo } from '../types/coercion.js';
import { boundOfType } from '../types/exact.js';
import { formatValue } from '../types/format.js';
import {
  isInteger,
  isIntegral,
  type MapType,
  type SqlType,
  type StructType,
  sameType,
  typeName,
} from '../types/sql-type.js';
import { type Value, valueKey } from '../types/value.js';
import { elementTypeOf } from '../vector/vector.js';
import { listCastKernel, structCastKernel } from './cast-nested-kernels.js';
import type { Conversion } from './cast-number.js';
import type { ScalarOverload } from './definition.js';

/** How the parts of an array, a map or a struct are cast. */
export interface NestedCastRules {
  readonly resolve: (from: SqlType, to: SqlType) => ScalarOverload | undefined;
  /** What a map gives if the cast makes two of its keys equal. */
  readonly duplicateKeys: 'fail' | 'null';
}

/** Whether the cast fails for some value of its type, by overflow or otherwise. */
function mayFail({ args, returns, canFail, bound }: ScalarOverload): boolean {
  return canFail === true || (bound !== undefined && bound(boundOfType(args[0])) > boundOfType(returns));
}

/** Casts each value with the cast that `castAt` gives for its place, and stops at the first failure. */
function castEach(values: readonly Value[], castAt: (index: number) => ScalarOverload): Value[] | Failure {
  const results: Value[] = [];
  for (const [index, value] of values.entries()) {
    const result = value === null ? null : castAt(index).scalar(value as never);
    if (result instanceof Failure) return result;
    results.push(result);
  }
  return results;
}

/** A field that the source lacks is NULL. */
function structConversion(from: StructType, to: StructType, rules: NestedCastRules): Conversion | undefined {
  const sources = matchFields(to.fields, from.fields);
  if (!sources) return undefined;
  const casts = to.fields.map(({ type }, index) => rules.resolve(from.fields[sources[index]]?.type ?? type, type));
  if (sources.every((source) => source < 0) || !casts.every((cast) => cast !== undefined)) return undefined;
  const scalar = (values: readonly Value[]) =>
    castEach(
      sources.map((source) => values[source] ?? null),
      (index) => casts[index],
    );
  return { scalar, canFail: casts.some(mayFail), kernel: (memory) => structCastKernel(to, sources, casts, memory) };
}

function mapConversion(from: MapType, to: MapType, rules: NestedCastRules): Conversion | undefined {
  const keyCast = rules.resolve(from.key, to.key);
  const valueCast = rules.resolve(from.value, to.value);
  if (!keyCast || !valueCast) return undefined;
  const keepsKeysApart =
    sameType(from.key, to.key) || to.key.id === 'VARCHAR' || (isIntegral(to.key) && widensTo(from.key, to.key));
  const keysMayClash = !keepsKeysApart && rules.duplicateKeys === 'fail';
  const scalar = (entries: readonly Value[][]) => {
    const results = new Map<string, Value[]>();
    for (const entry of entries) {
      const pair = castEach(entry, (index) => (index === 0 ? keyCast : valueCast));
      if (pair instanceof Failure) return pair;
      if (pair[0] !== null) results.set(valueKey(pair[0]), pair);
    }
    if (results.size === entries.length) return [...results.values()];
    const message = `Cannot convert ${formatValue(entries, from)} to ${typeName(to)}: two keys would be equal.`;
    return keysMayClash ? new Failure('CONVERSION', message) : null;
  };
  // Only where no key can turn NULL or equal to another is a map cast as the list of its entries.
  const keepsKeys = sameType(from.key, to.key) || (isInteger(to.key) && widensTo(from.key, to.key));
  const entryCast = keepsKeys ? rules.resolve(elementTypeOf(from), elementTypeOf(to)) : undefined;
  return {
    scalar,
    canFail: keysMayClash || mayFail(keyCast) || mayFail(valueCast),
    kernel: entryCast && ((memory) => listCastKernel(to, entryCast, memory)),
  };
}

/** The cast between two arrays, two maps or two structs, if their parts have one. */
export function nestedConversion(from: SqlType, to: SqlType, rules: NestedCastRules): Conversion | undefined {
  if (from.id === 'STRUCT' && to.id === 'STRUCT') return structConversion(from, to, rules);
  if (from.id === 'MAP' && to.id === 'MAP') return mapConversion(from, to, rules);
  if (from.id !== 'ARRAY' || to.id !== 'ARRAY') return undefined;
  const element = rules.resolve(from.element, to.element);
  if (!element) return undefined;
  return {
    scalar: (values: readonly Value[]) => castEach(values, () => element),
    canFail: mayFail(element),
    kernel: (memory) => listCastKernel(to, element, memory),
  };
}
