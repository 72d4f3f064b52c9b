import { Failure } from '../common/errors.js';
import { needHeap } from '../common/guard.js';
import { LIMITS } from '../common/limits.js';

// A size that the arguments ask for outright, as in `repeat`, fails its row. A value that only turns out too large while
// it is being built ends the statement, as running out of memory does, so that `||` and its kin count as unable to fail.

const MAX_ELEMENTS = LIMITS.valueBytes / 32;

export const TEXT_TOO_LONG = new Failure('LIMIT', `A text value cannot be longer than ${LIMITS.valueBytes} bytes.`);
export const ARRAY_TOO_LONG = new Failure('LIMIT', `A function cannot make an array of over ${MAX_ELEMENTS} elements.`);

// A value needs more of the heap than its own size: the next function makes copies of it, or a set of its elements.
const HEAP_BYTES_PER_TEXT_BYTE = 4;
const HEAP_BYTES_PER_ELEMENT = 128;

/** Whether a text of this length is within the limit. If it is, but the heap is too small for it, this throws. */
export function allowsText(length: number): boolean {
  if (length > LIMITS.valueBytes) return false;
  needHeap(length * HEAP_BYTES_PER_TEXT_BYTE);
  return true;
}

/** As `allowsText`. */
export function allowsArray(length: number): boolean {
  if (length > MAX_ELEMENTS) return false;
  needHeap(length * HEAP_BYTES_PER_ELEMENT);
  return true;
}

export function checkTextLength(length: number): void {
  if (!allowsText(length)) throw TEXT_TOO_LONG.toError();
}

export function checkArrayLength(length: number): void {
  if (!allowsArray(length)) throw ARRAY_TOO_LONG.toError();
}

const PIECES_PER_BLOCK = 4096;

/** Collects text up to the limit. With `+=`, each of millions of small pieces would stay on the heap as a node. */
export class TextBuilder {
  private blocks = '';
  private pieces: string[] = [];
  private length = 0;

  add(piece: string): void {
    this.length += piece.length;
    checkTextLength(this.length);
    if (this.pieces.push(piece) < PIECES_PER_BLOCK) return;
    this.blocks = this.finish();
    this.pieces = [];
  }

  finish(): string {
    return this.blocks + this.pieces.join('');
  }
}

/** Joins the texts that are not NULL. */
export function joinTexts(texts: readonly (string | null)[], separator = ''): string {
  const present = texts.filter((text) => text !== null);
  checkTextLength(present.reduce((length, text) => length + text.length + separator.length, -separator.length));
  return present.join(separator);
}
