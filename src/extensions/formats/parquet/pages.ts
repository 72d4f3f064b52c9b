import CRC32 from 'crc-32';
import type { Encoding } from 'hyparquet';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import { vectorOf } from '../../../core/vector/builder.js';
import type { FlatVector } from '../../../core/vector/vector.js';
import { type Codec, decompressed } from '../columnar/codec.js';
import { type Decoding, expect } from '../columnar/decoding.js';
import { ByteReader } from './byte-reader.js';
import { isOneRun, readHybrid } from './integer-encodings.js';
import type { Leaf } from './schema.js';

/** A decoded data page. It has `size` slots, of which those at the leaf's full definition level hold a value. */
export interface Page {
  readonly size: number;
  /** Null when every slot holds a value. */
  readonly definitions: Int32Array | null;
  /** Null when the leaf is not in a list. */
  readonly repetitions: Int32Array | null;
  /** The values in order or, with `codes`, the dictionary. */
  readonly values: FlatVector;
  readonly codes: Int32Array | null;
}

/** A Thrift struct, by the field numbers in the format's definition. */
type Struct = Record<`field_${number}`, unknown>;

/** The parts of a data page, in either version of its layout. */
interface PageParts {
  readonly size: number;
  readonly encoding: Encoding;
  readonly repetitions: Uint8Array;
  readonly definitions: Uint8Array;
  readonly values: ByteReader;
}

const NO_BYTES = new Uint8Array(0);
const BAD_HEADER = 'a page header is damaged';

function countIn(struct: Struct, field: number): number {
  const value = struct[`field_${field}`];
  expect(typeof value === 'number' && Number.isInteger(value) && value >= 0, BAD_HEADER);
  return value;
}

function readLevels(bytes: Uint8Array, maximum: number, size: number, memory: Allocator): Int32Array {
  const levels = memory.allocate(Int32Array, size);
  const isSound = readHybrid(new ByteReader(bytes), 32 - Math.clz32(maximum), maximum, levels);
  expect(isSound, 'a page holds an impossible definition or repetition level');
  return levels;
}

function countValues(definitions: Int32Array, maximum: number): number {
  let missing = 0;
  for (let i = 0; i < definitions.length; i++) missing += (definitions[i] - maximum) >>> 31;
  return definitions.length - missing;
}

/** Decodes the pages of one column chunk in turn. The memory of each page is returned when the next is read. */
export class PageReader {
  private readonly reader: ByteReader;
  private dictionary: { readonly values: FlatVector; readonly size: number } | undefined;
  private pageMemory: Allocator | undefined;

  constructor(
    readonly leaf: Leaf,
    bytes: Uint8Array,
    private readonly codec: Codec | undefined,
    /** Slots in the pages that are still to come. */
    public remaining: number,
    private readonly decoding: Decoding,
  ) {
    this.reader = new ByteReader(bytes);
  }

  next(): Page {
    this.pageMemory?.close();
    const memory = this.decoding.memory.child('a Parquet page');
    this.pageMemory = memory;
    for (;;) {
      expect(this.remaining > 0 && this.reader.offset < this.reader.bytes.length, 'a column has too few values');
      const header: Struct = deserializeTCompactProtocol(this.reader);
      const kind = PageTypes[countIn(header, 1)];
      const length = countIn(header, 2);
      const body = this.reader.take(countIn(header, 3));
      expect(header.field_4 === undefined || header.field_4 === CRC32.buf(body), 'a page does not match its checksum');
      if (kind === 'DICTIONARY_PAGE') {
        this.readDictionary(header.field_7 as Struct, body, length);
      } else if (kind !== 'INDEX_PAGE') {
        expect(kind, BAD_HEADER);
        const parts =
          kind === 'DATA_PAGE'
            ? this.splitVersion1(header.field_5 as Struct, this.decompress(body, length, memory))
            : this.splitVersion2(header.field_8 as Struct, body, length, memory);
        if (parts.size > 0) return this.decode(parts, memory);
      }
    }
  }

  private decompress(body: Uint8Array, length: number, memory: Allocator): Uint8Array {
    return this.codec ? decompressed(this.codec, body, length, memory) : body;
  }

  private readDictionary(header: Struct, body: Uint8Array, length: number): void {
    // Results may keep a dictionary, so it borrows nothing.
    const memory = this.decoding.memory.child('a Parquet dictionary', { pooled: false });
    const reader = new ByteReader(this.decompress(body, length, memory));
    const size = countIn(header, 1);
    const values = this.leaf.decode({ reader, encoding: 'PLAIN', count: size }, { ...this.decoding, memory });
    this.dictionary = { values, size };
  }

  /** The levels are compressed along with the values, and each follows its length. */
  private splitVersion1(header: Struct, body: Uint8Array): PageParts {
    const values = new ByteReader(body);
    const takeLevels = (maximum: number, encodingField: number) => {
      if (maximum === 0) return NO_BYTES;
      expect(Encodings[countIn(header, encodingField)] === 'RLE', 'it uses the obsolete BIT_PACKED encoding');
      return values.takeSized();
    };
    const repetitions = takeLevels(this.leaf.repetition, 4);
    const definitions = takeLevels(this.leaf.definition, 3);
    return { size: countIn(header, 1), encoding: Encodings[countIn(header, 2)], repetitions, definitions, values };
  }

  /** The levels are never compressed, and the header gives their lengths. */
  private splitVersion2(header: Struct, body: Uint8Array, length: number, memory: Allocator): PageParts {
    const reader = new ByteReader(body);
    const repetitions = reader.take(countIn(header, 6));
    const definitions = reader.take(countIn(header, 5));
    const valuesLength = length - reader.offset;
    const isCompressed = header.field_7 !== false;
    const values = new ByteReader(isCompressed ? this.decompress(reader.rest(), valuesLength, memory) : reader.rest());
    return { size: countIn(header, 1), encoding: Encodings[countIn(header, 4)], repetitions, definitions, values };
  }

  private decode(parts: PageParts, memory: Allocator): Page {
    const { leaf, dictionary } = this;
    const { size, encoding, values: reader } = parts;
    expect(size <= this.remaining, 'a column has too many values');
    this.remaining -= size;

    const isFull = leaf.definition === 0 || isOneRun(new ByteReader(parts.definitions), leaf.definition, size);
    const definitions = isFull ? null : readLevels(parts.definitions, leaf.definition, size, memory);
    const repetitions = leaf.repetition === 0 ? null : readLevels(parts.repetitions, leaf.repetition, size, memory);
    const count = definitions ? countValues(definitions, leaf.definition) : size;
    const levels = { size, definitions: count === size ? null : definitions, repetitions };

    // One NULL, so that the slots of a page without values still have a position to point at.
    if (count === 0) return { ...levels, values: vectorOf(leaf.type, [null]), codes: null };
    if (encoding !== 'RLE_DICTIONARY' && encoding !== 'PLAIN_DICTIONARY') {
      const values = leaf.decode({ reader, encoding, count }, { memory, warn: this.decoding.warn });
      return { ...levels, values, codes: null };
    }
    expect(dictionary, 'a column lacks its dictionary');
    const codes = memory.allocate(Int32Array, count);
    expect(readHybrid(reader, reader.byte(), dictionary.size - 1, codes), 'a value is not in its dictionary');
    return { ...levels, values: dictionary.values, codes };
  }
}
