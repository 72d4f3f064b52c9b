import { decodeText, viewOf } from '../../../core/vector/utf8.js';
import { bytesAt } from '../columnar/decoding.js';

/** A 64-bit integer, which is exact up to 2^53: lengths and offsets past that fail their checks anyway. */
export function int64At(view: DataView, at: number): number {
  return view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
}

/** A FlatBuffers table, read by field number. Every read is checked against the end of the bytes. */
export class FlatTable {
  private constructor(
    private readonly bytes: Uint8Array,
    private readonly view: DataView,
    private readonly start: number,
  ) {}

  static root(bytes: Uint8Array): FlatTable {
    const view = viewOf(bytes);
    return new FlatTable(bytes, view, view.getUint32(0, true));
  }

  /** A field of 1, 2, 4 or 8 bytes. An absent one has its default. */
  integer(field: number, width: number, absent = 0): number {
    const at = this.positionOf(field);
    if (at === undefined) return absent;
    if (width === 1) return this.view.getUint8(at);
    if (width === 2) return this.view.getInt16(at, true);
    return width === 4 ? this.view.getInt32(at, true) : int64At(this.view, at);
  }

  boolean(field: number): boolean {
    return this.integer(field, 1) !== 0;
  }

  table(field: number): FlatTable | undefined {
    const at = this.positionOf(field);
    return at === undefined ? undefined : new FlatTable(this.bytes, this.view, this.follow(at));
  }

  string(field: number): string {
    const { first, length } = this.vector(field, 1);
    return decodeText(this.bytes, first, first + length);
  }

  tables(field: number): FlatTable[] {
    return this.structs(field, 4, (view, at) => new FlatTable(this.bytes, view, this.follow(at)));
  }

  /** The elements of a vector, `width` bytes each, as `read` sees them. */
  structs<Item>(field: number, width: number, read: (view: DataView, at: number) => Item): Item[] {
    const { first, length } = this.vector(field, width);
    return Array.from({ length }, (_, index) => read(this.view, first + index * width));
  }

  private vector(field: number, width: number): { first: number; length: number } {
    const at = this.positionOf(field);
    if (at === undefined) return { first: 0, length: 0 };
    const first = this.follow(at) + 4;
    const length = this.view.getUint32(first - 4, true);
    return { first, length: bytesAt(this.bytes, first, length * width).length / width };
  }

  private follow(at: number): number {
    return at + this.view.getUint32(at, true);
  }

  private positionOf(field: number): number | undefined {
    const layout = this.start - this.view.getInt32(this.start, true);
    const slot = 4 + 2 * field;
    const offset = slot < this.view.getUint16(layout, true) ? this.view.getUint16(layout + slot, true) : 0;
    return offset === 0 ? undefined : this.start + offset;
  }
}
