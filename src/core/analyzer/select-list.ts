import { flatMap } from '../common/collections.js';
import { errorAt, type Span, UnknownColumnError } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import { didYouMean } from '../common/suggest.js';
import type { Expression, SelectItem, StarNode } from '../parser/ast.js';
import { columnsError } from '../parser/tokens.js';
import type { ExprNodeDesc } from '../plan/expr.js';
import { quoteName } from '../types/sql-type.js';
import { generate } from './generators.js';
import { sameName } from './row-resolver.js';
import type { Scope } from './scope.js';
import { renamed } from './tables.js';
import { at } from './walker.js';

/** One output column. It is analyzed when first needed, as GROUP BY or WHERE may refer to it. */
export interface Item {
  readonly name: string;
  readonly isAliased: boolean;
  readonly span: Span;
  readonly node?: Expression;
  expr?: ExprNodeDesc;
  inProgress?: boolean;
}

export class SelectList {
  readonly items: readonly Item[];

  constructor(
    private readonly scope: Scope,
    nodes: readonly SelectItem[],
  ) {
    this.items = flatMap(nodes, (node) => this.expand(node));
    if (this.items.length === 0) throw errorAt(nodes[0].expression, 'SEMANTIC', 'The select list has no columns left.');
    if (this.items.length > LIMITS.columns) throw columnsError(nodes[0].expression);
    const byAlias = new Map<string, Item[]>();
    for (const item of this.items.filter(({ isAliased }) => isAliased)) {
      const namesakes = byAlias.get(item.name.toLowerCase()) ?? [];
      namesakes.push(item);
      byAlias.set(item.name.toLowerCase(), namesakes);
    }
    scope.findAlias = (name) => {
      const item = byAlias.get(name.toLowerCase())?.findLast((candidate) => !candidate.inProgress);
      return item && this.exprOf(item);
    };
  }

  exprOf(item: Item): ExprNodeDesc {
    if (item.expr) return item.expr;
    item.inProgress = true;
    // An item may refer to a later one, which is then analyzed inside it.
    const expr = this.scope.analysis.sizes.nested(item.span, () => this.scope.analyze(item.node as Expression));
    item.inProgress = false;
    item.expr = item.isAliased ? this.scope.once(expr) : expr;
    return item.expr;
  }

  /** The item that a whole number, as in `ORDER BY 2`, refers to. */
  atPosition(node: Expression, clause: string): Item | undefined {
    if (node.kind === 'string' && clause === 'ORDER BY' && !this.scope.analysis.dialect.coercions) {
      throw errorAt(node, 'SEMANTIC', `ORDER BY a text has no effect. For a column, write ${quoteName(node.value)}.`);
    }
    if (node.kind !== 'number' || node.suffix || !/^\d+$/.test(node.text)) return undefined;
    const item = this.items[Number(node.text) - 1];
    if (item) return item;
    throw errorAt(node, 'SEMANTIC', `${clause} position ${node.text} is not between 1 and ${this.items.length}.`);
  }

  /** A key of ORDER BY or DISTINCT ON, where a position or an output name comes before a column of FROM. */
  outputKey(node: Expression, clause: string): ExprNodeDesc {
    const named =
      node.kind === 'column' && node.path.length === 1
        ? this.items.filter((item) => sameName(item.name, node.path[0]))
        : [];
    const item =
      this.atPosition(node, clause) ??
      named.findLast((candidate) => candidate.isAliased) ??
      (named.every((candidate) => this.exprOf(candidate) === this.exprOf(named[0])) ? named[0] : undefined);
    return item ? this.exprOf(item) : this.scope.analyze(node);
  }

  private expand({ expression: node, aliases }: SelectItem): Item[] {
    if (node.kind === 'star') return this.expandStar(node);
    const { scope } = this;
    if (node.kind === 'call' && node.name !== 'unnest' && scope.analysis.environment.generators.has(node.name)) {
      const columns = at(node, () =>
        generate(
          scope,
          node.name,
          node.children.map((child) => scope.analyze(child)),
          node,
        ),
      );
      const names = renamed(
        columns.map(({ name }) => name),
        aliases,
      );
      return columns.map(({ expr }, index) => ({ name: names[index], isAliased: true, span: node, expr }));
    }
    const [name] = renamed([this.defaultName(node)], aliases);
    return [{ name, isAliased: aliases.length > 0, span: node, node }];
  }

  /** A column keeps its own spelling. Anything else is named after its text. */
  private defaultName(node: Expression): string {
    if (node.kind === 'field') return node.name;
    if (node.kind !== 'column')
      return this.scope.analysis.environment.sql.slice(node.start, node.end).replace(/\s+/g, ' ');
    const name = node.path[node.path.length - 1];
    return at(node, () => this.scope.resolver.find(name, node.path.slice(0, -1).join('.') || undefined)?.name) ?? name;
  }

  private expandStar(node: StarNode): Item[] {
    const { qualifier, exclude, replace } = node;
    const { resolver, mentions } = this.scope;
    const struct =
      qualifier !== undefined && !resolver.hasTable(qualifier) ? resolver.find(qualifier)?.column.type : undefined;
    const items: Item[] =
      qualifier !== undefined && struct?.id === 'STRUCT'
        ? struct.fields.map(({ name }) => ({
            name,
            isAliased: false,
            span: node,
            node: {
              kind: 'column',
              path: [qualifier, name],
              doubleQuoted: false,
              children: [],
              start: node.start,
              end: node.end,
            },
          }))
        : resolver.star(qualifier).map(({ name, column }) => ({ name, isAliased: false, span: node, expr: column }));
    if (items.length === 0) {
      throw errorAt(
        node,
        'NAME',
        qualifier === undefined ? 'SELECT * needs a FROM clause.' : `Unknown table "${qualifier}".`,
      );
    }
    for (const { expr } of items) if (expr?.kind === 'column') mentions.set(expr.id, node);
    for (const identifier of [...exclude, ...replace.map(({ column }) => column)]) {
      if (items.some((item) => sameName(item.name, identifier.name))) continue;
      const hint = didYouMean(
        identifier.name,
        items.map((item) => item.name),
      );
      throw new UnknownColumnError(`Unknown column "${identifier.name}".${hint}`, identifier);
    }
    return items
      .filter((item) => !exclude.some(({ name }) => sameName(name, item.name)))
      .map((item) => {
        const replacement = replace.find(({ column }) => sameName(column.name, item.name))?.expression;
        return replacement ? { name: item.name, isAliased: true, span: replacement, node: replacement } : item;
      });
  }
}
