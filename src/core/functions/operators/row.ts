import { structOf } from '../../types/sql-type.js';
import type { Value } from '../../types/value.js';
import type { ScalarFunction } from '../definition.js';
import { overload, type Resolve, typesOf } from '../signatures.js';

export const CONSTRUCTOR_TRAITS = { handlesNulls: true, cost: 30 };

export const pack = (...values: Value[]) => values;

export function structConstructor(nameAt: (index: number) => string): Resolve {
  return (args) => {
    const fields = args.map(({ type }, index) => ({ name: nameAt(index), type }));
    return args.length > 0 ? overload(typesOf(args), structOf(fields), pack, CONSTRUCTOR_TRAITS) : undefined;
  };
}

export const ROW_CONSTRUCTOR: ScalarFunction = {
  name: 'row',
  usage: 'row(value, ...)',
  description: 'A struct whose fields have no names.',
  example: ["row(1, 'x')", '(1, x)'],
  resolve: structConstructor(() => ''),
};
