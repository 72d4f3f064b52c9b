import type { TerminalNode } from 'antlr4ng';
import { LIMITS } from '../../common/limits.js';
import type { TypeName } from '../ast.js';
import type { BaseTypeContext, TypeNameContext, ZoneContext } from '../generated/SqlParser.js';
import { nestingError } from '../tokens.js';
import { firstToken, identifier, lastToken, misplaced, NONE, spanOf, tokenOf } from './tree.js';

export function buildType(context: TypeNameContext): TypeName {
  return buildNestedType(context, 0);
}

function buildNestedType(context: TypeNameContext, outerDepth: number): TypeName {
  const dimensions = context.dimension();
  const depth = outerDepth + dimensions.length + 1;
  if (depth > LIMITS.nesting) throw nestingError(spanOf(context));
  let type = buildBaseType(context.baseType(), depth);
  for (const dimension of dimensions) {
    type = { start: type.start, end: lastToken(dimension).end, name: 'ARRAY', sizes: NONE, members: [{ type }] };
  }
  return type;
}

function buildBaseType(context: BaseTypeContext, depth: number): TypeName {
  const span = spanOf(context);
  const fields = context.field();
  if (fields.length > 0) {
    const members = fields.map((field) => ({
      name: identifier(field.word()).name,
      type: buildNestedType(field.typeName(), depth),
    }));
    return { name: 'STRUCT', sizes: NONE, members, ...span };
  }
  const secondWord = context.PRECISION() ?? context.VARYING();
  const words = firstToken(context).text + (secondWord ? ` ${secondWord.getText()}` : '');
  const members = context.typeName().map((member) => ({ type: buildNestedType(member, depth) }));
  return { name: zonedName(words, context.zone()), sizes: context.NUMBER().map(buildSize), members, ...span };
}

/** A type's words in upper case, with its `WITH TIME ZONE` or the like. */
export function zonedName(words: string, zone: ZoneContext | null): string {
  return [words, ...(zone?.children ?? NONE).map((word) => word.getText())].join(' ').toUpperCase();
}

function buildSize(leaf: TerminalNode): number {
  const token = tokenOf(leaf);
  if (!/^\d+$/.test(token.text)) throw misplaced(token, "a type's size must be a whole number");
  return Number(token.text);
}
