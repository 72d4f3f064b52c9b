import { isFloating } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { NO_OUTPUT, rowLoop } from './loops.js';
import { allRows, nonNullRows, type Selection } from './selection.js';
import type { IntegralVector, NumericArray, NumericVector, Vector } from './vector.js';
import { wideRange } from './wide.js';

/** A whole number past 2^53 counts as its nearest double, which keeps the order. With no values, `min` is Infinity and `max` is -Infinity. */
export interface NumberRange {
  readonly min: number;
  readonly max: number;
}

const widenRange = rowLoop('none', ['slot', 'whole'], (value: number, range: Float64Array) => {
  if (value < range[0]) range[0] = value;
  if (value > range[1]) range[1] = value;
});

/** The range of the given rows, none of which may be NULL or NaN. */
export function rangeOf(values: NumericArray, rows: Selection): NumberRange {
  const range = Float64Array.of(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY);
  widenRange(rows, NO_OUTPUT, values, range);
  return { min: range[0], max: range[1] };
}

/** The same for numbers in any lane. */
export function rangeOfVector(vector: IntegralVector, rows: Selection): NumberRange {
  if (vector.kind === 'numeric') return rangeOf(vector.values, rows);
  return rows.length === 0 ? rangeOf(vector.words, rows) : wideRange(vector, rows);
}

export function magnitude({ min, max }: NumberRange): number {
  return Math.max(0, -min, max);
}

/** Limits in byte order that may have been cut short: no text is below `min`, and any above `max` starts with it. */
export interface TextRange {
  readonly min: Uint8Array;
  readonly max: Uint8Array;
}

/** What is known of one column of a chunk without reading it. */
export interface ZoneMap {
  readonly nullCount: number;
  /** Of the values that are not NULL. Absent for text, nested values and intervals, and where there is a NaN. */
  readonly range?: NumberRange;
  readonly textRange?: TextRange;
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
    const isNumber = typeof value === 'bigint' || (typeof value === 'number' && !Number.isNaN(value));
    const range = isNumber ? { min: Number(value), max: Number(value) } : undefined;
    return { nullCount: value === null ? size : 0, range, constant: value };
  }
  let summary = summaries.get(vector);
  if (!summary) {
    const rows = vector.nulls ? nonNullRows(vector.nulls, allRows(size), new Int32Array(size)) : allRows(size);
    const isOrdered = vector.kind === 'wide' || (vector.kind === 'numeric' && !hasNaN(vector, size));
    const range = isOrdered ? rangeOfVector(vector, rows) : undefined;
    summary = { nullCount: size - rows.length, range };
    summaries.set(vector, summary);
  }
  return summary;
}
