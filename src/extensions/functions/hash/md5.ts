import type { TextOutput } from '../../../core/vector/text-output.js';

// MD5, as in RFC 1321. A library's objects for each digest take ten times as long as the digest of a short text.

const BLOCK = 64;
const SINES = Int32Array.from({ length: 64 }, (_, step) => Math.floor(Math.abs(Math.sin(step + 1)) * 2 ** 32));
const INITIAL = Int32Array.of(0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476);
const HEX_DIGITS = Uint8Array.from('0123456789abcdef', (digit) => digit.charCodeAt(0));

const words = new Int32Array(16);
const state = new Int32Array(4);
const tail = new Int32Array((2 * BLOCK) / 4);
const tailView = new DataView(tail.buffer);

const rotated = (word: number, bits: number) => (word << bits) | (word >>> -bits);

function compress(view: DataView, offset: number): void {
  for (let i = 0; i < 16; i++) words[i] = view.getInt32(offset + 4 * i, true);
  let a = state[0];
  let b = state[1];
  let c = state[2];
  let d = state[3];
  for (let i = 0; i < 16; i += 4) {
    a = (b + rotated((a + ((b & c) | (~b & d)) + SINES[i] + words[i]) | 0, 7)) | 0;
    d = (a + rotated((d + ((a & b) | (~a & c)) + SINES[i + 1] + words[i + 1]) | 0, 12)) | 0;
    c = (d + rotated((c + ((d & a) | (~d & b)) + SINES[i + 2] + words[i + 2]) | 0, 17)) | 0;
    b = (c + rotated((b + ((c & d) | (~c & a)) + SINES[i + 3] + words[i + 3]) | 0, 22)) | 0;
  }
  for (let i = 16; i < 32; i += 4) {
    a = (b + rotated((a + ((b & d) | (c & ~d)) + SINES[i] + words[(5 * i + 1) & 15]) | 0, 5)) | 0;
    d = (a + rotated((d + ((a & c) | (b & ~c)) + SINES[i + 1] + words[(5 * i + 6) & 15]) | 0, 9)) | 0;
    c = (d + rotated((c + ((d & b) | (a & ~b)) + SINES[i + 2] + words[(5 * i + 11) & 15]) | 0, 14)) | 0;
    b = (c + rotated((b + ((c & a) | (d & ~a)) + SINES[i + 3] + words[(5 * i) & 15]) | 0, 20)) | 0;
  }
  for (let i = 32; i < 48; i += 4) {
    a = (b + rotated((a + (b ^ c ^ d) + SINES[i] + words[(3 * i + 5) & 15]) | 0, 4)) | 0;
    d = (a + rotated((d + (a ^ b ^ c) + SINES[i + 1] + words[(3 * i + 8) & 15]) | 0, 11)) | 0;
    c = (d + rotated((c + (d ^ a ^ b) + SINES[i + 2] + words[(3 * i + 11) & 15]) | 0, 16)) | 0;
    b = (c + rotated((b + (c ^ d ^ a) + SINES[i + 3] + words[(3 * i + 14) & 15]) | 0, 23)) | 0;
  }
  for (let i = 48; i < 64; i += 4) {
    a = (b + rotated((a + (c ^ (b | ~d)) + SINES[i] + words[(7 * i) & 15]) | 0, 6)) | 0;
    d = (a + rotated((d + (b ^ (a | ~c)) + SINES[i + 1] + words[(7 * i + 7) & 15]) | 0, 10)) | 0;
    c = (d + rotated((c + (a ^ (d | ~b)) + SINES[i + 2] + words[(7 * i + 14) & 15]) | 0, 15)) | 0;
    b = (c + rotated((b + (d ^ (c | ~a)) + SINES[i + 3] + words[(7 * i + 21) & 15]) | 0, 21)) | 0;
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
}

/** Adds the digest in hexadecimal. */
export function addMd5(bytes: Uint8Array, view: DataView, start: number, end: number, output: TextOutput): void {
  for (let i = 0; i < 4; i++) state[i] = INITIAL[i];
  let offset = start;
  for (; offset + BLOCK <= end; offset += BLOCK) compress(view, offset);
  // The rest is followed by one bit, then zeros, and the length in bits ends the block.
  const padded = end - offset < BLOCK - 8 ? BLOCK : 2 * BLOCK;
  for (let i = 0; i < padded / 4; i++) tail[i] = 0;
  for (let i = offset; i < end; i++) tailView.setUint8(i - offset, bytes[i]);
  tailView.setUint8(end - offset, 0x80);
  tailView.setInt32(padded - 8, (end - start) << 3, true);
  tailView.setInt32(padded - 4, (end - start) >>> 29, true);
  for (let block = 0; block < padded; block += BLOCK) compress(tailView, block);

  output.reserve(32);
  const { bytes: digits, length } = output;
  for (let i = 0; i < 16; i++) {
    const byte = state[i >> 2] >> (8 * (i & 3));
    digits[length + 2 * i] = HEX_DIGITS[(byte >> 4) & 15];
    digits[length + 2 * i + 1] = HEX_DIGITS[byte & 15];
  }
  output.length += 32;
}
