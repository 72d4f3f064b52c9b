import { type Allocator, Scratch } from '../memory/allocator.js';
import { rowLoop } from './loops.js';
import type { Selection } from './selection.js';
import { rowsWithId, slotsFor } from './selection.js';
import type { FlatVector, ListVector, NumericArray, TextVector, Vector, WideVector } from './vector.js';
import {
  constantVector,
  dictionaryVector,
  listVector,
  numericVector,
  relabel,
  structVector,
  textVector,
  wideVector,
} from './vector.js';

const gatherLoop = rowLoop('map', ['slot', 'lookup'], (_index: number, value: number) => value);

/** For each of the rows, `target[row] = source[indices[row]]`. */
export function gatherArray<Values extends NumericArray>(
  source: NumericArray,
  indices: Int32Array,
  rows: Selection,
  target: Values,
): Values {
  gatherLoop(rows, target, indices, source);
  return target;
}

export function gatherWords(
  { words, width }: WideVector,
  indices: Int32Array,
  rows: Selection,
  target: Int32Array,
): void {
  for (let k = 0; k < rows.length; k++) {
    const to = rows[k] * width;
    const from = indices[rows[k]] * width;
    const low = words[from];
    target[to + 1] = words[from + 1];
    target[to] = low;
    for (let word = 2; word < width; word++) target[to + word] = words[from + word];
  }
}

/** One vector's worth of reusable buffers, in whichever lane a batch turns out to need. */
export class VectorScratch {
  readonly nulls: Scratch<Uint8Array>;
  readonly byte: Scratch<Uint8Array>;
  readonly int32: Scratch<Int32Array>;
  readonly float64: Scratch<Float64Array>;
  readonly ends: Scratch<Int32Array>;
  private readonly fields: VectorScratch[] = [];

  constructor(private readonly memory?: Allocator) {
    this.nulls = new Scratch(Uint8Array, memory);
    this.byte = new Scratch(Uint8Array, memory);
    this.int32 = new Scratch(Int32Array, memory);
    this.float64 = new Scratch(Float64Array, memory);
    this.ends = new Scratch(Int32Array, memory);
  }

  like(values: NumericArray, size: number): NumericArray {
    if (values instanceof Int32Array) return this.int32.take(size);
    return values instanceof Float64Array ? this.float64.take(size) : this.byte.take(size);
  }

  /** The buffers for a field of a struct. */
  field(index: number): VectorScratch {
    this.fields[index] ??= new VectorScratch(this.memory);
    return this.fields[index];
  }
}

function gatherRanges(
  { starts, ends }: TextVector | ListVector,
  indices: Int32Array,
  rows: Selection,
  scratch: VectorScratch,
  size = slotsFor(rows),
): [starts: Int32Array, ends: Int32Array] {
  return [
    gatherArray(starts, indices, rows, scratch.int32.take(size)),
    gatherArray(ends, indices, rows, scratch.ends.take(size)),
  ];
}

/** A vector in which each of the rows holds the source's value at `indices[row]`. It shares the source's bytes and elements. */
export function gather(
  source: FlatVector,
  indices: Int32Array,
  rows: Selection,
  scratch?: VectorScratch,
  size?: number,
): FlatVector;
export function gather(source: Vector, indices: Int32Array, rows: Selection, scratch?: VectorScratch): Vector;
export function gather(
  source: Vector,
  indices: Int32Array,
  rows: Selection,
  scratch = new VectorScratch(),
  size = slotsFor(rows),
): Vector {
  if (source.kind === 'constant') return source;
  const { type } = source;
  const nulls = source.nulls && gatherArray(source.nulls, indices, rows, scratch.nulls.take(size));
  switch (source.kind) {
    case 'numeric': {
      const values = gatherArray(source.values, indices, rows, scratch.like(source.values, size));
      return numericVector(type, values, nulls, source.bound);
    }
    case 'wide': {
      const words = scratch.int32.take(size * source.width);
      gatherWords(source, indices, rows, words);
      return wideVector(type, words, source.width, nulls, source.bound);
    }
    case 'text':
      return textVector(type, source.bytes, ...gatherRanges(source, indices, rows, scratch, size), nulls);
    case 'dictionary':
      return dictionaryVector(
        gatherArray(source.codes, indices, rows, scratch.int32.take(size)),
        source.entries,
        nulls,
      );
    case 'list':
      return listVector(type, ...gatherRanges(source, indices, rows, scratch, size), source.elements, nulls);
    case 'struct':
      return structVector(
        type,
        source.fields.map((field, index) => gather(field, indices, rows, scratch.field(index), size)),
        nulls,
      );
  }
}

const markMissing = rowLoop('map', ['slot'], (index: number) => index >>> 31);

/** Like `gather`, with NULL for each row whose index is negative. */
export function gatherOrNull(source: FlatVector, indices: Int32Array, rows: Selection, scratch: VectorScratch): Vector {
  const found = rowsWithId(indices, rows, scratch.ends.take(rows.length));
  if (found.length === 0) return constantVector(source.type, null);
  const gathered = gather(source, indices, found, scratch.field(0), slotsFor(rows));
  if (found === rows) return gathered;
  const nulls = scratch.nulls.take(slotsFor(rows));
  markMissing(rows, nulls, indices);
  if (gathered.nulls) for (let k = 0; k < found.length; k++) nulls[found[k]] = gathered.nulls[found[k]];
  return relabel(gathered, source.type, nulls);
}

/** The rows, none of them NULL, of a text or dictionary vector as plain text. */
export function asText(vector: FlatVector, rows: Selection, scratch?: VectorScratch): TextVector {
  if (vector.kind !== 'dictionary') return vector as TextVector;
  const { type, entries, codes, nulls } = vector;
  return textVector(type, entries.bytes, ...gatherRanges(entries, codes, rows, scratch ?? new VectorScratch()), nulls);
}
