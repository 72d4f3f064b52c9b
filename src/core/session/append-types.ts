import type { TableColumn } from '../catalog/table.js';
import { Failure, SkepError } from '../common/errors.js';
import { resolveCast } from '../functions/cast.js';
import { commonType, matchFields, withTextAs } from '../types/coercion.js';
import { type Exact, powerOfTen } from '../types/exact.js';
import { formatValue } from '../types/format.js';
import { parseValue } from '../types/parse.js';
import { parseExact } from '../types/parse-number.js';
import {
  DOUBLE,
  isExactNumber,
  MAX_PRECISION,
  type SqlType,
  sameType,
  scaleOf,
  TIMESTAMP,
  typeName,
} from '../types/sql-type.js';
import { timeOf } from '../types/timestamp.js';
import { compareValues, type Value } from '../types/value.js';
import type { Chunk } from '../vector/batch.js';
import { type Vector, valueAt } from '../vector/vector.js';

// Appending never rounds, so a column's type is chosen by looking at the values, old and new.

/** One column of some chunks. */
export interface ColumnValues {
  readonly type: SqlType;
  readonly chunks: Iterable<Chunk>;
  readonly position: number;
}

function partsOf(type: SqlType): readonly SqlType[] {
  if (type.id === 'STRUCT') return type.fields.map((field) => field.type);
  if (type.id === 'MAP') return [type.key, type.value];
  return type.id === 'ARRAY' ? [type.element] : [];
}

/** Whether a struct anywhere in `type` has more fields in `wider`, which has the same ones first. */
function gainsFields(type: SqlType, wider: SqlType): boolean {
  const [parts, widerParts] = [partsOf(type), partsOf(wider)];
  if (parts.length > 0 && widerParts.length > parts.length) return true;
  return parts.some((part, index) => gainsFields(part, widerParts[index]));
}

function textSurvives(text: string, to: SqlType): boolean {
  const value = parseValue(text, to);
  if (value === undefined) return false;
  if (to.id === 'DATE') return timeOf((parseValue(text, TIMESTAMP) ?? 0) as Exact) === 0;
  if (to.id === 'TIME' || to.id === 'TIMESTAMP') return !/\.\d{6}0*[1-9]/.test(text);
  if (!isExactNumber(to)) return true;
  const extraDigits = MAX_PRECISION / 2;
  const finer = parseExact(text, scaleOf(to) + extraDigits);
  return finer === undefined || BigInt(finer) === BigInt(value as Exact) * powerOfTen(extraDigits);
}

/** A test of whether a value means the same in the other type, which has the same shape. */
function survival(from: SqlType, to: SqlType): (value: Value) => boolean {
  if (sameType(from, to) || from.id === 'NULL') return () => true;
  if (to.id === 'NULL') return (value) => value === null;
  const places = from.id === 'STRUCT' && to.id === 'STRUCT' ? matchFields(from.fields, to.fields) : undefined;
  const parts = partsOf(from).map((part, index) => survival(part, partsOf(to)[places?.[index] ?? index]));
  const allParts = (values: Value) => (values as Value[]).every((value, at) => parts[at % parts.length](value));
  const [there, back] = [resolveCast(from, to), resolveCast(to, from)];
  return (value) => {
    if (value === null) return true;
    if (parts.length > 0) return from.id === 'MAP' ? (value as Value[]).every(allParts) : allParts(value);
    if (from.id === 'VARCHAR') return textSurvives(value as string, to);
    const converted = there?.scalar(value as never) ?? null;
    const returned = converted === null || converted instanceof Failure ? null : back?.scalar(converted as never);
    return !(returned instanceof Failure) && compareValues(returned ?? null, value) === 0;
  };
}

/** A quick test for floats and lists of them, such as embeddings. It looks at every slot, so false proves nothing. */
function surelySurvives(vector: Vector, to: SqlType): boolean {
  if (vector.kind === 'list')
    return vector.type.id === 'ARRAY' && to.id === 'ARRAY' && surelySurvives(vector.elements, to.element);
  if (vector.kind !== 'numeric' || vector.type.id !== 'DOUBLE' || to.id !== 'FLOAT') return false;
  const { values } = vector;
  for (let i = 0; i < values.length; i++) if (Math.fround(values[i]) !== values[i]) return false;
  return true;
}

/** The first value that the type would change, as text. */
function firstLost({ type, chunks, position }: ColumnValues, to: SqlType): string | undefined {
  if (sameType(type, to)) return undefined;
  const survives = survival(type, to);
  for (const { columns, size } of chunks) {
    if (surelySurvives(columns[position], to)) continue;
    for (let row = 0; row < size; row++) {
      const value = valueAt(columns[position], row);
      if (!survives(value)) return formatValue(value, type).slice(0, 100);
    }
  }
  return undefined;
}

/** The column's own type if it holds the new values, or else a wider one that holds them and the old. */
export function typeAfterAppend(table: string, column: TableColumn, old: ColumnValues, added: ColumnValues): SqlType {
  const target = `${table}.${column.name}, which is ${typeName(column.type)}`;
  const common = commonType(column.type, withTextAs(added.type, column.type));
  if (!common || gainsFields(column.type, common))
    throw new SkepError('TYPE', `Cannot append ${typeName(added.type)} values to ${target}.`);
  const wider = common.id === 'FLOAT' ? DOUBLE : common;
  const lost = firstLost(added, column.type);
  if (lost === undefined && resolveCast(added.type, column.type)) return column.type;
  // Arithmetic on a DECIMAL column must stay exact, so it never becomes DOUBLE.
  const staysExact = column.type.id !== 'DECIMAL' || wider.id === 'DECIMAL';
  if (staysExact && (firstLost(added, wider) ?? firstLost(old, wider)) === undefined) return wider;
  throw new SkepError('CONVERSION', `Cannot append '${lost}' to ${target}: no type holds it and the rest exactly.`);
}
