import { Failure, SkepError } from '../../common/errors.js';
import type { Expression, IntervalNode, NumberNode, ParameterNode } from '../../parser/ast.js';
import { applied, coreFunction } from '../../plan/build.js';
import { constant, type ExprNodeDesc } from '../../plan/expr.js';
import { fitsType, toExact } from '../../types/exact.js';
import { parseValue } from '../../types/parse.js';
import {
  BIGINT,
  DOUBLE,
  decimalOf,
  INTEGER,
  MAX_PRECISION,
  SMALLINT,
  TINYINT,
  typeName,
  VARCHAR,
} from '../../types/sql-type.js';
import { knownValue, tryBind } from '../overloads.js';
import type { Scope } from '../scope.js';
import type { NodeOfKind, NodeProcessor } from '../walker.js';

export type Processor<Node> = NodeProcessor<Node, ExprNodeDesc, Scope>;

const SUFFIX_TYPES = { Y: TINYINT, S: SMALLINT, L: BIGINT };
const MAX_EXPONENT = 100;

/** A minus sign before a number is part of the literal, so that the most negative integer of a type can be written. */
export function isNegativeLiteral(node: Expression | undefined): boolean {
  return (
    node?.kind === 'operator' && node.name === '-' && node.children.length === 1 && node.children[0].kind === 'number'
  );
}

function decimalLiteral(text: string): ExprNodeDesc | undefined {
  const [, sign, whole, fraction = '', exponent = '0'] = /^(-?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (Math.abs(Number(exponent)) > MAX_EXPONENT) return undefined;
  const shift = fraction.length - Number(exponent);
  const digits = whole.replace(/^0+(?=\d)/, '') + fraction + '0'.repeat(Math.max(0, -shift));
  const scale = Math.max(0, shift);
  const needed = Math.max(digits.replace(/^0+/, '').length, scale);
  if (needed > MAX_PRECISION) return undefined;
  return constant(
    decimalOf(Math.min(Math.max(digits.length, needed), MAX_PRECISION), scale),
    toExact(BigInt(sign + digits)),
  );
}

export const numberProcessor: Processor<NumberNode> = ({ text: digits, suffix }, _children, _scope, stack) => {
  const text = isNegativeLiteral(stack.at(-2)) ? `-${digits}` : digits;
  if (suffix === 'D' || (!suffix && /e/i.test(text))) return constant(DOUBLE, Number(text));
  if (suffix !== 'BD' && /^-?\d+$/.test(text)) {
    const value = text.length < 16 ? Number(text) + 0 : toExact(BigInt(text));
    const type = (suffix ? [SUFFIX_TYPES[suffix]] : [INTEGER, BIGINT]).find((candidate) => fitsType(value, candidate));
    if (type) return constant(type, value);
  }
  const decimal = !suffix || suffix === 'BD' ? decimalLiteral(text) : undefined;
  if (decimal || !suffix) return decimal ?? constant(DOUBLE, Number(text));
  const wanted = suffix === 'BD' ? 'DECIMAL' : typeName(SUFFIX_TYPES[suffix]);
  throw new SkepError('OVERFLOW', `Numeric overflow: ${text}${suffix} is not a ${wanted}.`);
};

export const stringProcessor: Processor<NodeOfKind<'string'>> = ({ value }, _children, { analysis }) =>
  constant(VARCHAR, value, !analysis.dialect.coercions);

export const dateTimeProcessor: Processor<NodeOfKind<'dateTime'>> = ({ type: id, text }) => {
  const value = parseValue(text, { id });
  if (value === undefined) throw new SkepError('CONVERSION', `'${text}' is not a valid ${id}.`);
  return constant({ id }, value);
};

export const intervalProcessor: Processor<IntervalNode> = ({ unit, toUnit }, [amount], { analysis }) => {
  const units = [unit, toUnit].flatMap((name) => (name === undefined ? [] : [constant(VARCHAR, name)]));
  const bound = tryBind(analysis, coreFunction('scalar', 'interval'), [amount, ...units]);
  if (!bound) throw new SkepError('TYPE', `An interval cannot be made from ${typeName(amount.type)} in this way.`);
  const interval = applied(bound, bound.args);
  const value = knownValue(analysis, interval);
  if (value instanceof Failure) throw value.toError();
  return interval;
};

export const parameterProcessor: Processor<ParameterNode> = ({ key }, _children, { analysis }) => {
  const { type, value } = analysis.environment.parameter(key);
  return constant(type, value, type.id === 'VARCHAR' && !analysis.dialect.coercions);
};
