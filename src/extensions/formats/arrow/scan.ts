import type { InputFile } from '../../../core/catalog/file-format.js';
import type { FieldPath, ScanContext, SplitReader } from '../../../core/catalog/table-provider.js';
import type { Stream, Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import { type Batch, batchOf, CHUNK_SIZE, rowsPerChunk } from '../../../core/vector/batch.js';
import { allRows, type Selection } from '../../../core/vector/selection.js';
import { expect, fileError, reading } from '../columnar/decoding.js';
import { type ArrowArray, type Dictionary, decodedBytes } from './array.js';
import { layOut } from './batch.js';
import { ColumnBuffers, withOnly } from './buffers.js';
import { decodeArray } from './decode.js';
import { DictionaryBuilder } from './dictionary.js';
import type { StoredBatch } from './messages.js';
import { type ArrowType, sqlTypeOf } from './types.js';

/** Some rows of the record batch at that place among the file's messages. */
export interface RowRange {
  readonly batch: number;
  readonly from: number;
  readonly to: number;
}

/** One scan of one file. It is plain data, for other threads. */
export interface ScanPlan {
  /** The types of all the file's columns. */
  readonly stored: readonly ArrowType[];
  readonly batches: readonly StoredBatch[];
  readonly wanted: readonly {
    readonly position: number;
    readonly type: SqlType;
    readonly paths?: readonly FieldPath[];
  }[];
  readonly splits: readonly RowRange[];
  readonly readAhead: number;
}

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

/** One thread's pass over the batches, with the dictionaries as they stand at each. Columns are decoded on demand. */
export class ArrowScan implements SplitReader {
  private readonly dictionaries = new Map<number, Dictionary>();
  private readonly builders = new Map<number, { builder: DictionaryBuilder; memory: Allocator }>();
  private entryTypes: ReadonlyMap<number, ArrowType> | undefined;
  /** The dictionaries before this message have been read. */
  private nextMessage = 0;
  private readonly columns: readonly ColumnBuffers[];
  private readonly warn = (message: string) => this.context.warn(message);

  constructor(
    private readonly file: InputFile,
    private readonly plan: ScanPlan,
    private readonly context: ScanContext,
  ) {
    this.columns = plan.wanted.map(() => new ColumnBuffers(file, context.memory, plan.readAhead));
  }

  read(split: number): Stream<Batch> {
    return reading(this.file.name, 'Arrow', this.readRange(this.plan.splits[split]));
  }

  private *readRange(range: RowRange): Stream<Batch> {
    for (; this.nextMessage < range.batch; this.nextMessage++)
      yield* this.readDictionary(this.plan.batches[this.nextMessage]);
    const batch = this.plan.batches[range.batch];
    const memory = this.context.memory.child('an Arrow batch');
    try {
      const layouts = layOut(batch, this.plan.stored);
      const arrays: ArrowArray[] = [];
      for (const [index, { position, paths }] of this.plan.wanted.entries()) {
        const layout = withOnly(layouts[position], paths);
        arrays.push(yield* this.columns[index].arrayOf(batch, layout, this.dictionaries, memory));
      }
      yield* this.batchesOf(arrays, range, memory);
    } finally {
      memory.close();
      this.countBytes((batch.body.length * (range.to - range.from)) / (batch.length || 1));
    }
  }

  private *batchesOf(arrays: readonly ArrowArray[], range: RowRange, parent: Allocator): Stream<Batch> {
    const widest = Math.max(0, ...arrays.map((array) => decodedBytes(array) / array.length));
    const step = Math.min(this.context.batchSize ?? CHUNK_SIZE, rowsPerChunk(widest));
    for (let from = range.from; from < range.to; from += step) {
      const size = Math.min(step, range.to - from);
      const decoding = { memory: parent.child('an Arrow scan', { pooled: true }), warn: this.warn };
      const load = (index: number, rows: Selection) => {
        try {
          return decodeArray(arrays[index], this.plan.wanted[index].type, from, size, decoding, rows);
        } catch (error) {
          throw fileError(error, this.file.name, 'Arrow');
        }
      };
      yield batchOf([], size, allRows(size), load);
      decoding.memory.close();
      this.context.progress((from + size - range.from) / (range.to - range.from));
    }
  }

  private *readDictionary(batch: StoredBatch): Work {
    if (!batch.dictionary) return;
    const { id, isDelta } = batch.dictionary;
    this.entryTypes ??= dictionaryTypes(this.plan.wanted.map(({ position }) => this.plan.stored[position]));
    const type = this.entryTypes.get(id);
    if (!type) return;
    const memory = this.context.memory.child('an Arrow batch');
    const buffers = new ColumnBuffers(this.file, memory, 0);
    const array = yield* buffers.arrayOf(batch, layOut(batch, [type])[0], this.dictionaries, memory);
    let current = this.builders.get(id);
    if (!current || !isDelta) {
      current?.memory.close();
      const decoding = { memory: this.context.memory.child('an Arrow dictionary'), warn: this.warn };
      current = { builder: new DictionaryBuilder(sqlTypeOf(type) as SqlType, decoding), memory: decoding.memory };
      this.builders.set(id, current);
    }
    current.builder.append(array);
    this.dictionaries.set(id, current.builder.finish());
    this.context.countBytes?.(buffers.bytesRead, 0);
    memory.close();
    yield;
  }

  private countBytes(inSplit: number): void {
    let read = 0;
    for (const column of this.columns) {
      read += column.bytesRead;
      column.bytesRead = 0;
    }
    this.context.countBytes?.(read, Math.max(0, Math.round(inSplit) - read));
  }
}
