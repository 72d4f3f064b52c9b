import type { ColumnMetaData, ParquetParsers } from 'hyparquet';
import { isIntegral, scaleOf } from '../../../core/types/sql-type.js';
import type { ZoneMap } from '../../../core/vector/zone-map.js';
import { annotationOf } from './leaf-types.js';
import type { Leaf } from './schema.js';

const asStored = <Stored>(value: Stored) => value;

/** Keeps hyparquet from turning the statistics into dates and strings. */
export const STORED_STATISTICS: Partial<ParquetParsers> = {
  dateFromDays: asStored,
  timestampFromMilliseconds: asStored,
  timestampFromMicroseconds: asStored,
  timestampFromNanoseconds: asStored,
  stringFromBytes: asStored,
  uuidFromBytes: asStored,
};

/** Up to here, a decimal that went through a double and back is unchanged. */
const EXACT_DECIMALS = 2 ** 49;

/** A minimum or maximum as the column's vectors hold it, if it can be known exactly. */
function limitOf(stored: unknown, { element, type }: Leaf): number | undefined {
  if (typeof stored !== 'number' && typeof stored !== 'bigint') return undefined;
  if (element.converted_type === 'DECIMAL') {
    // hyparquet has divided it by the scale.
    const unscaled = Math.round(Number(stored) * 10 ** (element.scale ?? 0));
    return Math.abs(unscaled) < EXACT_DECIMALS && (element.scale ?? 0) === scaleOf(type) ? unscaled : undefined;
  }
  const annotation = annotationOf(element);
  const unit = annotation && 'unit' in annotation ? annotation.unit : 'MICROS';
  let value = BigInt(stored);
  if (unit === 'MILLIS') value *= 1000n;
  if (unit === 'NANOS') value = (value - (value < 0n ? 999n : 0n)) / 1000n;
  return Number.isSafeInteger(Number(value)) ? Number(value) : undefined;
}

/** What a chunk's statistics promise. Those of floats leave NaN out, so they give no range. */
export function summarizeChunk(leaf: Leaf, { statistics = {} }: ColumnMetaData): ZoneMap | undefined {
  const nullCount = leaf.definition === 0 ? 0 : Number(statistics.null_count);
  if (!(nullCount >= 0)) return undefined;
  if (!isIntegral(leaf.type) || leaf.element.type === 'INT96') return { nullCount };
  // The older `min` and `max` are ignored: writers disagreed on their order.
  const min = limitOf(statistics.min_value, leaf);
  const max = limitOf(statistics.max_value, leaf);
  return min !== undefined && max !== undefined && min <= max ? { nullCount, range: { min, max } } : { nullCount };
}
