import { byId, fill } from './dom.js';
import type { Editor } from './editor/editor.js';
import type { Engine } from './engine/engine.js';
import type { QueryHistory } from './history.js';
import { Lab } from './lab/lab.js';
import { Preview } from './results/preview.js';
import { Runner } from './runner.js';
import { SAMPLE_TABLE } from './sample.js';
import { Files } from './sources/files.js';
import { SideBar } from './sources/side-bar.js';
import { Stages } from './stages/stages.js';
import type { Tabs } from './tabs.js';

const NOT_RUN = 'Choose Run, or press Ctrl+Enter, to see the rows.';

/** Keeps the panels in step with the query and the files. */
export class Workspace {
  readonly lab: Lab;
  readonly #runner: Runner;
  readonly #stages: Stages;
  readonly #preview: Preview;
  readonly #files: Files;
  readonly #sideBar: SideBar;

  constructor(
    private readonly engine: Engine,
    private readonly editor: Editor,
    private readonly history: QueryHistory,
    private readonly tabs: Tabs,
  ) {
    this.lab = new Lab(engine, editor);
    this.#files = new Files(engine);
    this.#runner = new Runner(engine, editor, this.#files);
    this.#stages = new Stages(engine);
    this.#preview = new Preview(engine, editor, tabs);
    this.#sideBar = new SideBar(engine, this.#files, editor, this.#preview);
    this.#files.onChange = () => this.#sideBar.drawFiles();
    this.#files.onReplace = (name) => this.#runner.fileChanged(name);
    tabs.onSelect = (panel) => this.#stages.show(panel);
  }

  async open(): Promise<void> {
    await this.engine.db.query(SAMPLE_TABLE);
    await this.#files.restore();
    await this.#sideBar.refreshTables();
  }

  edited(): void {
    this.#runner.showStatus();
  }

  run(): void {
    if (this.editor.text.trim() === '') return;
    fill(byId('notices'));
    this.history.begin();
    if (this.tabs.current === 'lab') this.tabs.select('rows');
    this.#execute(this.editor.text);
  }

  /** After a load, Back or Forward. The SQL is run again only if it had run as it stands, and changes nothing. */
  async revisit(): Promise<void> {
    const { entry } = this.history;
    this.#clearPanels();
    this.#runner.clear(NOT_RUN);
    if (entry.draft !== entry.ran) return;
    const outline = await this.engine.outline(entry.draft).catch(() => undefined);
    if (this.history.entry !== entry) return;
    if (outline?.onlyReads) this.#execute(entry.draft);
    else this.#runner.clear(`This script may change tables, so it was not run again. ${NOT_RUN}`);
  }

  async addFiles(files: readonly File[]): Promise<void> {
    const readable: string[] = [];
    for (const file of files) if (await this.#files.add(file)) readable.push(file.name);
    if (readable.length > 0 && !this.#runner.isRunning) this.#sideBar.previewFile(readable[0]);
  }

  #clearPanels(): void {
    this.#stages.reset();
    this.#preview.close();
    this.lab.clear();
  }

  #execute(sql: string): void {
    this.#clearPanels();
    void this.#runner
      .run(sql, (succeeded) => {
        if (!succeeded) return;
        this.history.finish(sql);
        this.#stages.reset(sql);
        this.#stages.show(this.tabs.current);
      })
      // The statements before one that failed or was stopped stay done.
      .then(() => this.#sideBar.refreshTables());
  }
}
