import { SkepError } from '../common/errors.js';
import { MAX_INT32 } from '../types/exact.js';
import { BufferLease, newBuffer } from './buffer-pool.js';

export type TypedArray = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float64Array;

export interface ArrayClass<Values> {
  new (length: number): Values;
  new (buffer: ArrayBufferLike, offset: number, length: number): Values;
  readonly BYTES_PER_ELEMENT: number;
}

export interface AllocatorOptions {
  /**
   * With true, buffers come from the pool and go back when this allocator is closed, so nothing may outlive it. With
   * false they are the collector's, as those of results and tables must be. Without it the parent decides.
   */
  readonly pooled?: boolean;
  /** Whether other threads are to read the buffers in place, if there can be any. Without it the parent decides. */
  readonly shared?: boolean;
  /** For the root: whether there can be other threads. */
  readonly hasThreads?: boolean;
}

/** A smaller buffer is copied to another thread as quickly as it is shared. */
const MIN_SHARED_BYTES = 1 << 13;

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

  private readonly lease: BufferLease | undefined;
  private readonly ownsLease: boolean;
  private readonly hasThreads: boolean;
  private readonly isShared: boolean;

  /** `owner` completes the sentence "Out of memory in …". */
  constructor(
    readonly owner = 'the query',
    private parent?: Allocator,
    { pooled, shared, hasThreads }: AllocatorOptions = {},
  ) {
    this.ownsLease = pooled === true;
    if (pooled !== false) this.lease = pooled ? new BufferLease(this.available) : parent?.lease;
    this.hasThreads = hasThreads ?? parent?.hasThreads ?? false;
    this.isShared = this.hasThreads && (shared ?? parent?.isShared ?? false);
  }

  child(owner = this.owner, options?: AllocatorOptions): Allocator {
    return new Allocator(owner, this, options);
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

  /** A zero-filled array. One that other threads are to write to must say so, as a small one is otherwise copied to them. */
  allocate<Values extends TypedArray>(arrayClass: ArrayClass<Values>, length: number, use?: 'written by all'): Values {
    const bytes = length * arrayClass.BYTES_PER_ELEMENT;
    this.reserve(bytes);
    try {
      return this.newArray(arrayClass, length, this.isShared && (bytes >= MIN_SHARED_BYTES || use !== undefined));
    } catch {
      this.release(bytes);
      throw this.outOfMemory(`the system refused a buffer of ${formatBytes(bytes)}`);
    }
  }

  copy<Values extends TypedArray>(array: TypedArray, arrayClass: ArrayClass<Values>): Values;
  copy<Values extends TypedArray>(array: Values): Values;
  copy(array: TypedArray, arrayClass = array.constructor as ArrayClass<TypedArray>): TypedArray {
    const copy = this.allocate(arrayClass, array.length);
    copy.set(array);
    return copy;
  }

  /** A zero-filled array that is not counted. */
  newArray<Values extends TypedArray>(arrayClass: ArrayClass<Values>, length: number, shared = false): Values {
    const bytes = length * arrayClass.BYTES_PER_ELEMENT;
    const buffer = this.lease?.take(bytes, shared) ?? (shared ? newBuffer(bytes, true) : undefined);
    return buffer ? new arrayClass(buffer, 0, length) : new arrayClass(length);
  }

  free(array: TypedArray): void {
    this.release(array.byteLength);
  }

  /** The array itself if it has room for `length` values, else a copy at least twice as long. */
  grow<Values extends TypedArray>(array: Values, length: number): Values {
    if (length <= array.length) return array;
    const grown = this.allocate(
      array.constructor as ArrayClass<Values>,
      Math.max(length, Math.min(MAX_INT32, array.length * 2)),
    );
    grown.set(array);
    this.free(array);
    return grown;
  }

  /** Returns everything that this allocator and its children hold. */
  close(): void {
    this.parent?.release(this.used);
    this.parent = undefined;
    this.used = 0;
    if (this.ownsLease) this.lease?.end();
  }

  /** Leaves the pooled buffers to the collector, as another thread may still be using them. */
  abandonBuffers(): void {
    this.lease?.abandon();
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

/** A buffer that is used again for every batch, because allocating one costs as much as filling it. */
export class Scratch<Values extends TypedArray> {
  private array: Values | undefined;

  /** With `memory`, it comes from the pool if that does. */
  constructor(
    private readonly arrayClass: ArrayClass<Values>,
    private readonly memory?: Allocator,
  ) {}

  /** At least `length` slots, holding whatever the last use left. */
  take(length: number): Values {
    if (!this.array || this.array.length < length) {
      const grown = Math.max(length, 2 * (this.array?.length ?? 0));
      this.array = this.memory?.newArray(this.arrayClass, grown) ?? new this.arrayClass(grown);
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
