import { Allocator } from '../../../core/memory/allocator.js';
import type { Field, SqlType } from '../../../core/types/sql-type.js';
import { CHUNK_SIZE, type Chunk } from '../../../core/vector/batch.js';
import { bytesOf, type Decoding, expect, readError } from '../columnar/decoding.js';
import { UnsupportedType, withDistinctNames } from '../columnar/table.js';
import { type ArrowArray, type Dictionary, decodeArray } from './decode.js';
import { DictionaryBuilder } from './dictionary.js';
import { type ArrowField, type ArrowType, sqlTypeOf } from './types.js';

// Classes differ between copies of apache-arrow, so its objects are known by shape. Before version 7, batches and the
// pieces of a vector were called `chunks`, and children `childData`.

interface LibraryData {
  readonly type: ArrowType;
  readonly length: number;
  readonly offset: number;
  readonly nullCount: number;
  readonly nullBitmap?: Uint8Array;
  readonly valueOffsets?: ArrayBufferView;
  readonly values?: ArrayBufferView;
  readonly variadicBuffers?: readonly Uint8Array[];
  readonly children?: readonly LibraryData[];
  readonly childData?: readonly LibraryData[];
  readonly dictionary?: LibraryVector;
}

interface LibraryVector {
  readonly data: LibraryData | readonly LibraryData[];
  readonly chunks?: readonly LibraryVector[];
}

interface LibraryTable extends LibraryVector {
  readonly schema: { readonly fields: readonly ArrowField[] };
  readonly batches?: readonly LibraryVector[];
}

function piecesOf(vector: LibraryVector): readonly LibraryData[] {
  return vector.chunks ? vector.chunks.flatMap(piecesOf) : [vector.data].flat();
}

function childrenOf(data: LibraryData): readonly LibraryData[] {
  return data.children ?? data.childData ?? [];
}

/** Whether the value is a Table or a RecordBatch of some copy of apache-arrow. */
export function isArrowTable(value: unknown): boolean {
  const table = value as Partial<LibraryTable> | null | undefined;
  if (!Array.isArray(table?.schema?.fields)) return false;
  return Array.isArray(table.batches ?? table.chunks) || (table.data as LibraryData)?.type?.typeId !== undefined;
}

class Importer {
  /** Batches share their dictionaries. */
  private readonly dictionaries = new Map<LibraryVector, Dictionary>();

  constructor(private readonly decoding: Decoding) {}

  arrayOf(data: LibraryData): ArrowArray {
    const { type, length, nullBitmap, valueOffsets, values, variadicBuffers = [] } = data;
    return {
      type,
      length,
      validity: nullBitmap?.length && data.nullCount > 0 ? nullBitmap : null,
      bitOffset: data.offset,
      buffers: [valueOffsets, values, ...variadicBuffers].flatMap((buffer) => (buffer ? [bytesOf(buffer)] : [])),
      children: childrenOf(data).map((child) => this.arrayOf(child)),
      dictionary: data.dictionary && this.dictionaryOf(data.dictionary, type),
    };
  }

  private dictionaryOf(vector: LibraryVector, type: ArrowType): Dictionary {
    let dictionary = this.dictionaries.get(vector);
    if (!dictionary) {
      const builder = new DictionaryBuilder(sqlTypeOf(type) as SqlType, this.decoding);
      for (const piece of piecesOf(vector)) builder.append(this.arrayOf(piece));
      dictionary = builder.finish();
      this.dictionaries.set(vector, dictionary);
    }
    return dictionary;
  }
}

function convert(table: LibraryTable, decoding: Decoding): { columns: Field[]; chunks: Chunk[] } {
  const batches = table.batches?.flatMap(piecesOf) ?? piecesOf(table);
  const firstBatch = batches.length > 0 ? childrenOf(batches[0]) : [];
  const kept = table.schema.fields.flatMap((field, index) => {
    // The schema gives columns of one name the type of the last, so the data's own type comes first.
    const type = sqlTypeOf((firstBatch[index] ?? field).type);
    if (!(type instanceof UnsupportedType)) return [{ name: field.name, type, index }];
    decoding.warn(`Column ${field.name} was left out, because its type is not supported: ${type.description}.`);
    return [];
  });
  expect(kept.length > 0, 'it has no columns of a supported type');

  const importer = new Importer(decoding);
  const chunks: Chunk[] = [];
  for (const batch of batches.filter(({ length }) => length > 0)) {
    const arrays = kept.map(({ index }) => importer.arrayOf(childrenOf(batch)[index]));
    for (let from = 0; from < batch.length; from += CHUNK_SIZE) {
      const size = Math.min(CHUNK_SIZE, batch.length - from);
      const columns = arrays.map((array, index) => decodeArray(array, kept[index].type, from, size, decoding));
      chunks.push({ columns, size });
    }
  }
  return { columns: withDistinctNames(kept.map(({ name, type }) => ({ name, type }))), chunks };
}

/** The rows of a value that `isArrowTable` accepts. The chunks may share its buffers. */
export function importArrow(table: unknown, warn: (message: string) => void): { columns: Field[]; chunks: Chunk[] } {
  try {
    return convert(table as LibraryTable, { memory: new Allocator(), warn });
  } catch (error) {
    throw readError(error, 'the Arrow table');
  }
}
