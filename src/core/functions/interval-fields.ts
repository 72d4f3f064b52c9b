import { MAX_INT32, MAX_SAFE } from '../types/exact.js';
import { INTERVAL } from '../types/sql-type.js';
import type { Interval, Value } from '../types/value.js';
import { type Batch, batchOf } from '../vector/batch.js';
import { boundOf, constantVector, type FlatVector, fieldTypesOf, structVector, type Vector } from '../vector/vector.js';
import type { ScalarOverload } from './definition.js';
import { isPlainNumber, measuredBounds, ScalarKernel } from './scalar-kernel.js';

// Logic that sees an interval as three arguments, its months, days and microseconds, runs as a loop over plain numbers.

const FIELD_TYPES = fieldTypesOf(INTERVAL);
const FIELD_LIMITS = [MAX_INT32, MAX_INT32, MAX_SAFE];

function fieldsOf(interval: Value): Value[] {
  const { months, days, micros } = interval as Interval;
  return [months, days, micros];
}

/** The first `count` arguments, with each interval's fields in its place. */
function spread({ columns, size, rows }: Batch, count: number): Batch {
  const fields = columns.slice(0, count).flatMap((column): readonly Vector[] => {
    if (column.kind === 'struct') return column.fields;
    if (column.kind !== 'constant' || column.type.id !== 'INTERVAL') return [column];
    return fieldsOf(column.value).map((field, index) => constantVector(FIELD_TYPES[index], field));
  });
  return batchOf(fields, size, rows);
}

/** An overload from one whose `scalar`, `numeric` and `bound` take the fields of each interval in `args`. */
export function ofIntervalFields(name: string, inner: ScalarOverload): ScalarOverload {
  const { args, returns, canFail, cost } = inner;
  const valuesOf = (value: Value, index: number) => (args[index].id === 'INTERVAL' ? fieldsOf(value) : [value]);
  return {
    args,
    returns,
    canFail,
    cost,
    scalar: (...values: Value[]) => inner.scalar(...(values.flatMap(valuesOf) as never[])),
    kernel: (memory) => {
      const kernel = new ScalarKernel(name, inner, memory);
      return { evaluate: (batch, failures) => kernel.evaluate(spread(batch, args.length), failures) };
    },
  };
}

/** One field of a result, from plain numbers and the fields of intervals. */
export interface FieldLogic {
  readonly numeric: (...args: number[]) => number;
  readonly bound: (...bounds: number[]) => number;
}

export const ZERO_FIELD: FieldLogic = { numeric: () => 0, bound: () => 0 };

/** Adds a kernel that fills the months, days and microseconds of the result, while the bounds show that they fit. */
export function toIntervalFields(
  name: string,
  overload: ScalarOverload,
  fields: readonly FieldLogic[],
): ScalarOverload {
  const fit = (bounds: number[]) => fields.every(({ bound }, index) => bound(...bounds) <= FIELD_LIMITS[index]);
  return {
    ...overload,
    kernel: (memory) => {
      const kernels = fields.map(
        (field, index) =>
          new ScalarKernel(name, { ...field, args: [], returns: FIELD_TYPES[index], scalar: field.numeric }, memory),
      );
      return {
        evaluate(batch, failures) {
          const args = spread(batch, overload.args.length);
          if (!args.columns.every(isPlainNumber)) return undefined;
          if (!fit(args.columns.map(boundOf)) && !fit(measuredBounds(args))) return undefined;
          const filled = kernels.map((kernel) => kernel.evaluate(args, failures) as FlatVector);
          return structVector(INTERVAL, filled, null);
        },
      };
    },
  };
}
