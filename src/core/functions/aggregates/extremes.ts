import { SkepError } from '../../common/errors.js';
import { type Allocator, Scratch } from '../../memory/allocator.js';
import { MAX_INT32 } from '../../types/exact.js';
import { BOOLEAN, isNested, isText, type SqlType } from '../../types/sql-type.js';
import { compareValues, type Value } from '../../types/value.js';
import { ColumnBuilder } from '../../vector/builder.js';
import { perShape } from '../../vector/codegen.js';
import { selectLoop } from '../../vector/row-loops.js';
import { allRows, NO_ROWS, type Selection } from '../../vector/selection.js';
import { compareBytes, copyBytes } from '../../vector/utf8.js';
import {
  type DictionaryVector,
  type FlatVector,
  type Nulls,
  type NumericArray,
  type TextVector,
  textVector,
  type Vector,
} from '../../vector/vector.js';
import { type Accumulator, type AggregateFunction, type AggregateOverload, overloads } from '../definition.js';
import { unary } from './basic.js';
import { type Fold, FoldAccumulator, folding, valueReduction } from './fold.js';
import { growFilled, NO_NUMBERS, numberResult, valueResult, withNull } from './state.js';

/** 1 to seek the largest value and -1 the smallest. */
export type Direction = 1 | -1;

function boxedExtreme(direction: Direction): Fold<Value> {
  return valueReduction<Value>((best, value) => (compareValues(value, best) * direction > 0 ? value : best));
}

/** Keeps each group's largest `value * direction`. One that is still NaN is empty unless it has been `seen`. */
const groupedLoop = perShape(
  (
    values: NumericArray,
    rows: Selection,
    groups: Int32Array,
    direction: number,
    best: Float64Array,
    seen: Uint8Array,
  ) => {
    for (let k = 0; k < rows.length; k++) {
      const row = rows[k];
      const group = groups[row];
      const value = values[row] * direction;
      if (value <= best[group]) continue;
      // NaN is the largest value: it stays as a maximum, and is never taken as a minimum.
      if (seen[group] === 0 || !Number.isNaN(direction > 0 ? best[group] : value)) best[group] = value;
      seen[group] = 1;
    }
  },
);

// Once a few rows have been seen, hardly any beats the best so far, and these find those that may.
const mayBeLarger = selectLoop(
  (row, values: NumericArray, groups: Int32Array, best: Float64Array) => +!(values[row] <= best[groups[row]]),
);
const mayBeSmaller = selectLoop(
  (row, values: NumericArray, groups: Int32Array, best: Float64Array) => +!(0 - values[row] <= best[groups[row]]),
);

class NumberExtremes implements Accumulator {
  private best = NO_NUMBERS;
  private seen: Uint8Array = new Uint8Array(0);
  private readonly contenders = new Scratch(Int32Array);
  /** All zeros. */
  private readonly onlyGroup = new Scratch(Int32Array);
  /** The extremes of the batches that came in the BigInt lane, once there has been one. */
  private wide: FoldAccumulator<Value> | undefined;

  constructor(
    private readonly type: SqlType,
    private readonly direction: Direction,
    private readonly memory: Allocator,
  ) {}

  resize(groupCount: number): void {
    this.best = growFilled(this.best, groupCount, Number.NaN, this.memory);
    this.seen = this.memory.grow(this.seen, groupCount);
    this.wide?.resize(this.best.length);
  }

  update(args: readonly FlatVector[], rows: Selection, groups: Int32Array | null): void {
    const [vector] = args;
    if (vector.kind !== 'numeric') {
      this.wideExtremes().update(args, rows, groups);
      return;
    }
    const { direction, best, seen } = this;
    const { values } = vector;
    const groupOf = groups ?? this.onlyGroup.take((rows.at(-1) ?? 0) + 1);
    const out = this.contenders.take(rows.length);
    const count = (direction > 0 ? mayBeLarger : mayBeSmaller)(rows, out, values, groupOf, best);
    groupedLoop(values)(values, out.subarray(0, count), groupOf, direction, best, seen);
  }

  merge(source: this, from: Int32Array, into: Int32Array): void {
    for (let k = 0; k < from.length; k++) if (source.seen[from[k]] !== 0) this.offer(into[k], source.best[from[k]]);
    if (source.wide) this.wideExtremes().merge(source.wide, from, into);
  }

  share(): object {
    return { best: this.best, seen: this.seen, wide: this.wide && { states: this.wide.states } };
  }

  finish(from: number, to: number): Vector {
    const { best, seen, direction } = this;
    if (this.wide) return valueResult(this.type, from, to, (group) => this.eitherLane(group));
    const numbers = new Float64Array(to - from);
    let nulls: Nulls = null;
    for (let group = from; group < to; group++) {
      if (seen[group] === 0) nulls = withNull(nulls, group - from, to - from);
      else numbers[group - from] = best[group] * direction;
    }
    return numberResult(this.type, numbers, nulls);
  }

  private offer(group: number, value: number): void {
    const { best, seen } = this;
    if (value <= best[group]) return;
    if (seen[group] === 0 || !Number.isNaN(this.direction > 0 ? best[group] : value)) best[group] = value;
    seen[group] = 1;
  }

  private eitherLane(group: number): Value {
    const wide = this.wide?.states[group] ?? null;
    if (this.seen[group] === 0) return wide;
    const narrow = this.best[group] * this.direction;
    return wide !== null && compareValues(wide, narrow) * this.direction > 0 ? wide : narrow;
  }

  private wideExtremes(): FoldAccumulator<Value> {
    const { type, direction, memory } = this;
    this.wide ??= new FoldAccumulator({ args: [type], returns: type }, boxedExtreme(direction), memory);
    this.wide.resize(this.best.length);
    return this.wide;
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
  if (isNested(type) || type.id === 'INTERVAL') return folding(traits, boxedExtreme(direction));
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
