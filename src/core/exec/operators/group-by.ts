import type { Stream, Work } from '../../common/work.js';
import type { Subtotals } from '../../functions/aggregates/group-sums.js';
import type { Accumulator } from '../../functions/definition.js';
import type { FunctionRegistry } from '../../functions/registry.js';
import { type Allocator, Scratch } from '../../memory/allocator.js';
import type { Column } from '../../plan/expr.js';
import { type AggregateCall, type GroupByDesc, ONE_ROW } from '../../plan/plan.js';
import { expressionsOf } from '../../plan/traverse.js';
import { INTEGER } from '../../types/sql-type.js';
import { type Batch, batchesOf, batchOf, type Chunk } from '../../vector/batch.js';
import { ChunkBuilder, ColumnBuilder, flatten } from '../../vector/builder.js';
import { gather } from '../../vector/gather.js';
import { allRows, nonNullRows, type Selection } from '../../vector/selection.js';
import { sortRows } from '../../vector/sort.js';
import { constantVector, type NumericVector, numericVector, sliceVector, type Vector } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
import type { Sink } from '../pipeline.js';
import type { SinkReplica } from '../replicas.js';
import { GroupTable } from './group-table.js';

/** Sorted rows that go to an aggregate between two pauses. */
const FLUSHED_ROWS = 8192;
const ONLY_GROUP = constantVector(INTEGER, 0);

/** Drops the rows with a NULL. Calls in a row often take the same column, so the last answer is kept for the batch. */
class PresentRows {
  private last: { nulls: Uint8Array; rows: Selection; present: Selection } | undefined;
  private readonly buffer = new Scratch(Int32Array);

  of(nulls: Uint8Array, rows: Selection): Selection {
    if (this.last?.nulls === nulls && this.last.rows === rows) return this.last.present;
    this.last = { nulls, rows, present: nonNullRows(nulls, rows, this.buffer.take(rows.length)) };
    return this.last.present;
  }

  forget(): void {
    this.last = undefined;
  }
}

/** What the calls work out together for one batch. */
interface Shared {
  readonly present: PresentRows;
  readonly known: Subtotals[];
}

/** One aggregate call's state for all groups, with its DISTINCT and its ORDER BY. */
class CallState {
  readonly accumulator: Accumulator;
  private readonly seen: GroupTable | undefined;
  /** With ORDER BY, the groups, arguments and sort keys wait here until all have come. */
  private readonly waiting: ChunkBuilder | undefined;

  constructor(
    private readonly call: AggregateCall,
    functions: FunctionRegistry,
    private readonly memory: Allocator,
  ) {
    const types = [INTEGER, ...call.args.map((arg) => arg.type)];
    this.accumulator = functions.overloadOf('aggregate', call.fn).create(memory);
    if (call.distinct) this.seen = new GroupTable(types, memory);
    if (call.orderBy.length > 0)
      this.waiting = new ChunkBuilder([...types, ...call.orderBy.map((key) => key.expr.type)], memory);
  }

  /** The batch's columns are the arguments and then the sort keys. */
  update({ columns, size, rows }: Batch, groups: Int32Array | null, { present, known }: Shared): void {
    const args = this.call.args.map((_, index) => flatten(columns[index], size));
    let live = rows;
    if (!this.call.fn.handlesNulls) {
      for (const { nulls } of args) if (nulls) live = present.of(nulls, live);
    }
    const groupColumn = groups ? numericVector(INTEGER, groups, null, 2 ** 31) : ONLY_GROUP;
    if (this.seen) live = this.seen.addDistinct([groupColumn, ...args], live, size);
    if (this.waiting) this.waiting.append(batchOf([groupColumn, ...columns], size, live));
    else if (live.length > 0) this.accumulator.update(args, live, groups, known);
  }

  *flush(): Work {
    if (!this.waiting?.size) return;
    const { columns, size } = this.waiting.finish();
    const argsEnd = 1 + this.call.args.length;
    const order = yield* sortRows(columns.slice(argsEnd), this.call.orderBy, size, this.memory);
    for (let from = 0; from < size; from += FLUSHED_ROWS) {
      const indices = order.subarray(from, from + FLUSHED_ROWS);
      const rows = allRows(indices.length);
      const [groups, ...args] = columns.slice(0, argsEnd).map((column) => gather(flatten(column, size), indices, rows));
      this.accumulator.update(args, rows, (groups as NumericVector).values as Int32Array);
      yield;
    }
  }
}

interface Groups {
  readonly keys: Chunk;
  readonly accumulators: readonly Accumulator[];
}

/** The groups of one grouping set, and every call's state for them. */
class Grouping {
  readonly states: readonly CallState[];
  readonly keyColumns: readonly ColumnBuilder[];
  private readonly table: GroupTable | undefined;

  /** `set` holds positions in the desc's keys. */
  constructor(
    desc: GroupByDesc,
    readonly set: readonly number[],
    functions: FunctionRegistry,
    memory: Allocator,
  ) {
    const types = set.map((key) => desc.keys[key].expr.type);
    if (set.length > 0) this.table = new GroupTable(types, memory);
    this.keyColumns = types.map((type) => new ColumnBuilder(type, memory));
    this.states = desc.calls.map((call) => new CallState(call, functions, memory));
    for (const state of this.states) state.accumulator.resize(this.size);
  }

