import { SkepError } from '../../common/errors.js';
import type { Allocator } from '../../memory/allocator.js';
import { MAX_INT32 } from '../../types/exact.js';
import { BOOLEAN, isNested, isText, type SqlType } from '../../types/sql-type.js';
import { compareValues, type Value } from '../../types/value.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { VectorScratch } from '../../vector/gather.js';
import { rowLoop } from '../../vector/loops.js';
import { allRows, NO_ROWS, type Selection, slotsFor } from '../../vector/selection.js';
import { NO_BYTES } from '../../vector/storage/storage.js';
import { compareBytes, copyBytes } from '../../vector/utf8.js';
import type { IntegralVector } from '../../vector/vector.js';
import {
  type DictionaryVector,
  type FlatVector,
  type Nulls,
  type TextVector,
  textVector,
  type Vector,
  wideVector,
  widthFor,
} from '../../vector/vector.js';
import { wordsOf } from '../../vector/wide.js';
import type { Width } from '../../vector/words.js';
import { compareWords, resizeWords, writeNumber } from '../../vector/words.js';
import { type Accumulator, type AggregateFunction, type AggregateOverload, overloads } from '../definition.js';
import { unary } from './basic.js';
import { type Fold, folding, valueReduction } from './fold.js';
import { growFilled, NO_NUMBERS, numberResult, withNull } from './state.js';

/** 1 to seek the largest value and -1 the smallest. */
export type Direction = 1 | -1;

function valueExtreme(direction: Direction): Fold<Value> {
  return valueReduction<Value>((best, value) => (compareValues(value, best) * direction > 0 ? value : best));
}

// Once a few rows have been seen, hardly any beats the best so far, and these find those that may.
const mayBeLarger = rowLoop(
  'select',
  ['slot', 'lookup', 'slot'],
  (_group: number, best: number, value: number) => !(value <= best),
);
const mayBeSmaller = rowLoop(
  'select',
  ['slot', 'lookup', 'slot'],
  (_group: number, best: number, value: number) => !(0 - value <= best),
);

class NumberExtremes implements Accumulator {
  /** Each group's largest `value * direction`. One that is still NaN is empty unless it has been `seen`. */
  private best = NO_NUMBERS;
  private seen: Uint8Array = NO_BYTES;
  /** Takes the place of `best` once a value has come in the wide lane. */
  private words: Int32Array | undefined;
  private readonly width: Width;
  private readonly scratch: VectorScratch;

  constructor(
    private readonly type: SqlType,
    private readonly direction: Direction,
    private readonly memory: Allocator,
  ) {
    this.width = widthFor(type);
    this.scratch = new VectorScratch(memory);
  }

  resize(groupCount: number): void {
    this.seen = this.memory.grow(this.seen, groupCount);
    if (this.words) this.words = this.memory.grow(this.words, this.seen.length * this.width);
    else this.best = growFilled(this.best, groupCount, Number.NaN, this.memory);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const vector = args[0] as IntegralVector;
    const { scratch, width } = this;
    // Nothing writes to this buffer, so it stays all zeros.
    const groupOf = groups ?? scratch.ends.take(slotsFor(rows));
    if (vector.kind === 'wide' || this.words) {
      const words = wordsOf(vector, rows, width, scratch.int32);
      for (let k = 0; k < rows.length; k++) this.offerWords(groupOf[rows[k]], words, rows[k] * width);
      return;
    }
    const { values } = vector;
    const out = scratch.int32.take(rows.length);
    const count = (this.direction > 0 ? mayBeLarger : mayBeSmaller)(rows, out, groupOf, this.best, values);
    for (let k = 0; k < count; k++) this.offer(groupOf[out[k]], values[out[k]] * this.direction);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    const { width, direction } = this;
    const number = new Int32Array(width);
    for (let k = 0; k < from.length; k++) {
      if (source.seen[from[k]] === 0) continue;
      if (source.words) {
        this.offerWords(into[k], source.words, from[k] * width);
      } else if (this.words) {
        writeNumber(number, 0, width, source.best[from[k]] * direction);
        this.offerWords(into[k], number, 0);
      } else this.offer(into[k], source.best[from[k]]);
    }
  }

  share(): object {
    return { best: this.best, seen: this.seen, words: this.words };
  }

  finish(from: number, to: number): Vector {
    const { best, seen, direction, words, width } = this;
    let nulls: Nulls = null;
    for (let group = from; group < to; group++) if (seen[group] === 0) nulls = withNull(nulls, group - from, to - from);
    if (words) return wideVector(this.type, words.slice(from * width, to * width), width, nulls);
    const numbers = new Float64Array(to - from);
    for (let group = from; group < to; group++) if (seen[group] !== 0) numbers[group - from] = best[group] * direction;
    return numberResult(this.type, numbers, nulls);
  }

  private offer(group: number, value: number): void {
    const { best, seen } = this;
    if (value <= best[group]) return;
    // NaN is the largest value: it stays as a maximum, and is never taken as a minimum.
    if (seen[group] === 0 || !Number.isNaN(this.direction > 0 ? best[group] : value)) best[group] = value;
    seen[group] = 1;
  }

