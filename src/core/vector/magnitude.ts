import { WORD_RANGE } from './words.js';

const HALF_WORD = 2 ** 16;
/** Up to here a remainder and a whole word are exact in a double, and up to the next, a remainder and half a word. */
const MAX_WORD_DIVISOR = 2 ** 21;
export const MAX_DIVISOR = 2 ** 37;

/** The most digits that always fit a word. */
export const WORD_DIGITS = 9;
export const SMALL_POWERS = Int32Array.from({ length: WORD_DIGITS + 1 }, (_, exponent) => 10 ** exponent);

/** A whole number as a sign and unsigned words, for multiplying and dividing in place. One is used again for each row. */
export class Magnitude {
  /** Room for the product of two of the widest values. */
  readonly words = new Uint32Array(17);
  /** The words in use, of which the last is not zero. */
  count = 0;
  isNegative = false;

  /** Reads two's complement. */
  load(source: Int32Array, at: number, width: number): void {
    const { words } = this;
    const sign = source[at + width - 1] >> 31;
    let count = 0;
    for (let k = 0, carry = sign & 1; k < width; k++) {
      const word = ((source[at + k] ^ sign) + carry) | 0;
      words[k] = word;
      if (word !== 0) {
        carry = 0;
        count = k + 1;
      }
    }
    this.count = count;
    this.isNegative = sign !== 0;
  }

  /** Writes two's complement, and says whether the width holds it. */
  store(target: Int32Array, at: number, width: number): boolean {
    const { words, count } = this;
    const sign = this.isNegative ? -1 : 0;
    for (let k = 0, carry = sign & 1; k < width; k++) {
      const word = k < count ? words[k] | 0 : 0;
      target[at + k] = (word ^ sign) + carry;
      if (word !== 0) carry = 0;
    }
    return count < width || (count === width && (words[width - 1] | 0) >= 0);
  }

  /** Both numbers are below 2^31. */
  multiplyAdd(factor: number, addend: number): void {
    const { words, count } = this;
    let carry = addend;
    for (let k = 0; k < count; k++) {
      const low = (words[k] & 0xffff) * factor + carry;
      const high = (words[k] >>> 16) * factor + Math.floor(low / HALF_WORD);
      words[k] = (low & 0xffff) | (high << 16);
      carry = Math.floor(high / HALF_WORD);
    }
    if (carry > 0) words[this.count++] = carry;
  }

  /** Multiplies by a power of ten. The result must stay below 2^512. */
  addZeros(digits: number): void {
    for (let left = digits; left > 0; left -= WORD_DIGITS) {
      this.multiplyAdd(SMALL_POWERS[Math.min(left, WORD_DIGITS)], 0);
    }
  }

  setProduct(left: Magnitude, right: Magnitude): void {
    const { words } = this;
    for (let j = 0; j < right.count; j++) words[j] = 0;
    for (let i = 0; i < left.count; i++) {
      const factor = left.words[i];
      let carry = 0;
      for (let j = 0; j < right.count; j++) {
        const low = (right.words[j] & 0xffff) * factor + words[i + j] + carry;
        const high = (right.words[j] >>> 16) * factor + Math.floor(low / HALF_WORD);
        words[i + j] = (low & 0xffff) | (high << 16);
        carry = Math.floor(high / HALF_WORD);
      }
      words[i + right.count] = carry;
    }
    this.count = left.count + right.count;
    this.isNegative = left.isNegative !== right.isNegative;
    this.trim();
  }

  /** Divides by a number from 1 to `MAX_DIVISOR`, and gives the remainder. Both ignore the sign. */
  divide(divisor: number): number {
    const { words } = this;
    let rest = 0;
    for (let k = this.count - 1; k >= 0; k--) {
      let high = 0;
      if (divisor <= MAX_WORD_DIVISOR) {
        rest = rest * WORD_RANGE + words[k];
      } else {
        rest = rest * HALF_WORD + (words[k] >>> 16);
        high = Math.floor(rest / divisor);
        rest = (rest - high * divisor) * HALF_WORD + (words[k] & 0xffff);
      }
      const low = Math.floor(rest / divisor);
      rest -= low * divisor;
      words[k] = high * HALF_WORD + low;
    }
    this.trim();
    return rest;
  }

  private trim(): void {
    while (this.count > 0 && this.words[this.count - 1] === 0) this.count--;
  }
}
