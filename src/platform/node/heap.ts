import { getHeapSpaceStatistics, getHeapStatistics } from 'node:v8';
import { resourceLimits } from 'node:worker_threads';
import type { HeapShare } from '../../core/common/guard.js';

const MEGABYTE = 2 ** 20;
/** Where V8 sizes both generations itself, the old one has more than this share. */
const DEFAULT_OLD_SHARE = 0.9;
/** The young generation is three semi-spaces. */
const SEMI_SPACES = 3;
/** Young objects may all be garbage or all be promoted at once. Those that fit in this share of the old space are left out. */
const PROMOTION_SHARE = 0.15;

/** The last value of a V8 option in megabytes, as bytes. */
function sizeOption(name: string): number | undefined {
  const options = [process.env.NODE_OPTIONS ?? '', ...process.execArgv].join(' ').replaceAll('_', '-');
  const given = [...options.matchAll(new RegExp(`--${name}[= ](\\d+)`, 'g'))].at(-1);
  return Number(given?.[1]) * MEGABYTE || undefined;
}

/** The process ends when the old generation is full, but V8 reports only the limit of both generations together. */
function findOldLimit(): number {
  const both = getHeapStatistics().heap_size_limit;
  const old = sizeOption('max-old-space-size') ?? (resourceLimits.maxOldGenerationSizeMb ?? 0) * MEGABYTE;
  if (old > 0 && old < both) return old;
  const semiSpace = sizeOption('max-semi-space-size');
  return semiSpace ? both - SEMI_SPACES * 2 ** Math.ceil(Math.log2(semiSpace)) : both * DEFAULT_OLD_SHARE;
}

let oldLimit: number | undefined;

export const heapShare: HeapShare = (moreBytes) => {
  oldLimit ??= findOldLimit();
  let used = moreBytes;
  for (const { space_name: name, space_used_size: size } of getHeapSpaceStatistics()) {
    used += name === 'new_space' ? Math.max(0, size - oldLimit * PROMOTION_SHARE) : size;
  }
  return used / oldLimit;
};
