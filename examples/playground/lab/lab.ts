import { button, byId, type Child, disclosure, download, element, fill } from '../dom.js';
import type { Editor } from '../editor/editor.js';
import type { Engine } from '../engine/engine.js';
import type { LabRun } from '../engine/tasks.js';
import { Job } from '../job.js';
import { failure, hint, reworded } from '../messages.js';
import { drawConnective } from './report.js';

const MODES =
  'Skep picks an order from estimates before the query runs. Adaptive starts from that, and reorders the terms by what it measures.';

/** Runs the predicate lab on the editor's last statement. */
export class Lab {
  readonly #job = new Job();

  constructor(
    private readonly engine: Engine,
    private readonly editor: Editor,
  ) {}

  clear(): void {
    this.#job.cancel();
    fill(byId('report'));
  }

  run(): void {
    const panel = byId('report');
    fill(panel, hint('Timing the orders…'));
    void this.#job.start(
      async (signal) => {
        // Given the whole script, the lab would run its set-up a second time.
        const { last } = await this.engine.outline(this.editor.text);
        const budget = Number(byId<HTMLSelectElement>('budget').value);
        const inPlace = byId<HTMLInputElement>('in-place').checked;
        return this.engine.call('lab', [last?.sql ?? '', { budget, inPlace }], signal);
      },
      (run) => {
        fill(panel, ...this.#draw(run));
        panel.scrollIntoView({ block: 'nearest' });
      },
      (error, wasStopped) => fill(panel, wasStopped ? hint('Stopped.') : failure(error)),
    );
  }

  #draw({ report, text, html }: LabRun): Child[] {
    const { sql, rewrittenSql, rewrittenClauses, connectives, notes } = report;
    const messages = notes.map((note) => element('p', 'message', reworded(note)));
    if (connectives.length === 0) return messages;
    const isNoisy = connectives.some(({ tooNoisy }) => tooNoisy);
    const advice = element(
      'section',
      'step',
      element('h3', '', isNoisy ? 'In the order that seemed best' : 'In the best order'),
      element('pre', 'operator', rewrittenClauses.join('\n')),
      button('', 'Use this order', () => this.#rewrite(sql, rewrittenSql)),
    );
    return [
      ...messages,
      ...connectives.map(drawConnective),
      element('p', 'quiet', MODES),
      rewrittenClauses.length > 0 && advice,
      disclosure('The full report', element('pre', 'report', text)),
      button('link', 'Download it as a page', () => download('predicates.html', html)),
    ];
  }

  /** If the statement has been edited since, the edit stays. */
  async #rewrite(sql: string, rewritten: string): Promise<void> {
    const { text } = this.editor;
    const last = (await this.engine.outline(text).catch(() => undefined))?.last;
    if (last?.sql === sql && this.editor.text === text) this.editor.replace(rewritten, last.span);
    else if (!this.editor.text.includes(rewritten)) this.editor.append(rewritten);
  }
}
