// Parquet's mixture of run-length encoding and bit-packed groups of eight values.

const MALFORMED = -1;
/** A 32-bit read holds a whole value of up to this many bits, wherever in its first byte the value starts. */
const ONE_READ_BITS: u32 = 25;

/** The `width` bits, from 1 to 32, that start `shift` bits into the byte at `at`. */
function bitsAt(at: usize, shift: u32, width: u32): u32 {
  const fifthByte = u32(load<u8>(at, 4));
  return ((load<u32>(at, 0, 1) >> shift) | ((fifthByte << 1) << (31 - shift))) & (u32.MAX_VALUE >> (32 - width));
}

/** For the four values from the `first` of a group, the bytes that hold each, counted from that of the first. */
function byteIndexes(first: u32, width: u32): v128 {
  const bits = i32x4.mul(i32x4.add(i32x4(0, 1, 2, 3), i32x4.splat(first)), i32x4.splat(width));
  const bytes = i32x4.sub(i32x4.shr_u(bits, 3), i32x4.splat((first * width) >> 3));
  return i32x4.add(i32x4.mul(bytes, i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** What moves a group's value to the top of its four bytes. Lanes cannot be shifted by different counts. */
function factor(index: u32, width: u32): i32 {
  return 1 << (32 - width - ((index * width) & 7));
}

function factors(first: u32, width: u32): v128 {
  return i32x4(factor(first, width), factor(first + 1, width), factor(first + 2, width), factor(first + 3, width));
}

/** Unpacks `count` values, and gives the largest. */
function unpack(input: usize, width: u32, output: usize, count: u32): u32 {
  let at = input;
  let index: u32 = 0;
  let largest: u32 = 0;
  if (ASC_FEATURE_SIMD) {
    if (width <= ONE_READ_BITS) {
      const lowBytes = byteIndexes(0, width);
      const highBytes = byteIndexes(4, width);
      const lowFactors = factors(0, width);
      const highFactors = factors(4, width);
      let maxima = i32x4.splat(0);
      for (; index + 8 <= count; index += 8, at += width) {
        const lowWords = i8x16.swizzle(v128.load(at, 0, 1), lowBytes);
        const highWords = i8x16.swizzle(v128.load(at + (width >> 1), 0, 1), highBytes);
        const low = i32x4.shr_u(i32x4.mul(lowWords, lowFactors), 32 - width);
        const high = i32x4.shr_u(i32x4.mul(highWords, highFactors), 32 - width);
        v128.store(output + 4 * index, low, 0, 4);
        v128.store(output + 4 * index, high, 16, 4);
        maxima = i32x4.max_u(maxima, i32x4.max_u(low, high));
      }
      maxima = i32x4.max_u(maxima, i32x4.shuffle(maxima, maxima, 2, 3, 0, 1));
      largest = max<u32>(i32x4.extract_lane(maxima, 0), i32x4.extract_lane(maxima, 1));
    }
  }
  for (let shift: u32 = 0; index < count; index++) {
    const value = bitsAt(at, shift, width);
    store<u32>(output + 4 * index, value);
    largest = max(largest, value);
    at += (shift + width) >> 3;
    shift = (shift + width) & 7;
  }
  return largest;
}

/** Writes `count` values of 1 to 32 bits, and gives the largest as a double, or -1 if the input is malformed. */
export function expandHybrid(inputStart: usize, inputEnd: usize, width: u32, output: usize, count: u32): f64 {
  let at = inputStart;
  let largest: u32 = 0;
  for (let filled: u32 = 0; filled < count; ) {
    let header: u32 = 0;
    for (let shift: u32 = 0, byte: u32 = 0x80; byte >= 0x80; shift += 7) {
      if (at >= inputEnd || shift >= 32) return MALFORMED;
      byte = load<u8>(at++);
      header |= (byte & 0x7f) << shift;
    }
    const left = count - filled;
    const isPacked = (header & 1) === 1;
    const length = min(left, isPacked ? 8 * min(header >> 1, left) : header >> 1);
    // A writer may leave out the bytes of the last group's unused values.
    const bytes = isPacked ? (length >> 3) * width + (((length & 7) * width + 7) >> 3) : (width + 7) >> 3;
    if (usize(bytes) > inputEnd - at) return MALFORMED;
    if (isPacked) {
      largest = max(largest, unpack(at, width, output + 4 * filled, length));
    } else if (length > 0) {
      const value = bitsAt(at, 0, width);
      for (let index = filled; index < filled + length; index++) store<u32>(output + 4 * index, value);
      largest = max(largest, value);
    }
    at += bytes;
    filled += length;
  }
  return f64(largest);
}
