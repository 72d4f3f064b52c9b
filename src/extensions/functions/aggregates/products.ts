import { unary } from '../../../core/functions/aggregates/basic.js';
import { folding, valueReduction } from '../../../core/functions/aggregates/fold.js';
import { type AggregateFunction, accepts, overloads } from '../../../core/functions/definition.js';
import { bitwiseExact, type Exact } from '../../../core/types/exact.js';
import { BIGINT, DOUBLE, isInteger } from '../../../core/types/sql-type.js';

function bitwise(narrow: (left: number, right: number) => number, wide: (left: bigint, right: bigint) => bigint) {
  const fold = valueReduction<Exact>(bitwiseExact(narrow, wide));
  return unary((arg) => {
    const type = isInteger(arg.type) ? arg.type : BIGINT;
    return accepts(type, arg) ? folding({ args: [type], returns: type }, fold) : undefined;
  });
}

const multiply = valueReduction<number>((left, right) => left * right);

export const PRODUCT_AGGREGATES: readonly AggregateFunction[] = [
  {
    name: 'product',
    usage: 'product(number)',
    description: 'The product, as a DOUBLE.',
    example: ['product(x) FROM (VALUES (2), (3)) t(x)', '6.0'],
    resolve: overloads(folding({ args: [DOUBLE], returns: DOUBLE }, multiply)),
  },
  {
    name: 'bit_and',
    usage: 'bit_and(integer)',
    description: 'The bits that are set in every value.',
    example: ['bit_and(x) FROM (VALUES (6), (3)) t(x)', '2'],
    resolve: bitwise(
      (left, right) => left & right,
      (left, right) => left & right,
    ),
  },
  {
    name: 'bit_or',
    usage: 'bit_or(integer)',
    description: 'The bits that are set in any value.',
    example: ['bit_or(x) FROM (VALUES (6), (3)) t(x)', '7'],
    resolve: bitwise(
      (left, right) => left | right,
      (left, right) => left | right,
    ),
  },
  {
    name: 'bit_xor',
    usage: 'bit_xor(integer)',
    description: 'The bits that are set in an odd number of values.',
    example: ['bit_xor(x) FROM (VALUES (6), (3)) t(x)', '5'],
    resolve: bitwise(
      (left, right) => left ^ right,
      (left, right) => left ^ right,
    ),
  },
];
