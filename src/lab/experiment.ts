import type { Bindings } from '../core/catalog/bindings.js';
import type { PredicateOrder } from '../core/common/settings.js';
import type { Work } from '../core/common/work.js';
import { ExprNodeEvaluatorFactory, type OperatorContext } from '../core/exec/evaluators/factory.js';
import type { TermOrder } from '../core/exec/evaluators/term-order.js';
import { FilterOperator } from '../core/exec/operators/streaming.js';
import { Allocator, Scratch } from '../core/memory/allocator.js';
import { estimateTerm, sortTerms } from '../core/optimizer/rules/filter-sort-predicates.js';
import { Estimator } from '../core/optimizer/stats/estimator.js';
import { termsOf } from '../core/plan/build.js';
import type { ConnectiveDesc, ExprNodeDesc } from '../core/plan/expr.js';
import { specialForm } from '../core/plan/expr.js';
import type { FilterDesc } from '../core/plan/plan.js';
import { forEachNode } from '../core/plan/traverse.js';
import { type Batch, type Failures, withRows } from '../core/vector/batch.js';
import { markRows, rowsWhere, type Selection } from '../core/vector/selection.js';
import { countLiveRows, type Input, thinned } from './input.js';
import { countOrders, MAX_EXHAUSTIVE_TERMS, type Order, ordersToTry, strongCorrelations } from './orders.js';
import type { ConnectiveReport, Mark, OrderReport, TermReport } from './report.js';
import { type Contender, PLANNED_ROUNDS, placesOf, race } from './timing.js';

const FIRST_PROBE_ROWS = 16;
/** The search and the correlations look at about this many rows. */
const MODEL_ROWS = 32_768;
/** The share of an experiment's time that goes to the terms alone. */
const TERMS_SHARE = 0.15;

/** One AND or OR to be timed. */
export interface Subject {
  readonly filter: FilterDesc;
  readonly input: Input;
  readonly written: ConnectiveDesc;
  /** The written terms, with any AND or OR inside them already in its best order. */
  readonly terms: readonly ExprNodeDesc[];
  readonly labels: readonly string[];
  readonly nested: boolean;
  readonly batchSize: number;
  readonly bindings: Bindings;
}

type Selector = (batch: Batch) => Selection;

interface Entrant {
  readonly order: Order;
  readonly marks: Mark[];
  create(): Selector;
}

function isSame(left: Selection, right: Selection): boolean {
  return left.length === right.length && left.every((row, index) => row === right[index]);
}

/** Measures the terms of one AND or OR, and then races their orders. */
export class Experiment {
  private readonly isAnd: boolean;
  private readonly estimator: Estimator;
  private batches: readonly Batch[] = [];

  constructor(private readonly subject: Subject) {
    this.estimator = new Estimator(subject.bindings);
    this.isAnd = subject.written.kind === 'and';
    forEachNode(subject.filter, (node) => this.estimator.notice(node));
  }

  *run(deadline: number): Work<ConnectiveReport> {
    const { written, input, terms, nested } = this.subject;
    const runs = (countOrders(terms.length) + 4) * (PLANNED_ROUNDS + 2);
    yield* this.chooseRows(((deadline - performance.now()) * (1 - TERMS_SHARE)) / runs);
    if (nested) this.batches = this.withoutFailingRows(written);
    const rowsTimed = countLiveRows(this.batches);

    const alone = terms.map((term) => this.contender(() => this.tolerant(term)));
    const timings = yield* race(alone, performance.now() + (deadline - performance.now()) * TERMS_SHARE);
    const costs = timings.map(({ median }) => (median * 1e6) / Math.max(1, rowsTimed));
    const outcomes = terms.map((term) => this.outcomeOf(term));
    const models = outcomes.map(({ undecided }, index) => ({ undecided, cost: costs[index] }));
    const termReports = terms.map((term, index): TermReport => {
      const estimate = estimateTerm(written.kind, term, this.subject.filter, this.estimator);
      const { passing, failing } = outcomes[index];
      const decided = this.isAnd ? rowsTimed - passing - failing : passing;
      return {
        sql: this.subject.labels[index],
        estimatedSelectivity: estimate.passRate,
        selectivity: passing / Math.max(1, rowsTimed),
        estimatedCost: estimate.cost,
        cost: costs[index],
        estimatedRank: estimate.rank,
        rank: decided === 0 ? null : (costs[index] * rowsTimed) / decided,
        failingRows: failing,
      };
    });

    const entrants = this.entrants(ordersToTry(models));
    const checked = yield* this.compareRows(entrants);
    return {
      operator: this.isAnd ? 'AND' : 'OR',
      sources: input.sources,
      nested,
      rowsRead: countLiveRows(input.batches),
      readAll: input.isComplete,
      rowsTimed,
      ...checked,
      terms: termReports,
      correlations: strongCorrelations(models),
      exhaustive: terms.length <= MAX_EXHAUSTIVE_TERMS,
      orders: yield* this.rank(entrants, deadline),
    };
  }

