import type { Bindings } from '../catalog/bindings.js';
import type { TableProvider } from '../catalog/table-provider.js';
import type { FunctionRef } from '../functions/registry.js';
import { Allocator } from '../memory/allocator.js';
import { and, conjunctsOf } from '../plan/build.js';
import type { Column, ExprNodeDesc } from '../plan/expr.js';
import { forEachFunction, isCall, TRUE } from '../plan/expr.js';
import type {
  AggregateCall,
  Branch,
  GroupByDesc,
  JoinDesc,
  Plan,
  RecursionDesc,
  SetOperationDesc,
  SortLimitDesc,
  TableScanDesc,
  WindowDesc,
} from '../plan/plan.js';
import { passOn } from '../plan/plan.js';
import { columnsOf, expressionsOf, outputOf } from '../plan/traverse.js';
import { ASCENDING } from '../vector/sort.js';
import { aggregateExchange, partitionLimitOf, sortExchange, windowExchange } from './exchanges.js';
import { filtersFor } from './filter-routes.js';
import { joinSpecOf } from './join-spec.js';
import type {
  AggregateSpec,
  ExchangeDesc,
  FilterTarget,
  OperatorDesc,
  PhysicalPlan,
  Pipeline,
  SinkDesc,
  Step,
} from './pipeline.js';

/** Up to this limit a sort keeps only the rows that can still make the cut. */
const MAX_TOP_N = 50_000;

/** With fewer rows for each that a top-N keeps, nearly every page of a file has a winner. */
const ROWS_PER_WINNER = 1000;

export interface PhysicalContext {
  readonly bindings: Bindings;
  /** Whether worker threads have the function. They have none of a user's. */
  isPortable(fn: FunctionRef): boolean;
  /** Whether several threads may run, and can hold all the plan's rows. */
  mayShuffle(plan: Plan): boolean;
}

/** What the operators above an input tell it. */
interface Demand {
  readonly filters: readonly FilterTarget[];
  /** A LIMIT may end it early, so it should give each row as soon as it can. */
  readonly isLimited: boolean;
}

const EVERYTHING: Demand = { filters: [], isLimited: false };

type Unplaced<Desc> = Desc extends unknown ? Omit<Desc, 'layout'> : never;

function append(input: Pipeline, operator: Unplaced<OperatorDesc>, layout = input.layout): Pipeline {
  return { ...input, layout, operators: [...input.operators, { ...operator, layout: input.layout }] };
}

/** The rest of the pipeline runs on the calling thread, if there is a reason. What it has so far still runs on all. */
function onCallingThread(input: Pipeline, serial: string | undefined): Pipeline {
  if (serial === undefined || input.serial !== undefined) return input;
  return {
    source: { kind: 'gather', node: input.source.node, isInner: true, input },
    operators: [],
    layout: input.layout,
    serial,
  };
}

function isSorted({ source }: Pipeline): boolean {
  return source.kind === 'reduce' && source.exchange.reducer.kind === 'sort';
}

/** The predicate without its tests for NULL on columns that have none. */
function withoutIdleTests(
  { columns, positions }: TableScanDesc,
  table: TableProvider,
  predicate: ExprNodeDesc,
): ExprNodeDesc {
  const terms = conjunctsOf(predicate);
  const needed = terms.filter((term) => {
    const index = isCall(term, 'is not null') ? columns.findIndex((column) => column.key === term.args[0].key) : -1;
    return index < 0 || (table.mayHaveNulls?.(positions[index]) ?? true);
  });
  return needed.length === terms.length ? predicate : and(needed);
}

/** Picks a method for each logical operator, and cuts the plan into pipelines. */
class PhysicalPlanner {
  readonly nodes: Plan[] = [];
  readonly sideInputs = new Map<number, Pipeline>();
  /** By a CTE's id in the logical plan. */
  private readonly ctes = new Map<number, { id: number; layout: readonly Column[] }>();
  /**
   * The columns that are read above a scan's filter, which may give NULL for any other. So every reader must be noted
   * before its input is planned.
   */
  private readonly readIds = new Set<number>();
  private lastId = 0;

