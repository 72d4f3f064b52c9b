import type { Stream } from '../common/work.js';
import type { Query } from '../plan/plan.js';
import type { Field } from '../types/sql-type.js';
import { BIGINT, VARCHAR } from '../types/sql-type.js';
import type { Chunk } from '../vector/batch.js';
import { chunkOfRows } from '../vector/builder.js';

/** What a statement gives. Its chunks are made only as they are asked for. */
export interface Output {
  readonly fields: readonly Field[];
  readonly chunks: Iterable<Chunk> | Stream<Chunk>;
}

export function fieldsOf({ columns, names }: Query): Field[] {
  return columns.map(({ type }, index) => ({ name: names[index], type }));
}

export const NOTHING: Output = { fields: [], chunks: [] };

/** How many rows a statement changed or wrote. */
export function countOutput(count: number): Output {
  return { fields: [{ name: 'count', type: BIGINT }], chunks: [chunkOfRows([BIGINT], [[count]])] };
}

export function textOutput(names: readonly string[], rows: readonly (readonly (string | null)[])[]): Output {
  const fields = names.map((name) => ({ name, type: VARCHAR }));
  return {
    fields,
    chunks:
      rows.length === 0
        ? []
        : [
            chunkOfRows(
              fields.map(() => VARCHAR),
              rows,
            ),
          ],
  };
}
