import { Failure } from '../../../core/common/errors.js';
import { encodeText, maxEncodedLength, viewOf, writeText } from '../../../core/vector/utf8.js';
import { characterCount, edgeOffset } from './characters.js';
import { ANY_CHARACTER, NOT_FOUND, Segment } from './segment.js';

/** Another byte that UTF-8 never uses, for `%`. */
const ANY_TEXT = 0xfe;

const encoded = new Uint8Array(4096);
const encodedWords = viewOf(encoded);

/** Matches UTF-8 without backtracking: the earliest match of a segment leaves the most room for those after it. */
export class LikePattern {
  private readonly prefix: Segment;
  readonly inner: readonly Segment[];
  /** Absent if the pattern has no `%`. */
  private readonly suffix: Segment | undefined;

  /** `pieces` are the encoded parts of the pattern around each `%`. */
  constructor(readonly pieces: readonly Uint8Array[]) {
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

  matches(bytes: Uint8Array, words: DataView, start: number, end: number): boolean {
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