  constructor(private readonly context: PhysicalContext) {}

  branch({ plan, columns }: Branch, demand: Demand): Pipeline {
    this.noteReads(columns);
    const input = this.plan(plan, demand);
    return this.select(input, columns, columns, { node: this.nodes.lastIndexOf(plan), isInner: true });
  }

  private plan(plan: Plan, demand: Demand): Pipeline {
    const step = this.enter(plan);
    const input = (child: Plan, isLimited = demand.isLimited): Pipeline =>
      this.plan(child, { filters: filtersFor(child, plan, demand.filters), isLimited });
    switch (plan.kind) {
      case 'scan':
        return this.scan(plan, { ...step, isInner: true }, TRUE, step, demand.filters);
      case 'values': {
        const source = { ...step, kind: 'values', values: plan } as const;
        return { source, operators: [], layout: plan.columns, serial: 'it reads VALUES' };
      }
      case 'filter':
        if (plan.input.kind === 'scan')
          return this.scan(plan.input, this.enter(plan.input), plan.predicate, step, demand.filters);
        return this.filter(
          plan.input.kind === 'window'
            ? this.window(plan.input, this.enter(plan.input), plan.predicate)
            : input(plan.input),
          plan.predicate,
          [],
          step,
        );
      case 'select':
        return this.select(input(plan.input), expressionsOf(plan), outputOf(plan), step);
      case 'join':
        return this.join(plan, step, demand);
      case 'groupBy': {
        const isDistinct = plan.calls.length === 0 && !plan.grouping && plan.keys.length > 0;
        const rows = input(plan.input, isDistinct && demand.isLimited);
        if (!isDistinct) return this.aggregate(rows, plan, step);
        const keys = this.select(rows, expressionsOf(plan), outputOf(plan), { ...step, isInner: true });
        return this.distinct(keys, step, demand);
      }
      case 'sortLimit':
        return plan.keys.length === 0
          ? this.limit(input(plan.input, true), plan, step)
          : this.sort(input(plan.input, false), plan, step);
      case 'setOperation':
        return this.setOperation(plan, step, demand);
      case 'window':
        return this.window(plan, step, TRUE);
      case 'unnest': {
        const rows = this.calling(input(plan.input), expressionsOf(plan));
        const layout = [...rows.layout, ...columnsOf(plan.arrays), plan.ordinal];
        return append(rows, { ...step, kind: 'unnest', arrays: plan.arrays, outer: plan.outer }, layout);
      }
      case 'with': {
        this.noteReads(outputOf(plan.definition));
        const definition = this.plan(plan.definition, EVERYTHING);
        this.ctes.set(plan.cte, { id: this.addSideInput(definition), layout: definition.layout });
        return input(plan.body);
      }
      case 'cteScan': {
        const { id, layout } = this.ctes.get(plan.cte) as { id: number; layout: readonly Column[] };
        const positions = plan.assignments.map(({ expr }) => layout.findIndex((column) => column.id === expr.id));
        const source = { ...step, kind: 'cte', cte: id, positions } as const;
        return this.filter({ source, operators: [], layout: outputOf(plan) }, TRUE, demand.filters, {
          ...step,
          isInner: true,
        });
      }
      case 'recursion':
        return this.recursion(plan, step, demand);
    }
  }

  /** Numbers the plan's node for EXPLAIN, and notes the columns that it reads. */
  private enter(plan: Plan): Step {
    if (plan.kind !== 'filter' || plan.input.kind !== 'scan') this.noteReads(expressionsOf(plan));
    return { node: this.nodes.push(plan) - 1 };
  }

  private noteReads(exprs: readonly ExprNodeDesc[]): void {
    for (const { columns } of exprs) for (const id of columns) this.readIds.add(id);
  }

  private addSideInput(pipeline: Pipeline, id = ++this.lastId): number {
    this.sideInputs.set(id, pipeline);
    return id;
  }

