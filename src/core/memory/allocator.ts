import { SkepError } from '../common/errors.js';
import { isPoolable, MAX_POOLED_BYTES, returnBuffers, takeBuffer } from './buffer-pool.js';

export type TypedArray = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float64Array;

export interface ArrayClass<Values> {
  new (length: number): Values;
  new (buffer: ArrayBuffer, offset: number, length: number): Values;
  readonly BYTES_PER_ELEMENT: number;
}

/** The pooled buffers that the operators of one statement hold. No result may share their memory. */
export class BufferLease {
  private buffers: ArrayBuffer[] = [];
  private bytesLeft: number;

  /** Buffers leased outlive their use, so only a part of the memory that is `available` goes to them. */
  constructor(available: number) {
    this.bytesLeft = Math.min(MAX_POOLED_BYTES, available / 4);
  }

  take(bytes: number): ArrayBuffer | undefined {
    if (!isPoolable(bytes) || bytes > this.bytesLeft) return undefined;
    this.bytesLeft -= bytes;
    const buffer = takeBuffer(bytes);
    this.buffers.push(buffer);
    return buffer;
  }

  /** For when the operators have stopped for good. */
  end(): void {
    if (this.buffers.length > 0) returnBuffers(this.buffers);
    this.buffers = [];
    this.bytesLeft = 0;
  }
}

function newArray<Values>(arrayClass: ArrayClass<Values>, length: number, lease: BufferLease | undefined): Values {
  const buffer = lease?.take(length * arrayClass.BYTES_PER_ELEMENT);
  return buffer ? new arrayClass(buffer, 0, length) : new arrayClass(length);
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${units[power]}`;
}

/**
 * Hands out large buffers and counts them. Allocators form a tree (database, statement, operator): each counts what
 * its children hold, and closing one returns all of that, so no error path has to free anything.
 */
export class Allocator {
  limit = Number.POSITIVE_INFINITY;
  used = 0;
  peak = 0;

  /** `owner` completes the sentence "Out of memory in …". */
  constructor(
    private readonly owner = 'the query',
    private parent?: Allocator,
    private readonly lease?: BufferLease,
  ) {}

  child(owner: string, lease = this.lease): Allocator {
    return new Allocator(owner, this, lease);
  }

  /** The bytes that can still be had. */
  get available(): number {
    return Math.min(this.limit - this.used, this.parent?.available ?? Number.POSITIVE_INFINITY);
  }

  /** Counts memory that is held some other way, such as strings on the heap. */
  reserve(bytes: number): void {
    for (let level: Allocator | undefined = this; level; level = level.parent) {
      if (level.used + bytes <= level.limit) continue;
      const usage = `${formatBytes(bytes)} more, with ${formatBytes(level.used)} in use`;
      throw this.outOfMemory(`it needs ${usage} and a memory_limit of ${formatBytes(level.limit)}`);
    }
    this.count(bytes);
  }

  release(bytes: number): void {
    this.count(-bytes);
  }

  /** A zero-filled array. */
  allocate<Values extends TypedArray>(arrayClass: ArrayClass<Values>, length: number): Values {
    const bytes = length * arrayClass.BYTES_PER_ELEMENT;
    this.reserve(bytes);
    try {
      return newArray(arrayClass, length, this.lease);
    } catch {
      this.release(bytes);
      throw this.outOfMemory(`the system refused a buffer of ${formatBytes(bytes)}`);
    }
  }

  free(array: TypedArray): void {
    this.release(array.byteLength);
  }

  /** The array itself if it has room for `length` values, else a copy at least twice as long. */
  grow<Values extends TypedArray>(array: Values, length: number): Values {
    if (length <= array.length) return array;
    const grown = this.allocate(array.constructor as ArrayClass<Values>, Math.max(length, array.length * 2));
    grown.set(array);
    this.free(array);
    return grown;
  }

  /** Returns everything that this allocator and its children hold. */
  close(): void {
    this.parent?.release(this.used);
    this.parent = undefined;
    this.used = 0;
  }

  private count(bytes: number): void {
    for (let level: Allocator | undefined = this; level; level = level.parent) {
      level.used += bytes;
      level.peak = Math.max(level.peak, level.used);
    }
  }

  private outOfMemory(reason: string): SkepError {
    return new SkepError('MEMORY', `Out of memory in ${this.owner}: ${reason}.`);
  }
}

/** The lease of the operators that are being made. A parameter would have to reach every evaluator and kernel. */
let scratchLoan: BufferLease | undefined;

/** Makes operators that will stop before the lease ends, so that their scratch buffers can be leased too. */
export function withScratchFrom<Made>(lease: BufferLease, make: () => Made): Made {
  scratchLoan = lease;
  try {
    return make();
  } finally {
    scratchLoan = undefined;
  }
}

/** A buffer that is used again for every batch, because allocating one costs as much as filling it. */
export class Scratch<Values extends TypedArray> {
  private array: Values | undefined;
  private readonly lease = scratchLoan;

  constructor(private readonly arrayClass: ArrayClass<Values>) {}

  /** At least `length` slots, holding whatever the last use left. */
  take(length: number): Values {
    if (!this.array || this.array.length < length) {
      this.array = newArray(this.arrayClass, Math.max(length, 2 * (this.array?.length ?? 0)), this.lease);
    }
    return this.array;
  }

  /** At least `length` slots, of which the first `length` are zero. */
  takeZeroed(length: number): Values {
    const array = this.take(length);
    array.fill(0, 0, length);
    return array;
  }
}
