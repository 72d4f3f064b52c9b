/** The narrowest of the two encodings in which some bytes are valid, if they are in either. */
export type Utf8Check = (bytes: Uint8Array) => 'ascii' | 'utf-8' | 'invalid';

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Browsers refuse to decode shared memory. */
export function unshared(bytes: Uint8Array): Uint8Array {
  return bytes.buffer instanceof ArrayBuffer ? bytes : new Uint8Array(bytes);
}

export const textDecoderCheck: Utf8Check = (bytes) => {
  try {
    return decoder.decode(unshared(bytes)).length === bytes.length ? 'ascii' : 'utf-8';
  } catch {
    return 'invalid';
  }
};

export let checkUtf8 = textDecoderCheck;

/** For a platform that can validate without decoding. It holds for the whole thread. */
export function setUtf8Check(check: Utf8Check): void {
  checkUtf8 = check;
}
