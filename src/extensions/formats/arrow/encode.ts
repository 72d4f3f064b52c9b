import { type Data, makeData } from 'apache-arrow/data';
import type { DataType } from 'apache-arrow/type';
import { SkepError } from '../../../core/common/errors.js';
import { Scratch } from '../../../core/memory/allocator.js';
import { MAX_INT32 } from '../../../core/types/exact.js';
import { flatten } from '../../../core/vector/builder.js';
import { copyTexts, type Locations, locateRanges } from '../../../core/vector/copy-texts.js';
import { gather } from '../../../core/vector/gather.js';
import { elementPositions, fieldOf } from '../../../core/vector/nested.js';
import { allRows } from '../../../core/vector/selection.js';
import type {
  DictionaryVector,
  IntegralVector,
  ListVector,
  Nulls,
  NumericArray,
  NumericVector,
  StructVector,
  TextVector,
  Vector,
} from '../../../core/vector/vector.js';
import { sliceVector } from '../../../core/vector/vector.js';
import { wordsOf } from '../../../core/vector/wide.js';
import { type Width, WORD_RANGE } from '../../../core/vector/words.js';

// Every buffer made here is new, so that nobody can change a table through it, and holds zeros under a NULL.

/** Bit `i` is byte `i` of `bytes`, inverted if `flip` is 1. */
function packBits(bytes: NumericArray, size: number, flip: 0 | 1): Uint8Array {
  const bits = new Uint8Array(Math.ceil(size / 64) * 8);
  for (let i = 0; i < size; i++) bits[i >> 3] |= (Number(bytes[i] !== 0) ^ flip) << (i & 7);
  return bits;
}

/** Zeroes the `stride` slots of each NULL. */
function blanked<Slots extends NumericArray>(slots: Slots, nulls: Nulls, stride = 1): Slots {
  for (let row = 0, at = 0; nulls && at < slots.length; row++, at += stride) {
    if (nulls[row] !== 0) for (let k = 0; k < stride; k++) slots[at + k] = 0;
  }
  return slots;
}

function integerWords(vector: IntegralVector, size: number, width: Width): Int32Array {
  const words = wordsOf(vector, allRows(size), width, new Scratch(Int32Array));
  const isShared = vector.kind === 'wide' && words === vector.words;
  return blanked(isShared ? words.slice(0, size * width) : words, vector.nulls, width);
}

/** Months, days and 64 bits of nanoseconds. */
function intervalWords({ fields, nulls }: StructVector, size: number): Int32Array {
  const [months, days] = fields as NumericVector[];
  const micros = wordsOf(fields[2] as IntegralVector, allRows(size), 2, new Scratch(Int32Array));
  const words = new Int32Array(4 * size);
  for (let row = 0; row < size; row++) {
    if (nulls !== null && nulls[row] !== 0) continue;
    const low = (micros[2 * row] >>> 0) * 1000;
    const high = micros[2 * row + 1] * 1000 + Math.floor(low / WORD_RANGE);
    if (high !== (high | 0)) {
      throw new SkepError('OVERFLOW', 'Arrow cannot hold an INTERVAL whose hours come to more than 292 years.');
    }
    words[4 * row] = months.values[row];
    words[4 * row + 1] = days.values[row];
    words[4 * row + 2] = low;
    words[4 * row + 3] = high;
  }
  return words;
}

function offsetsOf({ lengths, total }: Locations): Int32Array {
  if (total > MAX_INT32) {
    throw new SkepError('LIMIT', 'One batch cannot hold over 2 GB of text or elements: lower batch_size.');
  }
  const offsets = new Int32Array(lengths.length + 1);
  for (let row = 0; row < lengths.length; row++) offsets[row + 1] = offsets[row] + lengths[row];
  return offsets;
}

function textBuffers(vector: TextVector | DictionaryVector, size: number) {
  const [texts, codes] = vector.kind === 'text' ? [vector, null] : [vector.entries, vector.codes];
  const ranges = locateRanges(texts, allRows(size), codes, vector.nulls);
  const { starts, total, isOneRun } = ranges;
  const valueOffsets = offsetsOf(ranges);
  const data = new Uint8Array(total);
  if (isOneRun) data.set(texts.bytes.subarray(starts[0], starts[0] + total));
  else copyTexts(texts.bytes, starts, data, valueOffsets);
  return { valueOffsets, data };
}

function listBuffers(vector: ListVector, size: number, type: DataType) {
  const ranges = locateRanges(vector, allRows(size), null, vector.nulls);
  const { starts, total, isOneRun } = ranges;
  const valueOffsets = offsetsOf(ranges);
  const items = isOneRun
    ? sliceVector(vector.elements, starts[0], starts[0] + total)
    : gather(vector.elements, elementPositions(ranges, new Scratch(Int32Array)), allRows(total));
  return { valueOffsets, child: dataOf(items, total, type.children[0].type) };
}

function structBuffers(vector: StructVector, size: number, type: DataType) {
  const fields = vector.fields.map((_, index) => fieldOf(vector, index, allRows(size), new Scratch(Uint8Array)));
  return { children: fields.map((field, index) => dataOf(field, size, type.children[index].type)) };
}

/** What `makeData` needs beyond the validity. */
function buffersOf(vector: Vector, size: number, type: DataType): object {
  switch (vector.type.id) {
    case 'NULL':
      return {};
    case 'BOOLEAN':
      return { data: packBits(blanked((vector as NumericVector).values.slice(0, size), vector.nulls), size, 0) };
    case 'BIGINT':
    case 'TIME':
    case 'TIMESTAMP':
      return { data: new BigInt64Array(integerWords(vector as IntegralVector, size, 2).buffer) };
    case 'DECIMAL':
      return { data: new Uint32Array(integerWords(vector as IntegralVector, size, 4).buffer) };
    case 'VARCHAR':
    case 'BINARY':
      return textBuffers(vector as TextVector | DictionaryVector, size);
    case 'INTERVAL':
      return { data: intervalWords(vector as StructVector, size) };
    case 'ARRAY':
    case 'MAP':
      return listBuffers(vector as ListVector, size, type);
    case 'STRUCT':
      return structBuffers(vector as StructVector, size, type);
    default: {
      const data = new type.ArrayType(size);
      if (vector.kind === 'wide') for (let row = 0; row < size; row++) data[row] = vector.words[row * vector.width];
      else data.set((vector as NumericVector).values.subarray(0, size));
      return { data: blanked(data, vector.nulls) };
    }
  }
}

/** A copy of the first `size` rows, as an Arrow array of the type. */
export function dataOf(vector: Vector, size: number, type: DataType): Data {
  const flat = flatten(vector, size);
  const { nulls } = flat;
  let nullCount = 0;
  for (let row = 0; nulls && row < size; row++) nullCount += nulls[row];
  const nullBitmap = nulls && nullCount > 0 ? packBits(nulls, size, 1) : undefined;
  return makeData({ type, length: size, nullCount, nullBitmap, ...buffersOf(flat, size, type) });
}
