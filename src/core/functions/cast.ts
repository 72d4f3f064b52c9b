import { Failure } from '../common/errors.js';
import { widensTo } from '../types/coercion.js';
import {
  boundOfType,
  type Exact,
  exactToDouble,
  fitsType,
  multiplyExact,
  powerOfTen,
  toExact,
} from '../types/exact.js';
import { formatValue } from '../types/format.js';
import { parseValue } from '../types/parse.js';
import { parseExact } from '../types/parse-number.js';
import { DOWN, divideExact } from '../types/rounding.js';
import {
  DATE,
  decimalOf,
  isExactNumber,
  isInteger,
  isIntegral,
  isNumber,
  MAX_PRECISION,
  type MapType,
  type SqlType,
  type StructType,
  sameType,
  scaleOf,
  typeName,
} from '../types/sql-type.js';
import { dayOf, MICROS_PER_SECOND, timeOf, timestampOf } from '../types/timestamp.js';
import { MICROS_PER_DAY, type Value, valueKey } from '../types/value.js';
import { decodeText, encodeText } from '../vector/utf8.js';
import { type Conversion, numberConversion, relabelling, wrapped } from './cast-number.js';
import type { ScalarOverload } from './definition.js';
import { overflow } from './overflow.js';

/** Hive's casts truncate fractions, and give NULL where the standard ones fail. */
export type CastStyle = 'standard' | 'hive';

const TEXT_COST = 30;
const MAX_QUOTED_LENGTH = 100;

/** The failure for a text that is no value of the type. */
function unreadable(text: string, type: SqlType): Failure {
  const shown = `'${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text}'`;
  if (isExactNumber(type) && parseExact(text, scaleOf(type)) !== undefined) return overflow(shown, type);
  return new Failure('CONVERSION', `Cannot convert ${shown} to ${typeName(type)}.`);
}

function parseAsHive(text: string, type: SqlType): Value | undefined {
  if (type.id === 'BOOLEAN') return !/^(false|off|no|0|)$/i.test(text);
  if (type.id === 'BINARY') return encodeText(text);
  if (isNumber(type) && /[_xb]/i.test(text)) return undefined;
  if (!isInteger(type)) return parseValue(text, type);
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.\d*)?$/.exec(text.trim());
  return match ? parseValue(`${match[1]}0${match[2]}`, type) : undefined;
}

function fromText(to: SqlType, hive: boolean): Conversion {
  if (hive) return { scalar: (text: string) => parseAsHive(text, to) ?? null, cost: TEXT_COST };
  return { scalar: (text: string) => parseValue(text, to) ?? unreadable(text, to), canFail: true, cost: TEXT_COST };
}

function toText(from: SqlType, hive: boolean): Conversion {
  if (hive && from.id === 'BINARY') return { scalar: (bytes: Uint8Array) => decodeText(bytes, 0, bytes.length) };
  return { scalar: (value: Value) => formatValue(value, from), cost: TEXT_COST };
}

function booleanToNumber(to: SqlType, hive: boolean): Conversion {
  const one = toExact(powerOfTen(scaleOf(to)));
  if (fitsType(one, to)) return { scalar: (value: boolean) => (value ? one : 0) };
  const failure = hive ? null : overflow('true', to);
  return { scalar: (value: boolean) => (value ? failure : 0), canFail: !hive };
}

function dateToTimestamp(to: SqlType, hive: boolean): Conversion {
  const scalar = (days: number) => {
    const timestamp = timestampOf(days, 0);
    if (fitsType(timestamp, to)) return timestamp;
    return hive ? null : overflow(formatValue(days, DATE), to);
  };
  if (hive) return { scalar };
  return { scalar, numeric: (days: number) => days * MICROS_PER_DAY, bound: (days) => days * MICROS_PER_DAY };
}

/** Hive reads a timestamp as seconds since 1970. */
function timestampToNumber(to: SqlType): Conversion {
  if (to.id === 'DOUBLE') return { scalar: (micros: Exact) => exactToDouble(micros, 6) };
  if (!isInteger(to)) return { scalar: numberConversion(decimalOf(19, 6), to, true).scalar };
  return { scalar: (micros: Exact) => wrapped(divideExact(micros, MICROS_PER_SECOND, DOWN), to) };
}

