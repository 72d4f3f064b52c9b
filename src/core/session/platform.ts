import type { FileAccess, FileSystem } from '../catalog/file-system.js';
import type { HeapShare } from '../common/guard.js';
import type { Settings } from '../common/settings.js';
import type { WorkerPool } from '../exec/scheduler/protocol.js';
import type { Extension } from './extension.js';

/** What differs between Node and a browser. */
export interface Platform {
  readonly defaults?: Partial<Settings>;
  /** Those that every database starts with. */
  readonly extensions?: readonly Extension[];
  fileSystem?(access: FileAccess): FileSystem;
  /** `file` is the worker's, if the host has named it. */
  workerPool?(file: string | undefined): WorkerPool;
  readonly heapShare?: HeapShare;
  /** Resolves once the event loop has had a turn. */
  nextTurn(): Promise<unknown>;
}

/** The key of a Database class's platform. */
export const PLATFORM = Symbol('platform');

/** What any JavaScript host can do. */
export const BARE_PLATFORM: Platform = { nextTurn: () => new Promise((resolve) => setTimeout(resolve)) };
