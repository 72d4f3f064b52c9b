import type { Bindings } from '../core/catalog/bindings.js';
import { cached } from '../core/common/collections.js';
import type { PredicateOrder } from '../core/common/settings.js';
import type { Work } from '../core/common/work.js';
import type { TermOrder } from '../core/exec/evaluators/term-order.js';
import { estimateTerm, sortTerms } from '../core/optimizer/rules/filter-sort-predicates.js';
import { Estimator } from '../core/optimizer/stats/estimator.js';
import { lenient, termsOf } from '../core/plan/build.js';
import type { ConnectiveDesc, ExprNodeDesc } from '../core/plan/expr.js';
import { specialForm } from '../core/plan/expr.js';
import type { FilterDesc } from '../core/plan/plan.js';
import { forEachNode } from '../core/plan/traverse.js';
import type { Batch } from '../core/vector/batch.js';
import type { Selection } from '../core/vector/selection.js';
import type { InPlaceFilter } from './in-place.js';
import type { Input } from './input.js';
import { countOrders, type Order, ordersToTry, strongCorrelations } from './orders.js';
import { type Outcome, outcomeOf } from './pass-rates.js';
import type { ConnectiveReport, Mark, OrderReport, TermReport } from './report.js';
import { countLiveRows, sampleOf, wilsonInterval } from './row-sample.js';
import { type Selector, Selectors } from './selectors.js';
import { type Contender, isTooNoisy, MIN_ROUNDS, PLANNED_ROUNDS, placesOf, race, timeRun } from './timing.js';

const FIRST_PROBE_ROWS = 16;
/** The shares of an experiment's time that go to counting pass rates, and to timing the terms alone. */
const COUNTING_SHARE = 0.1;
const TERMS_SHARE = 0.15;
/** Whatever the budget, counting may take this long, as a rate from few rows is of no use. */
const MIN_COUNTING_MILLISECONDS = 200;
/** In a shorter run, the fixed cost of the calls would make all orders look alike. */
const MIN_RUN_MILLISECONDS = 0.5;
/** Each run has new evaluators, and their first call may be costly, as when it compiles a regular expression. */
const MIN_RUN_OVER_START_UP = 4;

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
  /** Present if the orders are timed there, and not on the rows in memory. */
  readonly inPlace: InPlaceFilter | undefined;
}

interface Entrant {
  readonly order: Order;
  readonly marks: Mark[];
  /** Without one, every term runs on every row. */
  readonly predicate?: ExprNodeDesc;
}

function isSame(left: Selection, right: Selection): boolean {
  return left.length === right.length && left.every((row, index) => row === right[index]);
}

function modeOf({ marks }: Entrant): PredicateOrder {
  return marks.includes('adaptive') ? 'adaptive' : 'written';
}

function* runOn(batches: readonly Batch[], select: Selector): Work {
  for (const batch of batches) select(batch);
  yield;
}

/** Measures the terms of one AND or OR, and then races their orders. */
export class Experiment {
  private readonly estimator: Estimator;
  private readonly selectors: Selectors;
  /** The rows of a timed run in memory. */
  private timed: readonly Batch[] = [];

  constructor(private readonly subject: Subject) {
    this.estimator = new Estimator(subject.bindings);
    this.selectors = new Selectors(subject.input.layout, subject.bindings, subject.batchSize);
    forEachNode(subject.filter, (node) => this.estimator.notice(node));
  }

