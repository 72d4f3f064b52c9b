import { columnNames } from '../../../core/common/names.js';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  DATE,
  DOUBLE,
  decimalOf,
  MAX_PRECISION,
  mapOf,
  type SqlType,
  structOf,
  TIME,
  TIMESTAMP,
  VARCHAR,
} from '../../../core/types/sql-type.js';
import { Keys, Look, Shape } from './shape.js';

/** How the values in one place are read. Unlike the shape that it comes from, it never changes. */
export interface Reading {
  readonly type: SqlType;
  /** The looks that fit a guessed type. It is undefined where the user gave the type, and values are cast to it. */
  readonly accepts: number | undefined;
  /** The keys of a STRUCT's fields. */
  readonly keys: Keys;
  /** A STRUCT's fields, an ARRAY's element, or a MAP's value. */
  readonly children: readonly Reading[];
}

export const ANY_LOOK = -1;
export const OBJECT_LOOKS = Look.object | Look.emptyObject;
const NO_KEYS = new Keys();

/** The first rule that sees what it `needs`, and accepts all that was seen, gives the type. */
const SCALAR_RULES: readonly { type: SqlType; needs: number; also: number }[] = [
  { type: BOOLEAN, needs: Look.boolean, also: 0 },
  { type: BIGINT, needs: Look.integer, also: 0 },
  { type: decimalOf(MAX_PRECISION, 0), needs: Look.wideInteger, also: Look.integer },
  { type: DOUBLE, needs: Look.fraction, also: Look.integer | Look.wideInteger | Look.notFinite },
  { type: DATE, needs: Look.date, also: 0 },
  { type: TIMESTAMP, needs: Look.timestamp, also: Look.date },
  { type: TIME, needs: Look.time, also: 0 },
];

function reading(type: SqlType, accepts: number | undefined, children: Reading[] = [], keys = NO_KEYS): Reading {
  return { type, accepts, keys, children };
}

export function guessedStruct({ keys, fields }: Shape): Reading {
  const children = fields.map(guessed);
  const type = structOf(columnNames(keys.names).map((name, index) => ({ name, type: children[index].type })));
  return reading(type, OBJECT_LOOKS, children, new Keys(keys.names));
}

export function guessed(shape: Shape): Reading {
  const { looks, element, mapValue } = shape;
  const fits = (needs: number, also: number) => (looks & needs) !== 0 && (looks & ~(needs | also)) === 0;
  const rule = SCALAR_RULES.find(({ needs, also }) => fits(needs, also));
  if (rule) return reading(rule.type, rule.needs | rule.also);
  if (element && looks === Look.array) {
    const child = guessed(element);
    return reading(arrayOf(child.type), Look.array, [child]);
  }
  if (fits(Look.object, Look.emptyObject)) {
    if (!mapValue) return guessedStruct(shape);
    const child = guessed(mapValue);
    return reading(mapOf(VARCHAR, child.type), OBJECT_LOOKS, [child]);
  }
  // With nothing seen that rules out another type, text is only a stand-in.
  const undecided = (looks & ~(Look.notFinite | Look.integer)) === 0 || looks === Look.emptyObject;
  return reading(VARCHAR, undecided ? looks : ANY_LOOK);
}

/** The shape tells which keys the names of a STRUCT's fields stand for. */
export function declared(type: SqlType, shape = new Shape()): Reading {
  if (type.id === 'ARRAY') return reading(type, undefined, [declared(type.element, shape.element)]);
  if (type.id === 'MAP') return reading(type, undefined, [declared(type.value, shape.mapValue)]);
  if (type.id !== 'STRUCT') return reading(type, undefined);
  const seen = new Map(columnNames(shape.keys.names).map((name, index) => [name.toLowerCase(), index]));
  const positions = type.fields.map(({ name }) => seen.get(name.toLowerCase()) ?? -1);
  const children = type.fields.map((field, index) => declared(field.type, shape.fields[positions[index]]));
  const keys = type.fields.map(({ name }, index) => shape.keys.names[positions[index]] ?? name);
  return reading(type, undefined, children, new Keys(keys));
}
