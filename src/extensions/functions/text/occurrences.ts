import { checkInterrupt } from '../../../core/common/guard.js';

/** A plain search may compare the whole part at every place in the text, so it is only for parts up to this long. */
export const SHORT_PART = 64;

const UNITS_BETWEEN_CHECKS = 1 << 22;

/** The search of Knuth, Morris and Pratt, over bytes or UTF-16 units. It reads each unit of the text once. */
export class LinearSearch {
  /** For each prefix of the part, the length of the longest shorter one that it ends with. */
  private readonly borders: Int32Array;

  constructor(private readonly part: Uint8Array | Uint16Array) {
    this.borders = new Int32Array(part.length + 1);
    for (let i = 1; i < part.length; i++) this.borders[i + 1] = this.advance(this.borders[i], part[i]);
  }

  /** Calls `goesOn` with the end of each occurrence until it says no, and gives that end, or else -1. */
  scan(unitAt: (offset: number) => number, start: number, end: number, goesOn?: (end: number) => boolean): number {
    for (let offset = start, matched = 0; offset < end; ) {
      matched = this.advance(matched, unitAt(offset++));
      if (offset % UNITS_BETWEEN_CHECKS === 0) checkInterrupt();
      if (matched < this.part.length) continue;
      if (!goesOn?.(offset)) return offset;
      matched = this.borders[matched];
    }
    return -1;
  }

  private advance(matched: number, unit: number): number {
    let length = matched;
    while (length > 0 && this.part[length] !== unit) length = this.borders[length];
    return this.part[length] === unit ? length + 1 : 0;
  }
}

/** Calls `goesOn` with the start of each occurrence, overlapping ones too, until it says no. Gives that start, or -1. */
export function findOccurrence(text: string, part: string, goesOn?: (start: number) => boolean): number {
  if (part.length > text.length) return -1;
  if (part.length <= SHORT_PART) {
    let start = text.indexOf(part);
    while (start >= 0 && goesOn?.(start)) start = text.indexOf(part, start + 1);
    return start;
  }
  const search = new LinearSearch(new Uint16Array(part.length).map((_, index) => part.charCodeAt(index)));
  const unitAt = (offset: number) => text.charCodeAt(offset);
  const end = search.scan(unitAt, 0, text.length, goesOn && ((offset) => goesOn(offset - part.length)));
  return end < 0 ? -1 : end - part.length;
}

/** Calls `goesOn` with each part between separators, which are not empty, until it says no. */
export function forEachPart(text: string, separator: string, goesOn: (part: string, isLast: boolean) => boolean): void {
  let partStart = 0;
  const stop = findOccurrence(text, separator, (start) => {
    if (start < partStart) return true;
    const part = text.slice(partStart, start);
    partStart = start + separator.length;
    return goesOn(part, false);
  });
  if (stop < 0) goesOn(text.slice(partStart), true);
}
