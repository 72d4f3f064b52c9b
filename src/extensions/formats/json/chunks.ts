import type { Allocator } from '../../../core/memory/allocator.js';
import { CHUNK_SIZE, type Chunk } from '../../../core/vector/batch.js';
import { constantVector, type Vector } from '../../../core/vector/vector.js';
import { NULL, OBJECT } from '../../functions/json/tape.js';
import type { Report } from '../text/report.js';
import { findFields, readColumn } from './columns.js';
import { Conversion, SchemaMismatch } from './conversion.js';
import type { Block } from './records.js';
import type { ValueParser } from './value-parser.js';

/** Keeps a chunk of a very wide, sparse file small. */
const MAX_CHUNK_CELLS = 1 << 20;

/** What a scan wants of each record, as plain data. */
export interface Projection {
  /** Finds the columns in a record. It is undefined if the records themselves are the one column. */
  readonly record: ValueParser | undefined;
  readonly columns: readonly { readonly position: number; readonly name: string; readonly parser: ValueParser }[];
}

function countLeaves({ children, isSkipped }: ValueParser): number {
  if (isSkipped) return 0;
  return children.length === 0 ? 1 : children.reduce((sum, child) => sum + countLeaves(child), 0);
}

function columnsOf(conversion: Conversion, records: Int32Array, { record, columns }: Projection): Vector[] {
  for (let row = 0; record && row < records.length; row++) {
    const kind = conversion.kindOf(records[row]);
    if (kind !== OBJECT && kind !== NULL) throw new SchemaMismatch();
  }
  const fields = record ? findFields(conversion, records, record) : [records];
  return columns.map(({ position, name, parser }) => {
    const tokens = fields[position];
    conversion.columnName = name;
    return tokens ? readColumn(conversion, tokens, parser) : constantVector(parser.type, null);
  });
}

/** `projection` is asked for each chunk, as inference during a scan can keep every type and widen what one accepts. */
export function* chunksOf(
  block: Block,
  projection: () => Projection,
  report: Report,
  memory: Allocator,
): Generator<Chunk> {
  const leaves = projection().columns.reduce((sum, { parser }) => sum + countLeaves(parser), 0);
  const chunkSize = Math.min(CHUNK_SIZE, Math.ceil(MAX_CHUNK_CELLS / leaves));
  for (let from = 0; from < block.records.length; from += chunkSize) {
    const records = block.records.subarray(from, from + chunkSize);
    const chunkMemory = memory.child();
    yield {
      columns: columnsOf(new Conversion(block, report, chunkMemory), records, projection()),
      size: records.length,
    };
    chunkMemory.close();
  }
}
