import { expect } from 'vitest';
import type { RemoteContext } from '../src/core/catalog/external-tables.js';
import type { OptionValue, Reader } from '../src/core/catalog/file-format.js';
import { SchemaChanged, type SplitReader, type TableProvider } from '../src/core/catalog/table-provider.js';
import { withQuotas } from '../src/core/common/errors.js';
import { complete, isPause } from '../src/core/common/work.js';
import { Allocator } from '../src/core/memory/allocator.js';
import { INTEGER } from '../src/core/types/sql-type.js';
import type { Chunk } from '../src/core/vector/batch.js';
import { valueAt } from '../src/core/vector/vector.js';
import { memoryFile } from '../src/extensions/formats/io/bytes.js';

// Real threads seldom run far enough ahead of each other to guess, so here the splits take turns, the last one first.

type Context = RemoteContext & { columns: number[]; threads: number };
type Read = (source: TableProvider, context: Context, take: (chunk: Chunk) => void, format: Format) => void;

interface Format {
  readonly fileName: string;
  readonly read: Reader;
  openSplits(data: never, context: RemoteContext): SplitReader;
}

export const serially: Read = (source, context, take) => {
  for (const step of source.scan(context)) if (!isPause(step)) take(step);
};

export const bySplits: Read = (source, context, take, format) => {
  const splits = (source.splits && complete(source.splits(context))) ?? expect.unreachable();
  expect(splits.count).toBeGreaterThan(2);
  const readers = Array.from({ length: splits.count }, () =>
    format.openSplits(structuredClone(splits.remote?.data) as never, context),
  );
  const streams = readers.map((reader, split) => reader.read(split));
  for (const stream of streams.slice(1).reverse())
    for (let turn = 0; turn < 12; turn++) expect(stream.next().value).toBeUndefined();
  try {
    for (const stream of streams) for (const step of stream) if (!isPause(step)) take(step);
  } catch (error) {
    if (error instanceof SchemaChanged && splits.correctSchema) complete(splits.correctSchema());
    throw error;
  }
  splits.finish?.(readers.map((reader) => structuredClone(reader.report?.())).reverse());
};

/** What reading the first four columns gives. */
export function outcome(format: Format, read: Read, content: Uint8Array, options: Record<string, OptionValue>) {
  const file = { ...memoryFile(format.fileName, content), location: { name: format.fileName, content } };
  const warnings = new Set<string>();
  const common = { memory: new Allocator(), warn: withQuotas((message) => warnings.add(message)) };
  const opening = { ...common, parseType: () => INTEGER, formats: [] };
  const source = complete(format.read(file, new Map(Object.entries(options)), opening));
  const remote = { openFile: () => file, openSplits: () => expect.unreachable() };
  const context = { ...common, ...remote, columns: [0, 1, 2, 3], threads: 2, canMatch: () => true, progress() {} };
  const rows: string[] = [];
  let error: string | undefined;
  try {
    const take = ({ columns, size }: Chunk) => {
      for (let row = 0; row < size; row++) rows.push(columns.map((column) => valueAt(column, row)).join());
    };
    read(source, context, take, format);
  } catch (thrown) {
    error = thrown instanceof SchemaChanged ? source.columns.map(({ type }) => type.id).join() : String(thrown);
  }
  return { rows: rows.join('\n'), error, warnings: [...warnings] };
}