  private offerWords(group: number, source: Int32Array, at: number): void {
    const { seen, width } = this;
    const words = this.words ?? this.widen();
    if (seen[group] !== 0 && compareWords(source, at, words, group * width, width) !== this.direction) return;
    resizeWords(source, at, width, words, group * width, width);
    seen[group] = 1;
  }

  private widen(): Int32Array {
    const { best, seen, width } = this;
    this.words = this.memory.allocate(Int32Array, seen.length * width);
    for (let group = 0; group < seen.length; group++) {
      if (seen[group] !== 0) writeNumber(this.words, group * width, width, best[group] * this.direction);
    }
    this.memory.free(best);
    this.best = NO_NUMBERS;
    return this.words;
  }
}

/** Each group's best text lies in a slot of one buffer. A text that outgrows its slot moves to a new, roomier one. */
class TextExtremes implements Accumulator {
  private bytes: Uint8Array = new Uint8Array(0);
  private byteCount = 0;
  private starts = NO_ROWS;
  private ends = NO_ROWS;
  /** The length of each group's slot; 0 while the group is empty. */
  private rooms = NO_ROWS;

  constructor(
    private readonly type: SqlType,
    private readonly direction: Direction,
    private readonly memory: Allocator,
  ) {}

  resize(groupCount: number): void {
    this.starts = this.memory.grow(this.starts, groupCount);
    this.ends = this.memory.grow(this.ends, groupCount);
    this.rooms = this.memory.grow(this.rooms, groupCount);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const vector = args[0] as TextVector | DictionaryVector;
    const { bytes, starts, ends } = vector.kind === 'text' ? vector : vector.entries;
    const codes = vector.kind === 'text' ? null : vector.codes;
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const index = codes === null ? row : codes[row];
      this.offer(groups === null ? 0 : groups[row], bytes, starts[index], ends[index]);
    }
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    for (let k = 0; k < from.length; k++) {
      if (source.rooms[from[k]] !== 0) this.offer(into[k], source.bytes, source.starts[from[k]], source.ends[from[k]]);
    }
  }

  share(): object {
    return { bytes: this.bytes, starts: this.starts, ends: this.ends, rooms: this.rooms };
  }

  finish(from: number, to: number): Vector {
    let nulls: Nulls = null;
    for (let group = from; group < to; group++) {
      if (this.rooms[group] === 0) nulls = withNull(nulls, group - from, to - from);
    }
    const slots = textVector(
      this.type,
      this.bytes,
      this.starts.subarray(from, to),
      this.ends.subarray(from, to),
      nulls,
    );
    const copy = new ColumnBuilder(this.type);
    copy.append(slots, allRows(to - from));
    return copy.finish();
  }

  private offer(group: number, bytes: Uint8Array, start: number, end: number): void {
    const { starts, ends, rooms } = this;
    const room = rooms[group];
    if (room !== 0 && compareBytes(bytes, start, end, this.bytes, starts[group], ends[group]) * this.direction <= 0)
      return;
    if (room === 0 || room < end - start) {
      rooms[group] = Math.max(1, end - start, 2 * room);
      starts[group] = this.byteCount;
      this.byteCount += rooms[group];
      if (this.byteCount > MAX_INT32) throw new SkepError('LIMIT', 'One aggregate cannot hold over 2 GB of text.');
      this.bytes = this.memory.grow(this.bytes, this.byteCount);
    }
    ends[group] = copyBytes(bytes, start, end, this.bytes, starts[group]);
  }
}

function extreme(type: SqlType, direction: Direction): AggregateOverload {
  const traits = { args: [type], returns: type, bound: (bound: number) => bound };
  if (isNested(type) || type.id === 'INTERVAL') return folding(traits, valueExtreme(direction));
  const Extremes = isText(type) ? TextExtremes : NumberExtremes;
  return { ...traits, create: (memory) => new Extremes(type, direction, memory) };
}

export const EXTREME_AGGREGATES: readonly AggregateFunction[] = [
  {
    name: 'min',
    usage: 'min(value)',
    description: 'The smallest value.',
    example: ['min(x) FROM (VALUES (2), (1)) t(x)', '1'],
    resolve: unary(({ type }) => extreme(type, -1)),
  },
  {
    name: 'max',
    usage: 'max(value)',
    description: 'The largest value. NaN is larger than any number.',
    example: ["max(x) FROM (VALUES ('a'), ('b')) t(x)", 'b'],
    resolve: unary(({ type }) => extreme(type, 1)),
  },
  {
    name: 'bool_and',
    aliases: ['every'],
    usage: 'bool_and(condition)',
    description: 'Whether every value is true.',
    example: ['bool_and(x > 1) FROM (VALUES (1), (2)) t(x)', 'false'],
    resolve: overloads(extreme(BOOLEAN, -1)),
  },
  {
    name: 'bool_or',
    usage: 'bool_or(condition)',
    description: 'Whether any value is true.',
    example: ['bool_or(x > 1) FROM (VALUES (1), (2)) t(x)', 'true'],
    resolve: overloads(extreme(BOOLEAN, 1)),
  },
];
