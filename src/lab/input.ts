import { isPause, type Work } from '../core/common/work.js';
import type { Allocator } from '../core/memory/allocator.js';
import type { Column } from '../core/plan/expr.js';
import type { FilterDesc } from '../core/plan/plan.js';
import { forEachNode, outputOf } from '../core/plan/traverse.js';
import { executePlan } from '../core/session/stages.js';
import type { StatementContext } from '../core/session/statement-context.js';
import { type Batch, batchOf, withRows } from '../core/vector/batch.js';
import { compact } from '../core/vector/builder.js';
import { gather } from '../core/vector/gather.js';
import { allRows } from '../core/vector/selection.js';

/** The rows that reach a filter, held so that it can run on them again and again. */
export interface Input {
  readonly layout: readonly Column[];
  readonly batches: readonly Batch[];
  readonly isComplete: boolean;
  readonly sources: readonly string[];
}

export function countLiveRows(batches: readonly Batch[]): number {
  return batches.reduce((sum, batch) => sum + batch.rows.length, 0);
}

/** A batch is only lent. Its copy keeps any dictionary, since that decides what a term costs. */
function copyOf(batch: Batch, memory: Allocator): Batch {
  const size = batch.rows.length;
  const columns = batch.columns.map((column) =>
    column.kind === 'dictionary' || column.kind === 'constant'
      ? gather(column, batch.rows, allRows(size))
      : compact({ ...batch, columns: [column] }, memory).columns[0],
  );
  return batchOf(columns, size);
}

/** Reads the filter's input until it ends, has given `maxRows`, or the clock passes `deadline`. */
export function* readInput(
  context: StatementContext,
  filter: FilterDesc,
  maxRows: number,
  deadline: number,
): Work<Input> {
  const { input: plan, predicate } = filter;
  const layout = outputOf(plan).filter(({ id }) => predicate.columns.includes(id));
  const isStored = plan.kind === 'scan' && context.bindings.providerOf(plan.table).isResident;
  const sources = new Set<string>();
  forEachNode(plan, (node) => node.kind === 'scan' && sources.add(node.table.name));
  const batches: Batch[] = [];
  const input = { layout, batches, sources: [...sources], isComplete: false };
  let room = maxRows;
  for (const step of executePlan(context, { plan, columns: layout })) {
    if (isPause(step)) {
      yield step;
    } else {
      const batch = step.rows.length > room ? withRows(step, step.rows.subarray(0, room)) : step;
      if (room > 0) batches.push(isStored ? batch : copyOf(batch, context.memory));
      room -= step.rows.length;
      yield;
    }
    if (room < 0 || performance.now() > deadline) return input;
  }
  return { ...input, isComplete: true };
}

/** About `wanted` rows from all over the input: whole batches, or for very few rows, the start of several. */
export function thinned(batches: readonly Batch[], wanted: number): readonly Batch[] {
  const share = wanted / countLiveRows(batches);
  if (share >= 1) return batches;
  const count = Math.min(batches.length, Math.max(4, Math.round(batches.length * share)));
  const chosen = Array.from({ length: count }, (_, index) => batches[Math.floor((index * batches.length) / count)]);
  if (batches.length * share >= count - 0.5) return chosen;
  return chosen.map((batch) => withRows(batch, batch.rows.subarray(0, Math.ceil(wanted / count))));
}
