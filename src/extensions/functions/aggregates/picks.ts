import { unary } from '../../../core/functions/aggregates/basic.js';
import type { Direction } from '../../../core/functions/aggregates/extremes.js';
import { type Fold, folding, reduction, valueReduction } from '../../../core/functions/aggregates/fold.js';
import type { AggregateFunction, AggregateOverload, Argument } from '../../../core/functions/definition.js';
import { compareValues, type Value, valueBytes } from '../../../core/types/value.js';
import { valueAt } from '../../../core/vector/vector.js';

const keepFirst = valueReduction<Value>((earlier) => earlier);

/** It reads no row but a group's first. */
const FIRST: Fold<Value> = {
  ...keepFirst,
  add: (state, args, row, heap) => (state === undefined ? keepFirst.add(state, args, row, heap) : state),
};

const LAST = valueReduction<Value>((_earlier, later) => later);

function picking(fold: Fold<Value>, handlesNulls: boolean): AggregateFunction['resolve'] {
  return unary(({ type }) =>
    folding({ args: [type], returns: type, handlesNulls, orderMatters: true, bound: (bound) => bound }, fold),
  );
}

type Candidate = readonly [value: Value, key: Value];

function byExtremeKey(direction: Direction, handlesNulls: boolean) {
  const beats = (key: Value, best: Candidate | undefined) => !best || compareValues(key, best[1]) * direction > 0;
  const keepBest = reduction<Candidate>(
    (args, row) => [valueAt(args[0], row), valueAt(args[1], row)],
    (best, later) => (beats(later[1], best) ? later : best),
    ([value]) => value,
    valueBytes,
  );
  const fold: Fold<Candidate> = {
    ...keepBest,
    add(best, args, row, heap) {
      const key = valueAt(args[1], row);
      return key !== null && beats(key, best) ? keepBest.add(best, args, row, heap) : best;
    },
  };
  return (args: readonly Argument[]): AggregateOverload | undefined => {
    if (args.length !== 2) return undefined;
    return folding(
      { args: args.map((arg) => arg.type), returns: args[0].type, handlesNulls, orderMatters: true },
      fold,
    );
  };
}

const PAIRS = "FROM (VALUES ('a', 2), ('b', 1), (NULL, 0), (NULL, 3)) t(x, y)";

export const PICKING_AGGREGATES: readonly AggregateFunction[] = [
  {
    name: 'first',
    aliases: ['arbitrary'],
    usage: 'first(value)',
    description: 'The value in the first row, even if it is NULL.',
    example: ['first(x ORDER BY x DESC) FROM (VALUES (1), (2)) t(x)', '2'],
    resolve: picking(FIRST, true),
  },
  {
    name: 'last',
    usage: 'last(value)',
    description: 'The value in the last row, even if it is NULL.',
    example: ['last(x ORDER BY x DESC) FROM (VALUES (1), (2)) t(x)', '1'],
    resolve: picking(LAST, true),
  },
  {
    name: 'any_value',
    usage: 'any_value(value)',
    description: 'The first value that is not NULL.',
    example: ['any_value(x) FROM (VALUES (NULL), (2)) t(x)', '2'],
    resolve: picking(FIRST, false),
  },
  {
    name: 'arg_min',
    aliases: ['argmin', 'min_by'],
    usage: 'arg_min(value, key)',
    description: 'The value in the row with the smallest key, among rows in which neither is NULL.',
    example: [`arg_min(x, y) ${PAIRS}`, 'b'],
    resolve: byExtremeKey(-1, false),
  },
  {
    name: 'arg_max',
    aliases: ['argmax', 'max_by'],
    usage: 'arg_max(value, key)',
    description: 'The value in the row with the largest key, among rows in which neither is NULL.',
    example: [`arg_max(x, y) ${PAIRS}`, 'a'],
    resolve: byExtremeKey(1, false),
  },
  {
    name: 'arg_min_null',
    usage: 'arg_min_null(value, key)',
    description: 'The value, even if it is NULL, in the row with the smallest key.',
    example: [`arg_min_null(x, y) ${PAIRS}`, null],
    resolve: byExtremeKey(-1, true),
  },
  {
    name: 'arg_max_null',
    usage: 'arg_max_null(value, key)',
    description: 'The value, even if it is NULL, in the row with the largest key.',
    example: [`arg_max_null(x, y) ${PAIRS}`, null],
    resolve: byExtremeKey(1, true),
  },
];
