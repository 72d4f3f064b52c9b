import { defer, type WordLoop } from '../../../core/functions/wide-kernel.js';

// Bit operators on BIGINTs, each of which is two words.

export function bitwiseRows(operator: (x: number, y: number) => number): WordLoop {
  return (rows, _width, out, left, right) => {
    for (let k = 0; k < rows.length; k++) {
      const at = 2 * rows[k];
      out[at] = operator(left[at], right[at]);
      out[at + 1] = operator(left[at + 1], right[at + 1]);
    }
  };
}

function isShift(counts: Int32Array, at: number): boolean {
  return counts[at + 1] === 0 && counts[at] >>> 0 < 64;
}

// JavaScript shifts by the count's low five bits, so the bits that cross words take two shifts, in case the count is 0.

export const shiftRightRows: WordLoop = (rows, _width, out, values, counts) => {
  for (let k = 0; k < rows.length; k++) {
    const at = 2 * rows[k];
    const count = counts[at];
    const high = values[at + 1];
    out[at] = count < 32 ? (values[at] >>> count) | ((high << 1) << (31 - count)) : high >> count;
    out[at + 1] = high >> (count < 32 ? count : 31);
    if (!isShift(counts, at)) defer(out, at, 2);
  }
};

export const shiftLeftRows: WordLoop = (rows, _width, out, values, counts) => {
  for (let k = 0; k < rows.length; k++) {
    const at = 2 * rows[k];
    const count = counts[at];
    const low = values[at];
    const high = values[at + 1];
    out[at] = count < 32 ? low << count : 0;
    out[at + 1] = count < 32 ? (high << count) | ((low >>> 1) >>> (31 - count)) : low << count;
    const leadingZeros = high === 0 ? 32 + Math.clz32(low) : Math.clz32(high);
    if (!isShift(counts, at) || count >= leadingZeros) defer(out, at, 2);
  }
};