  /** Takes as many rows as all the terms together get through in the time that one run may take. */
  private *chooseRows(milliseconds: number): Work {
    const { batches } = this.subject.input;
    const timeOneRun = (): number => {
      const run = this.contender(() => this.baseline())();
      const started = performance.now();
      run();
      return performance.now() - started;
    };
    for (let rows = FIRST_PROBE_ROWS; ; rows *= 2) {
      this.batches = thinned(batches, rows);
      // A run may be slow only because V8 has yet to compile its loops, so it gets further tries.
      let taken = timeOneRun();
      for (let tries = 0; tries < 8 && taken > milliseconds / 2; tries++) {
        yield;
        taken = Math.min(taken, timeOneRun());
      }
      if (this.batches === batches || taken > milliseconds / 2) return;
      yield;
    }
  }

  private context(predicateOrder: PredicateOrder, connectives?: TermOrder[]): OperatorContext {
    return {
      functions: this.subject.bindings.functions,
      memory: new Allocator(),
      batchSize: this.subject.batchSize,
      predicateOrder,
      connectives,
    };
  }

  private operator(predicate: ExprNodeDesc, context = this.context('written')): Selector {
    const operator = new FilterOperator(predicate, this.subject.input.layout, context);
    return (batch) => operator.process(batch).rows;
  }

  /** Selects without raising an error. The batch's failing rows are left in `failures`. */
  private tolerant(expr: ExprNodeDesc, failures: Failures = new Map()): Selector {
    const evaluator = new ExprNodeEvaluatorFactory(this.subject.input.layout, [expr], this.context('written')).get(
      expr,
    );
    return (batch) => {
      if (failures.size > 0) failures.clear();
      return evaluator.select(batch, batch.rows, failures);
    };
  }

  /** What an engine without short-circuits does: every term on every row, and then the results combined. */
  private baseline(): Selector {
    const selectors = this.subject.terms.map((term) => this.tolerant(term));
    const [mask, out] = [new Scratch(Uint8Array), new Scratch(Int32Array)];
    return (batch) => {
      const passed = selectors.map((select) => select(batch));
      const marked = (selections: readonly Selection[], among: Selection): Selection => {
        const marks = mask.takeZeroed(batch.size);
        for (const rows of selections) markRows(marks, rows, 1);
        return rowsWhere(marks, 1, among, out.take(batch.size));
      };
      return this.isAnd ? passed.reduce((kept, rows) => marked([rows], kept)) : marked(passed, batch.rows);
    };
  }

  private contender(create: () => Selector): Contender {
    return () => {
      const select = create();
      return () => {
        for (const batch of this.batches) select(batch);
      };
    };
  }

  /** In the query, another term guards a nested predicate from the rows on which it fails. */
  private withoutFailingRows(predicate: ExprNodeDesc): Batch[] {
    const failures: Failures = new Map();
    const select = this.tolerant(predicate, failures);
    const guarded = this.batches.map((batch) => {
      select(batch);
      if (failures.size === 0) return batch;
      return withRows(
        batch,
        batch.rows.filter((row) => !failures.has(row)),
      );
    });
    return guarded.filter((batch) => batch.rows.length > 0);
  }

