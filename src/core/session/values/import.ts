import { Failure, SkepError } from '../../common/errors.js';
import { fitsType, multiplyExact, toExact } from '../../types/exact.js';
import { parseValue } from '../../types/parse.js';
import { isFloating, isInteger, type MapType, type SqlType, typeName } from '../../types/sql-type.js';
import { dayOf, timeOf } from '../../types/timestamp.js';
import { type Value, valueKey } from '../../types/value.js';
import { Inference, kindOf, ownValue, tagOf } from './infer.js';

function fromNumber(value: number | bigint, type: SqlType): Value | undefined {
  if (isFloating(type)) return type.id === 'FLOAT' ? Math.fround(Number(value)) : Number(value);
  if (type.id === 'DECIMAL') return parseValue(String(value), type);
  if (!isInteger(type) || (typeof value === 'number' && !Number.isInteger(value))) return undefined;
  // Adding zero turns -0 into 0.
  const exact = typeof value === 'number' && Number.isSafeInteger(value) ? value + 0 : toExact(BigInt(value));
  return fitsType(exact, type) ? exact : undefined;
}

function fromDate(date: Date, type: SqlType): Value | undefined {
  if (Number.isNaN(date.getTime())) return null;
  const micros = multiplyExact(date.getTime(), 1000);
  if (type.id === 'DATE') return dayOf(micros);
  if (type.id === 'TIME') return timeOf(micros);
  return type.id === 'TIMESTAMP' ? micros : undefined;
}

function each(values: unknown[], convert: (value: unknown, index: number) => Value | Failure): Value[] | Failure {
  const converted = values.map(convert);
  return converted.find((value) => value instanceof Failure) ?? (converted as Value[]);
}

function fromEntries(entries: unknown[][], type: MapType): Value | Failure {
  const pairs = each(entries, (entry) =>
    each(entry as unknown[], (part, index) => fromJs(part, index === 0 ? type.key : type.value)),
  );
  if (pairs instanceof Failure) return pairs;
  const keys = (pairs as Value[][]).map(([key]) => key);
  if (!keys.includes(null) && new Set(keys.map(valueKey)).size === keys.length) return pairs;
  return new Failure('CONVERSION', 'The keys of a MAP must be distinct and not NULL.');
}

function convert(value: unknown, type: SqlType): Value | Failure | undefined {
  switch (kindOf(value)) {
    case 'boolean':
      return type.id === 'BOOLEAN' ? (value as boolean) : undefined;
    case 'number':
      return fromNumber(value as number | bigint, type);
    case 'string':
      return type.id === 'VARCHAR' ? (value as string) : parseValue(value as string, type);
    case 'Date':
      return fromDate(value as Date, type);
    case 'bytes':
      return type.id === 'BINARY' ? new Uint8Array(value as ArrayBuffer).slice() : undefined;
    case 'array':
      if (type.id !== 'ARRAY') return undefined;
      return each([...(value as Iterable<unknown>)], (element) => fromJs(element, type.element));
    case 'Map':
      return type.id === 'MAP' ? fromEntries([...(value as Map<unknown, unknown>)], type) : undefined;
    case 'object':
      if (type.id === 'MAP') return fromEntries(Object.entries(value as object), type);
      if (type.id !== 'STRUCT') return undefined;
      return each(
        type.fields.map(({ name }) => ownValue(value as object, name)),
        (field, index) => fromJs(field, type.fields[index].type),
      );
    default:
      return undefined;
  }
}

/** A JavaScript value as a value of the type. A string is read as a cast would read it. */
export function fromJs(value: unknown, type: SqlType): Value | Failure {
  if (value === null || value === undefined) return null;
  const converted = convert(value, type);
  if (converted !== undefined) return converted;
  const plain = typeof value !== 'object' && typeof value !== 'function';
  const shown = plain ? `the ${typeof value} ${String(value).slice(0, 100)}` : `a value of type ${tagOf(value)}`;
  return new Failure('CONVERSION', `Cannot convert ${shown} to ${typeName(type)}.`);
}

export function required(value: Value | Failure): Value {
  if (value instanceof Failure) throw value.toError();
  return value;
}

/** A query parameter, in the narrowest type that holds it. */
export function inferValue(value: unknown): { type: SqlType; value: Value } {
  if (kindOf(value) === 'Date' && Number.isNaN((value as Date).getTime())) {
    throw new SkepError('ARGUMENT', 'A parameter is an invalid Date.');
  }
  const inference = new Inference('A parameter');
  inference.add(value);
  const type = inference.type();
  return { type, value: required(fromJs(value, type)) };
}
