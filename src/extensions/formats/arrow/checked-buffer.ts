import { ByteBuffer } from 'flatbuffers';
import { decodeText, viewOf } from '../../../core/vector/utf8.js';
import { WORD_RANGE } from '../../../core/vector/words.js';
import { expect } from '../columnar/decoding.js';

export const MALFORMED = 'its metadata is damaged';

/** No element of a vector in Arrow's metadata is smaller than an offset. */
const OFFSET_BYTES = 4;
const PAIR_BYTES = 16;

/** A FlatBuffers buffer with bounds checks. The library has no verifier, and reads zeros past the end. */
export class CheckedBuffer extends ByteBuffer {
  private readonly view = viewOf(this.bytes());

  override readUint8(offset: number): number {
    return this.view.getUint8(offset);
  }

  override readUint16(offset: number): number {
    return this.view.getUint16(offset, true);
  }

  override readInt32(offset: number): number {
    return this.view.getInt32(offset, true);
  }

  override readInt64(offset: number): bigint {
    return this.view.getBigInt64(offset, true);
  }

  /** The elements of a vector, from its generated accessors. */
  vector<Item>(length: number, itemAt: (index: number) => Item | null): Item[] {
    expect(length >= 0 && length * OFFSET_BYTES <= this.capacity(), MALFORMED);
    return Array.from({ length }, (_, index) => itemAt(index) as Item);
  }

  /** A vector of structs of two 64-bit integers, from its first element. They are exact up to 2^53. */
  pairs(length: number, first: { readonly bb_pos: number } | null): Float64Array {
    expect(length >= 0 && length * PAIR_BYTES <= this.capacity(), MALFORMED);
    const numbers = new Float64Array(2 * length);
    for (let i = 0, at = first?.bb_pos ?? 0; i < numbers.length; i++, at += PAIR_BYTES / 2) {
      numbers[i] = this.view.getInt32(at + 4, true) * WORD_RANGE + this.view.getUint32(at, true);
    }
    return numbers;
  }

  /** Decodes a string field that was read as bytes, which the library cuts short if its length is out of bounds. */
  text(bytes: Uint8Array | string | null): string {
    if (!ArrayBuffer.isView(bytes)) return bytes ?? '';
    const start = bytes.byteOffset - this.view.byteOffset;
    expect(this.readInt32(start - OFFSET_BYTES) === bytes.length, MALFORMED);
    return decodeText(bytes, 0, bytes.length);
  }
}
