import type { SqlType } from '../../../core/types/sql-type.js';

export function bitWidth({ id }: SqlType): number {
  if (id === 'TINYINT') return 8;
  if (id === 'SMALLINT') return 16;
  return id === 'INTEGER' ? 32 : 64;
}
