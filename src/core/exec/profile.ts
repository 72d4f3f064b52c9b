import { cached } from '../common/collections.js';
import { isPause } from '../common/work.js';
import type { Allocator } from '../memory/allocator.js';
import type { Step } from '../physical/pipeline.js';
import type { Batch } from '../vector/batch.js';
import type { Term, TermOrder } from './evaluators/term-order.js';
import type { Operator } from './operator.js';

export interface TermReport extends Pick<Term, 'label'> {
  rowsIn: number;
  rowsOut: number;
  milliseconds: number;
}

export interface ConnectiveProfile extends Pick<TermOrder, 'name' | 'order'> {
  readonly terms: readonly TermReport[];
}

/** What one logical operator did, on all threads. */
export interface NodeProfile {
  /** Absent if it needed no step of its own. */
  rows: number | undefined;
  /** Its own time, without that of its inputs. */
  milliseconds: number;
  peakBytes: number;
  bytesRead: number;
  bytesSkipped: number;
  /** The ANDs and ORs in its expressions, by their terms. */
  readonly connectives: Map<string, ConnectiveProfile>;
}

/** Measures a run for EXPLAIN ANALYZE. Each thread has one, and the calling thread's takes in the others' reports. */
export class Profile {
  /** The time that passed during jobs that threads shared, and the time that they all spent working in those. */
  sharedWallTime = 0;
  sharedWorkTime = 0;
  threadCount = 1;
  private readonly nodes = new Map<number, NodeProfile>();
  private readonly watched: { node: number; memory: Allocator; connectives: TermOrder[] }[] = [];

  of(node: number): NodeProfile {
    const blank = {
      rows: undefined,
      milliseconds: 0,
      peakBytes: 0,
      bytesRead: 0,
      bytesSkipped: 0,
      connectives: new Map(),
    };
    return cached(this.nodes, node, () => blank);
  }

  /** Notes a step's memory, and gives the list for its ANDs and ORs. */
  watch({ node }: Step, memory: Allocator): TermOrder[] {
    const connectives: TermOrder[] = [];
    this.watched.push({ node, memory, connectives });
    return connectives;
  }

  time<Result>({ node }: Step, action: () => Result): Result {
    const started = performance.now();
    try {
      return action();
    } finally {
      this.of(node).milliseconds += performance.now() - started;
    }
  }

  /** Times work, or a stream whose rows it then counts too. */
  *timeSteps<Item, Result>(step: Step, items: Generator<Item, Result>): Generator<Item, Result> {
    try {
      for (;;) {
        const next = this.time(step, () => items.next());
        if (next.done) return next.value;
        if (!isPause(next.value)) this.countRows(step, (next.value as Batch).rows.length);
        yield next.value;
      }
    } finally {
      items.return(undefined as Result);
    }
  }

  countRows({ node, isInner }: Step, rows: number): void {
    if (!isInner) this.of(node).rows = (this.of(node).rows ?? 0) + rows;
  }

  timeOperator(step: Step, operator: Operator): Operator {
    this.countRows(step, 0);
    return {
      process: (batch) => {
        const output = this.time(step, () => operator.process(batch));
        if (!('rows' in output)) return this.timeSteps(step, output);
        this.countRows(step, output.rows.length);
        return output;
      },
      get done() {
        return operator.done;
      },
    };
  }

  /** All that has been measured, as plain data. */
  report(): ReadonlyMap<number, NodeProfile> {
    const peaks = new Map<number, number>();
    for (const { node, memory, connectives } of this.watched.splice(0)) {
      peaks.set(node, Math.max(peaks.get(node) ?? 0, memory.peak));
      for (const connective of connectives) this.addTerms(node, connective);
    }
    for (const [node, peak] of peaks) this.of(node).peakBytes = Math.max(this.of(node).peakBytes, peak);
    return this.nodes;
  }

  absorb(report: ReadonlyMap<number, NodeProfile>): void {
    for (const [node, other] of report) {
      const own = this.of(node);
      if (other.rows !== undefined) this.countRows({ node }, other.rows);
      own.milliseconds += other.milliseconds;
      own.peakBytes = Math.max(own.peakBytes, other.peakBytes);
      own.bytesRead += other.bytesRead;
      own.bytesSkipped += other.bytesSkipped;
      for (const connective of other.connectives.values()) this.addTerms(node, connective);
    }
  }

  /** The order shown is that of the thread whose terms saw the most rows. */
  private addTerms(node: number, { name, order, terms }: ConnectiveProfile): void {
    const { connectives } = this.of(node);
    const key = `${name} ${terms.map(({ label }) => (typeof label === 'string' ? label : label.key))}`;
    const known = connectives.get(key);
    const rowsOf = (some: readonly TermReport[]): number => some.reduce((rows, term) => rows + term.rowsIn, 0);
    connectives.set(key, {
      name,
      order: known && rowsOf(known.terms) > rowsOf(terms) ? known.order : order,
      terms: terms.map(({ label, rowsIn, rowsOut, milliseconds }, index) => ({
        label,
        rowsIn: rowsIn + (known?.terms[index].rowsIn ?? 0),
        rowsOut: rowsOut + (known?.terms[index].rowsOut ?? 0),
        milliseconds: milliseconds + (known?.terms[index].milliseconds ?? 0),
      })),
    });
  }
}
