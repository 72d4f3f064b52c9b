import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { OutputFile } from '../../core/catalog/file-system.js';
import { realPath } from './access.js';
import { onFile, writeAll } from './descriptors.js';

/** These are written through the descriptors that the process has, whatever the shell has pointed them at. */
const STANDARD_STREAMS = new Map([
  ['/dev/stdout', 1],
  ['/dev/fd/1', 1],
  ['/dev/stderr', 2],
  ['/dev/fd/2', 2],
]);

function once(action: () => void): () => void {
  let done = false;
  return () => {
    if (done) return;
    done = true;
    action();
  };
}

function directOutput(name: string, descriptor: number, close: () => void): OutputFile {
  return { write: (bytes) => writeAll(descriptor, name, bytes), commit: close, discard: close };
}

function replacingOutput(name: string, target: string, mode: number | undefined): OutputFile {
  const temporary = join(dirname(target), `.skep-${crypto.randomUUID()}.tmp`);
  const descriptor = openSync(temporary, 'wx', mode);
  const close = once(() => closeSync(descriptor));
  return {
    write: (bytes) => writeAll(descriptor, name, bytes),
    commit: () =>
      onFile('write', name, () => {
        if (mode !== undefined) fchmodSync(descriptor, mode);
        fsyncSync(descriptor);
        close();
        renameSync(temporary, target);
      }),
    discard() {
      close();
      rmSync(temporary, { force: true });
    },
  };
}

/** A device or a pipe is written directly. A file is written beside its place, and renamed when it is whole. */
export function createOutput(name: string, path: string): OutputFile {
  const standard = STANDARD_STREAMS.get(path);
  if (standard !== undefined) return directOutput(name, standard, () => {});
  return onFile('write', name, () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (!existing) return replacingOutput(name, realPath(path), undefined);
    if (existing.isFile()) {
      // A rename would replace a read-only file too.
      accessSync(path, constants.W_OK);
      return replacingOutput(name, realPath(path), existing.mode & 0o777);
    }
    const descriptor = openSync(path, 'w');
    const close = once(() => closeSync(descriptor));
    return directOutput(name, descriptor, close);
  });
}
