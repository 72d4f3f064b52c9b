import {
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from 'pako';
import { isPause, type Stream } from '../../core/common/work.js';
import { damaged } from '../../extensions/formats/io/errors.js';

/** zlib's way to ask for the gzip wrapper and the largest window. */
const GZIP_WINDOW_BITS = 16 + 15;
const OUTPUT_BYTES = 256 * 1024;

/** Node's own zlib streams only through the event loop, which a synchronous query cannot wait for. */
export function* gunzip(compressed: Stream<Uint8Array>, name: string): Stream<Uint8Array> {
  const stream = new ZStream();
  zlibInflateInit2(stream, GZIP_WINDOW_BITS);
  let betweenMembers = false;
  for (const block of compressed) {
    if (isPause(block)) {
      yield block;
      continue;
    }
    Object.assign(stream, { input: block, next_in: 0, avail_in: block.length });
    while (stream.avail_in > 0) {
      if (betweenMembers && block[stream.next_in] === 0) {
        // Tape tools pad a file with zeros.
        stream.next_in++;
        stream.avail_in--;
        continue;
      }
      if (betweenMembers) zlibInflateReset(stream);
      if (stream.avail_out === 0) {
        Object.assign(stream, { output: new Uint8Array(OUTPUT_BYTES), next_out: 0, avail_out: OUTPUT_BYTES });
      }
      const start = stream.next_out;
      const status = zlibInflate(stream, Z_NO_FLUSH);
      betweenMembers = status === Z_STREAM_END;
      if (!betweenMembers && status !== Z_OK && status !== Z_BUF_ERROR) throw damaged(name, 'gzip', stream.msg);
      yield stream.next_out > start ? stream.output.subarray(start, stream.next_out) : undefined;
    }
  }
  if (!betweenMembers) throw damaged(name, 'gzip', 'it ends too soon');
}
