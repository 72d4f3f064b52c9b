import { BASIC_AGGREGATES } from '../../../core/functions/aggregates/basic.js';
import { EXTREME_AGGREGATES } from '../../../core/functions/aggregates/extremes.js';
import type { AggregateFunction } from '../../../core/functions/definition.js';
import { STATISTICAL_AGGREGATES } from '../statistics/index.js';
import { QUANTILE_AGGREGATES } from '../statistics/quantiles.js';
import { COLLECTING_AGGREGATES } from './collections.js';
import { PICKING_AGGREGATES } from './picks.js';
import { PRODUCT_AGGREGATES } from './products.js';

export const AGGREGATE_FUNCTIONS: readonly AggregateFunction[] = [
  ...BASIC_AGGREGATES,
  ...EXTREME_AGGREGATES,
  ...PICKING_AGGREGATES,
  ...PRODUCT_AGGREGATES,
  ...STATISTICAL_AGGREGATES,
  ...QUANTILE_AGGREGATES,
  ...COLLECTING_AGGREGATES,
];
