import { md5, sha1 } from '@noble/hashes/legacy.js';
import { sha224, sha256, sha384, sha512 } from '@noble/hashes/sha2.js';
import { bytesToHex, randomBytes } from '@noble/hashes/utils.js';
import { SkepError } from '../../../core/common/errors.js';
import { bitWidth } from '../../../core/functions/cast-number.js';
import { overloads, type ScalarFunction } from '../../../core/functions/definition.js';
import {
  hiveVariant,
  onBytes,
  overload,
  type Resolve,
  signature,
  typesOf,
} from '../../../core/functions/signatures.js';
import type { Exact } from '../../../core/types/exact.js';
import { BIGINT, BINARY, INTEGER, type SqlType, typeName, VARCHAR } from '../../../core/types/sql-type.js';
import { type Value, valueKey } from '../../../core/types/value.js';
import { crc32 } from '../../../core/vector/crc32.js';
import { scramble } from '../../../core/vector/sketch.js';
import { bytesOf } from '../text/characters.js';

const DIGEST_COST = 1500;

function digest(algorithm: (bytes: Uint8Array) => Uint8Array): Resolve {
  return onBytes(VARCHAR, (bytes) => bytesToHex(algorithm(bytes)), DIGEST_COST);
}

function sha2(value: string | Uint8Array, bits: Exact): string | null {
  const algorithm = { 0: sha256, 224: sha224, 256: sha256, 384: sha384, 512: sha512 }[Number(bits)];
  return algorithm ? bytesToHex(algorithm(bytesOf(value))) : null;
}

/** 53 bits, so that the result stays in a fast lane. */
function hash(...values: Value[]): number {
  const key = valueKey(values);
  let low = 0;
  let high = 1;
  for (let i = 0; i < key.length; i++) {
    low = scramble(low + key.charCodeAt(i));
    high = scramble(high + low);
  }
  return (high >>> 11) * 2 ** 32 + (scramble(low ^ high) >>> 0);
}

