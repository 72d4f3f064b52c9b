import type { ResultColumn } from 'skep';
import { quoteText } from '../editor/names.js';
import type { Engine } from '../engine/engine.js';
import type { Findings } from '../engine/tasks.js';
import { messageOf, notify } from '../messages.js';
import { forgetFile, keepFile, keptFile, keptNames } from './file-store.js';

export interface FileEntry {
  readonly name: string;
  /** Absent if the browser did not keep it over a reload. */
  readonly file?: File;
  columns: readonly ResultColumn[];
  /** Aborts its inspection. */
  controller: AbortController;
  findings?: Findings;
  problem?: string;
  isKept?: boolean;
}

/** The user's files: registered with the engine, inspected, and kept in the browser. */
export class Files {
  readonly entries = new Map<string, FileEntry>();
  onChange: () => void = () => {};
  /** Called when a name no longer stands for the same file. */
  onReplace: (name: string) => void = () => {};

  constructor(private readonly engine: Engine) {}

  async restore(): Promise<void> {
    const lost: string[] = [];
    for (const name of keptNames()) {
      const file = await keptFile(name);
      if (file) this.#put({ ...(await this.#open(file)), isKept: true });
      else {
        lost.push(name);
        this.#put({ name, columns: [], controller: new AbortController(), problem: 'Add this file again.' });
      }
    }
    if (lost.length > 0) notify(`Add these files again, as the browser did not keep them: ${lost.join(', ')}.`);
  }

  /** Gives whether the file can be read. One that cannot is still listed, as a reader's options may help. */
  async add(file: File): Promise<boolean> {
    const earlier = this.entries.get(file.name);
    // Its inspection would go on in the new file.
    earlier?.controller.abort();
    const entry = await this.#open(file);
    if (entry.problem && earlier?.file && !earlier.problem) {
      await this.engine.db.registerFile(file.name, earlier.file);
      earlier.controller = new AbortController();
      if (!earlier.findings) void this.#inspect(earlier);
      notify(`${entry.problem} The earlier ${file.name} stays.`);
      return false;
    }
    if (entry.problem) notify(entry.problem);
    if (earlier) this.onReplace(file.name);
    this.#put(entry);
    void keepFile(file).then((isKept) => {
      entry.isKept = isKept;
      this.onChange();
    });
    return !entry.problem;
  }

  async remove(name: string): Promise<void> {
    this.entries.get(name)?.controller.abort();
    this.entries.delete(name);
    await Promise.all([this.engine.db.unregister(name), forgetFile(name)]);
    this.onReplace(name);
    this.onChange();
  }

  async #selectAll(name: string): Promise<string> {
    return `SELECT * FROM ${quoteText(name, await this.engine.dialect())}`;
  }

  async #open(file: File): Promise<FileEntry> {
    const entry = { name: file.name, file, controller: new AbortController() };
    try {
      await this.engine.db.registerFile(file.name, file);
      const { columns } = await this.engine.db.query(`${await this.#selectAll(file.name)} LIMIT 0`);
      return { ...entry, columns };
    } catch (error) {
      const message = messageOf(error);
      return { ...entry, columns: [], problem: message.includes(file.name) ? message : `${file.name}: ${message}` };
    }
  }

  #put(entry: FileEntry): void {
    this.entries.set(entry.name, entry);
    this.onChange();
    if (!entry.problem) void this.#inspect(entry);
  }

  async #inspect(entry: FileEntry): Promise<void> {
    const { signal } = entry.controller;
    try {
      const findings = await this.engine.call('inspect', [entry.name], signal);
      // The first types came from a sample, and the rest of the file may have corrected them.
      if (findings.columns.some(({ type, misfitCount }, at) => misfitCount > 0 || type !== entry.columns[at]?.type)) {
        const statement = await this.engine.db.prepare(await this.#selectAll(entry.name));
        entry.columns = await statement.columns([], { signal });
      }
      entry.findings = findings;
    } catch (error) {
      if (signal.aborted) return;
      entry.problem = messageOf(error);
      notify(`${entry.name} could not be read to its end. ${entry.problem}`);
    }
    this.onChange();
  }
}
