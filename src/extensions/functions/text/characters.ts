import { checkArrayLength, TextBuilder } from '../../../core/functions/value-limits.js';
import { decodeText, encodeText } from '../../../core/vector/utf8.js';
import { forEachPart } from './occurrences.js';

// SQL counts code points, where JavaScript counts UTF-16 units and a vector holds UTF-8 bytes.

/** A stretch of characters or elements as `slice` takes it: a negative edge counts from the end. */
export type Window = readonly [from: number, to: number];

/** The bits of a word that are clear in four bytes of ASCII. */
export const HIGH_BITS = 0x80808080 | 0;

const SURROGATE = /[\ud800-\udfff]/;
const NOT_ASCII = /[\u0080-\uffff]/;

export function isContinuationByte(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

/** The bytes of the character that starts with this one. */
export function characterLength(firstByte: number): number {
  return firstByte < 0x80 ? 1 : Math.clz32(~firstByte << 24);
}

export function codePointAt(bytes: Uint8Array, offset: number): number {
  const first = bytes[offset];
  if (first < 0x80) return first;
  const length = characterLength(first);
  let codePoint = first & (0x7f >> length);
  for (let i = 1; i < length; i++) codePoint = (codePoint << 6) | (bytes[offset + i] & 0x3f);
  return codePoint;
}

export function countCharacters(bytes: Uint8Array, start: number, end: number): number {
  let count = end - start;
  // The top two bits of a continuation byte are 1 and 0.
  for (let i = start; i < end; i++) count -= (bytes[i] >> 7) & ~(bytes[i] >> 6);
  return count;
}

/** The offset of a window's edge in the bytes from `start` to `end`. */
export function edgeOffset(bytes: Uint8Array, start: number, end: number, edge: number): number {
  if (edge >= end - start) return end;
  let offset = edge < 0 ? end : start;
  for (let passed = 0; passed < edge && offset < end; passed++) {
    do offset++;
    while (offset < end && isContinuationByte(bytes[offset]));
  }
  for (let passed = 0; passed > edge && offset > start; passed--) {
    do offset--;
    while (isContinuationByte(bytes[offset]));
  }
  return offset;
}

export function characterCount(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  const bytes = encodeText(text);
  return countCharacters(bytes, 0, bytes.length);
}

export function byteCount(value: string | Uint8Array): number {
  return typeof value === 'string' && NOT_ASCII.test(value) ? encodeText(value).length : value.length;
}

export function bytesOf(value: string | Uint8Array): Uint8Array {
  return typeof value === 'string' ? encodeText(value) : value;
}

export function sliceText(text: string, [from, to]: Window): string {
  if (!SURROGATE.test(text)) return text.slice(from, to);
  const bytes = encodeText(text);
  return decodeText(bytes, edgeOffset(bytes, 0, bytes.length, from), edgeOffset(bytes, 0, bytes.length, to));
}

export function mapCharacters(text: string, convert: (character: string) => string): string {
  const result = new TextBuilder();
  for (const character of text) result.add(convert(character));
  return result.finish();
}

/** An empty separator splits the text into its characters. Parts past `maxParts` may be left out. */
export function splitText(text: string, separator: string, maxParts = Infinity): string[] {
  if (separator === '') {
    checkArrayLength(characterCount(text));
    return text === '' ? [''] : [...text];
  }
  const parts: string[] = [];
  forEachPart(text, separator, (part) => {
    checkArrayLength(parts.push(part));
    return parts.length < maxParts;
  });
  return parts;
}

/** Writes the characters from `start` to `end` in reverse order at `offset`. */
export function reverseBytes(bytes: Uint8Array, start: number, end: number, target: Uint8Array, offset: number): void {
  for (let read = start, written = offset + end - start; read < end; ) {
    const length = characterLength(bytes[read]);
    written -= length;
    for (let i = 0; i < length; i++) target[written + i] = bytes[read++];
  }
}

export function reverseText(text: string): string {
  const bytes = encodeText(text);
  const reversed = new Uint8Array(bytes.length);
  reverseBytes(bytes, 0, bytes.length, reversed, 0);
  return decodeText(reversed, 0, reversed.length);
}

// Case changes one character into one, whatever its neighbours. JavaScript makes 'SS' of 'ß', and knows a final sigma.

function lowerCharacter(character: string): string {
  return character === 'İ' ? 'i' : character.toLowerCase();
}

function upperCharacter(character: string): string {
  const upper = character.toUpperCase();
  if (upper.length === character.length) return upper;
  if (character === 'ß') return 'ẞ';
  // A Greek letter with a subscript iota has its capital eight or nine places on.
  const capitals = [8, 9].map((distance) => String.fromCharCode(character.charCodeAt(0) + distance));
  return capitals.find((capital) => capital.toLowerCase() === character) ?? character;
}

export function lowerText(text: string): string {
  return NOT_ASCII.test(text) ? mapCharacters(text, lowerCharacter) : text.toLowerCase();
}

export function upperText(text: string): string {
  return NOT_ASCII.test(text) ? mapCharacters(text, upperCharacter) : text.toUpperCase();
}
