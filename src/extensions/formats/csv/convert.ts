import { type Allocator, Scratch } from '../../../core/memory/allocator.js';
import { type Exact, MAX_SAFE } from '../../../core/types/exact.js';
import type { Value } from '../../../core/types/value.js';
import { VectorScratch } from '../../../core/vector/gather.js';
import { rowLoop } from '../../../core/vector/loops.js';
import { allRows } from '../../../core/vector/selection.js';
import { compareBytes, encodeText } from '../../../core/vector/utf8.js';
import {
  type FlatVector,
  laneFor,
  type Nulls,
  numericVector,
  offsetTextVector,
  textVector,
  wideVector,
  widthFor,
} from '../../../core/vector/vector.js';
import { wordsToDouble, writeExact, writeNumber } from '../../../core/vector/words.js';
import { VectorWriter } from '../../../core/vector/writer.js';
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

const plainValues = new Scratch<Float64Array>(Float64Array);

/** The values of the cells that the fast path takes, and NaN for the others. Valid until the scratch's next use. */
export function readPlain(cells: Cells, parser: CellParser, scratch = plainValues): Float64Array {
  const values = scratch.take(cells.size).subarray(0, cells.size);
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

const narrowLoop = rowLoop('map', ['slot'], (value: number) => value);

/** Converts one column's cells, run after run. A vector may point into its run, and is valid until the next. */
export class ColumnConverter {
  private readonly scratch: VectorScratch;
  private readonly writer: VectorWriter;
  private readonly nullTexts: readonly Uint8Array[];

  constructor(
    private readonly parser: CellParser,
    private readonly formats: CellFormats,
    memory: Allocator,
  ) {
    this.scratch = new VectorScratch(memory);
    this.writer = new VectorWriter(parser.type, memory);
    this.nullTexts = formats.nullTexts.map(encodeText);
  }

  convert(cells: Cells): Converted {
    const { parser, formats, writer } = this;
    if (parser === TEXT) return { vector: this.toText(cells), misses: [] };
    const values = readPlain(cells, parser, this.scratch.float64);
    // The fast path would read a NULL marker such as -999 as a number.
    const marked = new Set<number>();
    if (formats.hasOwnNulls) this.forNullTexts(cells, (row) => marked.add(row));
    for (const row of marked) values[row] = Number.NaN;
    const others: number[] = [];
    const bound = surveyPlain(values, others);
    if (parser.readPlain && others.every((row) => cells.starts[row] === cells.ends[row])) {
      return { vector: this.plainVector(values, bound, others), misses: [] };
    }
    if (parser.readWide) return this.toExact(cells, values, others, marked);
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

  /** Reads the `others` as words, and keeps the words only if some value needs them. */
  private toExact(
    cells: Cells,
    values: Float64Array,
    others: readonly number[],
    marked: ReadonlySet<number>,
  ): Converted {
    const { parser } = this;
    const width = widthFor(parser.type);
    const words = this.scratch.ends.take(cells.size * width);
    const nullRows: number[] = [];
    const misses: number[] = [];
    for (const row of others) {
      if (marked.has(row) || !parser.readWide?.(cells, row, words, row)) {
        const value = parseCell(cells, row, parser, this.formats) as Exact | null | undefined;
        if (value === undefined) misses.push(row);
        if (value === undefined || value === null) nullRows.push(row);
        writeExact(words, row * width, width, value ?? 0);
      }
      values[row] = wordsToDouble(words, row * width, width);
    }
    const bound = surveyPlain(values, []);
    if (bound <= MAX_SAFE) return { vector: this.plainVector(values, bound, nullRows), misses };
    for (let row = 0; row < cells.size; row++) {
      if (Math.abs(values[row]) <= MAX_SAFE) writeNumber(words, row * width, width, values[row]);
    }
    return { vector: wideVector(parser.type, words, width, this.nullsAt(nullRows, cells.size), bound), misses };
  }

  private nullsAt(rows: readonly number[], size: number): Nulls {
    if (rows.length === 0) return null;
    const nulls = this.scratch.nulls.takeZeroed(size);
    for (const row of rows) nulls[row] = 1;
    return nulls;
  }

  private plainVector(values: Float64Array, bound: number, nullRows: readonly number[]): FlatVector {
    const { type } = this.parser;
    const nulls = this.nullsAt(nullRows, values.length);
    const lane = laneFor(type, bound);
    if (lane === 'float64') return numericVector(type, values, nulls, bound);
    const narrow = this.scratch[lane === 'int32' ? lane : 'byte'].take(values.length);
    narrowLoop(allRows(values.length), narrow, values);
    return numericVector(type, narrow, nulls, bound);
  }

  private forNullTexts({ bytes, starts, ends, size }: Cells, visit: (row: number) => void): void {
    for (const text of this.nullTexts) {
      const { length } = text;
      for (let row = 0; row < size; row++) {
        if (ends[row] - starts[row] !== length) continue;
        if (compareBytes(bytes, starts[row], ends[row], text, 0, length) === 0) visit(row);
      }
    }
  }

  private toText(cells: Cells): FlatVector {
    const { bytes, starts, ends, size, dialect } = cells;
    const nullRows: number[] = [];
    this.forNullTexts(cells, (row) => {
      if (!isQuoted(bytes, starts[row], dialect)) nullRows.push(row);
    });
    if (this.formats.hasOwnNulls) for (let row = 0; row < size; row++) if (isMissing(cells, row)) nullRows.push(row);
    const nulls = this.nullsAt(nullRows, size);
    if (!cells.hasEscapes) return textVector(TEXT.type, bytes, starts, ends, nulls);

    let length = 0;
    for (let row = 0; row < size; row++) length += ends[row] - starts[row];
    const unescaped = this.scratch.byte.take(length).subarray(0, length);
    const offsets = this.scratch.int32.take(size + 1).subarray(0, size + 1);
    for (let row = 0; row < size; row++) {
      offsets[row + 1] = copyCell(bytes, starts[row], ends[row], dialect, unescaped, offsets[row]);
    }
    return offsetTextVector(TEXT.type, unescaped, offsets, nulls);
  }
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
