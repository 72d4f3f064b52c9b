import { cached } from '../common/collections.js';
import { type Column, type ExprNodeDesc, operandsOf } from '../plan/expr.js';
import type { FieldPath, Plan, TableScanDesc } from '../plan/plan.js';
import { expressionsOf, forEachNode, mapInputs } from '../plan/traverse.js';

/** A part of a column that is read. With `through`, a projection gives it that id, and only that column's uses count. */
interface Use {
  readonly path: FieldPath;
  readonly through?: number;
}

/** The column and the fields below it that an expression stands for, if it is no more than that. */
function fieldChain(expr: ExprNodeDesc): { id: number; path: FieldPath } | undefined {
  if (expr.kind === 'column') return { id: expr.id, path: [] };
  const chain = expr.kind === 'field' ? fieldChain(expr.struct) : undefined;
  return chain && expr.kind === 'field' ? { id: chain.id, path: [...chain.path, expr.index] } : undefined;
}

/** The columns that an operator reads by other means than its expressions. */
function columnsTakenBy(plan: Plan): readonly Column[] {
  if (plan.kind === 'setOperation') return plan.branches.flatMap((branch) => branch.columns);
  if (plan.kind === 'recursion') return [...plan.anchor.columns, ...plan.step.columns];
  return plan.kind === 'cteScan' ? plan.assignments.map(({ expr }) => expr) : [];
}

function usesIn(root: Plan, output: readonly Column[]): Map<number, Use[]> {
  const uses = new Map<number, Use[]>();
  const note = (expr: ExprNodeDesc, through?: number): void => {
    const chain = fieldChain(expr);
    if (!chain) for (const operand of operandsOf(expr)) note(operand);
    else if (chain.id !== through) cached(uses, chain.id, () => []).push({ path: chain.path, through });
  };
  for (const column of output) note(column);
  forEachNode(root, (plan) => {
    if (plan.kind === 'select') for (const { column, expr } of plan.assignments) note(expr, column.id);
    else for (const expr of [...expressionsOf(plan), ...columnsTakenBy(plan)]) note(expr);
  });
  return uses;
}

function isStruct({ type }: Column): boolean {
  return type.id === 'STRUCT';
}

/** Notes on each scan which fields of its struct columns the query reads. */
export function pruneFields(root: Plan, output: readonly Column[]): Plan {
  let uses: Map<number, Use[]> | undefined;
  const known = new Map<number, FieldPath[]>();
  const pathsOf = (id: number): FieldPath[] =>
    cached(known, id, () => {
      uses ??= usesIn(root, output);
      const paths = (uses.get(id) ?? []).flatMap(({ path, through }) =>
        through === undefined ? [path] : pathsOf(through).map((rest) => [...path, ...rest]),
      );
      return [...new Map(paths.map((path) => [path.join(), path])).values()];
    });

  const withFields = (scan: TableScanDesc): Plan => {
    const fields = scan.columns.flatMap((column, index) => {
      const paths = isStruct(column) ? pathsOf(column.id) : [];
      return paths.length > 0 && paths.every((path) => path.length > 0)
        ? [[scan.positions[index], paths] as const]
        : [];
    });
    if (JSON.stringify(fields) === JSON.stringify([...(scan.fields ?? [])])) return scan;
    return { ...scan, fields: new Map(fields) };
  };
  const visit = (plan: Plan): Plan => (plan.kind === 'scan' ? withFields(plan) : mapInputs(plan, visit));
  return visit(root);
}
