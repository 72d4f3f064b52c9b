import type { ConnectiveReport, Mark, OrderReport, PredicateReport, TermReport } from './report.js';

/* What the terminal and the page both say about a report. */

/** Fewer rows than this are over before the order can matter. */
const FEW_ROWS = 4096;

interface Verdict {
  readonly best: OrderReport;
  readonly written: OrderReport;
  /** The best order, unless the written one ties with it. */
  readonly advised: OrderReport;
}

function marked({ orders }: ConnectiveReport, mark: Mark): OrderReport {
  return orders.find(({ marks }) => marks.includes(mark)) as OrderReport;
}

export function verdictOf(report: ConnectiveReport): Verdict {
  const [best, written] = [marked(report, 'best'), marked(report, 'written')];
  return { best, written, advised: written.place === best.place ? written : best };
}

function count(value: number): string {
  return value.toLocaleString('en-US');
}

/** Three significant digits, and all the whole ones. */
function figure(value: number): string {
  return value >= 99.95 ? count(Math.round(value)) : value.toFixed(value >= 9.995 ? 1 : 2);
}

function percent(share: number): string {
  if (share > 0 && share < 1e-5) return '<0.001%';
  if (share < 1 && share > 1 - 1e-5) return '>99.999%';
  const isExtreme = share > 0 && share < 1 && (share < 0.001 || share > 0.999);
  return `${(share * 100).toFixed(isExtreme ? 3 : 1)}%`;
}

/** For a rate that was counted on a sample: how far the ends of its interval are from it, in points. */
function marginOf({ selectivity, interval: [low, high] }: TermReport): string {
  return low === high ? '' : ` ±${Number((100 * Math.max(selectivity - low, high - selectivity)).toPrecision(2))}`;
}

/** A, B, … Z, then A2, B2 and so on. */
export function letterOf(term: number): string {
  return String.fromCharCode(65 + (term % 26)) + (term < 26 ? '' : Math.floor(term / 26) + 1);
}

export const TERM_HEADINGS = ['TRUE for', 'ns per row', 'rank: ns per decision'];

/** For each of `TERM_HEADINGS`, what was measured and what the optimizer had estimated. */
export function termFigures(term: TermReport): [measured: string, estimated: string][] {
  return [
    [percent(term.selectivity) + marginOf(term), percent(term.estimatedSelectivity)],
    [figure(term.cost), figure(term.estimatedCost)],
    [term.rank === null ? '∞' : figure(term.rank), figure(term.estimatedRank)],
  ];
}

function ratioToBest(report: ConnectiveReport, { median }: OrderReport): string {
  const best = marked(report, 'best').median;
  return `${figure(best === 0 ? 1 : median / best)}×`;
}

export function orderFigures(report: ConnectiveReport, order: OrderReport) {
  const isTied = report.orders.some((other) => other !== order && other.place === order.place);
  const inMicroseconds = marked(report, 'best').median < 0.1;
  return {
    place: `${isTied ? '=' : ''}${order.place}`,
    time: inMicroseconds ? `${figure(order.median * 1000)} µs` : `${figure(order.median)} ms`,
    margin: `±${order.median === 0 ? 0 : Math.ceil((100 * order.margin) / order.median)}%`,
    ratio: ratioToBest(report, order),
    marks: order.marks.map((mark) => (mark === 'baseline' ? 'no short-circuit' : mark)).join(', '),
  };
}

export function titleOf({ operator, nested, terms, sources }: ConnectiveReport): string {
  const place = sources.length > 0 ? ` on ${sources.join(', ')}` : '';
  return `${nested ? 'Nested ' : ''}${operator} of ${terms.length} terms${place}`;
}

