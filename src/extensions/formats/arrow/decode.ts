import { type Exact, MAX_INT32, toExact } from '../../../core/types/exact.js';
import { type ArrayType, BIGINT, type SqlType, type StructType } from '../../../core/types/sql-type.js';
import { type Interval, type Value, valueBytes } from '../../../core/types/value.js';
import { flatten, vectorOf } from '../../../core/vector/builder.js';
import { gather } from '../../../core/vector/gather.js';
import { allRows } from '../../../core/vector/selection.js';
import { copyBytes, viewOf } from '../../../core/vector/utf8.js';
import {
  constantVector,
  dictionaryVector,
  type FlatVector,
  type Nulls,
  numericVector,
  offsetTextVector,
  relabel,
  type TextVector,
  valueAt,
} from '../../../core/vector/vector.js';
import { BadInput, bytesAt, type Decoding, expandBits, expect, viewAs } from '../columnar/decoding.js';
import {
  divideInt64,
  floatVector,
  integerVector,
  microsVector,
  NANOSECONDS,
  NANOSECONDS_LOST,
  type PackedNumbers,
} from '../columnar/numbers.js';
import { checkedText, fixedWidthText } from '../columnar/text.js';
import { type ArrowType, entryTypeOf, nameOf } from './types.js';

/** A decoded dictionary. */
export interface Dictionary {
  readonly values: FlatVector;
  readonly size: number;
}

/** One column of one record batch, in Arrow's own layout. Nothing in it has been checked. */
export interface ArrowArray {
  readonly type: ArrowType;
  readonly length: number;
  /** Null when no row is NULL. */
  readonly validity: Uint8Array | null;
  /** The bit of the first row, in `validity` and in the values of a Bool. All other buffers start at that row. */
  readonly bitOffset: number;
  /** Those that follow the validity, in the format's order. */
  readonly buffers: readonly Uint8Array[];
  readonly children: readonly ArrowArray[];
  readonly dictionary?: Dictionary;
}

/** Some rows of an array, and the type to read them as. */
interface Slice extends Decoding {
  readonly array: ArrowArray;
  readonly type: SqlType;
  readonly from: number;
  readonly count: number;
  readonly nulls: Nulls;
}

const BAD_OFFSETS = 'its offsets are out of order or out of bounds';
const TOO_MUCH_TEXT = 'one batch holds over 2 GB of text in a column';

function packed({ array, from, count, nulls }: Slice, width: number): PackedNumbers {
  return { bytes: bytesAt(array.buffers[0], from * width, count * width), width, count, nulls };
}

/** The slice's offsets into its bytes or its items, of which there are `limit`. They count from `base`. */
function offsetsOf({ array, from, count, memory }: Slice, limit: number): { offsets: Int32Array; base: number } {
  const isLarge = nameOf(array.type).startsWith('Large');
  const width = isLarge ? 8 : 4;
  const words = viewAs(Int32Array, array.buffers[0].subarray(from * width), ((count + 1) * width) / 4);
  const largeAt = (index: number) => words[2 * index + 1] * 2 ** 32 + (words[2 * index] >>> 0);
  const base = isLarge ? largeAt(0) : 0;
  const offsets = isLarge ? memory.allocate(Int32Array, count + 1) : words;
  for (let i = 0; isLarge && i <= count; i++) {
    offsets[i] = largeAt(i) - base;
    expect(offsets[i] === largeAt(i) - base, largeAt(i) > limit ? BAD_OFFSETS : TOO_MUCH_TEXT);
  }
  let ordered = base >= 0 && offsets[0] >= 0 && base + offsets[count] <= limit;
  for (let i = 0; i < count; i++) if (offsets[i] > offsets[i + 1]) ordered = false;
  expect(ordered, BAD_OFFSETS);
  return { offsets, base };
}

function offsetText(slice: Slice): TextVector {
  const bytes = slice.array.buffers[1];
  const { offsets, base } = offsetsOf(slice, bytes.length);
  return offsetTextVector(slice.type, bytes.subarray(base, base + offsets[slice.count]), offsets, slice.nulls);
}

const VIEW_BYTES = 16;
/** A value of up to this many bytes lies in its view, after the length. */
const INLINE_BYTES = 12;

