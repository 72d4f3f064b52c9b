import type { InputFile, ReadContext } from '../../../core/catalog/file-format.js';
import { SchemaChanged, type TableProvider, type TableStatistics } from '../../../core/catalog/table-provider.js';
import { cached } from '../../../core/common/collections.js';
import { drain, type Work } from '../../../core/common/work.js';
import { sameType } from '../../../core/types/sql-type.js';
import { batchOf } from '../../../core/vector/batch.js';
import { ChunkBuilder, ColumnBuilder } from '../../../core/vector/builder.js';
import { allRows } from '../../../core/vector/selection.js';
import { concatBytes, memoryFile } from './bytes.js';
import { type ColumnSample, ifReady, SampleStatistics, stretchesOf } from './sample-statistics.js';

// Statistics for any format that is made of lines: its reader is given an excerpt as a file of its own, so that nothing
// which it finds there can change the types or the warnings of the real one.

const EXCERPT_BYTES = 1 << 17;
const PIECES = 8;
const NEWLINE = 0x0a;

type Open = (file: InputFile, context: ReadContext) => Work<TableProvider>;

/** Whole lines from across the file, the first among them. */
function* excerptOf(file: InputFile, { memory }: ReadContext): Work<InputFile> {
  const pieces: Uint8Array[] = [];
  for (const { from, to } of stretchesOf(file.size, EXCERPT_BYTES, PIECES)) {
    const bytes = yield* file.readAt(from, to - from, memory);
    const start = from === 0 ? 0 : bytes.indexOf(NEWLINE) + 1 || bytes.length;
    pieces.push(bytes.subarray(start, to === file.size ? bytes.length : bytes.lastIndexOf(NEWLINE) + 1));
  }
  return memoryFile(file.name, concatBytes(pieces));
}

/** By column name. */
function* sampleLines(file: InputFile, open: Open, parent: ReadContext): Work<Map<string, ColumnSample> | undefined> {
  const memory = parent.memory.child();
  const context = { ...parent, memory, warn() {} };
  try {
    const source = yield* open(yield* excerptOf(file, context), context);
    const { columns } = source;
    const all = new ChunkBuilder(
      columns.map(({ type }) => type),
      memory,
    );
    const request = { columns: [...columns.keys()], canMatch: () => true, memory, warn() {}, progress() {} };
    yield* drain(source.scan(request), (chunk) => all.append(batchOf(chunk.columns, chunk.size)));
    const rows = Int32Array.from(stretchesOf(all.size).flatMap(({ from, to }) => [...allRows(to).subarray(from)]));
    const samples = all.finish().columns.map((column, index) => {
      const kept = new ColumnBuilder(column.type, parent.memory);
      kept.append(column, rows);
      return [columns[index].name, { values: kept.finish(), size: rows.length }] as const;
    });
    return new Map(samples);
  } catch (error) {
    if (error instanceof SchemaChanged) return undefined;
    throw error;
  } finally {
    memory.close();
  }
}

/** `source` is the whole file, and `open` reads another as it was read. A file that cannot seek has no statistics. */
export function excerptStatistics(
  file: InputFile,
  source: TableProvider,
  open: Open,
  context: ReadContext,
): TableStatistics | undefined {
  if (!file.location) return undefined;
  let samples: Map<string, ColumnSample> | undefined;
  // A column that a scan has corrected is another object.
  const byColumn = new WeakMap<object, SampleStatistics>();
  return (position) => {
    const column = source.columns[position];
    const takeSample = () => {
      samples ??= ifReady(sampleLines(file, open, context)) ?? new Map();
      const sample = samples.get(column.name);
      return sample && sameType(sample.values.type, column.type) ? sample : undefined;
    };
    return cached(byColumn, column, () => new SampleStatistics(source.rowCount, takeSample));
  };
}
