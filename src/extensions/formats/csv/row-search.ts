/** A structural index of plain rows by SIMD, 64 bytes at a step. Each class of byte becomes a bitmask. */
import {
  type Code,
  type Definition,
  doWhile,
  i8x16,
  i32,
  i64,
  increase,
  lazyKernel,
  returnValue,
  set,
  v128,
  when,
  whileLoop,
} from '../io/wasm.js';
import { CR, LF } from './records.js';

/** The most bytes that one search covers. They and their index stay in the CPU cache. */
export const WINDOW_BYTES = 32 * 1024;
/** So many zero bytes must follow the window. */
export const STEP = 64;
/** The word of the kernel's memory where the list of offsets starts. The window comes before it. */
export const FIRST_OFFSET = (WINDOW_BYTES + 2 * STEP) / 4;
/** Offsets are listed this many at a time, needed or not, as a loop of varying length would be mispredicted. */
const OFFSETS_AT_ONCE = 12;

const any = (...masks: Code[]): Code => masks.reduce((left, right) => i64.or(left, right));
const without = (mask: Code, removed: Code): Code => i64.and(mask, i64.xor(removed, i64.const(-1)));
const isSome = (mask: Code): Code => i64.ne(mask, i64.const(0));
const lessOne = (mask: Code): Code => i64.sub(mask, i64.const(1));
const dropLowest = (mask: Code): Code => set(mask, i64.and(mask, lessOne(mask)));
const bytesToList = (mask: Code): Code => i32.shl(i32.wrap_i64(i64.popcnt(mask)), i32.const(2));

/** The bytes that follow those of a mask, given also the mask of the step before. */
function following(mask: Code, before: Code): Code {
  return any(i64.shl(mask, i64.const(1)), i64.shr_u(before, i64.const(STEP - 1)));
}

/**
 * From the row that starts at `at`, lists the end offset of each cell, and gives the number of rows before the first
 * that is not plain or not whole. A plain row has `width` cells and ends in LF or CRLF. Its quotes, if `takesQuotes` is
 * 1, enclose whole cells that hold no quote and no line break.
 */
const searchRows: Definition = (variables) => {
  const [at, end, width, delimiter, quote, takesQuotes] = variables.parameters;
  const [rows, listEnd, out, rowEnd, rowBytes] = variables.i32;
  const [quotes, feeds, returns, separators, quoted, closers, faults, left] = variables.i64;
  const [returnsBefore, closersBefore, separatorsBefore, quotedBefore] = variables.i64;
  const [allDelimiters, allQuotes, allFeeds, allReturns] = variables.v128;

  const maskOf = (wanted: Code): Code => {
    const quarter = (offset: number) => i64.extend_i32_u(i8x16.bitmask(i8x16.eq(v128.load(offset, at), wanted)));
    return any(quarter(0), ...[16, 32, 48].map((offset) => i64.shl(quarter(offset), i64.const(offset))));
  };
  const classifyBytes = [
    set(quotes, maskOf(allQuotes)),
    set(feeds, maskOf(allFeeds)),
    set(returns, maskOf(allReturns)),
    // Prefix XOR: a byte is quoted if the quotes up to it are odd in number.
    set(quoted, quotes),
    ...[1, 2, 4, 8, 16, 32].map((shift) => set(quoted, i64.xor(quoted, i64.shl(quoted, i64.const(shift))))),
    set(quoted, i64.xor(quoted, i64.shr_s(quotedBefore, i64.const(STEP - 1)))),
    set(closers, without(quotes, quoted)),
    set(separators, without(any(maskOf(allDelimiters), feeds), quoted)),
  ];
  const findFaults = set(
    faults,
    any(
      i64.and(feeds, quoted),
      without(following(returns, returnsBefore), feeds),
      without(following(closers, closersBefore), any(separators, returns)),
      without(i64.and(quotes, quoted), following(separators, separatorsBefore)),
      i64.and(quotes, lessOne(i64.extend_i32_u(takesQuotes))),
    ),
  );
  const listOffset = (index: number): Code[] => [
    i32.store(4 * index, out, i32.add(at, i32.wrap_i64(i64.ctz(left)))),
    dropLowest(left),
  ];
  const listSeparators = [
    set(out, listEnd),
    set(left, separators),
    doWhile(
      [...[...Array(OFFSETS_AT_ONCE).keys()].flatMap(listOffset), increase(out, 4 * OFFSETS_AT_ONCE)],
      isSome(left),
    ),
  ];
  const separatorsToFeed = i64.and(separators, i64.xor(feeds, lessOne(feeds)));
  const countRows = [
    set(feeds, i64.and(feeds, without(lessOne(faults), faults))),
    whileLoop(
      isSome(feeds),
      increase(rowEnd, rowBytes),
      when(i32.ne(i32.add(listEnd, bytesToList(separatorsToFeed)), rowEnd), [returnValue(rows)]),
      increase(rows, 1),
      dropLowest(feeds),
    ),
  ];
  return [
    set(allDelimiters, i8x16.splat(delimiter)),
    set(allQuotes, i8x16.splat(quote)),
    set(allFeeds, i8x16.splat(i32.const(LF))),
    set(allReturns, i8x16.splat(i32.const(CR))),
    set(rowBytes, i32.shl(width, i32.const(2))),
    set(listEnd, i32.const(4 * FIRST_OFFSET)),
    set(rowEnd, listEnd),
    set(separatorsBefore, i64.const(-1)),
    whileLoop(
      i32.lt_u(at, end),
      ...classifyBytes,
      findFaults,
      ...listSeparators,
      ...countRows,
      when(isSome(faults), [returnValue(rows)]),
      increase(listEnd, bytesToList(separators)),
      set(returnsBefore, returns),
      set(closersBefore, closers),
      set(separatorsBefore, separators),
      set(quotedBefore, quoted),
      increase(at, STEP),
    ),
    rows,
  ];
};

export const rowSearch = lazyKernel(searchRows, 4 * (FIRST_OFFSET + WINDOW_BYTES + 2 * STEP));
