// The search for the parts of a LIKE pattern in a column's bytes.

/** A part takes this many bytes: up to sixteen of text, and then its length. */
const PART_BYTES: u32 = 32;

function isAt(at: usize, part: usize, length: u32): bool {
  const differing = i8x16.bitmask(i8x16.ne(v128.load(at, 0, 1), v128.load(part)));
  return (differing & ((1 << length) - 1)) === 0;
}

/** The end of the part's first occurrence from `start` to `end`, or else `end + 1`. */
function find(start: usize, end: usize, part: usize): usize {
  const length = load<u8>(part, 16);
  // Few places have both the part's first byte and its last.
  const firsts = v128.load8_splat(part);
  const lasts = v128.load8_splat(part + length - 1);
  for (let at = start; at + length <= end; at += 16) {
    const hasFirst = i8x16.eq(v128.load(at, 0, 1), firsts);
    const hasLast = i8x16.eq(v128.load(at + length - 1, 0, 1), lasts);
    for (let places = i8x16.bitmask(v128.and(hasFirst, hasLast)); places !== 0; places &= places - 1) {
      if (inline.always(isAt(at + ctz(places), part, length))) return min(at + ctz(places) + length, end + 1);
    }
  }
  return end + 1;
}

/**
 * Keeps those of the `count` rows whose text has the parts in order, and gives their number. The texts ascend and end by
 * `limit`, so one search for the first part runs across the rows. `starts` and `ends` are offsets from `text`.
 */
export function selectHaving(
  text: usize,
  limit: usize,
  starts: usize,
  ends: usize,
  rows: usize,
  count: u32,
  parts: usize,
  partCount: u32,
): u32 {
  let kept: u32 = 0;
  let hitStart: usize = 0;
  const firstLength = load<u8>(parts, 16);
  for (let k: u32 = 0; k < count; k++) {
    const row = load<u32>(rows + 4 * k);
    const start = text + load<u32>(starts + 4 * row);
    const end = text + load<u32>(ends + 4 * row);
    if (hitStart < start) hitStart = find(start, limit, parts) - firstLength;
    let at = hitStart + firstLength;
    if (at > limit) break;
    for (let part: u32 = 1; part < partCount && at <= end; part++) at = find(at, end, parts + part * PART_BYTES);
    if (at <= end) store<u32>(rows + 4 * kept++, row);
  }
  return kept;
}
