import { formatValue } from '../types/format.js';
import {
  type ArrayType,
  isNested,
  isNumber,
  quoteName,
  type SqlType,
  type StructType,
  typeName,
} from '../types/sql-type.js';
import type { Value } from '../types/value.js';
import { type Column, type ExprNodeDesc, type ExprNodeGenericFuncDesc, operandsOf } from './expr.js';

export type ColumnNamer = (column: Column) => string;

const MAX_LIST_ITEMS = 20;

/** How tightly operators bind, loosest first. */
const LEVELS = [
  ['or'],
  ['and'],
  ['not'],
  ['=', '<>', '<', '<=', '>', '>=', '<=>', 'like', 'ilike', 'rlike', 'similar to', 'between', 'in'],
  ['||', '&', '|', '<<', '>>', '->', '->>'],
  ['+', '-'],
  ['*', '/', '//', '%', 'div'],
];
const POSTFIX = ['is null', 'is not null', 'is true', 'is false'];
const PRECEDENCE = new Map(LEVELS.flatMap((names, level) => names.map((name) => [name, level] as const)));
for (const name of POSTFIX) PRECEDENCE.set(name, 3);

export function printLiteral(value: Value, type: SqlType): string {
  if (value === null) return 'NULL';
  const text = formatValue(value, type);
  if (type.id === 'BOOLEAN') return text.toUpperCase();
  if (isNested(type) || (isNumber(type) && /\d/.test(text))) return text;
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return type.id === 'VARCHAR' ? quoted : `${typeName(type)} ${quoted}`;
}

function printList(list: ExprNodeDesc): string {
  const values = list.kind === 'constant' ? (list.value as readonly Value[]) : [];
  const shown = values.slice(0, MAX_LIST_ITEMS).map((value) => printLiteral(value, (list.type as ArrayType).element));
  return [...shown, ...(values.length > shown.length ? [`… ${values.length - shown.length} more`] : [])].join(', ');
}

function printOperator({ name, args }: ExprNodeGenericFuncDesc, level: number, nameOf: ColumnNamer): string {
  const operands = args.map((arg, index) => {
    if (name === 'in' && index === 1) return printList(arg);
    const inner = arg.kind === 'call' ? PRECEDENCE.get(arg.name) : undefined;
    const readsLeftToRight = index === 0 && level > 4 && args.length > 1;
    const isBare = inner === undefined || inner > level || (inner === level && readsLeftToRight);
    return isBare ? printExpr(arg, nameOf) : `(${printExpr(arg, nameOf)})`;
  });
  const word = name.toUpperCase();
  if (POSTFIX.includes(name)) return `${operands[0]} ${word}`;
  if (name === 'between') return `${operands[0]} BETWEEN ${operands[1]} AND ${operands[2]}`;
  if (name === 'in') return `${operands[0]} IN (${operands[1]})`;
  if (operands.length === 1) return name === 'not' ? `NOT ${operands[0]}` : `${word}(${operands[0]})`;
  if (level > 1 && operands.length === 3) return `${operands[0]} ${word} ${operands[1]} ESCAPE ${operands[2]}`;
  return operands.join(` ${word} `);
}

function printCall(expr: ExprNodeGenericFuncDesc, nameOf: ColumnNamer): string {
  const level = PRECEDENCE.get(expr.name);
  if (level !== undefined) return printOperator(expr, level, nameOf);
  const args = expr.args.map((arg) => printExpr(arg, nameOf));
  if (expr.name.endsWith('cast')) return `${expr.name.toUpperCase()}(${args[0]} AS ${typeName(expr.type)})`;
  if (expr.name.startsWith('interval')) return `INTERVAL (${args[0]})${expr.name.slice(8).toUpperCase()}`;
  if (expr.name === '[]') return `${args[0]}[${args[1]}]`;
  if (expr.name === '[:]') return `${args[0]}[${args[1]}:${args[2]}]`;
  if (expr.name !== 'case') return `${expr.name}(${args.join(', ')})`;
  const branches = args.slice(0, -1).map((text, index) => `${index % 2 === 0 ? 'WHEN' : 'THEN'} ${text}`);
  return `CASE ${branches.join(' ')} ELSE ${args.at(-1)} END`;
}

/** The expression as SQL. */
export function printExpr(expr: ExprNodeDesc, nameOf: ColumnNamer = (column) => quoteName(column.name)): string {
  switch (expr.kind) {
    case 'constant':
      return printLiteral(expr.value, expr.type);
    case 'column':
      return nameOf(expr);
    case 'field':
      return `${printExpr(expr.struct, nameOf)}.${quoteName((expr.struct.type as StructType).fields[expr.index].name)}`;
    case 'call':
      return printCall(expr, nameOf);
  }
}

const CLASS_NAMES = {
  constant: 'ExprNodeConstantDesc',
  column: 'ExprNodeColumnDesc',
  call: 'ExprNodeGenericFuncDesc',
  field: 'ExprNodeFieldDesc',
};

/** The typed tree, a line for each node. */
export function printDescTree(expr: ExprNodeDesc, nameOf: ColumnNamer): string[] {
  const label = expr.kind === 'call' ? expr.name : printExpr(expr, nameOf);
  const operands = operandsOf(expr).flatMap((operand) => printDescTree(operand, nameOf));
  return [`${CLASS_NAMES[expr.kind]} ${label} : ${typeName(expr.type)}`, ...operands.map((line) => `  ${line}`)];
}
