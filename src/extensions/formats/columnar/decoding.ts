import { SkepError } from '../../../core/common/errors.js';
import type { Allocator, ArrayClass } from '../../../core/memory/allocator.js';

/** What decoding a column needs from the statement. */
export interface Decoding {
  readonly memory: Allocator;
  warn(message: string): void;
}

/** A fault in binary input. Its message is a clause, which `readError` completes with the name of the input. */
export class BadInput extends Error {}

export function expect(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new BadInput(fault);
}

/** Besides our own checks, a read past the end of a buffer or a throw from a codec means damaged input. */
export function readError(error: unknown, subject: string, file?: string): SkepError {
  if (error instanceof SkepError) return error;
  const reason = error instanceof BadInput ? error.message : `it is damaged (${(error as Error).message})`;
  const message = `Cannot read ${subject}: ${reason}.`;
  if (file === undefined) return new SkepError('ARGUMENT', message, { cause: error });
  return new SkepError('FILE', message, { position: { file }, cause: error });
}

export function fileError(error: unknown, file: string, format: string): SkepError {
  return readError(error, `'${file}' as ${format}`, file);
}

/** Runs work on a file, and names the file in whatever goes wrong. */
export function* reading<Step, Result>(
  file: string,
  format: string,
  work: Generator<Step, Result, unknown>,
): Generator<Step, Result, unknown> {
  try {
    return yield* work;
  } catch (error) {
    throw fileError(error, file, format);
  }
}

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

export const TOO_SHORT = 'a buffer is shorter than its header says';

/** Exactly `length` bytes from `offset`, where `subarray` would quietly give fewer. */
export function bytesAt(bytes: Uint8Array, offset: number, length: number): Uint8Array {
  expect(offset >= 0 && length >= 0 && offset + length <= bytes.length, TOO_SHORT);
  return bytes.subarray(offset, offset + length);
}

export type ViewClass<Values> = ArrayClass<Values> &
  (new (
    buffer: ArrayBuffer,
    byteOffset: number,
    length: number,
  ) => Values);

/** The first `count` values in the bytes: in place if they are aligned, else in a copy. */
export function viewAs<Values>(arrayClass: ViewClass<Values>, bytes: Uint8Array, count: number): Values {
  let used = bytesAt(bytes, 0, count * arrayClass.BYTES_PER_ELEMENT);
  if (used.byteOffset % arrayClass.BYTES_PER_ELEMENT !== 0) used = new Uint8Array(used);
  return new arrayClass(used.buffer as ArrayBuffer, used.byteOffset, count);
}

/** A byte for each of `count` bits, least significant first, from bit `first`. `flip` is 1 to invert them. */
export function expandBits(bits: Uint8Array, first: number, count: number, flip: 0 | 1, memory: Allocator): Uint8Array {
  const used = bytesAt(bits, 0, Math.ceil((first + count) / 8));
  const bytes = memory.allocate(Uint8Array, count);
  for (let i = 0, bit = first; i < count; i++, bit++) bytes[i] = ((used[bit >>> 3] >> (bit & 7)) & 1) ^ flip;
  return bytes;
}
