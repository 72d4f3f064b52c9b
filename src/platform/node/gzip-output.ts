import { Deflate } from 'pako';
import type { OutputFile } from '../../core/catalog/file-system.js';
import { complete, type Work } from '../../core/common/work.js';

/** Writes a single member, which is all that `DecompressionStream` reads. Node's zlib has no synchronous stream. */
export function gzipOutput(file: OutputFile): OutputFile {
  const deflate = new Deflate({ gzip: true });
  const pending: Uint8Array[] = [];
  deflate.onData = (block) => pending.push(block);

  function* push(bytes: Uint8Array, isLast: boolean): Work {
    if (!deflate.push(bytes, isLast)) throw new Error(deflate.msg);
    for (const block of pending.splice(0)) yield* file.write(block);
  }

  return {
    write: (bytes) => push(bytes, false),
    commit() {
      complete(push(new Uint8Array(), true));
      file.commit();
    },
    discard: () => file.discard(),
  };
}
