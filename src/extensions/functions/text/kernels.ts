import { LIMITS } from '../../../core/common/limits.js';
import type { Kernel } from '../../../core/functions/definition.js';
import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import { MAX_INT32 } from '../../../core/types/exact.js';
import { BIGINT, VARCHAR } from '../../../core/types/sql-type.js';
import type { Batch } from '../../../core/vector/batch.js';
import { flatten } from '../../../core/vector/builder.js';
import type { Selection } from '../../../core/vector/selection.js';
import { encodeText, viewOf } from '../../../core/vector/utf8.js';
import {
  type DictionaryVector,
  numericVector,
  type TextVector,
  textVector,
  type Vector,
} from '../../../core/vector/vector.js';
import { countCharacters, edgeOffset, type Window } from './characters.js';

/** The values of the arguments after the first, if they are the same in every row. */
export function constantOptions<Option>(columns: readonly Vector[]): Option[] | undefined {
  const options = columns.slice(1);
  return options.every((column) => column.kind === 'constant')
    ? options.map(({ value }) => value as Option)
    : undefined;
}

/** Reading one more row's bytes in a pass costs about as much as starting a loop for a row. */
const MAX_ROW_SPREAD = 3;

/** The bytes from the first row to the last, if the rows lie in order and close enough for one pass over them to pay. */
export function spanOf({ starts, ends }: TextVector, rows: Selection): [start: number, end: number] | undefined {
  let end = 0;
  let used = 0;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    if (starts[row] < end) return undefined;
    end = ends[row];
    used += end - starts[row];
  }
  return used > 0 && end - starts[rows[0]] <= MAX_ROW_SPREAD * used ? [starts[rows[0]], end] : undefined;
}

const HIGH_BITS = 0x80808080 | 0;

function isAscii(bytes: Uint8Array, start: number, end: number): boolean {
  const words = viewOf(bytes);
  let seen = 0;
  let offset = start;
  for (; offset + 4 <= end; offset += 4) seen |= words.getInt32(offset, true);
  for (; offset < end; offset++) seen |= bytes[offset];
  return (seen & HIGH_BITS) === 0;
}

/** Moves the start and end of each row inwards, and says whether it could do so for all. */
type Narrow = (text: TextVector, rows: Selection) => boolean;

/** Takes a part of every text, given constant further arguments. The result points into the argument's bytes. */
function narrowingKernel<Option>(narrowFor: (options: Option[]) => Narrow | undefined): Kernel {
  const startScratch = new Scratch(Int32Array);
  const endScratch = new Scratch(Int32Array);
  return {
    evaluate({ columns, rows, size }) {
      const [text] = columns;
      const options = constantOptions<Option>(columns);
      const narrow = options && narrowFor(options);
      if (text.kind !== 'text' || !narrow) return undefined;
      const result = textVector(VARCHAR, text.bytes, startScratch.take(size), endScratch.take(size), null);
      result.starts.set(text.starts.subarray(0, size));
      result.ends.set(text.ends.subarray(0, size));
      return narrow(result, rows) ? result : undefined;
    },
  };
}

export function sliceKernel(windowOf: (...positions: number[]) => Window | undefined): Kernel {
  return narrowingKernel((positions) => {
    const window = windowOf(...positions.map(Number));
    if (!window) return undefined;
    const [from, to] = window.map((edge) => Math.max(-LIMITS.valueBytes, Math.min(edge, LIMITS.valueBytes)) | 0);
    return ({ bytes, starts, ends }, rows) => {
      for (let k = 0; k < rows.length; k++) {
        const row = rows[k];
        const start = edgeOffset(bytes, starts[row], ends[row], from);
        ends[row] = Math.max(start, edgeOffset(bytes, starts[row], ends[row], to));
        starts[row] = start;
      }
      return true;
    };
  });
}

const SPACE = 0x20;

/** Trims plain spaces. It gives up at an end that is not ASCII, which might be one of Unicode's other spaces. */
export function trimKernel(left: boolean, right: boolean): Kernel {
  const narrow: Narrow = ({ bytes, starts, ends }, rows) => {
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      while (left && starts[row] < ends[row] && bytes[starts[row]] === SPACE) starts[row]++;
      while (right && starts[row] < ends[row] && bytes[ends[row] - 1] === SPACE) ends[row]--;
      if (starts[row] < ends[row] && (bytes[starts[row]] | bytes[ends[row] - 1]) >= 0x80) return false;
    }
    return true;
  };
  return narrowingKernel((options) => (options.length === 0 ? narrow : undefined));
}

/** Takes a part, counted from the start, between separators of one byte. */
export function splitPartKernel(): Kernel {
  return narrowingKernel(([separatorText, positionValue]) => {
    const encoded = encodeText(separatorText as string);
    const [separator] = encoded;
    const position = Number(positionValue);
    if (encoded.length !== 1 || position < 1) return undefined;
    return ({ bytes, starts, ends }, rows) => {
      for (let k = 0; k < rows.length; k++) {
        const row = rows[k];
        const end = ends[row];
        let offset = starts[row];
        for (let part = 1; part < position && offset < end; offset++) part += Number(bytes[offset] === separator);
        starts[row] = offset;
        while (offset < end && bytes[offset] !== separator) offset++;
        ends[row] = offset;
      }
      return true;
    };
  });
}

