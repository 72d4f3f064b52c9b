import { Scratch } from '../memory/allocator.js';
import type { Batch } from './batch.js';
import { flatten } from './builder.js';
import { gatherArray } from './gather.js';
import { type DictionaryVector, type TextVector, textVector, type Vector } from './vector.js';

/** Gives a kernel each row of a text argument as a range of bytes, whatever its form, and copies no text. */
export class TextInput {
  private readonly starts = new Scratch(Int32Array);
  private readonly ends = new Scratch(Int32Array);

  read(vector: Vector, { rows, size }: Batch): TextVector {
    const flat = flatten(vector, size) as TextVector | DictionaryVector;
    if (flat.kind === 'text') return flat;
    const { codes, entries } = flat;
    const starts = gatherArray(entries.starts, codes, rows, this.starts.take(size));
    const ends = gatherArray(entries.ends, codes, rows, this.ends.take(size));
    return textVector(flat.type, entries.bytes, starts, ends, flat.nulls);
  }
}