  /** Why the functions must run on the calling thread, if they must. */
  private reasonFor(exprs: readonly ExprNodeDesc[], calls: readonly { fn: FunctionRef }[] = []): string | undefined {
    const functions = calls.map(({ fn }) => fn);
    for (const expr of exprs) forEachFunction(expr, (fn) => functions.push(fn));
    const local = functions.find((fn) => !fn.deterministic || !this.context.isPortable(fn));
    return (
      local && `it calls ${local.name}, which ${local.deterministic ? 'workers do not have' : 'is not deterministic'}`
    );
  }

  private calling(input: Pipeline, exprs: readonly ExprNodeDesc[]): Pipeline {
    return onCallingThread(input, this.reasonFor(exprs));
  }

  /** The scan skips splits by the predicate, and the joins' filters become terms of it. */
  private scan(
    scan: TableScanDesc,
    scanStep: Step,
    predicate: ExprNodeDesc,
    step: Step,
    filters: readonly FilterTarget[],
  ): Pipeline {
    const table = this.context.bindings.providerOf(scan.table);
    const tested = withoutIdleTests(scan, table, predicate);
    const serial = this.reasonFor([tested]);
    const source = { ...scanStep, kind: 'scan', scan, predicate, filters } as const;
    const spent = scan.columns.flatMap(({ id }, position) => (this.readIds.has(id) ? [] : position));
    // There is always a filter, as it decodes the columns that a file has left for later.
    return append(
      { source, operators: [], layout: scan.columns, serial },
      { ...step, kind: 'filter', predicate: tested, filters, spent },
    );
  }

  private filter(input: Pipeline, predicate: ExprNodeDesc, filters: readonly FilterTarget[], step: Step): Pipeline {
    if (predicate === TRUE && filters.length === 0) return input;
    return append(this.calling(input, [predicate]), { ...step, kind: 'filter', predicate, filters });
  }

  private select(input: Pipeline, exprs: readonly ExprNodeDesc[], layout: readonly Column[], step: Step): Pipeline {
    const isIdentity =
      exprs.length === input.layout.length && exprs.every((expr, index) => expr.key === input.layout[index].key);
    return isIdentity
      ? { ...input, layout }
      : append(this.calling(input, exprs), { ...step, kind: 'select', exprs }, layout);
  }

  private join(join: JoinDesc, step: Step, demand: Demand): Pipeline {
    const spec = joinSpecOf(join, () => ++this.lastId);
    const [probeSide, buildSide] = spec.buildLeft ? [join.right, join.left] : [join.left, join.right];
    const own = spec.keys.flatMap(({ filter, probe }) =>
      filter && probe.kind === 'column' ? [{ filter, column: probe }] : [],
    );
    const probe = this.plan(probeSide, {
      ...demand,
      filters: [...filtersFor(probeSide, join, demand.filters), ...own],
    });
    const build = this.plan(buildSide, { ...EVERYTHING, filters: filtersFor(buildSide, join, demand.filters) });
    this.addSideInput(
      this.calling(
        build,
        [...spec.keys, ...spec.bounds].map((key) => key.build),
      ),
      spec.id,
    );
    // Two matches of one build row might be found by different threads.
    const serial =
      spec.type === 'single' && spec.buildLeft
        ? 'it checks that a subquery gives one row'
        : this.reasonFor(expressionsOf(join));
    const layout = spec.mark ? [...spec.output, spec.mark.column] : spec.output;
    return append(onCallingThread(probe, serial), { ...step, kind: 'join', spec }, layout);
  }

  private limit(input: Pipeline, { offset, fetch }: SortLimitDesc, step: Step): Pipeline {
    return append(onCallingThread(input, 'it counts rows for a limit'), { ...step, kind: 'limit', offset, fetch });
  }

  /** As an operator DISTINCT keeps the order and needs no more input than it must, but takes one thread. */
  private distinct(input: Pipeline, step: Step, { isLimited }: Demand): Pipeline {
    if (isLimited || input.serial !== undefined || isSorted(input)) {
      return append(onCallingThread(input, 'its DISTINCT keeps the order'), { ...step, kind: 'distinct' });
    }
    return this.partialAggregate(input, { keys: input.layout.map(passOn), calls: [] }, input.layout, step);
  }

