import type { Column } from '../../plan/expr.js';
import { type Plan, passOn, select } from '../../plan/plan.js';
import { expressionsOf, idsOf, mapInputs, outputOf } from '../../plan/traverse.js';
import { pruneFields } from '../field-pruning.js';
import { defineRule, type Rule } from '../rule.js';

type Needed = ReadonlySet<number>;

/** The node with only the items that `keep` accepts in one of its lists; the same node if that is all of them. */
function keeping<Node extends Record<Key, readonly unknown[]>, Key extends string>(
  node: Node,
  key: Key,
  keep: (item: Node[Key][number], index: number) => boolean,
): Node {
  const items = node[key].filter(keep);
  return items.length === node[key].length ? node : { ...node, [key]: items };
}

class Pruner {
  /** What the scans of each CTE need of its definition. */
  private readonly neededOfTable = new Map<number, Set<number>>();

  constructor(private readonly isFinal: boolean) {}

  prune(original: Plan, needed: Needed): Plan {
    const plan = this.trim(original, needed);
    switch (plan.kind) {
      case 'cteScan':
        for (const { expr } of plan.assignments) this.neededOfTable.get(plan.cte)?.add(expr.id);
        return plan;
      case 'with': {
        const neededOfTable = new Set<number>();
        this.neededOfTable.set(plan.cte, neededOfTable);
        const body = this.prune(plan.body, needed);
        return mapInputs(plan, (input) => (input === plan.body ? body : this.exactly(input, neededOfTable)));
      }
      case 'setOperation':
      case 'recursion': {
        const branches = plan.kind === 'recursion' ? [plan.anchor, plan.step] : plan.branches;
        let next = 0;
        return mapInputs(plan, (input) => this.prune(input, idsOf(branches[next++].columns)));
      }
      default: {
        if (plan.kind === 'window' && plan.calls.length === 0) return this.prune(plan.input, needed);
        const read = new Set(plan.kind === 'select' || plan.kind === 'groupBy' ? [] : needed);
        for (const expr of expressionsOf(plan)) for (const id of expr.columns) read.add(id);
        const holdsRows =
          plan.kind === 'window' || plan.kind === 'unnest' || (plan.kind === 'sortLimit' && plan.keys.length > 0);
        return mapInputs(plan, (input) => (holdsRows ? this.exactly(input, read) : this.prune(input, read)));
      }
    }
  }

  /** For an operator that copies whole rows, and so must not be given a column that only a filter needed. */
  private exactly(original: Plan, needed: Needed): Plan {
    const plan = this.prune(original, needed);
    const columns = outputOf(plan).filter(({ id }) => needed.has(id));
    return this.isFinal && columns.length < outputOf(plan).length ? select(plan, columns.map(passOn)) : plan;
  }

  /** The operator without the outputs that nothing needs. */
  private trim(plan: Plan, needed: Needed): Plan {
    const isNeeded = ({ column }: { column: Column }): boolean => needed.has(column.id);
    const columns = plan.kind === 'scan' || plan.kind === 'values' || plan.kind === 'setOperation' ? plan.columns : [];
    const isNeededAt = (_item: unknown, index: number): boolean => needed.has(columns[index].id);
    switch (plan.kind) {
      case 'scan': {
        const positions = plan.positions.filter(isNeededAt);
        if (positions.length === columns.length) return plan;
        return { kind: 'scan', table: plan.table, columns: columns.filter(isNeededAt), positions };
      }
      case 'select':
        return keeping(plan, 'assignments', isNeeded);
      case 'cteScan':
        return keeping(plan, 'assignments', isNeeded);
      case 'groupBy':
        return keeping(plan, 'calls', isNeeded);
      case 'window':
        return keeping(plan, 'calls', isNeeded);
      case 'values':
        if (columns.every(isNeededAt)) return plan;
        return { ...keeping(plan, 'columns', isNeededAt), rows: plan.rows.map((row) => row.filter(isNeededAt)) };
      case 'setOperation':
        if (plan.operator !== 'union' || !plan.all || columns.every(isNeededAt)) return plan;
        return {
          ...keeping(plan, 'columns', isNeededAt),
          branches: plan.branches.map((branch) => keeping(branch, 'columns', isNeededAt)),
        };
      case 'join': {
        if (!this.isFinal) return plan;
        const kept = outputOf(plan).filter(({ id }) => needed.has(id) || id === plan.mark?.column.id);
        return kept.length < outputOf(plan).length ? { ...plan, kept } : plan;
      }
      default:
        return plan;
    }
  }
}

/**
 * A column that nothing reads need not be made, except where it tells rows apart: in the keys of a GROUP BY, and in any
 * set operation but UNION ALL. The final run also fixes what each join and sort copies, which other rules would undo.
 */
export function columnPruning(isFinal: boolean): Rule {
  return defineRule({
    name: 'ColumnPruning',
    description: 'Drops the columns that nothing reads, down to the scans.',
    pattern: ['root'],
    onMatch: ([root], { output }) => {
      const pruned = new Pruner(isFinal).prune(root, idsOf(output));
      return isFinal ? pruneFields(pruned, output) : pruned;
    },
  });
}
