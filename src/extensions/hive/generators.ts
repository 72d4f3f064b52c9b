import type { GeneratorContext, NamedExpr, RowGenerator } from '../../core/analyzer/environment.js';
import { SkepError } from '../../core/common/errors.js';
import { castTo } from '../../core/plan/build.js';
import type { ExprNodeDesc } from '../../core/plan/expr.js';
import { constant, field } from '../../core/plan/expr.js';
import { INTEGER, NULL_TYPE, typeName, VARCHAR } from '../../core/types/sql-type.js';

function fieldsOf(struct: ExprNodeDesc): NamedExpr[] {
  if (struct.type.id !== 'STRUCT')
    throw new SkepError('TYPE', `Expected an array of STRUCTs, not of ${typeName(struct.type)}.`);
  return struct.type.fields.map(({ name }, index) => ({ name, expr: field(struct, index) }));
}

function only(args: readonly ExprNodeDesc[]): ExprNodeDesc {
  if (args.length !== 1) throw new SkepError('TYPE', `Expected one argument, not ${args.length}.`);
  return args[0];
}

const explode: RowGenerator = (args, { apply, unnest }) =>
  only(args).type.id === 'MAP'
    ? fieldsOf(unnest(apply('map_entries', args)))
    : [{ name: 'col', expr: unnest(args[0]) }];

const posexplode: RowGenerator = (args, context) => {
  const columns = explode(args, context);
  const position = context.apply('-', [context.ordinal(), constant(INTEGER, 1)]);
  return [{ name: 'pos', expr: castTo(position, INTEGER) }, ...columns];
};

const stack: RowGenerator = ([count, ...cells], { apply, constantValue, unnest }) => {
  const height = count && constantValue(count);
  if (typeof height !== 'number' || height < 1 || height > 10_000 || cells.length === 0) {
    throw new SkepError('ARGUMENT', 'stack takes a constant number of rows, and then their cells.');
  }
  const width = Math.ceil(cells.length / height);
  const cellsOf = (column: number): ExprNodeDesc[] =>
    Array.from({ length: height }, (_, row) => cells[row * width + column] ?? constant(NULL_TYPE, null));
  return Array.from({ length: width }, (_, column) => ({
    name: `col${column}`,
    expr: unnest(apply('array', cellsOf(column))),
  }));
};

/** A generator of one row, with a column for each argument after the first. */
function tuple(cell: (text: ExprNodeDesc, key: ExprNodeDesc, context: GeneratorContext) => ExprNodeDesc): RowGenerator {
  return ([text, ...keys], context) => {
    if (keys.length === 0) throw new SkepError('ARGUMENT', 'Expected a text and at least one name of a part.');
    return keys.map((key, index) => ({
      name: `c${index}`,
      expr: context.unnest(context.apply('array', [cell(text, key, context)])),
    }));
  };
}

function urlPart(url: ExprNodeDesc, part: ExprNodeDesc, { apply, constantValue }: GeneratorContext): ExprNodeDesc {
  const name = constantValue(part);
  if (typeof name !== 'string') throw new SkepError('ARGUMENT', 'parse_url_tuple takes constant names of parts.');
  const names = name.startsWith('QUERY:') ? ['QUERY', name.slice('QUERY:'.length)] : [name];
  return apply('parse_url', [url, ...names.map((each) => constant(VARCHAR, each))]);
}

/** Hive's UDTFs. They work in both dialects. */
export const HIVE_GENERATORS: Readonly<Record<string, RowGenerator>> = {
  explode,
  posexplode,
  inline: (args, { unnest }) => fieldsOf(unnest(only(args))),
  stack,
  json_tuple: tuple((json, key, { apply }) => apply('get_json_member', [json, key])),
  parse_url_tuple: tuple(urlPart),
};
