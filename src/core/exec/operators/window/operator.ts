import type { Stream } from '../../../common/work.js';
import { type Column, constant, type ExprNodeDesc, isConstant, specialForm } from '../../../plan/expr.js';
import { type FrameEdge, ONE_ROW, type WindowDesc, type WindowFunctionCall } from '../../../plan/plan.js';
import { type Batch, batchesOf, batchOf } from '../../../vector/batch.js';
import { ChunkBuilder } from '../../../vector/builder.js';
import { constantVector, type Vector } from '../../../vector/vector.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../../evaluators/factory.js';
import type { Sink } from '../../pipeline.js';
import type { SinkReplica } from '../../replicas.js';
import { computeWindows } from './compute.js';

/** The arguments, each computed only for the rows that the call's FILTER keeps. */
function guardedArgs({ args, filter }: WindowFunctionCall): readonly ExprNodeDesc[] {
  if (isConstant(filter, true)) return args;
  return args.map((arg) => (arg.canFail ? specialForm('case', [filter, arg, constant(arg.type, null)]) : arg));
}

/** Holds its whole input, with every expression that the calls need, and adds a column for each call. */
export class WindowOperator implements Sink {
  private readonly held = new Map<string, ExprNodeDesc>();
  private readonly compute: (batch: Batch) => Vector[];
  private readonly buffer: ChunkBuilder;

  constructor(
    private readonly desc: WindowDesc,
    private readonly layout: readonly Column[],
    private readonly context: OperatorContext,
  ) {
    const needed = [
      ...layout,
      ...desc.partitionBy,
      ...desc.orderBy.map((key) => key.expr),
      ...desc.calls.flatMap((call) => [...guardedArgs(call), call.filter, call.from.expr, call.to.expr, call.rangeKey]),
    ];
    for (const expr of needed) if (expr && expr.kind !== 'constant') this.held.set(expr.key, expr);
    const exprs = [...this.held.values()];
    this.compute = new ExprNodeEvaluatorFactory(layout, exprs, context).values(exprs);
    this.buffer = new ChunkBuilder(
      exprs.map((expr) => expr.type),
      context.memory,
    );
  }

  consume(batch: Batch): void {
    this.buffer.append(batchOf(this.compute(batch), batch.size, batch.rows));
  }

  replica(): SinkReplica {
    return { desc: { ...this.desc, input: ONE_ROW }, layout: this.layout };
  }

  *results(): Stream<Batch> {
    const { columns, size } = this.buffer.finish();
    if (size === 0) return;
    const keys = [...this.held.keys()];
    const vectorOf = (expr: ExprNodeDesc): Vector =>
      expr.kind === 'constant' ? constantVector(expr.type, expr.value) : columns[keys.indexOf(expr.key)];
    const boundOf = ({ side, expr }: FrameEdge) => ({ side, values: expr && vectorOf(expr) });
    const calls = this.desc.calls.map((call) => ({
      overload: this.context.functions.overloadOf(call.fn.kind as 'window' | 'aggregate', call.fn),
      args: guardedArgs(call).map(vectorOf),
      filter: isConstant(call.filter, true) ? undefined : vectorOf(call.filter),
      distinct: call.distinct,
      ignoreNulls: call.ignoreNulls,
      frame: {
        unit: call.unit,
        from: boundOf(call.from),
        to: boundOf(call.to),
        rangeKey: call.rangeKey && vectorOf(call.rangeKey),
      },
    }));
    const { partitionBy, orderBy } = this.desc;
    const input = {
      size,
      partitionKeys: partitionBy.map(vectorOf),
      orderKeys: orderBy.map((key) => vectorOf(key.expr)),
      orders: orderBy,
      calls,
    };
    const results = yield* computeWindows(input, this.context.memory);
    yield* batchesOf({ columns: [...columns.slice(0, this.layout.length), ...results], size }, this.context.batchSize);
    this.context.memory.close();
  }
}
