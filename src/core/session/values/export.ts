import { SkepError } from '../../common/errors.js';
import { distinctNames } from '../../common/names.js';
import { type Exact, exactToDouble } from '../../types/exact.js';
import { formatValue } from '../../types/format.js';
import { parseExact } from '../../types/parse-number.js';
import { type Field, isInteger, type SqlType } from '../../types/sql-type.js';
import { dayOf, timeOf } from '../../types/timestamp.js';
import type { Value } from '../../types/value.js';
import type { Chunk } from '../../vector/batch.js';
import { valueAt } from '../../vector/vector.js';
import type { ValueOptions } from './forms.js';

const FORMS: Record<keyof ValueOptions, readonly string[]> = {
  integers: ['auto', 'number', 'bigint', 'string'],
  decimals: ['auto', 'number', 'string'],
  dates: ['date', 'number', 'string'],
};

const MILLISECONDS_PER_DAY = 86_400_000;
const MAX_DATE_MILLISECONDS = 8.64e15;
/** Any number of up to 15 digits survives a double. */
const SURVIVES_DOUBLE = 1e15;

/** Converts a value that is not NULL. */
type Converter = (value: never) => unknown;

function formOf(options: ValueOptions, name: keyof ValueOptions): string {
  const form = options[name] ?? FORMS[name][0];
  if (FORMS[name].includes(form)) return form;
  throw new SkepError('ARGUMENT', `The option ${name} must be one of ${FORMS[name].join(', ')}.`);
}

function keepsDigits(value: Exact, scale: number): boolean {
  if (typeof value === 'number' && Math.abs(value) < SURVIVES_DOUBLE) return true;
  // Past 2^53 a whole number may print alike and yet be another number.
  if (scale === 0) return typeof value === 'number';
  return parseExact(String(exactToDouble(value, scale)), scale) === value;
}

function millisecondsOf(value: Exact, type: SqlType): number {
  if (type.id === 'DATE') return Number(value) * MILLISECONDS_PER_DAY;
  return dayOf(value) * MILLISECONDS_PER_DAY + Math.floor(timeOf(value) / 1000);
}

function orNull(convert: Converter, value: Value): unknown {
  return value === null ? null : convert(value as never);
}

/** A row value's fields have no names, and it is read out as an array. */
function structConverter(fields: readonly Field[], rows: readonly Value[][], options: ValueOptions): Converter {
  const converters = fields.map(({ type }, index) =>
    converterFor(
      type,
      rows.map((row) => row[index]),
      options,
    ),
  );
  const parts = (row: Value[]) => row.map((value, index) => orNull(converters[index], value));
  if (fields.some(({ name }) => name === '')) return parts;
  return (row: Value[]) => Object.fromEntries(parts(row).map((part, index) => [fields[index].name, part]));
}

/** The one form that suits all the values. */
function converterFor(type: SqlType, values: readonly Value[], options: ValueOptions): Converter {
  const asText = (value: Value) => formatValue(value, type);
  const all = (test: (value: Exact) => boolean) => values.every((value) => value === null || test(value as Exact));
  const nested = () => values.filter((value) => value !== null) as Value[][];
  if (isInteger(type)) {
    const form = formOf(options, 'integers');
    if (form === 'string') return asText;
    return form === 'number' || (form === 'auto' && all((value) => typeof value === 'number')) ? Number : BigInt;
  }
  switch (type.id) {
    case 'DECIMAL': {
      const form = formOf(options, 'decimals');
      const numbers = form === 'number' || (form === 'auto' && all((value) => keepsDigits(value, type.scale)));
      return numbers ? (value: Exact) => exactToDouble(value, type.scale) : asText;
    }
    case 'DATE':
    case 'TIMESTAMP': {
      const form = formOf(options, 'dates');
      if (form === 'number') return (value: Exact) => millisecondsOf(value, type);
      const dates = form === 'date' && all((value) => Math.abs(millisecondsOf(value, type)) <= MAX_DATE_MILLISECONDS);
      return dates ? (value: Exact) => new Date(millisecondsOf(value, type)) : asText;
    }
    case 'TIME':
    case 'INTERVAL':
      return asText;
    case 'BINARY':
      return (bytes: Uint8Array) => new Uint8Array(bytes);
    case 'ARRAY': {
      const element = converterFor(type.element, nested().flat(), options);
      return (elements: Value[]) => elements.map((value) => orNull(element, value));
    }
    case 'MAP': {
      const fields = [type.key, type.value].map((part) => ({ name: '', type: part }));
      const pair = structConverter(fields, nested().flat() as Value[][], options);
      return (entries: never[]) => new Map(entries.map(pair) as [unknown, unknown][]);
    }
    case 'STRUCT':
      return structConverter(type.fields, nested(), options);
    default:
      return (value: Value) => value;
  }
}

/** One column of a result as JavaScript values, all in the same form. */
export function exportColumn(
  chunks: readonly Chunk[],
  column: number,
  type: SqlType,
  options: ValueOptions,
): unknown[] {
  const values: Value[] = [];
  for (const { columns, size } of chunks) {
    for (let row = 0; row < size; row++) values.push(valueAt(columns[column], row));
  }
  const convert = converterFor(type, values, options);
  return values.map((value) => orNull(convert, value));
}

/** One value in its default form. */
export function toJs(value: Value, type: SqlType): unknown {
  return orNull(converterFor(type, [value], {}), value);
}

/** A plain object for each row. A repeated name gets `_1`, `_2`… */
export function rowObjects(
  names: readonly string[],
  columns: readonly unknown[][],
  rowCount: number,
): Record<string, unknown>[] {
  const keys = distinctNames(names, (name) => name);
  // Copies of this own every key already, so that assigning to `__proto__` sets a property and not the prototype.
  const template: Record<string, unknown> = Object.fromEntries(keys.map((key) => [key, null]));
  return Array.from({ length: rowCount }, (_, index) => {
    const row = { ...template };
    for (let column = 0; column < keys.length; column++) row[keys[column]] = columns[column][index];
    return row;
  });
}
