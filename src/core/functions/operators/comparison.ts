import type { Holds } from '../../kernels/select.js';
import { type Allocator, Scratch } from '../../memory/allocator.js';
import { withTextAs } from '../../types/coercion.js';
import {
  BOOLEAN,
  isExactNumber,
  isFloating,
  isNested,
  isText,
  type SqlType,
  UTC,
  zoneOf,
} from '../../types/sql-type.js';
import { compareValues, type Value, valueKey } from '../../types/value.js';
import { vectorOf } from '../../vector/builder.js';
import { KeyHashTable } from '../../vector/keys/key-hash-table.js';
import { allRows } from '../../vector/selection.js';
import { type Argument, commonTypeOf, type Kernel, type ScalarFunction, type ScalarOverload } from '../definition.js';
import { isPlainNumber } from '../scalar-kernel.js';
import { alignScales } from './arithmetic.js';
import { ComparisonKernel } from './comparison-kernel.js';

type Predicate = (left: number, right: number) => boolean;

interface Comparison {
  readonly holds: Holds;
  readonly integral: Predicate;
  /** The test for NaN comes first because that branch is always predicted. */
  readonly floating: Predicate;
}

const COMPARISONS = {
  '=': {
    holds: [0, 1, 0],
    integral: (a, b) => a === b,
    floating: (a, b) => (Number.isNaN(a) ? Number.isNaN(b) : a === b),
  },
  '<>': {
    holds: [1, 0, 1],
    integral: (a, b) => a !== b,
    floating: (a, b) => (Number.isNaN(a) ? !Number.isNaN(b) : a !== b),
  },
  '<': { holds: [1, 0, 0], integral: (a, b) => a < b, floating: (a, b) => !Number.isNaN(a) && !(a >= b) },
  '<=': { holds: [1, 1, 0], integral: (a, b) => a <= b, floating: (a, b) => Number.isNaN(b) || a <= b },
  '>': { holds: [0, 0, 1], integral: (a, b) => a > b, floating: (a, b) => !Number.isNaN(b) && !(a <= b) },
  '>=': { holds: [0, 1, 1], integral: (a, b) => a >= b, floating: (a, b) => Number.isNaN(a) || a >= b },
} satisfies Record<string, Comparison>;

/** Text inside a constant array, map or struct is read as a quoted literal would be. */
function withTextRead(arg: Argument, other: Argument | undefined): Argument {
  return Array.isArray(arg.constant) ? { ...arg, type: withTextAs(arg.type, other?.type) } : arg;
}

/** The types in which the operands are compared. Exact numbers only need the same scale, as lanes do the rest. */
function comparedTypes(args: readonly Argument[]): SqlType[] | undefined {
  const common = commonTypeOf(args) ?? commonTypeOf(args.map((arg, at) => withTextRead(arg, args[1 - at])));
  if (!common) return undefined;
  // In UTC both kinds of timestamp mean the same. Casting the constant leaves the column bare, for zone maps to test.
  const varying = zoneOf(common) === UTC ? args.filter((arg) => arg.constant === undefined) : [];
  if (varying.length === 1 && varying[0].type.id === 'TIMESTAMP' && !args.some((arg) => arg.untyped)) {
    return args.map(() => varying[0].type);
  }
  const types = args.map((arg) => (isExactNumber(common) && isExactNumber(arg.type) ? arg.type : common));
  return isExactNumber(common) ? alignScales(types) : types;
}

/** Tests the first argument against each of the others. Plain numbers are left to the loop around `numeric`. */
function comparing(memory: Allocator, ...tests: readonly Holds[]): Kernel {
  let kernel: ComparisonKernel | undefined;
  return {
    select({ columns, rows }, out) {
      if (columns.every(isPlainNumber)) return undefined;
      kernel ??= new ComparisonKernel(memory);
      let passed = rows;
      for (const [index, holds] of tests.entries())
        passed = kernel.select(columns[0], columns[index + 1], holds, passed, out);
      return passed;
    },
  };
}

