import type { ConnectiveProfile, NodeProfile, Profile } from '../exec/profile.js';
import { formatBytes } from '../memory/allocator.js';
import type { PhysicalPlan } from '../physical/pipeline.js';
import type { Plan } from '../plan/plan.js';
import type { ColumnNamer } from '../plan/print-expr.js';
import { printExpr } from '../plan/print-expr.js';
import type { Annotator } from '../plan/print-plan.js';
import { inputsOf } from '../plan/traverse.js';

export function formatCount(rows: number): string {
  return rows < 1e15 ? Math.round(rows).toLocaleString('en-US') : rows.toExponential(1);
}

function time(milliseconds: number): string {
  return `${milliseconds.toFixed(milliseconds < 10 ? 2 : 1)} ms`;
}

/** A line for each term, in the order that they had at the end. */
function describeTerms({ name, terms, order }: ConnectiveProfile, nameOf: ColumnNamer): string[] {
  const lines = order.map((index, place) => {
    const { label, rowsIn, rowsOut, milliseconds } = terms[index];
    const text = typeof label === 'string' ? label : printExpr(label, nameOf);
    return `  ${place + 1}. ${text}  (rows in ${formatCount(rowsIn)}, rows out ${formatCount(rowsOut)}, ${time(milliseconds)})`;
  });
  return [
    `${name.toUpperCase()}, final order${name === 'or' ? ' (rows out are those not yet accepted)' : ''}:`,
    ...lines,
  ];
}

/** What each logical operator did. */
export function actuals({ nodes }: PhysicalPlan, profile: Profile): Annotator {
  profile.report();
  const profileOf = (plan: Plan): NodeProfile => profile.of(nodes.indexOf(plan));
  // An operator with no step of its own gives the rows of its inputs.
  const rowsOf = (plan: Plan): number =>
    profileOf(plan).rows ??
    (plan.kind === 'with' ? [plan.body] : inputsOf(plan)).reduce((rows, input) => rows + rowsOf(input), 0);
  return (plan, nameOf) => {
    const { milliseconds, peakBytes, bytesRead, bytesSkipped, connectives } = profileOf(plan);
    const figures = [`actual ${formatCount(rowsOf(plan))} rows`, time(milliseconds)];
    if (peakBytes > 0) figures.push(`peak ${formatBytes(peakBytes)}`);
    if (bytesRead + bytesSkipped > 0)
      figures.push(`${formatBytes(bytesRead)} read`, `${formatBytes(bytesSkipped)} skipped`);
    return {
      note: figures.join(', '),
      details: [...connectives.values()].toReversed().flatMap((each) => describeTerms(each, nameOf)),
    };
  };
}

/** The last line. Work counts as serial if it was in no job that threads shared. */
export function totalLine(
  { sharedWallTime, sharedWorkTime, threadCount }: Profile,
  milliseconds: number,
  peakBytes: number,
): string {
  const total = `Total: ${time(milliseconds)}, peak memory ${formatBytes(peakBytes)}`;
  if (sharedWallTime === 0) return total;
  const serial = milliseconds - sharedWallTime;
  const share = Math.round((100 * serial) / (serial + sharedWorkTime));
  return `${total}, on ${threadCount} ${threadCount === 1 ? 'thread' : 'threads'}, ${share}% of the work serial`;
}