  get size(): number {
    return this.table?.size ?? 1;
  }

  /** Each row's group, or null where there is only the one. */
  assign(allKeys: readonly Vector[], rows: Selection, size: number): Int32Array | null {
    if (!this.table) return null;
    const keys = this.set.map((key) => allKeys[key]);
    const firstRows = this.table.add(keys, rows, size);
    if (firstRows.length > 0) {
      for (const [index, column] of this.keyColumns.entries()) column.appendAt(keys[index], firstRows);
      for (const state of this.states) state.accumulator.resize(this.size);
    }
    return this.table.ids;
  }

  groups(): Groups {
    const keys = { columns: this.keyColumns.map((column) => column.finish()), size: this.size };
    return { keys, accumulators: this.states.map((state) => state.accumulator) };
  }

  /** Takes over the groups of a grouping by all the keys: another thread's, or a finer one, as for ROLLUP. */
  *merge({ keys: chunk, accumulators }: Groups, batchSize: number): Work {
    let first = 0;
    for (const { columns, rows, size } of batchesOf(chunk, batchSize)) {
      const into = this.assign(columns, rows, size)?.subarray(0, size) ?? new Int32Array(size);
      const from = rows.map((row) => first + row);
      for (const [index, state] of this.states.entries()) state.accumulator.merge(accumulators[index], from, into);
      first += size;
      yield;
    }
  }
}

/** Hash aggregation. */
export class GroupByOperator implements Sink {
  private readonly computeKeys: (batch: Batch) => Vector[];
  private readonly inputs: readonly {
    select(batch: Batch): Selection;
    compute(batch: Batch, rows: Selection): Vector[];
  }[];
  private readonly canMerge: boolean;
  private readonly present = new PresentRows();
  private readonly sets: readonly (readonly number[])[];
  /** One for each set; or, if the calls can be merged, just the one by all the keys. */
  private readonly groupings: readonly Grouping[];

  constructor(
    private readonly desc: GroupByDesc,
    private readonly layout: readonly Column[],
    private readonly context: OperatorContext,
  ) {
    const factory = new ExprNodeEvaluatorFactory(layout, expressionsOf(desc), context);
    this.computeKeys = factory.values(desc.keys.map((key) => key.expr));
    this.inputs = desc.calls.map((call) => ({
      select: factory.predicate(call.filter),
      compute: factory.values([...call.args, ...call.orderBy.map((key) => key.expr)]),
    }));
    const allKeys = desc.keys.map((_, index) => index);
    this.canMerge = desc.calls.every((call) => !call.distinct && call.orderBy.length === 0 && !call.fn.orderMatters);
    this.sets = desc.grouping?.sets ?? [allKeys];
    this.groupings = (this.canMerge ? [allKeys] : this.sets).map(
      (set) => new Grouping(desc, set, context.functions, context.memory),
    );
  }

  consume(batch: Batch): void {
    const keys = this.computeKeys(batch);
    this.present.forget();
    const shared: Shared = { present: this.present, known: [] };
    const groups = this.groupings.map((grouping) => grouping.assign(keys, batch.rows, batch.size));
    for (const [call, { select, compute }] of this.inputs.entries()) {
      const rows = select(batch);
      if (rows.length === 0) continue;
      const args = batchOf(compute(batch, rows), batch.size, rows);
      for (const [index, grouping] of this.groupings.entries())
        grouping.states[call].update(args, groups[index], shared);
    }
  }

  replica(): SinkReplica {
    const merges = this.canMerge && this.groupings[0].states.every((state) => state.accumulator.share);
    return { desc: { ...this.desc, input: ONE_ROW }, layout: this.layout, merges };
  }

  partial(): unknown {
    const { keys, accumulators } = this.groupings[0].groups();
    return { keys, accumulators: accumulators.map((accumulator) => accumulator.share?.()) };
  }

  absorb(partial: unknown): Work {
    return this.groupings[0].merge(partial as Groups, this.context.batchSize);
  }

  *results(): Stream<Batch> {
    const { memory, batchSize } = this.context;
    for (const [number, set] of this.sets.entries()) {
      let grouping = this.groupings[number] ?? this.groupings[0];
      if (grouping.set.length !== set.length) {
        grouping = new Grouping(this.desc, set, this.context.functions, memory);
        yield* grouping.merge(this.groupings[0].groups(), batchSize);
      }
      for (const state of grouping.states) yield* state.flush();
      yield* this.rowsOf(grouping, number);
    }
    memory.close();
  }

  private *rowsOf({ set, keyColumns, states, size }: Grouping, setNumber: number): Stream<Batch> {
    const keys = this.desc.keys.map(
      ({ expr }, key) => keyColumns[set.indexOf(key)]?.finish() ?? constantVector(expr.type, null),
    );
    const setColumn = this.desc.grouping ? [constantVector(INTEGER, setNumber)] : [];
    for (let from = 0; from < size; from += this.context.batchSize) {
      const to = Math.min(size, from + this.context.batchSize);
      const results = states.map((state) => state.accumulator.finish(from, to));
      yield batchOf([...keys.map((key) => sliceVector(key, from, to)), ...results, ...setColumn], to - from);
    }
  }
}
