import { isAscii, isUtf8 } from 'node:buffer';
import type { Utf8Check } from '../../extensions/formats/text/utf8-check.js';

/** These build no string, and are about 30 times as fast as `TextDecoder`. */
export const nodeUtf8Check: Utf8Check = (bytes) => {
  if (isAscii(bytes)) return 'ascii';
  return isUtf8(bytes) ? 'utf-8' : 'invalid';
};
