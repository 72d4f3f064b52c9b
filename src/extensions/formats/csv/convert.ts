import { Scratch } from '../../../core/memory/allocator.js';
import type { SqlType } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { rowLoop } from '../../../core/vector/loops.js';
import { allRows } from '../../../core/vector/selection.js';
import { compareBytes, encodeText } from '../../../core/vector/utf8.js';
import {
  type FlatVector,
  laneFor,
  type Nulls,
  type NumericArray,
  numericVector,
  offsetTextVector,
  textVector,
} from '../../../core/vector/vector.js';
import { VectorWriter } from '../../../core/vector/writer.js';
import type { Arena } from '../text/arena.js';
import { losesDigits, ROUND_TRIP_DIGITS } from '../text/digits.js';
import type { CellFormats } from './cell-formats.js';
import { type CellParser, TEXT } from './cell-parser.js';
import { leadingDigits } from './plain-cells.js';
import { copyCell, isQuoted } from './records.js';
import { type Cells, isMissing, textAt } from './rows.js';

export interface Converted {
  readonly vector: FlatVector;
  /** The rows whose cells the parser rejects. They are NULL in the vector. */
  readonly misses: readonly number[];
  /** The first row with a number that lost digits. */
  readonly rounded?: number;
}

const plainValues = new Scratch(Float64Array);

/** The values of the cells that the fast path takes, and NaN for the others. Valid until the next call. */
export function readPlain(cells: Cells, parser: CellParser): Float64Array {
  const values = plainValues.take(cells.size).subarray(0, cells.size);
  if (parser.readPlain) parser.readPlain(cells, values);
  else values.fill(Number.NaN);
  return values;
}

/** A cell's value, or undefined if the parser rejects it. */
export function parseCell(cells: Cells, row: number, parser: CellParser, formats: CellFormats): Value | undefined {
  if (cells.starts[row] === cells.ends[row]) return null;
  const text = textAt(cells, row).trim();
  return formats.isNull(text) ? null : parser.parse(text);
}

/** Converts a column's cells to a vector, which may point into their bytes and the arena. */
export function convert(cells: Cells, parser: CellParser, formats: CellFormats, arena: Arena): Converted {
  if (parser === TEXT) return { vector: toText(cells, formats, arena), misses: [] };
  const values = readPlain(cells, parser);
  // The fast path would read a NULL marker such as -999 as a number.
  if (formats.hasOwnNulls) markNullTexts(cells, formats, (row) => values.fill(Number.NaN, row, row + 1));
  const others: number[] = [];
  const bound = surveyPlain(values, others);
  if (parser.readPlain && others.every((row) => cells.starts[row] === cells.ends[row])) {
    return { vector: plainVector(parser.type, values, bound, others, arena), misses: [] };
  }
  const writer = new VectorWriter(parser.type);
  writer.start(cells.size, bound);
  if (parser.readPlain) writer.slots.set(values);

  const misses: number[] = [];
  let rounded: number | undefined;
  for (const row of others) {
    const value = parseCell(cells, row, parser, formats);
    writer.set(row, value ?? null);
    if (value === undefined) misses.push(row);
    else if (rounded === undefined && isRounded(cells, row, value, parser)) rounded = row;
  }
  return { vector: writer.finish(), misses, rounded };
}

const narrowLoop = rowLoop('map', ['slot'], (value: number) => value);

function inLane(type: SqlType, values: Float64Array, bound: number, arena: Arena): NumericArray {
  const lane = laneFor(type, bound);
  if (lane === 'float64') return arena.copyOf(values);
  const narrow = arena.take<NumericArray>(lane === 'int32' ? Int32Array : Uint8Array, values.length);
  narrowLoop(allRows(values.length), narrow, values);
  return narrow;
}

function plainVector(type: SqlType, values: Float64Array, bound: number, nullRows: number[], arena: Arena): FlatVector {
  let nulls: Nulls = null;
  if (nullRows.length > 0) {
    nulls = arena.take(Uint8Array, values.length).fill(0);
    for (const row of nullRows) nulls[row] = 1;
  }
  return numericVector(type, inLane(type, values, bound, arena), nulls, bound);
}

function isRounded(cells: Cells, row: number, value: Value, parser: CellParser): boolean {
  if (parser.type.id !== 'DOUBLE' || typeof value !== 'number') return false;
  if (leadingDigits(cells, row) <= ROUND_TRIP_DIGITS && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  const text = textAt(cells, row).trim();
  return losesDigits(parser.normalize?.(text) ?? text, value);
}

/** Gives the largest magnitude among the values, and moves the rows that have none to `others`. */
function surveyPlain(values: Float64Array, others: number[]): number {
  let bound = 0;
  for (let row = 0; row < values.length; row++) {
    const magnitude = Math.abs(values[row]);
    if (magnitude <= bound) continue;
    if (magnitude > bound) {
      bound = magnitude;
    } else {
      others.push(row);
      values[row] = 0;
    }
  }
  return bound;
}

function markNullTexts(cells: Cells, { nullTexts }: CellFormats, mark: (row: number) => void): void {
  const { bytes, starts, ends, size } = cells;
  for (const text of nullTexts.map(encodeText)) {
    const { length } = text;
    for (let row = 0; row < size; row++) {
      if (ends[row] - starts[row] !== length) continue;
      if (compareBytes(bytes, starts[row], ends[row], text, 0, length) === 0) mark(row);
    }
  }
}

function toText(cells: Cells, formats: CellFormats, arena: Arena): FlatVector {
  const { bytes, starts, ends, size, dialect } = cells;
  let nulls: Nulls = null;
  const setNull = (row: number) => {
    nulls ??= new Uint8Array(size);
    nulls[row] = 1;
  };
  markNullTexts(cells, formats, (row) => {
    if (!isQuoted(bytes, starts[row], dialect)) setNull(row);
  });
  if (formats.hasOwnNulls) for (let row = 0; row < size; row++) if (isMissing(cells, row)) setNull(row);
  if (!cells.hasEscapes) return textVector(TEXT.type, bytes, arena.copyOf(starts), arena.copyOf(ends), nulls);

  let length = 0;
  for (let row = 0; row < size; row++) length += ends[row] - starts[row];
  const unescaped = new Uint8Array(length);
  const offsets = new Int32Array(size + 1);
  for (let row = 0; row < size; row++) {
    offsets[row + 1] = copyCell(bytes, starts[row], ends[row], dialect, unescaped, offsets[row]);
  }
  return offsetTextVector(TEXT.type, unescaped, offsets, nulls);
}