function describeCount({ rowsRead, readAll, rowsCounted, rowsKept, keptInterval }: ConnectiveReport): string {
  const read = `${readAll ? 'all' : 'the first'} ${count(rowsRead)} rows of its input`;
  const share = rowsKept / rowsCounted;
  if (rowsCounted === rowsRead) return `Of ${read}, it keeps ${count(rowsKept)} (${percent(share)}).`;
  const [low, high] = [Math.floor(keptInterval[0] * rowsRead), Math.ceil(keptInterval[1] * rowsRead)].map(count);
  const kept = rowsKept === 0 ? `at most ${high}` : `${low} to ${high} (about ${percent(share)})`;
  return `Of ${read}, it keeps ${kept}. Pass rates are from a random sample of ${count(rowsCounted)} of them, with 95% margins.`;
}

export function describeInput(report: ConnectiveReport): string {
  const { rowsRead, readAll, rowsTimed, measured } = report;
  const rows = rowsTimed < rowsRead ? `${count(rowsTimed)} rows from all over them` : 'all of them';
  return [
    describeCount(report),
    ...(readAll ? [] : ['The rest would take too long to read, and may differ: raise the budget.']),
    measured === 'in place'
      ? 'Timed in place, with the reading and decoding.'
      : `Timed in memory, without the reading, on ${rows}.`,
  ].join(' ');
}

export function termNotes({ terms, correlations, rowsCounted }: ConnectiveReport): string[] {
  const correlated = correlations.map(({ terms: [first, second], coefficient }) => {
    const pair = `${letterOf(first)} and ${letterOf(second)} are strongly correlated (φ = ${coefficient.toFixed(2)})`;
    return `${pair}: after one, the other decides ${coefficient > 0 ? 'fewer' : 'more'} rows than it does alone.`;
  });
  const failing = terms.flatMap(({ failingRows }, index) =>
    failingRows > 0
      ? `${letterOf(index)} fails on ${count(failingRows)} of ${count(rowsCounted)} rows, which other terms decide.`
      : [],
  );
  const caution = 'Another engine may raise that error in some orders.';
  return [...correlated, ...failing.map((note) => `${note} ${caution}`)];
}

export function conclusionOf(report: ConnectiveReport): string {
  const { best, written, advised } = verdictOf(report);
  const worst = marked(report, 'worst');
  if (report.tooNoisy) return 'This run was too noisy to rank the orders: try a larger budget or a quieter machine.';
  if (worst.place === best.place) return 'No order can be told from another.';
  const adaptive = `Skep's default, adaptive, takes ${ratioToBest(report, marked(report, 'adaptive'))}.`;
  const comparison =
    advised === written
      ? `The written order ${written === best ? 'is' : 'ties with'} the best. The worst takes ${ratioToBest(report, worst)}`
      : `The written order takes ${ratioToBest(report, written)}`;
  return `${comparison} the time of the best. ${adaptive}`;
}

export function methodNotes(report: ConnectiveReport): string[] {
  const { orders, exhaustive, sameRows, rowsTimed } = report;
  return [
    sameRows ? 'Every order kept the same rows.' : 'The orders did NOT all keep the same rows.',
    `Medians of ${orders[0].samples} rounds after a warm-up, with 95% margins; = marks a tie.`,
    ...(exhaustive ? [] : ['There are too many orders to time them all, so these are a search and a sample.']),
    ...(rowsTimed < FEW_ROWS ? ['On so few rows, much of the time is the fixed cost of a call.'] : []),
  ];
}

export const MARK_NOTES = [
  '“cost” is the order that Skep picks from its estimates, before the query runs.',
  '“adaptive”, the default, starts from that and reorders the terms by what it measures as it runs.',
];

export function adviceOf({ connectives, rewrittenClauses }: PredicateReport): string {
  const isNoisy = connectives.some(({ tooNoisy }) => tooNoisy);
  if (rewrittenClauses.length > 0)
    return isNoisy ? 'In the order that seemed best, in a noisy run' : 'In the best order';
  if (isNoisy) return 'The run was too noisy for any advice';
  const isBest = connectives.map(verdictOf).every(({ advised, written }) => advised === written);
  return isBest
    ? 'Keep the query as it is: no order is measurably faster'
    : "The terms to move are not in one clause of this query's text";
}
