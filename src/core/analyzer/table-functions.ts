import type { OptionValue } from '../catalog/file-format.js';
import { RangeTable } from '../catalog/range-table.js';
import { errorAt, Failure } from '../common/errors.js';
import { didYouMean } from '../common/suggest.js';
import type { Expression, TableFunction } from '../parser/ast.js';
import { constantValue } from '../plan/build.js';
import type { ExprNodeDesc } from '../plan/expr.js';
import type { Plan, Query } from '../plan/plan.js';
import { extend } from '../plan/traverse.js';
import type { Exact } from '../types/exact.js';
import { formatValue } from '../types/format.js';
import { isInteger, isNumber, type SqlType } from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { GENERATORS, generate, ordinalOf, placeUnnests } from './generators.js';
import { apply } from './overloads.js';
import { RowResolver } from './row-resolver.js';
import type { Scope } from './scope.js';
import { aliasOfPath, type Relation, relationOf, scanOf } from './tables.js';

const FILE_FORMATS = new Map(
  Object.entries({
    read_csv: 'csv',
    read_csv_auto: 'csv',
    read_json: 'json',
    read_json_auto: 'json',
    read_ndjson: 'jsonl',
    read_jsonl: 'jsonl',
    read_arrow: 'arrow',
    read_parquet: 'parquet',
    parquet_scan: 'parquet',
  }),
);
const SERIES = ['range', 'generate_series'];

function toOption(value: Value, type: SqlType): OptionValue {
  if (value === null || typeof value === 'boolean') return value;
  const items = value as readonly Value[];
  if (type.id === 'ARRAY') return items.map((item) => toOption(item, type.element));
  if (type.id === 'STRUCT')
    return new Map(type.fields.map((field, index) => [field.name, toOption(items[index], field.type)]));
  if (type.id !== 'MAP') return isNumber(type) ? Number(formatValue(value, type)) : formatValue(value, type);
  const entries = items as readonly (readonly [NonNullable<Value>, Value])[];
  return new Map(entries.map(([key, item]) => [formatValue(key, type.key), toOption(item, type.value)]));
}

function optionValue(scope: Scope, node: Expression): OptionValue {
  // As in DuckDB, a name here is text: `delim = ";"`.
  if (node.kind === 'column') return node.path.join('.');
  const expr = scope.analyze(node);
  const value = constantValue(expr);
  if (value instanceof Failure) throw value.toError();
  if (value === undefined) throw errorAt(node, 'ARGUMENT', 'A path or an option must be a constant.');
  return toOption(value, expr.type);
}

function readFiles(scope: Scope, node: TableFunction, format: string): Relation {
  const paths = node.args.length === 1 ? [optionValue(scope, node.args[0])].flat() : [];
  if (paths.length === 0 || !paths.every((path) => typeof path === 'string')) {
    throw errorAt(node, 'ARGUMENT', `${node.name} takes a path or a list of paths, and then options by name.`);
  }
  const options = new Map(node.options.map(({ name, value }) => [name.name.toLowerCase(), optionValue(scope, value)]));
  const source = scope.analysis.environment.openFile({ paths, format, options });
  const alias = node.alias?.name ?? aliasOfPath(paths[0]);
  return relationOf(scanOf(scope.analysis, source, alias), node, alias);
}

function constantSeries(scope: Scope, node: TableFunction, args: readonly ExprNodeDesc[]): Query | undefined {
  const values = args.map((arg) => (isInteger(arg.type) ? constantValue(arg) : undefined));
  const isExact = (value: unknown): value is Exact => typeof value === 'number' || typeof value === 'bigint';
  if (values.length < 1 || values.length > 3 || node.withOrdinality || !values.every(isExact)) return undefined;
  const [start, stop, step = 1] = values.length === 1 ? [0, values[0]] : values;
  const source = new RangeTable(node.name, start, stop, step, node.name === 'generate_series');
  return scanOf(scope.analysis, source, node.alias?.name ?? node.name);
}

function generated(query: Query, node: TableFunction): Relation {
  const { plan, resolver } = relationOf(query, node, node.name);
  const isWholeTable = query.columns.length === 1;
  return { plan, resolver: new RowResolver(resolver.infos.map((info) => ({ ...info, isWholeTable }))) };
}

/**
 * A function in FROM. One that makes rows from its arguments is placed on top of `input`, the relations to its left
 * that `scope` names, and so `includesInput`. Files and constant ranges stand alone.
 */
export function analyzeTableFunction(
  scope: Scope,
  node: TableFunction,
  input: Plan,
  outer: boolean,
): Relation & { includesInput?: true } {
  const { analysis } = scope;
  const { name } = node;
  const format = FILE_FORMATS.get(name);
  if (format && node.withOrdinality) throw errorAt(node, 'UNSUPPORTED', `${name} does not support WITH ORDINALITY.`);
  if (format) return readFiles(scope, node, format);
  const isSeries = SERIES.includes(name);
  if (!isSeries && !GENERATORS.has(name)) {
    const known = [...FILE_FORMATS.keys(), ...SERIES, ...GENERATORS.keys()];
    throw errorAt(node, 'NAME', `Unknown table function "${name}".${didYouMean(name, known)}`);
  }
  if (node.options.length > 0) throw errorAt(node.options[0].name, 'ARGUMENT', `${name} takes no named options.`);
  const args = node.args.map((arg) => scope.analyzeIn('FROM', arg));
  const series = isSeries ? constantSeries(scope, node, args) : undefined;
  if (series) return generated(series, node);

  const items = isSeries
    ? generate(scope, 'unnest', [apply(analysis, name, args)], node).map(({ expr }) => ({ name, expr }))
    : generate(scope, name, args, node);
  if (node.withOrdinality) items.push({ name: 'ordinality', expr: ordinalOf(scope) });
  const assignments = items.map((item) => ({
    column: analysis.columns.holding(item.expr, item.name),
    expr: item.expr,
  }));
  const plan = extend(placeUnnests(scope, input, scope.unnests, outer), assignments);
  const columns = assignments.map(({ column }) => column);
  return { ...generated({ plan, columns, names: items.map((item) => item.name) }, node), includesInput: true };
}
