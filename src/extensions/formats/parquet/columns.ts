import type { Allocator, ArrayClass } from '../../../core/memory/allocator.js';
import { type Value, valueBytes } from '../../../core/types/value.js';
import { ColumnBuilder } from '../../../core/vector/builder.js';
import { gather, gatherArray } from '../../../core/vector/gather.js';
import { allRows } from '../../../core/vector/selection.js';
import {
  dictionaryVector,
  type Nulls,
  type NumericArray,
  numericVector,
  relabel,
  sliceVector,
  type Vector,
  valueAt,
} from '../../../core/vector/vector.js';
import { expect } from '../columnar/decoding.js';
import type { Page, PageReader } from './pages.js';
import type { Shape } from './schema.js';

/** A position in the pages of one leaf. */
export class LeafCursor {
  private page: Page | undefined;
  private slot = 0;
  /** How many of the page's slots before `slot` held a value. */
  private valueIndex = 0;

  constructor(private readonly pages: PageReader) {}

  get isDone(): boolean {
    return this.pages.remaining === 0 && this.slot === (this.page?.size ?? 0);
  }

  /** The next `count` rows of a column that is not nested. */
  takeRows(count: number, memory: Allocator): Vector {
    if (this.currentPage().size - this.slot >= count) return this.takeFromPage(count, memory);
    const builder = new ColumnBuilder(this.pages.leaf.type, memory);
    while (builder.length < count) {
      const size = Math.min(count - builder.length, this.currentPage().size - this.slot);
      builder.append(this.takeFromPage(size, memory), allRows(size));
    }
    return builder.finish();
  }

  definition(): number {
    return this.currentPage().definitions?.[this.slot] ?? this.pages.leaf.definition;
  }

  repetition(): number {
    return this.isDone ? 0 : (this.currentPage().repetitions?.[this.slot] ?? 0);
  }

  /** The next slot's value, or null if it has none. */
  takeValue(): Value {
    const hasValue = this.definition() === this.pages.leaf.definition;
    const { values, codes } = this.currentPage();
    this.slot++;
    if (!hasValue) return null;
    const index = this.valueIndex++;
    return valueAt(values, codes ? codes[index] : index);
  }

  private currentPage(): Page {
    if (!this.page || this.slot === this.page.size) {
      this.page = this.pages.next();
      this.slot = 0;
      this.valueIndex = 0;
    }
    return this.page;
  }

  private takeFromPage(count: number, memory: Allocator): Vector {
    const page = this.currentPage();
    const from = this.slot;
    this.slot += count;
    if (page.definitions) {
      const nulls = memory.allocate(Uint8Array, count);
      const positions = memory.allocate(Int32Array, count);
      this.valueIndex = locateValues(page.definitions.subarray(from), page.codes, this.valueIndex, nulls, positions);
      return pick(page, positions, nulls, memory);
    }
    if (page.codes) return pick(page, page.codes.subarray(from, from + count), null, memory);
    return sliceVector(page.values, from, from + count);
  }
}

/** Marks each row as NULL or gives it the position of its value, and gives the index of the value after the last. */
function locateValues(
  definitions: Int32Array,
  codes: Int32Array | null,
  firstValue: number,
  nulls: Uint8Array,
  positions: Int32Array,
): number {
  let next = firstValue;
  for (let row = 0; row < nulls.length; row++) {
    // A NULL points at the first value, which leaves no branch to mispredict.
    const hasValue = definitions[row];
    const index = next & -hasValue;
    nulls[row] = 1 - hasValue;
    positions[row] = codes === null ? index : codes[index];
    next += hasValue;
  }
  return next;
}

function pick({ values, codes }: Page, positions: Int32Array, nulls: Nulls, memory: Allocator): Vector {
  if (codes && values.kind === 'text') return dictionaryVector(positions, values, nulls);
  const rows = allRows(positions.length);
  if (values.kind !== 'numeric') return relabel(gather(values, positions, rows), values.type, nulls);
  const picked = memory.allocate(values.values.constructor as ArrayClass<NumericArray>, positions.length);
  return numericVector(values.type, gatherArray(values.values, positions, rows, picked), nulls, values.bound);
}

/** By the index of the leaf. */
export type Cursors = ReadonlyMap<number, LeafCursor>;

/** Makes a function that reads one value of the shape, by following the levels of its first leaf. */
function assembler(shape: Shape, allCursors: Cursors, memory: Allocator): () => Value {
  const cursors = shape.leaves.map((leaf) => allCursors.get(leaf.index) as LeafCursor);
  const [first] = cursors;
  if (shape.kind === 'leaf') return () => first.takeValue();

  // A NULL or an empty list still takes one slot in every leaf below it.
  const skip = (value: Value) => {
    for (const cursor of cursors) expect(cursor.takeValue() === null, 'the parts of a nested column disagree');
    return value;
  };
  if (shape.kind === 'struct') {
    const fields = shape.fields.map((field) => assembler(field, allCursors, memory));
    return () => (first.definition() < shape.definition ? skip(null) : fields.map((readField) => readField()));
  }
  const readItem = assembler(shape.item, allCursors, memory);
  return () => {
    const definition = first.definition();
    if (definition < shape.itemLevels.definition) return skip(definition < shape.definition ? null : []);
    const items: Value[] = [];
    do {
      const item = readItem();
      // A few bytes can describe a list of any length, so it is counted as it grows.
      memory.reserve(valueBytes(item));
      items.push(item);
    } while (first.repetition() === shape.itemLevels.repetition);
    return items;
  };
}

/** The next `count` rows of a column. */
export function readColumn(shape: Shape, cursors: Cursors, count: number, memory: Allocator): Vector {
  if (shape.kind === 'leaf') return (cursors.get(shape.leaves[0].index) as LeafCursor).takeRows(count, memory);
  const rowMemory = memory.child('a nested Parquet column');
  const readValue = assembler(shape, cursors, rowMemory);
  const builder = new ColumnBuilder(shape.type, memory);
  while (builder.length < count) {
    const value = readValue();
    rowMemory.release(rowMemory.used);
    builder.appendValue(value);
  }
  return builder.finish();
}
