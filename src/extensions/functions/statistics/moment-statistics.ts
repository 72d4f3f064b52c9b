import { SkepError } from '../../../core/common/errors.js';
import { counting } from '../../../core/functions/aggregates/basic.js';
import { type AggregateFunction, type AggregateOverload, overloads } from '../../../core/functions/definition.js';
import { DOUBLE, type SqlType } from '../../../core/types/sql-type.js';
import { MomentAccumulator, type Moments, type Statistic } from './moments.js';

function resolver(args: readonly SqlType[], statistic: Statistic): AggregateFunction['resolve'] {
  return overloads<AggregateOverload>({
    args,
    returns: DOUBLE,
    canFail: true,
    create: (memory) => new MomentAccumulator(statistic, memory),
  });
}

/** `names` has the name and then the aliases. */
export function ofValues([name, ...aliases]: string[], description: string, statistic: Statistic): AggregateFunction {
  return { name, aliases, usage: `${name}(number)`, description, resolve: resolver([DOUBLE], statistic) };
}

export function ofPairs(name: string, description: string, statistic: Statistic): AggregateFunction {
  return { name, usage: `${name}(y, x)`, description, resolve: resolver([DOUBLE, DOUBLE], statistic) };
}

export function finite(squares: number): number {
  if (Number.isFinite(squares)) return squares;
  throw new SkepError('OVERFLOW', 'Numeric overflow: a variance is out of range, as a value is infinite, NaN or huge.');
}

export function populationVariance({ count, sxx }: Moments): number {
  return count > 1 ? finite(sxx) / count : 0;
}

export function populationDeviation(moments: Moments): number {
  return Math.sqrt(populationVariance(moments));
}

function sampleVariance({ count, sxx }: Moments): number | null {
  return count > 1 ? finite(sxx) / (count - 1) : null;
}

function sampleDeviation(moments: Moments): number | null {
  const variance = sampleVariance(moments);
  return variance === null ? null : Math.sqrt(variance);
}

export function correlation({ count, sxx, syy, sxy }: Moments): number {
  return sxy / count / (Math.sqrt(finite(sxx) / count) * Math.sqrt(finite(syy) / count));
}

export function slope({ sxx, sxy }: Moments): number {
  return sxy / finite(sxx);
}

function intercept(moments: Moments): number | null {
  return moments.sxx === 0 ? null : moments.meanY - slope(moments) * moments.meanX;
}

function determination(moments: Moments): number | null {
  if (moments.sxx === 0) return null;
  return moments.syy === 0 ? 1 : correlation(moments) ** 2;
}

export const MOMENT_AGGREGATES: readonly AggregateFunction[] = [
  ofValues(['var_samp', 'variance'], 'The sample variance.', sampleVariance),
  ofValues(['var_pop'], 'The population variance.', populationVariance),
  ofValues(['stddev_samp', 'stddev'], 'The sample standard deviation.', sampleDeviation),
  ofValues(['stddev_pop', 'std'], 'The population standard deviation.', populationDeviation),
  ofValues(['sem'], 'The standard error of the mean, from the population variance.', (moments) =>
    Math.sqrt(populationVariance(moments) / moments.count),
  ),
  ofPairs('covar_pop', 'The population covariance.', ({ count, sxy }) => sxy / count),
  ofPairs('covar_samp', 'The sample covariance.', ({ count, sxy }) => (count > 1 ? sxy / (count - 1) : null)),
  ofPairs('corr', 'The correlation coefficient; NaN if y or x is constant.', correlation),
  ofPairs('regr_slope', 'The slope of the least-squares line; NaN if x is constant.', slope),
  ofPairs('regr_intercept', 'The y of the least-squares line where x is 0.', intercept),
  ofPairs('regr_r2', 'The share of the variance of y that the least-squares line explains.', determination),
  ofPairs('regr_avgx', 'The mean of x, over the pairs without a NULL.', ({ meanX }) => meanX),
  ofPairs('regr_avgy', 'The mean of y, over the pairs without a NULL.', ({ meanY }) => meanY),
  ofPairs('regr_sxx', 'The sum of the squared distances of x from its mean.', ({ sxx }) => finite(sxx)),
  ofPairs('regr_syy', 'The sum of the squared distances of y from its mean.', ({ syy }) => finite(syy)),
  ofPairs('regr_sxy', 'The sum of the products of the distances of y and x from their means.', ({ sxy }) => sxy),
  {
    name: 'regr_count',
    usage: 'regr_count(y, x)',
    description: 'The number of pairs without a NULL.',
    resolve: overloads(counting([DOUBLE, DOUBLE])),
  },
];
