import type { Stream } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import { type Column, type ExprNodeDesc, TRUE } from '../plan/expr.js';
import type { Branch, GroupByDesc, JoinDesc, Plan, SetOperationDesc, TableScanDesc } from '../plan/plan.js';
import { columnsOf, outputOf } from '../plan/traverse.js';
import type { Batch } from '../vector/batch.js';
import type { ExecutionContext } from './context.js';
import { operatorContext } from './context.js';
import type { OperatorContext } from './evaluators/factory.js';
import { filtersFor } from './filter-routes.js';
import { type CommonTable, commonTableScan, recursion } from './operators/common-tables.js';
import { GroupByOperator } from './operators/group-by.js';
import { JoinOperator } from './operators/join.js';
import { storedColumns } from './operators/join-build.js';
import { specOf } from './operators/join-spec.js';
import type { PendingFilter } from './operators/runtime-filter.js';
import { tableScan, valuesScan, withoutIdleTests } from './operators/scan.js';
import { DistinctOperator, IntersectExceptOperator } from './operators/set-operations.js';
import { SortOperator } from './operators/sort.js';
import { FilterOperator, LimitOperator, SelectOperator } from './operators/streaming.js';
import { UnnestOperator } from './operators/unnest.js';
import { WindowOperator } from './operators/window/operator.js';
import { OWNERS } from './owners.js';
import { breakAt, type Pipeline, pipe, run } from './pipeline.js';

function startAt(layout: readonly Column[], source: () => Stream<Batch>): Pipeline {
  return { layout, source, operators: [] };
}

function* oneAfterAnother(inputs: readonly Pipeline[]): Stream<Batch> {
  for (const input of inputs) yield* run(input);
}

/** Turns one operator desc into operators, and its inputs likewise. */
class NodeCompiler {
  private readonly local: OperatorContext;
  private readonly inputs: Pipeline[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly filters: readonly PendingFilter[],
    private readonly context: ExecutionContext,
    private readonly commonTables: ReadonlyMap<number, CommonTable>,
    /** Whether the rows go to an aggregation, to which it matters neither when they come nor in what order. */
    private readonly isAggregated = false,
  ) {
    const profile = context.profile?.of(plan);
    // A reader's dictionaries may end up in the result, so they cannot come from the pool.
    const memory = context.memory.child(OWNERS[plan.kind], plan.kind === 'scan' ? { pooled: false } : {});
    profile?.memory.push(memory);
    this.local = operatorContext(context, memory, profile?.connectives);
  }

  compile(): Pipeline {
    return this.watched(this.build());
  }

  private watched(pipeline: Pipeline): Pipeline {
    return this.context.profile?.watch(this.plan, pipeline, this.inputs) ?? pipeline;
  }

  private build(): Pipeline {
    const { plan, local } = this;
    switch (plan.kind) {
      case 'scan':
        return this.filtered(this.scan(plan, TRUE), TRUE);
      case 'values':
        return startAt(plan.columns, () => valuesScan(plan, local));
      case 'filter':
        return plan.input.kind === 'scan'
          ? this.filteredScan(plan.input, plan.predicate)
          : this.filtered(this.input(plan.input), plan.predicate, []);
      case 'select':
        return this.projected(
          this.input(plan.input),
          plan.assignments.map(({ expr }) => expr),
          outputOf(plan),
        );
      case 'join':
        return this.join(plan);
      case 'groupBy':
        return this.groupBy(plan);
      case 'sortLimit': {
        const input = this.input(plan.input);
        if (plan.keys.length === 0) return pipe(input, new LimitOperator(plan.offset, plan.fetch));
        return breakAt(input, new SortOperator(plan, input.layout, local), input.layout);
      }
      case 'setOperation':
        return this.setOperation(plan);
      case 'window': {
        const input = this.input(plan.input);
        return breakAt(input, new WindowOperator(plan, input.layout, local), [
          ...input.layout,
          ...columnsOf(plan.calls),
        ]);
      }
      case 'unnest': {
        const input = this.input(plan.input);
        const layout = [...input.layout, ...columnsOf(plan.arrays), plan.ordinal];
        return pipe(input, new UnnestOperator(plan, input.layout, local), layout);
      }
      case 'with':
        return this.input(
          plan.body,
          [],
          this.withTable(plan.cte, { pipeline: this.input(plan.definition), memory: local.memory }),
        );
      case 'cteScan': {
        const table = this.commonTables.get(plan.cte) as CommonTable;
        return this.filtered(
          startAt(outputOf(plan), () => commonTableScan(plan, table, local.batchSize)),
          TRUE,
        );
      }
      case 'recursion': {
        const compileStep = (previous: CommonTable, memory: Allocator): Pipeline =>
          compileBranch(plan.step, { ...this.context, memory }, this.withTable(plan.cte, previous));
        const anchor = this.branch(plan.anchor);
        return startAt(plan.columns, () => recursion(plan, anchor, compileStep, local.memory));
      }
    }
  }

