import { Failure } from '../../../core/common/errors.js';
import type { ScalarFunction } from '../../../core/functions/definition.js';
import { overload, type Resolve, signature, typesOf } from '../../../core/functions/signatures.js';
import { joinTexts } from '../../../core/functions/value-limits.js';
import type { Exact } from '../../../core/types/exact.js';
import { formatValue } from '../../../core/types/format.js';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  isFloating,
  isInteger,
  type SqlType,
  VARCHAR,
} from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { rememberLast } from '../common/remember-last.js';
import { sliceText } from '../text/characters.js';
import { compactAt, doubleToJson, keyOf, membersOf, parseDocument, ROOT } from './document.js';
import { follow, parsePath, type Step } from './path.js';
import type { Tape } from './tape.js';
import * as Token from './tape.js';

export const JSON_COST = 500;

type Reader = (tape: Tape, token: number) => Value;

const hasWildcard = (steps: readonly Step[]) => steps.some((step) => step.every);

/** A function of a document and a path. Several paths, or a constant one with a wildcard, give an array. */
function atPath(returns: SqlType, read: Reader, { optional = 0, missing = null as Value } = {}): Resolve {
  return (args) => {
    const stepsFor = rememberLast(parsePath);
    const constant = args[1]?.constant;
    const constantSteps = typeof constant === 'string' ? stepsFor(constant) : [];
    if (constantSteps instanceof Failure) throw constantSteps.toError();
    const givesAll = hasWildcard(constantSteps);
    const manyPaths = args[1]?.type.id === 'ARRAY';

    function readAt(tape: Tape, path: string | Exact | null): Value | Failure {
      if (path === null) return null;
      const steps = typeof path === 'string' ? stepsFor(path) : [{ index: Number(path) }];
      if (steps instanceof Failure) return steps;
      if (hasWildcard(steps) && !givesAll) return new Failure('ARGUMENT', 'A JSON path with * must be one constant.');
      const values = steps.reduce((tokens, step) => follow(tape, tokens, step), [ROOT]).map((at) => read(tape, at));
      return givesAll ? values : (values[0] ?? missing);
    }
    function scalar(text: string, path: string | Exact | (string | null)[] = ''): Value | Failure {
      const tape = parseDocument(text);
      if (!tape) return new Failure('CONVERSION', `Malformed JSON: '${sliceText(text, [0, 60])}'.`);
      if (!Array.isArray(path)) return readAt(tape, path);
      const values = path.map((each) => readAt(tape, each));
      return values.find((value) => value instanceof Failure) ?? (values as Value[]);
    }
    const pathType = manyPaths ? arrayOf(VARCHAR) : args[1] && isInteger(args[1].type) ? BIGINT : VARCHAR;
    const traits = { optional, canFail: true, cost: JSON_COST };
    return signature([VARCHAR, pathType], givesAll || manyPaths ? arrayOf(returns) : returns, scalar, traits)(args);
  };
}

export function textAt(tape: Tape, token: number): string | null {
  const kind = tape.kind(token);
  if (kind === Token.NULL) return null;
  return kind === Token.STRING || kind === Token.ESCAPED_STRING ? tape.text(token) : compactAt(tape, token);
}

const TYPE_NAMES: Partial<Record<number, string>> = {
  [Token.OBJECT]: 'OBJECT',
  [Token.ARRAY]: 'ARRAY',
  [Token.STRING]: 'VARCHAR',
  [Token.ESCAPED_STRING]: 'VARCHAR',
  [Token.BOOLEAN]: 'BOOLEAN',
  [Token.NULL]: 'NULL',
};

function typeAt(tape: Tape, token: number): string {
  const name = TYPE_NAMES[tape.kind(token)];
  if (name) return name;
  const word = tape.text(token);
  if (!/^-?\d{1,20}$/.test(word) || BigInt(word) < -(2n ** 63n) || BigInt(word) >= 2n ** 64n) return 'DOUBLE';
  return word[0] === '-' ? 'BIGINT' : 'UBIGINT';
}

function lengthAt(tape: Tape, token: number): number {
  return tape.kind(token) === Token.ARRAY ? membersOf(tape, token).length : 0;
}

function keysAt(tape: Tape, token: number): string[] {
  return tape.kind(token) === Token.OBJECT ? membersOf(tape, token).map((member) => keyOf(tape, member)) : [];
}

export function jsonArray(elements: readonly string[]): string {
  return `[${joinTexts(elements, ',')}]`;
}

function object(members: readonly (readonly [key: string, json: string])[]): string {
  const texts = members.map(([key, json]) => `${JSON.stringify(key)}:${json}`);
  return `{${joinTexts(texts, ',')}}`;
}

