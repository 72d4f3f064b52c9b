import type { Allocator } from '../../../core/memory/allocator.js';
import type { TextOutput } from '../../../core/vector/text-output.js';
import { encodeText } from '../../../core/vector/utf8.js';
import { rewriting } from './byte-kernel.js';
import { characterLength, codePointAt, HIGH_BITS, lowerText, upperText } from './characters.js';

const EACH_BYTE = 0x01010101;
const CODE_POINTS = 0x110000;

/** One case, with each wider character's UTF-8 in that case as a little-endian word, once it has been seen. */
class Case {
  /** The first of the 26 ASCII letters that change. */
  readonly first: number;
  private words: Int32Array | undefined;

  constructor(
    firstLetter: string,
    private readonly convert: (text: string) => string,
  ) {
    this.first = firstLetter.charCodeAt(0);
  }

  wordFor(codePoint: number): number {
    this.words ??= new Int32Array(CODE_POINTS);
    this.words[codePoint] ||= encodeText(this.convert(String.fromCodePoint(codePoint))).reduceRight(
      (word, byte) => (word << 8) | byte,
      0,
    );
    return this.words[codePoint];
  }
}

const CASES = { lower: new Case('A', lowerText), upper: new Case('a', upperText) };

function addInCase(target: Case, source: Uint8Array, words: DataView, start: number, end: number, output: TextOutput) {
  // A character grows by half at most, and the last is written as a whole word.
  output.reserve(end - start + ((end - start) >> 1) + 4);
  const { bytes, view } = output;
  const { first } = target;
  // Adding these sets the high bit of each byte that is at least the first letter, or past the last.
  const fromFirst = Math.imul(0x80 - first, EACH_BYTE);
  const pastLast = Math.imul(0x80 - first - 26, EACH_BYTE);
  let written = output.length;
  for (let read = start; read < end; ) {
    for (; read + 4 <= end; read += 4, written += 4) {
      const word = words.getInt32(read, true);
      if ((word & HIGH_BITS) !== 0) break;
      view.setInt32(written, word ^ (((word + fromFirst) & ~(word + pastLast) & HIGH_BITS) >>> 2), true);
    }
    for (; read < end && source[read] < 0x80; read++) {
      bytes[written++] = (source[read] - first) >>> 0 < 26 ? source[read] ^ 0x20 : source[read];
    }
    while (read < end && source[read] >= 0x80) {
      const word = target.wordFor(codePointAt(source, read));
      view.setInt32(written, word, true);
      written += characterLength(word & 0xff);
      read += characterLength(source[read]);
    }
  }
  output.length = written;
}

export function changingCase(to: 'lower' | 'upper', memory: Allocator) {
  const target = CASES[to];
  return rewriting(memory, (bytes, view, start, end, output) => addInCase(target, bytes, view, start, end, output));
}
