import { SkepError } from '../common/errors.js';
import type { Expression } from '../parser/ast.js';

export type NodeOfKind<Kind> = Extract<Expression, { kind: Kind }>;

/** Makes a node's result from its children's. `stack` is the path from the root, and ends with the node. */
export type NodeProcessor<Node, Result, Context> = (
  node: Node,
  children: readonly Result[],
  context: Context,
  stack: readonly Expression[],
) => Result;

/** A processor for each kind of node. The compiler sees to it that none is missing. */
export type Rules<Result, Context> = {
  readonly [Kind in Expression['kind']]: NodeProcessor<NodeOfKind<Kind>, Result, Context>;
};

/** Picks the processor for a node by its kind, as Hive's CostLessRuleDispatcher does. */
export class RuleDispatcher<Result, Context> {
  constructor(private readonly rules: Rules<Result, Context>) {}

  dispatch(stack: readonly Expression[], children: readonly Result[], context: Context): Result {
    const node = stack[stack.length - 1];
    const processor = this.rules[node.kind] as NodeProcessor<Expression, Result, Context>;
    return processor(node, children, context, stack);
  }
}

/** Visits a tree children first. The stack is explicit, so a deep tree cannot overflow JavaScript's. */
export class GraphWalker<Result, Context> {
  /** `check` sees each node's result, and may throw. */
  constructor(
    private readonly dispatcher: RuleDispatcher<Result, Context>,
    private readonly check: (result: Result) => void,
  ) {}

  walk(root: Expression, context: Context): Result {
    const stack = [root];
    const results: Result[][] = [[]];
    for (;;) {
      const node = stack[stack.length - 1];
      const children = results[results.length - 1];
      if (children.length < node.children.length) {
        stack.push(node.children[children.length]);
        results.push([]);
        continue;
      }
      const result = at(node, () => {
        const made = this.dispatcher.dispatch(stack, children, context);
        this.check(made);
        return made;
      });
      stack.pop();
      results.pop();
      if (stack.length === 0) return result;
      results[results.length - 1].push(result);
    }
  }
}

/** Runs an action, and gives any error of it that has no place yet the place of the node. */
export function at<Result>(node: { start: number; end: number }, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (error instanceof SkepError) error.span ??= { start: node.start, end: node.end };
    throw error;
  }
}
