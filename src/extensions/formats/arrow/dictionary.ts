import type { SqlType } from '../../../core/types/sql-type.js';
import { ColumnBuilder } from '../../../core/vector/builder.js';
import { allRows } from '../../../core/vector/selection.js';
import type { Decoding } from '../columnar/decoding.js';
import type { ArrowArray, Dictionary } from './array.js';
import { decodeArray } from './decode.js';

/** Collects a dictionary that comes in pieces. */
export class DictionaryBuilder {
  private readonly builder: ColumnBuilder;

  constructor(
    type: SqlType,
    private readonly decoding: Decoding,
  ) {
    this.builder = new ColumnBuilder(type, decoding.memory);
  }

  append(array: ArrowArray): void {
    const memory = this.decoding.memory.child('an Arrow dictionary');
    const entries = decodeArray(array, this.builder.type, 0, array.length, { memory, warn: this.decoding.warn });
    this.builder.append(entries, allRows(array.length));
    memory.close();
  }

  /** The entries so far. */
  finish(): Dictionary {
    return { values: this.builder.finish(), size: this.builder.length };
  }
}