  *run(milliseconds: number): Work<ConnectiveReport> {
    const { written, input, terms, nested, inPlace } = this.subject;
    const counted = yield* this.rowsFor(Math.max(MIN_COUNTING_MILLISECONDS, milliseconds * COUNTING_SHARE));
    const rowsCounted = countLiveRows(counted);
    const outcomes: Outcome[] = [];
    for (const term of [written, ...terms])
      outcomes.push(yield* outcomeOf(this.selectors, term, written.kind, counted));
    const [{ passing: rowsKept }, ...termOutcomes] = outcomes;
    const isExact = counted === input.batches && rowsCounted === input.rowsRead;
    const rateOf = (hits: number): [number, number] =>
      isExact ? [hits / rowsCounted, hits / rowsCounted] : wilsonInterval(hits, rowsCounted);

    const time = milliseconds * (1 - COUNTING_SHARE);
    const deadline = performance.now() + time;
    const runs = (countOrders(terms.length) + 4) * (PLANNED_ROUNDS + 2);
    this.timed = yield* this.rowsFor(Math.max(MIN_RUN_MILLISECONDS, (time * (1 - TERMS_SHARE)) / runs));
    if (nested) this.timed = this.selectors.withoutFailingRows(written, this.timed);
    const rowsTimed = inPlace ? input.rowsRead : countLiveRows(this.timed);
    const alone = yield* race(
      terms.map((term) => this.termContender(term)),
      performance.now() + time * TERMS_SHARE,
    );
    const models = termOutcomes.map(({ undecided }, index) => ({
      undecided,
      cost: (alone[index].median * 1e6) / Math.max(1, rowsTimed),
    }));

    // A run in place cannot be made shorter, so there may be time for only some of the orders.
    const affordable =
      (deadline - performance.now()) / (2 * MIN_ROUNDS * Math.max(...alone.map(({ median }) => median)));
    const { orders, exhaustive } = ordersToTry(models, inPlace ? Math.max(2, affordable) : Number.POSITIVE_INFINITY);
    const entrants = yield* this.entrants(orders);
    return {
      operator: written.kind === 'and' ? 'AND' : 'OR',
      sources: input.sources,
      nested,
      measured: inPlace ? 'in place' : 'in memory',
      rowsRead: input.rowsRead,
      readAll: input.isComplete,
      rowsCounted,
      rowsKept,
      keptInterval: rateOf(rowsKept),
      rowsTimed,
      sameRows: yield* this.keepSameRows(entrants),
      terms: termOutcomes.map((outcome, index) => ({
        ...this.termReport(index, outcome, rowsCounted, models[index].cost),
        interval: rateOf(outcome.passing),
      })),
      correlations: strongCorrelations(models),
      exhaustive,
      ...(yield* this.rank(entrants, deadline)),
    };
  }

  private termReport(
    index: number,
    { passing, failing }: Outcome,
    rows: number,
    cost: number,
  ): Omit<TermReport, 'interval'> {
    const { written, terms, labels, filter } = this.subject;
    const estimate = estimateTerm(written.kind, terms[index], filter, this.estimator);
    const decided = written.kind === 'and' ? rows - passing - failing : passing;
    return {
      sql: labels[index],
      estimatedSelectivity: estimate.passRate,
      selectivity: passing / rows,
      estimatedCost: estimate.cost,
      cost,
      estimatedRank: estimate.rank,
      rank: decided === 0 ? null : (cost * rows) / decided,
      failingRows: failing,
    };
  }

  /** As large a sample as all the terms together get through in the time, or as outweighs the cost of starting them. */
  private *rowsFor(milliseconds: number): Work<readonly Batch[]> {
    const { input, batchSize } = this.subject;
    const startUp = yield* this.timeAllTerms(sampleOf(input.batches, 1, batchSize), 0);
    const enough = Math.max(milliseconds / 2, MIN_RUN_OVER_START_UP * startUp);
    for (let rows = FIRST_PROBE_ROWS; ; rows *= 2) {
      const batches = sampleOf(input.batches, rows, batchSize);
      if (batches === input.batches || (yield* this.timeAllTerms(batches, enough)) > enough) return batches;
      yield;
    }
  }

  /** A short run may be slow only because V8 has yet to compile its loops, so one past `limit` gets further tries. */
  private *timeAllTerms(batches: readonly Batch[], limit: number): Work<number> {
    const { written, terms } = this.subject;
    const contender: Contender = () => runOn(batches, this.selectors.baseline(written.kind, terms));
    let taken = yield* timeRun(contender);
    for (let tries = 0; tries < 8 && taken > limit && tries * taken < MIN_COUNTING_MILLISECONDS; tries++)
      taken = Math.min(taken, yield* timeRun(contender));
    return taken;
  }

  private termContender(term: ExprNodeDesc): Contender {
    const { inPlace } = this.subject;
    return () => inPlace?.count(lenient(term), 'written') ?? runOn(this.timed, this.selectors.tolerant(term));
  }

