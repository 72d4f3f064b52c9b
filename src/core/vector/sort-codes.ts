import { type Exact, MAX_SAFE } from '../types/exact.js';
import { type Interval, intervalLength } from '../types/value.js';
import { perShape } from './codegen.js';
import { viewOf } from './utf8.js';
import type { BoxedVector, NumericArray, TextVector } from './vector.js';

/** Spells each value of a key as one or more whole numbers, its codes, which compare as the values do. */
export interface SortKeyEncoder {
  /** Sets `codes[i]` to code number `depth` of row `rows[i]`, times `sign`. A NULL row may get any code. */
  write(rows: Int32Array, from: number, to: number, depth: number, sign: number, codes: Float64Array): void;
  /** Whether values that agree up to a code of this magnitude can still differ. Absent if one code says all. */
  continues?(magnitude: number, depth: number): boolean;
}

const integerLoop = perShape(
  (values: NumericArray, rows: Int32Array, from: number, to: number, sign: number, codes: Float64Array) => {
    for (let i = from; i < to; i++) codes[i] = values[rows[i]] * sign;
  },
);

export function integerCoder(values: NumericArray): SortKeyEncoder {
  const loop = integerLoop(values);
  return { write: (rows, from, to, _depth, sign, codes) => loop(values, rows, from, to, sign, codes) };
}

export function dictionaryCoder(entryOfRow: Int32Array, rankOfEntry: Int32Array): SortKeyEncoder {
  return {
    write(rows, from, to, _depth, sign, codes) {
      for (let i = from; i < to; i++) codes[i] = rankOfEntry[entryOfRow[rows[i]]] * sign;
    },
  };
}

const NAN_CODE = 2 ** 52;

/** A double's bits order it by magnitude. The first code has the top 52 of them and the second the other 11. */
export function doubleCoder(values: Float64Array): SortKeyEncoder {
  const words = new Int32Array(values.buffer, values.byteOffset, values.length * 2);
  return {
    write(rows, from, to, depth, sign, codes) {
      for (let i = from; i < to; i++) {
        const row = rows[i];
        const low = words[2 * row];
        const high = words[2 * row + 1];
        const magnitude = depth === 0 ? (high & 0x7fffffff) * 2 ** 21 + (low >>> 11) : low & 0x7ff;
        codes[i] = (Number.isNaN(values[row]) ? NAN_CODE : magnitude * ((high >> 31) | 1)) * sign;
      }
    },
    continues: (_magnitude, depth) => depth === 0,
  };
}

const CODE_BYTES = 6;
const MORE_BYTES = CODE_BYTES + 1;

/** A code is six bytes, padded with zeros, and then three bits that count the bytes left, up to seven. */
export function textCoder({ bytes, starts, ends }: TextVector): SortKeyEncoder {
  const view = viewOf(bytes);
  return {
    write(rows, from, to, depth, sign, codes) {
      for (let i = from; i < to; i++) {
        const row = rows[i];
        const start = starts[row] + depth * CODE_BYTES;
        const left = ends[row] - start;
        let code = 0;
        // The offsets of a NULL may point anywhere.
        if (left >= CODE_BYTES && start >= 0 && start + left <= bytes.length) {
          code = view.getUint32(start) * 65_536 + view.getUint16(start + 4);
        } else {
          for (let j = 0; j < CODE_BYTES; j++) code = code * 256 + (j < left ? bytes[start + j] : 0);
        }
        codes[i] = (code * 8 + Math.min(left, MORE_BYTES)) * sign;
      }
    },
    continues: (magnitude) => magnitude - Math.floor(magnitude / 8) * 8 === MORE_BYTES,
  };
}

/** For BigInts and intervals: the nearest double, and then each time the nearest double to what is left over. */
export function wideCoder({ type, values, nulls }: BoxedVector): SortKeyEncoder {
  return {
    write(rows, from, to, depth, sign, codes) {
      for (let i = from; i < to; i++) {
        if (nulls?.[rows[i]]) continue;
        const value = values[rows[i]];
        let rest = type.id === 'INTERVAL' ? intervalLength(value as Interval) : (value as Exact);
        for (let level = 0; level < depth; level++) rest = BigInt(rest) - BigInt(Number(rest));
        codes[i] = Number(rest) * sign;
      }
    },
    continues: (magnitude) => magnitude > MAX_SAFE,
  };
}
