import { hashBytes } from '../../../core/vector/hash.js';
import { encodeText, sameBytes, viewOf } from '../../../core/vector/utf8.js';
import type { Tape } from '../../functions/json/tape.js';

/** A dictionary of object keys, which are looked up as bytes unless they are spelled with unusual escapes. */
export class Keys {
  readonly names: string[] = [];
  /** The keys as JSON strings, one after another. */
  private spellings = new Uint8Array(0);
  private view = viewOf(this.spellings);
  private readonly offsets = [0];
  private readonly byHash = new Map<number, number>();
  private readonly byName = new Map<string, number>();

  constructor(names: readonly string[] = []) {
    for (const name of names) this.add(name);
  }

  add(name: string): number {
    const position = this.names.push(name) - 1;
    const spelling = encodeText(JSON.stringify(name));
    const start = this.offsets[position];
    const end = start + spelling.length;
    if (end > this.spellings.length) {
      const grown = new Uint8Array(2 * end);
      grown.set(this.spellings);
      this.spellings = grown;
      this.view = viewOf(grown);
    }
    this.spellings.set(spelling, start);
    this.offsets.push(end);
    this.byHash.set(hashBytes(this.view, start, end), position);
    this.byName.set(name, position);
    return position;
  }

  /** The key's position, or -1. Records mostly repeat their keys in order, so the `likely` one is tried first. */
  find(tape: Tape, token: number, likely: number): number {
    const start = tape.start(token);
    const end = tape.end(token);
    if (likely < this.names.length && this.isSpelled(likely, tape.view, start, end)) return likely;
    const hashed = this.byHash.get(hashBytes(tape.view, start, end));
    if (hashed !== undefined && this.isSpelled(hashed, tape.view, start, end)) return hashed;
    return this.byName.get(tape.text(token)) ?? -1;
  }

  private isSpelled(position: number, text: DataView, start: number, end: number): boolean {
    const offset = this.offsets[position];
    return (
      this.offsets[position + 1] - offset === end - start && sameBytes(this.view, offset, text, start, end - start)
    );
  }
}
