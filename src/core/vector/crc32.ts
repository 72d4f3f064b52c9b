import { viewOf } from './utf8.js';

/** Four tables of 256: what a byte adds to the checksum when zero, one, two or three more bytes follow it. */
const TABLES = Int32Array.from({ length: 1024 }, (_, index) => {
  let crc = index & 0xff;
  for (let bit = 8 * (1 + (index >> 8)); bit > 0; bit--) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  return crc;
});

/** The checksum of gzip and of Parquet's pages, as a signed number, taken four bytes at a time. */
export function crc32(bytes: Uint8Array): number {
  const view = viewOf(bytes);
  let crc = -1;
  let at = 0;
  for (; at + 4 <= bytes.length; at += 4) {
    const word = crc ^ view.getInt32(at, true);
    const firstHalf = TABLES[768 + (word & 0xff)] ^ TABLES[512 + ((word >> 8) & 0xff)];
    crc = firstHalf ^ TABLES[256 + ((word >> 16) & 0xff)] ^ TABLES[word >>> 24];
  }
  for (; at < bytes.length; at++) crc = (crc >>> 8) ^ TABLES[(crc ^ bytes[at]) & 0xff];
  return ~crc;
}
