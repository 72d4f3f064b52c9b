import type { AggregateFunction } from '../../../core/functions/definition.js';
import {
  correlation,
  ofPairs,
  ofValues,
  populationDeviation,
  populationVariance,
  ROOT_3,
  slope,
} from '../../functions/statistics/moment-statistics.js';

export const STATISTICAL_VARIANTS: readonly AggregateFunction[] = [
  ofValues(['variance'], "Hive's variance: that of the population.", '3.0', populationVariance),
  ofValues(['stddev'], "Hive's stddev: that of the population.", ROOT_3, populationDeviation),
  ofPairs('corr', "Hive's corr: NULL if y or x is constant.", '1.0', (moments) =>
    moments.sxx === 0 || moments.syy === 0 ? null : correlation(moments),
  ),
  ofPairs('regr_slope', "Hive's regr_slope: NULL if x is constant.", '2.0', (moments) =>
    moments.sxx === 0 ? null : slope(moments),
  ),
];
