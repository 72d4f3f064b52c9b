import type { Kernel } from '../../../core/functions/definition.js';
import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import { flatten } from '../../../core/vector/builder.js';
import type { FlatVector, ListVector, StructVector } from '../../../core/vector/vector.js';
import { listVector, numericVector } from '../../../core/vector/vector.js';

// Functions of lists that read no element, and copy none.

/** A NULL list is seen only by a function that has a length for it. */
export function listLengthKernel(returns: SqlType, ofNull: number, memory: Allocator): Kernel {
  const scratch = new Scratch(Int32Array, memory);
  return {
    evaluate({ columns, rows, size }) {
      const { starts, ends, nulls } = flatten(columns[0], size) as ListVector;
      const lengths = scratch.take(size);
      let bound = Math.abs(ofNull);
      for (let k = 0; k < rows.length; k++) {
        const row = rows[k];
        lengths[row] = nulls !== null && nulls[row] !== 0 ? ofNull : ends[row] - starts[row];
        bound = Math.max(bound, lengths[row]);
      }
      return numericVector(returns, lengths, null, bound);
    },
  };
}

/** `list[first:last]`. Both ends count from 1, or from the end if negative, and both are included. */
export function listSliceKernel(memory: Allocator): Kernel {
  const [startScratch, endScratch] = [new Scratch(Int32Array, memory), new Scratch(Int32Array, memory)];
  return {
    evaluate({ columns, rows, size }) {
      const [list, firsts, lasts, step] = columns.map((column) => flatten(column, size));
      if (list.kind !== 'list' || firsts.kind !== 'numeric' || lasts.kind !== 'numeric' || step) return undefined;
      const [starts, ends] = [startScratch.take(size), endScratch.take(size)];
      for (let k = 0; k < rows.length; k++) {
        const row = rows[k];
        const start = list.starts[row];
        const end = list.ends[row];
        const first = firsts.values[row];
        const last = lasts.values[row];
        starts[row] = Math.min(end, Math.max(start, first < 0 ? end + first : start + first - 1));
        ends[row] = Math.min(end, Math.max(starts[row], last < 0 ? end + last + 1 : start + last));
      }
      return listVector(list.type, starts, ends, list.elements, null);
    },
  };
}

/** A map as an array of some part of its entries. */
export function mapPartKernel(returns: SqlType, partOf: (entries: StructVector) => FlatVector): Kernel {
  return {
    evaluate({ columns, size }) {
      const { starts, ends, elements } = flatten(columns[0], size) as ListVector;
      return listVector(returns, starts, ends, partOf(elements as StructVector), null);
    },
  };
}
