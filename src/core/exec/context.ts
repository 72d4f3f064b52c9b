import type { Settings } from '../common/settings.js';
import type { Allocator, BufferLease } from '../memory/allocator.js';
import type { Sharing, ThreadPool } from './parallel/protocol.js';
import type { shareScan } from './parallel/share-scan.js';
import type { Profile } from './profile.js';

/** A platform's threads. The code that uses them comes with them, so that a web page does not load it. */
export interface Threads {
  readonly pool: ThreadPool;
  readonly shareScan: typeof shareScan;
}

/** What the operators of one statement share. */
export interface ExecutionContext {
  readonly settings: Settings;
  readonly memory: Allocator;
  readonly lease: BufferLease;
  warn(message: string): void;
  /** Registers a scan of about so many rows, and gives the function through which it reports the share it has read. */
  trackScan(rowCount: number): (fraction: number) => void;
  /** `count` is how many the statement may use, with the calling one. */
  readonly threads?: Threads & { readonly sharing: Sharing; readonly count: number };
  /** Present under EXPLAIN ANALYZE. */
  readonly profile?: Profile;
}