function toJson(value: Value, type: SqlType): string {
  if (value === null) return 'null';
  const parts = value as readonly Value[];
  if (type.id === 'ARRAY') return jsonArray(parts.map((element) => toJson(element, type.element)));
  if (type.id === 'STRUCT') return object(type.fields.map((field, i) => [field.name, toJson(parts[i], field.type)]));
  if (type.id === 'MAP') {
    return object((parts as Value[][]).map(([key, each]) => [formatValue(key, type.key), toJson(each, type.value)]));
  }
  const text = formatValue(value, type);
  if (isFloating(type)) return doubleToJson(Number(text));
  if (type.id === 'DECIMAL') return text.replace(/(\.\d+?)0+$/, '$1');
  return isInteger(type) || type.id === 'BOOLEAN' ? text : JSON.stringify(text);
}

function jsonObject(values: readonly Value[], types: readonly SqlType[]): string {
  const members: [string, string][] = [];
  for (let i = 0; i < values.length; i += 2) {
    if (values[i] !== null) members.push([formatValue(values[i], types[i]), toJson(values[i + 1], types[i + 1])]);
  }
  return object(members);
}

/** A function that writes any number of values, in groups of `groupSize`, as JSON. */
function writing(groupSize: number, write: (values: readonly Value[], types: readonly SqlType[]) => string): Resolve {
  return (args) => {
    if (args.length % groupSize !== 0) return undefined;
    const types = typesOf(args);
    return overload(types, VARCHAR, (...values: Value[]) => write(values, types), {
      handlesNulls: true,
      cost: JSON_COST,
    });
  };
}

export const JSON_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'json_extract',
    aliases: ['->', 'json_extract_path'],
    usage: 'json_extract(json, path) or json -> path',
    description:
      'The JSON at a path: `$.a[0]`, `$.a[#-1]`, `/a/0`, a key or an index. An array of paths, or a constant path with `[*]` or `.*`, gives an array.',
    example: [`json_extract('{"a": ["x", 2]}', '$.a[0]')`, '"x"'],
    resolve: atPath(VARCHAR, compactAt),
  },
  {
    name: 'json_extract_string',
    aliases: ['->>', 'json_extract_path_text'],
    usage: 'json_extract_string(json, path) or json ->> path',
    description: "Like `json_extract`, but a string loses its quotes and JSON's null is NULL.",
    example: [`json_extract_string('{"a": ["x", 2]}', '$.a[0]')`, 'x'],
    resolve: atPath(VARCHAR, textAt),
  },
  {
    name: 'json_valid',
    usage: 'json_valid(text)',
    description: 'Whether the text is JSON. Trailing commas, `NaN` and `Infinity` are allowed.',
    example: ["json_valid('[1')", 'false'],
    resolve: signature([VARCHAR], BOOLEAN, (text: string) => parseDocument(text) !== undefined, {
      cost: JSON_COST / 2,
    }),
  },
  {
    name: 'json_exists',
    usage: 'json_exists(json, path)',
    description: 'Whether there is a value at the path.',
    example: [`json_exists('{"a": null}', '$.b')`, 'false'],
    resolve: atPath(BOOLEAN, () => true, { missing: false }),
  },
  {
    name: 'json_array_length',
    usage: 'json_array_length(json[, path])',
    description: 'The number of elements in a JSON array; 0 for any other value.',
    example: ["json_array_length('[1, [2, 3]]')", '2'],
    resolve: atPath(BIGINT, lengthAt, { optional: 1 }),
  },
  {
    name: 'json_keys',
    usage: 'json_keys(json[, path])',
    description: 'The keys of a JSON object.',
    example: [`json_keys('{"a": 1, "b": 2}')`, '[a, b]'],
    resolve: atPath(arrayOf(VARCHAR), keysAt, { optional: 1 }),
  },
  {
    name: 'json_type',
    usage: 'json_type(json[, path])',
    description:
      'One of `OBJECT`, `ARRAY`, `VARCHAR`, `BOOLEAN`, `NULL`, `DOUBLE`, `UBIGINT` and, if negative, `BIGINT`.',
    example: ["json_type('[1]')", 'ARRAY'],
    resolve: atPath(VARCHAR, typeAt, { optional: 1 }),
  },
  {
    name: 'to_json',
    usage: 'to_json(value)',
    description: 'The value as JSON. There is no JSON type, so any text becomes a JSON string, even if it holds JSON.',
    example: ["to_json(named_struct('a', [1, NULL]))", '{"a":[1,null]}'],
    resolve: (args) =>
      args.length === 1
        ? overload(typesOf(args), VARCHAR, (value: Value) => toJson(value, args[0].type), { cost: JSON_COST })
        : undefined,
  },
  {
    name: 'json_array',
    usage: 'json_array(value, ...)',
    description: 'A JSON array of the values, each as `to_json` writes it.',
    example: ["json_array(1, 'a', NULL)", '[1,"a",null]'],
    resolve: writing(1, (values, types) => jsonArray(values.map((value, index) => toJson(value, types[index])))),
  },
  {
    name: 'json_object',
    usage: 'json_object(key, value, ...)',
    description: 'A JSON object of the values, each as `to_json` writes it.',
    example: ["json_object('a', 1)", '{"a":1}'],
    resolve: writing(2, jsonObject),
  },
];