  private input(input: Plan, added: readonly PendingFilter[] = [], tables = this.commonTables): Pipeline {
    const filters = [...filtersFor(input, this.plan, this.filters), ...added];
    const pipeline = new NodeCompiler(input, filters, this.context, tables, this.aggregatesInput()).compile();
    this.inputs.push(pipeline);
    return pipeline;
  }

  private aggregatesInput(): boolean {
    const { plan } = this;
    if (plan.kind !== 'groupBy') return plan.kind === 'select' && this.isAggregated;
    return !this.streams(plan) && plan.calls.every((call) => !call.fn.orderMatters);
  }

  private withTable(cte: number, table: CommonTable): ReadonlyMap<number, CommonTable> {
    return new Map(this.commonTables).set(cte, table);
  }

  private scan(scan: TableScanDesc, predicate: ExprNodeDesc): Pipeline {
    return tableScan(scan, predicate, this.filters, this.local, this.context);
  }

  /** The scan skips chunks by the predicate, and the joins' filters become terms of this one. */
  private filteredScan(scan: TableScanDesc, predicate: ExprNodeDesc): Pipeline {
    const scanner = new NodeCompiler(scan, this.filters, this.context, this.commonTables);
    const input = scanner.watched(scanner.scan(scan, predicate));
    this.inputs.push(input);
    return this.filtered(input, withoutIdleTests(scan, this.context.bindings.providerOf(scan.table), predicate));
  }

  private filtered(input: Pipeline, predicate: ExprNodeDesc, filters = this.filters): Pipeline {
    if (predicate === TRUE && filters.length === 0) return input;
    return pipe(input, new FilterOperator(predicate, input.layout, this.local, filters));
  }

  private projected(input: Pipeline, exprs: readonly ExprNodeDesc[], layout: readonly Column[]): Pipeline {
    return project(input, exprs, layout, this.local);
  }

  private branch({ plan, columns }: Branch): Pipeline {
    return this.projected(this.input(plan), columns, columns);
  }

  private join(desc: JoinDesc): Pipeline {
    const spec = specOf(desc);
    const published = spec.keys.flatMap(({ filter, probe }) =>
      filter && probe.kind === 'column' ? [{ filter, column: probe }] : [],
    );
    const probe = this.input(desc.buildLeft ? desc.right : desc.left, published);
    const build = this.input(desc.buildLeft ? desc.left : desc.right);
    const operator = new JoinOperator(spec, probe.layout, storedColumns(spec, build.layout), build, this.local);
    return pipe(probe, operator, operator.layout);
  }

  /** A DISTINCT can give each row as it comes, but as a sink it can be shared among threads. */
  private streams({ calls, grouping, keys }: GroupByDesc): boolean {
    return calls.length === 0 && !grouping && keys.length > 0 && !this.isAggregated;
  }

  private groupBy(desc: GroupByDesc): Pipeline {
    const input = this.input(desc.input);
    const layout = outputOf(desc);
    if (!this.streams(desc)) return breakAt(input, new GroupByOperator(desc, input.layout, this.local), layout);
    const keys = desc.keys.map(({ expr }) => expr);
    return pipe(this.projected(input, keys, layout), new DistinctOperator(layout, this.local.memory));
  }

  private setOperation({ operator, all, branches, columns }: SetOperationDesc): Pipeline {
    const { memory } = this.local;
    const inputs = branches.map((branch) => this.branch(branch));
    let pipeline =
      operator === 'union' ? startAt(columns, () => oneAfterAnother(inputs)) : { ...inputs[0], layout: columns };
    if (!all) pipeline = pipe(pipeline, new DistinctOperator(columns, memory));
    if (operator === 'union') return pipeline;
    for (const other of inputs.slice(1))
      pipeline = pipe(pipeline, new IntersectExceptOperator(other, operator === 'intersect', memory));
    return pipeline;
  }
}

function project(
  input: Pipeline,
  exprs: readonly ExprNodeDesc[],
  layout: readonly Column[],
  context: OperatorContext,
): Pipeline {
  const isIdentity =
    exprs.length === input.layout.length && exprs.every((expr, index) => expr.key === input.layout[index].key);
  return isIdentity ? { ...input, layout } : pipe(input, new SelectOperator(exprs, input.layout, context), layout);
}

function compileBranch(
  { plan, columns }: Branch,
  context: ExecutionContext,
  commonTables: ReadonlyMap<number, CommonTable>,
): Pipeline {
  const pipeline = new NodeCompiler(plan, [], context, commonTables).compile();
  return project(pipeline, columns, columns, operatorContext(context, context.memory));
}

/** The pipeline that gives the wanted columns of an optimized plan. */
export function compile(query: Branch, context: ExecutionContext): Pipeline {
  return compileBranch(query, context, new Map());
}
