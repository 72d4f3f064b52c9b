import type { TextOutput } from '../../../core/vector/text-output.js';
import { viewOf } from '../../../core/vector/utf8.js';
import type { FlatVector, TextVector } from '../../../core/vector/vector.js';

/** A function that adds one row of a text or dictionary vector to the output. */
export function textAdder(texts: FlatVector, output: TextOutput): (row: number) => void {
  const { bytes, starts, ends } = texts.kind === 'dictionary' ? texts.entries : (texts as TextVector);
  const codes = texts.kind === 'dictionary' ? texts.codes : null;
  const view = viewOf(bytes);
  return (row) => {
    const index = codes === null ? row : codes[row];
    output.add(view, starts[index], ends[index]);
  };
}
