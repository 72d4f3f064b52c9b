import type { Kernel } from '../../../core/functions/definition.js';
import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import { VARCHAR } from '../../../core/types/sql-type.js';
import { flatten } from '../../../core/vector/builder.js';
import { forEachList } from '../../../core/vector/list-writer.js';
import { TextOutput } from '../../../core/vector/text-output.js';
import { isNullAt, type ListVector } from '../../../core/vector/vector.js';
import { textAdder } from '../common/text-adder.js';

/** Joins each list's texts with a separator. A third argument stands in for NULLs, which are otherwise skipped. */
export function joinKernel(ofOnlyNulls: '' | null, memory: Allocator): Kernel {
  const [output, scratch] = [new TextOutput(memory), new Scratch(Uint8Array, memory)];
  return {
    evaluate({ columns, rows, size }) {
      const [list, ...options] = columns.map((column) => flatten(column, size));
      const { elements } = list as ListVector;
      const [addElement, addSeparator, addNull] = [elements, ...options].map((texts) => textAdder(texts, output));
      const onlyNulls = scratch.take(size);
      output.start(size);
      forEachList(list as ListVector, rows, (start, end, row) => {
        let joined = 0;
        for (let position = start; position < end; position++) {
          const isNull = isNullAt(elements, position);
          if (isNull && !addNull) continue;
          if (joined++ > 0) addSeparator(row);
          if (isNull) addNull(row);
          else addElement(position);
        }
        onlyNulls[row] = +(joined === 0 && end > start);
        output.endRow(row);
      });
      return output.finish(VARCHAR, ofOnlyNulls === null && elements.nulls ? onlyNulls : null);
    },
  };
}
