import type { ByteWriter } from 'hyparquet-writer';
import { SkepError } from '../../../../core/common/errors.js';
import { Scratch } from '../../../../core/memory/allocator.js';
import { asText } from '../../../../core/vector/gather.js';
import { allRows } from '../../../../core/vector/selection.js';
import { copyWords, viewOf } from '../../../../core/vector/utf8.js';
import type { FlatVector, IntegralVector, NumericVector, StructVector } from '../../../../core/vector/vector.js';
import { doublesOf, wordsOf } from '../../../../core/vector/wide.js';
import { bytesOf } from '../../columnar/decoding.js';
import type { SchemaElement } from './schema.js';

type Integers = Uint8Array | Int32Array;

/** Values `from` to `to`, and zeros up to a multiple of eight. `width` is at most 24. */
function packBits(values: Integers, from: number, to: number, width: number): Uint8Array {
  const bytes = new Uint8Array(Math.ceil((to - from) / 8) * width);
  let [at, bits, held] = [0, 0, 0];
  for (let i = from; i < to; i++) {
    bits |= values[i] << held;
    for (held += width; held >= 8; held -= 8, bits >>>= 8) bytes[at++] = bits;
  }
  if (held > 0) bytes[at] = bits;
  return bytes;
}

/** A shorter run saves less than the headers around it cost. */
const MIN_RUN = 16;

/** Writes Parquet's mixture of runs and bit-packed groups. */
export function writeHybrid(output: ByteWriter, values: Integers, width: number): void {
  let packedFrom = 0;
  const packUpTo = (to: number) => {
    if (to === packedFrom) return;
    output.appendVarInt(2 * Math.ceil((to - packedFrom) / 8) + 1);
    output.appendBytes(packBits(values, packedFrom, to, width));
  };
  for (let at = 0; at < values.length; ) {
    let end = at + 1;
    while (end < values.length && values[end] === values[at]) end++;
    if (end - at < MIN_RUN) {
      at += 8;
      continue;
    }
    packUpTo(at);
    output.appendVarInt(2 * (end - at));
    for (let bit = 0; bit < width; bit += 8) output.appendUint8((values[at] >> bit) & 0xff);
    packedFrom = end;
    at = end;
  }
  packUpTo(values.length);
}

function plainTexts(vector: FlatVector, count: number): Uint8Array {
  const { bytes, starts, ends } = asText(vector, allRows(count));
  let length = 0;
  for (let row = 0; row < count; row++) length += 4 + ends[row] - starts[row];
  const plain = new Uint8Array(length);
  const [source, target] = [viewOf(bytes), viewOf(plain)];
  for (let row = 0, at = 0; row < count; row++) {
    target.setInt32(at, ends[row] - starts[row], true);
    at = copyWords(source, starts[row], ends[row], target, at + 4);
  }
  return plain;
}

function plainDecimals(vector: IntegralVector, count: number): Uint8Array {
  const words = wordsOf(vector, allRows(count), 4, new Scratch(Int32Array));
  const plain = new Uint8Array(16 * count);
  const view = viewOf(plain);
  // Big-endian, so each value's words change places too.
  for (let at = 0; at < 4 * count; at++) view.setInt32(4 * (at ^ 3), words[at]);
  return plain;
}

function numbersOf(vector: FlatVector, count: number): ArrayLike<number> {
  if (vector.kind === 'wide') return doublesOf(vector, allRows(count), new Float64Array(count));
  return (vector as NumericVector).values.subarray(0, count);
}

function plainIntervals({ fields }: StructVector, count: number): Uint8Array {
  const [months, days, micros] = fields.map((field) => numbersOf(field, count));
  const parts = new Uint32Array(3 * count);
  for (let row = 0; row < count; row++) {
    const millis = micros[row] / 1000;
    if (months[row] < 0 || days[row] < 0 || millis >>> 0 !== millis) {
      const limits = 'with a negative part, a fraction of a millisecond, or over 1,193 hours';
      throw new SkepError('UNSUPPORTED', `Parquet cannot hold an INTERVAL ${limits}. Cast it to VARCHAR.`);
    }
    parts[3 * row] = months[row];
    parts[3 * row + 1] = days[row];
    parts[3 * row + 2] = millis;
  }
  return bytesOf(parts);
}

/** The first `count` values, none of them NULL, in the PLAIN encoding. */
export function plainBytes({ type }: SchemaElement, vector: FlatVector, count: number): Uint8Array {
  switch (type) {
    case 'BOOLEAN':
      return packBits((vector as NumericVector).values as Uint8Array, 0, count, 1);
    case 'INT32':
      return bytesOf(new Int32Array(numbersOf(vector, count)));
    case 'INT64':
      return bytesOf(
        wordsOf(vector as IntegralVector, allRows(count), 2, new Scratch(Int32Array)).subarray(0, 2 * count),
      );
    case 'FLOAT':
      return bytesOf(new Float32Array(numbersOf(vector, count)));
    case 'DOUBLE':
      return bytesOf(new Float64Array(numbersOf(vector, count)));
    case 'BYTE_ARRAY':
      return plainTexts(vector, count);
    default:
      return vector.kind === 'struct' ? plainIntervals(vector, count) : plainDecimals(vector as IntegralVector, count);
  }
}