/** Views point into several buffers, so their values are copied into one. */
function viewText(slice: Slice): TextVector {
  const { array, count, nulls, memory } = slice;
  const views = packed(slice, VIEW_BYTES).bytes;
  const words = viewAs(Int32Array, views, count * 4);
  const offsets = memory.allocate(Int32Array, count + 1);
  for (let i = 0; i < count; i++) {
    const length = nulls !== null && nulls[i] !== 0 ? 0 : words[4 * i];
    if (length > INLINE_BYTES || length < 0) {
      const buffer = words[4 * i + 2] >= 0 ? array.buffers[1 + words[4 * i + 2]] : undefined;
      expect(buffer && length > 0 && words[4 * i + 3] >= 0 && words[4 * i + 3] + length <= buffer.length, BAD_OFFSETS);
    }
    expect(offsets[i] + length <= MAX_INT32, TOO_MUCH_TEXT);
    offsets[i + 1] = offsets[i] + length;
  }
  const bytes = memory.allocate(Uint8Array, offsets[count]);
  for (let i = 0; i < count; i++) {
    const length = offsets[i + 1] - offsets[i];
    const source = length > INLINE_BYTES ? array.buffers[1 + words[4 * i + 2]] : views;
    const start = length > INLINE_BYTES ? words[4 * i + 3] : i * VIEW_BYTES + 4;
    copyBytes(source, start, start + length, bytes, offsets[i]);
  }
  return offsetTextVector(slice.type, bytes, offsets, nulls);
}

function dates(slice: Slice): FlatVector {
  const { type, memory } = slice;
  if (slice.array.type.unit === 0) return integerVector(type, packed(slice, 4), true, memory);
  const seconds = divideInt64(packed(slice, 8), 1000, memory).quotients;
  return integerVector(type, divideInt64(seconds, 86_400, memory).quotients, true, memory);
}

function boxed({ type, count, nulls, memory }: Slice, read: (row: number) => Value): FlatVector {
  return vectorOf(
    type,
    Array.from({ length: count }, (_, row) => (nulls?.[row] ? null : read(row))),
    memory,
  );
}

/** A signed length of time, whose digits are cut toward zero. */
function microsOfNanos(nanos: bigint, { warn }: Decoding): Exact {
  if (nanos % 1000n !== 0n) warn(NANOSECONDS_LOST);
  return toExact(nanos / 1000n);
}

function durations(slice: Slice): FlatVector {
  const { unit = 0 } = slice.array.type;
  const stored = packed(slice, 8);
  const span = (micros: Exact): Interval => ({ months: 0, days: 0, micros });
  if (unit === NANOSECONDS) {
    const view = viewOf(stored.bytes);
    return boxed(slice, (row) => span(microsOfNanos(view.getBigInt64(row * 8, true), slice)));
  }
  const micros = microsVector(BIGINT, stored, unit, slice);
  return boxed(slice, (row) => span(valueAt(micros, row) as Exact));
}

/** The units are months; days and milliseconds; and months, days and nanoseconds. */
function intervals(slice: Slice): FlatVector {
  const { unit = 0 } = slice.array.type;
  expect(unit >= 0 && unit <= 2, 'an interval has an unknown unit');
  const width = 4 << unit;
  const view = viewOf(packed(slice, width).bytes);
  return boxed(slice, (row): Interval => {
    const first = view.getInt32(row * width, true);
    if (unit === 0) return { months: first, days: 0, micros: 0 };
    const second = view.getInt32(row * width + 4, true);
    if (unit === 1) return { months: 0, days: first, micros: second * 1000 };
    return { months: first, days: second, micros: microsOfNanos(view.getBigInt64(row * width + 8, true), slice) };
  });
}

function itemTypeOf(type: SqlType): SqlType {
  return type.id === 'MAP' ? entryTypeOf(type) : (type as ArrayType).element;
}

/** Lists whose items lie in the child array from `startOf(row)` to `startOf(row + 1)`. */
function lists(slice: Slice, startOf: (row: number) => number): FlatVector {
  const first = startOf(0);
  const total = startOf(slice.count) - first;
  expect(first + total <= slice.array.children[0].length, BAD_OFFSETS);
  // Items of the Null type take no bytes, so only the memory limit stands between their number and the heap.
  slice.memory.reserve(total * valueBytes(null));
  const items = decodeArray(slice.array.children[0], itemTypeOf(slice.type), first, total, slice);
  return boxed(slice, (row) => {
    const list: Value[] = [];
    for (let item = startOf(row); item < startOf(row + 1); item++) list.push(valueAt(items, item - first));
    if (slice.type.id === 'MAP') for (const entry of list) expect((entry as Value[])?.[0] != null, 'a map key is NULL');
    return list;
  });
}

function structs(slice: Slice): FlatVector {
  const { array, from, count } = slice;
  const { fields } = slice.type as StructType;
  const parts = fields.map((field, index) => decodeArray(array.children[index], field.type, from, count, slice));
  return boxed(slice, (row) => parts.map((part) => valueAt(part, row)));
}

