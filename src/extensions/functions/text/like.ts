import { Failure } from '../../../core/common/errors.js';
import { checkInterrupt } from '../../../core/common/guard.js';
import type { Kernel } from '../../../core/functions/definition.js';
import { narrowed, type Selection } from '../../../core/vector/selection.js';
import { encodeText, maxEncodedLength, viewOf, writeText } from '../../../core/vector/utf8.js';
import type { TextVector } from '../../../core/vector/vector.js';
import { rememberLast } from '../common/remember-last.js';
import { characterCount, countCharacters, edgeOffset, isContinuationByte } from './characters.js';
import { constantOptions, spanOf } from './kernels.js';

// UTF-8 never uses these bytes, so they can stand for the wildcards in an encoded pattern.
const ANY_CHARACTER = 0xff;
const ANY_TEXT = 0xfe;

const NOT_FOUND = -1;
/** As many pairs of bytes as the bits of one byte can stand for. */
const MAX_STRIDE = 8;
const PAIR_SLOTS = 1024;
const LONG_MATCH = 64;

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

/** A search in which matches fail late takes time in the length of the text times that of the pattern. */
function mismatchAfter(matched: number): number {
  if (matched > LONG_MATCH) checkInterrupt();
  return NOT_FOUND;
}

/** What lies between two `%` of a pattern. */
class Segment {
  readonly characters: number;
  /** How far apart the pairs of bytes lie that a search looks at; 0 if it must try every position. */
  readonly stride: number;
  /** For each pair of bytes, the positions at which the segment may have it, as bits. */
  private pairs: Uint8Array | undefined;

  constructor(readonly pattern: Uint8Array) {
    this.characters = countCharacters(pattern, 0, pattern.length);
    const wildcard = pattern.indexOf(ANY_CHARACTER);
    this.stride = Math.max(0, Math.min((wildcard < 0 ? pattern.length : wildcard) - 1, MAX_STRIDE));
  }

  /** The end of a match that begins at `start`. */
  matchAt(bytes: Uint8Array, start: number, end: number): number {
    const { pattern } = this;
    let offset = start;
    for (let i = 0; i < pattern.length; i++) {
      if (offset >= end) return NOT_FOUND;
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

const encoded = new Uint8Array(4096);
const encodedWords = viewOf(encoded);

/** Matches UTF-8 without backtracking: the earliest match of a segment leaves the most room for those after it. */
export class LikePattern {
  private readonly prefix: Segment;
  private readonly inner: readonly Segment[];
  /** Absent if the pattern has no `%`. */
  private readonly suffix: Segment | undefined;

  /** `pieces` are the encoded parts of the pattern around each `%`. */
  constructor(pieces: readonly Uint8Array[]) {
    const [prefix, ...rest] = pieces.map((piece) => new Segment(piece));
    this.prefix = prefix;
    this.suffix = rest.pop();
    this.inner = rest.filter((segment) => segment.characters > 0);
  }

  test(text: string): boolean {
    if (maxEncodedLength(text) <= encoded.length) {
      return this.matches(encoded, encodedWords, 0, writeText(text, encoded, 0));
    }
    const bytes = encodeText(text);
    return this.matches(bytes, viewOf(bytes), 0, bytes.length);
  }

  select(text: TextVector, rows: Selection, out: Int32Array): Selection {
    const { bytes, starts, ends } = text;
    const words = viewOf(bytes);
    // One search for the longest segment runs across the rows, and passes over those that cannot match.
    const longest = this.inner.toSorted((left, right) => right.stride - left.stride).at(0);
    const limit = longest && spanOf(text, rows)?.[1];
    let hitEnd = 0;
    let count = 0;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      if (longest && limit !== undefined) {
        if (hitEnd <= starts[row]) hitEnd = longest.find(bytes, words, starts[row], limit);
        if (hitEnd === NOT_FOUND) break;
        if (hitEnd > ends[row]) continue;
      }
      if (this.matches(bytes, words, starts[row], ends[row])) out[count++] = row;
    }
    return narrowed(rows, out, count);
  }

  private matches(bytes: Uint8Array, words: DataView, start: number, end: number): boolean {
    const { prefix, inner, suffix } = this;
    let offset = prefix.matchAt(bytes, start, end);
    if (!suffix) return offset === end;
    for (let i = 0; i < inner.length && offset !== NOT_FOUND; i++) offset = inner[i].find(bytes, words, offset, end);
    if (offset === NOT_FOUND) return false;
    if (suffix.characters === 0) return true;
    return suffix.matchAt(bytes, edgeOffset(bytes, offset, end, -suffix.characters), end) === end;
  }
}

const WILDCARDS: Partial<Record<number, number>> = { 37: ANY_TEXT, 95: ANY_CHARACTER };
/** Each `%` costs an object, so their number is bounded. */
const MAX_PIECES = 10_000;

export function compileLike(pattern: string, escapeCharacter: string): LikePattern | Failure {
  if (characterCount(escapeCharacter) > 1) {
    return new Failure('ARGUMENT', 'The ESCAPE of LIKE must be one character, or empty.');
  }
  const bytes = encodeText(pattern);
  const escapeSegment = new Segment(encodeText(escapeCharacter));
  const pieces: Uint8Array[] = [];
  let pieceStart = 0;
  let written = 0;
  for (let read = 0; read < bytes.length; read++) {
    const escaped = escapeSegment.matchAt(bytes, read, bytes.length);
    if (escaped === bytes.length)
      return new Failure('ARGUMENT', 'A LIKE pattern cannot end with its escape character.');
    const byte = escaped > read ? bytes[escaped] : (WILDCARDS[bytes[read]] ?? bytes[read]);
    read = Math.max(read, escaped);
    if (byte !== ANY_TEXT) {
      bytes[written++] = byte;
    } else {
      pieces.push(bytes.subarray(pieceStart, written));
      pieceStart = written;
      if (pieces.length > MAX_PIECES) return new Failure('LIMIT', `A LIKE pattern cannot have over ${MAX_PIECES} '%'.`);
    }
  }
  return new LikePattern([...pieces, bytes.subarray(pieceStart, written)]);
}

/** Matches a column against a constant pattern, after `prepare`, if given, has had its turn at the column. */
export function matchKernel(
  compile: (pattern: string, escapeCharacter: string) => LikePattern | Failure,
  prepare?: Kernel,
): Kernel {
  const patternFor = rememberLast(compile);
  return {
    select(args, out) {
      const options = constantOptions<string>(args.columns);
      const pattern = options && patternFor(options[0], options[1]);
      if (!(pattern instanceof LikePattern)) return undefined;
      const text = prepare ? prepare.evaluate?.(args, new Map()) : args.columns[0];
      return text?.kind === 'text' ? pattern.select(text, args.rows, out) : undefined;
    },
  };
}
