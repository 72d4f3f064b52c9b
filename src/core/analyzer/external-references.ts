import { isOpenable, type Openable } from '../catalog/external-tables.js';
import type { Macro, SearchPath, View } from '../catalog/snapshot.js';
import { isView, type Snapshot } from '../catalog/snapshot.js';
import { addNew } from '../common/collections.js';
import { fullName } from '../common/qualified-name.js';
import type { ASTNode, CommonTables, TableFunction } from '../parser/ast.js';
import { nodesBelow } from '../parser/traverse.js';
import { macroOf, overloadsOf } from './macros.js';
import { definitionOf } from './tables.js';

/** A place where a statement may name a table that the catalog does not have. */
export type ExternalReference =
  | { readonly kind: 'name'; readonly name: string; readonly isPath: boolean }
  | { readonly kind: 'stored'; readonly table: Openable }
  /** A call in a view or a macro is read in the dialect of that. */
  | { readonly kind: 'call'; readonly node: TableFunction; readonly view: View | Macro | undefined };

/** A node, with the lower-case names of the CTEs that it can see. */
interface Visit {
  readonly node: ASTNode;
  readonly ctes: readonly string[];
  readonly view: View | Macro | undefined;
}

/** A CTE sees those before it, and if it is recursive its step sees the CTE itself. */
function partsOf(
  owner: Extract<ASTNode, CommonTables>,
  outer: readonly string[],
  self?: string,
): Omit<Visit, 'view'>[] {
  const parts: Omit<Visit, 'view'>[] = [];
  let ctes = outer;
  for (const table of owner.with) {
    const name = table.name.name.toLowerCase();
    parts.push(...(owner.recursive ? partsOf(table.query, ctes, name) : [{ node: table.query, ctes }]));
    ctes = [...ctes, name];
  }
  for (const child of nodesBelow({ ...owner, with: [] })) {
    const isRecursion = self !== undefined && child.kind === 'setOperation' && child.operator === 'union';
    const inputs = isRecursion ? child.inputs : [child];
    for (const node of inputs)
      parts.push({ node, ctes: isRecursion && node === inputs.at(-1) ? [...ctes, self] : ctes });
  }
  return parts;
}

/** The table functions, and the names that are neither CTEs nor in the catalog, also through views and macros. */
export function externalReferences(root: ASTNode, tables: Snapshot, path: SearchPath): ExternalReference[] {
  const references: ExternalReference[] = [];
  const seenViews = new Set<View | Macro>();
  const pending: Visit[] = [{ node: root, ctes: [], view: undefined }];
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    const { node, ctes, view } = visit;
    const isCall = node.kind === 'call' || node.kind === 'tableFunction';
    const macro = isCall ? macroOf(tables, view?.searchPath ?? path, node) : undefined;
    if (macro && addNew(seenViews, macro)) {
      for (const { body } of overloadsOf(macro)) pending.push({ node: body, ctes: [], view: macro });
    }
    if (node.kind === 'tableFunction' && !macro) references.push({ kind: 'call', node, view });
    if ('with' in node) {
      for (const part of partsOf(node, ctes).reverse()) pending.push({ ...part, view });
    } else if (node.kind !== 'table') {
      const below = nodesBelow(node);
      for (let index = below.length - 1; index >= 0; index--) pending.push({ node: below[index], ctes, view });
    } else if (!ctes.includes(fullName(node).toLowerCase())) {
      const entry = tables.relation(node, view?.searchPath ?? path);
      if (!entry) references.push({ kind: 'name', name: fullName(node), isPath: node.isPath });
      else if (isOpenable(entry)) references.push({ kind: 'stored', table: entry });
      else if (isView(entry) && addNew(seenViews, entry))
        pending.push({ node: definitionOf(entry), ctes: [], view: entry });
    }
  }
  return references;
}