const entriesWithoutNulls = new WeakMap<TextVector, TextVector>();

/** The same dictionary in every batch stays one object, so that work on its entries is done once. */
function entriesOf(values: TextVector): TextVector {
  if (!values.nulls) return values;
  if (!entriesWithoutNulls.has(values)) {
    const { starts, nulls } = values;
    // The bytes under a NULL may not be UTF-8.
    const ends = values.ends.map((end, code) => (nulls[code] ? starts[code] : end));
    entriesWithoutNulls.set(values, { ...values, ends, nulls: null });
  }
  return entriesWithoutNulls.get(values) as TextVector;
}

function dictionaryValues(slice: Slice): FlatVector {
  const { array, count, memory } = slice;
  const { bitWidth = 32, isSigned = true } = array.type.indices ?? {};
  expect(array.dictionary, 'a column lacks its dictionary');
  expect([8, 16, 32, 64].includes(bitWidth), 'a dictionary has codes of an unknown width');
  const { values, size } = array.dictionary;
  const stored = integerVector(BIGINT, packed(slice, bitWidth / 8), isSigned, memory);
  expect(stored.kind === 'numeric', 'a value is not in its dictionary');

  const codes = memory.allocate(Int32Array, count);
  const nulls = slice.nulls ?? (values.nulls && memory.allocate(Uint8Array, count));
  for (let row = 0; row < count; row++) {
    if (nulls !== null && nulls[row] !== 0) continue;
    const code = stored.values[row];
    expect(code >= 0 && code < size, 'a value is not in its dictionary');
    codes[row] = code;
    if (nulls !== null && values.nulls !== null) nulls[row] = values.nulls[code];
  }
  if (values.kind === 'text') return dictionaryVector(codes, entriesOf(values), nulls);
  return relabel(gather(values, codes, allRows(count)), slice.type, nulls);
}

function decodeValues(slice: Slice): FlatVector {
  const { array, type, from, count, nulls, memory } = slice;
  const { bitWidth = 128, isSigned = true, precision = 0, unit = 0, byteWidth = 0, listSize = 0 } = array.type;
  switch (nameOf(array.type)) {
    case 'Bool':
      return numericVector(type, expandBits(array.buffers[0], array.bitOffset + from, count, 0, memory), nulls, 0);
    case 'Int':
    case 'Decimal':
      return integerVector(type, packed(slice, bitWidth / 8), isSigned, memory);
    case 'Float':
      return floatVector(type, packed(slice, 2 << precision), memory);
    case 'Date':
      return dates(slice);
    case 'Time':
      // Seconds and milliseconds take four bytes.
      return microsVector(type, packed(slice, unit < 2 ? 4 : 8), unit, slice);
    case 'Timestamp':
      return microsVector(type, packed(slice, 8), unit, slice);
    case 'Duration':
      return durations(slice);
    case 'Interval':
      return intervals(slice);
    case 'Utf8':
    case 'Binary':
    case 'LargeUtf8':
    case 'LargeBinary':
      return checkedText(offsetText(slice));
    case 'Utf8View':
    case 'BinaryView':
      return checkedText(viewText(slice));
    case 'FixedSizeBinary':
      return fixedWidthText(type, packed(slice, byteWidth).bytes, byteWidth, count, nulls, memory);
    case 'List':
    case 'LargeList':
    case 'Map': {
      const { offsets, base } = offsetsOf(slice, array.children[0].length);
      return lists(slice, (row) => base + offsets[row]);
    }
    case 'FixedSizeList':
      expect(listSize >= 0, BAD_OFFSETS);
      return lists(slice, (row) => (from + row) * listSize);
    case 'Struct':
      return structs(slice);
    case 'Dictionary':
      return dictionaryValues(slice);
    default:
      throw new BadInput(`its ${nameOf(array.type)} column does not match the schema`);
  }
}

/** `count` rows of an array whose SQL type is `type`. The vector shares the array's buffers where it can. */
export function decodeArray(
  array: ArrowArray,
  type: SqlType,
  from: number,
  count: number,
  decoding: Decoding,
): FlatVector {
  expect(from + count <= array.length, 'a column is shorter than its batch');
  const { memory, warn } = decoding;
  let nulls = array.validity && expandBits(array.validity, array.bitOffset + from, count, 1, memory);
  // Such rows need no other buffer, and writers do leave those empty.
  if (count === 0 || type.id === 'NULL' || nulls?.includes(0) === false)
    return flatten(constantVector(type, null), count);
  if (nulls?.includes(1) === false) nulls = null;
  return decodeValues({ array, type, from, count, nulls, memory, warn });
}
