import { BIGINT, VARCHAR } from '../types/sql-type.js';
import { chunkOfRows } from '../vector/builder.js';
import type { Output } from './execution.js';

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
