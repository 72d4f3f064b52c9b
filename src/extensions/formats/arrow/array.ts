import type { FlatVector } from '../../../core/vector/vector.js';
import { bytesAt } from '../columnar/decoding.js';
import type { ArrowType } from './types.js';

/** A decoded dictionary. */
export interface Dictionary {
  readonly values: FlatVector;
  readonly size: number;
}

/** One of an array's buffers, which may still lie in its file. */
export interface ArrowBuffer {
  /** As it is stored, which may be compressed. */
  readonly size: number;
  /** Exactly these bytes, or all from `offset` on. They are good until another range is read. */
  read(offset: number, length?: number): Uint8Array;
}

/** One column of one record batch, in Arrow's own layout. Nothing in it has been checked. */
export interface ArrowArray {
  readonly type: ArrowType;
  readonly length: number;
  /** Null when no row is NULL. */
  readonly validity: ArrowBuffer | null;
  /** The bit of the first row, in `validity` and in the values of a Bool. All other buffers start at that row. */
  readonly bitOffset: number;
  /** Those that follow the validity, in the format's order. */
  readonly buffers: readonly ArrowBuffer[];
  readonly children: readonly ArrowArray[];
  readonly dictionary?: Dictionary;
}

export function bufferOf(bytes: Uint8Array): ArrowBuffer {
  return { size: bytes.length, read: (offset, length = bytes.length - offset) => bytesAt(bytes, offset, length) };
}

/** Roughly what an array takes once it is decoded. */
export function decodedBytes({ length, buffers, children }: ArrowArray): number {
  const stored = buffers.reduce((sum, { size }) => sum + size, 0);
  const own = Math.max(stored, length * Float64Array.BYTES_PER_ELEMENT);
  return children.reduce((sum, child) => sum + decodedBytes(child), own);
}
