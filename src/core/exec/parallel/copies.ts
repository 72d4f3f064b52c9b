import type { OperatorContext } from '../evaluators/factory.js';
import { GroupByOperator } from '../operators/group-by.js';
import { JoinOperator } from '../operators/join.js';
import { SortOperator } from '../operators/sort.js';
import { FilterOperator, SelectOperator } from '../operators/streaming.js';
import { WindowOperator } from '../operators/window/operator.js';
import type { Operator, Sink } from '../pipeline.js';
import type { OperatorReplica, SinkReplica } from '../replicas.js';

export function operatorFrom(replica: OperatorReplica, context: OperatorContext): Operator {
  switch (replica.kind) {
    case 'filter':
      return new FilterOperator(replica.predicate, replica.layout, context, replica.filters);
    case 'select':
      return new SelectOperator(replica.exprs, replica.layout, context);
    case 'join':
      return new JoinOperator(replica.spec, replica.layout, replica.stored, replica.rows, context);
  }
}

export function sinkFrom({ desc, layout }: SinkReplica, context: OperatorContext): Sink {
  switch (desc.kind) {
    case 'groupBy':
      return new GroupByOperator(desc, layout, context);
    case 'sortLimit':
      return new SortOperator(desc, layout, context);
    case 'window':
      return new WindowOperator(desc, layout, context);
  }
}
