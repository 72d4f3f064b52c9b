import type { Dialect } from '../common/settings.js';
import type { Allocator } from '../memory/allocator.js';
import { storedBytes } from './storage.js';
import { Table } from './table.js';

/** A view is kept as its text and analyzed at each use, so it follows changes to its tables. */
export interface View {
  readonly name: string;
  readonly sql: string;
  readonly dialect: Dialect;
  readonly columnNames: readonly string[];
}

export type CatalogEntry = Table | View;

/** The tables and views at one moment, by lower-case name. */
export type Snapshot = ReadonlyMap<string, CatalogEntry>;

function bytesHeld(entry: CatalogEntry | undefined): number {
  return entry instanceof Table ? storedBytes(entry.chunks) + entry.keyBytes : 2 * (entry?.sql.length ?? 0);
}

export class Catalog {
  private entries: Snapshot = new Map();

  /** `onDrop` is told the size of each table whose rows are dropped or replaced. */
  constructor(
    private readonly memory: Allocator,
    private readonly onDrop: (bytes: number) => void,
  ) {}

  /** Later changes do not show in it. */
  snapshot(): Snapshot {
    return this.entries;
  }

  get(name: string): CatalogEntry | undefined {
    return this.entries.get(name.toLowerCase());
  }

  /** Adds or replaces an entry. Past the memory limit it throws and changes nothing. */
  put(entry: CatalogEntry): void {
    const old = this.get(entry.name);
    const growth = bytesHeld(entry) - bytesHeld(old);
    if (growth > 0) this.memory.reserve(growth);
    else this.memory.release(-growth);
    if (old instanceof Table && !(entry instanceof Table && entry.chunks[0] === old.chunks[0]))
      this.onDrop(bytesHeld(old));
    this.entries = new Map(this.entries).set(entry.name.toLowerCase(), entry);
  }

  remove(name: string): void {
    const bytes = bytesHeld(this.get(name));
    this.memory.release(bytes);
    this.onDrop(bytes);
    this.entries = new Map([...this.entries].filter(([key]) => key !== name.toLowerCase()));
  }

  clear(): void {
    this.onDrop(this.memory.used);
    this.memory.release(this.memory.used);
    this.entries = new Map();
  }
}
