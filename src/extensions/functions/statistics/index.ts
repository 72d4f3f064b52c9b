import type { AggregateFunction } from '../../../core/functions/definition.js';
import { MOMENT_AGGREGATES } from './moment-statistics.js';
import { QUANTILE_AGGREGATES } from './quantiles.js';

export const STATISTICAL_AGGREGATES: readonly AggregateFunction[] = [...MOMENT_AGGREGATES, ...QUANTILE_AGGREGATES];
