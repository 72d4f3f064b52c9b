import type { InputFile } from '../../../core/catalog/file-format.js';
import type { FileSystem } from '../../../core/catalog/file-system.js';
import { drain, type Stream, type Work, waitFor } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { ByteReader, hasPrefix, headOf } from './bytes.js';
import { damaged } from './errors.js';
import { COMPRESSED_NAME } from './paths.js';
import { isZstd, unzstd } from './zstd.js';

const GZIP_MAGIC = [0x1f, 0x8b];
/** How much text usually shrinks, to estimate a size. */
const USUAL_RATIO = 4;
/** Deflate expands at most a thousandfold, so this bounds what one write can produce. */
const WEB_WRITE_BYTES = 16_384;

/** Gunzips through the web platform's `DecompressionStream`. */
function* webGunzip(compressed: Stream<Uint8Array>, name: string): Stream<Uint8Array> {
  const input = new ByteReader(compressed);
  const { readable, writable } = new DecompressionStream('gzip');
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const fail = (cause: unknown): never => {
    throw damaged(name, 'gzip', cause);
  };
  let output = reader.read();
  let writing: Promise<void> | undefined;
  let ended = false;
  try {
    for (;;) {
      if (!writing && !ended) {
        const piece = yield* input.take(WEB_WRITE_BYTES);
        ended = piece.length === 0;
        writing = ended ? writer.close() : writer.write(new Uint8Array(piece));
      }
      // A write may wait for a read, and a read for the next write.
      const step = yield* waitFor(Promise.race([output, writing ?? output]).catch(fail));
      if (!step) {
        writing = undefined;
      } else if (step.done) {
        return;
      } else {
        yield step.value;
        output = reader.read();
      }
    }
  } finally {
    input.close();
    void Promise.allSettled([output, writing, reader.cancel()]);
  }
}

/** Content that can only be produced from its start. It is held in memory once a reader asks for a range. */
class ExpandedFile implements InputFile {
  private whole: Uint8Array | undefined;

  constructor(
    readonly name: string,
    public size: number,
    readonly blocks: (memory: Allocator) => Stream<Uint8Array>,
  ) {}

  *readAt(offset: number, length: number, memory: Allocator): Work<Uint8Array> {
    this.whole ??= yield* this.load(memory.child(`the decompression of '${this.name}'`));
    this.size = this.whole.length;
    return this.whole.subarray(offset, offset + length);
  }

  private *load(memory: Allocator): Work<Uint8Array> {
    let whole: Uint8Array = new Uint8Array(0);
    let length = 0;
    yield* drain(this.blocks(memory), (block) => {
      whole = memory.grow(whole, length + block.length);
      whole.set(block, length);
      length += block.length;
    });
    return whole.subarray(0, length);
  }
}

/** The file's content, expanded if its first bytes are those of gzip or Zstandard. */
export function* decompressed(file: InputFile, fileSystem: FileSystem | undefined, memory: Allocator): Work<InputFile> {
  const { name } = file;
  const head = yield* headOf(file.blocks(memory), 4);
  const size = file.size * USUAL_RATIO;
  if (isZstd(head)) return new ExpandedFile(name, size, (memory) => unzstd(file.blocks(memory), name, memory));
  if (hasPrefix(head, GZIP_MAGIC)) {
    const gunzip = fileSystem?.gunzip ?? webGunzip;
    return new ExpandedFile(name, size, (memory) => gunzip(file.blocks(memory), name));
  }
  // Browsers often expand a download and keep its name, so only a file too short to tell is refused.
  if (COMPRESSED_NAME.test(name) && head.length < 4) throw damaged(name, 'compressed', 'it ends too soon');
  return file;
}
