import type { Allocator } from '../../memory/allocator.js';
import { hashBytes } from '../hash.js';
import { rowLoop } from '../loops.js';
import type { Selection } from '../selection.js';
import { copyWords, sameBytes, viewOf, WORD } from '../utf8.js';
import type { Dictionary, DictionaryVector, TextVector } from '../vector.js';
import type { IdCounter } from './prefetch.js';
import { BLOCK_ROWS, blocksOf, CACHED_BYTES, prefetch } from './prefetch.js';

/** A slot is the hash, the id plus one, and the page and the place in it where the text lies, after its length. */
const SLOT = 4;
const UNRESOLVED = -2;
/** Hashing a text takes about as long as setting up the ids of this many entries. */
const ENTRIES_PER_HASH = 16;
/** Hashing can be deferred only from the first batch on, so for that the ids are set up on fewer rows. */
const ENTRIES_PER_FIRST_ROW = 1024;

const MIN_PAGE_BYTES = 256;
const MAX_PAGE_BYTES = 1 << 24;

const idsByCode = rowLoop('ids', ['slot', 'whole'], (code: number, entryIds: Int32Array) => entryIds[code]);

/** Numbers the entries that have no id yet from `firstId` on, and gives the next free id. */
function numberCodes(
  codes: Int32Array,
  rows: Selection,
  ids: Int32Array,
  entryIds: Int32Array,
  firstId: number,
): number {
  let nextId = firstId;
  for (let k = 0; k < rows.length; k++) {
    const row = rows[k];
    if (ids[row] >= 0) continue;
    if (entryIds[codes[row]] < 0) entryIds[codes[row]] = nextId++;
    ids[row] = entryIds[codes[row]];
  }
  return nextId;
}

const hashes = new Int32Array(BLOCK_ROWS);
const places = new Int32Array(BLOCK_ROWS);

/** Numbers distinct byte strings, by open addressing. */
export class TextTable {
  private slots: Int32Array;
  private readonly pages: DataView[] = [];
  /** The first free byte of the last page. */
  private pageEnd = 0;
  private count = 0;
  /** The ids of the entries of the last dictionary, so that each is hashed once. */
  private resolved: { dictionary: number; adding: boolean; rowsSeen: number; ids?: Int32Array } | undefined;
  /** While all texts come from one dictionary of distinct entries, their codes tell them apart and none is hashed. */
  private deferred: { readonly entries: Dictionary; readonly ids: Int32Array } | undefined;

  constructor(
    private readonly counter: IdCounter,
    private readonly memory: Allocator,
  ) {
    this.slots = memory.allocate(Int32Array, 4 * SLOT);
  }

  lookUp({ bytes, starts, ends }: TextVector, rows: Selection, ids: Int32Array, adding: boolean): void {
    this.hashDeferred();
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
    if (this.resolved?.dictionary !== entries.id || this.resolved.adding !== adding) {
      this.hashDeferred();
      this.resolved = { dictionary: entries.id, adding, rowsSeen: 0 };
    }
    const { resolved } = this;
    const mayDefer = adding && entries.isDistinct && this.count === 0;
    resolved.rowsSeen += rows.length;
    if (resolved.rowsSeen * (mayDefer ? ENTRIES_PER_FIRST_ROW : ENTRIES_PER_HASH) >= entries.starts.length)
      resolved.ids ??= new Int32Array(entries.starts.length).fill(UNRESOLVED);
    const entryIds = resolved.ids;
    if (entryIds && idsByCode(rows, ids, codes, entryIds) >= 0) return;
    if (entryIds && mayDefer) {
      this.deferred ??= { entries, ids: entryIds };
      this.counter.size = numberCodes(codes, rows, ids, entryIds, this.counter.size);
      return;
    }
    const view = viewOf(entries.bytes);
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const code = codes[row];
      let id = entryIds ? entryIds[code] : UNRESOLVED;
      if (id === UNRESOLVED) {
        const [start, end] = [entries.starts[code], entries.ends[code]];
        id = this.idOf(hashBytes(view, start, end), view, start, end, adding);
        if (entryIds) entryIds[code] = id;
      }
      ids[row] = id;
    }
  }

  private hashDeferred(): void {
    if (!this.deferred) return;
    const { entries, ids } = this.deferred;
    const view = viewOf(entries.bytes);
    this.deferred = undefined;
    for (let code = 0; code < ids.length; code++) {
      if (ids[code] < 0) continue;
      const [start, end] = [entries.starts[code], entries.ends[code]];
      const hash = hashBytes(view, start, end);
      this.insert(this.slotOf(hash, view, start, end), ids[code], hash, view, start, end);
    }
  }

  /** First the slots, and then the texts that they point to. */
  private prefetchBlock(count: number): number {
    const { slots, pages } = this;
    const mask = slots.length - SLOT;
    for (let k = 0; k < count; k++) places[k] = (hashes[k] << 2) & mask;
    let sum = prefetch(slots, places, count);
    for (let k = 0; k < count; k++) {
      const slot = slots[places[k]] === hashes[k] ? places[k] : (places[k] + SLOT) & mask;
      sum ^= pages[slots[slot + 2]].getInt32(slots[slot + 3], true);
    }
    return sum;
  }

  private idOf(hash: number, view: DataView, start: number, end: number, adding: boolean): number {
    const slot = this.slotOf(hash, view, start, end);
    const id = this.slots[slot + 1] - 1;
    return id < 0 && adding ? this.insert(slot, this.counter.size++, hash, view, start, end) : id;
  }

  /** The text's slot, or the empty one where it belongs. */
  private slotOf(hash: number, view: DataView, start: number, end: number): number {
    const { slots } = this;
    const mask = slots.length - SLOT;
    let slot = (hash << 2) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + SLOT) & mask) {
      if (slots[slot] !== hash) continue;
      const page = this.pages[slots[slot + 2]];
      const at = slots[slot + 3];
      if (page.getInt32(at, true) === end - start && sameBytes(view, start, page, at + WORD, end - start)) break;
    }
    return slot;
  }

  private insert(slot: number, id: number, hash: number, view: DataView, start: number, end: number): number {
    const { slots } = this;
    const page = this.pageWithRoom(WORD + end - start);
    slots[slot] = hash;
    slots[slot + 1] = id + 1;
    slots[slot + 2] = this.pages.length - 1;
    slots[slot + 3] = this.pageEnd;
    page.setInt32(this.pageEnd, end - start, true);
    this.pageEnd = copyWords(view, start, end, page, this.pageEnd + WORD);
    if (++this.count * 2 * SLOT > slots.length) this.rehash();
    return id;
  }

  private pageWithRoom(length: number): DataView {
    const { pages } = this;
    const lastLength = pages.length === 0 ? 0 : pages[pages.length - 1].byteLength;
    if (this.pageEnd + length > lastLength) {
      const bytes = Math.max(length, MIN_PAGE_BYTES, Math.min(MAX_PAGE_BYTES, 2 * lastLength));
      pages.push(viewOf(this.memory.allocate(Uint8Array, bytes)));
      this.pageEnd = 0;
    }
    return pages[pages.length - 1];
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
