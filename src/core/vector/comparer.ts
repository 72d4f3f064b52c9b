import { checkInterrupt } from '../common/guard.js';
import { DAYS_PER_MONTH } from '../types/interval.js';
import { compareValues, MICROS_PER_DAY } from '../types/value.js';
import { compareBytes } from './utf8.js';
import type {
  DictionaryVector,
  FlatVector,
  IntegralVector,
  ListVector,
  NumericVector,
  StructVector,
  TextVector,
} from './vector.js';
import { valueAt } from './vector.js';
import { compareWords, resizeWords, wordsToDouble } from './words.js';

/** Negative, zero or positive as a row of one vector is less than, equal to or greater than a row of another. */
export type Comparer = (left: number, right: number) => number;

function numberComparer({ values: left }: NumericVector, { values: right }: NumericVector): Comparer {
  return (i, j) => {
    const a = left[i];
    const b = right[j];
    if (a === b) return 0;
    return a < b ? -1 : a > b ? 1 : +Number.isNaN(a) - +Number.isNaN(b);
  };
}

/** At least one is wide. A double tells a wide value from any narrow one, as it is exact up to 2^53. */
function wideComparer(left: IntegralVector, right: IntegralVector): Comparer {
  if (left.kind === 'numeric' || (right.kind === 'wide' && right.width > left.width)) {
    const reversed = wideComparer(right, left);
    return (i, j) => -reversed(j, i);
  }
  const { words, width } = left;
  if (right.kind === 'numeric') return (i, j) => wordsToDouble(words, i * width, width) - right.values[j];
  if (right.width === width) return (i, j) => compareWords(words, i * width, right.words, j * width, width);
  const widened = new Int32Array(width);
  return (i, j) => {
    resizeWords(right.words, j * right.width, right.width, widened, 0, width);
    return compareWords(words, i * width, widened, 0, width);
  };
}

function textComparer(left: TextVector | DictionaryVector, right: TextVector | DictionaryVector): Comparer {
  const [a, b] = [left, right].map((vector) => (vector.kind === 'text' ? vector : vector.entries));
  const [leftCodes, rightCodes] = [left, right].map((vector) => (vector.kind === 'text' ? null : vector.codes));
  return (leftRow, rightRow) => {
    const i = leftCodes === null ? leftRow : leftCodes[leftRow];
    const j = rightCodes === null ? rightRow : rightCodes[rightRow];
    return compareBytes(a.bytes, a.starts[i], a.ends[i], b.bytes, b.starts[j], b.ends[j]);
  };
}

function listComparer(left: ListVector, right: ListVector): Comparer {
  const compare = comparerOf(left.elements, right.elements);
  return (leftRow, rightRow) => {
    let i = left.starts[leftRow];
    let j = right.starts[rightRow];
    for (; i < left.ends[leftRow] && j < right.ends[rightRow]; i++, j++) {
      const order = compare(i, j);
      if (order !== 0) return order;
    }
    return left.ends[leftRow] - i - (right.ends[rightRow] - j);
  };
}

function structComparer(left: StructVector, right: StructVector): Comparer {
  const comparers = left.fields.map((field, index) => comparerOf(field, right.fields[index]));
  return (i, j) => {
    let order = 0;
    for (let field = 0; order === 0 && field < comparers.length; field++) order = comparers[field](i, j);
    return order;
  };
}

/** Up to here the difference of two counts of microseconds is exact. */
const MAX_NARROW_MICROS = 2 ** 52;

function intervalComparer(left: StructVector, right: StructVector): Comparer {
  const [a, b] = [left, right].map(({ fields }) => fields as NumericVector[]);
  if (Math.max(a[2].bound, b[2].bound) > MAX_NARROW_MICROS) {
    return (i, j) => compareValues(valueAt(left, i), valueAt(right, j));
  }
  return (i, j) => {
    const days = (a[0].values[i] - b[0].values[j]) * DAYS_PER_MONTH + a[1].values[i] - b[1].values[j];
    return days * MICROS_PER_DAY + (a[2].values[i] - b[2].values[j]);
  };
}

function valueComparer(left: FlatVector, right: FlatVector): Comparer {
  if (left.kind === 'list') return listComparer(left, right as ListVector);
  if (left.kind === 'struct') {
    return (left.type.id === 'INTERVAL' ? intervalComparer : structComparer)(left, right as StructVector);
  }
  if (left.kind === 'text' || left.kind === 'dictionary') return textComparer(left, right as TextVector);
  if (left.kind === 'numeric' && right.kind === 'numeric') return numberComparer(left, right);
  return wideComparer(left, right as IntegralVector);
}

/** The order of `compareValues` on two vectors of one type, for work that picks its pairs of rows as it goes. */
export function comparerOf(left: FlatVector, right: FlatVector): Comparer {
  const compare = valueComparer(left, right);
  const [leftNulls, rightNulls] = [left.nulls, right.nulls];
  if (!leftNulls && !rightNulls) return compare;
  return (i, j) => {
    const leftIsNull = leftNulls === null ? 0 : leftNulls[i];
    const rightIsNull = rightNulls === null ? 0 : rightNulls[j];
    return (leftIsNull | rightIsNull) === 0 ? compare(i, j) : leftIsNull - rightIsNull;
  };
}

const INSERTION_SORT_LENGTH = 8;
/** After a merge of so many the clock is checked. */
const LONG_MERGE = 1 << 14;

/**
 * A stable merge sort of `rows` from `from` to `to`, with a `spare` buffer at least half as long. The platform's sort
 * would copy them to the heap.
 */
export function sortWith(compare: Comparer, rows: Int32Array, from: number, to: number, spare: Int32Array): void {
  if (to - from <= INSERTION_SORT_LENGTH) {
    for (let i = from + 1; i < to; i++) {
      const row = rows[i];
      let at = i;
      for (; at > from && compare(rows[at - 1], row) > 0; at--) rows[at] = rows[at - 1];
      rows[at] = row;
    }
    return;
  }
  const half = (to - from) >> 1;
  sortWith(compare, rows, from, from + half, spare);
  sortWith(compare, rows, from + half, to, spare);
  for (let i = 0; i < half; i++) spare[i] = rows[from + i];
  for (let i = 0, j = from + half, at = from; i < half; at++) {
    rows[at] = j < to && compare(spare[i], rows[j]) > 0 ? rows[j++] : spare[i++];
  }
  if (half > LONG_MERGE) checkInterrupt();
}
