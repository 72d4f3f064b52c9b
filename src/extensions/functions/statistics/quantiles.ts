import { SkepError } from '../../../core/common/errors.js';
import { unary } from '../../../core/functions/aggregates/basic.js';
import {
  type AggregateFunction,
  type AggregateOverload,
  type Argument,
  accepts,
} from '../../../core/functions/definition.js';
import { addExact, type Exact, exactToDouble, negateExact, powerOfTen, toExact } from '../../../core/types/exact.js';
import {
  arrayOf,
  BOOLEAN,
  DOUBLE,
  isNumber,
  type SqlType,
  scaleOf,
  TIME,
  TIMESTAMP,
} from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { type Ordered, ordering } from './ordered.js';

/** A place between 0 and 1 in the order of the values. */
interface Fraction {
  readonly value: number;
  /** It counts from the largest value. */
  readonly descending: boolean;
  /** The fraction of a count, rounded up. */
  shareOf(count: number): number;
}

/** How one quantile is found among values of `type`. */
interface Method {
  readonly type: SqlType;
  quantile(values: Ordered, fraction: Fraction): Value;
}

function nthFor(values: Ordered, { descending }: Fraction, place: number): Value {
  return values.nth(descending ? values.size - 1 - place : place);
}

function discrete(type: SqlType): Method {
  return {
    type,
    quantile: (values, fraction) => nthFor(values, fraction, Math.max(0, fraction.shareOf(values.size) - 1)),
  };
}

function interpolating<Item extends Exact>(
  type: SqlType,
  between: (low: Item, high: Item, share: number) => Value,
): Method {
  return {
    type,
    quantile(values, fraction) {
      const place = (values.size - 1) * fraction.value;
      const below = Math.floor(place);
      const low = nthFor(values, fraction, below) as Item;
      if (place === below) return low;
      const high = nthFor(values, fraction, below + 1) as Item;
      return low === high ? low : between(low, high, place - below);
    },
  };
}

function betweenDoubles(low: number, high: number, share: number): number {
  return low * (1 - share) + high * share;
}

function betweenWholes(round: (step: number) => number) {
  return (low: Exact, high: Exact, share: number) =>
    addExact(low, toExact(BigInt(round(Number(addExact(high, negateExact(low))) * share))));
}

const CONTINUOUS_DOUBLE = interpolating(DOUBLE, betweenDoubles);

function continuous(arg: Argument): Method | undefined {
  const { type } = arg;
  if (type.id === 'DECIMAL') return interpolating(type, betweenWholes(Math.trunc));
  if (type.id === 'FLOAT') {
    return interpolating<number>(type, (low, high, share) => Math.fround(betweenDoubles(low, high, share)));
  }
  if (accepts(DOUBLE, arg)) return CONTINUOUS_DOUBLE;
  const time = [TIMESTAMP, TIME].find((candidate) => accepts(candidate, arg));
  return time && interpolating(time, betweenWholes(Math.round));
}

function fractionOf(constant: Value | undefined, type: SqlType, reversed = false): Fraction {
  const scale = scaleOf(type);
  const signed =
    type.id === 'DECIMAL' && constant ? exactToDouble(constant as Exact, scale) : Number(constant ?? Number.NaN);
  const value = Math.abs(signed);
  if (!(value <= 1)) {
    throw new SkepError(
      'ARGUMENT',
      'The fraction of a quantile must be a constant between -1 and 1, or an array of them.',
    );
  }
  const descending = signed < 0 ? !reversed : reversed;
  if (type.id !== 'DECIMAL')
    return { value, descending, shareOf: (count) => count - Math.floor(count - count * value) };
  // In doubles, 0.07 of 100 would round up to 8.
  const unit = powerOfTen(scale);
  const digits = BigInt(constant as Exact) * (signed < 0 ? -1n : 1n);
  return { value, descending, shareOf: (count) => Number((BigInt(count) * digits + unit - 1n) / unit) };
}

