import { cached, countBelow } from '../../common/collections.js';
import type { ExprNodeDesc } from '../../plan/expr.js';
import { confinementOf, constantTest } from '../../plan/intervals.js';
import type { Value } from '../../types/value.js';
import { type DictionaryVector, type NumericVector, type Vector, valueAt } from '../../vector/vector.js';

// Summaries of a column's sample. They answer for a comparison with constants in less time than an evaluator takes to make.

const sortedValues = new WeakMap<NumericVector, Float64Array>();
const frequencies = new WeakMap<DictionaryVector, Map<Value, number>>();

/** NaN sorts last, as it does in SQL. */
function sortValues({ values, nulls }: NumericVector, size: number): Float64Array {
  const all = new Float64Array(values.subarray(0, size));
  return (nulls ? all.filter((_, row) => nulls[row] === 0) : all).sort();
}

function countValues(sample: DictionaryVector, size: number): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (let row = 0; row < size; row++) {
    const value = valueAt(sample, row);
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

/** On how many rows of the sample of its one column a term is TRUE, if a summary can tell. */
export function countBySummary(term: ExprNodeDesc, sample: Vector, size: number): number | undefined {
  if (sample.kind === 'numeric') {
    const range = confinementOf(term);
    if (!range?.exact || range.subject.kind !== 'column') return undefined;
    const sorted = cached(sortedValues, sample, () => sortValues(sample, size));
    const end = range.max === Number.POSITIVE_INFINITY ? sorted.length : countBelow(sorted, range.max, true);
    return Math.max(0, end - countBelow(sorted, range.min, false));
  }
  if (sample.kind !== 'dictionary' || sample.type.id !== 'VARCHAR') return undefined;
  const test = constantTest(term);
  if (test?.subject.kind !== 'column' || !['=', '<>', 'in'].includes(test.operator)) return undefined;
  const counts = cached(frequencies, sample, () => countValues(sample, size));
  let equal = 0;
  for (const value of test.operator === 'in' ? new Set(test.value as Value[]) : [test.value])
    equal += counts.get(value) ?? 0;
  return test.operator === '<>' ? size - (counts.get(null) ?? 0) - equal : equal;
}
