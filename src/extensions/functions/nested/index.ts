import { Failure, SkepError } from '../../../core/common/errors.js';
import {
  type Argument,
  commonTypeOf,
  type ScalarFunction,
  type ScalarOverload,
} from '../../../core/functions/definition.js';
import { shiftTimestamp } from '../../../core/functions/operators/temporal-arithmetic.js';
import {
  either,
  hiveCommonTypeOf,
  hiveVariant,
  onArray,
  overload,
  type Resolve,
  signature,
  typesOf,
} from '../../../core/functions/signatures.js';
import { ARRAY_TOO_LONG, allowsArray } from '../../../core/functions/value-limits.js';
import { type Exact, toExact } from '../../../core/types/exact.js';
import {
  arrayOf,
  BIGINT,
  INTEGER,
  INTERVAL,
  isInteger,
  type SqlType,
  structOf,
  TIMESTAMP,
  typeName,
  VARCHAR,
} from '../../../core/types/sql-type.js';
import type { Interval, Value } from '../../../core/types/value.js';
import { sliceText, type Window } from '../text/characters.js';
import { ARRAY_FUNCTIONS } from './arrays.js';
import { MAP_FUNCTIONS, mapValue, mapValueAsArray, onMap } from './maps.js';

type Elements = readonly Value[];

const GATHERING = { handlesNulls: true, cost: 30 };
const gather = (...values: Value[]) => values;

function array(unify: typeof commonTypeOf): Resolve {
  return (args) => {
    const element = unify(args);
    return element && overload(Array(args.length).fill(element), arrayOf(element), gather, GATHERING);
  };
}

function struct(nameAt: (index: number) => string): Resolve {
  return (args) => {
    const fields = args.map(({ type }, index) => ({ name: nameAt(index), type }));
    return args.length > 0 ? overload(typesOf(args), structOf(fields), gather, GATHERING) : undefined;
  };
}

function namedStruct(args: readonly Argument[]): ScalarOverload | undefined {
  if (args.length === 0 || args.length % 2 !== 0) return undefined;
  const isValue = (_: unknown, index: number) => index % 2 === 1;
  const taken = new Set<string>();
  const fields = args.filter(isValue).map(({ type }, index) => {
    const name = args[2 * index].constant;
    if (typeof name !== 'string' || name === '') {
      throw new SkepError('ARGUMENT', 'The name of a field must be a constant text that is not empty.');
    }
    if (taken.has(name.toLowerCase())) throw new SkepError('NAME', `The struct has two fields named "${name}".`);
    taken.add(name.toLowerCase());
    return { name, type };
  });
  return overload(typesOf(args), structOf(fields), (...values: Value[]) => values.filter(isValue), GATHERING);
}

function structField(args: readonly Argument[]): ScalarOverload | undefined {
  const type = args[0]?.type;
  if (type?.id !== 'STRUCT' || args.length !== 2) return undefined;
  const key = args[1].constant;
  if (typeof key !== 'string' && !(typeof key === 'number' && isInteger(args[1].type))) {
    throw new SkepError('ARGUMENT', 'A field of a struct is chosen by a constant name or position.');
  }
  const index =
    typeof key === 'number' ? key - 1 : type.fields.findIndex(({ name }) => name.toLowerCase() === key.toLowerCase());
  if (!type.fields[index]) throw new SkepError('NAME', `There is no field "${key}" in ${typeName(type)}.`);
  return overload(typesOf(args), type.fields[index].type, (fields: Elements) => fields[index], { cost: 4 });
}

function arrayElement(pick: (values: Elements, index: number) => Value | undefined): Resolve {
  const scalar = (values: Elements, index: Exact) => pick(values, Number(index)) ?? null;
  return onArray((element) => signature([arrayOf(element), BIGINT], element, scalar, { cost: 4 }));
}

const elementFromOne = arrayElement((values, index) => (index < 0 ? values.at(index) : values[index - 1]));

/** Both ends count from 1, or from the end if negative, and both are included. */
function inclusiveWindow(first: Exact, last: Exact): Window {
  return [Number(first) - Number(first > 0), last === -1 ? Infinity : Number(last) + Number(last < 0)];
}

function sliceArray(values: Elements, first: Exact, last: Exact, step: Exact = 1): Value | Failure {
  if (step === 0) return new Failure('ARGUMENT', 'The step of a slice cannot be zero.');
  const slice =
    step > 0 ? values.slice(...inclusiveWindow(first, last)) : values.slice(...inclusiveWindow(last, first)).reverse();
  return step === 1 ? slice : slice.filter((_, index) => index % Number(step) === 0);
}

const textSlice = (text: string, first: Exact, last = first) => sliceText(text, inclusiveWindow(first, last));

function size(returns: SqlType, ofNull: number | null): Resolve {
  const scalar = (values: Elements | null) => values?.length ?? ofNull;
  const resolverFor = (type: SqlType) => signature([type], returns, scalar, { handlesNulls: ofNull !== null, cost: 2 });
  return either(
    onArray((element) => resolverFor(arrayOf(element))),
    onMap(resolverFor),
  );
}

/** As in PostgreSQL, each step starts from the last, so a 31st that February cut short stays cut. */
function timestampSeries(includesStop: boolean): Resolve {
  const scalar = (start: Exact, stop: Exact, step: Interval) => {
    const signs = new Set([step.months, step.days, Number(step.micros)].filter(Boolean).map(Math.sign));
    if (signs.size !== 1) return new Failure('ARGUMENT', 'The step of a series must go either forward or back.');
    const isWithin = (time: Exact): boolean => (time === stop ? includesStop : time < stop === signs.has(1));
    const times: Exact[] = [];
    let time: Exact | Failure = start;
    for (; !(time instanceof Failure) && isWithin(time); time = shiftTimestamp(time, step)) {
      if (!allowsArray(times.push(time))) return ARRAY_TOO_LONG;
    }
    return times;
  };
  return signature([TIMESTAMP, TIMESTAMP, INTERVAL], arrayOf(TIMESTAMP), scalar, { canFail: true, cost: 300 });
}