function quantiles(
  method: Method | undefined,
  { type, constant, untyped }: Argument,
  reversed = false,
): AggregateOverload | undefined {
  const element = type.id === 'ARRAY' ? type.element : type;
  if (!method || !(isNumber(element) || element.id === 'NULL' || untyped)) return undefined;
  if (!Array.isArray(constant)) {
    const fraction = fractionOf(constant, element, reversed);
    return ordering([method.type, DOUBLE], method.type, (values) => method.quantile(values, fraction));
  }
  const fractions = constant.map((item) => fractionOf(item, element, reversed));
  return ordering([method.type, type], arrayOf(method.type), (values) =>
    fractions.map((fraction) => method.quantile(values, fraction)),
  );
}

function quantileResolver(methodFor: (value: Argument) => Method | undefined): AggregateFunction['resolve'] {
  return (args) => {
    if (args.length === 2) return quantiles(methodFor(args[0]), args[1]);
    if (args.length !== 3 || typeof args[2].constant !== 'boolean') return undefined;
    const overload = quantiles(methodFor(args[0]), args[1], args[2].constant);
    return overload && { ...overload, args: [...overload.args, BOOLEAN] };
  };
}

function median(arg: Argument): AggregateOverload {
  const method = (arg.untyped ? undefined : continuous(arg)) ?? discrete(arg.type);
  const half = fractionOf(0.5, DOUBLE);
  return ordering([method.type], method.type, (values) => method.quantile(values, half));
}

function percentile([value, fraction, accuracy]: readonly Argument[]): AggregateOverload | undefined {
  if (!accepts(DOUBLE, value) || (accuracy && !accepts(DOUBLE, accuracy))) return undefined;
  const overload = quantiles(CONTINUOUS_DOUBLE, fraction);
  return overload && accuracy ? { ...overload, args: [...overload.args, DOUBLE] } : overload;
}

const NUMBERS = 'FROM (VALUES (1), (2), (3), (10)) t(x)';

export const QUANTILE_AGGREGATES: readonly AggregateFunction[] = [
  {
    name: 'median',
    usage: 'median(value)',
    description: 'The middle value. Between two numbers or times it is their mean, and otherwise the lower.',
    example: [`median(x) ${NUMBERS}`, '2.5'],
    resolve: unary(median),
  },
  {
    name: 'quantile_cont',
    aliases: ['percentile_cont'],
    usage: 'quantile_cont(value, fraction | fractions[, descending])',
    description: 'The interpolated value at a fraction of the order. A negative fraction counts from the other end.',
    example: [`quantile_cont(x, 0.25) ${NUMBERS}`, '1.75'],
    resolve: quantileResolver(continuous),
  },
  {
    name: 'quantile_disc',
    aliases: ['quantile', 'percentile_disc'],
    usage: 'quantile_disc(value, fraction | fractions[, descending])',
    description: 'The first value to reach a fraction of the order. A negative fraction counts from the other end.',
    example: [`quantile_disc(x, [0.5, 0.9]) ${NUMBERS}`, '[2, 10]'],
    resolve: quantileResolver(({ type }) => discrete(type)),
  },
  {
    name: 'percentile',
    usage: 'percentile(number, fraction | fractions)',
    description: 'The interpolated quantile, as a DOUBLE.',
    example: [`percentile(x, 0.5) ${NUMBERS}`, '2.5'],
    resolve: (args) => (args.length === 2 ? percentile(args) : undefined),
  },
  {
    name: 'percentile_approx',
    usage: 'percentile_approx(number, fraction | fractions[, accuracy])',
    description: 'The same as `percentile`: the result is exact, whatever the accuracy.',
    example: [`percentile_approx(x, 0.5, 100) ${NUMBERS}`, '2.5'],
    resolve: (args) => (args.length === 2 || args.length === 3 ? percentile(args) : undefined),
  },
];
