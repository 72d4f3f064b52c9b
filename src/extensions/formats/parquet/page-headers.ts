import type { Encoding } from 'hyparquet';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { expect } from '../columnar/decoding.js';
import { ByteReader } from './byte-reader.js';
import type { ByteRange, ChunkBytes } from './chunk-bytes.js';

export interface PageHeader {
  readonly kind: (typeof PageTypes)[number];
  /** Within the chunk. */
  readonly body: ByteRange;
  readonly expandedLength: number;
  readonly checksum: unknown;
  /** Slots, or for a dictionary its entries. */
  readonly size: number;
  readonly encoding: Encoding;
  /** In version 1, where the levels are compressed along with the values. */
  readonly levelEncodings?: { readonly repetitions: Encoding; readonly definitions: Encoding };
  /** In version 2, where they are not. */
  readonly levelLengths?: { readonly repetitions: number; readonly definitions: number };
  readonly isCompressed: boolean;
}

/** A Thrift struct, by the field numbers in the format's definition. */
type Struct = Record<`field_${number}`, unknown>;

const BAD_HEADER = 'a page header is damaged';
const USUAL_HEADER_BYTES = 1024;

function countIn(struct: Struct, field: number): number {
  const value = struct[`field_${field}`];
  expect(typeof value === 'number' && Number.isInteger(value) && value >= 0, BAD_HEADER);
  return value;
}

/** Nothing gives a header's length, and the statistics in it can be long. */
function readStruct(bytes: ChunkBytes, offset: number, memory: Allocator): [struct: Struct, end: number] {
  const rest = bytes.length - offset;
  for (let length = USUAL_HEADER_BYTES; ; length *= 16) {
    const reader = new ByteReader(bytes.read(offset, Math.min(length, rest), memory));
    try {
      return [deserializeTCompactProtocol(reader), offset + reader.offset];
    } catch (error) {
      if (length >= rest) throw error;
    }
  }
}

function layoutOf(kind: PageHeader['kind'], header: Struct) {
  if (kind === 'INDEX_PAGE') return { size: 0, encoding: 'PLAIN', isCompressed: false } as const;
  if (kind === 'DICTIONARY_PAGE') {
    return { size: countIn(header.field_7 as Struct, 1), encoding: 'PLAIN', isCompressed: true } as const;
  }
  if (kind === 'DATA_PAGE') {
    const page = header.field_5 as Struct;
    const levelEncodings = {
      repetitions: Encodings[page.field_4 as number],
      definitions: Encodings[page.field_3 as number],
    };
    return { size: countIn(page, 1), encoding: Encodings[countIn(page, 2)], levelEncodings, isCompressed: true };
  }
  expect(kind === 'DATA_PAGE_V2', BAD_HEADER);
  const page = header.field_8 as Struct;
  const levelLengths = { repetitions: countIn(page, 6), definitions: countIn(page, 5) };
  const isCompressed = page.field_7 !== false;
  return { size: countIn(page, 1), encoding: Encodings[countIn(page, 4)], levelLengths, isCompressed };
}

export function readPageHeader(bytes: ChunkBytes, offset: number, parent: Allocator): PageHeader {
  const memory = parent.child();
  const [header, end] = readStruct(bytes, offset, memory);
  memory.close();
  const kind = PageTypes[countIn(header, 1)];
  const body = { offset: end, length: countIn(header, 3) };
  expect(end + body.length <= bytes.length, 'a page is longer than its column');
  return { kind, body, expandedLength: countIn(header, 2), checksum: header.field_4, ...layoutOf(kind, header) };
}
