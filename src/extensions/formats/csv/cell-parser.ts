import { BOOLEAN, type SqlType, VARCHAR } from '../../../core/types/sql-type.js';
import type { Value } from '../../../core/types/value.js';
import { type PlainLoop, readBooleans, type WideReader } from './plain-cells.js';

/** Parses the cells of one type in one format, such as DOUBLE with a decimal comma. */
export interface CellParser {
  readonly type: SqlType;
  /** The value of a trimmed cell, or undefined if it is not in this format. */
  parse(text: string): Value | undefined;
  /** The fast path: gives the same values as `parse`, from bytes, for cells in canonical form. */
  readonly readPlain?: PlainLoop;
  /** Likewise for one cell of a type that can pass 2^53. */
  readonly readWide?: WideReader;
  /** The parsers that accept every cell that this one accepts. */
  readonly wider: readonly CellParser[];
  /** For numbers: rewrites a cell as a SQL literal. */
  readonly normalize?: (text: string) => string | undefined;
  readonly decimalMark?: string;
}

export const TEXT: CellParser = { type: VARCHAR, parse: (text) => text, wider: [] };

export const TRUE_OR_FALSE: CellParser = {
  type: BOOLEAN,
  parse: (text) => (/^(true|false)$/i.test(text) ? text.length === 'true'.length : undefined),
  readPlain: readBooleans,
  wider: [],
};
