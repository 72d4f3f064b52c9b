import type { Progress, Result } from 'skep';
import { SkepError } from 'skep/web-worker';
import { button, byId, element, fill } from './dom.js';
import type { Editor } from './editor/editor.js';
import type { Engine } from './engine/engine.js';
import { Job } from './job.js';
import { adviceOnFiles, counted, hint, messageOf } from './messages.js';
import { downloadBar, resultView } from './results/result-view.js';
import type { Files } from './sources/files.js';

/** Runs the editor's SQL, and shows its progress, and then its rows or its error. */
export class Runner {
  readonly #job = new Job();
  /** The SQL whose rows are shown. */
  #shown: string | undefined;
  #status = '';
  /** A file that has been replaced or removed since the query started. */
  #changedFile: string | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly editor: Editor,
    private readonly files: Files,
  ) {}

  get isRunning(): boolean {
    return this.#job.isRunning;
  }

  /** Ends any query, and leaves only a hint where the rows were. */
  clear(text: string): void {
    this.#job.cancel();
    this.#shown = undefined;
    this.#changedFile = undefined;
    this.#setStatus('');
    this.editor.clearError();
    fill(byId('error'));
    fill(byId('rows'), hint(text));
  }

  /** `onEnd` is not called if another run or `clear` comes first. */
  run(sql: string, onEnd: (succeeded: boolean) => void): Promise<void> {
    this.clear('Running…');
    this.#setStatus('Running…');
    const started = performance.now();
    return this.#job.start(
      (signal) => {
        const onProgress = ({ fraction }: Progress): void => this.#setStatus(`Running… ${Math.floor(fraction * 100)}%`);
        return this.engine.db.query(sql, [], { signal, onProgress });
      },
      (result) => {
        this.#showRows(sql, result, performance.now() - started);
        onEnd(true);
      },
      (error, wasStopped) => {
        this.#setStatus(wasStopped ? 'Stopped' : 'Failed');
        fill(byId('rows'), hint(wasStopped ? 'The query was stopped.' : 'The query gave no rows.'));
        if (!wasStopped) this.#showError(sql, error);
        onEnd(false);
      },
    );
  }

  fileChanged(name: string): void {
    this.#changedFile = name;
    this.showStatus();
  }

  /** Says whether the rows still belong to the editor's text and to the files. */
  showStatus(): void {
    const change = this.#shown !== this.editor.text ? 'your edit' : this.#changedFile && `${this.#changedFile} changed`;
    const text = this.#shown !== undefined && change ? `${this.#status}, before ${change}` : this.#status;
    if (byId('status').textContent !== text) byId('status').textContent = text;
  }

  #setStatus(status: string): void {
    this.#status = status;
    this.showStatus();
  }

  #showRows(sql: string, result: Result, milliseconds: number): void {
    const outcome = result.columns.length > 0 ? counted(result.rowCount, 'row') : 'Done';
    this.#shown = sql;
    this.#setStatus(`${outcome} in ${Math.ceil(milliseconds).toLocaleString('en')} ms`);
    fill(byId('rows'), ...resultView(result, downloadBar(result)));
  }

  #showError(sql: string, error: unknown): void {
    const message = messageOf(error);
    fill(byId('error'), element('span', '', message, adviceOnFiles(message, this.files.entries.keys())));
    if (!(error instanceof SkepError) || !error.span || this.editor.text !== sql) return;
    const { start } = error.span;
    this.editor.markError(error.span, message);
    const line = sql.slice(0, start).split('\n').length;
    byId('error').append(button('link', `Line ${line}`, () => this.editor.moveTo(start)));
  }
}
