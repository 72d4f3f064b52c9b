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

interface Rule<Result, Context> {
  readonly ancestors: readonly Expression['kind'][];
  readonly processor: NodeProcessor<never, Result, Context>;
}

/**
 * Picks the processor for a node. A rule is a pattern over the kinds on the path that ends at the node, and its cost is
 * the length of that pattern. The cheapest match wins, and of equals the one added last.
 */
export class RuleDispatcher<Result, Context> {
  private readonly rules = new Map<Expression['kind'], Rule<Result, Context>[]>();

  constructor(private readonly defaultProcessor: NodeProcessor<Expression, Result, Context>) {}

  add<Kind extends Expression['kind']>(
    pattern: readonly [...Expression['kind'][], Kind],
    processor: NodeProcessor<NodeOfKind<Kind>, Result, Context>,
  ): this {
    const kind = pattern[pattern.length - 1];
    const rules = [{ ancestors: pattern.slice(0, -1), processor }, ...(this.rules.get(kind) ?? [])];
    this.rules.set(
      kind,
      rules.sort((left, right) => left.ancestors.length - right.ancestors.length),
    );
    return this;
  }

  dispatch(stack: readonly Expression[], children: readonly Result[], context: Context): Result {
    const node = stack[stack.length - 1];
    const matches = ({ ancestors }: Rule<Result, Context>): boolean =>
      ancestors.every((kind, index) => stack[stack.length - 1 - ancestors.length + index]?.kind === kind);
    const processor = this.rules.get(node.kind)?.find(matches)?.processor ?? this.defaultProcessor;
    return processor(node as never, children, context, stack);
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
