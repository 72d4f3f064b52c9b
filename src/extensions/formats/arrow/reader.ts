import { CompressionType } from 'apache-arrow/fb/compression-type';
import type { InputFile, Reader } from '../../../core/catalog/file-format.js';
import type { ScanRequest, TableProvider } from '../../../core/catalog/table-provider.js';
import type { Stream, Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { ColumnSchema } from '../../../core/plan/plan.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import { CHUNK_SIZE, type Chunk } from '../../../core/vector/batch.js';
import { expect, reading } from '../columnar/decoding.js';
import { UnsupportedType, withDistinctNames } from '../columnar/table.js';
import { loadZstdWasm } from '../compression/zstd-module.js';
import { checkOptions } from '../io/options.js';
import { layOut, readArray } from './batch.js';
import { type ArrowArray, type Dictionary, decodeArray } from './decode.js';
import { DictionaryBuilder } from './dictionary.js';
import { type Contents, readContents, type StoredBatch } from './messages.js';
import { type ArrowType, sqlTypeOf } from './types.js';

/** The type of the entries of each dictionary that the types use, by its number. */
function dictionaryTypes(types: readonly ArrowType[], found = new Map<number, ArrowType>()): Map<number, ArrowType> {
  for (const type of types) {
    const values = type.dictionary ?? type;
    if (type.id !== undefined) {
      const shared = found.get(type.id) ?? values;
      expect(JSON.stringify(shared) === JSON.stringify(values), 'columns of different types share a dictionary');
      found.set(type.id, values);
    }
    const children = (values.children ?? []).map((child) => child.type);
    dictionaryTypes(children, found);
  }
  return found;
}

/** One pass over the batches, with the dictionaries as they stand at each. */
class ArrowScan {
  private readonly dictionaries = new Map<number, Dictionary>();
  private readonly builders = new Map<number, { builder: DictionaryBuilder; memory: Allocator }>();
  private readonly entryTypes: ReadonlyMap<number, ArrowType>;
  private readonly warn = (message: string) => this.request.warn(message);

  constructor(
    private readonly file: InputFile,
    private readonly stored: readonly ArrowType[],
    private readonly request: ScanRequest,
    private readonly types: readonly SqlType[],
  ) {
    this.entryTypes = dictionaryTypes(request.columns.map((index) => stored[index]));
  }

  *read(batch: StoredBatch): Stream<Chunk> {
    const memory = this.request.memory.child('an Arrow batch');
    yield* batch.dictionary ? this.readDictionary(batch, batch.dictionary, memory) : this.readRows(batch, memory);
    memory.close();
  }

  private *readDictionary(batch: StoredBatch, { id, isDelta }: { id: number; isDelta: boolean }, memory: Allocator) {
    const type = this.entryTypes.get(id);
    if (!type) return;
    const array = yield* readArray(this.file, batch, layOut(batch, [type])[0], this.dictionaries, memory);
    let current = this.builders.get(id);
    if (!current || !isDelta) {
      current?.memory.close();
      const decoding = { memory: this.request.memory.child('an Arrow dictionary'), warn: this.warn };
      current = { builder: new DictionaryBuilder(sqlTypeOf(type) as SqlType, decoding), memory: decoding.memory };
      this.builders.set(id, current);
    }
    current.builder.append(array);
    this.dictionaries.set(id, current.builder.finish());
  }

  private *readRows(batch: StoredBatch, batchMemory: Allocator): Stream<Chunk> {
    const layouts = layOut(batch, this.stored);
    const arrays: ArrowArray[] = [];
    for (const index of this.request.columns) {
      arrays.push(yield* readArray(this.file, batch, layouts[index], this.dictionaries, batchMemory));
      yield;
    }
    for (let from = 0; from < batch.length; from += CHUNK_SIZE) {
      const size = Math.min(CHUNK_SIZE, batch.length - from);
      const decoding = { memory: batchMemory.child('an Arrow scan'), warn: this.warn };
      const columns = arrays.map((array, index) => decodeArray(array, this.types[index], from, size, decoding));
      yield { columns, size };
      decoding.memory.close();
    }
  }
}

class ArrowSource implements TableProvider {
  readonly name: string;
  readonly columns: readonly ColumnSchema[];
  readonly rowCount: number = 0;
  private readonly stored: readonly ArrowType[];
  private readonly types: readonly (SqlType | UnsupportedType)[];
  private readonly batches: readonly StoredBatch[];

  constructor(
    private readonly file: InputFile,
    { fields, batches }: Contents,
  ) {
    expect(fields.length > 0, 'it has no columns');
    this.name = file.name;
    this.batches = batches;
    this.stored = fields.map((field) => field.type);
    this.types = this.stored.map(sqlTypeOf);
    this.columns = withDistinctNames(
      this.types.map((type, index) => {
        const { name } = fields[index];
        return type instanceof UnsupportedType ? type.placeholder(name) : { name, type };
      }),
    );
    for (const batch of batches) if (!batch.dictionary) this.rowCount += batch.length;
    expect(Number.isSafeInteger(this.rowCount) && this.rowCount >= 0, 'a batch has an impossible length');
  }

  scan(request: ScanRequest): Stream<Chunk> {
    return reading(this.name, 'Arrow', this.scanBatches(request));
  }

  private *scanBatches(request: ScanRequest): Stream<Chunk> {
    const types = request.columns.map((index) => {
      const type = this.types[index];
      if (type instanceof UnsupportedType) throw type.error(this.columns[index].name, this.name);
      return type;
    });
    const scan = new ArrowScan(this.file, this.stored, request, types);
    for (const [index, batch] of this.batches.entries()) {
      yield* scan.read(batch);
      request.progress((index + 1) / this.batches.length);
    }
  }
}

function* open(file: InputFile, memory: Allocator, canWait: boolean): Work<TableProvider> {
  const contents = yield* readContents(file, memory);
  if (canWait && contents.batches.some((batch) => batch.compression === CompressionType.ZSTD)) yield* loadZstdWasm();
  return new ArrowSource(file, contents);
}

/** Reads an IPC file (which Feather 2 is) or an IPC stream. */
export const readArrow: Reader = function* (file, options, { memory }) {
  checkOptions(options, [], 'Arrow input');
  return yield* reading(file.name, 'Arrow', open(file, memory, true));
};

/** The same for bytes in memory, with no wait for a promise. */
export function* readArrowBytes(file: InputFile, memory: Allocator): Work<TableProvider> {
  return yield* reading(file.name, 'Arrow', open(file, memory, false));
}
