import { Failure } from '../../../core/common/errors.js';
import type { Kernel } from '../../../core/functions/definition.js';
import type { Batch } from '../../../core/vector/batch.js';
import { narrowed, type Selection } from '../../../core/vector/selection.js';
import { encodeText, maxEncodedLength, viewOf, writeText } from '../../../core/vector/utf8.js';
import type { TextVector } from '../../../core/vector/vector.js';
import { bytePredicate } from './byte-kernel.js';
import { characterCount, edgeOffset } from './characters.js';
import { MAX_PART_LENGTH, MAX_PARTS, rowsHaving } from './part-search.js';
import { ANY_CHARACTER, NOT_FOUND, Segment } from './segment.js';

/** Another byte that UTF-8 never uses, for `%`. */
const ANY_TEXT = 0xfe;

const encoded = new Uint8Array(4096);
const encodedWords = viewOf(encoded);

/** A store here keeps the reads of `prefetchTexts` from being optimized away. */
const prefetched = new Uint8Array(1);

/** A search branches on each byte, so it would wait for scattered rows one by one. These reads are under way together. */
function prefetchTexts({ bytes, starts, ends }: TextVector, rows: Selection): void {
  let sum = 0;
  for (let k = 0; k < rows.length; k++) {
    const start = starts[rows[k]];
    const end = ends[rows[k]];
    if (start < end) sum ^= bytes[start] ^ bytes[end - 1];
  }
  prefetched[0] = sum;
}

function totalLength(parts: readonly Uint8Array[]): number {
  return parts.reduce((total, { length }) => total + length, 0);
}

/** Matches UTF-8 without backtracking: the earliest match of a segment leaves the most room for those after it. */
export class LikePattern {
  private readonly prefix: Segment;
  private readonly inner: readonly Segment[];
  /** Absent if the pattern has no `%`. */
  private readonly suffix: Segment | undefined;
  /** How the inner segments start. Only a text that has these in order can match. */
  private readonly literals: readonly Uint8Array[];
  /** Whether every such text does. */
  private readonly isOnlyLiterals: boolean;

  /** `pieces` are the encoded parts of the pattern around each `%`. */
  constructor(pieces: readonly Uint8Array[]) {
    const [prefix, ...rest] = pieces.map((piece) => new Segment(piece));
    this.prefix = prefix;
    this.suffix = rest.pop();
    this.inner = rest.filter((segment) => segment.characters > 0);
    this.literals = this.inner
      .map(({ literalStart }) => literalStart.subarray(0, MAX_PART_LENGTH))
      .filter(({ length }) => length > 0)
      .slice(0, MAX_PARTS);
    this.isOnlyLiterals = totalLength(this.literals) === totalLength(pieces);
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
    const found = this.literals.length > 0 ? rowsHaving(text, rows, this.literals) : undefined;
    if (found && this.isOnlyLiterals) {
      out.set(found);
      return narrowed(rows, out, found.length);
    }
    if (!found && this.inner.length > 0) prefetchTexts(text, rows);
    const candidates = found ?? rows;
    const words = viewOf(bytes);
    let count = 0;
    for (let k = 0; k < candidates.length; k++) {
      const row = candidates[k];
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
  prepare?: (text: TextVector, args: Batch) => TextVector,
): Kernel {
  return bytePredicate((source: string, escapeCharacter = '') => {
    const pattern = compile(source, escapeCharacter);
    if (pattern instanceof Failure) return undefined;
    return (text, args, out) => pattern.select(prepare?.(text, args) ?? text, args.rows, out);
  });
}
