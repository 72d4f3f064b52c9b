import type { Dialect, NullOrder } from '../common/settings.js';

/** Everything in which the dialects' meanings differ. Past the analyzer, nothing asks which one is on. */
export interface DialectRules {
  /** A function named with this prefix stands in for the one without it. */
  readonly functionPrefix: string;
  /** The function that `^` stands for. */
  readonly caret: string;
  readonly castStyle: 'standard' | 'hive';
  readonly nullOrder: NullOrder;
  /** The precision and scale of a DECIMAL that gives none. */
  readonly bareDecimal: readonly [number, number];
  /** Whether text converts to and from other types wherever a call needs it. Otherwise only quoted literals do. */
  readonly convertsText: boolean;
}

export const DIALECTS: Record<Dialect, DialectRules> = {
  standard: {
    functionPrefix: '',
    caret: 'power',
    castStyle: 'standard',
    nullOrder: 'nulls_last',
    bareDecimal: [18, 3],
    convertsText: false,
  },
  hive: {
    functionPrefix: 'hive_',
    caret: 'xor',
    castStyle: 'hive',
    nullOrder: 'nulls_first_on_asc_last_on_desc',
    bareDecimal: [10, 0],
    convertsText: true,
  },
};
