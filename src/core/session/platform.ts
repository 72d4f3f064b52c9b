import type { FileAccess, FileSystem } from '../catalog/file-system.js';
import type { HeapShare } from '../common/guard.js';
import type { Settings } from '../common/settings.js';
import type { Threads } from '../exec/context.js';
import type { Extension } from './extension.js';

/** What differs between Node and a browser. */
export interface Platform {
  readonly defaults?: Partial<Settings>;
  /** Those that every database starts with. */
  readonly extensions?: readonly Extension[];
  fileSystem?(access: FileAccess): FileSystem;
  readonly threads?: Threads;
  readonly heapShare?: HeapShare;
  /** Resolves once the event loop has had a turn. */
  nextTurn(): Promise<unknown>;
}

/** The key of a Database class's platform. */
export const PLATFORM = Symbol('platform');

/** What any JavaScript host can do. */
export const BARE_PLATFORM: Platform = { nextTurn: () => new Promise((resolve) => setTimeout(resolve)) };
