import { Failure, SkepError } from '../../../core/common/errors.js';
import { resolveCast } from '../../../core/functions/cast.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { commonType } from '../../../core/types/coercion.js';
import { formatValue } from '../../../core/types/format.js';
import {
  arrayOf,
  DOUBLE,
  type Field,
  isExactNumber,
  isFloating,
  mapOf,
  type SqlType,
  sameType,
  structOf,
  VARCHAR,
} from '../../../core/types/sql-type.js';
import { compareValues, type Value } from '../../../core/types/value.js';
import { ColumnBuilder } from '../../../core/vector/builder.js';
import type { Selection } from '../../../core/vector/selection.js';
import { constantVector, type Vector, valueAt } from '../../../core/vector/vector.js';

/** Each name once, in order of first appearance, with a type that is wide enough for all its uses. */
export function mergeFields(fields: Iterable<Field>): Field[] {
  const merged = new Map<string, Field>();
  for (const field of fields) {
    const known = merged.get(field.name.toLowerCase());
    merged.set(field.name.toLowerCase(), known ? { ...known, type: widerType(known.type, field.type) } : field);
  }
  return [...merged.values()];
}

/** The type of a column that two files have. Text holds what nothing else does. */
function widerType(left: SqlType, right: SqlType): SqlType {
  if (sameType(left, right)) return left;
  if (left.id === 'STRUCT' && right.id === 'STRUCT') return structOf(mergeFields([...left.fields, ...right.fields]));
  if (left.id === 'ARRAY' && right.id === 'ARRAY') return arrayOf(widerType(left.element, right.element));
  if (left.id === 'MAP' && right.id === 'MAP') {
    return mapOf(widerType(left.key, right.key), widerType(left.value, right.value));
  }
  const common = commonType(left, right) ?? VARCHAR;
  return common.id === 'FLOAT' && (isExactNumber(left) || isExactNumber(right)) ? DOUBLE : common;
}

interface Widening {
  /** The column and its file, for messages. */
  readonly place: string;
  readonly memory: Allocator;
  warn(message: string): void;
}

/** Some of the `size` rows of one file's column, in the type that it has in all files. */
export function widened(
  vector: Vector,
  rows: Selection,
  size: number,
  type: SqlType,
  { place, memory, warn }: Widening,
): Vector {
  if (sameType(vector.type, type)) return vector;
  const cast = resolveCast(vector.type, type);
  let castBack = isFloating(type) && isExactNumber(vector.type) ? resolveCast(type, vector.type) : undefined;
  if (!cast) throw new SkepError('TYPE', `The type of ${place} does not fit that of the other files.`);
  if (vector.type.id === 'NULL') return constantVector(type, null);
  const builder = new ColumnBuilder(type, memory);
  for (let row = 0, next = 0; row < size; row++) {
    const isLive = rows[next] === row;
    if (isLive) next++;
    const value = isLive ? valueAt(vector, row) : null;
    const wide: Value | Failure = value === null ? null : cast.scalar(value as never);
    if (wide instanceof Failure) throw new SkepError(wide.code, `In ${place}: ${wide.message}`);
    builder.appendValue(wide);
    if (!castBack || wide === null) continue;
    const back = castBack.scalar(wide as never);
    if (back instanceof Failure || compareValues(back, value) !== 0) {
      warn(`${formatValue(value, vector.type)} in ${place} loses digits, because other files make the column DOUBLE.`);
      castBack = undefined;
    }
  }
  return builder.finish();
}
