import { errorAt } from '../../common/errors.js';
import type { Expression, NumberNode } from '../ast.js';
import { SqlParser, type TypedLiteralContext } from '../generated/SqlParser.js';
import type { SqlToken } from '../tokens.js';
import { stringNode } from './nodes.js';
import { firstToken, lastToken, misplaced, NONE, spanOf } from './tree.js';
import { zonedName } from './types.js';

/** A literal, or a parameter, of one token. */
export function buildLiteral(token: SqlToken): Expression {
  const { start, end, text } = token;
  switch (token.type) {
    case SqlParser.NUMBER:
      return buildNumber(token);
    case SqlParser.STRING:
      return stringNode(token, text);
    case SqlParser.BINARY:
      return { kind: 'binary', start, end, bytes: hexBytes(token, text), children: NONE };
    case SqlParser.PARAMETER:
      return { kind: 'parameter', start, end, key: parameterKey(token), children: NONE };
    case SqlParser.NULL:
      return { kind: 'null', start, end, children: NONE };
    default:
      return { kind: 'boolean', start, end, value: token.type === SqlParser.TRUE, children: NONE };
  }
}

function buildNumber({ start, end, text }: SqlToken): NumberNode {
  if (!/[_YSLD]/i.test(text)) return { kind: 'number', start, end, text, children: NONE };
  const [digits, suffix] = text.replaceAll('_', '').split(/(BD|[YSLD])/i);
  return {
    kind: 'number',
    start,
    end,
    text: digits,
    suffix: suffix?.toUpperCase() as NumberNode['suffix'],
    children: NONE,
  };
}

function parameterKey(token: SqlToken): string | number {
  const key = token.text.slice(1);
  if (!/^\d+$/.test(key)) return key;
  if (Number(key) === 0) throw misplaced(token, 'parameters are numbered from 1');
  return Number(key);
}

function hexBytes(token: SqlToken, digits: string): Uint8Array {
  if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits))
    throw misplaced(token, 'expected pairs of hexadecimal digits');
  return new Uint8Array(digits.length / 2).map((_, index) =>
    Number.parseInt(digits.slice(2 * index, 2 * index + 2), 16),
  );
}

/** `DATE '2024-02-29'`, `DECIMAL '1.5'`, and Hive's `_UTF-8 0xE4B8AD`. */
export function buildTypedLiteral(context: TypedLiteralContext): Expression {
  const span = spanOf(context);
  const prefix = firstToken(context);
  const value = lastToken(context);
  const name = zonedName(prefix.text, context.zone());
  if (name.startsWith('_')) return stringNode(span, decodeCharset(prefix, value));
  if (value.type === SqlParser.HEX_NUMBER) throw misplaced(value, 'this is not a valid number');
  if (name === 'DATE' || name === 'TIME' || name === 'TIMESTAMP') {
    return { kind: 'dateTime', type: name, text: value.text, children: NONE, ...span };
  }
  const type = { start: prefix.start, end: prefix.end, name, sizes: NONE, members: NONE };
  return { kind: 'cast', type, isTry: false, children: [buildLiteral(value)], ...span };
}

function decodeCharset(prefix: SqlToken, value: SqlToken): string {
  const charset = prefix.text.slice(1).toUpperCase();
  const isHex = value.type === SqlParser.HEX_NUMBER;
  const bytes = isHex ? hexBytes(value, value.text.slice(2)) : new TextEncoder().encode(value.text);
  // TextDecoder takes Latin-1 to mean Windows-1252, and UTF-16 to be little-endian; Java, and so Hive, does neither.
  if (charset === 'ISO-8859-1') return Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  const isBigEndian = charset === 'UTF-16' && !(bytes[0] === 0xff && bytes[1] === 0xfe);
  try {
    return new TextDecoder(isBigEndian ? 'UTF-16BE' : charset, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError) throw errorAt(prefix, 'NAME', `Unknown character set "${charset}".`);
    throw errorAt(value, 'CONVERSION', `These bytes are not valid ${charset}.`);
  }
}
