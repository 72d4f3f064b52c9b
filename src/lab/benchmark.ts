import { SchemaChanged } from '../core/catalog/table-provider.js';
import type { Span } from '../core/common/errors.js';
import { locate, SkepError, toSkepError } from '../core/common/errors.js';
import type { Stream, Work } from '../core/common/work.js';
import type { Query } from '../core/parser/ast.js';
import type { ConnectiveDesc } from '../core/plan/expr.js';
import { type ExprNodeDesc, isConnective, mapOperands, operandsOf, specialForm } from '../core/plan/expr.js';
import type { FilterDesc } from '../core/plan/plan.js';
import type { Database } from '../core/session/database.js';
import { driveAsync } from '../core/session/drivers.js';
import type { Progress, QueryParameters } from '../core/session/options.js';
import { QueryContext } from '../core/session/query-context.js';
import { stateOf } from '../core/session/session.js';
import { StatementContext } from '../core/session/statement-context.js';
import { Experiment } from './experiment.js';
import { isMarker, MARKERS, TermTracker, unmarked } from './filters.js';
import { InPlaceFilter } from './in-place.js';
import { type Input, readInput } from './input.js';
import type { ConnectiveReport, PredicateReport } from './report.js';
import { runSetUp } from './script.js';
import { verdictOf } from './wording.js';
import { WrittenQuery } from './written-query.js';

const MAX_TERMS = 64;
/** The share of a filter's time that reading its input may take. */
const READING_SHARE = 0.5;
/** The rest of the budget allows for a last round that runs long. */
const PLANNED_SHARE = 0.9;

export interface LabOptions {
  /** The time for measuring, in milliseconds. The default is 10,000. A set-up, and reading a long input, can add to it. */
  readonly budget?: number;
  /** The most rows to hold of each filter's input. The default is 1,000,000. */
  readonly sampleRows?: number;
  /** Times the orders on the file or table itself, with the reading and decoding, and not on rows in memory. */
  readonly inPlace?: boolean;
  readonly parameters?: QueryParameters;
  /** Stops the lab, which then fails with the code `ABORTED`. */
  readonly signal?: AbortSignal;
  /** Its `fraction` is the share of the budget that has been used. The lab may finish early. */
  readonly onProgress?: (progress: Progress) => void;
}

/** One attempt to time all of a query's ANDs and ORs. */
class Lab {
  private readonly tracker: TermTracker;
  private readonly reports: ConnectiveReport[] = [];
  private readonly notes = new Set<string>();
  /** Each connective that has been timed, by key, in its best order. */
  private readonly improved = new Map<string, ExprNodeDesc>();
  private readonly seen = new Set<string>();

  private deadline: number;

  constructor(
    private readonly context: StatementContext,
    private readonly subject: { readonly query: Query; readonly script: Span },
    private readonly options: Required<Pick<LabOptions, 'budget' | 'sampleRows' | 'inPlace'>>,
  ) {
    this.tracker = new TermTracker(new WrittenQuery(context.query.sql, subject.query), context.settings.dialect);
    this.deadline = performance.now() + options.budget * PLANNED_SHARE;
  }

  *run(): Work<PredicateReport> {
    const filters = yield* this.tracker.filters(this.context);
    const jobs = filters.map((filter) => ({ filter, connectives: this.connectivesIn(filter.predicate, false) }));
    let remaining = jobs.reduce((sum, { connectives }) => sum + connectives.length, 0);
    if (remaining === 0)
      this.notes.add('There is nothing to reorder: no filter has an AND or an OR whose terms can move.');
    const timeFor = (share: number): number => (Math.max(0, this.deadline - performance.now()) * share) / remaining;

    for (const { filter, connectives } of jobs.filter((job) => job.connectives.length > 0)) {
      const readBy = performance.now() + timeFor(connectives.length * READING_SHARE);
      const input = yield* readInput(this.context, filter, this.options.sampleRows, readBy);
      this.deadline += Math.max(0, performance.now() - readBy);
      for (const connective of connectives) {
        const hasTime = this.reports.length === 0 || performance.now() < this.deadline;
        if (input.batches.length > 0 && hasTime) yield* this.measure(connective, filter, input, timeFor(1));
        else
          this.skip(connective, input.isComplete && input.rowsRead === 0 ? 'no row reaches it' : 'the budget ran out');
        remaining--;
      }
    }
    const { written } = this.tracker;
    const { sql, warnings } = this.context.query;
    return {
      sql,
      connectives: this.reports,
      rewrittenSql: written.textOf(this.subject.script),
      rewrittenClauses: written.changedClauses(),
      notes: [...this.notes, ...warnings],
    };
  }

