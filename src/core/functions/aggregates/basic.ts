import { MAX_SAFE } from '../../types/exact.js';
import {
  BIGINT,
  BOOLEAN,
  DOUBLE,
  decimalOf,
  INTERVAL,
  isInteger,
  MAX_PRECISION,
  type SqlType,
  TIME,
} from '../../types/sql-type.js';
import {
  type AggregateFunction,
  type AggregateOverload,
  type Argument,
  accepts,
  overloads,
  timestampTypeOf,
} from '../definition.js';
import { IntervalTotals } from './interval-totals.js';
import { Counts, Means, Sums } from './totals.js';

/** A `resolve` for a function of one argument. */
export function unary(overloadFor: (arg: Argument) => AggregateOverload | undefined): AggregateFunction['resolve'] {
  return (args) => (args.length === 1 ? overloadFor(args[0]) : undefined);
}

export function counting(args: readonly SqlType[]): AggregateOverload {
  return { args, returns: BIGINT, empty: 0, bound: () => MAX_SAFE, create: (memory) => new Counts(memory) };
}

function summing(input: SqlType, returns: SqlType): AggregateOverload {
  return {
    args: [input],
    returns,
    // With ten digits to spare, an overflow takes billions of rows.
    canFail: input.id === 'DECIMAL' ? input.precision > MAX_PRECISION - 10 : input.id === 'BIGINT',
    // No query gets through more rows than a double can count.
    bound: (bound) => bound * MAX_SAFE,
    create: (memory) => new Sums(returns, memory),
  };
}

function averaging(input: SqlType, returns: SqlType): AggregateOverload {
  return { args: [input], returns, create: (memory) => new Means(input, returns, memory) };
}

function intervalTotal(isMean: boolean): AggregateOverload {
  return { args: [INTERVAL], returns: INTERVAL, canFail: true, create: (memory) => new IntervalTotals(isMean, memory) };
}

function resolveSum(arg: Argument): AggregateOverload | undefined {
  const { type } = arg;
  if (isInteger(type) || type.id === 'BOOLEAN' || type.id === 'NULL') return summing(type, BIGINT);
  if (type.id === 'DECIMAL') return summing(type, decimalOf(MAX_PRECISION, type.scale));
  if (type.id === 'INTERVAL') return intervalTotal(false);
  return accepts(DOUBLE, arg) ? summing(DOUBLE, DOUBLE) : undefined;
}

function resolveAverage(arg: Argument): AggregateOverload | undefined {
  const { type } = arg;
  if (isInteger(type) || type.id === 'DECIMAL') return averaging(type, DOUBLE);
  if (type.id === 'INTERVAL') return intervalTotal(true);
  const input = [DOUBLE, timestampTypeOf([arg]), TIME].find((candidate) => accepts(candidate, arg));
  return input && averaging(input, input);
}

export const BASIC_AGGREGATES: readonly AggregateFunction[] = [
  {
    name: 'count',
    aliases: ['count_star'],
    usage: 'count(* | value, ...)',
    description: 'The number of rows, or of rows in which no argument is NULL.',
    resolve: (args) => counting(args.map((arg) => arg.type)),
  },
  {
    name: 'count_if',
    aliases: ['countif'],
    usage: 'count_if(condition)',
    description: 'The number of rows for which the condition is true; NULL if it is never true or false.',
    resolve: overloads(summing(BOOLEAN, BIGINT)),
  },
  {
    name: 'sum',
    usage: 'sum(value)',
    description: 'The total. It is exact for integers (as a BIGINT) and for decimals (with 38 digits).',
    resolve: unary(resolveSum),
  },
  {
    name: 'avg',
    aliases: ['mean'],
    usage: 'avg(value)',
    description: 'The mean of numbers, as a DOUBLE, or of times or intervals.',
    resolve: unary(resolveAverage),
  },
];
