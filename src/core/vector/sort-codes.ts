import { rowLoop } from './loops.js';
import { segmentOf } from './stored.js';
import { viewOf } from './utf8.js';
import type { NumericArray, TextVector, WideVector } from './vector.js';
import { WORD_RANGE } from './words.js';

/** For up to this many rows, the views that a generated loop takes cost more than it saves. */
const FEW_ROWS = 64;

/** Spells each value of a key as one or more whole numbers, its codes, which compare as the values do. */
export interface SortKeyEncoder {
  /** Sets `codes[i]` to code number `depth` of row `rows[i]`, times `sign`. A NULL row may get any code. */
  write(rows: Int32Array, from: number, to: number, depth: number, sign: number, codes: Float64Array): void;
  /** Whether values that agree up to a code of this magnitude can still differ. Absent if one code says all. */
  continues?(magnitude: number, depth: number): boolean;
}

const integerCodes = rowLoop('append', ['slot', 'int'], (value: number, sign: number) => value * sign);

export function integerCoder(values: NumericArray): SortKeyEncoder {
  return {
    write(rows, from, to, _depth, sign, codes) {
      if (to - from > FEW_ROWS) integerCodes(rows.subarray(from, to), codes.subarray(from, to), values, sign);
      else for (let i = from; i < to; i++) codes[i] = values[rows[i]] * sign;
    },
  };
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

/** Each code is three of a value's 16-bit digits, from the top. Only the first is signed. */
export function wideCoder({ words, width }: WideVector): SortKeyEncoder {
  const digits = new Uint16Array(words.buffer, words.byteOffset, 2 * words.length);
  const digitCount = 2 * width;
  return {
    write(rows, from, to, depth, sign, codes) {
      const top = digitCount - 1 - 3 * depth;
      for (let i = from; i < to; i++) {
        const at = rows[i] * digitCount + top;
        const first = depth === 0 ? (digits[at] << 16) >> 16 : digits[at];
        const rest = (top > 0 ? digits[at - 1] * 65_536 : 0) + (top > 1 ? digits[at - 2] : 0);
        codes[i] = (first * WORD_RANGE + rest) * sign;
      }
    },
    continues: (_magnitude, depth) => 3 * (depth + 1) < digitCount,
  };
}

/** For a column in segments, each of which has a coder that agrees with the others. */
export function segmentedCoder(coders: readonly SortKeyEncoder[], starts: readonly number[]): SortKeyEncoder {
  const [local, code] = [new Int32Array(1), new Float64Array(1)];
  return {
    write(rows, from, to, depth, sign, codes) {
      for (let i = from; i < to; i++) {
        const segment = segmentOf(starts, rows[i]);
        local[0] = rows[i] - starts[segment];
        coders[segment].write(local, 0, 1, depth, sign, code);
        codes[i] = code[0];
      }
    },
    continues: coders[0].continues,
  };
}
