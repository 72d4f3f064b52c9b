import { checkInterrupt } from '../../../core/common/guard.js';
import { viewOf } from '../../../core/vector/utf8.js';
import { countCharacters, edgeOffset, isContinuationByte } from './characters.js';
import { LinearSearch, SHORT_PART } from './occurrences.js';

/** UTF-8 never uses this byte, so it can stand for the `_` of LIKE. */
export const ANY_CHARACTER = 0xff;

export const NOT_FOUND = -1;
/** As many pairs of bytes as the bits of one byte can stand for. */
const MAX_STRIDE = 8;
const PAIR_SLOTS = 1024;

/** Hashes the two bytes at `offset`, so that no two pairs of lower-case letters share a slot. */
function pairSlot(words: DataView, offset: number): number {
  const pair = words.getUint16(offset, true);
  return (pair ^ (pair >> 3)) & (PAIR_SLOTS - 1);
}

/** Passes over probes whose pair is not in the table, two at a turn. V8 runs this loop faster on its own. */
function nextCandidate(pairs: Uint8Array, words: DataView, from: number, limit: number, stride: number): number {
  let probe = from;
  while (probe + stride < limit) {
    if (pairs[pairSlot(words, probe)] !== 0) return probe;
    probe = (probe + stride) | 0;
    if (pairs[pairSlot(words, probe)] !== 0) return probe;
    probe = (probe + stride) | 0;
  }
  return probe;
}

/** Matches that fail within this many bytes leave a search linear, and are not counted. */
const EARLY_MISMATCH = 3;
const STEPS_PER_CHECK = 1 << 16;
let uncheckedSteps = 0;

/** With a wildcard, a search in which matches fail late takes time in the length of the text times that of the pattern. */
function mismatchAfter(matched: number): number {
  if (matched <= EARLY_MISMATCH) return NOT_FOUND;
  uncheckedSteps += matched;
  if (uncheckedSteps >= STEPS_PER_CHECK) {
    uncheckedSteps = 0;
    checkInterrupt();
  }
  return NOT_FOUND;
}

function findByte(byte: number, bytes: Uint8Array, start: number, end: number): number {
  for (let offset = start; offset < end; offset++) if (bytes[offset] === byte) return offset + 1;
  return NOT_FOUND;
}

function findLinearly(search: LinearSearch, bytes: Uint8Array, start: number, end: number): number {
  return search.scan((offset) => bytes[offset], start, end);
}

/** Encoded text to search for, such as what lies between two `%` of a pattern. */
export class Segment {
  readonly characters: number;
  /** What comes before its first wildcard. */
  readonly literalStart: Uint8Array;
  /** How far apart the pairs of bytes lie that a search looks at; 0 if it must try every position. */
  private readonly stride: number;
  /** For each pair of bytes, the positions at which the segment may have it, as bits. */
  private pairs: Uint8Array | undefined;
  private readonly linear: LinearSearch | undefined;

  constructor(readonly pattern: Uint8Array) {
    this.characters = countCharacters(pattern, 0, pattern.length);
    const wildcard = pattern.indexOf(ANY_CHARACTER);
    this.literalStart = wildcard < 0 ? pattern : pattern.subarray(0, wildcard);
    this.stride = Math.max(0, Math.min(this.literalStart.length - 1, MAX_STRIDE));
    this.linear = wildcard < 0 && pattern.length > SHORT_PART ? new LinearSearch(pattern) : undefined;
  }

  /** The end of a match that begins at `start`. */
  matchAt(bytes: Uint8Array, start: number, end: number): number {
    const { pattern } = this;
    if (end - start < pattern.length) return NOT_FOUND;
    let offset = start;
    for (let i = 0; i < pattern.length; i++) {
      if (offset >= end) return mismatchAfter(i);
      if (pattern[i] === bytes[offset]) offset++;
      else if (pattern[i] === ANY_CHARACTER) offset = edgeOffset(bytes, offset, end, 1);
      else return mismatchAfter(i);
    }
    return offset;
  }

  /**
   * The end of the first match. Every match covers one of the pairs of bytes that lie `stride` apart, so only those are
   * read. Unlike a skip that depends on the byte, a fixed one lets the processor work on several steps at once.
   */
  find(bytes: Uint8Array, words: DataView, start: number, end: number): number {
    const { stride } = this;
    if (this.linear) return findLinearly(this.linear, bytes, start, end);
    if (stride === 0) return this.findAnywhere(bytes, start, end);
    const pairs = this.pairs ?? this.indexPairs();
    for (let probe = start + stride - 1; ; probe += stride) {
      probe = nextCandidate(pairs, words, probe, end - 1, stride);
      if (probe >= end - 1) return NOT_FOUND;
      let candidates = pairs[pairSlot(words, probe)];
      while (candidates !== 0) {
        const position = 31 - Math.clz32(candidates);
        const matchEnd = this.matchAt(bytes, probe - position, end);
        if (matchEnd !== NOT_FOUND) return matchEnd;
        candidates ^= 1 << position;
      }
    }
  }

  private findAnywhere(bytes: Uint8Array, start: number, end: number): number {
    const first = this.pattern[0];
    if (this.pattern.length === 1 && first !== ANY_CHARACTER) return findByte(first, bytes, start, end);
    for (let offset = start; offset < end; offset++) {
      if (first !== ANY_CHARACTER) while (offset < end && bytes[offset] !== first) offset++;
      else if (isContinuationByte(bytes[offset])) continue;
      const matchEnd = this.matchAt(bytes, offset, end);
      if (matchEnd !== NOT_FOUND) return matchEnd;
    }
    return NOT_FOUND;
  }

  private indexPairs(): Uint8Array {
    const words = viewOf(this.pattern);
    this.pairs = new Uint8Array(PAIR_SLOTS);
    for (let i = 0; i < this.stride; i++) this.pairs[pairSlot(words, i)] |= 1 << i;
    return this.pairs;
  }
}
