import type { Kernel } from '../../../core/functions/definition.js';
import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import type { Exact } from '../../../core/types/exact.js';
import { BIGINT } from '../../../core/types/sql-type.js';
import { narrowed } from '../../../core/vector/selection.js';
import { TextInput } from '../../../core/vector/text-input.js';
import { encodeText, sameBytes, viewOf } from '../../../core/vector/utf8.js';
import { numericVector } from '../../../core/vector/vector.js';
import {
  allocating,
  byteKernel,
  type Evaluate,
  narrowing,
  outlastsTimeout,
  rewriting,
  splitting,
} from './byte-kernel.js';
import { countCharacters } from './characters.js';
import { SHORT_PART } from './occurrences.js';
import { NOT_FOUND, Segment } from './segment.js';

/** A kernel whose second argument is a text to search for, which is not empty. */
function searchKernel(
  memory: Allocator,
  prepare: (part: Segment, length: number, option: never, own: Allocator) => Evaluate,
): Kernel {
  return byteKernel(
    allocating(memory, (own, text: string | null, option: never) => {
      if (!text) return undefined;
      const part = new Segment(encodeText(text));
      return prepare(part, part.pattern.length, option, own);
    }),
  );
}

export function positionKernel(memory: Allocator): Kernel {
  const scratch = new Scratch(Int32Array);
  return searchKernel(memory, (part, length) => ({ bytes, starts, ends }, { rows, size }) => {
    const view = viewOf(bytes);
    const positions = scratch.take(size);
    let bound = 0;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const found = part.find(bytes, view, starts[row], ends[row]);
      positions[row] = found === NOT_FOUND ? 0 : countCharacters(bytes, starts[row], found - length) + 1;
      bound = Math.max(bound, positions[row]);
    }
    return numericVector(BIGINT, positions, null, bound);
  });
}

export function replaceKernel(memory: Allocator): Kernel {
  return searchKernel(memory, (part, length, to: string, own) => {
    const encoded = encodeText(to);
    const replacement = viewOf(encoded);
    return rewriting(own, (bytes, view, start, end, output) => {
      let copied = start;
      for (let found = part.find(bytes, view, start, end); found !== NOT_FOUND; ) {
        output.add(view, copied, found - length);
        output.add(replacement, 0, encoded.length);
        copied = found;
        found = part.find(bytes, view, found, end);
      }
      output.add(view, copied, end);
    });
  });
}

export function splitKernel(memory: Allocator): Kernel {
  return searchKernel(memory, (separator, length, _, own) =>
    splitting(own, (bytes, view, start, end, parts) => {
      let partStart = start;
      for (let found = separator.find(bytes, view, start, end); found !== NOT_FOUND; ) {
        parts.add(partStart, found - length);
        partStart = found;
        found = separator.find(bytes, view, found, end);
      }
      parts.add(partStart, end);
    }),
  );
}

function countParts(separator: Segment, bytes: Uint8Array, view: DataView, start: number, end: number): number {
  let count = 0;
  for (let offset = start; offset !== NOT_FOUND; offset = separator.find(bytes, view, offset, end)) count++;
  return count;
}

export function splitPartKernel(memory: Allocator): Kernel {
  return searchKernel(memory, (separator, length, position: Exact) => {
    const index = Number(position);
    return narrowing(({ bytes, starts, ends }, row, view) => {
      const end = ends[row];
      let start = starts[row];
      let before = index < 0 ? countParts(separator, bytes, view, start, end) + index : index - 1;
      for (; before > 0 && start !== NOT_FOUND; before--) start = separator.find(bytes, view, start, end);
      if (before < 0 || start === NOT_FOUND) start = end;
      const found = separator.find(bytes, view, start, end);
      starts[row] = start;
      ends[row] = found === NOT_FOUND ? end : found - length;
    });
  });
}

/** Whether the part is in the text at one of the offsets from `first` to `last`. */
function occursBetween(text: DataView, first: number, last: number, part: DataView, start: number, length: number) {
  if (length === 0) return true;
  const firstByte = part.getUint8(start);
  for (let offset = first; offset <= last; offset++) {
    if (text.getUint8(offset) === firstByte && sameBytes(text, offset, part, start, length)) return true;
  }
  return false;
}

export type Place = 'start' | 'end' | 'anywhere';

/** Tests each text for a part that differs from row to row. */
export function varyingPartKernel(place: Place): Kernel {
  const inputs = [new TextInput(), new TextInput()];
  return {
    select(args, out) {
      const { rows } = args;
      const [text, part] = args.columns.map((column, index) => inputs[index].read(column, args));
      if (place === 'anywhere' && rows.some((row) => part.ends[row] - part.starts[row] > SHORT_PART)) return undefined;
      if (outlastsTimeout(text, rows)) return undefined;
      const [textView, partView] = [viewOf(text.bytes), viewOf(part.bytes)];
      let count = 0;
      for (let k = 0; k < rows.length; k++) {
        const row = rows[k];
        const length = part.ends[row] - part.starts[row];
        const earliest = text.starts[row];
        const latest = text.ends[row] - length;
        if (latest < earliest) continue;
        const first = place === 'end' ? latest : earliest;
        const last = place === 'start' ? earliest : latest;
        if (occursBetween(textView, first, last, partView, part.starts[row], length)) out[count++] = row;
      }
      return narrowed(rows, out, count);
    },
  };
}
