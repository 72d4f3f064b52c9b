import {
  addressOf,
  byteAt,
  digitAt,
  EXACT_POWERS,
  MAX_SAFE,
  MINUS,
  NOT_PLAIN,
  PLUS,
  powerOfTen,
  twoDigits,
  ZERO,
} from './cells';

const LETTER_E: u32 = 0x65;
const LOWER_CASE: u32 = 0x20;
/** In place of a scale: the cells are read as doubles. */
const FLOATING = -1;
const LANES = 16;
const SPLITTER: f64 = f64((1 << 27) + 1);

/** What rounding took from `product`, exactly, by Dekker's splitting of each factor into halves. */
function productError(left: f64, right: f64, product: f64): f64 {
  const leftHigh = SPLITTER * left - (SPLITTER * left - left);
  const rightHigh = SPLITTER * right - (SPLITTER * right - right);
  const leftLow = left - leftHigh;
  const rightLow = right - rightHigh;
  return leftHigh * rightHigh - product + leftHigh * rightLow + leftLow * rightHigh + leftLow * rightLow;
}

/** The nearest double to a fraction of up to 19 digits, as programs print them, by double-double arithmetic. */
function longFraction(first: i32, paddedEnd: i32, markAt: i32, exponent: i32): f64 {
  let end = paddedEnd;
  let places = end - markAt - 1 - exponent;
  for (; places > 0 && byteAt(end - 1) === ZERO; places--) end--;
  if (places < 0 || places >= EXACT_POWERS) return NOT_PLAIN;
  let head: f64 = 0;
  let tail: f64 = 0;
  let tailScale: f64 = 1;
  for (let at = first; at < end; at++) {
    if (at === markAt) continue;
    if (head < 1e14) {
      head = head * 10 + f64(digitAt(at));
    } else {
      tail = tail * 10 + f64(digitAt(at));
      tailScale *= 10;
    }
  }
  if (tailScale > 1e4) return NOT_PLAIN;
  const high = head * tailScale;
  const low = productError(head, tailScale, high) + tail;
  const divisor = powerOfTen(places);
  const quotient = high / divisor;
  const product = quotient * divisor;
  const correction = (high - product - productError(quotient, divisor, product) + low) / divisor;
  // The correction is itself rounded, which matters only when the sum is all but halfway between two doubles.
  const nearest = quotient + correction * (1 + 1e-12);
  if (nearest !== quotient + correction * (1 - 1e-12)) return NOT_PLAIN;
  // An 18th or 19th digit that is not the double's own may call for a warning.
  const errorInLastPlace = abs(quotient - nearest + correction) * divisor;
  return tailScale > 100 && errorInLastPlace >= 0.5 ? NOT_PLAIN : nearest;
}

/** Digits up to `at`, and then an exponent as C prints it, such as `e-05`. */
function withExponent(first: i32, at: i32, end: i32, markAt: i32): f64 {
  if (markAt !== first + 1 || end - at !== 4 || (byteAt(at) | LOWER_CASE) !== LETTER_E) return NOT_PLAIN;
  const sign = byteAt(at + 1);
  const size = twoDigits(at + 2);
  if (size < 0 || (sign !== PLUS && sign !== MINUS)) return NOT_PLAIN;
  return longFraction(first, at, markAt, sign === PLUS ? size : -size);
}

/** The value of a cell that holds only `digits` and a mark. If there is none, `markAt` is `end`. */
function scaled(digits: f64, first: i32, end: i32, markAt: i32, scale: i32, limit: f64): f64 {
  const places = max(0, end - markAt - 1);
  const hasLeadingZero = u32(markAt !== first + 1) & u32(byteAt(first) === ZERO);
  if (markAt === first || hasLeadingZero || places >= EXACT_POWERS) return NOT_PLAIN;
  if (scale === FLOATING) {
    // While both operands are exact, their quotient is the nearest double.
    if (digits <= MAX_SAFE) return digits / powerOfTen(places);
    return places > 0 ? longFraction(first, end, markAt, 0) : NOT_PLAIN;
  }
  if (u32(scale - places) >= u32(EXACT_POWERS)) return NOT_PLAIN;
  const unscaled = digits * powerOfTen(scale - places);
  return unscaled <= limit ? unscaled : NOT_PLAIN;
}

function byteByByte(first: i32, end: i32, mark: u32, scale: i32, limit: f64): f64 {
  let digits: f64 = 0;
  let markAt = end;
  for (let at = first; at < end; at++) {
    if (digitAt(at) <= 9) digits = digits * 10 + f64(digitAt(at));
    else if (byteAt(at) === mark && markAt === end) markAt = at;
    else return scale === FLOATING ? withExponent(first, at, end, markAt) : NOT_PLAIN;
  }
  return scaled(digits, first, end, markAt, scale, limit);
}

/** Sixteen digits, the most significant first, as a number. */
function combineLanes(digits: v128): f64 {
  const pairs = i16x8.shr_u(i16x8.mul(digits, i16x8.splat((10 << 8) + 1)), 8);
  const fours = i32x4.dot_i16x8_s(pairs, i32x4.splat((1 << 16) + 100));
  const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_s(fours, fours), i32x4.splat((1 << 16) + 10_000));
  return f64(i64(i32x4.extract_lane(eights, 0)) * 100_000_000 + i64(i32x4.extract_lane(eights, 1)));
}

/** A loop over a cell's bytes mispredicts its end, so a short cell is read at once, in the last lanes of a vector. */
function unsignedNumber(first: i32, end: i32, mark: u32, scale: i32, limit: f64): f64 {
  if (ASC_FEATURE_SIMD) {
    const firstLane = LANES - (end - first);
    if (u32(firstLane) < u32(LANES)) {
      const bytes = v128.load(end - LANES, 0, 1);
      const digits = i8x16.sub(bytes, i8x16.splat(u8(ZERO)));
      const others = i8x16.bitmask(i8x16.gt_u(digits, i8x16.splat(9))) & (-1 << firstLane);
      const markLane = 31 - clz(others);
      const markAt = select(end - LANES + markLane, end, others);
      if (!((others & (others - 1)) | (i32(others !== 0) & i32(byteAt(markAt) !== mark)))) {
        // The lanes up to the mark move up by one. An index of -1 gives a zero.
        const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        const sources = i8x16.add(lanes, i8x16.gt_s(i8x16.splat(i8(markLane + 1)), lanes));
        const inCell = v128.or(sources, i8x16.lt_s(sources, i8x16.splat(i8(firstLane))));
        return inline.always(scaled(combineLanes(i8x16.swizzle(digits, inCell)), first, end, markAt, scale, limit));
      }
    }
  }
  return byteByByte(first, end, mark, scale, limit);
}

/** Digits around a decimal mark, as doubles or as unscaled decimals of at most `limit`, which must be a safe integer. */
export function readNumbers(
  text: i32,
  starts: usize,
  ends: usize,
  values: usize,
  count: i32,
  mark: u32,
  scale: i32,
  limit: f64,
): void {
  for (let row = 0; row < count; row++) {
    const start = addressOf(text, starts, row);
    const end = addressOf(text, ends, row);
    let value = NOT_PLAIN;
    if (end > start) {
      const isNegative = byteAt(start) === MINUS;
      value = unsignedNumber(start + i32(isNegative), end, mark, scale, limit);
      // Only a double has a negative zero.
      if (isNegative) value = scale === FLOATING ? -value : 0 - value;
    }
    store<f64>(values + 8 * row, value);
  }
}
