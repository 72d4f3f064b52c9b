import { readColumnIndex, readOffsetIndex } from 'hyparquet/src/indexes.js';
import type { InputFile } from '../../../core/catalog/file-format.js';
import type { ScanContext } from '../../../core/catalog/table-provider.js';
import { cached } from '../../../core/common/collections.js';
import { complete } from '../../../core/common/work.js';
import type { Allocator } from '../../../core/memory/allocator.js';
import type { ZoneMap } from '../../../core/vector/zone-map.js';
import { readExactly } from '../columnar/table.js';
import { ByteReader } from './byte-reader.js';
import { type ByteRange, readsAtOnce } from './chunk-bytes.js';
import type { ChunkInfo, GroupInfo } from './row-group.js';
import type { Leaf } from './schema.js';
import { STORED_STATISTICS, zoneMapOfStatistics } from './zone-maps.js';

/** The rows from the end of the zone before it. */
interface Zone {
  readonly end: number;
  readonly zoneMap: ZoneMap | undefined;
}

export interface RowRange {
  readonly from: number;
  to: number;
}

/** A zone for each page, last first. The index is optional, so one that cannot be read is as good as none. */
function readZones(file: InputFile, leaf: Leaf, chunk: ChunkInfo, rows: number, memory: Allocator): Zone[] | undefined {
  if (!chunk.pageIndex || !readsAtOnce(file)) return undefined;
  const readerOf = ({ offset, length }: ByteRange) =>
    new ByteReader(complete(readExactly(file, offset, length, memory)));
  try {
    const index = readColumnIndex(readerOf(chunk.pageIndex.ranges), leaf.element, STORED_STATISTICS);
    const pages = readOffsetIndex(readerOf(chunk.pageIndex.offsets)).page_locations;
    const starts = [...pages.map((page) => Number(page.first_row_index)), rows];
    const isSound = starts[0] === 0 && pages.every((_page, k) => starts[k] < starts[k + 1]);
    if (!isSound || index.min_values.length !== pages.length) return undefined;
    const zones = pages.map((_page, k) => {
      const limits = index.null_pages[k] ? {} : { min_value: index.min_values[k], max_value: index.max_values[k] };
      const statistics = { ...limits, null_count: index.null_counts?.[k] };
      return { end: starts[k + 1], zoneMap: zoneMapOfStatistics(leaf, statistics, starts[k + 1] - starts[k]) };
    });
    return zones.reverse();
  } catch {
    return undefined;
  }
}

/** The rows of a group that its page index does not rule out. `leafAt` gives the columns that are not nested. */
export function matchingRanges(
  file: InputFile,
  { rows, chunks }: GroupInfo,
  leafAt: (position: number) => Leaf | undefined,
  context: ScanContext,
): RowRange[] {
  const zonesOfLeaves = new Map<Leaf, Zone[]>();
  const ranges: RowRange[] = [];
  for (let from = 0; from < rows; ) {
    // The answer holds up to the first end of a page that was asked about.
    let to = rows;
    const matches = context.canMatch((position) => {
      const leaf = leafAt(position);
      const chunk = leaf && chunks.get(leaf.index);
      if (!leaf || !chunk) return undefined;
      const read = () => readZones(file, leaf, chunk, rows, context.memory) ?? [{ end: rows, zoneMap: chunk.zoneMap }];
      const zones = cached(zonesOfLeaves, leaf, read);
      while (zones[zones.length - 1].end <= from) zones.pop();
      const zone = zones[zones.length - 1];
      to = Math.min(to, zone.end);
      return zone.zoneMap;
    });
    const last = ranges.at(-1);
    if (matches && last?.to === from) last.to = to;
    else if (matches) ranges.push({ from, to });
    from = to;
  }
  return ranges;
}