  private outcomeOf(term: ExprNodeDesc): { passing: number; failing: number; undecided: Uint8Array } {
    const failures: Failures = new Map();
    const select = this.tolerant(term, failures);
    const stride = Math.ceil(countLiveRows(this.batches) / MODEL_ROWS);
    const undecided: number[] = [];
    let passing = 0;
    let failing = 0;
    for (const [index, batch] of this.batches.entries()) {
      const passed = select(batch);
      passing += passed.length;
      failing += failures.size;
      if (index % stride !== 0) continue;
      const isTrue = new Uint8Array(batch.size);
      markRows(isTrue, passed, 1);
      for (const row of batch.rows) undecided.push(failures.has(row) ? 1 : isTrue[row] ^ (this.isAnd ? 0 : 1));
    }
    return { passing, failing, undecided: Uint8Array.from(undecided) };
  }

  /** The written order comes first. Orders that are the same predicate run once, under all their marks. */
  private entrants(orders: readonly Order[]): Entrant[] {
    const { written, terms, filter } = this.subject;
    const fixed = new Map<string, Entrant>();
    const enter = (predicate: ExprNodeDesc, order: Order, ...marks: Mark[]): void => {
      const entrant = fixed.get(predicate.key) ?? { order, marks: [], create: () => this.operator(predicate) };
      entrant.marks.push(...marks);
      fixed.set(predicate.key, entrant);
    };
    const writtenOrder = [...terms.keys()];
    const sortedInside = written.args.map((term) => sortTerms(term, filter, this.estimator));
    const byCost = sortTerms(written, filter, this.estimator) as ConnectiveDesc;
    enter(written, writtenOrder, 'written');
    enter(byCost, this.orderOf(byCost.args, sortedInside), 'cost');
    for (const order of orders) {
      const args = order.map((index) => terms[index]);
      enter(specialForm(written.kind, args), order);
    }

    const connectives: TermOrder[] = [];
    this.contender(() => this.operator(byCost, this.context('adaptive', connectives)))()();
    const { terms: ran, order } = connectives[connectives.length - 1];
    const finalTerms = order.map((index) => ran[index].label as ExprNodeDesc);
    const adaptive = (): Selector => this.operator(byCost, this.context('adaptive'));
    return [
      ...fixed.values(),
      { order: this.orderOf(finalTerms, sortedInside), marks: ['adaptive'], create: adaptive },
      { order: writtenOrder, marks: ['baseline'], create: () => this.baseline() },
    ];
  }

  /** The positions of `terms` in the order in which they, or a part such as one bound of a BETWEEN, first run. */
  private orderOf(running: readonly ExprNodeDesc[], terms: readonly ExprNodeDesc[]): Order {
    const places = terms.map((term) => {
      const keys = [term, ...termsOf(this.subject.written.kind, term)].map(({ key }) => key);
      return running.findIndex(({ key }) => keys.includes(key));
    });
    return [...terms.keys()].sort((left, right) => places[left] - places[right]);
  }

  private *compareRows([first, ...others]: readonly Entrant[]): Work<{ rowsKept: number; sameRows: boolean }> {
    const reference = first.create();
    const expected = this.batches.map((batch) => reference(batch).slice());
    let sameRows = true;
    for (const { create } of others) {
      const select = create();
      sameRows &&= this.batches.every((batch, index) => isSame(select(batch), expected[index]));
      yield;
    }
    return { rowsKept: expected.reduce((sum, rows) => sum + rows.length, 0), sameRows };
  }

  private *rank(entrants: readonly Entrant[], deadline: number): Work<OrderReport[]> {
    const contenders = entrants.map(({ create }) => this.contender(create));
    const timings = yield* race(contenders, deadline);
    const results = entrants.map(({ order, marks }, index) => ({ order, marks, ...timings[index] }));
    results.sort((left, right) => left.median - right.median);
    const fixed = results.filter(({ marks }) => !marks.includes('adaptive') && !marks.includes('baseline'));
    fixed[0].marks.unshift('best');
    fixed[fixed.length - 1].marks.unshift('worst');
    const places = placesOf(results);
    return results.map((result, index) => ({ ...result, place: places[index] }));
  }
}
