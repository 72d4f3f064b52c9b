import { Allocator } from '../memory/allocator.js';
import { MAX_SAFE, toExact } from '../types/exact.js';
import { DAYS_PER_MONTH } from '../types/interval.js';
import { decimalOf, MAX_PRECISION } from '../types/sql-type.js';
import type { Interval } from '../types/value.js';
import { intervalLength, MICROS_PER_DAY } from '../types/value.js';
import { KeyBytesEncoder } from './key-bytes.js';
import type { Selection } from './selection.js';
import { slotsFor } from './selection.js';
import type {
  DictionaryVector,
  FlatVector,
  IntegralVector,
  NumericVector,
  StructVector,
  TextVector,
  WideVector,
} from './vector.js';
import { relabel, valueAt } from './vector.js';
import { VectorWriter } from './writer.js';

/** The forms that comparing, hashing and sorting work on. */
export type KeyVector = NumericVector | WideVector | TextVector | DictionaryVector;

const INTERVAL_LENGTH = decimalOf(MAX_PRECISION, 0);

/** Turns a vector of any type into numbers or text that compare as its values do. */
export class KeyNormalizer {
  private encoder: KeyBytesEncoder | undefined;
  private lengths: VectorWriter | undefined;

  constructor(private readonly memory = new Allocator()) {}

  /** The keys of the rows, with the vector's NULLs. They are good until the next call. */
  normalize(vector: FlatVector, rows: Selection): KeyVector {
    if (vector.kind !== 'list' && vector.kind !== 'struct') return vector;
    if (vector.kind === 'struct' && vector.type.id === 'INTERVAL') return this.intervalLengths(vector, rows);
    this.encoder ??= new KeyBytesEncoder(this.memory);
    return this.encoder.encode(vector, rows);
  }

  private intervalLengths(vector: StructVector, rows: Selection): KeyVector {
    const [months, days, micros] = vector.fields as [NumericVector, NumericVector, IntegralVector];
    const { nulls } = vector;
    this.lengths ??= new VectorWriter(INTERVAL_LENGTH, this.memory);
    const writer = this.lengths;
    writer.start(slotsFor(rows), MAX_SAFE);
    const lengths = writer.slots;
    const inexact: number[] = [];
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const whole = (months.values[row] * DAYS_PER_MONTH + days.values[row]) * MICROS_PER_DAY;
      const rest = micros.kind === 'numeric' ? micros.values[row] : Number.POSITIVE_INFINITY;
      lengths[row] = whole + rest;
      if (Math.abs(whole) + Math.abs(rest) > MAX_SAFE && !nulls?.[row]) inexact.push(row);
    }
    for (const row of inexact) writer.set(row, toExact(intervalLength(valueAt(vector, row) as Interval)));
    return relabel(writer.finish(), INTERVAL_LENGTH, nulls) as KeyVector;
  }
}
