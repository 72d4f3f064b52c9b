import type { QualifiedName } from '../common/qualified-name.js';
import { fullName, qualify } from '../common/qualified-name.js';
import type { Dialect } from '../common/settings.js';
import type { Allocator } from '../memory/allocator.js';
import { storedBytes } from './storage.js';
import { Table } from './table.js';
import type { TableProvider } from './table-provider.js';

/** A view is kept as its text and analyzed at each use, so it follows changes to its tables. */
export interface View {
  /** With its schema's, if it has one, as a table's is. */
  readonly name: string;
  readonly sql: string;
  readonly dialect: Dialect;
  readonly columnNames: readonly string[];
}

export type CatalogEntry = Table | View;

/** The tables and views at one moment, by `catalogKey`. */
export type Snapshot = ReadonlyMap<string, CatalogEntry>;

export function catalogKey(name: QualifiedName): string {
  return fullName(name).toLowerCase();
}

export function isView(entry: View | TableProvider): entry is View {
  return 'sql' in entry;
}

function bytesHeld(entry: CatalogEntry | undefined): number {
  return entry instanceof Table ? storedBytes(entry.chunks) + entry.keyBytes : 2 * (entry?.sql.length ?? 0);
}

/** Another statement has changed a table since this one read it, so this one must start again. */
export class WriteConflict extends Error {}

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

  get(name: QualifiedName): CatalogEntry | undefined {
    return this.entries.get(catalogKey(name));
  }

  /** Adds or replaces an entry. Past the memory limit it throws and changes nothing. */
  put(entry: CatalogEntry): void {
    const name = qualify(entry.name);
    const old = this.get(name);
    const growth = bytesHeld(entry) - bytesHeld(old);
    if (growth > 0) this.memory.reserve(growth);
    else this.memory.release(-growth);
    if (old instanceof Table && !(entry instanceof Table && entry.chunks[0] === old.chunks[0]))
      this.onDrop(bytesHeld(old));
    this.entries = new Map(this.entries).set(catalogKey(name), entry);
  }

  remove(name: QualifiedName): void {
    const bytes = bytesHeld(this.get(name));
    this.memory.release(bytes);
    this.onDrop(bytes);
    this.entries = new Map([...this.entries].filter(([key]) => key !== catalogKey(name)));
  }

  clear(): void {
    this.onDrop(this.memory.used);
    this.memory.release(this.memory.used);
    this.entries = new Map();
  }
}
