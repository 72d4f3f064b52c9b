import { SkepError } from '../../common/errors.js';
import type { Allocator } from '../../memory/allocator.js';
import { MAX_INT32 } from '../../types/exact.js';
import { idLoop } from '../row-loops.js';
import type { Selection } from '../selection.js';
import { copyWords, FOUR_WORDS, secondWord, viewOf, WORD } from '../utf8.js';
import type { DictionaryVector, TextVector } from '../vector.js';
import type { IdCounter } from './number-table.js';
import { BLOCK_ROWS, blocksOf, CACHED_BYTES, prefetch } from './prefetch.js';

/** A slot is the hash, the id plus one, and where the text starts and ends in `bytes`. */
const SLOT = 4;
const UNRESOLVED = -2;

const idsByCode = idLoop((row, codes: Int32Array, entryIds: Int32Array) => entryIds[codes[row]]);

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** Texts of one length under a word have the same hash only if they are the same. */
export function hashBytes(view: DataView, start: number, end: number): number {
  let hash = end - start;
  if (hash > FOUR_WORDS) {
    for (let i = start; i < end - WORD; i += WORD) hash = mix(hash, view.getInt32(i, true));
    // The last word may overlap the one before it, which spares a loop over the odd bytes.
    hash ^= view.getInt32(end - WORD, true);
  } else if (hash >= WORD) {
    const inner = secondWord(hash);
    hash = mix(mix(hash, view.getInt32(start, true)), view.getInt32(start + inner, true));
    hash = mix(hash, view.getInt32(end - WORD - inner, true)) ^ view.getInt32(end - WORD, true);
  } else if (hash > 0) {
    hash |= (view.getUint8(start) << 8) | (view.getUint8(start + (hash >> 1)) << 16) | (view.getUint8(end - 1) << 24);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** For two texts with the same hash and length. */
function sameBytes(left: DataView, leftStart: number, right: DataView, rightStart: number, length: number): boolean {
  const last = length - WORD;
  if (last < 0) return true;
  let difference = left.getInt32(leftStart + last, true) ^ right.getInt32(rightStart + last, true);
  if (length > FOUR_WORDS) {
    for (let i = 0; i < last; i += WORD) {
      difference |= left.getInt32(leftStart + i, true) ^ right.getInt32(rightStart + i, true);
    }
  } else {
    const inner = secondWord(length);
    difference |= left.getInt32(leftStart, true) ^ right.getInt32(rightStart, true);
    difference |= left.getInt32(leftStart + inner, true) ^ right.getInt32(rightStart + inner, true);
    difference |= left.getInt32(leftStart + last - inner, true) ^ right.getInt32(rightStart + last - inner, true);
  }
  return difference === 0;
}

const hashes = new Int32Array(BLOCK_ROWS);
const places = new Int32Array(BLOCK_ROWS);

/** Numbers distinct byte strings, by open addressing. */
export class TextTable {
  private slots: Int32Array;
  private bytes: Uint8Array = new Uint8Array(0);
  private view = viewOf(this.bytes);
  private byteCount = 0;
  private count = 0;
  /** The ids of the entries of the last dictionary, so that each is hashed once. */
  private resolved: { entries: TextVector; adding: boolean; ids: Int32Array } | undefined;

  constructor(
    private readonly counter: IdCounter,
    private readonly memory: Allocator,
  ) {
    this.slots = memory.allocate(Int32Array, 4 * SLOT);
  }

  lookUp({ bytes, starts, ends }: TextVector, rows: Selection, ids: Int32Array, adding: boolean): void {
    if (adding && this.resolved?.adding === false) this.resolved = undefined;
    const view = viewOf(bytes);
    for (const block of blocksOf(rows)) {
      for (let k = 0; k < block.length; k++) hashes[k] = hashBytes(view, starts[block[k]], ends[block[k]]);
      if (this.slots.byteLength > CACHED_BYTES) this.prefetchBlock(block.length);
      for (let k = 0; k < block.length; k++) {
        const row = block[k];
        ids[row] = this.idOf(hashes[k], view, starts[row], ends[row], adding);
      }
    }
  }

  lookUpCodes({ codes, entries }: DictionaryVector, rows: Selection, ids: Int32Array, adding: boolean): void {
    if (this.resolved?.entries !== entries || this.resolved.adding !== adding) {
      this.resolved = { entries, adding, ids: new Int32Array(entries.starts.length).fill(UNRESOLVED) };
    }
    const entryIds = this.resolved.ids;
    if (idsByCode(rows, ids, codes, entryIds, null) >= 0) return;
    const view = viewOf(entries.bytes);
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const code = codes[row];
      let id = entryIds[code];
      if (id === UNRESOLVED) {
        const [start, end] = [entries.starts[code], entries.ends[code]];
        id = this.idOf(hashBytes(view, start, end), view, start, end, adding);
        entryIds[code] = id;
      }
      ids[row] = id;
    }
  }

  /** First the slots, and then the texts that they point to. */
  private prefetchBlock(count: number): void {
    const { slots } = this;
    const mask = slots.length - SLOT;
    for (let k = 0; k < count; k++) places[k] = (hashes[k] << 2) & mask;
    prefetch(slots, places, count);
    for (let k = 0; k < count; k++) {
      const slot = slots[places[k]] === hashes[k] ? places[k] : (places[k] + SLOT) & mask;
      places[k] = Math.min(slots[slot + 2], this.bytes.length - 1);
    }
    prefetch(this.bytes, places, count);
  }

  private idOf(hash: number, view: DataView, start: number, end: number, adding: boolean): number {
    const { slots } = this;
    const mask = slots.length - SLOT;
    let slot = (hash << 2) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + SLOT) & mask) {
      if (slots[slot] !== hash || slots[slot + 3] - slots[slot + 2] !== end - start) continue;
      if (sameBytes(view, start, this.view, slots[slot + 2], end - start)) return slots[slot + 1] - 1;
    }
    return adding ? this.insert(slot, hash, view, start, end) : -1;
  }

  private insert(slot: number, hash: number, view: DataView, start: number, end: number): number {
    const needed = this.byteCount + end - start;
    if (needed > this.bytes.length) {
      if (needed > MAX_INT32) throw new SkepError('LIMIT', 'The keys of a hash table cannot exceed 2 GB of text.');
      this.bytes = this.memory.grow(this.bytes, needed);
      this.view = viewOf(this.bytes);
    }
    const { slots } = this;
    slots[slot] = hash;
    slots[slot + 1] = ++this.counter.size;
    slots[slot + 2] = this.byteCount;
    this.byteCount = copyWords(view, start, end, this.view, this.byteCount);
    slots[slot + 3] = this.byteCount;
    if (++this.count * 2 * SLOT > slots.length) this.rehash();
    return this.counter.size - 1;
  }

  private rehash(): void {
    const old = this.slots;
    const slots = this.memory.allocate(Int32Array, old.length * 2);
    const mask = slots.length - SLOT;
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + 1] === 0) continue;
      let to = (old[from] << 2) & mask;
      while (slots[to + 1] !== 0) to = (to + SLOT) & mask;
      for (let i = 0; i < SLOT; i++) slots[to + i] = old[from + i];
    }
    this.memory.free(old);
    this.slots = slots;
  }
}
