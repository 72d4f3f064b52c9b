import type { RemoteContext } from '../../../core/catalog/external-tables.js';
import type {
  RemoteSplits,
  ScanContext,
  ScanRequest,
  SplitReader,
  Splits,
  TableProvider,
} from '../../../core/catalog/table-provider.js';
import type { Stream, Work } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { Batch } from '../../../core/vector/batch.js';
import { inSetColumns, type PartLayout, partContext, partRequest } from './part-scan.js';

interface PartSplits<Kind> {
  readonly layout: PartLayout;
  readonly count: number;
  readonly splits: Kind;
}

export type RemoteParts = readonly PartSplits<RemoteSplits>[];

/** What one thread's readers reported, by the index of the file. */
type Reports = Map<number, unknown>;

/** Reads the splits of one file after another, and keeps only one file's reader. */
class SetReader<Kind> implements SplitReader {
  private index = 0;
  private firstSplit = 0;
  private current: { readonly reader: SplitReader; readonly memory: Allocator } | undefined;
  private readonly reports: Reports = new Map();

  constructor(
    private readonly parts: readonly PartSplits<Kind>[],
    private readonly openPart: (splits: Kind, context: ScanContext) => Work<SplitReader>,
    private readonly context: ScanContext,
  ) {}

  *read(split: number): Stream<Batch> {
    while (split >= this.firstSplit + this.parts[this.index].count) {
      this.closePart();
      this.firstSplit += this.parts[this.index++].count;
    }
    const { layout, splits } = this.parts[this.index];
    if (!this.current) {
      const memory = this.context.memory.child();
      this.current = { reader: yield* this.openPart(splits, { ...partContext(layout, this.context), memory }), memory };
    }
    yield* inSetColumns(layout, this.current.reader.read(split - this.firstSplit), this.context);
  }

  report(): Reports {
    this.closePart();
    return this.reports;
  }

  private closePart(): void {
    if (this.current?.reader.report) this.reports.set(this.index, this.current.reader.report());
    this.current?.memory.close();
    this.current = undefined;
  }
}

export function* readRemoteParts(parts: RemoteParts, context: RemoteContext): Work<SplitReader> {
  yield;
  return new SetReader(parts, (remote, own) => context.openSplits(remote, own), context);
}

function asOneSplit(source: TableProvider, request: ScanRequest): Splits {
  return {
    count: 1,
    *open(context) {
      yield;
      return { read: () => source.scan({ ...request, ...context }) };
    },
  };
}

/** The splits of the files, one file after another. `unify` follows any correction of their schemas. */
export function* splitsOfParts(
  files: readonly { readonly source: TableProvider; readonly layout: PartLayout }[],
  request: ScanRequest,
  unify: () => Work,
): Work<Splits> {
  const parts: PartSplits<Splits>[] = [];
  for (const { source, layout } of files) {
    const own = partRequest(layout, request);
    if (!own.canMatch(() => undefined)) continue;
    const splits = (source.splits && (yield* source.splits(own))) ?? asOneSplit(source, own);
    parts.push({ layout, count: splits.count, splits });
  }
  const data: RemoteParts = parts.flatMap((part) =>
    part.splits.remote ? { ...part, splits: part.splits.remote } : [],
  );
  return {
    count: parts.reduce((sum, { count }) => sum + count, 0),
    remote: data.length === parts.length ? { reader: 'files', data } : undefined,
    *open(context) {
      yield;
      return new SetReader(parts, (splits, own) => splits.open(own), context);
    },
    finish(reports) {
      for (const [index, { splits }] of parts.entries()) {
        const own = (reports as readonly (Reports | undefined)[]).filter((byPart) => byPart?.has(index));
        splits.finish?.(own.map((byPart) => byPart?.get(index)));
      }
    },
    *correctSchema() {
      for (const { splits } of parts) if (splits.correctSchema) yield* splits.correctSchema();
      yield* unify();
    },
  };
}