  /** Innermost first. Those that a single written term expands to, such as a BETWEEN, do not count. */
  private connectivesIn(expr: ExprNodeDesc, inTerm: boolean): ConnectiveDesc[] {
    const inner = operandsOf(expr).flatMap((operand) => this.connectivesIn(operand, inTerm || isMarker(expr)));
    if (!isConnective(expr) || (inTerm && !this.tracker.nodeOf(expr)) || this.seen.has(expr.key)) return inner;
    this.seen.add(expr.key);
    if (!expr.deterministic) this.skip(expr, 'a term is not deterministic, so all keep their places');
    else if (expr.args.length > MAX_TERMS) this.skip(expr, `it has more than ${MAX_TERMS} terms`);
    else return [...inner, expr];
    return inner;
  }

  private skip(connective: ConnectiveDesc, reason: string): void {
    const label = this.tracker.labelOf(connective);
    this.notes.add(`${label.length > 100 ? `${label.slice(0, 98)}…)` : label} was not timed: ${reason}.`);
  }

  private best(expr: ExprNodeDesc): ExprNodeDesc {
    return this.improved.get(expr.key) ?? mapOperands(expr, (operand) => this.best(operand));
  }

  private *measure(connective: ConnectiveDesc, filter: FilterDesc, input: Input, milliseconds: number): Work {
    const terms = connective.args.map((term) => this.best(term));
    const nested = connective !== filter.predicate;
    const canRunInPlace = !nested && filter.input.kind === 'scan' && input.isComplete;
    if (this.options.inPlace && !canRunInPlace)
      this.notes.add(
        'Only a whole filter right on a file or a table, which the budget allows reading, can be timed in place.',
      );
    const report = yield* new Experiment({
      filter,
      input,
      written: unmarked(connective) as ConnectiveDesc,
      terms: terms.map(unmarked),
      labels: terms.map((term) => this.tracker.labelOf(term)),
      nested,
      batchSize: this.context.settings.batchSize,
      bindings: this.context.bindings,
      inPlace: this.options.inPlace && canRunInPlace ? new InPlaceFilter(this.context, filter.input) : undefined,
    }).run(milliseconds);
    this.reports.push(report);
    const ordered = verdictOf(report).advised.order.map((index) => terms[index]);
    this.improved.set(connective.key, specialForm(connective.kind, ordered));
    this.tracker.written.reorder(ordered.flatMap((term) => this.tracker.nodeOf(term) ?? []));
  }
}

/** Runs the set-up, and then the lab, which starts again whenever a file's inferred schema turns out wrong. */
function* runLab(call: QueryContext, options: ConstructorParameters<typeof Lab>[2]): Stream<PredicateReport> {
  let context: StatementContext | undefined;
  try {
    const subject = yield* runSetUp(call);
    context = new StatementContext(call, call.engine.extensions.with(MARKERS));
    for (;;) {
      try {
        yield yield* new Lab(context, subject, options).run();
        return;
      } catch (error) {
        if (!(error instanceof SchemaChanged)) throw error;
        context.restart();
      }
    }
  } catch (error) {
    throw locate(toSkepError(error), call.sql);
  } finally {
    context?.close();
  }
}

/**
 * Times every order of each AND and OR in a query's filters, on the rows that reach them. Of a script it runs all but the
 * last statement, and measures the query in that.
 */
export async function benchmarkPredicates(
  db: Database,
  sql: string,
  options: LabOptions = {},
): Promise<PredicateReport> {
  const { budget = 10_000, sampleRows = 1_000_000, inPlace = false, parameters, signal, onProgress } = options;
  if (typeof sql !== 'string') throw new SkepError('ARGUMENT', `The SQL must be a string, not ${typeof sql}.`);
  if (!(Number.isFinite(budget) && budget > 0))
    throw new SkepError('ARGUMENT', `The budget must be a positive number of milliseconds, not ${budget}.`);
  if (!(Number.isInteger(sampleRows) && sampleRows > 0))
    throw new SkepError('ARGUMENT', `sampleRows must be a whole number above 0, not ${sampleRows}.`);
  const call = new QueryContext(stateOf(db), sql, parameters);
  call.engine.checkOpen();
  const afterSlice = ({ milliseconds }: Progress): void => {
    call.engine.checkOpen();
    onProgress?.({ fraction: Math.min(1, milliseconds / budget), milliseconds });
  };
  const stream = runLab(call, { budget, sampleRows, inPlace });
  const reports: PredicateReport[] = [];
  for await (const report of driveAsync(stream, call, { signal, onProgress: afterSlice })) reports.push(report);
  return reports[0];
}
