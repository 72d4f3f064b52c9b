import { type Allocator, Scratch } from '../memory/allocator.js';
import { type SqlType, sameType } from '../types/sql-type.js';
import { batchOf, type Failures } from '../vector/batch.js';
import { flatten } from '../vector/builder.js';
import { ListWriter } from '../vector/list-writer.js';
import { withNulls } from '../vector/nested.js';
import { allRows, nonNullRows, type Selection } from '../vector/selection.js';
import type { FlatVector, ListVector, StructVector } from '../vector/vector.js';
import { constantVector, listVector, structVector } from '../vector/vector.js';
import type { Kernel, ScalarOverload } from './definition.js';
import { ScalarKernel } from './scalar-kernel.js';

// A part's cast runs once over the part's vector. If it fails for any value, the batch is left to the logic for one row,
// which knows whose failure that is.

type PartCast = (part: FlatVector, rows: Selection, size: number) => FlatVector | undefined;

function partCast(cast: ScalarOverload, memory: Allocator): PartCast {
  if (sameType(cast.args[0], cast.returns)) return (part) => part;
  const [special, general] = [cast.kernel?.(memory), new ScalarKernel('cast', cast, memory)];
  const [present, nulls] = [new Scratch(Int32Array, memory), new Scratch(Uint8Array, memory)];
  const allNull = constantVector(cast.returns, null);
  return (part, rows, size) => {
    const args = batchOf([part], size, nonNullRows(part.nulls, rows, present.take(rows.length)));
    if (args.rows.length === 0) return flatten(allNull, size);
    const failures: Failures = new Map();
    const result = special?.evaluate?.(args, failures) ?? general.evaluate(args, failures);
    return failures.size > 0 ? undefined : withNulls(flatten(result, size), part.nulls, rows, nulls);
  };
}

/** For an array, or for a map whose entries are cast as structs. */
export function listCastKernel(to: SqlType, elementCast: ScalarOverload, memory: Allocator): Kernel {
  const [writer, castElements] = [new ListWriter(memory), partCast(elementCast, memory)];
  return {
    evaluate({ columns, rows, size }) {
      const { starts, ends, elements } = writer.compact(flatten(columns[0], size) as ListVector, rows, size);
      const converted = castElements(elements, allRows(writer.count), writer.count);
      return converted && listVector(to, starts, ends, converted, null);
    },
  };
}

/** `sources` has the position of each field in the argument, or -1 for one that is NULL. */
export function structCastKernel(
  to: SqlType,
  sources: readonly number[],
  casts: readonly ScalarOverload[],
  memory: Allocator,
): Kernel {
  const fieldCasts = casts.map((cast) => partCast(cast, memory));
  const missing = casts.map((cast) => constantVector(cast.returns, null));
  return {
    evaluate({ columns, rows, size }) {
      const { fields } = flatten(columns[0], size) as StructVector;
      const converted = sources.map((source, index) =>
        source < 0 ? flatten(missing[index], size) : fieldCasts[index](fields[source], rows, size),
      );
      return converted.every((field) => field !== undefined) ? structVector(to, converted, null) : undefined;
    },
  };
}
