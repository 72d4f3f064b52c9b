import type { ParquetParsers, Statistics } from 'hyparquet';
import { isIntegral, scaleOf } from '../../../core/types/sql-type.js';
import { compareBytes } from '../../../core/vector/utf8.js';
import type { TextRange, ZoneMap } from '../../../core/vector/zone-map.js';
import { bytesOf } from '../columnar/decoding.js';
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
/** Past that, it is off by far less than this share. */
const DECIMAL_ERROR = 2 ** -40;

/** A minimum or a maximum as the column's vectors hold it, or a little further `outward`. */
function limitOf(stored: unknown, { element, type }: Leaf, outward: -1 | 1): number | undefined {
  if (typeof stored !== 'number' && typeof stored !== 'bigint') return undefined;
  if (element.converted_type === 'DECIMAL') {
    if ((element.scale ?? 0) !== scaleOf(type)) return undefined;
    // hyparquet has divided it by the scale.
    const unscaled = Math.round(Number(stored) * 10 ** scaleOf(type));
    return Math.abs(unscaled) < EXACT_DECIMALS ? unscaled : unscaled + outward * Math.abs(unscaled) * DECIMAL_ERROR;
  }
  const annotation = annotationOf(element);
  const unit = annotation && 'unit' in annotation ? annotation.unit : 'MICROS';
  let value = BigInt(stored);
  if (unit === 'MILLIS') value *= 1000n;
  if (unit === 'NANOS') value = (value - (value < 0n ? 999n : 0n)) / 1000n;
  return Number(value);
}

/** The first byte of U+E000. From there on the order of UTF-16, which writers in JavaScript use, is not that of UTF-8. */
const FIRST_DOUBTFUL_BYTE = 0xee;
const MAX_PREFIX = 256;

function trustedPrefix(limit: Uint8Array): Uint8Array {
  const prefix = limit.slice(0, MAX_PREFIX);
  const doubtful = prefix.findIndex((byte) => byte >= FIRST_DOUBTFUL_BYTE);
  return doubtful < 0 ? prefix : prefix.subarray(0, doubtful);
}

function textRangeOf(min: unknown, max: unknown): TextRange | undefined {
  if (!ArrayBuffer.isView(min) || !ArrayBuffer.isView(max)) return undefined;
  const [least, most] = [trustedPrefix(bytesOf(min)), trustedPrefix(bytesOf(max))];
  const shared = Math.min(least.length, most.length);
  return compareBytes(least, 0, shared, most, 0, shared) <= 0 ? { min: least, max: most } : undefined;
}

const NO_VALUES = { min: Number.POSITIVE_INFINITY, max: Number.NEGATIVE_INFINITY };

/** What the statistics of a chunk or a page promise. Those of floats leave NaN out, so they give no range. */
export function zoneMapOfStatistics(leaf: Leaf, statistics: Statistics, rows: number): ZoneMap | undefined {
  const nullCount = leaf.definition === 0 ? 0 : Number(statistics.null_count);
  if (!(nullCount >= 0)) return undefined;
  // The older `min` and `max` are ignored: writers disagreed on their order.
  const { min_value: least, max_value: most } = statistics;
  if (annotationOf(leaf.element)?.type === 'STRING' && leaf.type.id === 'VARCHAR') {
    return { nullCount, textRange: textRangeOf(least, most) };
  }
  if (!isIntegral(leaf.type) || leaf.element.type === 'INT96') return { nullCount };
  if (nullCount === rows && least === undefined) return { nullCount, range: NO_VALUES };
  const [min, max] = [limitOf(least, leaf, -1), limitOf(most, leaf, 1)];
  return min !== undefined && max !== undefined && min <= max ? { nullCount, range: { min, max } } : { nullCount };
}