function uuid(): string {
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytesToHex(bytes).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

const floatBits = new DataView(new ArrayBuffer(8));

const combine = (code: number, next: number) => (Math.imul(code, 31) + next) | 0;
const foldLong = (bits: bigint) => Number(BigInt.asIntN(32, bits ^ (bits >> 32n)));

/** The hash of a BigDecimal without trailing zeros. */
function decimalHashCode(unscaled: bigint, scale: number): number {
  if (scale > 0 && unscaled % 10n === 0n) return decimalHashCode(unscaled / 10n, scale - 1);
  const magnitude = unscaled < 0n ? -unscaled : unscaled;
  const words = [96n, 64n, 32n, 0n].map((shift) => Number(BigInt.asIntN(32, magnitude >> shift)));
  return combine(words.reduce(combine, 0) * (unscaled < 0n ? -1 : 1), scale);
}

function timestampHashCode(micros: bigint): number {
  const fraction = ((micros % 1_000_000n) + 1_000_000n) % 1_000_000n;
  return foldLong((((micros - fraction) / 1_000_000n) << 30n) | (fraction * 1000n));
}

/** Java's hash code, as Hive computes it for each type. */
function hashCode(value: Value, type: SqlType): number {
  if (value === null) return 0;
  const parts = value as readonly Value[];
  switch (type.id) {
    case 'VARCHAR':
    case 'BINARY':
      return new Int8Array(bytesOf(value as string | Uint8Array)).reduce(combine, type.id === 'BINARY' ? 1 : 0);
    case 'BIGINT':
      return foldLong(BigInt(value as Exact));
    case 'FLOAT':
      floatBits.setFloat32(0, value as number);
      return floatBits.getInt32(0);
    case 'DOUBLE':
      floatBits.setFloat64(0, value as number);
      return foldLong(floatBits.getBigInt64(0));
    case 'DECIMAL':
      return decimalHashCode(BigInt(value as Exact), type.scale);
    case 'TIMESTAMP':
      return timestampHashCode(BigInt(value as Exact));
    case 'ARRAY':
      return parts.map((element) => hashCode(element, type.element)).reduce(combine, 0);
    case 'STRUCT':
      return rowHashCode(parts, typesOf(type.fields));
    case 'MAP':
      return (parts as Value[][]).reduce(
        (sum, [key, each]) => (sum + (hashCode(key, type.key) ^ hashCode(each, type.value))) | 0,
        0,
      );
    default:
      return Number(value);
  }
}

function rowHashCode(values: readonly Value[], types: readonly SqlType[]): number {
  return values.map((value, index) => hashCode(value, types[index])).reduce(combine, 0);
}

function hasHashCode(type: SqlType): boolean {
  if (type.id === 'ARRAY') return hasHashCode(type.element);
  if (type.id === 'MAP') return hasHashCode(type.key) && hasHashCode(type.value);
  return type.id === 'STRUCT' ? typesOf(type.fields).every(hasHashCode) : type.id !== 'TIME' && type.id !== 'INTERVAL';
}

const MURMUR_SEED = 104_729;

const rotate = (bits: number, by: number) => (bits << by) | (bits >>> (32 - by));

/** MurmurHash3's 32-bit form, with Hive's seed. */
function murmur(bytes: Uint8Array): number {
  let code = MURMUR_SEED;
  for (let at = 0; at < bytes.length; at += 4) {
    const word = bytes.subarray(at, at + 4).reduceRight((bits, byte) => (bits << 8) | byte, 0);
    code ^= Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
    if (at + 4 <= bytes.length) code = Math.imul(rotate(code, 13), 5) + 0xe6546b64;
  }
  return scramble(code ^ bytes.length);
}

const MURMUR_TYPES = /^(NULL|BOOLEAN|TINYINT|SMALLINT|INTEGER|BIGINT|DATE|VARCHAR)$/;

function murmurCode(value: Value, type: SqlType): number {
  if (value === null || type.id === 'BOOLEAN' || type.id === 'TINYINT') return Number(value);
  if (typeof value === 'string') return murmur(bytesOf(value));
  floatBits.setBigInt64(0, BigInt(value as Exact));
  return murmur(new Uint8Array(floatBits.buffer, 8 - (type.id === 'DATE' ? 4 : bitWidth(type) / 8)));
}

export const HASH_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'md5',
    usage: 'md5(value)',
    description: 'The MD5 digest of a text or binary value, in hexadecimal.',
    example: ["md5('abc')", '900150983cd24fb0d6963f7d28e17f72'],
    resolve: digest(md5),
  },
  {
    name: 'sha1',
    aliases: ['sha'],
    usage: 'sha1(value)',
    description: 'The SHA-1 digest, in hexadecimal.',
    example: ["left(sha1('abc'), 8)", 'a9993e36'],
    resolve: digest(sha1),
  },
  {
    name: 'sha256',
    usage: 'sha256(value)',
    description: 'The SHA-256 digest, in hexadecimal.',
    example: ["left(sha256('abc'), 8)", 'ba7816bf'],
    resolve: digest(sha256),
  },
  {
    name: 'sha2',
    usage: 'sha2(value, bits)',
    description: 'The SHA-2 digest of 224, 256 (also written 0), 384 or 512 bits. Any other size gives NULL.',
    example: ["left(sha2('abc', 512), 8)", 'ddaf35a1'],
    resolve: overloads(
      ...[VARCHAR, BINARY].map((type) => overload([type, BIGINT], VARCHAR, sha2, { cost: DIGEST_COST })),
    ),
  },
  {
    name: 'crc32',
    usage: 'crc32(value)',
    description: 'The CRC-32 checksum of a text or binary value.',
    example: ["crc32('ABC')", '2743272264'],
    resolve: onBytes(BIGINT, (bytes) => crc32(bytes) >>> 0, 400),
  },
  {
    name: 'hash',
    usage: 'hash(value, ...)',
    description: "A number from 0 to 2^53 that is the same for equal values of one type. It is not DuckDB's number.",
    example: ["hash('bee') = hash('b' || 'ee')", 'true'],
    resolve: (args) =>
      args.length > 0 ? overload(typesOf(args), BIGINT, hash, { handlesNulls: true, cost: 200 }) : undefined,
  },
  hiveVariant({
    name: 'hash',
    usage: 'hash(value, ...)',
    description: "Hive's own number, an INTEGER built from Java's hash codes.",
    example: ["hash('a', 1)", '3008'],
    resolve: (args) => {
      const types = typesOf(args);
      const refused = types.find((type) => !hasHashCode(type));
      if (refused) throw new SkepError('UNSUPPORTED', `Hive's hash is not supported for ${typeName(refused)}.`);
      return overload(types, INTEGER, (...values: Value[]) => rowHashCode(values, types), {
        handlesNulls: true,
        cost: 200,
      });
    },
  }),
  {
    name: 'murmur_hash',
    usage: 'murmur_hash(value, ...)',
    description: 'The number by which Hive 3 picks a bucket, for integers, texts, dates and booleans.',
    example: ["murmur_hash('hello')", '1321743225'],
    resolve: (args) => {
      const types = typesOf(args);
      const refused = types.find((type) => !MURMUR_TYPES.test(type.id));
      if (refused) throw new SkepError('UNSUPPORTED', `murmur_hash is not supported for ${typeName(refused)}.`);
      const scalar = (...values: Value[]) =>
        values.map((value, index) => murmurCode(value, types[index])).reduce(combine, 0);
      return overload(types, INTEGER, scalar, { handlesNulls: true, cost: 300 });
    },
  },
  {
    name: 'uuid',
    aliases: ['gen_random_uuid'],
    usage: 'uuid()',
    description: 'A random UUID, as text.',
    example: ['length(uuid())', '36'],
    resolve: signature([], VARCHAR, uuid, { deterministic: false, cost: DIGEST_COST }),
  },
];
