import { BOOLEAN, type SqlType, VARCHAR } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { type PlainLoop, readBooleans } from './plain-cells.js';

/** One way to read a column's cells: a type, and a spelling of its values. */
export interface Reading {
  readonly type: SqlType;
  /** The value of a trimmed cell, or undefined if it is not spelt this way. */
  parse(text: string): Value | undefined;
  /** Reads the plainest cells faster than `parse`, to the same values. */
  readonly readPlain?: PlainLoop;
  /** The readings that take every cell that this one takes. */
  readonly wider: readonly Reading[];
  /** For numbers: rewrites a cell as SQL would spell it. */
  readonly normalize?: (text: string) => string | undefined;
  readonly decimalMark?: string;
}

export const TEXT: Reading = { type: VARCHAR, parse: (text) => text, wider: [] };

export const TRUE_OR_FALSE: Reading = {
  type: BOOLEAN,
  parse: (text) => (/^(true|false)$/i.test(text) ? text.length === 'true'.length : undefined),
  readPlain: readBooleans,
  wider: [],
};
