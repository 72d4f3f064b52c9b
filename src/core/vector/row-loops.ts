import { arrayShape, compileLoop, KEEP_ROW, loopSource, UNROLL } from './codegen.js';

/*
 * The engine's own inner loops. Each is written as what it does for one row, and gets a generated loop around a copy of
 * that for each class of `source` and `out`. As with `perShape`, the logic must use nothing but its parameters.
 */

type Numbers = { [index: number]: number };

/** What a loop works out for one row. */
type Read<Source, First, Second> = (row: number, source: Source, first: First, second: Second) => number;

/** `rows` are ascending, unless the loop says otherwise. It gives the final `count`, which starts as given or at 0. */
type RowLoop<Source, First, Second> = (
  rows: Int32Array,
  out: Numbers,
  source: Source,
  first: First,
  second: Second,
  count?: number,
) => number;

/** V8 inlines only so much into one loop, so a turn takes fewer rows if the logic is long. */
export const LONG_LOGIC = 4;

interface Writer {
  readonly unroll?: number;
  readonly source: string;
  readonly readsToo?: string;
  readonly guard?: string;
  /** Rows may come in any order, so there is no dense variant. */
  readonly anyOrder?: boolean;
  readonly backwards?: boolean;
  /** The same, for hosts that forbid generated code. It gives the new `count`. */
  write(row: number, value: number, out: Numbers, count: number, first: never): number;
}

function rowLoop<Source, First, Second>(
  read: Read<Source, First, Second>,
  writer: Writer,
): RowLoop<Source, First, Second> {
  const plain: RowLoop<Source, First, Second> = (rows, out, source, first, second, start = 0) => {
    let count = start;
    for (const row of writer.backwards ? rows.slice().reverse() : rows) {
      count = writer.write(row, read(row, source, first, second), out, count, first as never);
    }
    return count;
  };
  const generate = (dense: boolean): RowLoop<Source, First, Second> | undefined =>
    compileLoop(`(read => function loop(rows, out, source, first, second, start) {
      let count = start | 0;
      ${loopSource(`const value# = read(row#, source, first, second); ${writer.readsToo ?? ''}`, writer.source, dense, writer.unroll ?? UNROLL, writer.guard, writer.backwards)}
      return count;
    })(${read})`);
  const loops: RowLoop<Source, First, Second>[] = new Array(32);
  return (rows, out, source, first, second, count = 0) => {
    if (rows.length === 0) return count;
    const dense = !writer.anyOrder && rows[rows.length - 1] === rows.length - 1;
    const shape = (arrayShape(source) * 4 + arrayShape(out)) * 2 + (dense ? 1 : 0);
    loops[shape] ??= generate(dense) ?? plain;
    return loops[shape](rows, out, source, first, second, count);
  };
}

/** Lists in `out`, which may be the buffer of `rows`, the rows for which `test` gives 1 and not 0. */
export function selectLoop<Source, First = null, Second = null>(
  test: Read<Source, First, Second>,
): RowLoop<Source, First, Second> {
  const write: Writer['write'] = (row, value, out, count) => {
    out[count] = row;
    return count + value;
  };
  return rowLoop(test, { source: KEEP_ROW, guard: 'value#', write });
}

/** Sets `out[row]` for each row. */
export function mapLoop<Source, First = null, Second = null>(
  read: Read<Source, First, Second>,
  unroll = UNROLL,
): RowLoop<Source, First, Second> {
  const write: Writer['write'] = (row, value, out, count) => {
    out[row] = value;
    return count;
  };
  return rowLoop(read, { source: 'out[row#] = value#;', unroll, write });
}

/** Writes a value for each row, in any order of rows, to `out` from `count` on. */
export function appendLoop<Source, First = null, Second = null>(
  read: Read<Source, First, Second>,
): RowLoop<Source, First, Second> {
  const write: Writer['write'] = (_row, value, out, count) => {
    out[count] = value;
    return count + 1;
  };
  return rowLoop(read, { source: 'out[count] = value#; count = (count + 1) | 0;', anyOrder: true, write });
}

/** Sets `out[places[row]]` for each row. */
export function storeLoop<Source = null>(read: Read<Source, Int32Array, null>): RowLoop<Source, Int32Array, null> {
  const write: Writer['write'] = (row, value, out, count, places: Int32Array) => {
    out[places[row]] = value;
    return count;
  };
  return rowLoop(read, { readsToo: 'const place# = first[row#];', source: 'out[place#] = value#;', write });
}

/** Adds one to `out` at the place that `read` gives for each row. */
export function tallyLoop<Source>(read: Read<Source, null, null>): RowLoop<Source, null, null> {
  const write: Writer['write'] = (_row, value, out) => out[value]++;
  return rowLoop(read, { source: 'out[value#]++;', write });
}

/** Writes each row to `out` at the place that `read` gives for it. Of rows with one place, the last to be taken stays. */
export function scatterLoop<Source, First = null>(
  read: Read<Source, First, null>,
  direction?: 'backwards',
): RowLoop<Source, First, null> {
  const write: Writer['write'] = (row, value, out) => {
    out[value] = row;
    return 0;
  };
  return rowLoop(read, { source: 'out[value#] = row#;', backwards: direction === 'backwards', write });
}

/** With no more groups than this, neighbouring rows are often of one group. */
const FEW_GROUPS = 32;
const stripes = new Float64Array(FEW_GROUPS * UNROLL);

/** What one batch adds up to. `avg(x)` next to `sum(x)` and `count(*)` then needs no loop of its own. */
export interface Subtotals {
  readonly rows: Int32Array;
  readonly source: unknown;
  readonly groups: Int32Array;
  readonly stripes: readonly number[];
}

/**
 * Adds a value for each row to `sums[groups[row]]`. An addition must wait for the last one to the same place, so where
 * groups are few, each row of a turn adds to a stripe of its own, and the stripes are added up at the end.
 */
export function groupSumLoop<Source>(
  read: Read<Source, Int32Array, null>,
): (rows: Int32Array, sums: Float64Array, source: Source, groups: Int32Array, known?: Subtotals[]) => void {
  const [direct, striped] = [1, UNROLL].map((width) =>
    rowLoop(read, {
      readsToo: `const place# = ${width === 1 ? 'first[row#]' : `(first[row#] << ${Math.log2(width)}) | #`};`,
      source: 'out[place#] += value#;',
      write(row, value, out, count, groups: Int32Array) {
        out[groups[row] * width] += value;
        return count;
      },
    }),
  );
  return (rows, sums, source, groups, known) => {
    const used = sums.length * UNROLL;
    if (sums.length > FEW_GROUPS || rows.length < 2 * used) {
      direct(rows, sums, source, groups, null);
      return;
    }
    let found = known?.find((other) => other.rows === rows && other.source === source && other.groups === groups);
    if (!found) {
      // Unlike 0, -0 changes nothing when it is added.
      striped(rows, stripes.fill(-0, 0, used), source, groups, null);
      found = { rows, source, groups, stripes: Array.from(stripes.subarray(0, used)) };
      known?.push(found);
    }
    for (let place = 0; place < used; place++) sums[(place / UNROLL) | 0] += found.stripes[place] ?? -0;
  };
}

/** Sets `out[row]` to an id for each row, and gives a negative number if any id is negative. */
export function idLoop<Source, First = null, Second = null>(
  read: Read<Source, First, Second>,
): RowLoop<Source, First, Second> {
  const write: Writer['write'] = (row, value, out, count) => {
    out[row] = value;
    return count | value;
  };
  return rowLoop(read, { source: 'out[row#] = value#; count |= value#;', write });
}