/** Hive reads an integer as milliseconds since 1970, and any other number as seconds. */
function numberToTimestamp(from: SqlType, to: SqlType): Conversion {
  const toMicros = isInteger(from)
    ? (millis: Exact) => multiplyExact(millis, 1000)
    : numberConversion(from, decimalOf(MAX_PRECISION, 6), true).scalar;
  const scalar = (value: never) => {
    const micros = toMicros(value) as Exact | null;
    return micros !== null && fitsType(micros, to) ? micros : null;
  };
  return { scalar };
}

function fromTimestamp(to: SqlType, hive: boolean): Conversion | undefined {
  if (to.id === 'TIME') return { scalar: timeOf, numeric: timeOf };
  if (to.id !== 'DATE') return hive && isNumber(to) ? timestampToNumber(to) : undefined;
  return { scalar: dayOf, numeric: dayOf };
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

/** Fields go by name where both sides have names, with NULL for one that is missing; otherwise by position. */
function structConversion(from: StructType, to: StructType, style: CastStyle): Conversion | undefined {
  const byName = [...from.fields, ...to.fields].every((field) => field.name !== '');
  if (!byName && from.fields.length !== to.fields.length) return undefined;
  const names = from.fields.map((field) => field.name.toLowerCase());
  const sources = to.fields.map((field, index) => (byName ? names.indexOf(field.name.toLowerCase()) : index));
  const casts = to.fields.map(({ type }, index) => resolveCast(from.fields[sources[index]]?.type ?? type, type, style));
  if (sources.every((source) => source < 0) || !casts.every((cast) => cast !== undefined)) return undefined;
  const scalar = (values: readonly Value[]) =>
    castEach(
      sources.map((source) => values[source] ?? null),
      (index) => casts[index],
    );
  return { scalar, canFail: casts.some(mayFail) };
}

function mapConversion(from: MapType, to: MapType, style: CastStyle): Conversion | undefined {
  const keyCast = resolveCast(from.key, to.key, style);
  const valueCast = resolveCast(from.value, to.value, style);
  if (!keyCast || !valueCast) return undefined;
  const keepsKeysApart =
    sameType(from.key, to.key) || to.key.id === 'VARCHAR' || (isIntegral(to.key) && widensTo(from.key, to.key));
  const keysMayClash = !keepsKeysApart && style !== 'hive';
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
  return { scalar, canFail: keysMayClash || mayFail(keyCast) || mayFail(valueCast) };
}

function conversionFor(from: SqlType, to: SqlType, style: CastStyle): Conversion | undefined {
  const hive = style === 'hive';
  if (sameType(from, to)) return relabelling(to);
  if (from.id === 'NULL') return { scalar: () => null };
  if (to.id === 'NULL') return undefined;
  if (to.id === 'VARCHAR') return toText(from, hive);
  if (from.id === 'VARCHAR') return fromText(to, hive);
  if (isNumber(from) && isNumber(to)) return numberConversion(from, to, hive);
  if (isNumber(from) && to.id === 'BOOLEAN') return { scalar: (value: Exact) => value !== 0 };
  if (from.id === 'BOOLEAN' && isNumber(to)) return booleanToNumber(to, hive);
  if (from.id === 'DATE' && to.id === 'TIMESTAMP') return dateToTimestamp(to, hive);
  if (hive && isNumber(from) && to.id === 'TIMESTAMP') return numberToTimestamp(from, to);
  if (from.id === 'TIMESTAMP') return fromTimestamp(to, hive);
  if (from.id === 'STRUCT' && to.id === 'STRUCT') return structConversion(from, to, style);
  if (from.id === 'MAP' && to.id === 'MAP') return mapConversion(from, to, style);
  if (from.id !== 'ARRAY' || to.id !== 'ARRAY') return undefined;
  const element = resolveCast(from.element, to.element, style);
  return (
    element && { scalar: (values: readonly Value[]) => castEach(values, () => element), canFail: mayFail(element) }
  );
}

/** The function that converts one type to another, if there is one. */
export function resolveCast(from: SqlType, to: SqlType, style: CastStyle = 'standard'): ScalarOverload | undefined {
  const conversion = conversionFor(from, to, style);
  return conversion && { args: [from], returns: to, ...conversion };
}
