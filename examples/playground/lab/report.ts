// The lab's own page has inline styles, which a strict policy forbids. So its findings are drawn here from the data.
import type { ConnectiveReport, Mark, OrderReport } from 'skep/lab';
import { type Child, element, meter } from '../dom.js';
import { counted } from '../messages.js';

const SHOWN_ORDERS = 8;

const MARKS: Readonly<Record<Mark, string>> = {
  written: 'as written',
  cost: 'from estimates',
  adaptive: 'adaptive, the default',
  best: 'best',
  worst: 'worst',
  baseline: 'no short-circuit',
};

const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });
/** A term that rejects any row is never shown as 100. */
const percent = (share: number): string =>
  share > 0.999 && share < 1 ? String(Math.min(99.999, Number((100 * share).toFixed(3)))) : figure(100 * share);
/** The full report names terms by the same letters. */
const badge = (term: number): HTMLElement =>
  element('span', 'badge', term < 26 ? String.fromCharCode(65 + term) : `${term + 1}`);

function row(label: Child[], text: string, share: number, time: string): HTMLElement {
  const measures = element('span', 'measures', element('span', '', text), element('span', 'time', meter(share), time));
  return element('div', 'measured', element('span', 'label', ...label), measures);
}

function terms({ terms }: ConnectiveReport): HTMLElement[] {
  const dearest = Math.max(...terms.map(({ cost }) => cost));
  return terms.map(({ sql, selectivity, interval: [low, high], cost }, at) => {
    const rate = `true for ${low === high ? percent(selectivity) : `${percent(low)} to ${percent(high)}`}%`;
    return row([badge(at), ' ', sql], rate, cost / dearest, `${figure(cost)} ns`);
  });
}

function orders({ orders }: ConnectiveReport): HTMLElement[] {
  const shown = orders.filter(({ marks }, at) => at < SHOWN_ORDERS || marks.length > 0);
  const slowest = Math.max(...shown.map(({ median }) => median));
  return shown.map(({ order, marks, median, margin, place }: OrderReport) => {
    const sequence = marks.includes('baseline') ? [] : order.map(badge);
    const names = element('small', '', ' ', marks.map((mark) => MARKS[mark]).join(' · '));
    const spread = `place ${place}, ±${Math.ceil((100 * margin) / median || 0)}%`;
    const drawn = row([...sequence, names], spread, median / slowest, `${figure(median)} ms`);
    drawn.classList.toggle('best', marks.includes('best'));
    return drawn;
  });
}

export function drawConnective(report: ConnectiveReport): HTMLElement {
  const { operator, nested, sources, rowsTimed, rowsCounted, rowsRead, readAll, measured, tooNoisy, sameRows } = report;
  const place = sources.length > 0 ? ` on ${sources.join(', ')}` : '';
  const sampled =
    rowsCounted < rowsRead ? ` Pass rates are 95% intervals, from a sample of ${counted(rowsCounted, 'row')}.` : '';
  return element(
    'section',
    'step',
    element('h3', '', `${nested ? 'Nested ' : ''}${operator} of ${counted(report.terms.length, 'term')}${place}`),
    tooNoisy && element('p', 'message', 'This run was too noisy to rank the orders. Choose a larger budget.'),
    !sameRows && element('p', 'message failure', 'The orders did not all keep the same rows.'),
    !readAll &&
      element('p', 'message', `Only the first ${counted(rowsRead, 'row')} were read, and the rest may differ.`),
    element('p', 'quiet', `Each term alone, with its time for a row.${sampled}`),
    element('div', 'operator', ...terms(report)),
    element(
      'p',
      'quiet',
      `The orders, timed ${measured} on ${counted(rowsTimed, 'row')}. Those that cannot be told apart share a place.`,
    ),
    element('div', 'operator', ...orders(report)),
  );
}