  private selectorOf(entrant: Entrant): Selector {
    const { written, terms } = this.subject;
    return entrant.predicate
      ? this.selectors.filter(entrant.predicate, modeOf(entrant))
      : this.selectors.baseline(written.kind, terms);
  }

  /** The written order comes first. Orders that are the same predicate run once, under all their marks. */
  private *entrants(orders: readonly Order[]): Work<Entrant[]> {
    const { written, terms, filter, inPlace } = this.subject;
    const fixed = new Map<string, Entrant>();
    const enter = (predicate: ExprNodeDesc, order: Order, ...marks: Mark[]): void => {
      cached(fixed, predicate.key, () => ({ order, marks: [], predicate })).marks.push(...marks);
    };
    const writtenOrder = [...terms.keys()];
    // Rows in memory need no decoding.
    const sorted = (expr: ExprNodeDesc): ExprNodeDesc =>
      sortTerms(expr, filter, this.estimator, inPlace ? undefined : new Map());
    const sortedInside = written.args.map(sorted);
    const byCost = sorted(written) as ConnectiveDesc;
    enter(written, writtenOrder, 'written');
    enter(byCost, this.orderOf(byCost.args, sortedInside), 'cost');
    for (const order of orders)
      enter(
        specialForm(
          written.kind,
          order.map((index) => terms[index]),
        ),
        order,
      );
    const finalTerms = yield* inPlace?.finalOrder(byCost) ?? this.finalOrder(byCost);
    const adaptive: Entrant = { order: this.orderOf(finalTerms, sortedInside), marks: ['adaptive'], predicate: byCost };
    const baseline: Entrant = { order: writtenOrder, marks: ['baseline'] };
    return [...fixed.values(), adaptive, ...(inPlace ? [] : [baseline])];
  }

  /** The terms in the order in which an adaptive run in memory ends. */
  private *finalOrder(predicate: ConnectiveDesc): Work<readonly ExprNodeDesc[]> {
    const connectives: TermOrder[] = [];
    yield* runOn(this.timed, this.selectors.filter(predicate, 'adaptive', connectives));
    const { terms, order } = connectives[connectives.length - 1];
    return order.map((index) => terms[index].label as ExprNodeDesc);
  }

  /** The positions of `terms` in the order in which they, or a part such as one bound of a BETWEEN, first run. */
  private orderOf(running: readonly ExprNodeDesc[], terms: readonly ExprNodeDesc[]): Order {
    const places = terms.map((term) => {
      const keys = [term, ...termsOf(this.subject.written.kind, term)].map(({ key }) => key);
      return running.findIndex(({ key }) => keys.includes(key));
    });
    return [...terms.keys()].sort((left, right) => places[left] - places[right]);
  }

  private *keepSameRows([first, ...others]: readonly Entrant[]): Work<boolean> {
    const reference = this.selectorOf(first);
    const expected = this.timed.map((batch) => reference(batch).slice());
    for (const entrant of others) {
      const select = this.selectorOf(entrant);
      if (!this.timed.every((batch, index) => isSame(select(batch), expected[index]))) return false;
      yield;
    }
    return true;
  }

  private *rank(entrants: readonly Entrant[], deadline: number): Work<{ orders: OrderReport[]; tooNoisy: boolean }> {
    const { inPlace } = this.subject;
    const contenders = entrants.map(
      (entrant): Contender =>
        () =>
          inPlace && entrant.predicate
            ? inPlace.count(entrant.predicate, modeOf(entrant))
            : runOn(this.timed, this.selectorOf(entrant)),
    );
    const timings = yield* race(contenders, deadline);
    const results = entrants.map(({ order, marks }, index) => ({ order, marks, ...timings[index] }));
    results.sort((left, right) => left.median - right.median);
    const fixed = results.filter(({ marks }) => !marks.includes('adaptive') && !marks.includes('baseline'));
    fixed[0].marks.unshift('best');
    fixed[fixed.length - 1].marks.unshift('worst');
    const places = placesOf(results);
    return {
      orders: results.map((result, index) => ({ ...result, place: places[index] })),
      tooNoisy: isTooNoisy(fixed),
    };
  }
}
