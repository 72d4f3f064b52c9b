import { readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import type { FileAccess } from '../../core/catalog/file-system.js';
import { SkepError } from '../../core/common/errors.js';

/** As many as Linux follows. */
const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Where a path leads through `..` and symbolic links, even if nothing is there yet. */
export function realPath(path: string): string {
  let linksLeft = MAX_LINKS;
  const follow = (current: string): string => {
    const existing = attempt(() => realpathSync.native(current));
    if (existing !== undefined || dirname(current) === current) return existing ?? current;
    const folder = follow(dirname(current));
    // A `..` after a missing folder can lead back to something that exists.
    const joined = join(folder, basename(current));
    const target = attempt(() => readlinkSync(joined));
    if (target === undefined) return joined;
    if (linksLeft-- === 0) throw new SkepError('FILE', `'${path}' leads through too many symbolic links.`);
    return follow(isAbsolute(target) ? target : `${folder}${sep}${target}`);
  };
  return follow(path);
}

export function expandHome(path: string): string {
  return path.startsWith('~/') ? homedir() + path.slice(1) : path;
}

/** Gives the path to use for the one in the SQL, or throws if it is out of bounds. */
export type Guard = (path: string) => string;

export function guardFor(access: FileAccess): Guard {
  const folders = typeof access === 'boolean' ? [] : access.map((folder) => join(realPath(expandHome(folder)), sep));
  return (path) => {
    if (path.length > MAX_PATH_LENGTH || path.includes('\0')) {
      throw new SkepError('FILE', `A path cannot hold a zero byte or over ${MAX_PATH_LENGTH} characters.`);
    }
    if (access === true) return expandHome(path);
    if (access !== false) {
      const real = realPath(expandHome(path));
      if (folders.some((folder) => (real + sep).startsWith(folder))) return real;
    }
    const reason = access === false ? 'file access is turned off' : 'it is outside the folders that are allowed';
    throw new SkepError('PERMISSION', `Permission denied for '${path}': ${reason}.`, { position: { file: path } });
  };
}