function comparisonOverload(comparison: Comparison, types: readonly SqlType[]): ScalarOverload {
  return {
    args: types,
    returns: BOOLEAN,
    scalar: (left: Value, right: Value) => comparison.holds[Math.sign(compareValues(left, right)) + 1] === 1,
    numeric: isFloating(types[0]) ? comparison.floating : comparison.integral,
    holds: comparison.holds,
    kernel: (memory) => comparing(memory, comparison.holds),
    cost: isNested(types[0]) ? 60 : isText(types[0]) ? 5 : 1,
  };
}

function comparisonOperator(name: keyof typeof COMPARISONS, description: string): ScalarFunction {
  return {
    name,
    usage: `a ${name} b`,
    description,
    resolve(args) {
      const types = args.length === 2 ? comparedTypes(args) : undefined;
      return types && comparisonOverload(COMPARISONS[name], types);
    },
  };
}

function listKernel(type: SqlType, list: readonly Value[], memory: Allocator): Kernel {
  const index = new KeyHashTable([type], memory);
  index.add([vectorOf(type, list)], allRows(list.length), new Int32Array(list.length));
  const ids = new Scratch(Int32Array, memory);
  return { select: ({ columns, size, rows }) => index.find(columns, rows, ids.take(size)) };
}

function inList(args: readonly Argument[]): ScalarOverload | undefined {
  if (args.length !== 2 || !Array.isArray(args[1].constant)) return undefined;
  const [{ type }, { type: listType, constant: list }] = args;
  let keys: Set<string> | undefined;
  const scalar = (value: Value): boolean => {
    keys ??= new Set(list.map(valueKey));
    return keys.has(valueKey(value));
  };
  const kernel = (memory: Allocator): Kernel => listKernel(type, list, memory);
  return { args: [type, listType], returns: BOOLEAN, scalar, kernel, cost: isText(type) ? 10 : 3 };
}

const inRange = (value: number, low: number, high: number): boolean => (+(value >= low) & +(value <= high)) !== 0;

export const COMPARISON_OPERATORS: readonly ScalarFunction[] = [
  comparisonOperator('=', 'Equal; also written `==`. NaN equals NaN.'),
  comparisonOperator('<>', 'Not equal; also written `!=`.'),
  comparisonOperator('<', 'Less than. Text compares by code point, and NaN is above every number.'),
  comparisonOperator('<=', 'Less than or equal.'),
  comparisonOperator('>', 'Greater than.'),
  comparisonOperator('>=', 'Greater than or equal.'),
  {
    name: '<=>',
    usage: 'a <=> b',
    description: 'IS NOT DISTINCT FROM: equal, or both NULL. Never NULL.',
    resolve(args) {
      const types = args.length === 2 ? comparedTypes(args) : undefined;
      return types && { ...comparisonOverload(COMPARISONS['='], types), handlesNulls: true, kernel: undefined };
    },
  },
  {
    name: 'between',
    usage: 'x BETWEEN low AND high',
    description: 'The same as `x >= low AND x <= high`.',
    // The analyzer writes BETWEEN as two comparisons. The optimizer joins them again where the ends are constants.
    resolve: (args) => ({
      args: args.map((arg) => arg.type),
      returns: BOOLEAN,
      scalar: (value: Value, low: Value, high: Value) =>
        compareValues(value, low) >= 0 && compareValues(value, high) <= 0,
      numeric: inRange,
      holds: [0, 1, 0],
      kernel: (memory) => comparing(memory, COMPARISONS['>='].holds, COMPARISONS['<='].holds),
      cost: 1.2,
    }),
  },
  {
    name: 'in',
    usage: 'x IN (a, b, …)',
    description: 'The same as `x = a OR x = b OR …`.',
    // The constants arrive as one array, of the value's type and without NULLs.
    resolve: inList,
  },
];
