import type { ArrayClass, TypedArray } from '../../../core/memory/allocator.js';

const ALIGNMENT = 8;

/**
 * Room for the arrays of one chunk, used again for the next. Fresh buffers would be cold in the cache and would keep the
 * collector busy. Arrays in shared room also cross to another thread without being copied.
 */
export class Arena {
  private used = 0;

  constructor(private room: Uint8Array = new Uint8Array(0)) {}

  /** An array that holds whatever the last use left. Once the room is used up, it has a buffer of its own. */
  take<Values extends TypedArray>(arrayClass: ArrayClass<Values>, length: number): Values {
    const { room, used } = this;
    this.used += Math.ceil((length * arrayClass.BYTES_PER_ELEMENT) / ALIGNMENT) * ALIGNMENT;
    if (this.used > room.length) return new arrayClass(length);
    return new arrayClass(room.buffer as ArrayBuffer, room.byteOffset + used, length);
  }

  copyOf<Values extends TypedArray>(values: Values): Values {
    const copy = this.take(values.constructor as ArrayClass<Values>, values.length);
    copy.set(values);
    return copy;
  }

  /** Takes back all the arrays, and makes room for as many again. */
  clear(): void {
    if (this.used > this.room.length) this.room = new Uint8Array(this.used + (this.used >> 2));
    this.used = 0;
  }
}
