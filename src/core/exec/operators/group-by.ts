import type { Stream, Work } from '../../common/work.js';
import type { Subtotals } from '../../functions/aggregates/group-sums.js';
import type { Accumulator } from '../../functions/definition.js';
import type { FunctionRegistry } from '../../functions/registry.js';
import { type Allocator, Scratch } from '../../memory/allocator.js';
import { callInputs } from '../../physical/exchanges.js';
import type { AggregateSpec } from '../../physical/pipeline.js';
import type { Column } from '../../plan/expr.js';
import type { AggregateCall } from '../../plan/plan.js';
import { INTEGER } from '../../types/sql-type.js';
import { type Batch, batchOf } from '../../vector/batch.js';
import { ChunkBuilder, flatten } from '../../vector/builder.js';
import { gather, VectorScratch } from '../../vector/gather.js';
import { allRows, nonNullRows, type Selection } from '../../vector/selection.js';
import { sortRows } from '../../vector/sort.js';
import type { StoredVector } from '../../vector/stored.js';
import { ColumnStore, gatherSize, gatherStored, storedBatches } from '../../vector/stored.js';
import { constantVector, type NumericVector, numericVector, type Vector } from '../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../evaluators/factory.js';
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

/** Groups and their states. */
export interface Groups {
  readonly size: number;
  readonly keys: readonly StoredVector[];
  /** Each call's accumulator, or what that shares. */
  readonly states: readonly object[];
  /** Whether the keys indexed an array, with no hashing. */
  readonly isDirect: boolean;
}

/** The groups of one grouping set, and every call's state for them. */
class Grouping {
  readonly states: readonly CallState[];
  readonly keyColumns: readonly ColumnStore[];
  private readonly table: GroupTable | undefined;
  private readonly scratch: VectorScratch;
  /** No other thread looks at the hash table. */
  readonly tableMemory: Allocator;

  /** `set` holds positions in the desc's keys. */
  constructor(
    desc: AggregateSpec,
    readonly set: readonly number[],
    functions: FunctionRegistry,
    memory: Allocator,
  ) {
    const types = set.map((key) => desc.keys[key].expr.type);
    this.tableMemory = memory.child(undefined, { shared: false });
    if (set.length > 0) this.table = new GroupTable(types, this.tableMemory);
    this.scratch = new VectorScratch(memory);
    this.keyColumns = types.map((type) => new ColumnStore(type, memory));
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
    const keys = this.keyColumns.map((column) => column.finish());
    return {
      size: this.size,
      keys,
      states: this.states.map(({ accumulator }) => accumulator),
      isDirect: this.table?.isDirect === true,
    };
  }

  /** Takes over some groups of a grouping by all the keys: another thread's, or a finer one, as for ROLLUP. */
  *merge({ keys, states }: Groups, chosen: Int32Array, batchSize: number): Work {
    const step = gatherSize(keys, batchSize);
    for (let start = 0; start < chosen.length; start += step) {
      const from = chosen.subarray(start, start + step);
      const rows = allRows(from.length);
      const columns = keys.map((key, index) => gatherStored(key, from, rows, this.scratch.field(index)));
      const into = this.assign(columns, rows, rows.length)?.subarray(0, rows.length) ?? new Int32Array(rows.length);
      for (const [index, { accumulator }] of this.states.entries())
        accumulator.merge(states[index] as Accumulator, from, into);
      yield;
    }
  }
}

/** Hash aggregation. */
export class GroupByOperator {
  private readonly computeKeys: (batch: Batch) => Vector[];
  private readonly inputs: readonly {
    select(batch: Batch): Selection;
    compute(batch: Batch, rows: Selection): Vector[];
  }[];
  private readonly present = new PresentRows();
  private readonly sets: readonly (readonly number[])[];
  /** One for each set; or, if the calls can be merged, just the one by all the keys. */
  private readonly groupings: readonly Grouping[];

  constructor(
    private readonly desc: AggregateSpec,
    layout: readonly Column[],
    private readonly context: OperatorContext,
  ) {
    const factory = new ExprNodeEvaluatorFactory(
      layout,
      [...desc.keys.map(({ expr }) => expr), ...desc.calls.flatMap(callInputs)],
      context,
    );
    this.computeKeys = factory.values(desc.keys.map((key) => key.expr));
    this.inputs = desc.calls.map((call) => ({
      select: factory.predicate(call.filter),
      compute: factory.values([...call.args, ...call.orderBy.map((key) => key.expr)]),
    }));
    const allKeys = desc.keys.map((_, index) => index);
    const canMerge = desc.calls.every((call) => !call.distinct && call.orderBy.length === 0 && !call.fn.orderMatters);
    this.sets = desc.grouping?.sets ?? [allKeys];
    this.groupings = (canMerge ? [allKeys] : this.sets).map(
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

  get groupCount(): number {
    return this.groupings[0].size;
  }

  /** Ends its work, and gives its groups as plain data for another operator's `merge`. */
  handOver(): Groups {
    const [grouping] = this.groupings;
    grouping.tableMemory.close();
    return {
      ...grouping.groups(),
      states: grouping.states.map(({ accumulator }) => accumulator.share?.() ?? accumulator),
    };
  }

  merge(groups: Groups, chosen: Int32Array): Work {
    return this.groupings[0].merge(groups, chosen, this.context.batchSize);
  }

  *results(): Stream<Batch> {
    const { memory, batchSize } = this.context;
    for (const [number, set] of this.sets.entries()) {
      let grouping = this.groupings[number] ?? this.groupings[0];
      if (grouping.set.length !== set.length) {
        grouping = new Grouping(this.desc, set, this.context.functions, memory);
        yield* grouping.merge(this.groupings[0].groups(), allRows(this.groupCount), batchSize);
      }
      for (const state of grouping.states) yield* state.flush();
      yield* this.rowsOf(grouping, number);
    }
  }

  private *rowsOf({ set, keyColumns, states, size }: Grouping, setNumber: number): Stream<Batch> {
    const keys = this.desc.keys.map(
      ({ expr }, key) => keyColumns[set.indexOf(key)]?.finish() ?? constantVector(expr.type, null),
    );
    const setColumn = this.desc.grouping ? [constantVector(INTEGER, setNumber)] : [];
    let from = 0;
    for (const batch of storedBatches(keys, size, this.context.batchSize)) {
      const results = states.map((state) => state.accumulator.finish(from, from + batch.size));
      from += batch.size;
      yield batchOf([...batch.columns, ...results, ...setColumn], batch.size);
    }
  }
}
