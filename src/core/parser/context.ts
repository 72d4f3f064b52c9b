import { ParserRuleContext, type ParseTree } from 'antlr4ng';

type Unsealed = { -readonly [Field in keyof ParserRuleContext]: ParserRuleContext[Field] };

const NO_CHILDREN: ParseTree[] = [];

function initialize(this: Unsealed, parent: ParserRuleContext | null, invokingState = -1): void {
  this.start = null;
  this.stop = null;
  this.children = NO_CHILDREN;
  this.invokingState = invokingState;
  this.parent = parent;
}
initialize.prototype = ParserRuleContext.prototype;

/**
 * The base class of the parse tree's nodes: ParserRuleContext with a constructor that only assigns. The original
 * declares class fields, which V8 defines by a slow path once it has seen many subclasses: half of all parsing time.
 */
export const TreeContext = initialize as unknown as typeof ParserRuleContext;
export type TreeContext = ParserRuleContext;

/** Most nodes have one child, and a push onto an empty array would make room for 17. Gives the number of children. */
export function addChild(parent: Unsealed, child: ParseTree): number {
  if (parent.children !== NO_CHILDREN) return parent.children.push(child);
  parent.children = [child];
  return 1;
}
