import { ExtensionSet } from '../../core/session/extension-set.js';
import { FUNCTION_EXTENSIONS } from '../../extensions/functions/index.js';
import { hive } from '../../extensions/hive/index.js';

/** The functions that a worker thread has: all the built-in ones, without the readers that it may never need. */
export const WORKER_EXTENSIONS = [...FUNCTION_EXTENSIONS, hive].reduce(
  (set, extension) => set.with(extension),
  ExtensionSet.NONE,
);