  private aggregate(input: Pipeline, groupBy: GroupByDesc, step: Step): Pipeline {
    const { keys, calls, grouping } = groupBy;
    const aggregate = { keys, calls, grouping };
    const isMergeable = (call: AggregateCall): boolean =>
      !call.distinct &&
      call.orderBy.length === 0 &&
      !(grouping && call.fn.orderMatters) &&
      this.context.bindings.functions.overloadOf('aggregate', call.fn).create(new Allocator()).share !== undefined;
    const serial = this.reasonFor(expressionsOf(groupBy), calls);
    const unmergeable = calls.find((call) => !isMergeable(call));
    if (serial === undefined && !unmergeable) return this.partialAggregate(input, aggregate, outputOf(groupBy), step);
    const exchange = aggregateExchange(aggregate, input.layout, step);
    if (serial === undefined && exchange.keys.length > 0 && this.context.mayShuffle(groupBy.input)) {
      return this.shuffle(input, exchange, outputOf(groupBy));
    }
    const rows = onCallingThread(input, serial ?? `threads cannot merge this use of ${unmergeable?.fn.name}`);
    const sink = {
      ...step,
      kind: 'partialAggregate',
      layout: rows.layout,
      aggregate,
      exchange: { ...exchange, keys: [] },
    } as const;
    return this.reduce(rows, sink, sink.exchange, outputOf(groupBy));
  }

  private partialAggregate(input: Pipeline, aggregate: AggregateSpec, layout: readonly Column[], step: Step): Pipeline {
    const exchange = aggregateExchange(aggregate, input.layout, step);
    return this.reduce(
      input,
      { ...step, kind: 'partialAggregate', layout: input.layout, aggregate, exchange },
      exchange,
      layout,
    );
  }

  private sort(input: Pipeline, sort: SortLimitDesc, step: Step): Pipeline {
    const { offset, fetch } = sort;
    if (offset + fetch <= MAX_TOP_N) {
      const { exprs, reducer } = sortExchange(sort, input.layout, step);
      const bySplit = { ...ASCENDING, position: exprs.length };
      const exchange = { exprs, keys: [], reducer: { ...reducer, keys: [...reducer.keys, bySplit] } };
      const sink = { ...step, kind: 'topN', layout: input.layout, exprs, sort: reducer } as const;
      return this.reduce(this.calling(this.withThreshold(input, sort, step), exprs), sink, exchange, input.layout);
    }
    const isLimited = offset > 0 || Number.isFinite(fetch);
    const exchange = sortExchange({ ...sort, offset: 0, fetch: offset + fetch }, input.layout, {
      ...step,
      isInner: isLimited,
    });
    const sorted = this.shuffle(input, exchange, input.layout);
    return isLimited ? this.limit(sorted, sort, step) : sorted;
  }

  /** Gives a scan that a top-N reads a threshold, if decoding the columns that only go along costs more than a second pass. */
  private withThreshold(input: Pipeline, sort: SortLimitDesc, step: Step): Pipeline {
    const { source, operators, serial } = input;
    const [key] = sort.keys;
    if (source.kind !== 'scan' || operators.length > 1 || serial !== undefined || sort.fetch === 0) return input;
    const { scan, predicate } = source;
    const { statistics, rowCount, isResident } = this.context.bindings.providerOf(scan.table);
    if (
      isResident ||
      rowCount < ROWS_PER_WINNER * (sort.offset + sort.fetch) ||
      key.expr.canFail ||
      this.reasonFor([key.expr])
    )
      return input;
    const isRead = (index: number): boolean =>
      [key.expr, predicate].some(({ columns }) => columns.includes(scan.columns[index].id));
    const costOfColumns = (read: boolean): number =>
      scan.positions.reduce(
        (cost, position, index) => cost + (isRead(index) === read ? (statistics?.(position).decodeCost ?? 0) : 0),
        0,
      );
    if (costOfColumns(false) <= 2 * costOfColumns(true)) return input;
    const narrow = {
      ...scan,
      columns: scan.columns.filter((_, index) => isRead(index)),
      positions: scan.positions.filter((_, index) => isRead(index)),
    };
    const [scanStep, inner] = [
      { node: source.node, isInner: true },
      { ...step, isInner: true },
    ];
    const keys = this.scan(narrow, scanStep, predicate, scanStep, []);
    const last = this.sort(keys, { ...sort, keys: [key], offset: sort.offset + sort.fetch - 1, fetch: 1 }, inner);
    return { ...input, source: { ...source, threshold: { sideInput: this.addSideInput(last), key } } };
  }

