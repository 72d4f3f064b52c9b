import { SkepError, type Span } from '../common/errors.js';
import { castTo, constantValue } from '../plan/build.js';
import { type Column, constant, type ExprNodeDesc, field } from '../plan/expr.js';
import type { Plan } from '../plan/plan.js';
import { arrayOf, BIGINT, INTEGER, NULL_TYPE, typeName, VARCHAR } from '../types/sql-type.js';
import type { Analysis } from './environment.js';
import { apply } from './overloads.js';
import type { Scope } from './scope.js';

export interface NamedExpr {
  readonly name: string;
  readonly expr: ExprNodeDesc;
}

/** A function that gives rows. Each is an UNNEST of some array, and then columns made of the elements. */
type Generator = (scope: Scope, args: readonly ExprNodeDesc[], unnest: (array: ExprNodeDesc) => Column) => NamedExpr[];

function fieldsOf(struct: ExprNodeDesc, nameAt?: (index: number) => string): NamedExpr[] {
  if (struct.type.id !== 'STRUCT')
    throw new SkepError('TYPE', `Expected an array of STRUCTs, not of ${typeName(struct.type)}.`);
  return struct.type.fields.map(({ name }, index) => ({ name: nameAt?.(index) ?? name, expr: field(struct, index) }));
}

function only(args: readonly ExprNodeDesc[]): ExprNodeDesc {
  if (args.length !== 1) throw new SkepError('TYPE', `Expected one argument, not ${args.length}.`);
  return args[0];
}

const explode: Generator = ({ analysis }, args, unnest) =>
  only(args).type.id === 'MAP'
    ? fieldsOf(unnest(apply(analysis, 'map_entries', args)))
    : [{ name: 'col', expr: unnest(args[0]) }];

const posexplode: Generator = (scope, args, unnest) => {
  const columns = explode(scope, args, unnest);
  const position = apply(scope.analysis, '-', [ordinalOf(scope), constant(INTEGER, 1)]);
  return [{ name: 'pos', expr: castTo(position, INTEGER) }, ...columns];
};

const stack: Generator = ({ analysis }, [count, ...cells], unnest) => {
  const height = count && constantValue(count);
  if (typeof height !== 'number' || height < 1 || height > 10_000 || cells.length === 0) {
    throw new SkepError('ARGUMENT', 'stack takes a constant number of rows, and then their cells.');
  }
  const width = Math.ceil(cells.length / height);
  const cellAt = (row: number, column: number): ExprNodeDesc =>
    cells[row * width + column] ?? constant(NULL_TYPE, null);
  return Array.from({ length: width }, (_, column) => ({
    name: `col${column}`,
    expr: unnest(
      apply(
        analysis,
        'array',
        Array.from({ length: height }, (_unused, row) => cellAt(row, column)),
      ),
    ),
  }));
};

/** A generator of one row, with a column for each argument after the first. */
function tuple(cell: (analysis: Analysis, text: ExprNodeDesc, key: ExprNodeDesc) => ExprNodeDesc): Generator {
  return ({ analysis }, [text, ...keys], unnest) => {
    if (keys.length === 0) throw new SkepError('ARGUMENT', 'Expected a text and at least one name of a part.');
    return keys.map((key, index) => ({
      name: `c${index}`,
      expr: unnest(apply(analysis, 'array', [cell(analysis, text, key)])),
    }));
  };
}

function urlPart(analysis: Analysis, url: ExprNodeDesc, part: ExprNodeDesc): ExprNodeDesc {
  const name = constantValue(part);
  if (typeof name !== 'string') throw new SkepError('ARGUMENT', 'parse_url_tuple takes constant names of parts.');
  const names = name.startsWith('QUERY:') ? ['QUERY', name.slice('QUERY:'.length)] : [name];
  return apply(analysis, 'parse_url', [url, ...names.map((each) => constant(VARCHAR, each))]);
}

export const GENERATORS: ReadonlyMap<string, Generator> = new Map<string, Generator>([
  ['unnest', (_scope, args, unnest) => args.map((arg) => ({ name: 'unnest', expr: unnest(arg) }))],
  ['explode', explode],
  ['posexplode', posexplode],
  ['inline', (_scope, args, unnest) => fieldsOf(unnest(only(args)))],
  ['stack', stack],
  ['json_tuple', tuple((analysis, json, key) => apply(analysis, 'get_json_member', [json, key]))],
  ['parse_url_tuple', tuple(urlPart)],
]);

export function ordinalOf(scope: Scope): Column {
  scope.ordinal ??= scope.analysis.columns.create('ordinality', BIGINT, 2 ** 31);
  return scope.ordinal;
}

/** Notes a generator's arrays for the scope's UNNEST operator, and gives the generator's columns. */
export function generate(scope: Scope, name: string, args: readonly ExprNodeDesc[], span: Span): NamedExpr[] {
  scope.forbid(`the arguments of ${name}`, args, ['unnest']);
  const columns = GENERATORS.get(name)?.(scope, args, (given) => {
    const expr = given.type.id === 'NULL' ? castTo(given, arrayOf(INTEGER)) : given;
    if (expr.type.id !== 'ARRAY') throw new SkepError('TYPE', `${name} needs an ARRAY, not ${typeName(expr.type)}.`);
    const known = expr.deterministic ? scope.unnests.find((other) => other.expr.key === expr.key) : undefined;
    const column = known?.column ?? scope.analysis.columns.create(name, expr.type.element);
    if (!known) scope.unnests.push({ column, expr });
    return scope.markStage(column, 'unnest', span);
  });
  if (!columns?.length) throw new SkepError('TYPE', `${name} needs an argument.`);
  return columns;
}

/** The plan under the UNNEST operator that the scope's generators call for, if they call for one. */
export function placeUnnests(scope: Scope, plan: Plan, arrays = scope.unnests, outer = false): Plan {
  if (arrays.length === 0) return plan;
  const input = scope.attach(
    plan,
    arrays.map((array) => array.expr),
  );
  return { kind: 'unnest', input, arrays, ordinal: ordinalOf(scope), outer };
}