export function lengthKernel(unit: 'characters' | 'bytes'): Kernel {
  const scratch = new Scratch(Int32Array);
  return {
    evaluate({ columns: [text], rows, size }) {
      if (text.kind !== 'text') return undefined;
      const { bytes, starts, ends } = text;
      const span = unit === 'characters' && spanOf(text, rows);
      const inBytes = unit === 'bytes' || (span && isAscii(bytes, ...span));
      const lengths = scratch.take(size);
      let longest = 0;
      for (let k = 0; k < rows.length; k++) {
        const row = rows[k];
        lengths[row] = inBytes ? ends[row] - starts[row] : countCharacters(bytes, starts[row], ends[row]);
        longest = Math.max(longest, lengths[row]);
      }
      return numericVector(BIGINT, lengths, null, longest);
    },
  };
}

type StoredText = TextVector | DictionaryVector;

function layoutOf(vector: StoredText): [text: TextVector, codes: Int32Array | null] {
  return vector.kind === 'text' ? [vector, null] : [vector.entries, vector.codes];
}

/** Lets a loop over whole words finish the last one. */
const WORD_SLACK = 3;

/** The buffers of a kernel that writes new text. */
class TextOutput {
  private bytes = new Uint8Array(0);
  private readonly starts = new Scratch(Int32Array);
  private readonly ends = new Scratch(Int32Array);

  constructor(private readonly memory: Allocator) {}

  /** Empty values, each with room for that row of all the parts; or undefined if that is too much. */
  layOut(parts: readonly StoredText[], { rows, size }: Batch): TextVector | undefined {
    const starts = this.starts.take(size);
    const ends = this.ends.takeZeroed(size);
    let total = 0;
    for (const part of parts) total += addLengths(part, rows, ends);
    if (total + WORD_SLACK > MAX_INT32) return undefined;
    for (let k = 0, offset = 0; k < rows.length; k++) {
      const row = rows[k];
      const length = ends[row];
      if (length > LIMITS.valueBytes) return undefined;
      starts[row] = offset;
      ends[row] = offset;
      offset += length;
    }
    this.bytes = this.memory.grow(this.bytes, total + WORD_SLACK);
    return textVector(parts[0].type, this.bytes, starts, ends, null);
  }
}

function addLengths(part: StoredText, rows: Selection, lengths: Int32Array): number {
  const [{ starts, ends }, codes] = layoutOf(part);
  const { nulls } = part;
  let total = 0;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    if (nulls !== null && nulls[row] !== 0) continue;
    const index = codes === null ? row : codes[row];
    lengths[row] += ends[index] - starts[index];
    total += ends[index] - starts[index];
  }
  return total;
}

function appendPart(part: StoredText, rows: Selection, result: TextVector): void {
  const [{ bytes, starts, ends }, codes] = layoutOf(part);
  const { nulls } = part;
  const source = viewOf(bytes);
  const target = viewOf(result.bytes);
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    if (nulls !== null && nulls[row] !== 0) continue;
    const index = codes === null ? row : codes[row];
    const end = ends[index];
    let read = starts[index];
    let written = result.ends[row];
    for (; read + 4 <= end; read += 4, written += 4) target.setInt32(written, source.getInt32(read, true), true);
    while (read < end) target.setUint8(written++, bytes[read++]);
    result.ends[row] = written;
  }
}

/** Joins the arguments that are not NULL. */
export function concatKernel(memory: Allocator): Kernel {
  const output = new TextOutput(memory);
  return {
    evaluate(args) {
      const parts = args.columns.map((column) => flatten(column, args.size) as StoredText);
      const result = output.layOut(parts, args);
      if (result) for (const part of parts) appendPart(part, args.rows, result);
      return result;
    },
  };
}

const EACH_BYTE = 0x01010101;

/** Flips the case of the 26 letters from `first`, four bytes of ASCII at a time. */
function flipCase(bytes: Uint8Array, length: number, first: number): void {
  const words = viewOf(bytes);
  // Adding these sets the high bit of each byte that is at least the first letter, or past the last.
  const fromFirst = (0x80 - first) * EACH_BYTE;
  const pastLast = (0x80 - first - 26) * EACH_BYTE;
  for (let offset = 0; offset < length; offset += 4) {
    const word = words.getInt32(offset, true);
    const letters = (word + fromFirst) & ~(word + pastLast) & HIGH_BITS;
    words.setInt32(offset, word ^ (letters >>> 2), true);
  }
}

/** Changes the case of a batch that is all ASCII, and leaves any other alone. */
export function caseKernel(to: 'lower' | 'upper', memory: Allocator): Kernel {
  const output = new TextOutput(memory);
  return {
    evaluate(args) {
      const { columns, rows } = args;
      const [text] = columns;
      if (text.kind !== 'text' || rows.length === 0) return undefined;
      const result = output.layOut([text], args);
      if (!result) return undefined;
      appendPart(text, rows, result);
      const length = result.ends[rows[rows.length - 1]];
      if (!isAscii(result.bytes, 0, length)) return undefined;
      flipCase(result.bytes, length, (to === 'lower' ? 'A' : 'a').charCodeAt(0));
      return result;
    },
  };
}
