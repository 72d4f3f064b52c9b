import { MAX_DIVISOR, Magnitude } from '../../vector/magnitude.js';
import { wordsToDouble, writeNumber } from '../../vector/words.js';
import { defer, type WordLoop } from '../wide-kernel.js';

const first = new Magnitude();
const second = new Magnitude();
const product = new Magnitude();

/** With a `flip` of -1 it subtracts, by adding the complement and one. */
function summing(flip: 0 | -1): WordLoop {
  return (rows, width, out, left, right) => {
    for (let k = 0; k < rows.length; k++) {
      const at = rows[k] * width;
      let overflows = 0;
      for (let i = at, carry = flip & 1; i < at + width; i++) {
        const x = left[i];
        const y = right[i] ^ flip;
        const sum = (x + y + carry) | 0;
        out[i] = sum;
        carry = ((x & y) | ((x | y) & ~sum)) >>> 31;
        overflows = (x ^ sum) & (y ^ sum);
      }
      if (overflows < 0) defer(out, at, width);
    }
  };
}

export const addRows = summing(0);
export const subtractRows = summing(-1);

export const negateRows: WordLoop = (rows, width, out, operand) => {
  for (let k = 0; k < rows.length; k++) {
    const at = rows[k] * width;
    first.load(operand, at, width);
    first.isNegative = !first.isNegative;
    if (!first.store(out, at, width)) defer(out, at, width);
  }
};

export const multiplyRows: WordLoop = (rows, width, out, left, right) => {
  for (let k = 0; k < rows.length; k++) {
    const at = rows[k] * width;
    first.load(left, at, width);
    second.load(right, at, width);
    product.setProduct(first, second);
    if (!product.store(out, at, width)) defer(out, at, width);
  }
};

function dividing(result: 'quotient' | 'remainder'): WordLoop {
  return (rows, width, out, left, right) => {
    for (let k = 0; k < rows.length; k++) {
      const at = rows[k] * width;
      const divisor = wordsToDouble(right, at, width);
      if (divisor === 0 || Math.abs(divisor) > MAX_DIVISOR) {
        defer(out, at, width);
        continue;
      }
      first.load(left, at, width);
      const rest = first.divide(Math.abs(divisor));
      if (result === 'remainder') {
        writeNumber(out, at, width, first.isNegative ? 0 - rest : rest);
      } else {
        if (divisor < 0) first.isNegative = !first.isNegative;
        if (!first.store(out, at, width)) defer(out, at, width);
      }
    }
  };
}

export const quotientRows = dividing('quotient');
export const remainderRows = dividing('remainder');
