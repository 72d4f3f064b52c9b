import { isFloating } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { perShape } from './codegen.js';
import { allRows, isDense, nonNullRows, type Selection } from './selection.js';
import type { NumericArray, NumericVector, Vector } from './vector.js';

/** With no values, `min` is Infinity and `max` is -Infinity. */
export interface NumberRange {
  readonly min: number;
  readonly max: number;
}

const rangeLoop = perShape((values: NumericArray, rows: Selection): NumberRange => {
  let min = values[rows[0]];
  let max = min;
  for (let k = 1; k < rows.length; k++) {
    const value = values[rows[k]];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { min, max };
});

const denseRangeLoop = perShape((values: NumericArray, count: number): NumberRange => {
  let min = values[0];
  let max = min;
  // Four values to a turn, as V8 checks the array on each. The last turn overlaps the one before it.
  for (let turn = 0; turn < count; turn += 4) {
    const i = Math.min(turn, count - 4);
    const a = values[i];
    const b = values[i + 1];
    const c = values[i + 2];
    const d = values[i + 3];
    if (a < min || b < min || c < min || d < min) min = Math.min(a, b, c, d);
    if (a > max || b > max || c > max || d > max) max = Math.max(a, b, c, d);
  }
  return { min, max };
});

/** The range of the given rows, none of which may be NULL or NaN. */
export function rangeOf(values: NumericArray, rows: Selection): NumberRange {
  if (rows.length === 0) return { min: Number.POSITIVE_INFINITY, max: Number.NEGATIVE_INFINITY };
  return rows.length >= 4 && isDense(rows)
    ? denseRangeLoop(values)(values, rows.length)
    : rangeLoop(values)(values, rows);
}

export function magnitude({ min, max }: NumberRange): number {
  return Math.max(0, -min, max);
}

/** What is known of one column of a chunk without reading it. */
export interface ZoneMap {
  readonly nullCount: number;
  /** Of the values that are not NULL. Absent for text, for the boxed lane, and where there is a NaN. */
  readonly range?: NumberRange;
  /** The value of every row, as for a `key=value` folder. */
  readonly constant?: Value;
}

function hasNaN({ values, type }: NumericVector, size: number): boolean {
  return isFloating(type) && values.subarray(0, size).includes(Number.NaN);
}

const summaries = new WeakMap<Vector, ZoneMap>();

/** Notes the summary of a copy, so that it is not worked out again. */
export function withZoneMap<Copy extends Vector>(copy: Copy, summary: ZoneMap): Copy {
  summaries.set(copy, summary);
  return copy;
}

/** The summary of a chunk's column, worked out once. */
export function zoneMapOf(vector: Vector, size: number): ZoneMap {
  if (vector.kind === 'constant') {
    const { value } = vector;
    const range = typeof value === 'number' && !Number.isNaN(value) ? { min: value, max: value } : undefined;
    return { nullCount: value === null ? size : 0, range, constant: value };
  }
  let summary = summaries.get(vector);
  if (!summary) {
    const rows = vector.nulls ? nonNullRows(vector.nulls, allRows(size), new Int32Array(size)) : allRows(size);
    const range = vector.kind === 'numeric' && !hasNaN(vector, size) ? rangeOf(vector.values, rows) : undefined;
    summary = { nullCount: size - rows.length, range };
    summaries.set(vector, summary);
  }
  return summary;
}
