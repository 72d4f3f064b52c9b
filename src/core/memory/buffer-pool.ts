/** A smaller buffer comes from the system quickly enough. */
const MIN_POOLED_BYTES = 1 << 13;
/** The most that one statement sets aside for later ones. */
export const MAX_POOLED_BYTES = 256e6;
const KEPT_MILLISECONDS = 2000;

/**
 * Buffers of finished statements, oldest first. A fresh buffer costs a page fault for every 4 KB, and brings the next
 * collection nearer; clearing a used one is ten times as fast. The pool empties itself soon after the last statement.
 */
let pool: ArrayBuffer[] = [];
let timer: ReturnType<typeof setTimeout> | undefined;

export function isPoolable(bytes: number): boolean {
  return bytes >= MIN_POOLED_BYTES && bytes <= MAX_POOLED_BYTES / 2;
}

/** A zero-filled buffer of at least the size. There are four sizes between two powers of two. */
export function takeBuffer(bytes: number): ArrayBuffer {
  const step = 2 ** (Math.floor(Math.log2(bytes)) - 2);
  const size = Math.ceil(bytes / step) * step;
  const place = pool.findLastIndex((buffer) => buffer.byteLength === size);
  if (place < 0) return new ArrayBuffer(size);
  const [used] = pool.splice(place, 1);
  new Uint8Array(used, 0, bytes).fill(0);
  return used;
}

export function emptyPool(): void {
  pool = [];
  clearTimeout(timer);
}

/** Nothing may read or write the buffers any more. */
export function returnBuffers(buffers: readonly ArrayBuffer[]): void {
  const all = [...pool, ...buffers];
  let total = 0;
  const lastDropped = all.findLastIndex(({ byteLength }) => {
    total += byteLength;
    return total > MAX_POOLED_BYTES;
  });
  emptyPool();
  pool = all.slice(lastDropped + 1);
  timer = setTimeout(emptyPool, KEPT_MILLISECONDS);
  // Only Node's timers would keep the process alive, and only they have this.
  timer.unref?.();
}