function series(includesStop: boolean): Resolve {
  const scalar = (...bounds: Exact[]) => {
    const [start, stop, step = 1n] = (bounds.length === 1 ? [0, ...bounds] : bounds).map(BigInt);
    const direction = step < 0n ? -1n : 1n;
    const distance = (stop - start) * direction - (includesStop ? 0n : 1n);
    if (step === 0n || distance < 0n) return [];
    const length = Number(distance / (step * direction)) + 1;
    if (!allowsArray(length)) return ARRAY_TOO_LONG;
    return Array.from({ length }, (_, index) => toExact(start + BigInt(index) * step));
  };
  return signature([BIGINT, BIGINT, BIGINT], arrayOf(BIGINT), scalar, { optional: 2, canFail: true, cost: 300 });
}

export const NESTED_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'array',
    aliases: ['list_value', 'list_pack', 'array_value'],
    usage: 'array(element, ...)',
    description: 'An array of the elements; also `[element, ...]`.',
    example: ['array(1, NULL, 3)', '[1, NULL, 3]'],
    resolve: array(commonTypeOf),
  },
  hiveVariant({
    name: 'array',
    usage: 'array(element, ...)',
    description: 'Text among the elements makes them all text.',
    example: ["array(1, 'a')", '[1, a]'],
    resolve: array(hiveCommonTypeOf),
  }),
  {
    name: 'named_struct',
    usage: 'named_struct(name, value, ...)',
    description: 'A struct with the given fields; also `{name: value, ...}`.',
    example: ["named_struct('a', 1, 'b', 'x')", "{'a': 1, 'b': x}"],
    resolve: namedStruct,
  },
  {
    name: 'struct',
    usage: 'struct(value, ...)',
    description: 'A struct with the fields `col1`, `col2` and so on.',
    example: ["struct(1, 'x')", "{'col1': 1, 'col2': x}"],
    resolve: struct((index) => `col${index + 1}`),
  },
  {
    name: 'row',
    usage: 'row(value, ...)',
    description: 'A struct whose fields have no names.',
    example: ["row(1, 'x')", '(1, x)'],
    resolve: struct(() => ''),
  },
  {
    name: '[]',
    aliases: ['array_extract', 'list_extract', 'list_element', 'struct_extract', 'map_extract_value'],
    usage: 'value[index]',
    description:
      "An array's element or a text's character, counting from 1, or from the end if negative; a map's value; or a struct's field. A missing element or key gives NULL.",
    example: ['[10, 20, 30][-1]', '30'],
    resolve: either(elementFromOne, mapValue, structField, signature([VARCHAR, BIGINT], VARCHAR, textSlice)),
  },
  hiveVariant({
    name: '[]',
    aliases: ['index'],
    usage: 'value[index]',
    description: 'Arrays count from 0, and a negative index gives NULL.',
    example: ['array(10, 20, 30)[0]', '10'],
    resolve: either(
      arrayElement((values, index) => values[index]),
      mapValue,
      structField,
    ),
  }),
  {
    name: '[:]',
    aliases: ['array_slice', 'list_slice'],
    usage: 'value[first:last] or array_slice(value, first, last[, step])',
    description: 'Part of an array or a text. Both ends are included, and count from 1, or from the end if negative.',
    example: ['[10, 20, 30][2:3]', '[20, 30]'],
    resolve: either(
      signature([VARCHAR, BIGINT, BIGINT], VARCHAR, textSlice),
      onArray((element, args) =>
        signature([arrayOf(element), BIGINT, BIGINT, BIGINT], arrayOf(element), sliceArray, {
          optional: 1,
          canFail: args.length > 3,
        }),
      ),
    ),
  },
  {
    name: 'element_at',
    aliases: ['map_extract'],
    usage: 'element_at(array, index) or element_at(map, key)',
    description: "An array's element, counting from 1. For a map, an array that holds the key's value or is empty.",
    example: ["element_at(map('a', 1), 'a')", '[1]'],
    resolve: either(elementFromOne, mapValueAsArray),
  },
  hiveVariant({
    name: 'element_at',
    usage: 'element_at(map, key)',
    description: 'The value itself, as in Spark.',
    example: ["element_at(map('a', 1), 'a')", '1'],
    resolve: either(elementFromOne, mapValue),
  }),
  {
    name: 'array_length',
    aliases: ['size', 'cardinality'],
    usage: 'array_length(value)',
    description: 'The number of elements in an array or entries in a map.',
    example: ['array_length([1, NULL])', '2'],
    resolve: size(BIGINT, null),
  },
  hiveVariant({
    name: 'size',
    usage: 'size(value)',
    description: '-1 for NULL.',
    example: ['size(NULL)', '-1'],
    resolve: size(INTEGER, -1),
  }),
  {
    name: 'range',
    usage: 'range([start, ]stop[, step])',
    description:
      'An array of the integers from `start`, or 0, up to but not including `stop`; or of timestamps, by an interval.',
    example: ['range(1, 7, 2)', '[1, 3, 5]'],
    resolve: either(series(false), timestampSeries(false)),
  },
  {
    name: 'generate_series',
    usage: 'generate_series([start, ]stop[, step])',
    description: 'Like `range`, including `stop`.',
    example: ['generate_series(1, 7, 2)', '[1, 3, 5, 7]'],
    resolve: either(series(true), timestampSeries(true)),
  },
  ...ARRAY_FUNCTIONS,
  ...MAP_FUNCTIONS,
];
