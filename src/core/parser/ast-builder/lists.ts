import { TerminalNode } from 'antlr4ng';
import type { Expression, Query } from '../ast.js';
import {
  type ArrayLiteralContext,
  type ExpressionContext,
  type ExpressionListContext,
  type ParenthesizedContext,
  SqlParser,
} from '../generated/SqlParser.js';
import { buildLiteral } from './literals.js';
import { callNode } from './nodes.js';
import { type Builder, firstToken, misplaced, NONE, present, spanOf, tokenOf } from './tree.js';

export function buildList(builder: Builder, context: ExpressionListContext | null): readonly Expression[] {
  if (!context) return NONE;
  const items: Expression[] = [];
  for (const child of context.children) {
    if (!(child instanceof TerminalNode)) items.push(builder.expression(child as ExpressionContext));
    else if (child.symbol.type !== SqlParser.COMMA) items.push(buildLiteral(tokenOf(child)));
  }
  return items;
}

export function buildArray(builder: Builder, context: ArrayLiteralContext): Expression {
  return callNode(spanOf(context), 'array', buildList(builder, context.expressionList()));
}

/** What a pair of parentheses holds: a query, however many more pairs surround it, or else a list. */
export function buildContents(builder: Builder, context: ParenthesizedContext): Query | readonly Expression[] {
  const subquery = context.subquery();
  if (subquery) return builder.query(subquery);
  const items = buildList(builder, context.expressionList());
  const tail = present(context.queryTail());
  const [first] = items;
  if (items.length === 1 && first.kind === 'subquery' && first.mode === 'scalar') {
    return builder.continuedQuery(first.query, tail);
  }
  if (tail.children.length > 0) throw misplaced(firstToken(tail), 'this can only follow a query');
  return items;
}

export function isQuery(contents: Query | readonly Expression[]): contents is Query {
  return !Array.isArray(contents);
}
