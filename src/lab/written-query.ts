import type { Span } from '../core/common/errors.js';
import type { Expression, OperatorNode, Query } from '../core/parser/ast.js';
import { callNode, operatorNode } from '../core/parser/ast-builder/nodes.js';
import { SqlParser } from '../core/parser/generated/SqlParser.js';
import { ScriptLexer } from '../core/parser/lexer.js';
import type { Dialect } from '../core/parser/tokens.js';

/** `marker(term, n)` is the term itself. Wrapped in it, a term keeps its identity through the optimizer. */
export const MARKER = 'written term';

const CLAUSE_KEYS = new Set(['where', 'having', 'qualify', 'on']);

interface Clause {
  readonly keyword: string;
  readonly root: Expression;
}

/** `x LIKE ANY (a, b)` is an OR too, but its terms have no text of their own. */
function isConnective(node: Expression): node is OperatorNode & { name: 'and' | 'or' } {
  if (node.kind !== 'operator' || (node.name !== 'and' && node.name !== 'or')) return false;
  return node.children[0].start !== node.children[1].start;
}

function writtenTerms(node: OperatorNode): Expression[] {
  return node.children.flatMap((term) => (isConnective(term) && term.name === node.name ? writtenTerms(term) : [term]));
}

function isWithin(inner: Span, outer: Span): boolean {
  return inner.start >= outer.start && inner.end <= outer.end;
}

/** Joins two pieces of SQL, with a space if they would otherwise run into one word. */
function joined(left: string, right: string): string {
  return /[^\s(]$/.test(left) && /^[\w$]/.test(right) ? `${left} ${right}` : left + right;
}

/** The text without its comments and line breaks. One inside quotes is shown as ↵. */
export function onOneLine(text: string, dialect: Dialect): string {
  const lexer = new ScriptLexer(text);
  let line = '';
  for (let end = 0, token = lexer.read(dialect); token.type !== SqlParser.EOF; token = lexer.read(dialect)) {
    line += (token.start > end ? ' ' : '') + text.slice(token.start, token.end);
    end = token.end;
  }
  return line.replace(/\r\n?|\n/g, '↵');
}

/** A query as the user wrote it: which text each term has, and how the text reads once terms are moved. */
export class WrittenQuery {
  /** The query with a marker around each term of its filters. */
  readonly marked: Query;
  /** By the number in their markers. */
  readonly terms: Expression[] = [];
  private readonly clauses: Clause[] = [];
  private readonly parents = new Map<Expression, OperatorNode>();
  private readonly moved = new Map<OperatorNode, readonly Expression[]>();
  /** A `?` is numbered by its place, so it must become `$n` before it can move. */
  private readonly placeholders: Expression[] = [];

  constructor(
    private readonly sql: string,
    query: Query,
  ) {
    this.marked = this.copy(query, false) as Query;
  }

  parentOf(term: Expression): OperatorNode | undefined {
    return this.parents.get(term);
  }

  /** Puts these terms in this order, in the places that they take up now. Other terms stay where they are. */
  reorder(terms: readonly Expression[]): void {
    for (const parent of new Set(terms.flatMap((term) => this.parents.get(term) ?? []))) {
      const waiting = [...new Set(terms)].filter((term) => this.parents.get(term) === parent);
      const movable = new Set(waiting);
      const before = this.moved.get(parent) ?? writtenTerms(parent);
      const after = before.map((term) => (movable.has(term) ? (waiting.shift() as Expression) : term));
      if (after.some((term, index) => term !== before[index])) this.moved.set(parent, after);
    }
  }

  /** The text of a stretch of the query, with the terms in it in their present order. */
  textOf(span: Span): string {
    const edits = [...this.moved.keys(), ...this.placeholders]
      .filter((node) => isWithin(node, span))
      .sort((left, right) => left.start - right.start || right.end - left.end);
    let text = '';
    let offset = span.start;
    for (const node of edits) {
      if (node.start < offset) continue;
      text = joined(joined(text, this.sql.slice(offset, node.start)), this.replacementOf(node));
      offset = node.end;
    }
    return joined(text, this.sql.slice(offset, span.end));
  }

  changedClauses(): string[] {
    const moved = [...this.moved.keys()];
    return this.clauses
      .filter(({ root }) => moved.some((node) => isWithin(node, root)))
      .map(({ keyword, root }) => `${keyword} ${this.textOf(root)}`);
  }

  private replacementOf(node: Expression): string {
    if (node.kind === 'parameter') return `$${node.key}`;
    const terms = this.moved.get(node as OperatorNode) ?? [];
    const texts = terms.map((term) => (isConnective(term) ? `(${this.textOf(term)})` : this.textOf(term)));
    return texts.join(` ${(node as OperatorNode).name.toUpperCase()} `);
  }

  /** Any part of the syntax tree, with the terms of the filters in it marked. */
  private copy(part: unknown, inFilter: boolean): unknown {
    if (typeof part !== 'object' || part === null || part instanceof Uint8Array) return part;
    if (Array.isArray(part)) return part.map((item) => this.copy(item, inFilter));
    const node = part as Expression;
    if (node.kind === 'parameter' && this.sql[node.start] === '?') this.placeholders.push(node);
    if (inFilter && isConnective(node)) return this.mark(node);
    const entries = Object.entries(part).map(([key, value]) => {
      if (!value || !CLAUSE_KEYS.has(key)) return [key, this.copy(value, inFilter && key !== 'query')];
      this.clauses.push({ keyword: key.toUpperCase(), root: value });
      return [key, this.mark(value)];
    });
    return Object.fromEntries(entries);
  }

  private mark(node: Expression): Expression {
    if (isConnective(node)) {
      const terms = writtenTerms(node);
      for (const term of terms) this.parents.set(term, node);
      return { ...node, children: terms.map((term) => this.mark(term)) };
    }
    // The analyzer knows `ON TRUE` by its syntax.
    if (node.kind === 'boolean') return node;
    const { start, end } = node;
    const number: Expression = { kind: 'number', start, end, text: String(this.terms.push(node) - 1), children: [] };
    // An AND of one operand converts it to a condition, as its own clause would have.
    return callNode(node, MARKER, [operatorNode(node, 'and', [this.copy(node, true) as Expression]), number]);
  }
}
