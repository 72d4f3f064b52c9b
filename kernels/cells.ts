// What the kernels that parse cells share. Each takes only the canonical form of its type, and gives NaN for any other.

export const NOT_PLAIN = f64.NaN;
export const MAX_SAFE = f64.MAX_SAFE_INTEGER;

export const ZERO: u32 = 0x30;
export const PLUS: u32 = 0x2b;
export const MINUS: u32 = 0x2d;

/** Every power of ten that a double holds exactly. */
export const EXACT_POWERS = 23;
const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);

export function powerOfTen(exponent: i32): f64 {
  return load<f64>(POWERS_OF_TEN + 8 * exponent);
}

export function byteAt(at: i32): u32 {
  return load<u8>(at);
}

/** Above 9 for any other byte. */
export function digitAt(at: i32): u32 {
  return byteAt(at) - ZERO;
}

/** Two digits as a number, or a large negative one. */
export function twoDigits(at: i32): i32 {
  const tens = digitAt(at);
  const ones = digitAt(at + 1);
  return select<i32>(-10_000, tens * 10 + ones, max(tens, ones) > 9);
}

/** The address in the text of a row's offset. */
export function addressOf(text: i32, offsets: usize, row: i32): i32 {
  return text + load<i32>(offsets + 4 * row);
}
