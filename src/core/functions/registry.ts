import { AGGREGATE_FUNCTIONS } from '../../extensions/functions/aggregates/index.js';
import { DATETIME_FUNCTIONS } from '../../extensions/functions/datetime/index.js';
import { HASH_FUNCTIONS } from '../../extensions/functions/hash/index.js';
import { JSON_FUNCTIONS } from '../../extensions/functions/json/index.js';
import { MATH_FUNCTIONS } from '../../extensions/functions/math/index.js';
import { NESTED_FUNCTIONS } from '../../extensions/functions/nested/index.js';
import { PATTERN_FUNCTIONS } from '../../extensions/functions/regex/index.js';
import { STATISTICAL_AGGREGATES } from '../../extensions/functions/statistics/index.js';
import { TEXT_FUNCTIONS } from '../../extensions/functions/text/index.js';
import {
  HIVE_AGGREGATE_VARIANTS,
  HIVE_FUNCTIONS,
  HIVE_SCALAR_VARIANTS,
} from '../../extensions/hive/functions/index.js';
import { BASIC_AGGREGATES } from './aggregates/basic.js';
import { EXTREME_AGGREGATES } from './aggregates/extremes.js';
import { CONDITIONAL_FUNCTIONS } from './conditional.js';
import type { AggregateFunction, Definition, ScalarFunction } from './definition.js';
import { ARITHMETIC_OPERATORS } from './operators/arithmetic.js';
import { COMPARISON_OPERATORS } from './operators/comparison.js';
import { LOGIC_OPERATORS } from './operators/logic.js';
import { ROW_CONSTRUCTOR } from './operators/row.js';
import { WINDOW_FUNCTIONS, type WindowOverload } from './windows/index.js';

export interface Definitions {
  scalar: ScalarFunction;
  aggregate: AggregateFunction;
  window: Definition<WindowOverload>;
}

export type FunctionKind = keyof Definitions;

export type Family = {
  [Kind in FunctionKind]: {
    readonly title: string;
    readonly kind: Kind;
    readonly functions: readonly Definitions[Kind][];
  };
}[FunctionKind];

function prefixed<Overload>(variant: Definition<Overload>): Definition<Overload> {
  const [name, ...aliases] = [variant.name, ...(variant.aliases ?? [])].map((each) => `hive_${each}`);
  return { ...variant, name, aliases };
}

export const FAMILIES: readonly Family[] = [
  { title: 'Logic and conditionals', kind: 'scalar', functions: [...LOGIC_OPERATORS, ...CONDITIONAL_FUNCTIONS] },
  { title: 'Comparisons', kind: 'scalar', functions: COMPARISON_OPERATORS },
  { title: 'Arithmetic', kind: 'scalar', functions: ARITHMETIC_OPERATORS },
  { title: 'Maths', kind: 'scalar', functions: MATH_FUNCTIONS },
  { title: 'Text', kind: 'scalar', functions: TEXT_FUNCTIONS },
  { title: 'Patterns', kind: 'scalar', functions: PATTERN_FUNCTIONS },
  { title: 'Dates and times', kind: 'scalar', functions: DATETIME_FUNCTIONS },
  { title: 'Arrays, maps and structs', kind: 'scalar', functions: [ROW_CONSTRUCTOR, ...NESTED_FUNCTIONS] },
  { title: 'JSON', kind: 'scalar', functions: JSON_FUNCTIONS },
  { title: 'Hashes', kind: 'scalar', functions: HASH_FUNCTIONS },
  { title: 'Hive functions', kind: 'scalar', functions: [...HIVE_FUNCTIONS, ...HIVE_SCALAR_VARIANTS.map(prefixed)] },
  {
    title: 'Aggregates',
    kind: 'aggregate',
    functions: [
      ...BASIC_AGGREGATES,
      ...EXTREME_AGGREGATES,
      ...AGGREGATE_FUNCTIONS,
      ...STATISTICAL_AGGREGATES,
      ...HIVE_AGGREGATE_VARIANTS.map(prefixed),
    ],
  },
  { title: 'Window functions', kind: 'window', functions: WINDOW_FUNCTIONS },
];

/** Finds functions by lower-case name or alias. A database's own registry falls back on the built-in one. */
export class FunctionRegistry {
  private readonly byKind: { [Kind in FunctionKind]: Map<string, Definitions[Kind]> } = {
    scalar: new Map(),
    aggregate: new Map(),
    window: new Map(),
  };

  constructor(private readonly parent?: FunctionRegistry) {}

  add<Kind extends FunctionKind>(kind: Kind, definition: Definitions[Kind]): void {
    for (const name of [definition.name, ...(definition.aliases ?? [])]) this.byKind[kind].set(name, definition);
  }

  remove(name: string): void {
    for (const definitions of Object.values(this.byKind)) definitions.delete(name);
  }

  find<Kind extends FunctionKind>(kind: Kind, name: string): Definitions[Kind] | undefined {
    return this.byKind[kind].get(name) ?? this.parent?.find(kind, name);
  }

  /** Every name and alias, with its definition. */
  list(): { name: string; kind: FunctionKind; definition: Definition<unknown> }[] {
    const own = (['scalar', 'aggregate', 'window'] as const).flatMap((kind) =>
      Array.from<[string, Definition<unknown>]>(this.byKind[kind]).map(([name, definition]) => ({
        name,
        kind,
        definition,
      })),
    );
    return [...(this.parent?.list() ?? []), ...own];
  }
}

export const BUILT_INS = new FunctionRegistry();
for (const { kind, functions } of FAMILIES) {
  for (const definition of functions) BUILT_INS.add(kind, definition);
}