  /** `predicate` is that of the filter above. */
  private window(window: WindowDesc, step: Step, predicate: ExprNodeDesc): Pipeline {
    let input = this.calling(this.plan(window.input, EVERYTHING), expressionsOf(window));
    const limit = partitionLimitOf(window, predicate);
    if (limit) input = append(input, { ...step, isInner: true, kind: 'partitionTopN', ...limit });
    const layout = [...input.layout, ...columnsOf(window.calls)];
    return {
      ...this.shuffle(input, windowExchange(window, input.layout, step), layout),
      serial: this.reasonFor([], window.calls),
    };
  }

  private shuffle(input: Pipeline, exchange: ExchangeDesc, layout: readonly Column[]): Pipeline {
    const { exprs, reducer } = exchange;
    return this.reduce(
      this.calling(input, exprs),
      { node: reducer.node, kind: 'collect', layout: input.layout, exprs },
      exchange,
      layout,
    );
  }

  private reduce(input: Pipeline, sink: SinkDesc, exchange: ExchangeDesc, layout: readonly Column[]): Pipeline {
    const { node, isInner } = exchange.reducer;
    return { source: { node, isInner, kind: 'reduce', input, sink, exchange }, operators: [], layout };
  }

  private setOperation(plan: SetOperationDesc, step: Step, demand: Demand): Pipeline {
    const { operator, all, columns } = plan;
    const inputs = plan.branches.map((branch, index) => {
      const isLimited = demand.isLimited && (operator === 'union' || index === 0);
      return this.branch(branch, { filters: filtersFor(branch.plan, plan, demand.filters), isLimited });
    });
    const inner = { ...step, isInner: true };
    if (operator === 'union') {
      const serial = inputs.every((input) => input.serial !== undefined) ? 'all its inputs do' : undefined;
      const union: Pipeline = { source: { ...inner, kind: 'union', inputs }, operators: [], layout: columns, serial };
      return all ? union : this.distinct(union, step, demand);
    }
    let pipeline: Pipeline = { ...inputs[0], layout: columns };
    if (!all) pipeline = this.distinct(pipeline, inner, demand);
    for (const other of inputs.slice(1)) {
      const cancel = {
        kind: 'intersectExcept',
        id: this.addSideInput(other),
        keepsCancelled: operator === 'intersect',
      } as const;
      pipeline = append(onCallingThread(pipeline, 'it counts equal rows'), {
        ...(other === inputs.at(-1) ? step : inner),
        ...cancel,
      });
    }
    return pipeline;
  }

  private recursion(
    { cte, all, anchor, step: next, columns }: RecursionDesc,
    step: Step,
    { isLimited }: Demand,
  ): Pipeline {
    const first = this.branch(anchor, { ...EVERYTHING, isLimited });
    const id = ++this.lastId;
    this.ctes.set(cte, { id, layout: columns });
    const later = this.branch(next, { ...EVERYTHING, isLimited });
    const innerCtes = [...this.ctes.values()].flatMap((table) => (table.id > id ? [table.id] : []));
    const source = { ...step, kind: 'recursion', cte: id, all, anchor: first, step: later, innerCtes } as const;
    return { source, operators: [], layout: columns, serial: 'it reads a recursive CTE' };
  }
}

/** The pipelines that give the wanted columns of an optimized plan. */
export function planPipelines(query: Branch, context: PhysicalContext): PhysicalPlan {
  const planner = new PhysicalPlanner(context);
  return { root: planner.branch(query, EVERYTHING), sideInputs: planner.sideInputs, nodes: planner.nodes };
}
