import type { Kernel } from '../../../core/functions/definition.js';
import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import { flatten } from '../../../core/vector/builder.js';
import { forEachList } from '../../../core/vector/list-writer.js';
import { isNullAt, type ListVector } from '../../../core/vector/vector.js';
import { TextJoiner } from '../common/text-joiner.js';

/** Joins each list's texts with a separator. A third argument stands in for NULLs, which are otherwise skipped. */
export function joinKernel(ofOnlyNulls: '' | null, memory: Allocator): Kernel {
  const [joiner, scratch] = [new TextJoiner(memory), new Scratch(Uint8Array, memory)];
  return {
    evaluate({ columns, rows, size }) {
      const [list, separators, nullTexts] = columns.map((column) => flatten(column, size));
      const { elements } = list as ListVector;
      const onlyNulls = scratch.take(size);
      joiner.start(size);
      forEachList(list as ListVector, rows, (start, end, row) => {
        let joined = 0;
        for (let position = start; position < end; position++) {
          const isNull = isNullAt(elements, position);
          if (isNull && !nullTexts) continue;
          if (joined++ > 0) joiner.add(separators, row);
          if (isNull) joiner.add(nullTexts, row);
          else joiner.add(elements, position);
        }
        onlyNulls[row] = +(joined === 0 && end > start);
        joiner.endRow(row);
      });
      return joiner.finish(ofOnlyNulls === null && elements.nulls ? onlyNulls : null);
    },
  };
}
