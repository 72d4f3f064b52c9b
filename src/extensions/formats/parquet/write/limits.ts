import { isFloating } from '../../../../core/types/sql-type.js';
import { asText } from '../../../../core/vector/gather.js';
import { allRows } from '../../../../core/vector/selection.js';
import { compareBytes } from '../../../../core/vector/utf8.js';
import { type FlatVector, valueAt } from '../../../../core/vector/vector.js';
import { compareWords } from '../../../../core/vector/words.js';
import { rangeOf } from '../../../../core/vector/zone-map.js';

type Limit = bigint | number | boolean | Uint8Array;

function extremeRows(count: number, compare: (row: number, other: number) => number): [least: number, most: number] {
  let [least, most] = [0, 0];
  for (let row = 1; row < count; row++) {
    if (compare(row, least) < 0) least = row;
    else if (compare(row, most) > 0) most = row;
  }
  return [least, most];
}

/** The smallest and the largest of some values as hyparquet takes them, or nothing if they have no order in Parquet. */
export function limitsOf(vector: FlatVector, count: number): Limit[] {
  const { type } = vector;
  if (count === 0) return [];
  if (vector.kind === 'text' || vector.kind === 'dictionary') {
    const { bytes, starts, ends } = asText(vector, allRows(count));
    const rows = extremeRows(count, (i, j) => compareBytes(bytes, starts[i], ends[i], bytes, starts[j], ends[j]));
    return rows.map((row) => bytes.slice(starts[row], ends[row]));
  }
  if (vector.kind === 'wide') {
    const { words, width } = vector;
    const rows = extremeRows(count, (i, j) => compareWords(words, i * width, words, j * width, width));
    return rows.map((row) => BigInt(valueAt(vector, row) as number | bigint));
  }
  // Readers disagree on whether a range covers NaN.
  if (vector.kind !== 'numeric' || vector.values.subarray(0, count).includes(Number.NaN)) return [];
  const { min, max } = rangeOf(vector.values, allRows(count));
  if (isFloating(type)) return [min || -0, max || 0];
  if (type.id === 'BOOLEAN') return [min !== 0, max !== 0];
  return type.id === 'DECIMAL' ? [BigInt(min), BigInt(max)] : [min, max];
}
