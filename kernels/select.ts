// Selections over rows 0 to `count`. Each lists the rows that it keeps at `out`, and gives their number.

/** For each mask of four bits, a vector of the positions of its ones. */
const POSITIONS = memory.data(16 * 16, 16);
for (let mask: u32 = 0; mask < 16; mask++) {
  for (let ones = mask, at = POSITIONS + 16 * mask; ones !== 0; ones &= ones - 1, at += 4) store<u32>(at, ctz(ones));
}

/** Lists those of four rows that have their bit in `mask`, with no branch, and gives the list's new end. */
function appendFour(end: usize, firstRow: u32, mask: u32): usize {
  v128.store(end, i32x4.add(v128.load(POSITIONS + 16 * mask), i32x4.splat(firstRow)), 0, 4);
  return end + 4 * popcnt(mask);
}

function append(end: usize, row: u32, isKept: u32): usize {
  store<u32>(end, row);
  return end + 4 * isKept;
}

/** `holds` has a bit each for the values below `low`, those up to `high`, and all others, such as NaN. */
function selectByRange<T>(values: usize, count: u32, out: usize, low: T, high: T, holds: u32): u32 {
  let end = out;
  let row: u32 = 0;
  const lows = v128.splat<T>(low);
  const highs = v128.splat<T>(high);
  // The answer is that for a value above, flipped at each end where it changes.
  const flipsAtLow = i32x4.splat(-((holds ^ (holds >> 1)) & 1));
  const flipsAtHigh = i32x4.splat(-(((holds >> 1) ^ (holds >> 2)) & 1));
  const ifAbove = 15 * (holds >> 2);
  for (; row + 4 <= count; row += 4) {
    const first = v128.load(values + row * sizeof<T>());
    let below = v128.lt<T>(first, lows);
    let notAbove = v128.le<T>(first, highs);
    if (sizeof<T>() === 8) {
      const second = v128.load(values + row * sizeof<T>(), 16);
      below = i32x4.shuffle(below, v128.lt<T>(second, lows), 0, 2, 4, 6);
      notAbove = i32x4.shuffle(notAbove, v128.le<T>(second, highs), 0, 2, 4, 6);
    }
    const flips = v128.xor(v128.and(below, flipsAtLow), v128.and(notAbove, flipsAtHigh));
    end = inline.always(appendFour(end, row, i32x4.bitmask(flips) ^ ifAbove));
  }
  for (; row < count; row++) {
    const value = load<T>(values + row * sizeof<T>());
    end = append(end, row, (holds >> (2 - u32(value < low) - u32(value <= high))) & 1);
  }
  return u32(end - out) >> 2;
}

export function selectInts(values: usize, count: u32, out: usize, low: i32, high: i32, holds: u32): u32 {
  return selectByRange<i32>(values, count, out, low, high, holds);
}

export function selectDoubles(values: usize, count: u32, out: usize, low: f64, high: f64, holds: u32): u32 {
  return selectByRange<f64>(values, count, out, low, high, holds);
}

/** Compares 64-bit integers with one, which comes as its two words. */
export function selectLongs(values: usize, count: u32, out: usize, lower: u32, upper: i32, holds: u32): u32 {
  const other = (i64(upper) << 32) | i64(lower);
  return selectByRange<i64>(values, count, out, other, other, holds);
}

/** The rows whose byte is `wanted`. */
export function selectBytes(bytes: usize, count: u32, out: usize, wanted: u32): u32 {
  let end = out;
  let row: u32 = 0;
  const wanteds = i8x16.splat(i8(wanted));
  for (; row + 4 <= count; row += 4) {
    const mask = i8x16.bitmask(i8x16.eq(v128.load32_zero(bytes + row), wanteds));
    end = inline.always(appendFour(end, row, mask & 15));
  }
  for (; row < count; row++) {
    end = append(end, row, u32(u32(load<u8>(bytes + row)) === wanted));
  }
  return u32(end - out) >> 2;
}
