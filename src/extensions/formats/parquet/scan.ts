import type { FileLocation, InputFile } from '../../../core/catalog/file-format.js';
import type { FieldPath, ScanContext, SplitReader } from '../../../core/catalog/table-provider.js';
import type { Stream } from '../../../core/common/work.js';
import { type Batch, batchOf, CHUNK_SIZE } from '../../../core/vector/batch.js';
import { reading } from '../columnar/decoding.js';
import { matchingRanges } from './page-index.js';
import { type GroupInfo, RowGroupReader } from './row-group.js';
import { type ColumnNode, type Leaf, type Shape, shapeOf, withFields } from './schema.js';

interface ScannedColumn {
  /** In the file. */
  readonly position: number;
  readonly stored: ColumnNode;
  readonly fields: readonly FieldPath[] | undefined;
}

/** All that a thread needs of the footer. Each row group is a split. */
export interface ScanPlan {
  readonly columns: readonly ScannedColumn[];
  readonly groups: readonly GroupInfo[];
}

export interface RemoteScan {
  readonly location: FileLocation;
  readonly plan: ScanPlan;
}

export function shapesOf(columns: readonly ScannedColumn[]): Shape[] {
  return columns.map(({ stored, fields }) => withFields(shapeOf(stored), fields));
}

/** By position, the leaf of each column that is not nested. */
export function flatLeaves(columns: readonly ScannedColumn[], shapes: readonly Shape[]) {
  const byPosition = new Map(columns.map(({ position }, index) => [position, shapes[index]]));
  return (position: number): Leaf | undefined => {
    const shape = byPosition.get(position);
    return shape?.kind === 'leaf' ? shape.leaves[0] : undefined;
  };
}

export function bytesOfGroup({ chunks }: GroupInfo): number {
  return [...chunks.values()].reduce((sum, { length }) => sum + length, 0);
}

/** Reads row groups on one thread, as batches that decode on demand. */
export class GroupScanner implements SplitReader {
  private readonly shapes: readonly Shape[];
  private readonly leafAt: (position: number) => Leaf | undefined;

  constructor(
    private readonly file: InputFile,
    private readonly plan: ScanPlan,
    private readonly context: ScanContext,
  ) {
    this.shapes = shapesOf(plan.columns);
    this.leafAt = flatLeaves(plan.columns, this.shapes);
  }

  read(split: number): Stream<Batch> {
    return reading(this.file.name, 'Parquet', this.readGroup(this.plan.groups[split]));
  }

  private *readGroup(group: GroupInfo): Stream<Batch> {
    const { file, shapes, context } = this;
    const ranges = matchingRanges(file, group, this.leafAt, context);
    const reader = yield* RowGroupReader.open(file, ranges.length > 0 ? shapes : [], group, context);
    const batchRows = reader.batchRows(context.batchSize ?? CHUNK_SIZE);
    try {
      for (const range of ranges) {
        for (let from = range.from; from < range.to; from += batchRows) {
          const to = Math.min(range.to, from + batchRows);
          yield shapes.length > 0 ? reader.batch(from, to) : batchOf([], to - from);
          context.progress(to / group.rows);
        }
      }
    } finally {
      context.countBytes?.(reader.bytesRead, bytesOfGroup(group) - reader.bytesRead);
    }
    reader.close();
    context.progress(1);
  }
}
