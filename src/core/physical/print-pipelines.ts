import { cached } from '../common/collections.js';
import { isConstant } from '../plan/expr.js';
import type { JoinSpec } from './join-spec.js';
import type { ExchangeDesc, OperatorDesc, PhysicalPlan, Pipeline, SourceDesc } from './pipeline.js';

function describeJoin({ method, keys, lookups }: JoinSpec): string {
  if (method === 'range') return keys.length > 0 ? 'RangeJoin within keys' : 'RangeJoin';
  if (method === 'nested loop') return 'NestedLoopJoin';
  return lookups.length > 1 ? `HashJoin by ${lookups.length} lookups` : 'HashJoin';
}

function describeExchange({ keys, reducer }: ExchangeDesc): string {
  if (keys.length === 0) return 'one partition';
  return reducer.kind === 'sort' ? 'exchange by range' : 'exchange by hash';
}

const REDUCERS = { sort: 'Sort', window: 'Window', aggregate: 'GroupBy' };

/** Lists the pipelines in the order in which they start. */
class PipelinePrinter {
  readonly lines: string[] = [];
  /** By the id of a side input. */
  private readonly numbers = new Map<number, number>();

  constructor(private readonly plan: PhysicalPlan) {}

  /** Gives the pipeline's number. */
  print({ source, operators, serial }: Pipeline, end: string): number {
    const steps = operators
      .toReversed()
      .flatMap((operator) => this.operator(operator))
      .reverse();
    const line = [this.source(source), ...steps, end].join(' → ');
    const note = serial === undefined ? '' : `  (on the calling thread: ${serial})`;
    return this.lines.push(`Pipeline ${this.lines.length + 1}: ${line}${note}`);
  }

  private sideInput(id: number, end: string): number | undefined {
    const pipeline = this.plan.sideInputs.get(id);
    return pipeline && cached(this.numbers, id, () => this.print(pipeline, end));
  }

  private source(source: SourceDesc): string {
    switch (source.kind) {
      case 'scan':
        return `TableScan ${source.scan.table.name}${source.threshold ? ` up to the key from ${this.sideInput(source.threshold.sideInput, 'Threshold')}` : ''}`;
      case 'values':
        return 'Values';
      case 'cte': {
        const number = this.sideInput(source.cte, 'Collect');
        return number ? `CteScan of ${number}` : 'CteScan of the last round';
      }
      case 'union':
        return `Union of ${source.inputs.map((input) => this.print(input, 'Union')).join(', ')}`;
      case 'gather':
        return `Gather of ${this.print(source.input, 'Gather')}`;
      case 'recursion':
        return `Recursion of ${this.print(source.anchor, 'Recursion')}, ${this.print(source.step, 'Recursion')}`;
      case 'reduce': {
        const { input, sink, exchange } = source;
        const local = sink.kind === 'collect' ? '' : `partial ${sink.kind === 'topN' ? 'TopN' : 'GroupBy'} → `;
        const number = this.print(input, `${local}ReduceSink, ${describeExchange(exchange)}`);
        return `${sink.kind === 'topN' ? 'TopN' : REDUCERS[exchange.reducer.kind]} of ${number}`;
      }
    }
  }

  private operator(operator: OperatorDesc): string[] {
    switch (operator.kind) {
      case 'filter': {
        const { predicate, filters } = operator;
        const columns = filters.map(({ column }) => column.name).join(', ');
        if (filters.length === 0) return isConstant(predicate, true) ? [] : ['Filter'];
        return [`Filter with run-time filters on ${columns}`];
      }
      case 'join':
        return [`${describeJoin(operator.spec)} against ${this.sideInput(operator.spec.id, 'JoinBuild')}`];
      case 'intersectExcept':
        return [`${operator.keepsCancelled ? 'Intersect' : 'Except'} against ${this.sideInput(operator.id, 'Count')}`];
      case 'partitionTopN':
        return [`TopN ${operator.count} of each partition`];
      default:
        return [operator.kind[0].toUpperCase() + operator.kind.slice(1)];
    }
  }
}

/** A line for each pipeline. `end` says where the rows of the last one go. */
export function printPipelines(plan: PhysicalPlan, end = 'Result'): string[] {
  const printer = new PipelinePrinter(plan);
  printer.print(plan.root, end);
  return printer.lines;
}
