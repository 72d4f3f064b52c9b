import { type Allocator, Scratch } from '../memory/allocator.js';
import { isFloating } from '../types/sql-type.js';
import { flatten } from './builder.js';
import { asText, VectorScratch } from './gather.js';
import { rowLoop } from './loops.js';
import type { KeyVector } from './normalize.js';
import { KeyNormalizer } from './normalize.js';
import type { Selection } from './selection.js';
import { nonNullRows, slotsFor } from './selection.js';
import { FOUR_WORDS, secondWord, viewOf, WORD } from './utf8.js';
import type { NumericArray, Vector } from './vector.js';
import { wordsOf } from './wide.js';

/** The finalizer of MurmurHash3, after which each bit depends on every other. No two numbers give the same. */
export function scramble(hash: number): number {
  const first = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Texts of one length under a word have the same hash only if they are the same. */
export function hashBytes(view: DataView, start: number, end: number): number {
  let hash = end - start;
  if (hash > FOUR_WORDS) {
    // Two chains, as each multiplication waits for the one before it. The last words may overlap earlier ones.
    let other = 0;
    for (let i = start; i < end - 2 * WORD; i += 2 * WORD) {
      hash = mix(hash, view.getInt32(i, true));
      other = mix(other, view.getInt32(i + WORD, true));
    }
    hash = mix(mix(hash, view.getInt32(end - 2 * WORD, true)), other) ^ view.getInt32(end - WORD, true);
  } else if (hash >= WORD) {
    const inner = secondWord(hash);
    hash = mix(mix(hash, view.getInt32(start, true)), view.getInt32(start + inner, true));
    hash = mix(hash, view.getInt32(end - WORD - inner, true)) ^ view.getInt32(end - WORD, true);
  } else if (hash > 0) {
    hash |= (view.getUint8(start) << 8) | (view.getUint8(start + (hash >> 1)) << 16) | (view.getUint8(end - 1) << 24);
  }
  return scramble(hash);
}

/** A word that only extends the sign of the one below it adds nothing, so a number hashes alike in every lane. */
function hashWords(words: Int32Array, rows: Selection, width: number, hashes: Int32Array): void {
  for (let k = 0; k < rows.length; k++) {
    const at = rows[k] * width;
    let upper = 0;
    for (let word = at + width - 1; word > at; word--) upper = mix(upper, words[word] ^ (words[word - 1] >> 31));
    hashes[rows[k]] = scramble(words[at] ^ upper);
  }
}

const hashInt32s = rowLoop('map', ['slot'], scramble);
const combine = rowLoop('map', ['slot', 'slot'], (hash: number, next: number) => Math.imul(hash, 0x9e3779b1) ^ next);

const NULL_HASH = 0x5bd1e995;

/** The bits of doubles as two words each, with one pattern for 0 and -0 and one for all NaNs. */
export function doubleWords(values: NumericArray, rows: Selection, scratch: Scratch<Float64Array>): Int32Array {
  const doubles = scratch.take(slotsFor(rows));
  const words = new Int32Array(doubles.buffer, doubles.byteOffset, 2 * doubles.length);
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    doubles[row] = values[row] + 0;
    if (Number.isNaN(values[row])) words.fill(-1, 2 * row, 2 * row + 2);
  }
  return words;
}

/** Hashes the rows of vectors. Equal values hash alike, whatever their lanes, and in every thread. */
export class Hasher {
  private readonly normalizer: KeyNormalizer;
  private readonly scratch: VectorScratch;
  private readonly present: Scratch<Int32Array>;
  private readonly columnHashes: Scratch<Int32Array>;

  constructor(memory?: Allocator) {
    this.normalizer = new KeyNormalizer(memory);
    this.scratch = new VectorScratch(memory);
    this.present = new Scratch(Int32Array, memory);
    this.columnHashes = new Scratch(Int32Array, memory);
  }

  /** Sets `hashes[row]` for each of the rows, from all the keys. Other slots among them may change too. */
  hash(keys: readonly Vector[], rows: Selection, hashes: Int32Array): Int32Array {
    const size = slotsFor(rows);
    for (const [index, key] of keys.entries()) {
      const own = index === 0 ? hashes : this.columnHashes.take(size);
      const vector = flatten(key, size);
      const present = nonNullRows(vector.nulls, rows, this.present.take(rows.length));
      if (present !== rows) own.fill(NULL_HASH, rows[0], size);
      this.hashValues(this.normalizer.normalize(vector, present), present, own);
      if (index > 0) combine(rows, hashes, hashes, own);
    }
    return hashes;
  }

  private hashValues(vector: KeyVector, rows: Selection, hashes: Int32Array): void {
    const { scratch } = this;
    if (vector.kind === 'wide') {
      hashWords(vector.words, rows, vector.width, hashes);
    } else if (vector.kind !== 'numeric') {
      const { bytes, starts, ends } = asText(vector, rows, scratch);
      const view = viewOf(bytes);
      for (let k = 0; k < rows.length; k++) hashes[rows[k]] = hashBytes(view, starts[rows[k]], ends[rows[k]]);
    } else if (isFloating(vector.type)) {
      hashWords(doubleWords(vector.values, rows, scratch.float64), rows, 2, hashes);
    } else if (vector.values instanceof Float64Array) {
      hashWords(wordsOf(vector, rows, 2, scratch.int32), rows, 2, hashes);
    } else {
      hashInt32s(rows, hashes, vector.values);
    }
  }
}
